import assert from "node:assert/strict";
import { it } from "node:test";

import { applyAnywhere, eventually, get, gone, kubectl, list, reaches } from "./cluster.js";
import { TENANT, TENANT_RANGE, installCompany } from "./company.js";
import { restAs } from "./gateway.js";
import { SHARED, hostOf, ipOf, readySession, urlOf } from "./fixtures.js";

/**
 * @param {string} range
 * @param {string} reason what its Ready condition must come to say
 */
async function applyTenantPolicy(range, reason) {
  const egress = { allow: [{ host: hostOf("listed"), ports: [8080] }], privateRanges: [range] };
  const [metadata, spec] = [
    { name: "own", namespace: TENANT },
    { egress, limits: { actionTimeout: "2m" } },
  ];
  await applyAnywhere({ apiVersion: "cloche.dev/v1alpha1", kind: "BrowserPolicy", metadata, spec });
  await eventually(`the tenant's policy to say ${reason}`, async () => {
    const { status } = await get(`browserpolicy/own -n ${TENANT}`);
    return status?.conditions?.some((/** @type {any} */ condition) => condition.reason === reason);
  });
}

export function tenantCases() {
  it("a second tenant has isolated browsers of its own, within its caps, and sees no other's", async (test) => {
    await installCompany();
    const other = await readySession(SHARED);
    const account = "serviceaccount/bot rolebinding/bot";
    test.after(() => kubectl(`delete browserpolicy/own ${account} -n ${TENANT} --ignore-not-found`));
    await kubectl(`create serviceaccount bot -n ${TENANT}`);
    await kubectl(`create rolebinding bot -n ${TENANT} --clusterrole cloche-agent --serviceaccount ${TENANT}:bot`);
    await applyTenantPolicy("10.0.0.0/8", "CapExceeded");
    await applyTenantPolicy(TENANT_RANGE, "Accepted");

    const token = (await kubectl(`create token bot -n ${TENANT} --audience cloche`)).trim();
    const opened = await restAs(token, "POST", "/sessions", { policy: "own", start_url: urlOf("listed") });
    assert.equal(opened.status, 200, JSON.stringify(opened.body));
    assert.deepEqual([opened.body.namespace, opened.body.title], [TENANT, "Witness"]);
    assert.equal((await restAs(token, "GET", `/sessions/${SHARED}`)).status, 404);

    const [{ status }] = await list(`browsersessions -n ${TENANT}`);
    const pod = `${status.podName} -n ${TENANT}`;
    const [ip, port] = other.address.split(":");
    assert(await reaches(pod, (await get("service/cloche-egress")).spec.clusterIP, 3128));
    assert(!(await reaches(pod, ip, port)));
    assert(!(await reaches(pod, await ipOf("unlisted"), 8080)));
    assert.equal((await restAs(token, "DELETE", `/sessions/${opened.body.id}`)).status, 200);
    await gone(`pod/${pod}`);
  });
}
