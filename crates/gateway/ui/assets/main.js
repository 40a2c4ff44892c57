import { actAs, call, gateway } from "./api.js";
import { el, fill, problem } from "./dom.js";
import { showShared } from "./shared.js";
import { showShell } from "./shell.js";
import { showSignIn } from "./sign-in.js";

const COOKIE_LOST = "The browser did not keep the cookie. Allow cookies here, and use the gateway's public address.";

let signedIn = new AbortController();

/** @param {string} [notice] Shown if it turns out that nobody is signed in. */
async function start(notice) {
  signedIn.abort();
  const { signal } = (signedIn = new AbortController());
  try {
    const { identity, oidc, local } = await call("GET", "/ui/auth/session");
    if (signal.aborted) return;
    if (!identity) return showSignIn({ oidc, local, notice }, () => start(COOKIE_LOST));
    gateway.addEventListener("signed-out", () => start("Your sign-in has ended."), { signal });
    actAs(identity);
    showShell(identity, signal, () => start());
  } catch (error) {
    fill(document.body, el("main", {}, problem(error, () => start())));
  }
}

/** @param {MouseEvent} event By its second click, the button may stand for the opposite, or another may be there. */
function ignoreSecondClick(event) {
  if (event.detail < 2 || !(event.target instanceof Element) || !event.target.closest("button, a")) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("click", ignoreSecondClick, true);
if (/^\/ui\/share\/?$/.test(location.pathname)) showShared();
else start();
