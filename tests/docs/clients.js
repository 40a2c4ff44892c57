// Examples of a gateway's callers: set-ups of MCP clients, arguments, answers and scripts.

import assert from "node:assert/strict";
import { once } from "node:events";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { KEY, laptop, serve, TOKEN, webhooks } from "./laptop.js";
import { DEADLINE, eventually, folder, run, VARIABLES } from "./programs.js";

/**
 * Connects as an application would with this set-up, and opens a page.
 *
 * @param {import("./pages.js").Block} block
 */
async function setUp({ text }) {
  const { site, moved } = await laptop();
  const { host } = new URL(site);
  const remote = "https://cloche.example.com";
  if (text.includes(remote)) text = text.replace(remote, await serve([`--allow=${host}`, `--token=${TOKEN}`]));
  text = text.replace("/path/to/", "").replace('"example.com"', `"${host}"`).replace("${env:CLOCHE_TOKEN}", TOKEN);
  const { mcpServers, servers } = JSON.parse(moved(text));
  const { command, args, url, headers } = (mcpServers ?? servers).cloche;
  assert(command || new URL(url).hostname === "127.0.0.1", `${url} has no stand-in`);

  const client = new Client({ name: "cloche-test", version: "1" });
  const transport = command
    ? new StdioClientTransport({ command, args, env: { ...VARIABLES, HOME: folder() }, stderr: "ignore" })
    : new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
  try {
    await client.connect(transport, { timeout: DEADLINE });
    const call = { name: "browser_navigate", arguments: { url: `${site}/login` } };
    assert.match(JSON.stringify(await client.callTool(call, undefined, { timeout: DEADLINE })), /Username/);
  } finally {
    await client.close();
  }
}

/**
 * The names of an answer's fields, at every depth.
 *
 * @param {unknown} value
 */
const shape = (value) => JSON.parse(JSON.stringify(value), (_, it) => (it && typeof it === "object" ? it : null));

/**
 * @param {string} holds
 * @param {string} request
 * @returns {import("./pages.js").Claim}
 */
const answerTo = (holds, request) => ({
  language: "json",
  holds,
  check: async ({ text }) => assert.deepEqual(shape(JSON.parse(text)), shape(await (await laptop()).rest(request))),
});

/** @type {import("./pages.js").Claim[]} */
export const CLIENTS = [
  { language: "json", holds: '"mcpServers"', check: setUp },
  { language: "json", holds: '"servers"', check: setUp },
  answerTo('"error"', "GET /sessions/none"),
  answerTo('"api_url"', "GET /remote-access"),
  {
    language: "json",
    holds: '"steps"',
    async check({ text }) {
      const { rest, open, moved } = await laptop();
      const batch = { session_id: await open({ policy: "shop" }), ...JSON.parse(moved(text)) };
      const { content, isError } = await rest("POST /mcp/tools/call", { name: "browser_batch", arguments: batch });
      assert(!isError && content[0].text.includes("Add to cart"), content[0].text);
    },
  },
  {
    language: "js",
    holds: "connectOverCDP",
    async check({ text }) {
      const { moved, rest } = await laptop();
      const count = async () => (await rest("GET /audit/events?event_type=session&status=opened")).length;
      const before = await count();
      const input = `import { chromium } from "playwright-core";
        import puppeteer from "puppeteer-core";
        const token = "${TOKEN}";
        ${moved(text)}
        process.exit();`;
      await run(["node", "--input-type=module"], { input });
      await eventually(async () => (await count()) >= before + 2);
    },
  },
  {
    language: "python",
    holds: "X-Cloche-Signature",
    async check({ text }) {
      const { rest, open } = await laptop();
      const id = await open();
      const delivery = once(webhooks, "delivery", { signal: AbortSignal.timeout(DEADLINE) });
      await rest(`POST /sessions/${id}/actions/click`, { selector: "#save" });
      const [headers, body] = await delivery;
      const script = `import hmac, json, sys
headers = {name.title(): value for name, value in json.loads(sys.argv[1]).items()}
secret, body = sys.argv[2].encode(), sys.stdin.buffer.read()
${text}`;
      const verify = ["python3", "-c", script, JSON.stringify(headers), KEY];
      await run(verify, { input: body });
      await assert.rejects(run(verify, { input: `${body} ` }), /AssertionError/);
    },
  },
];
