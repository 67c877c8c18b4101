// The tables and curves of a sweep, or of chosen runs.
import { getPatiently } from "../parts/api.js";
import { chart, extent } from "../parts/chart.js";
import { button, card, empty, fill, h, problem, select } from "../parts/dom.js";
import { UNITS, percent, precise } from "../parts/format.js";

const COLOURS = 8;
const MOST_BANDS = 4;

function curves({ title, note, byUnit, isShare }, unit, settings, signal) {
  const format = isShare ? percent : precise;
  const bounded = (y) => (isShare ? Math.max(0, Math.min(y, 1)) : y);
  const drawing = chart(title, signal, (pen) => {
    const all = byUnit[unit.value] ?? [];
    const x = { ...UNITS[unit.value], range: [0, extent(all.flatMap((each) => each.x))[1]] };
    const range = extent(all.flatMap((each) => [...each.y, ...each.low, ...each.high]));
    pen.axes(x, { range: range.map(bounded), format, most: isShare ? 1 : null });
    for (const curve of all) {
      const at = settings.indexOf(curve.setting);
      const points = (values) =>
        curve.x.flatMap((each, i) => (values[i] == null ? [] : [[each, bounded(values[i])]]));
      const colour = `series-${at % COLOURS}`;
      const dashes = at < COLOURS ? [] : [5, 4];
      if (all.length <= MOST_BANDS) pen.band(points(curve.low), points(curve.high), colour, { steps: true });
      pen.line(points(curve.y), colour, { steps: true, dashes });
      for (const [cost, y] of points(curve.y)) {
        pen.spot(pen.x(cost), pen.y(y), () => `${curve.setting}: ${format(y)} within ${x.format(cost)}`);
      }
    }
  });
  unit.addEventListener("change", drawing.redraw);
  return card([h("h2", title), settings.length <= MOST_BANDS && h("small", note)], drawing);
}

function grid({ caption, headings, numeric, cells }) {
  const row = (tag, texts) =>
    h(
      "tr",
      texts.map((text, at) => h(numeric[at] ? `${tag}.number` : tag, text)),
    );
  const body = h(
    "tbody",
    cells.map((each) => row("td", each)),
  );
  return [
    h("div.scrolls", { tabIndex: 0 }, h("table", h("thead", row("th", headings)), body)),
    h("p.caption", caption),
  ];
}

function page(comparison, signal) {
  const [opening, ...rest] = comparison.sections;
  const rates = comparison.solve_rate;
  const units = Object.keys(rates).filter((name) => rates[name].some((each) => each.x.at(-1) > 0));
  const unit = select(
    { ariaLabel: "Unit of cost" },
    units.map((name) => [name, `by ${UNITS[name].name}`]),
  );
  unit.value = units.includes(comparison.unit) ? comparison.unit : units[0];
  const allCurves = Object.values(rates).flat();
  const settings = [...new Set(allCurves.map((each) => each.setting))];
  const charts = [
    { title: "Solve rate", note: "with its 95% interval", byUnit: rates, isShare: true },
    {
      title: `Mean best ${comparison.merit}`,
      note: "with one standard error over seeds",
      byUnit: comparison.best,
      isShare: comparison.merit === "fitness",
    },
  ];
  const key = (name, at) =>
    h(
      at < COLOURS ? "span.key" : "span.key.dashed",
      { style: { "--voice": `var(--series-${at % COLOURS})` } },
      name,
    );
  const section = (each) =>
    card(
      each.title,
      each.paragraphs.map((text) => h("p.caption", text)),
      each.tables.map(grid),
    );
  return [
    opening.paragraphs.map((text) => h("p.quiet", text)),
    opening.cautions.length > 0 &&
      h(
        "div.caution",
        opening.cautions.map((text) => h("p", text)),
      ),
    units.length > 0 && [
      h("div.chips", unit, settings.map(key)),
      h(
        "div.cards.large",
        charts.map((each) => curves(each, unit, settings, signal)),
      ),
    ],
    rest.map(section),
  ];
}

export function compareView(ids, signal) {
  const body = h("div.stack", empty("Working out the statistics…"));
  const load = () =>
    getPatiently(signal, "comparison", { id: ids.split(",") }).then(
      (found) => fill(body, page(found, signal)),
      (error) => fill(body, problem(error.message)),
    );
  load();
  // The statistics cost too much to follow a live sweep.
  const top = h(
    "div.facts",
    h("h1", "Compare"),
    h("span.spacer"),
    button("button", "Refresh", problem(), load),
  );
  return { title: "Compare", element: h("div.stack", top, body) };
}
