// Clicks the buttons of a page whose writes are held, with a user who answers each question.
//
//   node approve.js REVISION PAGE_URL GATEWAY_URL | COMMAND [ARG]...
//
// Prints the questions and the results as JSON. Only the site can tell what was sent.

import { connect } from "./connect.js";

const [revision, page, ...server] = process.argv.slice(2);

/** @type {[string, import("./connect.js").Answer][]} */
const clicks = [
  ["#other", { action: "decline" }],
  ["#twice", { action: "accept", content: { decision: "approve" } }],
  ["#save", { action: "accept", content: { decision: "approve", scope: "session" } }],
  ["#save", { action: "decline" }],
  ["#other", { action: "cancel" }],
  // What a client sends that accepts by itself, with no person.
  ["#pay", { action: "accept", content: {} }],
];
/** @type {string[]} */
const questions = [];
/** @type {string[]} */
const results = [];

const client = await connect(revision, server, (message) => {
  questions.push(message);
  return clicks[results.length][1];
});

/**
 * @param {string} name
 * @param {Record<string, unknown>} input
 */
async function call(name, input) {
  const result = await client.callTool({ name, arguments: input });
  return /** @type {{text: string}[]} */ (result.content)[0].text;
}

try {
  const session_id = (await call("browser_navigate", { url: page })).match(/^Session: (\S+)/m)?.[1];
  for (const [target] of clicks) {
    results.push(await call("browser_click", { target, session_id }));
  }
  console.log(JSON.stringify({ questions, results }));
} finally {
  await client.close();
}
