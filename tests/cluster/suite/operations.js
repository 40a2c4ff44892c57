import assert from "node:assert/strict";
import { it } from "node:test";

import { chromium } from "playwright-core";

import { NAMESPACE, PATIENCE_MS, applyAnywhere, eventually, get, kubectl, list, reaches, setting } from "./cluster.js";
import { bearerToken, call, gateway } from "./gateway.js";
import { SITES_NAMESPACE, applyPolicy, connectionsTo, ipOf, readySession, urlOf } from "./fixtures.js";

/** @param {string} policy @returns {Promise<string[]>} */
async function podsUnder(policy) {
  const pods = await list(`pods -l cloche.dev/policy=${policy}`);
  return pods.map((pod) => pod.metadata.name);
}

/** A pod that runs `cloche doctor`, with the rights that the manual lists and no others. */
async function doctorObjects() {
  const rbac = "rbac.authorization.k8s.io/v1";
  const [there, here] = [NAMESPACE, SITES_NAMESPACE].map((namespace) => ({ name: "doctor", namespace }));
  const rules = [
    { apiGroups: ["", "apps", "cloche.dev"], resources: ["pods", "deployments", "browserpolicies"], verbs: ["list"] },
    { apiGroups: ["cloche.dev"], resources: ["browsersessions"], verbs: ["create", "get", "delete"] },
  ];
  const url = `http://cloche-gateway.${NAMESPACE}.svc.cluster.local:8000`;
  const container = {
    name: "doctor",
    image: setting("CLOCHE_CONTROLLER_IMAGE"),
    args: ["doctor", "--cluster", "-n", NAMESPACE, "--url", url, "--open-timeout", "6m"],
    env: [{ name: "CLOCHE_TOKEN", value: await bearerToken("operator-token") }],
  };
  const roleRef = { apiGroup: "rbac.authorization.k8s.io", kind: "Role", name: "doctor" };
  const subjects = [{ kind: "ServiceAccount", ...here }];
  const spec = { containers: [container], serviceAccountName: "doctor", restartPolicy: "Never" };
  return [
    { apiVersion: "v1", kind: "ServiceAccount", metadata: here },
    { apiVersion: rbac, kind: "Role", metadata: there, rules },
    { apiVersion: rbac, kind: "RoleBinding", metadata: there, roleRef, subjects },
    { apiVersion: "v1", kind: "Pod", metadata: here, spec },
  ];
}

export function operationsCases() {
  it("a session claims a warm pod, which is isolated, and the pool refills", async (test) => {
    test.after(() => kubectl("delete browserpolicy warm --ignore-not-found"));
    await applyPolicy("warm", { warmBrowsers: 1 });
    const isFull = async () => (await get("browserpolicy/warm")).status?.warm?.ready === 1;
    await eventually("a warm browser", isFull);
    const waiting = await podsUnder("warm");

    const { podName, conditions } = await readySession("claimed", { policy: "warm" });
    assert.deepEqual([podName], waiting);
    assert(conditions.some((/** @type {any} */ condition) => condition.reason === "IsolationProven"));
    assert.match((await call("claimed", "browser_navigate", { url: urlOf("listed") })).text, /harvest/);
    assert(!(await reaches(podName, await ipOf("unlisted"), 8080)));
    await eventually("the pool to refill", async () => (await podsUnder("warm")).length === 2 && isFull());

    await kubectl("delete browserpolicy warm");
    await eventually("its pods to go", async () => (await podsUnder("warm")).length === 0);
  });

  it("Playwright drives a pod over raw CDP, and reaches only what the policy allows", async (test) => {
    test.after(() => kubectl("delete browserpolicy raw --ignore-not-found"));
    await applyPolicy("raw", { actions: { mode: "Allow", grants: ["RawCdp"] } });
    await readySession("scripted", { policy: "raw" });
    const unlisted = await connectionsTo("unlisted");
    const { url, headers } = await gateway();
    const address = `${url.replace("http", "ws")}/sessions/scripted/cdp`;
    const browser = await chromium.connectOverCDP(address, { headers, timeout: PATIENCE_MS });
    try {
      const page = await browser.contexts()[0].newPage();
      page.setDefaultTimeout(PATIENCE_MS);
      await page.goto(`${urlOf("shop")}/basic`);
      await page.click("#count");
      await page.getByText("Clicked 1").waitFor();
      await assert.rejects(page.goto(urlOf("unlisted")));
    } finally {
      await browser.close();
    }
    assert.equal(await connectionsTo("unlisted"), unlisted);
  });

  it("cloche doctor passes the installation and its gateway, and leaves no session", async (test) => {
    const pod = `pod/doctor -n ${SITES_NAMESPACE}`;
    test.after(() => kubectl(`delete ${pod} --ignore-not-found`));
    const sessions = async () => (await kubectl("get browsersessions -o name")).split("\n");
    const before = await sessions();
    await applyAnywhere(...(await doctorObjects()));
    const { exitCode } = await eventually(
      "the doctor to finish",
      async () => (await get(pod)).status.containerStatuses?.[0].state.terminated,
    );
    const said = await kubectl(`logs ${pod}`);
    assert.equal(exitCode, 0, said);
    for (const check of ["egress", "isolation", "MCP", "browser", "live view"]) {
      assert.match(said, new RegExp(`^ok +${check}: `, "m"));
    }
    await eventually("its sessions to go", async () => (await sessions()).every((name) => before.includes(name)));
  });
}
