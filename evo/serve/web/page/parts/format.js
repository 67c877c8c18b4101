// Numbers and states, in words.
import { h } from "./dom.js";

const whole = new Intl.NumberFormat("en");
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const count = (number) => (number == null ? "–" : whole.format(number));
export const short = (number) => compact.format(number);
export const precise = (number) => (number == null ? "–" : String(+number.toPrecision(6)));
export const percent = (share) => (share == null ? "–" : `${+(100 * share).toFixed(1)}%`);
export const when = (text) => (Date.parse(text) ? moment.format(new Date(text)) : "–");
export const spaced = (name) => name.replaceAll("_", " ");
export const tests = (of) => (of.tests_total == null ? "–" : `${of.tests_passed} / ${of.tests_total}`);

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

/** Of a run, or of a team's job. */
export function state({ status, accepted, stop_reason: reason }) {
  if (status === "waiting") return "needs you";
  if (status !== "finished" || accepted === undefined) return status;
  return accepted ? "solved" : reason === "planned" ? "planned" : "not solved";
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
  return proposal.rejected ? "rejected" : proposal.gained ? "gained" : "no gain";
}
