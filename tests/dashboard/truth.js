// The dashboard does what was asked, once, and says what happened.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { agent, button, details, eventually, gateway, link, look, newPage, page, recorded, sees, spot, visit } from "./stage.js";

const [id, site] = details;
/** @type {(name: string, more: object) => Promise<any>} */
const tool = (name, more) => agent("/mcp/tools/call", { name: `browser_${name}`, arguments: { session_id: id, ...more } });
/** @type {(path: string) => Promise<any>} */
const get = async (path) => (await fetch(gateway + path, { headers: { authorization: "Bearer root" } })).json();

/** @param {string} url */
async function goTo(url) {
  await page.getByLabel("Address").fill(url);
  await page.keyboard.press("Enter");
}

/**
 * Keeps the gateway's answer back until the person has done something else.
 * @param {string} path
 * @param {() => Promise<unknown>} start
 * @param {() => Promise<unknown>} meanwhile
 */
async function slowly(path, start, meanwhile) {
  /** @type {Promise<import("playwright-core").Route>} */
  const asked = new Promise((resolve) => page.route(gateway + path, (route) => (route.request().method() === "POST" ? resolve(route) : route.continue())));
  await start();
  const route = await asked;
  await meanwhile();
  const [answer] = await Promise.all([page.waitForResponse((it) => it.request() === route.request()), route.continue()]);
  return answer.json();
}

/** @type {Record<string, () => Promise<void>>} */
export const scenes = {
  async takeover() {
    await visit(id);
    await button("Take control").dblclick({ delay: 300 });
    await sees("You have control");
    await button("Share").click();
    await button("Make a link").dblclick({ delay: 150 });
    const address = await page.getByLabel("The link").inputValue();
    assert.equal((await get(`/sessions/${id}/shares`)).length, 1);
    await button("Done").click();

    await page.mouse.click(...(await spot(100, 25)));
    assert.equal(await page.getByLabel("Answer").inputValue(), "blue");
    await button("OK").click();
    await recorded(site, "answer", "blue");

    await goTo(`${site}/file?name=a.bin&size=10`);
    await sees(/"a.bin" was not saved.*Downloads/);
    await goTo(details[2]);
    await sees("The page did not load");
    await look("not-loaded");
    await goTo(details[3]);
    await page.getByLabel("User name").fill("ada");
    await page.getByLabel("Password").fill("open-sesame-7");
    await look("challenge");
    await button("Sign in").click();
    await button("Inside").waitFor();

    const guest = await newPage();
    await guest.goto(address);
    await guest.locator("canvas.painted").waitFor();
    await button("Close").click();
    await button("Close the session").click();
    await sees("This session has ended", guest);
  },

  async refusals() {
    const here = `${site}/own/marmalade`;
    await tool("click", { target: "#beacons" });
    await tool("navigate", { url: "https://typed.test/" });
    await tool("tabs", { action: "new", url: "https://tab.test/" });
    await tool("click", { target: "#link" });
    await tool("navigate", { url: here });
    await tool("click", { target: "#late" });
    const hosts = async () => [...new Set((await get(`/audit/events?refused=true&session_id=${id}`)).map((/** @type {any} */ it) => it.details.host))].sort();
    await eventually("the late request was refused", async () => (await hosts()).includes("late.test"));
    assert.deepEqual(await hosts(), ["fetch.test", "image.test", "late.test", "link.test", "socket.test", "tab.test", "typed.test"]);

    await visit(id);
    const steps = page.getByRole("list", { name: "Steps" });
    await steps.getByRole("button", { name: /3 blocked.*button "Beacons"/ }).waitFor();
    await steps.getByRole("button", { name: /1 blocked.*button "Late"/ }).waitFor();
    await look("marked");
    await page.getByRole("tab", { name: "Network" }).click();
    await page.getByLabel("Only blocked requests").check();
    await sees("http://image.test/a.png");
    await button("Suspend").click();
    await button("Resume").click();
    await button("Suspend").waitFor();
    await page.reload();
    await page.getByRole("tab", { name: "Network" }).click();
    for (const host of ["image.test", "fetch.test", "late.test"]) await page.getByRole("tabpanel", { name: "Network" }).getByText(host).first().waitFor();

    const newest = async () => (await get("/audit/events?identity=operator&limit=1"))[0].id;
    await page.waitForResponse(`${gateway}/sessions`);
    const before = await newest();
    await page.waitForResponse(`${gateway}/sessions`);
    assert.equal(await newest(), before, "polling leaves no events");

    await link("Policies").click();
    await sees("typed.test");
    await look("policies");
    await link("Every refusal").click();
    assert.equal(await page.getByLabel("Policy").inputValue(), "a/shop");
    await sees("tab.test");
    await look("refusals");
    const [{ timestamp }] = await get("/audit/events?refused=true&action=browser_tabs");
    const minute = await page.evaluate((at) => new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 16), Date.parse(timestamp));
    for (const name of ["From", "Until"]) await page.getByLabel(name).fill(minute);
    await page.getByLabel("Who").fill("agent");
    await button("Apply").click();
    await sees("tab.test");
    assert.equal(await page.getByLabel("Until").inputValue(), minute);
    await page.getByLabel("Action").fill("browser_tabs");
    const [download] = await Promise.all([page.waitForEvent("download"), link("Export").click()]);
    assert.equal(JSON.parse(await text(await download.createReadStream())).details.host, "tab.test");
  },

  async staying() {
    await visit(id);
    const fork = await slowly(`/sessions/${id}/fork`, () => button("Fork").click(), () => link("Profiles").click());

    await button("Import").click();
    await page.getByRole("option").waitFor({ state: "attached" });
    const pick = (/** @type {string} */ name) => page.getByLabel("File", { exact: true }).setInputFiles({ name, mimeType: "application/json", buffer: Buffer.from('{"cookies": []}') });
    await pick("shop-first.json");
    await pick("shop-second.json");
    await button("Import the file").click();
    await page.getByRole("article", { name: "shop-second" }).waitFor();
    const saved = async () => (await get("/auth-profiles"))[0].auth_state.last_modified;
    const first = await saved();
    await button("Import").click();
    await page.getByRole("option").waitFor({ state: "attached" });
    await pick("shop-second.json");
    await button("Import the file").click();
    await page.getByLabel("Replace shop-second").check();
    assert.equal(await saved(), first);
    await button("Import the file").click();
    await eventually("it was replaced", async () => (await saved()) !== first);

    await link("Sessions").click();
    await button("Open a session").click();
    await page.getByRole("option", { name: "a/shop" }).waitFor({ state: "attached" });
    const unwanted = await slowly("/sessions", () => button("Open").click(), () => button("Cancel").click());
    await eventually("the unwanted session was closed", async () => (await get(`/sessions/${unwanted.id}`)).status === "closed");
    assert.equal(page.url(), `${gateway}/ui/`);

    await page.goto(`${gateway}/ui/sessions/${fork.id}`);
    await link(id).click();
    await button("Save login").click();
    await page.getByLabel("Profile name").fill("shop-part");
    await button("Save").click();
    await sees("but it may not be whole");
    await page.getByRole("list", { name: "Notices" }).waitFor();
    await look("partly-saved");

    // As another tab does, with the cookie that they share.
    await page.route(`${gateway}/{approvals?*,sessions,sessions/${id},sessions/${id}/timeline*,sessions/${id}/logs}`, (route) => route.abort());
    await page.evaluate(() => fetch("/ui/auth/session", { method: "POST", body: '{"token": "admin"}' }));
    await button("Suspend").click();
    await sees("token:admin");
    assert.equal((await get(`/sessions/${id}`)).status, "active");
  },
};
