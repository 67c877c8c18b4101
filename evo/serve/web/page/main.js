// Which view the address names. A view is { title, element, show?(rest) }, and ends with its `signal`.
import { compareView } from "./views/compare.js";
import { listView } from "./views/list.js";
import { runView } from "./views/run.js";
import { openStartForm } from "./views/start.js";
import { teamView } from "./views/team.js";

const VIEWS = { runs: listView, run: runView, compare: compareView, team: teamView };
const main = document.querySelector("main");
let shown = null;

function route() {
  const [, named, id = "", ...rest] = location.hash.split("/");
  const name = Object.hasOwn(VIEWS, named) ? named : "runs";
  if (shown?.key !== `${name}/${id}`) {
    shown?.life.abort();
    const life = new AbortController();
    const view = VIEWS[name](id, life.signal);
    main.replaceChildren(view.element);
    document.title = `${view.title} · evo`;
    if (shown) main.focus({ preventScroll: true });
    scrollTo(0, 0);
    shown = { key: `${name}/${id}`, life, view };
  }
  shown.view.show?.(rest);
  for (const link of document.querySelectorAll("[data-section]")) {
    link.ariaCurrent = link.dataset.section === (name === "run" ? "runs" : name) ? "page" : null;
  }
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const themeButton = document.querySelector("#theme");

function applyTheme() {
  const theme = localStorage.getItem("theme") ?? (prefersDark.matches ? "dark" : "light");
  document.documentElement.dataset.theme = theme;
  themeButton.textContent = theme === "dark" ? "Light" : "Dark";
  dispatchEvent(new Event("theme"));
}

themeButton.onclick = () => {
  localStorage.setItem("theme", themeButton.textContent.toLowerCase());
  applyTheme();
};
prefersDark.onchange = applyTheme;
document.querySelector("#start").onclick = openStartForm;
addEventListener("hashchange", route);
applyTheme();
route();
