// A run's heading and figures, and what a person can do with it: stop, resume and answer.
import { post } from "../parts/api.js";
import { button, card, dialog, field, form, h, problem, region } from "../parts/dom.js";
import { count, dollars, duration, hasBegun, isLive, pill, precise, state, tests } from "../parts/format.js";
import { diff, prose } from "../parts/text.js";

const LIMITS = { candidates: "Candidates", usd: "Dollars", tokens: "Tokens", minutes: "Minutes" };
const STOP = "Stop";
const QUEUED = "It waits for its turn in its sweep. If that has been stopped, the same keys continue it.";

/** Inputs for a budget. `budgetOf` reads back those that were filled in. */
export const budgetFields = (now = {}, names = Object.keys(LIMITS)) =>
  names.map((name) => {
    const step = ["usd", "minutes"].includes(name) ? "any" : 1;
    return field(
      LIMITS[name],
      h("input", { name, type: "number", min: 0, step, placeholder: now[name] ?? "" }),
    );
  });

export function budgetOf(values) {
  const given = Object.keys(LIMITS).filter((name) => values[name]);
  return Object.fromEntries(given.map((name) => [name, +values[name]]));
}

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

/** The text of the one button that fits the run, if any does. */
function offerFor(run) {
  if (isLive(run)) return STOP;
  if (!hasBegun(run)) return null;
  if (run.status !== "finished") return "Resume…";
  return run.stop_reason in LIMITS ? "Raise the budget…" : null;
}

function outcome(run) {
  if (run.status === "queued") return QUEUED;
  return isLive(run) ? null : run.verdict;
}

export function heading(feed, name) {
  const error = problem();
  const stop = async () => feed.know(await post(`runs/${feed.id}/stop`));
  const actions = region("div.actions", (offer) => {
    if (offer === STOP) return button("button", offer, error, stop);
    return offer && h("button", { type: "button", onclick: () => askForBudget(feed) }, offer);
  });
  const names = region("div", (task, now, facts) => [
    h("div.facts", h(name, task), pill(now)),
    h("p.quiet", facts),
  ]);
  const words = region("div.words", (goal, verdict, failure, warnings) => [
    goal && h("details", h("summary", `Goal: ${goal.trim().split("\n")[0].slice(0, 140)}`), prose(goal)),
    failure ? problem(failure) : verdict && h("p.verdict", verdict),
    warnings.map((text) => h("p.caution", text)),
  ]);
  const element = h("div.heading", names, actions, h("div.wide", words, error));
  element.update = () => {
    const { run } = feed;
    if (!run) return names.update("Reading the journal…", "loading", "");
    const setting = `${run.strategy} with ${run.models}, seed ${run.seed} · ${run.name}`;
    names.update(run.task || run.name, state(run), run.strategy ? setting : "");
    actions.update(offerFor(run));
    words.update(run.goal, outcome(run), !isLive(run) && run.error, run.warnings);
  };
  return element;
}

function tile(label, value, share, of) {
  const meter =
    share != null && h("div.bar", h("i.through", { style: { width: `${Math.min(100, 100 * share)}%` } }));
  return h(
    "div.tile",
    h("span.quiet", label),
    h("div", h("strong", value), of && h("span.quiet", ` of ${of}`)),
    meter,
  );
}

function limited(label, used, limit, format) {
  if (limit == null) return tile(label, format(used));
  return tile(label, format(used), limit && used != null ? used / limit : null, format(limit));
}

function figures(run) {
  const { budget } = run;
  const search = [
    tile("Tests passed", tests(run), run.tests_total ? run.tests_passed / run.tests_total : null),
    run.score != null && tile("Score", precise(run.score)),
    limited("Candidates", run.candidates, budget.candidates, count),
  ];
  return [
    !run.plan_only && search,
    limited("Dollars", run.usd, budget.usd, dollars),
    limited("Tokens", run.tokens, budget.tokens, count),
    limited("Time", run.seconds, budget.minutes && 60 * budget.minutes, duration),
  ];
}

export const tiles = (feed) =>
  region(
    "div.tiles",
    (run) => run && figures(run),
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
