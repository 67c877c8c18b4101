// Every proposal, and the line of descent of the best.
import { chart, extent } from "../parts/chart.js";
import { card, h, region } from "../parts/dom.js";
import { UNITS, count, fate } from "../parts/format.js";
import { meritAxis } from "./curves.js";

const MOST_EDGES = 400;
const MOST_NAMED = 8;
const GUTTER = 26;

function leader(feed) {
  let best = feed.byId.get(feed.run?.winner);
  if (best) return best;
  let most = feed.merit(feed.generations[0] ?? {}) ?? -Infinity;
  feed.proposals.forEach((each) => {
    if ((feed.value(each) ?? -Infinity) <= most) return;
    best = each;
    most = feed.value(each);
  });
  return best;
}

function ancestry(feed) {
  const family = new Set([leader(feed)].filter(Boolean));
  // The loop also comes to those that it adds.
  for (const each of family) {
    for (const id of each.parents) if (feed.byId.has(id)) family.add(feed.byId.get(id));
  }
  return [...family].sort((a, b) => a.index - b.index);
}

/** One that breaks every test would squeeze the rest into a sliver, so the family sets the scale if it can. */
function rangeOf(feed, start, family) {
  const [low, high] = extent([start, ...family.map((each) => feed.value(each))]);
  if (low < high) return [low, high];
  const values = feed.proposals.map((each) => feed.value(each)).filter((each) => each != null);
  values.sort((a, b) => a - b);
  return extent([low, values[Math.floor(values.length / 2)]]);
}

function paint(pen, feed, family, open) {
  const start = feed.merit(feed.generations[0] ?? {});
  const range = rangeOf(feed, start, family);
  const axis = meritAxis(feed, range);
  pen.axes({ ...UNITS.candidates, name: "proposal", range: [0, feed.proposals.length] }, axis, GUTTER);
  pen.label("the rest", pen.left - 8, pen.floor, "right");
  const height = (value) =>
    value == null || value < range[0] ? pen.floor : pen.y(Math.min(value, range[1]));
  const place = (each) =>
    each ? [pen.x(each.index + 1), height(feed.value(each))] : [pen.x(0), height(start)];
  const edges = (context, children) => {
    for (const child of children) {
      for (const id of child.parents) {
        context.moveTo(...place(feed.byId.get(id)));
        context.lineTo(...place(child));
      }
    }
    context.stroke();
  };
  const all = feed.proposals.filter(Boolean);
  const isFew = all.length <= MOST_EDGES;
  if (isFew) {
    const onTheScale = all.filter((each) => place(each)[1] !== pen.floor);
    edges(pen.use("quiet", 0.22), onTheScale);
  }
  const dust = pen.use("quiet", 0.35);
  for (const each of [...all, ...family]) {
    const [x, y] = place(each);
    if (isFew) pen.dot(x, y, 2.5, each.rejected ? "bad" : "quiet");
    else dust.fillRect(x - 1, y - 1, 2, 2);
    pen.spot(
      x,
      y,
      () => `#${each.index + 1} ${each.operator}: ${fate(each)}`,
      () => open(each.index),
    );
  }
  edges(pen.use("accent", 1, 1.8), family);
  for (const each of [null, ...family]) pen.dot(...place(each), family.length > 60 ? 2 : 4, "accent");
}

export function lineageCard(feed, open) {
  let family = [];
  const drawing = chart("Each proposal by its fitness, and the ancestors of the best", feed.signal, (pen) =>
    paint(pen, feed, family, open),
  );
  const steps = region("div.chips", (latest, earlier) => [
    earlier > 0 && h("span.quiet", `${count(earlier)} earlier, then`),
    latest.map(({ index, operator }) =>
      h("button", { type: "button", onclick: () => open(index) }, `#${index + 1} ${operator}`),
    ),
  ]);
  const element = card([h("h2", "Lineage"), h("small", "the best and its ancestors")], drawing, steps);
  element.update = () => {
    family = ancestry(feed);
    steps.update(family.slice(-MOST_NAMED), family.length - MOST_NAMED);
    drawing.redraw();
  };
  return element;
}
