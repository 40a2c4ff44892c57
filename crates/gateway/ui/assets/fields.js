// A held request's fields. None is folded away or behind a scroll bar: the buttons come after all of them.

import { el, fill, problem } from "./dom.js";
import { picture } from "./modal.js";

const PREVIEW_CHARS = 4000;

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string?} value
 * @property {string?} label
 * @property {string?} choice
 * @property {string?} was
 * @property {string?} file_url
 */

/** @param {Field[]} fields */
export function fieldList(fields) {
  const blank = fields.filter(({ value, was }) => value === "" && was === null);
  const rows = fields.filter((it) => !blank.includes(it)).map(row);
  const names = blank.length > 0 && el("div", { className: "muted" }, el("dt", {}, "Empty"), el("dd", {}, blank.map(({ name }) => name).join(", ")));
  return el("dl", { className: "fields", ariaLabel: "Fields" }, ...rows, names);
}

/** @param {Field} field The page chose the label and the choice, so the real name and value stand beside them. */
function row({ name, value, label, choice, was, file_url: url }) {
  const isChosen = choice && choice !== value;
  const now = value === null ? "not ticked" : isChosen ? choice : value || "(empty)";
  const shown = [el("span", { className: "value" }, now), isChosen && el("small", {}, `sent as ${value}`), was !== null && !url && el("small", {}, `was ${was || "empty"}`)];
  const term = el("dt", {}, label ?? el("code", {}, name), label && el("code", { className: "muted" }, name));
  return el("div", { className: was !== null || url ? "changed" : "" }, term, el("dd", {}, ...shown, url && file(url, value ?? "")));
}

/** @type {(url: string, name: string) => HTMLElement} */
function file(url, name) {
  const preview = el("div");
  const show = async () => {
    try {
      fill(preview, /\.(png|jpe?g)$/i.test(name) ? picture(url, name) : el("pre", { tabIndex: 0 }, await startOf(url)));
    } catch (error) {
      fill(preview, problem(error));
    }
  };
  const isViewable = /\.(png|jpe?g|txt|csv|tsv|json|md|xml|ya?ml|html?|svg|log)$/i.test(name);
  const buttons = [isViewable && el("button", { onclick: show }, "Preview"), el("a", { className: "button", href: url, download: name }, "Fetch the file")];
  return el("div", { className: "file" }, el("div", { className: "actions" }, ...buttons), preview);
}

/** @param {string} url */
async function startOf(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(30_000) });
  if (!response.ok) throw new Error((await response.json()).error.message);
  const text = await (await response.blob()).slice(0, 4 * PREVIEW_CHARS).text();
  return text.length > PREVIEW_CHARS ? `${text.slice(0, PREVIEW_CHARS)}…` : text;
}
