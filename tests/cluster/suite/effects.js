import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { it } from "node:test";

import { kubectl } from "./cluster.js";
import { attempt, bearerToken, call, restAs, restJson } from "./gateway.js";
import { INTO_SHOP, applyPolicy, connectionsTo, hostOf, ipOf, putPage, shopEvents, urlOf } from "./fixtures.js";

/** @param {string} method @param {string} path @param {object} [body] */
async function asOperator(method, path, body) {
  const answer = await restAs(await bearerToken("operator-token"), method, path, body);
  assert.equal(answer.status, 200, JSON.stringify(answer.body));
  return answer.body;
}

/** Makes a call that must be held, and gives its approval. @param {Parameters<typeof attempt>} request */
async function held(...request) {
  assert.match((await attempt(...request)).text, /^approval_required/);
  return (await asOperator("GET", `/approvals?status=pending&session_id=${request[0]}`))[0];
}

/** @param {{id: string, session_id: string}} approval @param {string} scope */
async function allow({ id, session_id }, scope) {
  await asOperator("POST", `/approvals/${id}/approve`, { scope });
  await call(session_id, "browser_wait_for_approval", { approval_id: id });
}

export function effectCases() {
  it("a page's needs are remembered, a disclosure is held, and an opened host is still no private one", async (test) => {
    const [run, policy, other] = [randomUUID(), `asking-${randomUUID()}`, await ipOf("listed")];
    await putPage("needy", `<script>fetch("/sink/rows?run=${run}", {method: "POST"})</script>`);
    const rules = [hostOf("shop"), other].map((host) => ({ host, ports: [8080] }));
    await applyPolicy(policy, { actions: undefined, approvals: { hosts: true }, egress: { allow: rules, flows: INTO_SHOP } });
    test.after(() => kubectl(`delete browserpolicy ${policy}`));
    await kubectl(`wait browserpolicy/${policy} --for condition=Ready --timeout 6m`);
    const session = (await restJson("POST", "/sessions", { policy })).id;

    const url = `${urlOf("shop")}/own/needy`;
    const load = await held(session, "browser_navigate", { url, risk: "write" });
    assert.deepEqual([load.request.method, await shopEvents(run)], ["LOAD", {}]);
    await allow(load, "always");
    await call(session, "browser_navigate", { url });
    assert.deepEqual((await shopEvents(run)).sink, ["POST /sink/rows", "POST /sink/rows"]);

    const before = await connectionsTo("listed");
    const disclosure = await held(session, "browser_navigate", { url: `http://${other}:8080/?read=it` });
    assert.deepEqual([disclosure.kind, await connectionsTo("listed")], ["disclosure", before]);
    await allow(disclosure, "once");
    assert((await connectionsTo("listed")) > before);

    // Only the proxy sees the address, so its refusal shows that it has learnt of the approval.
    const unreached = await connectionsTo("unlisted");
    await allow(await held(session, "browser_request_access", { hosts: [`${hostOf("unlisted")}:8080`], reason: "A test" }), "session");
    assert.match((await attempt(session, "browser_navigate", { url: urlOf("unlisted") })).text, /private address, which no approval opens/);
    assert.equal(await connectionsTo("unlisted"), unreached);
  });
}
