// Watching a session: its record, a hostile page, and a share link.

import assert from "node:assert/strict";
import { buffer } from "node:stream/consumers";
import { agent, button, details, eventually, gateway, link, look, newPage, page, recorded, sees, shows, signIn, spot, takeControl, visit } from "./stage.js";

const MARKUP = "<img src=x onerror=alert(1)>";
/** @param {string} name */
const openTab = (name) => page.getByRole("tab", { name }).click();
const nothingRan = async () => assert.equal(await page.locator("img[src=x]").count(), 0);

async function seesLogs() {
  await openTab("Console");
  await sees(`console ${MARKUP}`);
  await openTab("Network");
  await page.getByLabel("Only blocked requests").check();
  const requests = page.getByRole("list", { name: "Requests" }).filter({ visible: true });
  const shown = await requests.innerText();
  assert.match(shown, /blocked\s+GET http:\/\/localhost:\d+\/sink\/beacon\s.*egress.allow of policy "shop"/);
  assert.doesNotMatch(shown, /\/own\//);
  await nothingRan();
}

/** Runs in the share page, and sends what that page never would. */
async function actWithTheLink() {
  const { location } = globalThis;
  const socket = new WebSocket(`ws://${location.host}/share/live`, ["cloche.share", location.hash.slice(1)]);
  await new Promise((resolve, reject) => Object.assign(socket, { onmessage: resolve, onerror: reject }));
  const click = ["down", "up"].map((kind) => ({ type: "mouse", kind, x: 900, y: 600, clicks: 2 }));
  for (const input of [{ type: "take" }, ...click]) socket.send(JSON.stringify(input));
  socket.close();
  await new Promise((resolve) => Object.assign(socket, { onclose: resolve, onerror: null }));
}

/** @type {Record<string, () => Promise<void>>} */
export const scenes = {
  async hostile() {
    await page.goto(`${gateway}/ui/`);
    await signIn("operator");
    await sees("No session is running");
    await button("Open a session").click();
    await page.getByRole("option", { name: "a/shop" }).waitFor({ state: "attached" });
    await page.getByLabel("Address").fill(details[0]);
    await page.getByLabel("Name").fill(`name ${MARKUP}`);
    await page.getByLabel("Record a trace").check();
    await button("Open").click();
    await button(`title ${MARKUP}`).waitFor();
    const path = new URL(page.url()).pathname.replace("/ui", "");
    assert.equal((await agent(`${path}/actions/reload`, {})).http, 404);
    const owner = (/** @type {string} */ route, /** @type {object} */ body) => agent(route, body, "operator");

    assert.equal((await owner(`${path}/actions/click`, { selector: "#noise" })).http, 200);
    await seesLogs();
    await look("network");
    assert.equal((await owner(`${path}/actions/click`, { selector: "#next" })).http, 409);
    await button("Reject").click();
    await sees("It will never be sent");
    await owner(`${path}/actions/click`, { selector: "#alert" });
    await sees(`dialog ${MARKUP} \\u202e`);
    await nothingRan();
    await takeControl();
    await button("OK").click();
    await page.getByRole("alertdialog").waitFor({ state: "detached" });
    await button("Hand back").click();
    await sees("The agent has control");
    await owner(`${path}/takeover`, { reason: `reason ${MARKUP}` });
    await link("Sessions").click();
    for (const part of ["name", "title", "reason"]) await sees(`${part} ${MARKUP}`);
    await nothingRan();

    await link("Step in").click();
    await button("Close").click();
    await button("Close the session").click();
    await sees("This session has ended");
    await link("Sessions").click();
    await page.getByRole("link", { name: `name ${MARKUP}` }).click();
    await page.getByRole("list", { name: "Steps" }).getByRole("button", { name: "#noise" }).click();
    for (const name of [/^Before the step/, /^After the step/]) await page.getByRole("img", { name }).evaluate((image) => /** @type {HTMLImageElement} */ (image).decode());
    await look("timeline");
    await button("Replay").click();
    await page.locator("[aria-current=step]", { hasText: "#next" }).waitFor();
    await seesLogs();
    const [download] = await Promise.all([page.waitForEvent("download"), link("Download trace").click()]);
    assert.ok((await buffer(await download.createReadStream())).includes("trace.trace"));
    await page.goto(`${gateway}/ui/sessions/unknown`);
    await sees("No such session");
  },

  async share() {
    const [id, site] = details;
    await visit(id);
    await button("Share").click();
    await button("Make a link").click();
    const address = await page.getByLabel("The link").inputValue();
    await button("Revoke").waitFor();
    await look("share");
    await button("Done").click();

    const guest = await newPage();
    await guest.goto(address);
    await shows(guest.locator("canvas"), [40, 90, 200]);
    await look("shared", guest);
    assert.equal(await button("Take control", guest).count(), 0);
    await takeControl();
    await sees("has control", guest);
    await guest.mouse.dblclick(...(await spot(900, 600, guest)));
    await guest.evaluate(actWithTheLink);
    await page.mouse.click(...(await spot(900, 600)));
    await recorded(site, "pressed", true);

    await button("Share").click();
    await button("Revoke").click();
    await sees("This link no longer works", guest);
    await guest.reload();
    await sees("This link no longer works", guest);

    // A thumbnail's socket is open only while its card can be seen.
    let open = 0;
    page.on("websocket", (socket) => {
      open += 1;
      socket.on("close", () => (open -= 1));
    });
    await button("Done").click();
    await link("Sessions").click();
    await shows(page.locator(".thumbnail canvas"), [40, 90, 200]);
    assert.equal(open, 1);
    await page.setViewportSize({ width: 1200, height: 80 });
    await eventually("the thumbnail's socket closed", async () => open === 0);
  },
};
