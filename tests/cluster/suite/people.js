import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { it } from "node:test";

import { eventually, get, gone, kubectl } from "./cluster.js";
import { assertDesktopIsForThePersonInControl } from "./desktop.js";
import { bearerToken, call, disconnect, gateway, rest, restAs, restJson } from "./gateway.js";
import { SHARED, applySession, connectionsTo, hostOf, readySession, sessionSays, shopEvents, statusOf, urlOf } from "./fixtures.js";

const PROFILE = "shop-ada";
const SESSION = "returning";

/** @param {object} spec */
const edit = (spec) => kubectl(`patch browsersession/${SESSION} --type merge -p`, JSON.stringify({ spec }));

async function saveLogin() {
  await readySession(SHARED);
  await call(SHARED, "browser_navigate", { url: `${urlOf("shop")}/login?run=${randomUUID()}` });
  await call(SHARED, "browser_type", { target: "[name=user]", text: "ada" });
  await call(SHARED, "browser_type", { target: "[name=password]", text: "fixture-password-7391", submit: true });
  await restJson("POST", `/sessions/${SHARED}/auth-profiles`, { profile_name: PROFILE });
  // It is the agent's own, and a session from kubectl is everyone's.
  assert.equal((await restAs(await bearerToken("operator-token"), "POST", `/auth-profiles/${PROFILE}/share`)).status, 200);
}

/** The cases share one session, since a browser is slow to start on an emulated node. */
async function loggedInSession() {
  if (await statusOf(SESSION)) return;
  await saveLogin();
  await readySession(SESSION, { authProfile: PROFILE });
}

/** The shop's server fills a cart only for a visitor who has its cookie. */
async function assertLoggedIn() {
  const run = randomUUID();
  await call(SESSION, "browser_navigate", { url: `${urlOf("shop")}/shop?run=${run}` });
  await call(SESSION, "browser_click", { target: "[onclick='add(1)']" });
  await eventually("the cart to be filled", async () => (await shopEvents(run)).cart);
}

/**
 * Checks that the session's tabs and login outlast its pod.
 * @param {(podName: string) => Promise<unknown>} replacePod
 */
async function assertOutlasts(replacePod) {
  await loggedInSession();
  await call(SESSION, "browser_navigate", { url: `${urlOf("shop")}/basic` });
  await call(SESSION, "browser_tabs", { action: "new", url: `${urlOf("shop")}/two-step` });
  const before = await statusOf(SESSION);
  await replacePod(before.podName);

  const { text } = await call(SESSION, "browser_tabs", { action: "list" });
  assert(text.includes("/basic") && text.includes("/two-step"), text);
  const now = await statusOf(SESSION);
  assert.notEqual(now.podUid, before.podUid);
  assert.equal(now.expiresAt, before.expiresAt);
  assert(now.conditions.some((/** @type {any} */ condition) => condition.reason === "IsolationProven"));
  await call(SESSION, "browser_tabs", { action: "close", index: 1 });
  await assertLoggedIn();
}

async function switchToHeaded() {
  await edit({ headed: true });
  await eventually("a headed browser", async () => {
    const { phase, headed, conditions } = await statusOf(SESSION);
    assert.doesNotMatch(JSON.stringify(conditions ?? []), /ResumeFailed/);
    return headed && phase === "Active";
  });
}

export function peopleCases() {
  it("a saved profile outlives the gateway's pod, and logs a kubectl session in", async () => {
    await saveLogin();
    const pod = (await kubectl("get pods -l app.kubernetes.io/component=gateway -o name")).trim();
    await disconnect();
    await kubectl("rollout restart deploy/cloche-gateway");
    await gone(pod);
    await kubectl("rollout status deploy/cloche-gateway --timeout 6m");
    await readySession(SESSION, { authProfile: PROFILE });
    await assertLoggedIn();
  });

  it("a session with a profile fails if its startUrl redirects to an unlisted site", async (test) => {
    test.after(() => kubectl("delete browsersession misled"));
    await loggedInSession();
    const unlisted = await connectionsTo("unlisted");
    await applySession("misled", { authProfile: PROFILE, startUrl: `${urlOf("shop")}/redirect?to=${urlOf("unlisted")}` });
    assert((await sessionSays("misled", "StartUrlRefused")).message.includes(hostOf("unlisted")));
    assert.equal(await connectionsTo("unlisted"), unlisted);
  });

  it("spec.suspended frees the pod, and the next call resumes the tabs and the login", () =>
    assertOutlasts(async (podName) => {
      await edit({ suspended: true });
      await kubectl(`wait browsersession/${SESSION} --for condition=Suspended --timeout 6m`);
      assert.equal(await get(`pod/${podName}`), null);
    }));

  it("a drain saves the session, and the next call resumes the tabs and the login", () =>
    assertOutlasts(async (podName) => {
      const { metadata, spec } = await get(`pod/${podName}`);
      // The suite's only node is also its gateway's, which must stay.
      await kubectl(`label pod ${podName} drained=${metadata.uid}`);
      const drain = `drain ${spec.nodeName} --pod-selector drained=${metadata.uid} --delete-emptydir-data --timeout 6m`;
      await kubectl(drain).finally(() => kubectl(`uncordon ${spec.nodeName}`));
      await kubectl(`wait browsersession/${SESSION} --for condition=Suspended --timeout 6m`);
    }));

  it("a switch to headed keeps the id, the tabs and the login", () => assertOutlasts(switchToHeaded));

  it("noVNC is served, and the desktop reaches the person in control and nobody else", async (test) => {
    test.after(() => kubectl(`delete browsersession/${SESSION}`));
    await loggedInSession();
    await switchToHeaded();
    await call(SESSION, "browser_snapshot");
    for (const file of ["core/rfb.js", "vendor/pako/lib/zlib/inflate.js"]) {
      assert.match(await (await rest("GET", `/ui/novnc/${file}`)).text(), /^export /m);
    }
    await assertDesktopIsForThePersonInControl(`${(await gateway()).url}/sessions/${SESSION}`, {
      person: await bearerToken("operator-token"),
      colleague: await bearerToken("admin-token"),
      agent: await bearerToken(),
    });
  });
}
