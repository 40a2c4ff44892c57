// A real API server, with what the install page leaves behind.

import { once } from "node:events";
import { createServer } from "node:net";

import { run, shared, start } from "./programs.js";

async function freePorts() {
  const servers = [0, 1, 2].map(() => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => `${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/**
 * Stands in for one of the Prometheus Operator's CRDs, and takes any object.
 *
 * @param {string} kind
 */
function monitoringKind(kind) {
  const [group, plural] = ["monitoring.coreos.com", `${kind.toLowerCase()}s`];
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const versions = [{ name: "v1", served: true, storage: true, schema }];
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope: "Namespaced", names: { kind, plural }, versions },
  };
}

/** The variables that lead kubectl and helm to it. */
export const cluster = shared(async () => {
  const state = await start(["tests/cluster/control-plane", ...(await freePorts())], /^\/.*control-plane\.\w+$/);
  const env = { KUBECONFIG: `${state}/kubeconfig`, KUBECACHEDIR: `${state}/cache` };
  const items = [
    ...["ServiceMonitor", "PrometheusRule"].map(monitoringKind),
    { apiVersion: "v1", kind: "Namespace", metadata: { name: "shop" } },
    { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "bot", namespace: "shop" } },
  ];
  const input = JSON.stringify({ apiVersion: "v1", kind: "List", items });
  await run(["kubectl", "create", "-f", "-"], { env, input });
  await run("helm install cloche charts/cloche -n cloche --create-namespace --skip-crds".split(" "), { env });
  await run("kubectl apply -n cloche -f deploy/examples/shop.yaml".split(" "), { env });
  return env;
});
