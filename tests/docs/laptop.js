// A gateway with real browsers, and stand-ins on loopback for the hosts that the examples name.

import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";

import { stringify } from "yaml";

import { read } from "./pages.js";
import { DEADLINE, endings, folder, shared, start } from "./programs.js";

export const TOKEN = "the-token-of-the-examples";
export const KEY = "the-key-and-the-webhook-secret-of-the-examples";

const HOME = `<a href="/">More</a><input id="file" type="file">
<form method="post" action="/sink/save"><button id="save">Save</button></form>`;
const LOOK_ALIKE = ["common", "x"].map((name) => read(`crates/e2e/tests/gateway/sites/pages/${name}.html`)).join("");
const ANSWER = {
  id: "1",
  model: "stand-in",
  choices: [{ index: 0, finish_reason: "stop", message: { role: "assistant", content: "It costs 3.50." } }],
};

/** Emits `delivery`, with the headers and the body of each webhook. */
export const webhooks = new EventEmitter();

/** Plays a model's API, a webhook's receiver, and X. */
async function outside() {
  const server = createServer(async (request, response) => {
    const body = await text(request);
    if (request.url === "/hook") webhooks.emit("delivery", request.headers, body);
    const isModel = request.url?.startsWith("/v1/");
    response.setHeader("content-type", isModel ? "application/json" : "text/html");
    response.end(isModel ? JSON.stringify(ANSWER) : LOOK_ALIKE);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  endings.push(async () => server.close().closeAllConnections());
  return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
}

/** @param {number[]} ports */
function policies(ports) {
  const hosts = ["127.0.0.1"];
  const stringData = {
    "shop-password": "fixture-password-7391",
    x: "the-password-of-ada",
    "x-seed": "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ",
  };
  const secrets = Object.keys(stringData).map((name) => ({ name, secretKeyRef: { name: "x", key: name }, hosts }));
  const policy = (/** @type {string} */ name, /** @type {string} */ mode) => ({
    apiVersion: "cloche.dev/v1alpha1",
    kind: "BrowserPolicy",
    metadata: { name },
    spec: {
      egress: { allow: [{ host: hosts[0], ports }], privateRanges: ["127.0.0.1/32"] },
      actions: { mode, grants: ["Uploads", "RawCdp"] },
      secrets,
      authProfiles: ["*"],
      proxyPersonas: ["*"],
    },
  });
  const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "x" }, stringData };
  return [policy("default", "Confirm"), policy("shop", "Allow"), secret].map((it) => stringify(it)).join("---\n");
}

/**
 * Gives the address of a new gateway.
 *
 * @param {string[]} args
 * @param {import("./programs.js").Options} options
 */
export function serve(args, { cwd = folder(), env } = {}) {
  const command = ["cloche", "serve", "--listen=127.0.0.1:0", "--data-dir=data", ...args];
  return start(command, /listening on (http\S+)/, { cwd, env });
}

/** Ends the browsers that an example has left. */
export let closeSessions = async () => {};

export const laptop = shared(async () => {
  const site = await start(["python3", "-B", "tests/site/server.py", "0"], /^(http:\S+?)\/?$/);
  await fetch(`${site}/own/home`, { method: "PUT", body: HOME });
  const other = await outside();
  const home = folder({
    policies: policies([site, other].map((url) => Number(new URL(url).port))),
    "x.yaml": stringify({ url: other, hosts: ["127.0.0.1"] }),
    key: KEY,
  });
  const args = ["--policy=policies", "--sites-dir=.", "--encryption-key-file=key"];
  const env = {
    CLOCHE_OPERATOR_TOKEN: TOKEN,
    CLOCHE_APPROVAL_WEBHOOK_URL: `${other}/hook`,
    CLOCHE_APPROVAL_WEBHOOK_SECRET: KEY,
    OPENAI_BASE_URL: `${other}/v1`,
    ANTHROPIC_BASE_URL: other,
    ANTHROPIC_API_KEY: "a-key",
  };
  const gateway = await serve(args, { cwd: home, env });

  /**
   * @param {string} line such as `GET /sessions`
   * @param {unknown} [body]
   * @returns {Promise<any>}
   */
  async function rest(line, body) {
    const [method, path] = line.split(" ");
    const signal = AbortSignal.timeout(DEADLINE);
    return (await fetch(gateway + path, { method, body: JSON.stringify(body), signal })).json();
  }

  closeSessions = async () => {
    for (const { id, live } of await rest("GET /sessions")) if (live) await rest(`DELETE /sessions/${id}`);
  };

  return {
    gateway,
    site,
    other,
    data: join(home, "data"),
    rest,
    /** Opens a session, on the page that stands for example.com unless told. */
    async open(settings = {}) {
      const session = await rest("POST /sessions", { start_url: `${site}/own/home`, ...settings });
      return /** @type {string} */ (session.id ?? assert.fail(JSON.stringify(session)));
    },
    /** An example, with the stand-ins' addresses. */
    moved: (/** @type {string} */ example) =>
      example
        .replace(/(localhost|127\.0\.0\.1):8000/g, new URL(gateway).host)
        .replace(/https:\/\/(shop\.)?example\.com\/(?=")/g, `${site}/own/home`)
        .replace(/https:\/\/(shop\.)?example\.com/g, site)
        .replaceAll("http://proxy.example.com:8080", other),
  };
});
