// The page that a share link leads to. It needs no sign-in, and only watches.

import { badge, el, empty, fill } from "./dom.js";
import { Link } from "./live/link.js";
import { liveView } from "./live/view.js";

export function showShared() {
  // After the #, the token is in no request's address, and so in no log.
  const token = location.hash.slice(1);
  const main = el("main");
  const brand = el("span", { className: "brand" }, el("img", { src: "/ui/assets/icon.svg", alt: "" }), el("span", {}, "Cloche"));
  document.title = "Shared session · Cloche";
  fill(document.body, el("header", { className: "bar" }, brand, el("h1", {}, "Shared session"), badge("Watch only", "quiet")), main);
  addEventListener("hashchange", () => location.reload());
  if (!/^[\w.-]+$/.test(token)) return fill(main, empty("This link is not whole", "Copy all of it, with the part after the #."));

  const watching = new AbortController();
  const link = new Link("/share/live", watching.signal, ["cloche.share", token]);
  const view = liveView(link, null);
  const idle = empty("Nothing to watch", "The session is not running. If it is resumed, it will appear here.");
  link.on("state", (state) => state && !view.isConnected && fill(main, view));
  // A page is not told why a socket was refused.
  link.on("closed", async () => {
    const asked = await fetch("/share", { headers: { authorization: `Bearer ${token}` } }).catch(() => null);
    if (link.state || !asked || asked.status === 429 || asked.status >= 500) return;
    const status = asked.ok && (await asked.json()).status;
    if (status === "active") return;
    if (["starting", "suspended"].includes(status)) return fill(main, idle);
    watching.abort();
    fill(main, asked.status === 401 ? empty("This link no longer works", "It has expired or was revoked. Ask for a new one.") : empty("This session has ended", "There is nothing more to watch."));
  });
  fill(main, view);
}
