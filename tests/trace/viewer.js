// Usage: viewer.js TRACE ACTION
// Opens a trace in Playwright's own viewer, selects an action, and prints what is shown as JSON.
// With SCREENSHOT set, it also saves a picture of the viewer there.

/* global document, getComputedStyle, Image, OffscreenCanvas */

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";

import { PATIENCE, launch } from "./browser.js";

const VIEWER = new URL("lib/vite/traceViewer/", import.meta.resolve("playwright-core/package.json"));
/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
const [trace, action] = process.argv.slice(2);

const server = createServer(async (request, response) => {
  const { pathname } = new URL(request.url ?? "", "http://localhost");
  const file = pathname === "/trace.zip" ? trace : new URL(`.${pathname}`, VIEWER);
  const body = await readFile(file).catch(() => undefined);
  const type = TYPES[extname(pathname)] ?? "application/octet-stream";
  response.writeHead(body ? 200 : 404, { "content-type": type }).end(body);
}).listen(0, "127.0.0.1");
await once(server, "listening");
const origin = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;

const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
page.setDefaultTimeout(PATIENCE);
/** @type {string[]} */
const faults = [];
page.on("pageerror", (error) => faults.push(String(error)));
page.on("dialog", (dialog) => {
  faults.push("a script ran");
  void dialog.dismiss();
});

/** @param {string} name @param {string} rows */
async function panel(name, rows) {
  await page.getByRole("tab", { name }).click();
  await page.locator(rows).first().waitFor();
  return page.locator(rows).allInnerTexts();
}

/** The colour in the middle of the picture, or the text in its place. @param {string} phase */
async function snapshot(phase) {
  await page.getByRole("tab", { name: phase }).click();
  const shown = await page.waitForFunction((phase) => {
    const frame = /** @type {HTMLIFrameElement | null} */ (document.querySelector("iframe.snapshot-visible"));
    const inner = frame?.contentDocument;
    if (inner?.readyState !== "complete" || !inner.URL.includes(`phase=${phase}`)) return undefined;
    const image = inner.querySelector("img");
    if (!image) return inner.body.innerText;
    const canvas = new OffscreenCanvas(1, 1).getContext("2d");
    canvas?.drawImage(image, -image.naturalWidth / 2, -image.naturalHeight / 2);
    const [red, green] = canvas?.getImageData(0, 0, 1, 1).data ?? [];
    return green < 200 ? "dark" : red > 200 ? "white" : "green";
  }, phase.toLowerCase());
  return shown.jsonValue();
}

try {
  await page.goto(`${origin}/index.html?trace=${origin}/trace.zip`);
  await page.locator(".action-title").first().waitFor();
  const actions = await page.locator(".action-title").allInnerTexts();
  const errors = await panel("Errors", ".error-message");
  const lines = await panel("Console", ".console-line");
  const network = await panel("Network", ".network-grid-view .list-view-entry");
  await page.locator(".action-title", { hasText: action }).click();
  const [before, after] = [await snapshot("Before"), await snapshot("After")];
  const frames = await page.locator(".film-strip-frame").evaluateAll((all) =>
    Promise.all(all.map(async (frame) => {
      const src = /url\("(.*)"\)/.exec(getComputedStyle(frame).backgroundImage)?.[1];
      return Object.assign(new Image(), { src }).decode().then(() => true, () => false);
    })),
  );
  const hasFilm = frames.length > 0 && frames.every(Boolean);
  console.log(JSON.stringify({ actions, errors, console: lines, network, before, after, hasFilm, faults }));
} finally {
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
  await browser.close();
  server.close();
}
