// Connects one of the official TypeScript SDKs: version 1 speaks 2025-11-25, and version 2 is pinned
// to 2026-07-28.

import * as current from "@modelcontextprotocol/client";
import * as currentStdio from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

/** @typedef {{action: "accept" | "decline" | "cancel", content?: Record<string, string>}} Answer */

/**
 * @param {string} revision
 * @param {string[]} command a gateway's URL, called with CLOCHE_TOKEN if it is set, or a program on stdio
 * @param {(message: string) => Answer} [user] answers elicitation. Without it, the client has none
 */
export async function connect(revision, [server, ...args], user) {
  const token = process.env.CLOCHE_TOKEN;
  const overHttp = /^https?:/.test(server);
  const http = { requestInit: { headers: new Headers(token ? { Authorization: `Bearer ${token}` } : {}) } };
  const stdio = { command: server, args, env: /** @type {Record<string, string>} */ (process.env) };
  const identity = { name: "cloche-test", version: "1" };
  const capabilities = user ? { elicitation: { form: {} } } : {};

  if (revision === "2025-11-25") {
    const client = new Client(identity, { capabilities });
    if (user) client.setRequestHandler(ElicitRequestSchema, ({ params }) => user(params.message));
    await client.connect(
      overHttp ? new StreamableHTTPClientTransport(new URL(server), http) : new StdioClientTransport(stdio),
    );
    return client;
  }
  const client = new current.Client(identity, { capabilities, versionNegotiation: { mode: { pin: revision } } });
  if (user) client.setRequestHandler("elicitation/create", ({ params }) => user(params.message));
  await client.connect(
    overHttp
      ? new current.StreamableHTTPClientTransport(new URL(server), http)
      : new currentStdio.StdioClientTransport(stdio),
  );
  return client;
}
