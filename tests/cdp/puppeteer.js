// Puppeteer, as a user's script would use it. Arguments: the address to connect to, and the site's.

import assert from "node:assert/strict";
import { connect } from "puppeteer-core";

const [address, site] = process.argv.slice(2);
const browser = await connect({
  browserWSEndpoint: address.replace("http", "ws"),
  headers: { Authorization: `Bearer ${process.env.CLOCHE_TOKEN}` },
});

for (const context of [browser.defaultBrowserContext(), await browser.createBrowserContext()]) {
  const page = await context.newPage();
  page.setDefaultTimeout(60_000);
  await page.goto(`${site}/own/form`);
  await page.type("[name=word]", "Grüße");
  await Promise.all([page.waitForNavigation(), page.locator("::-p-aria(Send)").click()]);

  await page.goto(`${site}/own/form`);
  assert.equal(await page.evaluate((one) => one + 1, 1), 2);
  assert.equal(Buffer.from(await page.screenshot()).subarray(1, 4).toString(), "PNG");
  assert.equal(Buffer.from(await page.pdf()).subarray(1, 4).toString(), "PDF");

  await context.setCookie({ name: "jam", value: "plum", domain: "127.0.0.1" });
  assert.equal(await page.evaluate(() => document.cookie), "jam=plum");
  assert.equal((await context.cookies())[0].value, "plum");

  const input = await page.$("input[type=file]");
  assert(input);
  await assert.rejects(input.uploadFile(process.argv[1]), /has no file/);
  await input.uploadFile("staged.txt");
  await page.waitForSelector("::-p-text(Uploaded)");

  await page.setRequestInterception(true);
  page.on("request", (request) => {
    if (request.url().endsWith("/faked")) return request.respond({ body: "made up" });
    return request.continue(request.url().endsWith("/changed") ? { url: `${site}/sink/b` } : {});
  });
  /** @param {string} path */
  const read = (path) =>
    page.evaluate((path) => fetch(path).then((it) => it.text(), () => "failed"), path);
  assert.equal(await read("/sink/faked"), "made up");
  assert.match(await read("/sink/routed"), /Received/);
  assert.equal(await read("/sink/changed"), "failed");
  await assert.rejects(page.goto("chrome://version"), /blocked_by_policy/);
}
await browser.close();
