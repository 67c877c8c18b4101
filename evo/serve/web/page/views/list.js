// All runs, or those of one folder, such as a sweep's.
import { get, keepLooking } from "../parts/api.js";
import { card, empty, h, problem, region } from "../parts/dom.js";
import { count, dollars, duration, pill, precise, state, tests, when } from "../parts/format.js";
import { table } from "../parts/table.js";

export function listView(folder, signal) {
  const chosen = new Set();
  let listing = null;
  const tick = (run) =>
    h("input", {
      type: "checkbox",
      ariaLabel: `Choose ${run.name}`,
      checked: chosen.has(run.id),
      onchange: () => (chosen.delete(run.id) || chosen.add(run.id), draw()),
    });
  const number = (title, key, format) => ({
    title,
    value: (run) => run[key],
    show: (run) => format(run[key]),
    numeric: true,
  });
  const rows = table(
    [
      { show: tick },
      {
        title: "Task",
        value: (run) => run.task,
        show: (run) => h("a", { href: `#/run/${run.id}`, title: run.name }, run.task || run.name),
      },
      { title: "Status", value: state, show: (run) => pill(state(run)) },
      { title: "Strategy", value: (run) => run.strategy },
      { title: "Models", value: (run) => run.models },
      number("Seed", "seed", precise),
      {
        title: "Tests",
        value: (run) => run.fitness,
        show: (run) => tests(run) + (run.score == null ? "" : ` · ${precise(run.score)}`),
        numeric: true,
      },
      number("Candidates", "candidates", count),
      number("Dollars", "usd", dollars),
      number("Time", "seconds", duration),
      {
        title: "Started",
        value: (run) => Date.parse(run.started) || null,
        show: (run) => when(run.started),
        numeric: true,
      },
    ],
    {
      key: (run) => run.id,
      sortBy: "Started",
      descending: true,
      open: (run) => (location.hash = `#/run/${run.id}`),
    },
  );
  const chip = (id, name, size) =>
    h(
      "a.button",
      { href: `#/runs/${id}`, ariaCurrent: id === folder ? "page" : null },
      name,
      h("span.quiet", count(size)),
    );
  const folders = region(
    "nav.chips",
    (all, size) => all.length > 1 && [chip("", "All", size), all.map((each) => chip(...each))],
  );
  const filter = h("input", {
    type: "search",
    placeholder: "Filter",
    ariaLabel: "Filter runs",
    oninput: draw,
  });
  const [compare, error, title] = [h("a.button"), problem(), h("h2")];
  const none = empty(
    "There is no run here yet. Press New run, or type ",
    h("code", "evo run"),
    " in a terminal.",
  );
  none.hidden = rows.hidden = compare.hidden = true;

  function draw() {
    if (!listing) return;
    const words = filter.value.toLowerCase().split(/\s+/);
    const matches = (run) =>
      words.every((word) =>
        `${run.name} ${run.task} ${run.strategy} ${run.models} ${state(run)}`.toLowerCase().includes(word),
      );
    const shown = listing.runs.filter((run) => (!folder || run.within === folder) && matches(run));
    const sizes = Map.groupBy(listing.runs, (run) => run.within);
    folders.update(
      Object.entries(listing.folders).map(([id, name]) => [id, name, sizes.get(id).length]),
      listing.runs.length,
    );
    rows.update(shown);
    title.textContent = `${count(shown.length)} ${shown.length === 1 ? "run" : "runs"}`;
    [none.hidden, rows.hidden, compare.hidden] = [
      listing.runs.length > 0,
      !shown.length,
      !listing.runs.length,
    ];
    compare.textContent = chosen.size
      ? `Compare the ${chosen.size} chosen`
      : folder
        ? "Compare this folder"
        : "Compare all";
    compare.href = `#/compare/${chosen.size ? [...chosen] : folder}`;
  }

  keepLooking(signal, error, async () => ((listing = await get("runs")), draw()));
  const element = h("div.stack", h("h1", "Runs"), error, folders, card([title, filter, compare], rows, none));
  return { title: "Runs", element };
}
