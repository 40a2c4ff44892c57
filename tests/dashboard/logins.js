// Logging in for an agent, and keeping that login.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { buffer } from "node:stream/consumers";
import { agent, arrivesAt, button, details, eventually, gateway, link, look, page, sees, signIn, spot, takeControl } from "./stage.js";

const PASSWORD = "fixture-password-7391";
const code = () => execFileSync("python3", ["-Bc", "import server; print(server.totp_codes()[2])"], { cwd: new URL("../site", import.meta.url), encoding: "utf8" }).trim();

/** @param {number} top Of a line of the page, as the live view shows it. */
const hasInk = (top) =>
  page.locator(".screen > canvas").evaluate((it, top) => /** @type {HTMLCanvasElement} */ (it).getContext("2d")?.getImageData(24, top, 80, 14).data.some((part) => part < 128), top);

/** With control, on the test site's `/two-step`. */
async function logIn() {
  await page.mouse.click(...(await spot(160, 91)));
  await page.keyboard.type("ada");
  await page.keyboard.press("Tab");
  await page.keyboard.type(PASSWORD);
  await look("takeover");
  await page.keyboard.press("Enter");
  await arrivesAt("/two-step/code");
  await eventually("the form with one field was shown", async () => (await hasInk(110)) && !(await hasInk(142)));
  await page.mouse.click(...(await spot(160, 91)));
  await page.keyboard.type(code());
  await page.keyboard.press("Enter");
  await arrivesAt("/members");
}

async function handBack() {
  await page.keyboard.press("Shift+Escape");
  assert.ok(await button("Hand back").evaluate((it) => it.matches(":focus")));
  await page.keyboard.press("Enter");
  await sees("The agent has control");
}

/** @type {Record<string, () => Promise<void>>} */
export const scenes = {
  async login() {
    const takeover = `/sessions/${details[0]}/takeover`;
    await page.goto(`${gateway}/ui/`);
    await signIn("operator");
    await agent(takeover, { reason: "Please log in to the members' area." });
    await sees("asks for a person: Please log in");
    await page.locator(".thumbnail .painted").waitFor();
    await look("sessions");
    await link("Step in").click();
    await sees("The agent asks for a person: Please log in");
    await takeControl();

    let isHandedBack = false;
    const waiting = eventually("the agent got the session back", async () => (isHandedBack = (await agent(takeover, { timeout: 45 })).status === "handed_back"));
    assert.equal((await agent(`/sessions/${details[0]}/actions/reload`, {})).error.code, "human_in_control");
    await logIn();
    assert.equal(isHandedBack, false);
    await handBack();
    await waiting;

    await button("Save login").click();
    await page.getByLabel("Profile name").fill("members");
    await look("save");
    await page.keyboard.press("Enter");
    await link("See the profiles").click();
    await page.getByText("What it holds").click();
    await sees("1, of 127.0.0.1");
    await look("profiles");
  },

  async profiles() {
    await page.goto(`${gateway}/ui/profiles`);
    await signIn("operator");
    const [download] = await Promise.all([page.waitForEvent("download"), link("Export").click()]);
    const exported = await buffer(await download.createReadStream());
    assert.equal(JSON.parse(String(exported)).cookies[0].name, "visit");
    await button("Delete").click();
    await button("Delete the profile").click();
    await sees("No profiles yet");

    await button("Import").click();
    await page.getByRole("option").waitFor({ state: "attached" });
    for (const content of [Buffer.from("not JSON"), exported]) {
      await page.getByLabel("File", { exact: true }).setInputFiles({ name: "copy.json", mimeType: "application/json", buffer: content });
      await button("Import the file").click();
      await (content === exported ? page.getByRole("article", { name: "copy" }) : page.getByRole("alert")).waitFor();
    }
    await button("Open a session").click();
    await page.getByRole("option", { name: "copy" }).waitFor({ state: "attached" });
    await page.getByLabel("Address").fill(`${details[0]}/members`);
    await look("open");
    await button("Open").click();
    await button("Welcome, ada").waitFor();

    const first = page.url();
    await button("Suspend").click();
    await sees("This session is suspended");
    await look("suspended");
    await button("Resume").click();
    await button("Welcome, ada").waitFor();
    await button("Fork").click();
    await page.waitForURL((url) => url.href !== first);
    await button("Welcome, ada").waitFor();
  },

  async walkthrough() {
    await page.goto(details[0]);
    await button("Sign out").waitFor();
    await page.goto(details[1].replace("127.0.0.1", "localhost"));
    await page.getByRole("link", { name: "Open this page at 127.0.0.1" }).click();
    await takeControl();
    await logIn();
    await handBack();
  },
};
