// One run, live or finished. Its address is BASE/TAB, and then the number of an open candidate.
import { fill, h, problem, region } from "../parts/dom.js";
import { hasBegun } from "../parts/format.js";
import { archiveCard } from "../run/archive.js";
import { candidateDrawer, candidatesTab } from "../run/candidates.js";
import { heading, question, tiles } from "../run/controls.js";
import { costCard, fitnessCard, funnelCard } from "../run/curves.js";
import { Feed } from "../run/feed.js";
import { patchTab } from "../run/finalists.js";
import { lineageCard } from "../run/lineage.js";
import { boardTab, talkTab } from "../run/talk.js";
import { workspaceTab } from "../run/workspace.js";

function searchTab(feed, open) {
  const above = [fitnessCard(feed), costCard(feed), funnelCard(feed)];
  const below = [archiveCard(feed, open), lineageCard(feed, open)];
  const element = h("div.stack", h("div.cards", above), h("div.cards.large", below));
  element.update = () => [...above, ...below].forEach((each) => each.update());
  return element;
}

const TABS = {
  board: boardTab,
  search: searchTab,
  candidates: candidatesTab,
  talk: talkTab,
  patch: patchTab,
  files: workspaceTab,
};

/** The tabs that the run has, each as [name, title]. The first is shown unless another is asked for. */
function titles({ run, talk }) {
  if (run?.plan_only) return [["talk", run.strategy === "council" ? "Debate" : "Plan"]];
  const said = talk?.debate ? "Debate" : talk?.plan && "Plan";
  const all = {
    board: run?.strategy === "team" && "Board",
    search: "Search",
    candidates: "Candidates",
    talk: said,
    patch: "Patch",
    files: "Files",
  };
  return Object.entries(all).filter(([, title]) => title);
}

export function runView(id, signal, base = `#/run/${id}`) {
  const error = region("div", (text) => text && problem(text));
  const pane = h("div");
  const made = {};
  let asked = null;
  let isDue = false;
  const feed = new Feed(id, signal, () => {
    if (!isDue) requestAnimationFrame(draw);
    isDue = true;
  });
  const current = () => (Object.hasOwn(TABS, asked) ? asked : titles(feed)[0][0]);
  const open = (index) => location.replace(`${base}/${current()}${index == null ? "" : `/${index + 1}`}`);
  const showCandidate = candidateDrawer(feed, open);
  const top = heading(feed, base.startsWith("#/run") ? "h1" : "h2");
  const parts = [tiles(feed), question(feed)];
  const tabs = region("nav.tabs", (all) =>
    all.map(([name, title]) => h("a", { href: `${base}/${name}`, name }, title)),
  );
  tabs.ariaLabel = "The run";
  const body = h("div.stack", parts, tabs, pane);

  function draw() {
    isDue = false;
    // What was known of a run that is gone, or that the token no longer opens, would only mislead.
    const isLost = [401, 404].includes(feed.failure?.status);
    error.update(feed.failure?.message);
    error.hidden = !feed.failure;
    top.hidden = isLost;
    body.hidden = isLost || (feed.run != null && !hasBegun(feed.run));
    const name = current();
    made[name] ??= TABS[name](feed, open);
    if (pane.firstChild !== made[name]) fill(pane, made[name]);
    tabs.update(titles(feed));
    for (const link of tabs.children) link.ariaCurrent = link.name === name ? "page" : null;
    for (const each of [top, ...parts, made[name]]) each.update();
  }

  function show([tab, number]) {
    asked = tab;
    draw();
    showCandidate(+number > 0 ? number - 1 : null);
  }

  return { title: "Run", element: h("div.stack", error, top, body), show };
}
