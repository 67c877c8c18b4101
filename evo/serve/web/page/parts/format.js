// Numbers and states, in words.
import { h } from "./dom.js";

const whole = new Intl.NumberFormat("en");
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const count = (number) => (number == null ? "–" : whole.format(number));
export const short = (number) => compact.format(number);
export const precise = (number) => (number == null ? "–" : String(+number.toPrecision(6)));
export const when = (text) => (Date.parse(text) ? moment.format(new Date(text)) : "–");
export const spaced = (name) => name.replaceAll("_", " ");

export function tests(of) {
  return of.tests_total == null || of.plan_only ? "–" : `${of.tests_passed} / ${of.tests_total}`;
}

export function percent(share) {
  if (share == null) return "–";
  const rounded = +(100 * share).toFixed(1);
  return `${rounded === 100 && share < 1 ? 99.9 : rounded}%`; // One failing test of 5,000 is not 100%.
}

export function dollars(usd) {
  return usd == null ? "unknown" : `$${usd.toFixed(usd > 0 && usd < 1 ? 4 : 2)}`;
}

export function duration(seconds) {
  if (seconds < 60) return `${+seconds.toFixed(1)} s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes} min ${Math.floor(seconds % 60)} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const UNITS = {
  usd: { name: "dollars", format: (usd) => `$${precise(usd)}` },
  tokens: { name: "tokens", format: short, whole: true },
  model_calls: { name: "model calls", format: short, whole: true },
  seconds: { name: "seconds", format: short },
  candidates: { name: "candidates", format: short, whole: true },
};

export const isLive = (run) => ["running", "waiting"].includes(run.status);

/** Whether it has a journal, which a job that waits in its sweep has not, nor a run that was refused. */
export const hasBegun = (run) => run.funnel.length > 0 || isLive(run);

/** Of a run, or of a team's job. */
export function state({ status, accepted, plan_only: isPlanOnly }) {
  if (status === "waiting") return "needs you";
  if (status !== "finished" || accepted === undefined) return status;
  if (isPlanOnly) return "finished";
  return accepted ? "solved" : "not solved";
}

const TONES = {
  solved: "good",
  finished: "good",
  gained: "good",
  running: "live",
  "needs you": "warn",
  failed: "bad",
  refused: "bad",
  rejected: "bad",
};

export const pill = (text, tone = TONES[text] ?? "plain") => h(`span.pill.${tone}`, text);

export function fate(proposal) {
  if (proposal.outcome !== "judged") return proposal.outcome;
  if (proposal.rejected) return "rejected";
  return proposal.gained ? "gained" : "no gain";
}
