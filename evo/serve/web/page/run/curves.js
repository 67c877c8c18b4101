// Fitness, cost, and the cascade's funnel.
import { chart, extent } from "../parts/chart.js";
import { card, empty, h, region } from "../parts/dom.js";
import { UNITS, count, percent, precise } from "../parts/format.js";

export const meritAxis = (feed, range) =>
  feed.isScored ? { range, format: precise } : { range, format: percent, most: 1 };

function curve(feed, label, { title, value, axis, steps }) {
  const heading = h("h2");
  const drawing = chart(label, feed.signal, (pen) => {
    const points = feed.generations
      .map((each) => [each.candidates, value(each)])
      .filter(([, y]) => y != null);
    const y = axis(extent(points.map(([, each]) => each)));
    pen.axes({ ...UNITS.candidates, range: [0, points.at(-1)?.[0] ?? 1] }, y);
    pen.band(
      points.map(([x]) => [x, pen.lowest]),
      points,
      "accent",
      { steps },
    );
    pen.line(points, "accent", { steps });
    for (const [at, each] of points) {
      pen.spot(pen.x(at), pen.y(each), () => `${y.format(each)} after ${count(at)} candidates`);
    }
  });
  const element = card(heading, drawing);
  element.update = () => {
    heading.textContent = title();
    drawing.redraw();
  };
  return element;
}

export function fitnessCard(feed) {
  return curve(feed, "The best so far, by candidates", {
    title: () => (feed.isScored ? "Best score" : "Best fitness"),
    value: (each) => feed.merit(each),
    axis: (range) => meritAxis(feed, range),
    steps: true,
  });
}

export function costCard(feed) {
  const unit = () => ["usd", "tokens"].find((name) => feed.generations.at(-1)?.[name]) ?? "seconds";
  return curve(feed, "The cost so far, by candidates", {
    title: () => `Cost, in ${UNITS[unit()].name}`,
    value: (each) => each[unit()],
    axis: ([, high]) => ({ ...UNITS[unit()], range: [0, high || 1] }),
  });
}

export function funnelCard(feed) {
  const rows = region("div.funnel", (stages) => {
    const all = stages[0]?.reached;
    if (!all) return empty("No proposal yet.");
    const share = (part) => ({ style: { width: `${(100 * part) / all}%` } });
    return stages.map(({ stage, reached, stopped }) => [
      h("span", stage),
      h("div.bar", h("i.through", share(reached - stopped)), h("i.stopped", share(stopped))),
      h("span.number", count(reached)),
      h("span.number.quiet", stopped ? `−${count(stopped)}` : ""),
    ]);
  });
  const element = card([h("h2", "Cascade"), h("small", "reached, and stopped there")], rows);
  element.update = () => {
    const gains = {
      stage: "gained",
      reached: feed.proposals.filter((each) => each.gained).length,
      stopped: 0,
    };
    rows.update(feed.run?.funnel.length ? [...feed.run.funnel, gains] : []);
  };
  return element;
}
