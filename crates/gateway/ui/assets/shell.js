// The menu around every page, and moving between pages.

import { call } from "./api.js";
import { el, empty, fill, problem, redraw } from "./dom.js";
import { notifications } from "./notifications.js";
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
  const counts = new Map(["Sessions", "Approvals"].map((name) => [name, el("span", { className: "count", role: "status" })]));
  const links = SECTIONS.map(({ name, href }) => el("a", { href }, name, counts.get(name)));
  let visit = new AbortController();
  let section = "";

  function showTitle() {
    const waiting = [pending.askers?.length ?? 0, pending.approvals?.length ?? 0];
    [...counts.values()].forEach((count, at) => redraw(count, waiting[at], () => [waiting[at] > 0 && String(waiting[at])]));
    const all = waiting[0] + waiting[1];
    document.title = `${all > 0 ? `(${all}) ` : ""}${section} · Cloche`;
  }

  function showPage() {
    visit.abort();
    visit = new AbortController();
    const route = ROUTES.find(({ pattern }) => pattern.test(location.pathname));
    const parameters = route?.pattern.exec(location.pathname)?.slice(1) ?? [];
    section = route?.section ?? "Not found";
    links.forEach((link, index) => (link.ariaCurrent = SECTIONS[index].name === section ? "page" : null));
    const { signal: left } = visit;
    // Slow work must not move a person who has gone elsewhere.
    const page = route?.page({ identity, pending, parameters, signal: left, go: (address, notices) => left.aborted || go(address, notices) });
    fill(main, ...(page ?? [empty("No such page", el("a", { href: "/ui/" }, "Go to the sessions."))]));
    showTitle();
  }

  /** @type {import("./routes.js").Go} */
  function go(address, notices) {
    history.pushState({ notices }, "", address);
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
  const account = [el("span", { className: "name", title: `${identity.name}: ${roles}` }, identity.name), notifications(pending, signal, go), el("button", { onclick: signOut }, "Sign out")];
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
