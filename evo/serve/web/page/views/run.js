// One run, live or finished. Its address is BASE/TAB, and then the number of an open candidate.
import { fill, h, problem, region } from "../parts/dom.js";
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
  const [above, below] = [
    [fitnessCard(feed), costCard(feed), funnelCard(feed)],
    [archiveCard(feed, open), lineageCard(feed, open)],
  ];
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

function titles({ run, talk }) {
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
  const [error, pane, made] = [problem(), h("div"), {}];
  let [asked, isDue] = [null, false];
  const feed = new Feed(id, signal, error, () => {
    if (!isDue) requestAnimationFrame(draw);
    isDue = true;
  });
  const current = () => (Object.hasOwn(TABS, asked) ? asked : titles(feed)[0][0]);
  const open = (index) => location.replace(`${base}/${current()}${index == null ? "" : `/${index + 1}`}`);
  const showCandidate = candidateDrawer(feed, open);
  const parts = [heading(feed, base.startsWith("#/run") ? "h1" : "h2"), tiles(feed), question(feed)];
  const tabs = region("nav.tabs", (all) =>
    all.map(([name, title]) => h("a", { href: `${base}/${name}`, name }, title)),
  );
  tabs.ariaLabel = "The run";

  function draw() {
    isDue = false;
    const name = current();
    made[name] ??= TABS[name](feed, open);
    if (pane.firstChild !== made[name]) fill(pane, made[name]);
    tabs.update(titles(feed));
    for (const link of tabs.children) link.ariaCurrent = link.name === name ? "page" : null;
    for (const each of [...parts, made[name]]) each.update();
  }

  function show([tab, number]) {
    asked = tab;
    draw();
    showCandidate(+number > 0 ? number - 1 : null);
  }

  return { title: "Run", element: h("div.stack", error, parts, tabs, pane), show };
}
