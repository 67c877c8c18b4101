// The files as a ticket or the whole run has left them, and a shell in a sandboxed copy of them.
import { getPatiently, post } from "../parts/api.js";
import { card, empty, fill, form, h, problem, region } from "../parts/dom.js";
import { count, duration } from "../parts/format.js";
import { diff, source, verbatim } from "../parts/text.js";

const MOST_FILES = 300;

export function workspaceTab(feed) {
  const path = `runs/${feed.id}`;
  const list = h("div.files");
  const content = h("div.content");
  const log = h("div.log", { role: "log" });
  const filter = h("input", {
    type: "search",
    placeholder: "Filter files",
    ariaLabel: "Filter files",
    oninput: showFiles,
  });
  const whose = region("select", (tickets) => [
    h("option", { value: "" }, tickets.length ? "All that is merged" : "The run's patch"),
    tickets.map(([id, title]) => h("option", { value: id, selected: id === whose.value }, `${id}: ${title}`)),
  ]);
  whose.ariaLabel = "Whose work";
  whose.onchange = () => {
    opened = null;
    load();
  };
  let files = [];
  let opened = null;
  let loaded = null; // How the run stood when the files were asked for.
  let requests = 0;

  async function open(file) {
    opened = file;
    for (const each of list.children) each.ariaCurrent = each.title === file ? "true" : null;
    const request = ++requests;
    const shown = await getPatiently(feed.signal, `${path}/file`, { path: file, ticket: whose.value }).then(
      (found) => [
        found.diff && diff(found.diff),
        found.text == null ? empty("It is deleted, binary or too large to show.") : source(found.text),
      ],
      (error) => problem(error.message),
    );
    if (request === requests) fill(content, shown);
  }

  function showFiles() {
    const found = files.filter((each) => each.path.toLowerCase().includes(filter.value.toLowerCase()));
    const entry = ({ path: file, changed }) =>
      h(
        changed ? "button.changed" : "button",
        {
          type: "button",
          title: file,
          ariaCurrent: file === opened ? "true" : null,
          onclick: () => open(file),
        },
        file,
      );
    const rest = found.length - MOST_FILES;
    fill(list, found.slice(0, MOST_FILES).map(entry), rest > 0 && empty(`and ${count(rest)} more`));
  }

  async function load() {
    const ticket = whose.value;
    try {
      const found = await getPatiently(feed.signal, `${path}/files`, { ticket });
      if (ticket !== whose.value) return;
      files = found.sort((a, b) => b.changed - a.changed);
      showFiles();
      if (files.length) open(files.some((each) => each.path === opened) ? opened : files[0].path);
    } catch (error) {
      files = [];
      showFiles();
      fill(content, problem(error.message));
    }
  }

  const line = h("input", {
    name: "command",
    required: true,
    autocomplete: "off",
    spellcheck: false,
    placeholder: "pytest -q",
    ariaLabel: "Command",
  });
  async function run({ command }) {
    const { status, text, seconds } = await post(`${path}/shell`, { command, ticket: whose.value || null });
    const ending = status == null ? "It timed out" : `Exit status ${status}`;
    log.append(verbatim(`$ ${command}\n${text}`), h("p.quiet", `${ending}, after ${duration(seconds)}.`));
    log.scrollTop = log.scrollHeight;
    line.select();
  }

  const element = h(
    "div.stack",
    card([h("h2", "Files"), whose], h("div.browser", h("div", filter, list), content)),
    card(
      [h("h2", "Shell"), h("small", "in a sandboxed copy; nothing here changes the run or your files")],
      log,
      form("form.inline", run, line, h("button", { type: "submit" }, "Run")),
    ),
  );
  element.update = () => {
    const board = feed.talk?.board;
    whose.update((board?.tickets ?? []).map((each) => [each.id, each.title]));
    const now = `${board?.messages.length} ${feed.run?.winner}`;
    if (!feed.run || now === loaded) return;
    loaded = now;
    load();
  };
  return element;
}
