// A sortable table. It draws a page of rows, and keeps those that have not changed.
import { h } from "./dom.js";
import { count } from "./format.js";

const PAGE = 100;
const collator = new Intl.Collator(undefined, { numeric: true });

/** Missing values come last either way. */
function compare(a, b, descending) {
  if (a == null || b == null) return (a == null) - (b == null);
  const order = typeof a === "number" ? a - b : collator.compare(a, b);
  return descending ? -order : order;
}

/**
 * A column is { title, value(row), tie?(row), show?(row), numeric? }, and `tie` orders equal values. Without a
 * title it is not sorted by.
 */
export function table(columns, { key, sortBy, descending = false, open }) {
  let rows = [];
  let limit = PAGE;
  let drawn = new Map(); // By key: a row's JSON, and its element.
  let sorted = columns.find((each) => each.title === sortBy);
  const body = h("tbody");
  const more = h("button.more", { type: "button" });
  more.onclick = () => {
    limit += 5 * PAGE;
    draw();
  };
  const heads = columns.map((column) => {
    const sort = () => {
      descending = column === sorted ? !descending : Boolean(column.numeric);
      sorted = column;
      draw();
    };
    const title = column.title && h("button", { type: "button", onclick: sort }, column.title);
    return h(column.numeric ? "th.number" : "th", { scope: "col" }, title);
  });

  function inOrder() {
    const keyed = rows.map((row) => ({ row, value: sorted.value(row), tie: sorted.tie?.(row) }));
    keyed.sort((a, b) => compare(a.value, b.value, descending) || compare(a.tie, b.tie, descending));
    return keyed.map((each) => each.row);
  }

  function line(row) {
    const cells = columns.map((each) => h(each.numeric ? "td.number" : "td", (each.show ?? each.value)(row)));
    return h("tr.opens", { onclick: (event) => event.target.closest("a, input") || open(row) }, cells);
  }

  /** It moves as few as it can, since an element that is moved loses the focus. */
  function place(elements) {
    const kept = new Set(elements);
    for (const child of [...body.children]) if (!kept.has(child)) child.remove();
    elements.forEach((each, at) => {
      if (body.children[at] !== each) body.insertBefore(each, body.children[at]);
    });
  }

  function draw() {
    const focused = document.activeElement;
    const before = drawn;
    const focusedKey = [...before.keys()].find((each) => before.get(each).element.contains(focused));
    drawn = new Map();
    for (const row of inOrder().slice(0, limit)) {
      const facts = JSON.stringify(row);
      const old = before.get(key(row));
      drawn.set(key(row), old?.facts === facts ? old : { facts, element: line(row) });
    }
    place([...drawn.values()].map((each) => each.element));
    if (focused !== document.activeElement) {
      drawn.get(focusedKey)?.element.querySelector(focused.tagName).focus({ preventScroll: true });
    }
    const direction = descending ? "descending" : "ascending";
    columns.forEach((each, at) => (heads[at].ariaSort = each === sorted ? direction : null));
    more.hidden = rows.length <= limit;
    more.textContent = `Show more of the other ${count(rows.length - limit)}`;
  }

  const element = h("div.scrolls", h("table.rows", h("thead", h("tr", heads)), body), more);
  element.update = (next) => {
    rows = next;
    draw();
  };
  return element;
}
