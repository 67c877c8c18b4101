// The form for a new run.
import { get, post } from "../parts/api.js";
import { dialog, field, fill, form, h, problem, select } from "../parts/dom.js";
import { budgetFields, budgetOf, dialogButtons } from "../run/controls.js";

function fields(options) {
  const choice = (label, name, values) => field(label, select({ name }, [["", "as configured"], ...values]));
  const task = h("input", { name: "task", autocomplete: "off", placeholder: "as configured" });
  // A goal is hardly meant for the bundled task.
  const oninput = () => {
    if (!options.has_task && !task.value) task.value = ".";
  };
  task.setAttribute("list", "tasks");
  return [
    h("h2", "New run"),
    field("Task", task, `A bundled challenge, or a folder within ${options.folder}; type . for that one.`),
    h(
      "datalist",
      { id: "tasks" },
      [".", ...options.tasks].map((value) => h("option", { value })),
    ),
    field(
      "Goal",
      h("textarea", { name: "goal", rows: 3, oninput, placeholder: "Make the failing tests pass" }),
    ),
    h(
      "div.fields",
      choice("Strategy", "strategy", options.strategies),
      choice("Models", "models", options.models),
      choice("Profile", "profile", options.profiles),
    ),
    h(
      "div.fields",
      field("Seed", h("input", { name: "seed", type: "number", min: 0 })),
      budgetFields({}, ["candidates", "usd"]),
    ),
    h(
      "p.quiet",
      "What you leave out is as it would be for evo run. With no evo.yaml, that is a bundled task and the offline engine, which is free.",
    ),
    dialogButtons("Start"),
  ];
}

export async function openStartForm() {
  const box = dialog("box", "New run");
  const start = async (values) => {
    const seed = values.seed ? +values.seed : null;
    const request = { seed, budget: budgetOf(values) };
    for (const name of ["task", "goal", "strategy", "models", "profile"])
      request[name] = values[name].trim() || null;
    const run = await post("runs", request);
    box.close();
    location.hash = `#/run/${run.id}`;
  };
  try {
    fill(box, form("form", start, fields(await get("options"))));
  } catch (error) {
    fill(box, problem(error.message));
  }
  box.querySelector("input")?.focus();
}
