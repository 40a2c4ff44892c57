// Pages are built from elements and text nodes, never from markup, so a site's text stays text.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  fill(element, ...children);
  return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => (!child ? [] : [typeof child === "string" ? plain(child) : child])));
}

/**
 * Spells out the marks that turn text round, with which a page could disguise an amount or a host.
 * @param {string} text
 */
function plain(text) {
  return text.replace(/\p{Bidi_Control}/gu, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** @param {[string, Child][]} rows Those with no value are left out. */
export function facts(rows) {
  const shown = rows.filter(([, value]) => value);
  return el("dl", { className: "facts" }, ...shown.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]));
}

/**
 * @param {string} title
 * @param {Child[]} explanation
 */
export function empty(title, ...explanation) {
  const icon = el("img", { src: "/ui/assets/icon.svg", alt: "" });
  return el("div", { className: "empty" }, icon, el("h2", {}, title), el("p", {}, ...explanation));
}

export const loading = () => el("p", { className: "muted" }, "Loading…");

/**
 * @param {unknown} error
 * @param {() => void} [retry]
 */
export function problem(error, retry) {
  const text = error instanceof Error ? error.message : String(error);
  const button = retry && el("button", { type: "button", onclick: retry }, "Try again");
  return el("div", { className: "problem", role: "alert" }, el("span", {}, text.charAt(0).toUpperCase() + text.slice(1)), button);
}

/**
 * Drawing the same thing again would take the keyboard's focus and the selection away.
 * @param {HTMLElement} element
 * @param {unknown} data
 * @param {() => Child[]} draw Called only if `data` has changed since the last time.
 */
export function redraw(element, data, draw) {
  const now = JSON.stringify(data);
  if (drawn.get(element) !== now) fill(element, ...draw());
  drawn.set(element, now);
}

/** @type {WeakMap<HTMLElement, string>} */
const drawn = new WeakMap();

/**
 * @param {string} text
 * @param {string} tone
 */
export function badge(text, tone) {
  return el("span", { className: `badge ${tone}` }, text);
}

/** @param {string[]} [notices] What the gateway says of work that it could do only in part. */
export const warnings = (notices = []) => notices.length > 0 && el("ul", { className: "said warn", ariaLabel: "Notices" }, ...notices.map((text) => el("li", {}, text)));
