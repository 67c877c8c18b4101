// The plan, a debate as a transcript, and a team's board.
import { card, empty, h, region, sideDrawer } from "../parts/dom.js";
import { pill, spaced } from "../parts/format.js";
import { diff, prose } from "../parts/text.js";

const MOST_MESSAGES = 200;

function speech(each, members) {
  const vote =
    each.agrees != null && pill(each.agrees ? "agrees" : "disagrees", each.agrees ? "good" : "warn");
  return h(
    "article.speech",
    { style: { "--voice": `var(--series-${members.indexOf(each.member) % 8})` } },
    h("header", h("strong", each.member), h("span.quiet", each.agent), vote),
    each.problem ? h("p.problem", each.problem) : prose(each.text),
  );
}

function transcript({ matter, speeches, agreed, degraded }) {
  const members = [...new Set(speeches.map((each) => each.member))];
  const rounds = [...Map.groupBy(speeches, (each) => each.round)];
  return card(
    [h("h2", "Debate"), agreed && pill("agreed", "good")],
    h("details", h("summary", "The matter"), prose(matter)),
    degraded.map((line) => h("p.caution", line)),
    rounds.map(([round, said]) => [
      h("h3", round ? `Round ${round}` : "Verdict"),
      said.map((each) => speech(each, members)),
    ]),
  );
}

export function talkTab(feed) {
  const render = (talk) => {
    if (!talk?.debate && !talk?.plan) return empty("Nothing has been said.");
    // A council's plan is its verdict, which the transcript has.
    const isNew = talk.plan && !talk.debate?.speeches.some((each) => each.text.trim() === talk.plan.trim());
    return [talk.debate && transcript(talk.debate), isNew && card("Plan", prose(talk.plan))];
  };
  return region("div.stack.reading", render, () => feed.talk);
}

function message({ ticket, source, stage, by, owner, note, back }) {
  const move = source ? `${spaced(source)} → ${spaced(stage)}` : "posted";
  const between = [by, owner].filter(Boolean).join(" to ");
  return h(
    "li",
    h("div.facts", h("strong", ticket), pill(move, back ? "warn" : "plain"), h("span.quiet", between)),
    note && prose(note),
  );
}

function showTicket(ticket, messages, signal) {
  const close = h("button", { type: "button", onclick: () => drawer.close() }, "Close");
  const drawer = sideDrawer(
    "Ticket",
    h("header", h("h2", `${ticket.id}: ${ticket.title}`), close),
    h(
      "div.body",
      ticket.instruction && prose(ticket.instruction),
      h("h3", "Its work"),
      ticket.diff ? diff(ticket.diff) : empty("There is none yet."),
      h("h3", "Messages"),
      h("ol.messages", messages.filter((each) => each.ticket === ticket.id).map(message)),
    ),
  );
  signal.addEventListener("abort", () => drawer.remove());
}

function board({ stages, tickets, messages }, signal) {
  const ticket = (each) =>
    h(
      "button.ticket",
      { type: "button", onclick: () => showTicket(each, messages, signal) },
      h("strong", `${each.id}: ${each.title}`),
      h(
        "span.quiet",
        [each.owner ?? each.engineer, each.needs.length && `needs ${each.needs.join(", ")}`]
          .filter(Boolean)
          .join(" · "),
      ),
    );
  const column = (stage) => {
    const here = tickets.filter((each) => each.stage === stage);
    if (stage === "dropped" && !here.length) return null;
    return h("section.column", { ariaLabel: spaced(stage) }, h("h3", spaced(stage)), here.map(ticket));
  };
  return [
    h("div.board", stages.map(column)),
    card("Messages", h("ol.messages", messages.slice(-MOST_MESSAGES).reverse().map(message))),
  ];
}

export function boardTab(feed) {
  const render = (now) =>
    now ? board(now, feed.signal) : card("Board", empty("The manager has posted no ticket yet."));
  return region("div.stack", render, () => feed.talk?.board);
}
