// The person's browser, and what every scene does with it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

export const [scene, gateway, ...details] = process.argv.slice(2);
const DESKTOP = { width: 1200, height: 760 };
export const PHONE = { width: 375, height: 740 };
const DEADLINE_MS = 90_000;

const executablePath = execFileSync("sh", ["-c", "command -v chromium-headless-shell"], { encoding: "utf8" }).trim();
export const browser = await chromium.launch({ executablePath });
/** @type {string[]} */
export const faults = [];
export const page = await newPage();

/** @param {import("playwright-core").BrowserContextOptions} [options] */
export async function newPage(options) {
  const page = await browser.newPage({ viewport: DESKTOP, ...options });
  page.setDefaultTimeout(DEADLINE_MS);
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("dialog", (dialog) => faults.push(`a dialog opened: ${dialog.message()}`));
  page.on("console", (message) => /Content Security Policy|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => ["127.0.0.1", "localhost", ""].includes(new URL(request.url()).hostname) || faults.push(request.url()));
  return page;
}

/** @param {string | RegExp} words */
export const sees = (words, where = page) => where.getByText(words).filter({ visible: true }).first().waitFor();
/** @param {string} name */
export const button = (name, where = page) => where.getByRole("button", { name, exact: true });
/** @param {string} name */
export const link = (name) => page.getByRole("link", { name, exact: true });

/** @param {string} name Checks that the page fits a phone. */
export async function look(name, where = page) {
  /** @param {string} how */
  const save = (how) => process.env.PICTURES && where.screenshot({ path: `${process.env.PICTURES}/${name}-${how}.png`, fullPage: true });
  await save("light");
  await where.emulateMedia({ colorScheme: "dark" });
  await save("dark");
  await where.setViewportSize(PHONE);
  await save("phone");
  assert.equal(await where.locator("html").evaluate((root) => root.scrollWidth), PHONE.width, `${name} is too wide`);
  await where.setViewportSize(DESKTOP);
  await where.emulateMedia({ colorScheme: "light" });
}

/** @param {string} token */
export async function signIn(token, where = page) {
  await where.getByLabel("Token").fill(token);
  await where.keyboard.press("Enter");
}

/**
 * @param {string} what
 * @param {() => Promise<unknown>} holds
 */
export async function eventually(what, holds) {
  for (const end = Date.now() + DEADLINE_MS; !(await holds()); await sleep(100)) assert.ok(Date.now() < end, `it never happened that ${what}`);
}

/**
 * A call by the agent. Gives the answer, with its status as `http`.
 * @param {string} path
 * @param {object} body
 * @param {string} [token] in place of the agent's
 */
export async function agent(path, body, token = "agent") {
  const response = await fetch(gateway + path, { method: "POST", headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(body) });
  return { ...(await response.json()), http: response.status };
}

/**
 * Waits until the test site has recorded `value` under `name`.
 * @param {string} site
 * @param {string} name
 * @param {unknown} value
 */
export async function recorded(site, name, value) {
  const values = async () => (await (await fetch(`${site}/outcomes`)).json()).events[name] ?? [];
  await eventually(`the site recorded ${name}`, async () => (await values()).includes(value)).catch(async () => assert.deepEqual(await values(), [value], name));
}

/**
 * Waits until a canvas has this colour near its middle, give or take what JPEG does to it.
 * @param {import("playwright-core").Locator} canvas
 * @param {number[]} colour
 */
export function shows(canvas, colour) {
  /** @param {HTMLCanvasElement} it */
  const middle = (it) => [...(it.getContext("2d")?.getImageData(it.width * 0.6, it.height / 2, 1, 1).data ?? [])];
  return eventually(`the canvas showed ${colour}`, async () => (await canvas.evaluate(middle)).every((part, index) => Math.abs(part - (colour[index] ?? 255)) < 12));
}

/**
 * Where a point of the session's page is in the person's window.
 * @param {number} x
 * @param {number} y
 * @returns {Promise<[number, number]>}
 */
export async function spot(x, y, where = page) {
  const canvas = where.locator(".screen > canvas.painted");
  await canvas.scrollIntoViewIfNeeded();
  const [box, width] = [await canvas.boundingBox(), Number(await canvas.getAttribute("width"))];
  assert.ok(box);
  return [box.x + (x * box.width) / width, box.y + (y * box.width) / width];
}

/** @param {string} part Of the address that the live view must come to show. */
export const arrivesAt = (part) => eventually(`the view came to ${part}`, async () => (await page.getByLabel("Address").inputValue()).includes(part));

export async function takeControl(where = page) {
  await button("Take control", where).click();
  await sees("You have control", where);
}

/** @param {string} id */
export async function visit(id, where = page) {
  await where.goto(`${gateway}/ui/sessions/${id}`);
  await signIn("operator", where);
}
