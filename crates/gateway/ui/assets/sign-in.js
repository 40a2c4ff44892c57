import { call } from "./api.js";
import { el, fill, problem } from "./dom.js";

const LOOK_AGAIN_MS = 1000;

/** What the gateway sends back from a trip to the provider. */
const FAILURES = new Map([
  ["forbidden", "Your account has no role here. Ask an admin for one."],
  ["unavailable", "The identity provider does not answer. Try again in a moment."],
  ["rate_limited", "There were too many attempts. Try again in a minute."],
]);

/**
 * The address stays as it is, so a link to an approval still leads there afterwards.
 * @param {{oidc: boolean, local: boolean, notice?: string}} options `local` where only the operator token signs in.
 * @param {() => void} onSignedIn
 */
export function showSignIn({ oidc, local, notice }, onSignedIn) {
  const query = new URLSearchParams(location.search);
  const failed = query.get("failed");
  query.delete("failed");
  const next = location.pathname + (query.size > 0 ? `?${query}` : "");
  if (failed) history.replaceState(null, "", next);
  const unknown = local ? "That link has been used, or has expired." : "The sign-in did not go through. Try again.";
  const said = failed ? (FAILURES.get(failed) ?? unknown) : notice;
  const message = el("div", {}, said && problem(said));
  const token = el("input", { type: "password", name: "token", required: true, autocomplete: "current-password" });
  const submit = el("button", { className: oidc ? "" : "primary" }, "Sign in");
  const provider = oidc && el("a", { className: "button primary", href: `/ui/auth/oidc?${new URLSearchParams({ next })}` }, "Use single sign-on");

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    submit.disabled = true;
    try {
      await call("POST", "/ui/auth/session", { token: token.value });
      onSignedIn();
    } catch (error) {
      fill(message, problem(error));
      token.select();
    }
    submit.disabled = false;
  }

  // A cookie belongs to one host, and the links that sign in name the address.
  const byAddress = Object.assign(new URL(location.href), { hostname: "127.0.0.1" }).href;
  const elsewhere = local && location.hostname === "localhost";

  const form = el(
    "form",
    { className: "card", onsubmit },
    el("img", { src: "/ui/assets/icon.svg", alt: "" }),
    el("h1", {}, "Sign in to Cloche"),
    message,
    provider,
    oidc && el("p", { className: "muted" }, "or"),
    local && el("p", {}, "Run ", el("code", {}, "cloche dashboard"), " in a terminal, and it signs you in. Or paste the operator token."),
    elsewhere && el("p", {}, "Signed in already? ", el("a", { href: byAddress }, "Open this page at 127.0.0.1"), "."),
    el("label", {}, "Token", token),
    submit,
  );
  // `cloche dashboard` signs in from another tab, and this one may hold an approval's address.
  const lookAgain = async () => {
    if (!form.isConnected) return;
    if ((await call("GET", "/ui/auth/session").catch(() => null))?.identity) onSignedIn();
    else setTimeout(lookAgain, LOOK_AGAIN_MS);
  };
  if (local) setTimeout(lookAgain, LOOK_AGAIN_MS);
  document.title = "Sign in · Cloche";
  fill(document.body, el("main", { className: "sign-in" }, form));
  (provider || token).focus();
}
