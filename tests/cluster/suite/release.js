import assert from "node:assert/strict";
import { it } from "node:test";

import { NAMESPACE, get, gone, kubectl, reaches, run } from "./cluster.js";
import { call, disconnect } from "./gateway.js";
import { SHARED, installChart, ipOf, readySession, statusOf, urlOf } from "./fixtures.js";
import { STEADY, assertCallsGoOn, attempts, removeCaller, startCalls } from "./steady.js";

export function releaseCases() {
  it("an upgrade that replaces every component keeps the keys, and a suspended session resumes", async (test) => {
    test.after(() => Promise.all([removeCaller(), kubectl(`delete browsersessions upgraded ${STEADY} --ignore-not-found`)]));
    // The cases before this one leave the store on PostgreSQL, and a saved state stays in its store.
    await disconnect();
    await installChart();
    await readySession("upgraded");
    await call("upgraded", "browser_navigate", { url: urlOf("listed") });
    await kubectl("patch browsersession/upgraded --type merge -p", JSON.stringify({ spec: { suspended: true } }));
    await kubectl("wait browsersession/upgraded --for condition=Suspended --timeout 6m");
    // A live one goes on too, as long as the browser's protocol stays the same.
    const { podUid } = await readySession(SHARED);
    await call(SHARED, "browser_navigate", { url: `${urlOf("shop")}/basic` });
    await call(SHARED, "browser_click", { target: "#count" });
    const shopRun = await startCalls();
    await assertCallsGoOn(shopRun);
    const keys = (await get("secret/cloche-keys")).data;
    const components = (await kubectl("get pods -l app.kubernetes.io/instance=cloche -o name")).trim().split("\n");

    await disconnect();
    await installChart("metrics=false");
    await gone(...components);
    await assertCallsGoOn(shopRun);
    const all = await attempts();
    const [failed, answered] = [false, true].map((wanted) => all.filter(({ done }) => done === wanted));
    const gap = Math.max(...answered.slice(1).map(({ at }, index) => at - answered[index].at));
    test.diagnostic(`with the default store: ${failed.length} of ${all.length} attempts failed, longest gap ${gap.toFixed(1)} s`);
    for (const { text } of failed) assert.match(text, /^(connection|unavailable|status 503): \S/);
    assert(JSON.stringify((await get("secret/cloche-keys")).data) === JSON.stringify(keys), "the keys are kept");
    assert.match((await call(SHARED, "browser_click", { target: "#count" })).text, /Clicked 2/);
    assert.match((await call(SHARED, "browser_navigate", { url: urlOf("listed") })).text, /harvest/);
    assert.equal((await statusOf(SHARED)).podUid, podUid);
    assert.match((await call("upgraded", "browser_snapshot")).text, /harvest/);
  });

  it("an uninstall with a live session hangs on nothing, and its pod stays isolated", async () => {
    const { podName } = await readySession(SHARED);
    await disconnect();
    await run(`helm uninstall cloche -n ${NAMESPACE} --wait --timeout 5m`.split(" "));
    await gone("lease/cloche-controller");
    await kubectl("delete browserpolicies --all");
    await gone("networkpolicy/cloche-policy-default");
    assert(!(await reaches(podName, await ipOf("unlisted"), 8080)));

    await kubectl(`delete namespace ${NAMESPACE} --timeout 5m`);
  });
}
