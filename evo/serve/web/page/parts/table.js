// A sortable table. It draws a page of rows, and keeps those that have not changed.
import { h } from "./dom.js";
import { count } from "./format.js";

const PAGE = 100;
const collator = new Intl.Collator(undefined, { numeric: true });

/** A column is { title, value(row), show?(row), numeric? }. Without a title it is not sorted by. */
export function table(columns, { key, sortBy, descending = false, open }) {
  let [rows, limit, drawn] = [[], PAGE, new Map()];
  let sorted = columns.find((each) => each.title === sortBy);
  const body = h("tbody");
  const more = h("button.more", { type: "button", onclick: () => ((limit += 5 * PAGE), draw()) });
  const heads = columns.map((column) => {
    const sort = () => {
      descending = column === sorted ? !descending : Boolean(column.numeric);
      sorted = column;
      draw();
    };
    const title = column.title && h("button", { type: "button", onclick: sort }, column.title);
    return h(column.numeric ? "th.number" : "th", { scope: "col" }, title);
  });

  function order(one, other) {
    const [a, b] = [sorted.value(one), sorted.value(other)];
    if (a == null || b == null) return (a == null) - (b == null);
    return (descending ? -1 : 1) * (typeof a === "number" ? a - b : collator.compare(a, b));
  }

  function line(row) {
    const cells = columns.map((each) => h(each.numeric ? "td.number" : "td", (each.show ?? each.value)(row)));
    return h("tr.opens", { onclick: (event) => event.target.closest("a, input") || open(row) }, cells);
  }

  function draw() {
    const page = rows.toSorted(order).slice(0, limit);
    const focused = body.contains(document.activeElement) && document.activeElement;
    const focusedKey = focused && [...drawn].find(([, each]) => each.element.contains(focused))?.[0];
    const pairs = page.map((row) => {
      const [facts, old] = [JSON.stringify(row), drawn.get(key(row))];
      return [key(row), old?.facts === facts ? old : { facts, element: line(row) }];
    });
    drawn = new Map(pairs);
    const kept = new Set(pairs.map(([, each]) => each.element));
    for (const child of [...body.children]) if (!kept.has(child)) child.remove();
    [...kept].forEach((each, at) => body.children[at] === each || body.insertBefore(each, body.children[at]));
    if (focused && !body.contains(document.activeElement)) {
      drawn.get(focusedKey)?.element.querySelector(focused.tagName).focus({ preventScroll: true });
    }
    columns.forEach((each, at) => {
      heads[at].ariaSort = each !== sorted ? null : descending ? "descending" : "ascending";
    });
    more.hidden = rows.length <= limit;
    more.textContent = `Show more of the other ${count(rows.length - limit)}`;
  }

  const element = h("div.scrolls", h("table", h("thead", h("tr", heads)), body), more);
  element.update = (next) => ((rows = next), draw());
  return element;
}
