// Every kind of input, through the live view and through noVNC, on the page in controls.html.

import assert from "node:assert/strict";
import { PHONE, arrivesAt, button, details, eventually, look, newPage, page, recorded, sees, shows, spot, takeControl, visit } from "./stage.js";

const [id, site] = details;
const BLUE = [40, 90, 200];
/** @type {(name: string, value: unknown) => Promise<void>} */
const reached = (name, value) => recorded(site, name, value);
/** @param {number} row */
const clickRow = async (row) => page.mouse.click(...(await spot(100, row * 50 + 25)));

async function keys() {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await clickRow(0);
  await page.keyboard.type("wrong");
  await page.keyboard.press("Control+a");
  await page.keyboard.type("Ab!x");
  await page.keyboard.press("Backspace");
  const inputMethod = await page.context().newCDPSession(page);
  await inputMethod.send("Input.imeSetComposition", { text: "ni", selectionStart: 2, selectionEnd: 2 });
  await inputMethod.send("Input.insertText", { text: "你" });
  await page.evaluate("navigator.clipboard.writeText(' pasted')");
  await page.keyboard.press("Control+v");
  await page.keyboard.press("Enter");
  await reached("note", "Ab!你 pasted");
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Control+c");
  await eventually("the text was copied", async () => (await page.evaluate("navigator.clipboard.readText()")) === "Ab!你 pasted");
  await page.keyboard.press("Control+k");
  await reached("shortcut", "k");
}

async function whatFramesLeaveOut() {
  await clickRow(1);
  await page.getByLabel("Answer").fill("blue");
  await look("dialog");
  await button("OK").click();
  await reached("answer", "blue");

  await clickRow(2);
  const buffer = Buffer.concat([Buffer.alloc(900_000, 255), Buffer.from("end")]);
  await page.getByLabel("File", { exact: true }).setInputFiles({ name: "report.bin", mimeType: "application/octet-stream", buffer });
  await reached("file", "report.bin 900003 end");
  await page.getByRole("dialog").waitFor({ state: "detached" });

  await clickRow(3);
  await reached("list", "open");
  await page.mouse.click(...(await spot(100, 275)));
  await reached("chosen", "Second");
}

async function tabsAndAddresses() {
  const address = page.getByLabel("Address");
  await button("New tab").click();
  await arrivesAt("about:blank");
  for (const path of ["/basic", "/table"]) {
    await address.fill(site + path);
    await address.press("Enter");
    await arrivesAt(path);
  }
  await button("Back").click();
  await arrivesAt("/basic");
  await button("Forward").click();
  await arrivesAt("/table");
  await address.fill(site.replace("127.0.0.1", "localhost"));
  await address.press("Enter");
  await sees(/localhost.* is not in egress.allow/);
  await button("marmalade").click();
  await shows(page.locator(".screen > canvas"), BLUE);
  await button("Close tab 2").click();
  await button("Close tab 2").waitFor({ state: "detached" });
  await button("Reload").click();
  await reached("loaded", "reload");
}

async function onPhone() {
  const phone = await newPage({ viewport: PHONE, hasTouch: true, isMobile: true });
  await visit(id, phone);
  await sees("You have control", phone);
  await phone.touchscreen.tap(...(await spot(100, 25, phone)));
  await button("Keyboard", phone).tap();
  await phone.keyboard.press("Control+a");
  await phone.keyboard.insertText("é👍?");
  await phone.evaluate("document.execCommand('delete')");
  await phone.keyboard.insertText("\n");
  await reached("note", "é👍");
  const [touch, [x, y]] = [await phone.context().newCDPSession(phone), await spot(900, 600, phone)];
  await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x, y }] });
  await touch.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x: x - 60, y }] });
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await reached("wheel", "right");
  await look("touch", phone);
  await phone.close();
}

/** @type {Record<string, () => Promise<void>>} */
export const scenes = {
  async input() {
    /** @type {import("playwright-core").WebSocketRoute[]} */
    const sockets = [];
    await page.routeWebSocket(/live$/, (socket) => sockets.push(socket.connectToServer()));
    await visit(id);
    await takeControl();
    await keys();
    await whatFramesLeaveOut();

    await sockets[0].close();
    await eventually("the view connected again", async () => sockets.length === 2 && button("Hand back").isEnabled());
    await page.mouse.dblclick(...(await spot(900, 600)));
    await reached("double", true);
    await page.mouse.wheel(0, 120);
    await reached("wheel", "down");
    await tabsAndAddresses();
    await onPhone();
  },

  async desktop() {
    await visit(id);
    await button("Switch to headed").click();
    await button("Switch to headless").waitFor();
    await takeControl();
    await button("Desktop").click();
    const display = page.locator(".desktop canvas");
    await shows(display, BLUE);
    await display.click();
    await reached("pressed", true);
    await page.keyboard.type("by vnc");
    await page.keyboard.press("Enter");
    await reached("note", "by vnc");
    await look("desktop");
    await page.keyboard.press("Shift+Escape");
    await page.keyboard.press("Enter");
    await sees("The agent has control");
    assert.equal(await display.count(), 0);

    await page.route("**/ui/novnc/**", (route) => route.fulfill({ status: 404 }));
    await page.reload();
    await takeControl();
    await button("Desktop").click();
    await sees("apt install novnc");
  },
};
