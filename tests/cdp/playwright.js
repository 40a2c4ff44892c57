// Playwright, as a user's script would use it. Arguments: the address to connect to, and the site's.

import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const [address, site] = process.argv.slice(2);
const headers = { Authorization: `Bearer ${process.env.CLOCHE_TOKEN}` };
const browser = await chromium.connectOverCDP(address, { headers, timeout: 100_000 });

for (const context of [browser.contexts()[0], await browser.newContext({ locale: "de-DE" })]) {
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  await page.goto(`${site}/own/form`);
  await page.getByLabel("Word").pressSequentially("Grüße");
  await page.getByRole("button", { name: "Send" }).click();
  await page.getByText("Received").waitFor();

  await page.goBack();
  assert.equal(await page.evaluate((sum) => sum + 1, 0.1 + 0.2), 0.1 + 0.2 + 1);
  assert.equal((await page.screenshot()).subarray(1, 4).toString(), "PNG");
  await page.frameLocator("iframe").getByText("Inner text").waitFor();

  await context.addCookies([{ name: "jam", value: "plum", url: site }]);
  assert.equal(await page.evaluate(() => document.cookie), "jam=plum");
  assert.equal((await context.cookies())[0].value, "plum");

  await page.getByText("Jar").dragTo(page.getByText("Shelf"));
  await page.getByText("Shelved").waitFor();

  const popup = page.waitForEvent("popup");
  await page.getByRole("link", { name: "Popup" }).click();
  await (await popup).getByText("Inner text").waitFor();
  await (await popup).close();

  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Report" }).click();
  assert.equal(await (await download).failure(), null);

  const file = { name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("from Playwright") };
  await page.getByLabel("File").setInputFiles(file);
  await page.getByText("Uploaded").waitFor();

  /** @param {string} path */
  const read = (path) =>
    page.evaluate((path) => fetch(path).then((it) => it.text(), () => "failed"), path);
  await page.route("**/sink/faked", (route) => route.fulfill({ body: "made up" }));
  await page.route("**/sink/routed", (route) => route.continue());
  await page.route("**/sink/changed", (route) => route.continue({ method: "DELETE" }));
  assert.equal(await read("/sink/faked"), "made up");
  assert.match(await read("/sink/routed"), /Received/);
  assert.equal(await read("/sink/changed"), "failed");

  const session = await context.newCDPSession(page);
  assert.equal((await session.send("Runtime.evaluate", { expression: "2" })).result.value, 2);
  await assert.rejects(page.goto("file:///dev/null"), /blocked_by_policy/);
  await assert.rejects(page.goto(`${site.replace("127.0.0.1", "[::1]")}/sink/unlisted`));
}
await assert.rejects(browser.newContext({ proxy: { server: site } }), /blocked_by_policy/);
await browser.close();
