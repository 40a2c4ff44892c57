// Programs that the examples need, each in a folder of its own and with none of the developer's settings.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

import { REPOSITORY } from "./pages.js";

/** Long enough for a slow machine under load. */
export const DEADLINE = 120_000;

const { CARGO_TARGET_DIR = "target", CLOCHE_CHROMIUM, XDG_CACHE_HOME = join(homedir(), ".cache") } = process.env;
const TOOLS = process.env.CLOCHE_TEST_TOOLS ?? join(XDG_CACHE_HOME, "cloche/tools");
const ROOT = mkdtempSync(join(tmpdir(), "cloche-docs-"));

const BINARIES = resolve(REPOSITORY, CARGO_TARGET_DIR, "debug");
export const VARIABLES = {
  PATH: `${BINARIES}:${process.env.PATH}:${TOOLS}/bin:/usr/sbin`,
  HOME: ROOT,
  CLOCHE_TEST_TOOLS: TOOLS,
  CLOCHE_WARM_BROWSERS: "0",
  ...(CLOCHE_CHROMIUM && { CLOCHE_CHROMIUM }),
};

/** @typedef {{cwd?: string, env?: Record<string, string>, input?: string}} Options */

/** @param {Record<string, string>} files */
export function folder(files = {}) {
  const path = mkdtempSync(join(ROOT, "f"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(path, name), text);
  return path;
}

/**
 * Gives the output of a program that must succeed.
 *
 * @param {string[]} command
 * @param {Options} options
 */
export async function run([program, ...args], { cwd = REPOSITORY, env, input } = {}) {
  const child = spawn(program, args, { cwd, env: { ...VARIABLES, ...env }, timeout: DEADLINE });
  // A program may end without reading its input.
  child.stdin.on("error", () => {}).end(input);
  const [output, errors] = [text(child.stdout), text(child.stderr)];
  const [code] = await once(child, "close");
  assert.equal(code, 0, `${program} failed:\n${await errors}\n${(await output).slice(-2000)}`);
  return output;
}

/** @type {(() => Promise<unknown>)[]} */
export const endings = [];

/**
 * Starts a server, and gives what `pattern` captures in the first line that it matches.
 *
 * @param {string[]} command
 * @param {RegExp} pattern
 * @param {Options} options
 * @returns {Promise<string>}
 */
export function start([program, ...args], pattern, { cwd = REPOSITORY, env } = {}) {
  const child = spawn(program, args, { cwd, env: { ...VARIABLES, ...env }, timeout: 5 * DEADLINE });
  const ended = once(child, "exit");
  endings.push(() => (child.stdin.end(), child.kill(), ended));
  return new Promise((resolve, reject) => {
    let said = "";
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (line) => {
        said = `${said.slice(-4000)}\n${line}`;
        if (pattern.test(line)) resolve(line.match(pattern)?.[1] ?? line);
      });
    }
    ended.then(() => reject(new Error(`${program} ended:${said}`)), reject);
  });
}

/** @param {() => Promise<boolean>} holds */
export async function eventually(holds) {
  const signal = AbortSignal.timeout(DEADLINE);
  while (!(await holds())) await sleep(50, null, { signal });
}

export async function endAll() {
  await Promise.allSettled(endings.map((end) => end()));
  rmSync(ROOT, { recursive: true, force: true });
}

/**
 * Starts it on first use, so that a run of a few examples pays only for what they need.
 *
 * @template T
 * @param {() => T} make
 * @returns {() => T}
 */
export function shared(make) {
  /** @type {T | undefined} */
  let made;
  return () => (made ??= make());
}
