import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { it } from "node:test";

import { NAMESPACE, apply, eventually, get, gone, kubectl, reaches, shell } from "./cluster.js";
import { attempt, bearerToken, call, disconnect, restAs, restJson } from "./gateway.js";
import {
  INTO_SHOP,
  SHARED,
  applyPolicy,
  connectionsTo,
  eventAbout,
  hostOf,
  putPage,
  readySession,
  shopEvents,
  urlOf,
} from "./fixtures.js";

const PASSWORD = "fixture-password-7391";
const GATEWAY = "deploy/cloche-gateway";

/**
 * Changes the shared session's policy for one case, and waits until its browser has it.
 * @param {import("node:test").TestContext} test
 * @param {Parameters<typeof applyPolicy>[1]} more
 */
async function underPolicy(test, more) {
  const change = async (/** @type {typeof more} */ to) => {
    await applyPolicy("default", to);
    const { generation } = (await get("browserpolicy/default")).metadata;
    await kubectl(`wait browsersession/${SHARED} --for jsonpath={.status.policyGeneration}=${generation} --timeout 6m`);
  };
  await readySession(SHARED);
  test.after(() => change({}));
  await change(more);
}

/** Opens the shop's login form and types the user's name. Gives the name of the run. */
async function startLogin() {
  const run = randomUUID();
  await call(SHARED, "browser_navigate", { url: `${urlOf("shop")}/login?run=${run}` });
  await call(SHARED, "browser_type", { target: "[name=user]", text: "ada" });
  return run;
}

/** @param {string} text */
const signInWith = (text) => attempt(SHARED, "browser_type", { target: "[name=password]", text, submit: true });

/** @param {string} query @returns {Promise<any[]>} */
async function auditEvents(query) {
  const { status, body } = await restAs(await bearerToken("operator-token"), "GET", `/audit/events?${query}`);
  assert.equal(status, 200, JSON.stringify(body));
  return body;
}

