// The patches of a run that has ended: picking one, and putting it on a branch.
import { address, getPatiently, post } from "../parts/api.js";
import { button, card, empty, fill, h, problem } from "../parts/dom.js";
import { isLive, percent, pill } from "../parts/format.js";
import { diff } from "../parts/text.js";

export function patchTab(feed) {
  const element = h("div.stack");
  const error = problem();
  const outcome = h("p.done", { role: "status" });
  const path = `runs/${feed.id}`;
  let loaded = null; // How the run stood when the finalists were asked for.

  async function apply() {
    const { branch } = await post(`${path}/apply`);
    fill(outcome, "It is on the branch ", h("code", branch), ". Your files are as they were.");
  }

  function finalist(each, _, all) {
    const pick = async () => {
      await post(`${path}/finalists/${each.number}/pick`);
      outcome.textContent = "";
      await load();
      element.querySelector(".primary")?.focus();
    };
    const download = { href: address(`${path}/patch`), download: `${feed.run.name}.patch` };
    const rated = each.confidence == null ? "" : ` Reviewers' confidence: ${percent(each.confidence)}.`;
    return card(
      [
        h("h2", all.length > 1 ? `Finalist ${each.number}` : "The patch"),
        each.chosen && all.length > 1 && pill("chosen", "good"),
        h("span.spacer"),
        each.chosen
          ? [
              h("a.button", download, "Download"),
              button("button.primary", "Put it on a branch", error, apply),
            ]
          : button("button", "Pick this one", error, pick),
      ],
      each.chosen && [error, outcome],
      h("p.quiet", `Written by ${each.authors.join(", ") || feed.run.models}.${rated}`),
      each.ratings.map((line) => h("p.quiet", line)),
      diff(each.diff),
    );
  }

  async function load() {
    const askedAt = loaded;
    const content = await getPatiently(feed.signal, `${path}/finalists`).then(
      (all) => all.map(finalist),
      (failure) => card("The patch", empty(failure.message)),
    );
    if (askedAt === loaded) fill(element, content);
  }

  element.update = () => {
    const { run } = feed;
    const now = run && (isLive(run) ? "live" : `${run.status} ${run.seconds}`);
    if (now === loaded) return;
    loaded = now;
    const meanwhile = now === "live" ? "It is chosen when the run ends." : "Reading the journal…";
    fill(element, card("The patch", empty(meanwhile)));
    outcome.textContent = "";
    if (now !== "live") load();
  };
  return element;
}
