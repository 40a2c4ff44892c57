// A person at the dashboard, in Chromium. The gateway's tests set the stage and check the outcome.
//
//   node person.js SCENE GATEWAY_URL [DETAIL]...
//
// With PICTURES set to a folder, it saves what the person sees: light, dark and on a phone.

import assert from "node:assert/strict";
import { scenes as approvals } from "./approvals.js";
import { scenes as deciding } from "./deciding.js";
import { scenes as input } from "./input.js";
import { scenes as jobs } from "./jobs.js";
import { scenes as logins } from "./logins.js";
import { scenes as sessions } from "./sessions.js";
import { browser, faults, look, page, scene } from "./stage.js";
import { scenes as truth } from "./truth.js";

try {
  await { ...approvals, ...deciding, ...input, ...jobs, ...logins, ...sessions, ...truth }[scene]();
  assert.deepEqual(faults, []);
} catch (error) {
  console.error(faults, await page.locator("body").innerText());
  if (process.env.PICTURES) await look(`${scene}-failed`);
  throw error;
} finally {
  await browser.close();
}
