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
      onchange: ({ target }) => {
        if (target.checked) chosen.add(run.id);
        else chosen.delete(run.id);
        draw();
      },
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
        value: (run) => (run.plan_only ? null : run.fitness),
        tie: (run) => run.score,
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
  const compare = h("a.button");
  const error = problem();
  const title = h("h2", "Looking for runs…");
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
    none.hidden = listing.runs.length > 0;
    rows.hidden = !shown.length;
    compare.hidden = !listing.runs.length;
    if (chosen.size) compare.textContent = `Compare the ${chosen.size} chosen`;
    else compare.textContent = folder ? "Compare this folder" : "Compare all";
    compare.href = `#/compare/${chosen.size ? [...chosen] : folder}`;
  }

  keepLooking(signal, error, async () => {
    listing = await get("runs");
    for (const id of chosen) if (!listing.runs.some((run) => run.id === id)) chosen.delete(id);
    draw();
  });
  const element = h("div.stack", h("h1", "Runs"), error, folders, card([title, filter, compare], rows, none));
  return { title: "Runs", element };
}
