import assert from "node:assert/strict";
import { it } from "node:test";

import { eventually, get, gone, kubectl, reaches, run, shell } from "./cluster.js";
import { attempt, call } from "./gateway.js";
import {
  SHARED,
  applyPolicy,
  applySession,
  connectionsTo,
  eventAbout,
  hostOf,
  ipOf,
  readySession,
  sessionSays,
  statusOf,
  urlOf,
} from "./fixtures.js";

/** A pod that no NetworkPolicy holds, to show that a target is there to be reached. */
const FREE_POD = "deploy/cloche-gateway";

export function isolationCases() {
  it("an unlisted site gets no connection, from a page or from a program in the pod", async () => {
    const { podName } = await readySession(SHARED);
    const [listed, unlisted] = [await connectionsTo("listed"), await connectionsTo("unlisted")];
    const refusal = await attempt(SHARED, "browser_navigate", { url: urlOf("unlisted") });
    assert.match(refusal.text, /^blocked_by_policy: unlisted\..* policy "default"/);
    const embedding = await call(SHARED, "browser_navigate", {
      url: `${urlOf("listed")}/embed?url=${urlOf("unlisted")}`,
    });
    assert.match(embedding.text, /^Blocked: unlisted\./m);
    assert(!(await reaches(podName, await ipOf("unlisted"), 8080)));
    assert((await eventAbout(SHARED, "HostRefused")).includes(hostOf("unlisted")));
    await eventually("the status to name it", async () =>
      (await statusOf(SHARED)).refusedHosts?.includes(hostOf("unlisted")),
    );

    // A program can reach the proxy, which serves nobody without the session's token.
    const connect = `CONNECT ${new URL(urlOf("unlisted")).host} HTTP/1.1\r\n\r\n`;
    const script = `printf %s '${connect}' | openssl s_client -quiet -connect $CLOCHE_PROXY | head -n 1`;
    assert.match(await shell(podName, script), / 407 /);
    assert.equal(await connectionsTo("unlisted"), unlisted);
    assert((await connectionsTo("listed")) > listed);

    assert(await reaches(FREE_POD, await ipOf("unlisted"), 8080));
    await eventually("the witness to notice", async () => (await connectionsTo("unlisted")) > unlisted);
  });

  it("a session whose startUrl redirects to an unlisted site fails, and names it", async (test) => {
    test.after(() => kubectl("delete browsersession redirected"));
    const unlisted = await connectionsTo("unlisted");
    await applySession("redirected", { policy: "default", startUrl: `${urlOf("shop")}/redirect?to=${urlOf("unlisted")}` });
    assert((await sessionSays("redirected", "StartUrlRefused")).message.includes(hostOf("unlisted")));
    assert.equal(await connectionsTo("unlisted"), unlisted);
  });

  it("a browser pod has no token, no DNS, no way to the gateway, and a read-only root", async () => {
    const { podName } = await readySession(SHARED);
    const probe =
      "test -e /var/run/secrets/kubernetes.io && echo token; getent hosts cloche-gateway >/dev/null && echo dns; true";
    assert.equal(await shell(FREE_POD, probe), "token\ndns\n");
    assert.equal(await shell(podName, probe), "");
    const gatewayIp = (await get("service/cloche-gateway")).spec.clusterIP;
    assert(await reaches("deploy/cloche-controller", gatewayIp, 8000));
    assert(!(await reaches(podName, gatewayIp, 8000)));
    assert.match(await shell(podName, "id -u; id -g; touch /var/tmp/x 2>&1; true"), /^65532\n65532\n.*Read-only/);
  });

  it("a session from MCP shows in kubectl, cannot be reached from another, and leaves nothing", async () => {
    const first = await readySession(SHARED);
    const { text } = await call(undefined, "browser_navigate", { url: urlOf("listed") });
    const id = /^Session: (\S+)/m.exec(text)?.[1] ?? assert.fail(text);
    assert.match(await kubectl("get browsersessions"), new RegExp(`^${id} +default +Active +True`, "m"));
    const { address, podName } = await statusOf(id);
    const [ip, port] = address.split(":");
    assert(await reaches(FREE_POD, ip, port));
    assert(!(await reaches(first.podName, ip, port)));
    assert(!(await reaches("deploy/cloche-egress", ip, port)));

    await kubectl(`delete browsersession ${id}`);
    await gone(`pod/${podName}`);
  });

  it("a direct range opens its own addresses and ports, and no others", async (test) => {
    const { podName } = await readySession(SHARED);
    const [inside, outside] = [await ipOf("listed"), await ipOf("unlisted")];
    assert(!(await reaches(podName, inside, 8081)));
    test.after(() => applyPolicy("default"));
    await applyPolicy("default", { egress: { direct: [{ cidr: `${inside}/32`, ports: [8081] }] } });
    await eventually("the range to open", () => reaches(podName, inside, 8081));
    assert.match((await call(SHARED, "browser_navigate", { url: `http://${inside}:8081/` })).text, /"Witness"/);

    const unlisted = await connectionsTo("unlisted");
    assert.match(
      (await attempt(SHARED, "browser_navigate", { url: `http://${outside}:8081/` })).text,
      /^blocked_by_policy/,
    );
    assert(!(await reaches(podName, outside, 8081)));
    assert(!(await reaches(podName, inside, 8080)));
    assert.equal(await connectionsTo("unlisted"), unlisted);
  });

  const enforce = process.env.CLOCHE_ENFORCE?.split(" ") ?? [];
  const skip = enforce.length === 0 && "NOT RUN: it needs CLOCHE_ENFORCE";
  it("on a cluster that ignores NetworkPolicy nothing loads, until it applies it", { skip }, async (test) => {
    const before = await connectionsTo("listed");
    test.after(() => run([...enforce, "on"]));
    await run([...enforce, "off"]);
    await applySession("early", { startUrl: urlOf("listed") });
    const { podName } = await sessionSays("early", "NetworkPolicyNotEnforced");
    assert(await reaches(podName, await ipOf("unlisted"), 8080), "the cluster really ignores it");
    assert.match(
      (await attempt("early", "browser_navigate", { url: urlOf("listed") })).text,
      /NetworkPolicyNotEnforced/,
    );
    assert.equal(await connectionsTo("listed"), before);
    await kubectl("wait browserpolicy/default --for condition=Ready=false --timeout 6m");
    assert.match(await kubectl("get browserpolicy/default"), /NetworkPolicyNotEnforced/);

    await run([...enforce, "on"]);
    await kubectl("wait browserpolicy/default --for condition=Ready --timeout 6m");
    await sessionSays("early", "BrowserReady");
    assert.match((await call("early", "browser_snapshot")).text, /harvest/);
    assert(!(await reaches(podName, await ipOf("unlisted"), 8080)));
    await kubectl("delete browsersession early");
  });
}
