// The installation, the test sites, and the resources that the cases make.

import assert from "node:assert/strict";

import { NAMESPACE, apply, applyAnywhere, eventually, get, kubectl, run, setting } from "./cluster.js";

export const SITES_NAMESPACE = "cloche-test-sites";
const PRIVATE_RANGES = ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"];
const SITE_COMMANDS = {
  shop: ["/site/server.py", "8080", "0.0.0.0"],
  listed: ["/witness.py"],
  unlisted: ["/witness.py"],
};

/** @typedef {keyof typeof SITE_COMMANDS} Site */

/** @param {Site} site */
export const hostOf = (site) => `${site}.${SITES_NAMESPACE}.svc.cluster.local`;
/** @param {Site} site */
export const urlOf = (site) => `http://${hostOf(site)}:8080`;
/** Every test site is private, and the cases share a caller, which may have read another. */
export const INTO_SHOP = [{ from: "*", to: hostOf("shop") }];
/** @param {Site} site @returns {Promise<string>} */
export const ipOf = async (site) => (await get(`pod/${site} -n ${SITES_NAMESPACE}`)).status.podIP;
/** @param {Site} site */
const logOf = (site) => kubectl(`logs ${site} -n ${SITES_NAMESPACE}`);
/** @param {Site} site */
export const connectionsTo = async (site) => (await logOf(site)).match(/^connection from/gm)?.length ?? 0;

/** What the shop's own server recorded. @param {string} name of the run */
export async function shopEvents(name) {
  const script = `import urllib.request as r; print(r.urlopen("http://127.0.0.1:8080/outcomes?run=${name}").read().decode())`;
  return JSON.parse(await kubectl(`exec shop -n ${SITES_NAMESPACE} -- python3 -c`, script)).events;
}

/** Has the shop serve a page at /own/NAME. @param {string} name @param {string} body */
export function putPage(name, body) {
  const script = `import sys, urllib.request as r
r.urlopen(r.Request("http://127.0.0.1:8080/own/${name}", sys.argv[1].encode(), method="PUT"))`;
  return kubectl(`exec shop -n ${SITES_NAMESPACE} -- python3 -c`, script, body);
}

/** @param {string[]} values more of them, as `name=value` */
export function installChart(...values) {
  const image = (/** @type {string} */ value, /** @type {string} */ variable) =>
    setting(variable).replace(/^(.*):(.*)$/, `${value}.repository=$1,${value}.tag=$2`);
  const all = [
    image("image", "CLOCHE_CONTROLLER_IMAGE"),
    image("browser.image", "CLOCHE_BROWSER_IMAGE"),
    image("browser.headedImage", "CLOCHE_HEADED_IMAGE"),
    "timeouts.start=6m,timeouts.open=6m,timeouts.link=1m,timeouts.unreachable=6m,egress.drainSeconds=10",
    // The test sites are in the cluster, which the default caps keep every policy out of.
    `policyCaps.namespaces.${NAMESPACE}.privateRanges={${PRIVATE_RANGES}}`,
    `policyCaps.namespaces.${NAMESPACE}.direct[0].cidr=10.0.0.0/8`,
    `policyCaps.namespaces.${NAMESPACE}.direct[0].ports={8081}`,
    ...values,
  ];
  const command = `helm upgrade --install cloche charts/cloche -n ${NAMESPACE} --wait --timeout 10m --set`;
  return run([...command.split(" "), all.join(",")]);
}

/** @param {[string, string[]]} site */
function siteObjects([name, args]) {
  const metadata = { name, namespace: SITES_NAMESPACE, labels: { site: name } };
  const container = { name, image: setting("CLOCHE_SITE_IMAGE"), command: ["python3", ...args] };
  return [
    { apiVersion: "v1", kind: "Pod", metadata, spec: { containers: [container], terminationGracePeriodSeconds: 0 } },
    { apiVersion: "v1", kind: "Service", metadata, spec: { selector: metadata.labels, ports: [{ port: 8080 }] } },
  ];
}

export async function setUp() {
  const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
  const namespaces = [{ name: NAMESPACE, labels }, { name: SITES_NAMESPACE }];
  await apply(...namespaces.map((metadata) => ({ apiVersion: "v1", kind: "Namespace", metadata })));
  await eventually("a service account", () => get(`serviceaccount/default -n ${SITES_NAMESPACE}`));
  await applyAnywhere(...Object.entries(SITE_COMMANDS).flatMap(siteObjects));
  // Helm never upgrades them, and a kept cluster has the last run's.
  await kubectl("apply --server-side --force-conflicts -f crds/");
  await installChart();
  await kubectl("delete browsersessions,browserpolicies --all");
  for (const site of /** @type {Site[]} */ (["shop", "listed", "unlisted"])) {
    await kubectl(`wait pod/${site} -n ${SITES_NAMESPACE} --for condition=Ready --timeout 5m`);
    await eventually(`${site} to listen`, () => logOf(site));
  }
  await applyPolicy("default");
  await kubectl("wait browserpolicy/default --for condition=Ready --timeout 5m");
}

/**
 * A policy that allows the shop and the listed witness, on port 8080.
 * @param {string} name
 * @param {{egress?: object, pod?: object, actions?: object, approvals?: object, secrets?: object[], warmBrowsers?: number}} [more]
 */
export async function applyPolicy(name, { egress, ...more } = {}) {
  const spec = {
    egress: {
      allow: [hostOf("shop"), hostOf("listed")].map((host) => ({ host, ports: [8080] })),
      privateRanges: PRIVATE_RANGES,
      ...egress,
    },
    actions: { mode: "Allow", grants: ["Downloads"] },
    authProfiles: ["shop-*"],
    limits: { actionTimeout: "2m", idleTimeout: "1h" },
    ...more,
  };
  await apply({ apiVersion: "cloche.dev/v1alpha1", kind: "BrowserPolicy", metadata: { name }, spec });
}

/**
 * @param {string} name
 * @param {object} [spec]
 */
export function applySession(name, spec = {}) {
  return apply({ apiVersion: "cloche.dev/v1alpha1", kind: "BrowserSession", metadata: { name }, spec });
}

/** @param {string} session @returns {Promise<any>} */
export const statusOf = async (session) => (await get(`browsersession/${session}`))?.status;

/**
 * Waits for an Event about the session, and gives all of them as kubectl prints them.
 * @param {string} session
 * @param {string} reason
 */
export function eventAbout(session, reason) {
  return eventually(`an Event ${reason}`, async () => {
    const events = await kubectl(`events --for browsersession/${session}`);
    return events.includes(reason) ? events : undefined;
  });
}

/**
 * Waits for the session's Ready condition to give a reason, and gives its status.
 * @param {string} session
 * @param {string} reason
 */
export function sessionSays(session, reason) {
  return eventually(`${session} to say ${reason}`, async () => {
    const status = await statusOf(session);
    const ready = status?.conditions?.find((/** @type {any} */ condition) => condition.type === "Ready");
    if (ready?.reason === reason) return { ...status, message: ready.message };
    assert.notEqual(status?.phase, "Failed", `${ready?.reason}: ${ready?.message}`);
  });
}

/**
 * @param {string} name
 * @param {object} [spec]
 */
export async function readySession(name, spec) {
  await applySession(name, spec);
  return sessionSays(name, "BrowserReady");
}

/** One session that the cases share, since a browser is slow to start on an emulated node. */
export const SHARED = "shared";
