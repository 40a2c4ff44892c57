// The tabs and the address bar above the live view.

import { el, fill } from "../dom.js";

/**
 * @param {import("./link.js").Link} link
 * @param {() => void} onNavigated
 */
export function toolbar(link, onNavigated) {
  /** @type {(label: string, sign: string, input: {type: string, index?: number}) => HTMLButtonElement} */
  const button = (label, sign, input) => el("button", { type: "button", className: "icon", ariaLabel: label, title: label, onclick: () => link.send(input) }, sign);
  const tabs = el("fieldset", { className: "tabs", ariaLabel: "Tabs", disabled: true });
  const moves = el("fieldset", { disabled: true }, button("Back", "←", { type: "back" }), button("Forward", "→", { type: "forward" }), button("Reload", "↻", { type: "reload" }));
  const address = el("input", { ariaLabel: "Address", inputMode: "url", autocomplete: "off", autocapitalize: "off", spellcheck: false, readOnly: true });
  let [shown, url] = ["", ""];

  link.on("state", (state) => {
    tabs.disabled = moves.disabled = address.readOnly = !state?.inControl;
    if (!state) return;
    url = state.tabs.find(({ active }) => active)?.url ?? "";
    if (document.activeElement !== address || address.readOnly) address.value = url;
    if (shown === (shown = JSON.stringify(state.tabs))) return;
    const focused = [...tabs.elements].findIndex((it) => it === document.activeElement);
    const list = state.tabs.map(({ index, url, title, active }) => {
      const name = title || url || "New tab";
      const select = el("button", { ariaCurrent: active ? "true" : null, onclick: () => link.send({ type: "selectTab", index }) }, name);
      return el("span", { className: "tab" }, select, state.tabs.length > 1 && button(`Close tab ${index + 1}`, "×", { type: "closeTab", index }));
    });
    fill(tabs, ...list, button("New tab", "+", { type: "openTab" }));
    if (focused >= 0) [...tabs.querySelectorAll("button")].slice(0, focused + 1).at(-1)?.focus();
  });
  address.onfocus = () => address.select();
  address.onblur = () => (address.value = url);

  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    if (address.readOnly || !address.value.trim()) return;
    link.send({ type: "navigate", url: address.value });
    onNavigated();
  }

  return el("div", { className: "toolbar" }, tabs, el("form", { className: "address", onsubmit }, moves, address));
}
