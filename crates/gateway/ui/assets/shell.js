// The menu around every page, and moving between pages.

import { call } from "./api.js";
import { el, empty, fill, problem } from "./dom.js";
import { Pending } from "./pending.js";
import { ROUTES, SECTIONS } from "./routes.js";

/**
 * @param {import("./api.js").Identity} identity
 * @param {AbortSignal} signal Aborted when the person is signed out.
 * @param {() => void} onSignedOut
 */
export function showShell(identity, signal, onSignedOut) {
  const pending = new Pending(signal);
  const main = el("main", { tabIndex: -1 });
  const trouble = el("div", { className: "trouble" });
  const count = el("span", { className: "count", role: "status" });
  const links = SECTIONS.map(({ name, href }) => el("a", { href }, name, name === "Approvals" && count));
  let visit = new AbortController();
  let section = "";

  function showTitle() {
    const waiting = pending.approvals?.length || "";
    if (count.textContent !== String(waiting)) count.textContent = String(waiting);
    document.title = `${waiting && `(${waiting}) `}${section} · Cloche`;
  }

  function showPage() {
    visit.abort();
    visit = new AbortController();
    const route = ROUTES.find(({ pattern }) => pattern.test(location.pathname));
    const parameters = route?.pattern.exec(location.pathname)?.slice(1) ?? [];
    section = route?.section ?? "Not found";
    links.forEach((link, index) => (link.ariaCurrent = SECTIONS[index].name === section ? "page" : null));
    const page = route?.page({ identity, pending, parameters, signal: visit.signal, go });
    fill(main, ...(page ?? [empty("No such page", el("a", { href: "/ui/" }, "Go to the sessions."))]));
    showTitle();
  }

  /** @param {string} address */
  function go(address) {
    history.pushState(null, "", address);
    showPage();
    scrollTo(0, 0);
    main.focus({ preventScroll: true });
  }

  /** @param {MouseEvent} event */
  function follow(event) {
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    const wantsNewTab = event.ctrlKey || event.metaKey || event.shiftKey;
    if (!link?.getAttribute("href")?.startsWith("/ui/") || wantsNewTab) return;
    event.preventDefault();
    go(link.href);
  }

  const signOut = () => call("DELETE", "/ui/auth/session").then(onSignedOut, (error) => fill(trouble, problem(error)));
  const roles = [...new Set(identity.reach.map(({ role }) => role))].join(", ");
  const account = [el("span", { className: "name", title: `${identity.name}: ${roles}` }, identity.name), el("button", { onclick: signOut }, "Sign out")];
  const brand = el("a", { className: "brand", href: "/ui/" }, el("img", { src: "/ui/assets/icon.svg", alt: "" }), el("span", {}, "Cloche"));
  const bar = el("header", { className: "bar" }, brand, el("nav", { ariaLabel: "Sections" }, ...links), el("div", { className: "account" }, ...account));
  fill(document.body, bar, main, trouble);

  let said = "";
  pending.watch(signal, () => {
    showTitle();
    const text = pending.error instanceof Error ? `${pending.error.message} What you see may be out of date.` : "";
    if (text !== said) fill(trouble, text && problem(text));
    said = text;
  });
  addEventListener("click", follow, { signal });
  addEventListener("popstate", showPage, { signal });
  signal.addEventListener("abort", () => visit.abort());
  showPage();
}
