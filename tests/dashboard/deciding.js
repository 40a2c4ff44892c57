// What a person sees of a write before they decide, and afterwards.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { agent, button, details, eventually, gateway, link, look, page, sees, signIn, visit } from "./stage.js";

const [id] = details;
const rows = async () => (await page.getByLabel("Fields").locator("> div").allInnerTexts()).map((row) => row.split(/\s+/).join(" "));
/** @type {(name: string, more: object) => Promise<any>} */
const tool = (name, more) => agent("/mcp/tools/call", { name: `browser_${name}`, arguments: { session_id: id, ...more } });

/** The headless shell shows no notification, so this keeps what it is asked to show. */
const keepNotifications = `window.notified = []; window.Notification = class {
  static permission = "default";
  static requestPermission = async () => (Notification.permission = "granted");
  constructor(title, { body }) { notified.push(title + ": " + body); }
  close() {}
};`;
/** @param {string} words */
const isNotified = (words) => eventually(`a notification said ${words}`, async () => String(await page.evaluate("notified.join()")).includes(words));

/** @type {Record<string, () => Promise<void>>} */
export const scenes = {
  async form() {
    await page.addInitScript(keepNotifications);
    await visit(id);
    await button("Notify me").click();
    await fetch(`${gateway}/sessions/${id}/uploads?name=invoice.csv`, { method: "POST", headers: { authorization: "Bearer agent" }, body: "jars,12" });
    await tool("type", { target: "#amount", text: "840.00" });
    await tool("select_option", { target: "#to", values: ["Ada's savings"] });
    await tool("click", { target: "#notify" });
    await tool("file_upload", { target: "#proof", paths: ["invoice.csv"] });
    const { approval } = await agent(`/sessions/${id}/actions/click`, { selector: "#next" });

    await isNotified("An approval waits: The agent wants to make a payment on 127.0.0.1");
    const heading = page.getByRole("heading", { name: "The agent wants to make a payment" });
    assert.ok(Number((await heading.boundingBox())?.y) < 200, "it is in view");
    assert.deepEqual(await rows(), [
      "Pay to f1 Ada's savings sent as 77 was Rent",
      "Amount f2 840.00 was 84.00",
      "Invoice proof invoice.csv Preview Fetch the file",
      "Send a receipt notify not ticked was ticked",
      "Reference ref Jam",
      "csrf abc",
    ]);
    await button("Preview").click();
    await sees("jars,12");
    const [download] = await Promise.all([page.waitForEvent("download"), link("Fetch the file").click()]);
    assert.equal(await text(await download.createReadStream()), "jars,12");
    await look("held-in-session");
    await heading.getByRole("link").click();
    await page.getByText("Raw request").click();
    await sees('Content-Disposition: form-data; name="f2"');

    await button("Allow once").dblclick({ delay: 150 });
    await button("Withdraw").click();
    await sees("It will never be sent");
    assert.equal((await agent(`/approvals/${approval.id}/execute`, {})).error.code, "approval_closed");
    await link("Its audit").click();
    await sees("rejected");
    const statuses = await page.getByRole("list", { name: "Events" }).getByRole("listitem").filter({ has: page.locator(".type", { hasText: "approval" }) }).locator(".badge").allInnerTexts();
    assert.deepEqual(statuses, ["rejected", "approved", "pending"]);

    await tool("navigate", { url: details[1] });
    await tool("type", { target: "#title", text: "Hello" });
    const { approval: next } = await agent(`/sessions/${id}/actions/click`, { selector: "#next" });
    await page.goto(next.url);
    await button("Notify me").click();
    await button("Allow once").waitFor();
    assert.deepEqual(await rows(), ["Title variables.post.headline Hello was Draft", "query mutation { save }", "variables.post.id 7"]);
    await button("Allow once").click();
    await button("Withdraw").waitFor();
    await agent(`/approvals/${next.id}/execute`, {});
    await sees("The site answered HTTP 200");

    await agent(`/sessions/${id}/takeover`, { reason: "Please log in." });
    await isNotified("asks for a person: Please log in.");
    assert.match(await page.title(), /^\(1\)/);
  },

  /** The agent is at another replica. */
  async replicas() {
    const [, other, token] = details;
    await page.goto(`${gateway}/ui/approvals`);
    await signIn(token);
    const post = (/** @type {string} */ path, body = {}) => fetch(other + path, { method: "POST", body: JSON.stringify(body) }).then((it) => it.json());
    const { approval } = await post(`/sessions/${id}/actions/click`, { selector: "#save" });
    await sees("plain-words");
    await button("Always allow").click();
    await button("Withdraw").waitFor();
    await post(`/approvals/${approval.id}/execute`);
    await sees("The site answered HTTP 200");
    await post(`/sessions/${id}/actions/navigate`, { url: "https://unlisted.test/" });
    await eventually("the refusal was counted", async () => {
      await link("Policies").click();
      await sees("/sink/save");
      return page.getByText("unlisted.test").isVisible();
    });
  },
};
