import assert from "node:assert/strict";
import { it } from "node:test";

import { eventually, get, gone, kubectl, list, reaches, run, setting, shell } from "./cluster.js";
import { COMPANY_VALUES, STORES, allReplicasReady, installCompany, podsOf } from "./company.js";
import { attempt, call, disconnect, rest, restJson } from "./gateway.js";
import { connectionsTo, installChart, ipOf, readySession, sessionSays, statusOf } from "./fixtures.js";
import {
  STEADY,
  assertCallsGoOn,
  assertEachClickIsRecorded,
  attempts,
  crash,
  removeCaller,
  startCalls,
  stopCalls,
} from "./steady.js";

const VICTIM = "victim";

/** @param {string} component @returns {Promise<string[]>} */
const namesOf = async (component) => (await podsOf(component)).map((pod) => pod.metadata.name);

async function killLeader() {
  const holder = async () => (await get("lease/cloche-controller")).spec.holderIdentity;
  const leader = await eventually("a leader", async () => {
    for (const pod of await namesOf("controller")) {
      const said = (await kubectl(`logs ${pod}`)).match(/this replica (leads|has lost)/g);
      if (said?.at(-1) === "this replica leads") return pod;
    }
  });
  const before = await holder();
  await crash(leader);
  await eventually("another leader", async () => ![before, undefined].includes(await holder()));
}

async function killBrowser() {
  const { podName } = await statusOf(VICTIM);
  // The pod ends under this command, so it may not get to report success.
  await shell(podName, "kill -KILL $(grep -l '^chromium' /proc/[0-9]*/comm | cut -d/ -f3)").catch(() => {});
  await sessionSays(VICTIM, "BrowserExited");
  await gone(`pod/${podName}`);
}

async function killApiServer() {
  await run(setting("CLOCHE_RESTART_API").split(" "));
  await eventually("the kubelet to be back in touch", () => attempts().catch(() => undefined));
}

async function fillDisk() {
  const before = (await attempts()).length;
  await shell(STORES, "cat /dev/zero >/disk/filler || true");
  await eventually("a call to name the full disk", async () =>
    (await attempts()).slice(before).some(({ text }) => text.includes("disk is full")),
  );
  await shell(STORES, "rm /disk/filler");
}

async function upgrade() {
  const before = (await attempts()).length;
  const old = [...(await namesOf("controller")), ...(await namesOf("egress")), ...(await namesOf("gateway"))];
  await installChart(...COMPANY_VALUES, "metrics=false");
  await gone(...old.map((name) => `pod/${name}`));
  const during = (await attempts()).slice(before);
  assert(during.length > 0);
  assert.deepEqual(
    during.filter(({ done }) => !done),
    [],
    "an upgrade drops no call",
  );
}

/** @type {Record<string, () => Promise<unknown>>} */
const FAULTS = {
  "helm upgrade": upgrade,
  "a gateway is killed": async () => crash((await namesOf("gateway"))[0]),
  // Both in turn, since only one has the page's tunnel.
  "a proxy is killed": async () => {
    for (const pod of await namesOf("egress")) await crash(pod);
  },
  "the leading controller is killed": killLeader,
  "PostgreSQL crashes": () => shell(STORES, "pg_ctl stop --pgdata /disk/postgres --mode immediate --no-wait"),
  "PostgreSQL's disk fills": fillDisk,
  "the API server is killed": killApiServer,
  // Last, so that it shows a new leader at work after all of the above.
  "another session's browser is killed": killBrowser,
};

async function assertNoPodIsLeftOver() {
  await eventually("each browser pod to have a session", async () => {
    const sessions = await list("browsersessions");
    const live = sessions.filter(({ status }) => status?.phase === "Active").map(({ status }) => status.podName);
    return String((await namesOf("browser")).sort()) === String(live.sort());
  });
}

export function faultCases() {
  it("under steady calls, faults lose no tab, ref or record, repeat no click and leak nothing", async (test) => {
    await installCompany();
    const cleanUp = () => kubectl(`delete browsersessions ${STEADY} ${VICTIM} --ignore-not-found`);
    test.after(() => Promise.all([removeCaller(), cleanUp()]));
    const unlisted = await connectionsTo("unlisted");
    const [shopRun] = await Promise.all([startCalls(), readySession(VICTIM, { policy: "default" })]);
    const { podUid, podName } = await statusOf(STEADY);
    const { screenshot_url } = await restJson("GET", `/sessions/${VICTIM}/observe?preset=fast`);
    const picture = async () => Buffer.from(await (await rest("GET", screenshot_url)).arrayBuffer());
    const taken = await picture();
    await assertCallsGoOn(shopRun);
    await disconnect();

    for (const [name, cause] of Object.entries(FAULTS)) {
      const [before, started] = [(await attempts()).length, Date.now()];
      console.log(`      fault: ${name}`);
      await cause();
      await allReplicasReady();
      await assertCallsGoOn(shopRun);
      const failed = (await attempts()).slice(before).filter(({ done }) => !done);
      const seconds = Math.round((Date.now() - started) / 1000);
      test.diagnostic(`${name}: ${seconds} s, ${failed.length} attempts failed. ${failed[0]?.text ?? ""}`);
      for (const { text } of failed) assert.match(text, /^(connection|unavailable|status 503): \S/, name);
    }

    await assertEachClickIsRecorded(await stopCalls());
    await shell("deploy/cloche-gateway", "cloche audit verify");
    assert((await picture()).equals(taken), "a file outlives its browser and the gateway that kept it");
    assert.match((await attempt(VICTIM, "browser_snapshot")).text, /Chromium/);
    assert.equal((await statusOf(STEADY)).podUid, podUid);
    const { text } = await call(STEADY, "browser_tabs", { action: "list" });
    assert(text.includes("Witness") && text.includes("/own/steady"), text);
    assert(!(await reaches(podName, await ipOf("unlisted"), 8080)));
    assert.equal(await connectionsTo("unlisted"), unlisted);
    await cleanUp();
    await assertNoPodIsLeftOver();
  });
}
