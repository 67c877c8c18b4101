// Diffs, code and prose.
import { h } from "./dom.js";
import { count } from "./format.js";

const MOST_LINES = 2000;
// Whoever approves a diff must see what is in it: these hide or reorder the text around them.
const UNSEEN = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\u200b\u202a-\u202e\u2060\u2066-\u2069]|\r(?!$)/g;

const spelled = (line) =>
  line.replace(UNSEEN, (each) => `<U+${each.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`);

function lines(name, all, render) {
  const block = h(name, { tabIndex: 0 });
  const add = (from) => {
    block.append(...all.slice(from, from + MOST_LINES).map(render));
    const left = all.length - from - MOST_LINES;
    const more = h("button", { type: "button" }, `${count(left)} more lines`);
    more.onclick = () => {
      more.remove();
      add(from + MOST_LINES);
    };
    if (left > 0) block.append(more);
  };
  add(0);
  return block;
}

const split = (text) => text.replace(/\n$/, "").split("\n");

export function diff(text) {
  const rows = [];
  let left = 0; // Lines of the hunk that are still to come, counted on both sides.
  let before = "";
  for (const line of split(text)) {
    const hunk = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/.exec(line);
    if (hunk) {
      left = +(hunk[1] ?? 1) + +(hunk[2] ?? 1);
      rows.push(["hunk", line]);
    } else if (left > 0 && !line.startsWith("\\")) {
      const kind = { "+": "added", "-": "removed" }[line[0]];
      left -= kind ? 1 : 2;
      rows.push([kind ?? "same", line]);
    } else if (line.startsWith("--- ")) before = line.replace(/^--- (a\/)?/, "");
    else if (line === "+++ /dev/null") rows.push(["file", `${before} (deleted)`]);
    else if (line.startsWith("+++ ")) rows.push(["file", line.replace(/^\+\+\+ (b\/)?/, "")]);
    else if (!line.startsWith("index ")) rows.push([line.startsWith("diff --git") ? "git" : "same", line]);
  }
  const shown = rows.filter(([kind], at) => kind !== "git" || rows[at + 1]?.[0] !== "file");
  return lines("div.code.diff", shown, ([kind, line]) => h(`div.${kind}`, spelled(line)));
}

export const source = (text) => lines("div.code.numbered", split(text), (line) => h("div", spelled(line)));
export const verbatim = (text) => h("pre.code", { tabIndex: 0 }, text);
export const prose = (text) => h("div.prose", text);