export function guardingCases() {
  it("by default an agent's payment is held, a person sees all of it and approves, and the site gets it", async (test) => {
    const run = randomUUID();
    const form = `<form method=post action=/sink/payment?run=${run}>
      <input type=hidden name=to value=mallory@evil.example><input name=card><button>Pay now</button></form>`;
    await putPage("pay", form);
    await applyPolicy("paying", { actions: undefined, egress: { flows: INTO_SHOP } });
    test.after(() => kubectl("delete browserpolicy paying"));
    await kubectl("wait browserpolicy/paying --for condition=Ready --timeout 6m");
    const session = (await restJson("POST", "/sessions", { policy: "paying", start_url: `${urlOf("shop")}/own/pay` })).id;
    const { annotations } = (await get(`browsersession/${session}`)).metadata;
    assert.equal(annotations["cloche.dev/owner"], "token:agent");
    const held = await attempt(session, "browser_type", { target: "[name=card]", text: "4242424242424242", submit: true });
    assert.match(held.text, /^approval_required/);

    const [agent, operator] = [await bearerToken(), await bearerToken("operator-token")];
    const [{ id, request }] = (await restAs(operator, "GET", `/approvals?status=pending&session_id=${session}`)).body;
    assert((await eventAbout(session, "ApprovalPending")).includes(id));
    await eventually("kubectl to show the owner and the approval", async () =>
      new RegExp(`token:agent +${id}`).test(await kubectl(`get browsersession/${session}`)),
    );
    assert.equal(request.body, "to=mallory%40evil.example&card=[hidden]4242");
    assert.doesNotMatch(JSON.stringify((await restAs(agent, "GET", `/approvals/${id}`)).body), /mallory/);
    assert.equal((await restAs(agent, "POST", `/approvals/${id}/approve`, {})).status, 403);
    assert.deepEqual(await shopEvents(run), {});

    assert.equal((await restAs(operator, "POST", `/approvals/${id}/approve`, {})).status, 200);
    assert.equal((await restAs(agent, "POST", `/approvals/${id}/execute`, {})).body.execution.outcome.status, 200);
    assert.equal((await restAs(agent, "POST", `/approvals/${id}/execute`, {})).status, 409);
    const bodies = ["to=mallory%40evil.example&card=4242424242424242"];
    assert.deepEqual(await shopEvents(run), { bodies, sink: ["POST /sink/payment"] });
  });

  it("a Secret is typed only with the label, and over http only with allowHttp", async (test) => {
    const labelsOf = { labelled: { "cloche.dev/browser-secret": "true" }, unlabelled: {} };
    for (const [name, labels] of Object.entries(labelsOf)) {
      await apply({ apiVersion: "v1", kind: "Secret", metadata: { name, labels }, stringData: { password: PASSWORD } });
    }
    const rule = (/** @type {string} */ name) => ({
      name,
      secretKeyRef: { name, key: "password" },
      hosts: [hostOf("shop")],
      allowHttp: true,
    });
    const strict = { ...rule("labelled"), name: "strict", allowHttp: undefined };
    await underPolicy(test, { secrets: [...Object.keys(labelsOf).map(rule), strict] });
    const run = await startLogin();
    assert.match((await signInWith("{{secret:strict}}")).text, /^blocked_by_policy: .*needs https/);
    assert.match((await signInWith("{{secret:unlabelled}}")).text, /^blocked_by_policy: .*browser-secret/);
    assert.deepEqual(await shopEvents(run), {});

    const { failed, text } = await signInWith("{{secret:labelled}}");
    assert(!failed, text);
    assert.deepEqual(await shopEvents(run), { login: ["ada"] });
    const said = [text, await kubectl(`logs ${GATEWAY}`), JSON.stringify(await auditEvents("limit=200"))];
    assert(!said.join().includes(PASSWORD));
  });

  it("a ServiceAccount's token counts for its audience, and for what RBAC gives it", async () => {
    await readySession(SHARED);
    const [bound, unbound] = [`bound-${randomUUID()}`, `unbound-${randomUUID()}`];
    for (const name of [bound, unbound]) await kubectl(`create serviceaccount ${name}`);
    await kubectl(`create rolebinding ${bound} --clusterrole cloche-agent --serviceaccount ${NAMESPACE}:${bound}`);
    const statusFor = async (/** @type {string} */ account, /** @type {string} */ path) =>
      (await restAs((await kubectl(`create token ${account}`)).trim(), "GET", path)).status;
    const session = `/sessions/${SHARED}`;
    await eventually("RBAC to apply", async () => (await statusFor(`${bound} --audience cloche`, session)) === 200);
    assert.equal(await statusFor(`${bound} --audience cloche`, "/audit/events"), 403);
    assert.equal(await statusFor(bound, session), 401);
    assert([403, 404].includes(await statusFor(`${unbound} --audience cloche`, session)));
  });

  it("a ConfigMap's blocklist keeps an allowed site from being reached, until it is edited", async (test) => {
    const list = (/** @type {string} */ hosts) =>
      apply({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "blocklist" }, data: { hosts } });
    await list(`0.0.0.0 ${hostOf("listed")}\r\n`);
    await underPolicy(test, { egress: { denyFrom: [{ configMapKeyRef: { name: "blocklist", key: "hosts" } }] } });
    const visit = () => attempt(SHARED, "browser_navigate", { url: `${urlOf("listed")}/?${randomUUID()}` });
    await eventually("the list to hold", async () => /^blocked_by_policy: .*blocklist/.test((await visit()).text));
    const before = await connectionsTo("listed");
    assert((await visit()).failed);
    assert.equal(await connectionsTo("listed"), before);
    await eventually("the refusal to be in the audit", async () => {
      const events = await auditEvents(`event_type=egress&status=blocked&session_id=${SHARED}`);
      return events.some((event) => event.action === `${hostOf("listed")}:8080`);
    });

    await list("other.test\n");
    await eventually("the edit to hold", async () => !(await visit()).failed);
    assert((await connectionsTo("listed")) > before);
  });

  it("only the proxy reaches the port for verdicts", async () => {
    const { podName } = await readySession(SHARED);
    const { clusterIP } = (await get("service/cloche-verdicts")).spec;
    assert(await reaches("deploy/cloche-egress", clusterIP, 8001));
    assert(!(await reaches(podName, clusterIP, 8001)));
    assert(!(await reaches("deploy/cloche-controller", clusterIP, 8001)));
  });

  it("the proxy's verdicts are in an audit that verifies, and that survives the gateway's pod", async () => {
    await readySession(SHARED);
    await call(SHARED, "browser_navigate", { url: urlOf("listed") });
    const query = `event_type=egress&status=allowed&session_id=${SHARED}`;
    const { id, hash } = await eventually("a verdict to be in the audit", async () =>
      (await auditEvents(query)).find((event) => event.action === `${hostOf("listed")}:8080`),
    );

    const pod = (await kubectl("get pods -l app.kubernetes.io/component=gateway -o name")).trim();
    await disconnect();
    await kubectl(`rollout restart ${GATEWAY}`);
    await gone(pod);
    await kubectl(`rollout status ${GATEWAY} --timeout 6m`);
    assert.equal((await auditEvents(`${query}&before=${id + 1}&limit=1`))[0].hash, hash);
    await shell(GATEWAY, "cloche audit verify");
    assert((await shell(GATEWAY, "cloche policy suggest --since 24h --name default")).includes(hostOf("listed")));
  });
}
