// The gateway through a port-forward, by the official MCP client and by REST.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { NAMESPACE, PATIENCE_MS, eventually, get, list } from "./cluster.js";

/** @type {Awaited<ReturnType<typeof connect>> | undefined} */
let connection;

/** @param {"token" | "operator-token" | "admin-token"} [key] the first is the agent's */
export async function bearerToken(key = "token") {
  return atob((await get("secret/cloche-keys")).data[key]);
}

async function connect() {
  const pod = await eventually("no gateway to be on its way out", async () => {
    const pods = await list("pods -l app.kubernetes.io/component=gateway");
    return pods.every(({ metadata }) => !metadata.deletionTimestamp) && pods[0]?.metadata.name;
  });
  const forward = spawn("kubectl", ["port-forward", "-n", NAMESPACE, pod, ":8000"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const port = await new Promise((resolve, reject) => {
    forward.stdout.on("data", (line) => resolve(/127\.0\.0\.1:(\d+)/.exec(line)?.[1]));
    forward.on("exit", () => reject(new Error("kubectl port-forward has ended")));
  });
  process.on("exit", () => forward.kill());
  const [url, headers] = [`http://127.0.0.1:${port}`, { Authorization: `Bearer ${await bearerToken()}` }];
  const client = new Client({ name: "cloche-cluster-suite", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit: { headers } }));
  return { forward, url, headers, client };
}

export async function gateway() {
  return (connection ??= await connect());
}

export async function disconnect() {
  await connection?.client.close();
  connection?.forward.kill();
  connection = undefined;
}

/**
 * @param {string | undefined} session none: the connection's own
 * @param {string} name
 * @param {Record<string, unknown>} [input]
 */
export async function attempt(session, name, input) {
  const { client } = await gateway();
  const request = { name, arguments: { ...input, session_id: session } };
  const result = await client.callTool(request, undefined, { timeout: PATIENCE_MS });
  const content = /** @type {{text?: string, data?: string}[]} */ (result.content);
  return {
    failed: Boolean(result.isError),
    text: content.map((part) => part.text ?? "").join(""),
    image: content.find((part) => part.data)?.data,
  };
}

/** Like `attempt`, for a call that must succeed. @type {typeof attempt} */
export async function call(session, name, input) {
  const result = await attempt(session, name, input);
  assert(!result.failed, `${name}: ${result.text}`);
  return result;
}

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 */
export async function rest(method, path, body) {
  const { url, headers } = await gateway();
  const init = { method, headers: { ...headers, "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(new URL(path, url), init);
  if (!response.ok) assert.fail(`${method} ${path}: ${response.status} ${await response.text()}`);
  return response;
}

/**
 * A request with another token, which may fail.
 * @param {string} token
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<{status: number, body: any}>}
 */
export async function restAs(token, method, path, body) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const response = await fetch(new URL(path, (await gateway()).url), { method, headers, body: JSON.stringify(body) });
  return { status: response.status, body: await response.json() };
}

/** @type {(...request: Parameters<typeof rest>) => Promise<any>} */
export const restJson = async (...request) => (await rest(...request)).json();
