// Making and revoking the links that let someone watch a session.

import { call } from "../api.js";
import { el, fill, problem } from "../dom.js";
import { time } from "../format.js";
import { explanation, field, modal } from "../modal.js";

const LIFETIMES = { 15: "15 minutes", 60: "1 hour", 480: "8 hours", 1440: "1 day", 10080: "1 week" };

/** @param {string} path The session's. */
export function share(path) {
  const lifetime = el("select", {}, ...Object.entries(LIFETIMES).map(([value, label]) => el("option", { value, selected: value === "60" }, label)));
  const [made, message, list] = [el("div"), el("div"), el("ul", { className: "shares", ariaLabel: "Links" })];

  /** @param {() => Promise<unknown>} [change] */
  async function refresh(change) {
    try {
      await change?.();
      fill(list, ...(await call("GET", `${path}/shares`)).map(row));
      fill(message);
    } catch (error) {
      fill(message, problem(error));
    }
  }

  async function create() {
    const { id, url } = await call("POST", `${path}/share`, { ttl_minutes: Number(lifetime.value) });
    const link = el("input", { value: url, readOnly: true, onfocus: () => link.select() });
    const copy = el("button", { hidden: !navigator.clipboard, onclick: () => navigator.clipboard.writeText(url).then(() => fill(copy, "Copied"), () => link.focus()) }, "Copy");
    made.dataset.id = id;
    fill(made, el("div", { className: "row" }, field("The link, shown only now", link), copy));
    link.focus();
  }

  /** @param {{id: string, created_by: string, expires_at: number}} link */
  function row({ id, created_by: by, expires_at: expires }) {
    async function revoke() {
      await call("DELETE", `${path}/shares/${encodeURIComponent(id)}`);
      if (made.dataset.id === id) fill(made);
      lifetime.focus();
    }
    return el("li", {}, el("span", {}, `By ${by}, until `, time(new Date(expires * 1000).toISOString())), el("button", { className: "danger", onclick: () => refresh(revoke) }, "Revoke"));
  }

  const make = el("button", { className: "primary" }, "Make a link");
  make.onclick = async () => {
    make.disabled = true;
    await refresh(create);
    make.disabled = false;
  };
  const dialog = modal(
    "Share this session",
    explanation("Anyone with the link can watch this session, with no sign-in. They cannot act in it."),
    el("div", { className: "row" }, field("Lasts", lifetime), make),
    made,
    message,
    list,
    el("div", { className: "buttons" }, el("button", { onclick: () => dialog.close() }, "Done")),
  );
  refresh();
}
