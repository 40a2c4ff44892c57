// Steady calls to one session, from a pod that runs caller.py, and what must hold of them.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";

import { NAMESPACE, applyAnywhere, eventually, get, kubectl, setting, shell } from "./cluster.js";
import { bearerToken, call, gateway } from "./gateway.js";
import { SITES_NAMESPACE, putPage, readySession, shopEvents, urlOf } from "./fixtures.js";

export const STEADY = "steady";
const CALLER = `caller -n ${SITES_NAMESPACE}`;

/** @typedef {{number: number, done: boolean, text: string, at: number}} Attempt */

/** Each click counts itself, reaches the shop through the proxy, and tries an unlisted site. */
const PAGE = `<button>Count</button><script>let n = 0;
document.querySelector("button").onclick = () => {
  say("Clicked " + ++n + ".");
  fetch("/sink/" + n + "?run={{run}}").catch(() => {});
  fetch("${urlOf("unlisted")}/" + n, {mode: "no-cors"}).catch(() => {});
};</script>`;

/** @returns {Promise<Attempt[]>} */
export async function attempts() {
  const lines = (await kubectl(`logs ${CALLER}`)).split("\n");
  return lines.filter((line) => line.startsWith("{") && line.endsWith("}")).map((line) => JSON.parse(line));
}

/** Opens the session with two tabs, and starts the clicks. Gives the name of the shop's run. */
export async function startCalls() {
  const run = randomUUID();
  await putPage("steady", PAGE);
  await readySession(STEADY, { policy: "default" });
  await call(STEADY, "browser_navigate", { url: urlOf("listed") });
  await call(STEADY, "browser_tabs", { action: "new", url: `${urlOf("shop")}/own/steady?run=${run}` });
  const { text } = await call(STEADY, "browser_snapshot");
  const ref = /button "Count".*?\[ref=(\w+)\]/.exec(text)?.[1] ?? assert.fail(text);
  const container = {
    name: "caller",
    image: setting("CLOCHE_SITE_IMAGE"),
    command: ["python3", "/caller.py", `http://cloche-gateway.${NAMESPACE}.svc.cluster.local:8000`, STEADY, ref],
    env: [{ name: "TOKEN", value: await bearerToken() }],
    // Those of Cloche's pods. Reading a process's variables takes both.
    securityContext: { runAsUser: 65532, runAsGroup: 65532 },
  };
  // It sees the node's processes for `crash`.
  const spec = { containers: [container], hostPID: true, restartPolicy: "Never", terminationGracePeriodSeconds: 0 };
  await removeCaller();
  const metadata = { name: "caller", namespace: SITES_NAMESPACE };
  await applyAnywhere({ apiVersion: "v1", kind: "Pod", metadata, spec });
  await kubectl(`wait pod/${CALLER} --for condition=Ready --timeout 6m`);
  return run;
}

export const removeCaller = () => kubectl(`delete pod/${CALLER} --ignore-not-found`);

/** Lets the click in flight finish, and gives how many there were. */
export async function stopCalls() {
  // The pod ends under this command, so it may not get to report success.
  await shell(CALLER, "touch /tmp/stop").catch(() => {});
  await kubectl(`wait pod/${CALLER} --for jsonpath={.status.phase}=Succeeded --timeout 6m`);
  return (await attempts()).filter(({ done }) => done).length;
}

/**
 * Waits for more clicks to be answered and to reach the shop. The page's own count must then be
 * that of the answers. It would be higher if a click ran twice, and lower if one was answered and never ran.
 * @param {string} run
 */
export async function assertCallsGoOn(run) {
  const before = (await attempts()).at(-1)?.number ?? 0;
  const answered = await eventually("more clicks to be answered", async () => {
    const all = await attempts();
    const last = all.at(-1);
    assert(all.filter(({ number }) => number === last?.number).length < 400, `a click keeps failing: ${last?.text}`);
    const done = all.filter(({ done }) => done);
    return done.length > before + 2 ? done : undefined;
  });
  for (const { number, text } of answered) {
    assert(text.includes(`+ status: "Clicked ${number}."`), `click ${number}: ${text}`);
  }
  await eventually("a click to reach the shop", async () => {
    const /** @type {string[]} */ arrived = (await shopEvents(run)).sink ?? [];
    return arrived.some((line) => Number(line.split("/").at(-1)) > before);
  });
}

/** @param {number} count */
export async function assertEachClickIsRecorded(count) {
  const url = `${(await gateway()).url}/audit/events?format=jsonl&session_id=${STEADY}&status=started`;
  const answer = await fetch(url, { headers: { Authorization: `Bearer ${await bearerToken("operator-token")}` } });
  const lines = await answer.text();
  assert(answer.ok, lines);
  const events = lines.trim().split("\n");
  const recorded = new Set(events.map((line) => JSON.parse(line).operator?.id));
  for (let number = 1; number <= count; number++) assert(recorded.has(`click-${number}`), `click ${number} is lost`);
}

/**
 * Sends SIGKILL, and waits for the container's next start. Deleting the pod would let it drain,
 * and no process in a container can kill its first.
 * @param {string} pod on the caller's node, and of the caller's user
 */
export async function crash(pod) {
  const restarts = async () => (await get(`pod/${pod}`)).status.containerStatuses[0].restartCount;
  const before = await restarts();
  await shell(CALLER, `kill -KILL $(grep -lszxF HOSTNAME=${pod} /proc/[0-9]*/environ | cut -d/ -f3)`);
  await eventually(`${pod} to restart`, async () => (await restarts()) > before);
}
