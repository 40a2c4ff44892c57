// The inbox, an approval's link and the audit.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { button, details, gateway, link, look, page, sees, signIn } from "./stage.js";

const [detail] = details;

/** @type {Record<string, () => Promise<void>>} */
export const scenes = {
  async inbox() {
    await page.goto(`${gateway}/ui/approvals`);
    await signIn("a-wrong-token");
    await sees("token is wrong");
    await look("sign-in");
    await signIn("operator");
    await sees("Nothing is waiting");
    await look("empty");
    assert.equal(await page.evaluate("document.cookie + localStorage.length + sessionStorage.length"), "00");

    const click = await fetch(`${gateway}/sessions/${detail}/actions/click`, {
      method: "POST",
      headers: { authorization: "Bearer agent", "content-type": "application/json" },
      body: JSON.stringify({ selector: "#next" }),
    });
    assert.equal(click.status, 409);
    const card = page.getByRole("article");
    await card.getByRole("img").evaluate((image) => /** @type {HTMLImageElement} */ (image).decode());
    const shown = await card.innerText();
    for (const part of ["Payment", "Next", "/sink/pay", "84.00", "token:agent", " left"]) assert.ok(shown.includes(part), shown);
    assert.doesNotMatch(shown, /4242424242424242|Allow for the session/);
    assert.match(await page.title(), /^\(1\)/);
    await look("inbox");
    await card.getByRole("img").click();
    await button("Close").click();
    await button("Allow once").click();
    await sees("Allowed by token:operator");
    await sees("Earlier");

    await page.context().setOffline(true);
    await sees("The gateway does not answer");
    await look("offline");
    await page.context().setOffline(false);
    await page.getByRole("alert").waitFor({ state: "detached" });
    await button("Sign out").click();
    await sees("Sign in to Cloche");
    assert.deepEqual(await page.context().cookies(), []);
    console.log((await click.json()).approval.id);
  },

  async remember() {
    await page.goto(`${gateway}/ui/approvals`);
    await signIn("operator");
    await sees("/sink/items/:id/sort");
    await look("always");
    await button("Always allow").click();
    await sees("Allowed for good by token:operator");
  },

  async open() {
    await page.goto(`${gateway}/ui/approvals`);
    await signIn("operator");
    await page.getByLabel("cdn.localhost for assets only").check();
    await look("hosts");
    await button("Allow for the session").click();
    await sees("Allowed for the session by token:operator");
  },

  async revoke() {
    await page.goto(`${gateway}/ui/policies`);
    await signIn("operator");
    await sees("for assets only");
    await sees("Each waits for a person's approval");
    assert.equal(await page.getByRole("article").count(), 1, "only the policy that they operate");
    const rule = page.getByRole("listitem", { name: "/sink/items/:id/sort" });
    await rule.getByRole("button", { name: "Revoke" }).click();
    await button("Revoke the rule").click();
    await rule.waitFor({ state: "detached" });
  },

  async link() {
    const address = `${gateway}/ui/approvals/${detail}?policy=a%2Fshop`;
    await page.goto(address);
    for (const name of ["guest", "ada"]) {
      await page.context().clearCookies();
      await link("Use single sign-on").click();
      await page.getByLabel("Name").fill(name);
      await button("Continue").click();
      await sees(name === "guest" ? "has no role here" : "Held write");
    }
    assert.equal(page.url(), address);
    await sees('button "<img src=x onerror=alert(1)>"');
    assert.equal(await page.locator("img[src=x]").count(), 0);
    await sees("<img src=x onerror=alert(1)> \\u202etxet");
    await look("approval");
    await page.getByLabel("Comment").fill("Not ours");
    while (!(await button("Reject").evaluate((it) => it.matches(":focus")))) await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await sees("It will never be sent");

    await page.goto(`${gateway}/ui/approvals/unknown`);
    await sees("No such approval");
  },

  async audit() {
    await page.goto(`${gateway}/ui/approvals`);
    await signIn("agent");
    await sees("Only an operator of this policy can decide");
    await link("Audit").click();
    await sees("The audit log is for operators");
    await button("Sign out").click();
    await signIn("operator");
    await page.getByRole("link", { name: /^Approvals/ }).click();
    await button("Allow for the session").click();
    await sees("Allowed for the session");

    await link("Audit").click();
    const rows = page.getByRole("list", { name: "Events" }).getByRole("listitem");
    const firstId = async () => Number(await rows.first().locator("dd").first().textContent());
    const newest = await firstId();
    assert.equal(await rows.count(), 50);
    await rows.first().click();
    await look("audit");
    await link("Older").click();
    await link("Newest").waitFor();
    assert.ok((await firstId()) <= newest - 50);

    await page.getByLabel("Type").fill("approval");
    await page.getByLabel("From").fill("2020-01-01T00:00");
    await button("Apply").click();
    await rows.first().waitFor();
    const [download] = await Promise.all([page.waitForEvent("download"), link("Export").click()]);
    const lines = (await text(await download.createReadStream())).trim().split("\n");
    assert.deepEqual(lines.map((line) => JSON.parse(line).status).sort(), ["approved", "pending"]);
    assert.equal(await rows.count(), 2);
    await page.getByLabel("Who").fill("nobody");
    await page.keyboard.press("Enter");
    await sees("No event matches");
  },
};
