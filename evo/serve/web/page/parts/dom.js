// Elements are built here, and never from markup, so whatever a model, a test or a user wrote stays text.

/** h("a.quiet", { href }, "text", child, [more]). Children that are null or false are left out. */
export function h(name, ...rest) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  if (rest[0]?.constructor === Object) {
    const { style, ...properties } = rest.shift();
    Object.assign(element, properties);
    for (const [key, value] of Object.entries(style ?? {})) element.style.setProperty(key, value);
  }
  return fill(element, rest);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((each) => each || each === 0));
  return element;
}

/**
 * An element that is made anew only when its data changes, so that focus and selection survive updates.
 * Its `update` is given the data, or else asks `look` for it.
 */
export function region(name, render, look) {
  const element = h(name);
  let last;
  element.update = (...given) => {
    const data = look ? [look()] : given;
    const now = JSON.stringify(data);
    if (now !== last) fill(element, render(...data));
    last = now;
  };
  return element;
}

export function card(title, ...children) {
  return h("section.card", h("header", typeof title === "string" ? h("h2", title) : title), children);
}

export function field(label, control, hint) {
  return h("label.field", h("span", label), control, hint && h("small", hint));
}

export function select(properties, options) {
  const pairs = options.map((each) => (Array.isArray(each) ? each : [each, each]));
  return h(
    "select",
    properties,
    pairs.map(([value, text]) => h("option", { value }, text)),
  );
}

export const empty = (...text) => h("p.empty", text);
export const problem = (text = "") => h("p.problem", { role: "alert" }, text);

/** Runs `action` with `control` switched off, and puts any error into `where`. */
export async function attempt(control, where, action) {
  if (control.ariaDisabled) return;
  control.ariaDisabled = "true"; // Unlike `disabled`, this keeps the focus.
  where.textContent = "";
  try {
    await action();
  } catch (error) {
    where.textContent = error.message;
  } finally {
    control.ariaDisabled = null;
  }
}

export function button(name, text, where, action) {
  const element = h(name, { type: "button", onclick: () => attempt(element, where, action) }, text);
  return element;
}

/** A form, whose values go to `send`. Ctrl+Enter sends it too, unless there are several ways to. */
export function form(name, send, ...children) {
  const error = problem();
  const element = h(name, children, error);
  element.onsubmit = (event) => {
    event.preventDefault();
    const values = Object.fromEntries(new FormData(element, event.submitter));
    attempt(event.submitter, error, () => send(values));
  };
  element.onkeydown = (event) => {
    const [only, other] = element.querySelectorAll("[type=submit]");
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !other) element.requestSubmit(only);
  };
  return element;
}

/** A modal dialog, which is gone once it is closed. */
export function dialog(name, label, ...children) {
  const element = h(`dialog.${name}`, { ariaLabel: label }, children);
  element.addEventListener("close", () => element.remove());
  document.body.append(element);
  element.showModal();
  return element;
}

/** One at the side, which a click beside it closes. */
export function sideDrawer(label, ...children) {
  const element = dialog("drawer", label, children);
  element.onclick = (event) => {
    if (event.target === element) element.close();
  };
  return element;
}
