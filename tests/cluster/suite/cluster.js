// kubectl and helm, as a user runs them.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const NAMESPACE = "cloche-test";
/** Generous, since the node may be emulated. */
export const PATIENCE_MS = 360_000;
const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

/** @param {string} name */
export function setting(name) {
  return process.env[name] || assert.fail(`set ${name}, or use tests/cluster/run`);
}

/**
 * @param {string[]} command
 * @param {string} [input]
 * @returns {Promise<string>} what it printed
 */
export function run([program, ...args], input) {
  setting("KUBECONFIG"); // Never the cluster that the user happens to be logged in to.
  return new Promise((resolve, reject) => {
    const options = { cwd: ROOT, timeout: 2 * PATIENCE_MS, maxBuffer: 64 << 20 };
    const child = execFile(program, args, options, (error, stdout) => (error ? reject(error) : resolve(stdout)));
    child.stdin?.end(input);
  });
}

/**
 * @param {string} words
 * @param {string[]} rest arguments that may hold spaces
 */
export function kubectl(words, ...rest) {
  return run(["kubectl", "--namespace", NAMESPACE, ...words.split(" "), ...rest]);
}

/** @param {object[]} items */
export function apply(...items) {
  return run(
    ["kubectl", "apply", "-n", NAMESPACE, "-f", "-"],
    JSON.stringify({ apiVersion: "v1", kind: "List", items }),
  );
}

/** @param {object[]} items each names its own namespace */
export function applyAnywhere(...items) {
  return run(["kubectl", "apply", "-f", "-"], JSON.stringify({ apiVersion: "v1", kind: "List", items }));
}

/**
 * @param {string} what such as `pod/name`
 * @returns {Promise<any>} null when there is none
 */
export async function get(what) {
  return JSON.parse((await kubectl(`get ${what} --ignore-not-found -o json`)) || "null");
}

/** @param {string} what @returns {Promise<any[]>} */
export const list = async (what) => (await get(what))?.items ?? [];

/**
 * Polls until `look` gives something.
 * @template T
 * @param {string} what
 * @param {() => Promise<T>} look
 * @returns {Promise<NonNullable<T>>}
 */
export async function eventually(what, look) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(1000)) {
    const found = await look();
    if (found) return found;
  }
  assert.fail(`gave up waiting for ${what}\n${await kubectl("get browsersessions,pods -o wide")}`);
}

/** @param {string[]} objects */
export async function gone(...objects) {
  for (const object of objects) await eventually(`${object} to go`, async () => !(await get(object)));
}

/**
 * @param {string} pod
 * @param {string} script
 */
export function shell(pod, script) {
  return kubectl(`exec ${pod} -- bash -c`, script);
}

/**
 * Whether a program in the pod can open a TCP connection.
 * @param {string} pod
 * @param {string} host
 * @param {number} port
 */
export async function reaches(pod, host, port) {
  const script = `if timeout 5 bash -c ': </dev/tcp/${host}/${port}'; then echo yes; else echo no; fi`;
  return (await shell(pod, script)).trim() === "yes";
}
