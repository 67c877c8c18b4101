// A team's console: its wishes, and the run of the one that is open. The address is #/team/NAME/JOB/TAB.
import { get, keepLooking, post } from "../parts/api.js";
import { button, card, empty, fill, form, h, problem, region, select } from "../parts/dom.js";
import { isLive, pill, state, when } from "../parts/format.js";
import { runView } from "./run.js";

const title = (job) => job.wish.trim().split("\n")[0] || "Make the failing tests pass";
const atWork = (team) => (team.at_work ? pill("at work", "live") : pill("resting"));

function allTeams(signal) {
  const entry = (team) =>
    card(
      [
        h("h2", h("a", { href: `#/team/${team.name}` }, team.name)),
        atWork(team),
        team.jobs.some((job) => job.status === "waiting") && pill("needs you"),
      ],
      team.repos.map((repo) => h("p.quiet", repo)),
    );
  const none = () =>
    card(
      "No team yet",
      empty(
        "In a repository, type ",
        h("code", "evo team start core models=claude"),
        ", or name another model.",
      ),
    );
  const error = problem();
  const list = region("div.stack", (teams) => (teams.length ? teams.map(entry) : none()));
  keepLooking(signal, error, async () => list.update(await get("teams")));
  return { title: "Teams", element: h("div.stack", h("h1", "Teams"), error, list) };
}

function wishForm(name, repos, done) {
  const text = h("textarea", {
    name: "text",
    rows: 3,
    ariaLabel: "Wish",
    placeholder: "What should the team do? Leave it empty to have the failing tests mended.",
  });
  const send = async (values) => {
    const job = await post(`teams/${name}/jobs`, values);
    text.value = "";
    await done(job);
  };
  const where = repos.length > 1 && select({ name: "repo", ariaLabel: "Repository" }, repos);
  return card(
    "A wish for the manager",
    form("form", send, text, where, h("button.primary", { type: "submit" }, "Send")),
  );
}

export function teamView(name, signal) {
  if (!name) return allTeams(signal);
  const error = problem();
  const refusal = problem();
  const pane = h("div");
  let team = null;
  let asked = []; // The rest of the address: the job, and what its run's view takes.
  let shown = null;

  async function look() {
    team = await get(`teams/${name}`);
    draw();
  }

  const act = (job, verb) => async () => {
    await post(`teams/${name}/jobs/${job.id}/${verb}`);
    await look();
  };

  async function openJob(job) {
    await look();
    location.hash = `#/team/${name}/${job.id}`;
  }

  function show(rest) {
    asked = rest;
    draw();
  }

  const heading = region("div", (now) => [
    h("div.facts", h("h1", now.name), atWork(now)),
    h("p.quiet", now.repos.join(" · ")),
    !now.at_work &&
      h("p.caution", "Wishes wait until you type ", h("code", `evo team start ${now.name}`), "."),
  ]);
  const wish = region("div", (repos) => wishForm(name, repos, openJob));
  const entry = (job, open) =>
    h(
      "div.job",
      { ariaCurrent: job.id === open ? "true" : null },
      h("a", { href: `#/team/${name}/${job.id}` }, title(job)),
      h("div.facts", pill(state(job)), h("small", when(job.created))),
      job.branch && h("code", job.branch),
      h(
        "div.actions",
        ["stopped", "failed"].includes(job.status) &&
          button("button", "Try again", refusal, act(job, "retry")),
        !["finished", "cancelled"].includes(job.status) &&
          button("button", "Cancel", refusal, act(job, "cancel")),
      ),
    );
  const jobs = region("nav.jobs", (all, open) => all.map((job) => entry(job, open)));
  const waiting = region("div", (job) =>
    job ? card(title(job), empty(job.note ?? "It has not begun.")) : empty("The team has had no wish yet."),
  );

  function draw() {
    if (!team) return;
    const job = team.jobs.find((each) => each.id === asked[0]) ?? team.jobs.find(isLive) ?? team.jobs[0];
    heading.update({ ...team, jobs: null });
    wish.update(team.repos);
    jobs.update(team.jobs, job?.id);
    waiting.update(job);
    if (!shown || shown.run !== job?.run) {
      shown?.life.abort();
      const life = new AbortController();
      const view =
        job?.run && runView(job.run, AbortSignal.any([signal, life.signal]), `#/team/${name}/${job.id}`);
      shown = { run: job?.run, life, view };
      fill(pane, view?.element ?? waiting);
    }
    shown.view?.show(asked.slice(1));
  }

  keepLooking(signal, error, look, 1000);
  const element = h("div.stack", error, heading, h("div.console", h("div.stack", wish, refusal, jobs), pane));
  return { title: name, element, show };
}
