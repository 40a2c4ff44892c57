// The main job, through the generated types. Arguments: GATEWAY_URL OPERATOR_TOKEN SITE_URL RUN

import assert from "node:assert/strict";

import createClient from "openapi-fetch";

import type { paths } from "./api.js";

const [baseUrl, token, site, run] = process.argv.slice(2);
const agent = createClient<paths>({ baseUrl });
const operator = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${token}` } });

async function succeeded<T>(call: Promise<{ data?: T; error?: unknown }>): Promise<T> {
  const { data, error } = await call;
  return data ?? assert.fail(JSON.stringify(error));
}

const { id } = await succeeded(agent.POST("/sessions", { body: { start_url: `${site}/login?run=${run}` } }));
const params = { path: { id } };

async function clickAndApprove(selector: string, event: string): Promise<void> {
  const { data, error } = await agent.POST("/sessions/{id}/actions/click", { params, body: { selector } });
  assert(error?.error.code === "approval_required" && error.approval, JSON.stringify(data ?? error));
  const { events } = await (await fetch(`${site}/outcomes?run=${run}`)).json();
  assert(!(event in events));
  const approval = { params: { path: { id: error.approval.id } } };
  await succeeded(operator.POST("/approvals/{id}/approve", approval));
  const sent = await succeeded(agent.POST("/approvals/{id}/execute", approval));
  assert(sent.approval.outcome?.state === "sent", JSON.stringify(sent));
}

for (const [field, text] of Object.entries({ user: "ada", password: "fixture-password-7391" })) {
  await succeeded(agent.POST("/sessions/{id}/actions/type", { params, body: { selector: `[name=${field}]`, text } }));
}
await clickAndApprove("button", "login");
await clickAndApprove("li:nth-child(137) button", "cart");

// @ts-expect-error The types are not so loose that anything passes.
const wrong = await agent.POST("/sessions/{id}/actions/type", { params, body: { text: 1 } });
assert.equal(wrong.error?.error.code, "invalid_argument");

await succeeded(agent.DELETE("/sessions/{id}", { params }));
