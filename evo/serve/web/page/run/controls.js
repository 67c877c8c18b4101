// A run's heading and figures, and what a person can do with it: stop, resume and answer.
import { post } from "../parts/api.js";
import { button, card, dialog, field, form, h, problem, region } from "../parts/dom.js";
import { count, dollars, duration, isLive, pill, precise, state, tests } from "../parts/format.js";
import { diff, prose } from "../parts/text.js";

const LIMITS = { candidates: "Candidates", usd: "Dollars", tokens: "Tokens", minutes: "Minutes" };

/** Inputs for a budget. `budgetOf` reads back those that were filled in. */
export const budgetFields = (now = {}, names = Object.keys(LIMITS)) =>
  names.map((name) => {
    const step = ["usd", "minutes"].includes(name) ? "any" : 1;
    return field(
      LIMITS[name],
      h("input", { name, type: "number", min: 0, step, placeholder: now[name] ?? "" }),
    );
  });

export const budgetOf = (values) =>
  Object.fromEntries(Object.keys(LIMITS).flatMap((name) => (values[name] ? [[name, +values[name]]] : [])));

export const dialogButtons = (text) =>
  h(
    "footer",
    h("button", { type: "button", onclick: (event) => event.target.closest("dialog").close() }, "Cancel"),
    h("button.primary", { type: "submit" }, text),
  );

function askForBudget(feed) {
  const resume = async (values) => {
    feed.know(await post(`runs/${feed.id}/resume`, budgetOf(values)));
    box.close();
  };
  const hint = h("p.quiet", "Each limit is for the whole run. One that you leave empty stays as it is.");
  const fields = h("div.fields", budgetFields(feed.run.budget));
  const box = dialog(
    "box",
    "Resume",
    form("form", resume, h("h2", "Resume the run"), hint, fields, dialogButtons("Resume")),
  );
}

export function heading(feed, name) {
  const error = problem();
  const stop = async () => feed.know(await post(`runs/${feed.id}/stop`));
  const actions = region("div.actions", (kind) => [
    kind === "live" && button("button", "Stop", error, stop),
    ["stopped", "failed", "spent"].includes(kind) &&
      h(
        "button",
        { type: "button", onclick: () => askForBudget(feed) },
        kind === "spent" ? "Raise the budget…" : "Resume…",
      ),
  ]);
  const names = region("div", (task, now, facts) => [
    h("div.facts", h(name, task), pill(now)),
    h("p.quiet", facts),
  ]);
  const words = region("div.words", (goal, verdict, failure, warnings) => [
    goal && h("details", h("summary", `Goal: ${goal.split("\n")[0].slice(0, 140)}`), prose(goal)),
    failure ? problem(failure) : verdict && h("p.verdict", verdict),
    warnings.map((text) => h("p.caution", text)),
  ]);
  const element = h("div.heading", names, actions, h("div.wide", words, error));
  element.update = () => {
    const { run } = feed;
    if (!run) return names.update("Reading the journal…", "loading", "");
    const facts = run.strategy
      ? `${run.strategy} with ${run.models}, seed ${run.seed} · ${run.name}`
      : run.name;
    names.update(run.task || run.name, state(run), facts);
    actions.update(isLive(run) ? "live" : run.stop_reason in LIMITS ? "spent" : run.strategy && run.status);
    words.update(run.goal, !isLive(run) && run.verdict, !isLive(run) && run.error, run.warnings);
  };
  return element;
}

function tile([label, value, of, share]) {
  const meter =
    share != null && h("div.bar", h("i.through", { style: { width: `${Math.min(100, 100 * share)}%` } }));
  return h(
    "div.tile",
    h("span.quiet", label),
    h("div", h("strong", value), of && h("span.quiet", ` of ${of}`)),
    meter,
  );
}

function figures(run) {
  const limited = (label, used, limit, format) => [
    label,
    format(used),
    limit && format(limit),
    limit ? used / limit : null,
  ];
  return [
    ["Tests passed", tests(run), null, run.tests_total ? run.tests_passed / run.tests_total : null],
    ...(run.score == null ? [] : [["Score", precise(run.score)]]),
    limited("Candidates", run.candidates, run.budget.candidates, count),
    limited("Dollars", run.usd, run.budget.usd, dollars),
    limited("Tokens", run.tokens, run.budget.tokens, count),
    limited("Time", run.seconds, run.budget.minutes && 60 * run.budget.minutes, duration),
  ];
}

export const tiles = (feed) =>
  region(
    "div.tiles",
    (run) => run && figures(run).map(tile),
    () => feed.run,
  );

function asking(feed, { key, text, detail, ticket }) {
  const send = async (values) => feed.know(await post(`runs/${feed.id}/answer`, { key, ...values }));
  const choice = (name, value, label) => h(name, { type: "submit", name: "decision", value }, label);
  const choices = ticket
    ? [
        choice("button.primary", "approve", "Approve"),
        choice("button", "change", "Ask for changes"),
        choice("button", "drop", "Drop the ticket"),
      ]
    : h("button.primary", { type: "submit" }, "Answer");
  const label = ticket ? "Comment" : "Your answer";
  return card(
    text,
    detail && (ticket ? diff(detail) : prose(detail)),
    form(
      "form",
      send,
      h("textarea", { name: "text", rows: 2, placeholder: label, ariaLabel: label }),
      h("div.actions", choices),
    ),
  );
}

export function question(feed) {
  const element = region(
    "div.question",
    (open) => open && asking(feed, open),
    () => feed.run?.question,
  );
  return Object.assign(element, { ariaLive: "polite" });
}
