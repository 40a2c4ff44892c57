// The name under which a login is saved. Replacing another login must be asked for.

import { call } from "../api.js";
import { el, fill } from "../dom.js";
import { field } from "../modal.js";

/** @param {string} value */
export function profileName(value) {
  const input = el("input", { value, required: true, maxLength: 120, autocapitalize: "off", spellcheck: false, pattern: "[A-Za-z0-9][\\w.\\-]*", title: "Letters, digits, dots, dashes and underscores" });
  const [question, box] = [el("div"), el("input", { type: "checkbox" })];
  let askedAbout = "";

  /** @param {string} namespace Gives the name, unless it is taken and the person has yet to agree. */
  async function confirmed(namespace) {
    const name = input.value;
    /** @type {import("../pages/profiles.js").Profile[]} */
    const all = await call("GET", `/auth-profiles?${new URLSearchParams({ namespace })}`);
    const taken = all.find((it) => it.profile_name === name);
    if (!taken || (box.checked && askedAbout === `${namespace}/${name}`)) return name;
    [askedAbout, box.checked] = [`${namespace}/${name}`, false];
    fill(question, field(`Replace ${name}, which ${taken.metadata.saved_by} saved`, box));
    throw new Error("A profile has this name. Choose another, or tick the box to replace it.");
  }

  return { input, confirmed, elements: [field("Profile name", input), question] };
}
