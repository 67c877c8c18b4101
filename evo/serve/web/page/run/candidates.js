// The table of proposals, and one of them in full.
import { getPatiently } from "../parts/api.js";
import { card, empty, fill, h, problem, select, sideDrawer } from "../parts/dom.js";
import { count, dollars, fate, percent, pill, precise, tests } from "../parts/format.js";
import { table } from "../parts/table.js";
import { diff, prose, verbatim } from "../parts/text.js";

export function candidatesTab(feed, open) {
  const link = (each) => h("button.link", { type: "button" }, `#${each.index + 1}`);
  const rows = table(
    [
      { title: "Proposal", value: (each) => each.index, show: link },
      { title: "Outcome", value: fate, show: (each) => pill(fate(each)) },
      { title: "Operator", value: (each) => each.operator },
      { title: "Written by", value: (each) => each.model },
      { title: "Generation", value: (each) => each.generation, numeric: true },
      {
        title: "Result",
        value: (each) => feed.value(each),
        show: (each) => (feed.isScored ? precise : percent)(feed.value(each)),
        numeric: true,
      },
    ],
    { key: (each) => each.index, sortBy: "Proposal", descending: true, open: (each) => open(each.index) },
  );
  const kinds = [["", "All outcomes"], "gained", "no gain", "rejected", "repeat", "refused"];
  const only = select({ ariaLabel: "Outcome", onchange: () => element.update() }, kinds);
  const element = card([h("h2", "Candidates"), only], rows);
  element.update = () =>
    rows.update(feed.proposals.filter((each) => !only.value || fate(each) === only.value));
  return element;
}

const part = (title, ...children) => h("section", h("h3", title), children);
const folded = (title, open, ...children) => h("details", { open }, h("summary", title), children);

function verdict(found) {
  const score = found.score == null ? "" : `, score ${precise(found.score)}`;
  const scope = found.provisional ? " Only the tests that could tell were run." : "";
  return [
    h(
      "p",
      found.tests_total ? `${tests(found)} pass${score}.${scope}` : `Stopped at the ${found.stage} stage.`,
    ),
    found.findings.length > 0 && verbatim(found.findings.join("\n")),
    Object.entries(found.failing)
      .slice(0, 200)
      .map(([name, message]) =>
        message ? folded(h("code", name), false, verbatim(message)) : h("p", h("code", name)),
      ),
  ];
}

function votes({ reviews, points, won }) {
  const inWords = (ratings) => Object.entries(ratings).map(([name, value]) => `${name} ${percent(value)}`);
  if (points == null && !reviews.length) return empty("It was not put to the reviewers.");
  return [
    points != null && h("p", `${won ? "Won" : "Lost"} the vote, with ${precise(points)} points.`),
    reviews.map((each) =>
      folded(
        `${each.reviewer}: ${inWords(each.ratings).join(", ") || "abstained"}`,
        false,
        prose(each.comment),
      ),
    ),
  ];
}

function exchange(each) {
  return [
    h("p.quiet", `${each.model} · ${count(each.tokens)} tokens · ${dollars(each.usd)}`),
    each.prompt.map((turn) => folded(`Prompt: ${turn.role}`, false, verbatim(turn.content))),
    each.actions.length > 0 && folded("Tools used", false, verbatim(each.actions.join("\n"))),
    folded("Reply", true, verbatim(each.reply)),
  ];
}

function inFull(found, feed, open) {
  const { proposal } = found;
  const parent = (id) => {
    const index = feed.byId.get(id)?.index;
    if (index == null) return h("span", "the start");
    return h("button.link", { type: "button", onclick: () => open(index) }, `#${index + 1}`);
  };
  return [
    h(
      "p.facts",
      pill(fate(proposal)),
      `${proposal.operator}, generation ${proposal.generation}, from`,
      proposal.parents.map(parent),
    ),
    found.reason && verbatim(found.reason),
    part("Diff", found.diff ? diff(found.diff) : empty("It made no change.")),
    part("Tests", found.tests ? verdict(found.tests) : empty("It was not tested.")),
    part("Votes", votes(found)),
    part(
      "Prompt and reply",
      found.exchanges.length ? found.exchanges.map(exchange) : empty("No language model was asked."),
    ),
  ];
}

/** A drawer beside the run. `show(index)` opens it, and `show(null)` closes it. */
export function candidateDrawer(feed, open) {
  const heading = h("h2");
  const body = h("div.body");
  let drawer = null;
  let shown = null;
  const step = (by) => feed.proposals[shown + by] && open(shown + by);
  const control = (text, ariaLabel, onclick) => h("button", { type: "button", ariaLabel, onclick }, text);
  feed.signal.addEventListener("abort", () => drawer?.remove());

  return async function show(index) {
    if (index === shown) return;
    shown = index;
    if (index == null) return drawer?.close();
    if (!drawer?.open) {
      const close = control("Close", "Close", () => drawer.close());
      const controls = [control("←", "Previous", () => step(-1)), control("→", "Next", () => step(1)), close];
      drawer = sideDrawer("Candidate", h("header", heading, controls), fill(body));
      drawer.onclose = () => {
        if (!drawer.open && shown != null) open(null);
      };
      drawer.onkeydown = (event) => {
        const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
        if (by && !event.altKey && !event.target.closest(".code")) step(by);
      };
      close.focus();
    }
    heading.textContent = `Candidate #${index + 1}`;
    const content = await getPatiently(feed.signal, `runs/${feed.id}/candidates/${index}`).then(
      (found) => inFull(found, feed, open),
      (error) => problem(error.message),
    );
    if (index !== shown) return;
    const hadFocus = body.contains(document.activeElement);
    fill(body, content);
    if (hadFocus) drawer.querySelector("button").focus();
  };
}
