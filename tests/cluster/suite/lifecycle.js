import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { it } from "node:test";

import { gone, kubectl, shell } from "./cluster.js";
import { attempt, call, gateway, restJson } from "./gateway.js";
import {
  SHARED,
  applyPolicy,
  applySession,
  connectionsTo,
  hostOf,
  readySession,
  sessionSays,
  shopEvents,
  statusOf,
  urlOf,
} from "./fixtures.js";

export function lifecycleCases() {
  it("an MCP client logs in and adds product 137 to the cart, in a session from kubectl", async () => {
    await applySession(SHARED);
    await kubectl(`wait browsersession/${SHARED} --for condition=Ready --timeout 6m`);
    const run = randomUUID();
    await call(SHARED, "browser_navigate", { url: `${urlOf("shop")}/login?run=${run}` });
    await call(SHARED, "browser_type", { target: "[name=user]", text: "ada" });
    await call(SHARED, "browser_type", { target: "[name=password]", text: "fixture-password-7391", submit: true });
    await call(SHARED, "browser_click", { target: "li:nth-child(137) button" });
    assert.deepEqual(await shopEvents(run), { login: ["ada"], cart: [137] });
    assert.equal((await statusOf(SHARED)).sandbox, "Pod");
  });

  it("the gateway wants its token, and answers to its Service's name and no other", async () => {
    const { url, headers } = await gateway();
    assert.equal((await fetch(`${url}/sessions`)).status, 401);
    const statusFor = async (/** @type {string} */ host) => {
      const request = `GET /sessions HTTP/1.1\r\nHost: ${host}\r\nAuthorization: ${headers.Authorization}\r\n\r\n`;
      const script = `exec 3<>/dev/tcp/cloche-gateway/8000; printf %s '${request}' >&3; head -n 1 <&3`;
      return (await shell("deploy/cloche-controller", script)).split(" ")[1];
    };
    assert.equal(await statusFor("cloche-gateway.cloche-test.svc:8000"), "200");
    assert.equal(await statusFor("rebound.example"), "403");
  });

  it("a session from REST shows in kubectl, follows its policy's edits, and ends with it", async () => {
    await applyPolicy("edited");
    await kubectl("wait browserpolicy/edited --for condition=Ready --timeout 6m");
    const { id, title } = await restJson("POST", "/sessions", { policy: "edited", start_url: urlOf("listed") });
    assert.equal(title, "Witness");
    assert.match(await kubectl("get browsersessions"), new RegExp(`^${id} +edited +Active +True`, "m"));

    await applyPolicy("edited", { egress: { allow: [{ host: hostOf("unlisted"), ports: [8080] }] } });
    await kubectl(`wait browsersession/${id} --for jsonpath={.status.policyGeneration}=2 --timeout 6m`);
    const [listed, unlisted] = [await connectionsTo("listed"), await connectionsTo("unlisted")];
    const embed = `${urlOf("unlisted")}/embed?url=${urlOf("listed")}`;
    await call(id, "browser_navigate", { url: embed });
    assert.equal(await connectionsTo("listed"), listed);
    assert((await connectionsTo("unlisted")) > unlisted);

    const { podName } = await statusOf(id);
    await kubectl("delete browserpolicy edited");
    await gone(`browsersession/${id}`, `pod/${podName}`, "networkpolicy/cloche-policy-edited");
    assert.match((await attempt(id, "browser_snapshot")).text, /^session_not_found/);
    assert.equal((await restJson("GET", `/sessions/${id}`)).reason, "its BrowserPolicy was deleted");
  });

  it("a session whose ttl runs out leaves nothing behind", async () => {
    await applySession("brief", { ttl: "40s" });
    await kubectl("wait browsersession/brief --for jsonpath={.status.podUid} --timeout 6m");
    const { podName } = await statusOf("brief");
    await gone("browsersession/brief", `pod/${podName}`);
    assert.match(await kubectl("events --for browsersession/brief"), /Expired/);
  });

  it("a pod that runs out of memory fails its session with that reason", async () => {
    await applyPolicy("tiny", { pod: { resources: { limits: { memory: "24Mi" } } } });
    await applySession("starved", { policy: "tiny" });
    await gone(`pod/${(await sessionSays("starved", "OutOfMemory")).podName}`);
  });

  it("with Chromium's own sandbox a page loads, and Chromium's death fails the session", async () => {
    await applyPolicy("sandboxed", { pod: { sandbox: "Chromium" } });
    const { podName, sandbox } = await readySession("sandboxed", { policy: "sandboxed" });
    assert.equal(sandbox, "Chromium");
    await call("sandboxed", "browser_navigate", { url: urlOf("listed") });
    assert.match((await restJson("GET", "/sessions/sandboxed/observe")).ocr.text_excerpt, /harvest/);
    const pidsByNamespace = await shell(podName, "grep -h ^NSpid /proc/[0-9]*/status 2>/dev/null; true");
    assert.match(pidsByNamespace, /^NSpid:\s+\d+\t\d+/m, "renderers have a PID namespace of their own");

    // The pod ends under this command, so it may not get to report success.
    const chromium = "grep -l '^chromium' /proc/[0-9]*/comm | cut -d/ -f3";
    await shell(podName, `kill -KILL $(${chromium})`).catch(() => {});
    assert.match((await sessionSays("sandboxed", "BrowserExited")).message, /Chromium/);
    await gone(`pod/${podName}`);
  });
}
