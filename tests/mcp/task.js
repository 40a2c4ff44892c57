// Logs in to the test site and adds product 137 to the cart, through an official TypeScript SDK.
//
//   node task.js REVISION SITE_URL GATEWAY_URL        Streamable HTTP, with CLOCHE_TOKEN if it is set
//   node task.js REVISION SITE_URL COMMAND [ARG]...   stdio
//
// Prints what it used as JSON. Only the site can tell whether the task was done.

import assert from "node:assert/strict";

import { connect } from "./connect.js";

const [revision, site, ...server] = process.argv.slice(2);
const overHttp = /^https?:/.test(server[0]);

const client = await connect(revision, server);
const used = { calls: 0, bytes: 0, tools: (await client.listTools()).tools.length };
/** @type {{session_id?: string}} */
const session = {};

/**
 * @param {string} name
 * @param {Record<string, unknown>} input
 * @returns {Promise<string>}
 */
async function call(name, input) {
  const result = await client.callTool({ name, arguments: { ...input, ...session } });
  const [{ text }] = /** @type {{text: string}[]} */ (result.content);
  assert(!result.isError, `${name}: ${text}`);
  used.calls += 1;
  used.bytes += Buffer.byteLength(text);
  return text;
}

/**
 * @param {string} text
 * @param {string} start what the element's line begins with
 */
function refOf(text, start) {
  const line = text.split("\n").find((line) => line.includes(start));
  return line?.match(/\[ref=([^\]]+)\]/)?.[1] ?? assert.fail(`no ${start} in:\n${text}`);
}

try {
  const login = await call("browser_navigate", { url: new URL("/login", site).href });
  if (overHttp && revision !== "2025-11-25") {
    session.session_id = login.match(/^Session: (\S+)/m)?.[1] ?? assert.fail(login);
  }
  await call("browser_type", { target: refOf(login, 'textbox "Username"'), text: "ada" });
  await call("browser_type", { target: refOf(login, '"Password" '), text: "fixture-password-7391" });
  await call("browser_click", { element: "The button", target: refOf(login, 'button "Sign in"') });
  const product = await call("browser_find", { text: "Product 137" });
  assert.match(await call("browser_click", { target: refOf(product, 'button "Add to cart"') }), /Added Product 137/);
  console.log(JSON.stringify(used));
} finally {
  await client.close();
}
