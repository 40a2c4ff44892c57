// The installation of a company: two replicas of each part, PostgreSQL, S3 and a second tenant.

import { rootCertificates } from "node:tls";

import { apply, applyAnywhere, eventually, kubectl, list, setting } from "./cluster.js";
import { disconnect } from "./gateway.js";
import { SITES_NAMESPACE, installChart } from "./fixtures.js";

export const TENANT = "cloche-test-tenant";
/** The addresses of Services, which is all that the tenant's policies may open. */
export const TENANT_RANGE = "10.96.0.0/12";
export const STORES = `stores -n ${SITES_NAMESPACE}`;
const STORES_HOST = `stores.${SITES_NAMESPACE}.svc.cluster.local`;

export const COMPANY_VALUES = [
  "controller.replicas=2,egress.replicas=2,gateway.replicas=2",
  "store.postgres.urlSecret.name=stores,store.s3.credentialsSecret=stores",
  `store.s3.url=s3://cloche/suite,store.s3.region=us-east-1,store.s3.endpoint=http://${STORES_HOST}:8333`,
  "egress.authorities.name=authorities",
  `tenantNamespaces={${TENANT}}`,
  `policyCaps.default.privateRanges={${TENANT_RANGE}}`,
  // An emulated kube-proxy is slow to take a pod out of its Service.
  "shutdownDelaySeconds=20",
];

/** @type {Promise<void> | undefined} */
let installed;

/** Upgrades to it, once. The next plain `installChart` goes back. */
export const installCompany = () => (installed ??= install());

async function install() {
  const metadata = { name: "stores", namespace: SITES_NAMESPACE, labels: { site: "stores" } };
  const container = {
    name: "stores",
    image: setting("CLOCHE_STORES_IMAGE"),
    // The database gets a small disk of its own, which a case fills.
    command: ["bash", "-c", "cp -a $PGDATA /disk/ && PGDATA=/disk/postgres exec stores 0.0.0.0"],
    volumeMounts: [{ name: "disk", mountPath: "/disk" }],
  };
  const volumes = [{ name: "disk", emptyDir: { medium: "Memory", sizeLimit: "192Mi" } }];
  const ports = [
    { name: "postgres", port: 5432 },
    { name: "s3", port: 8333 },
  ];
  const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
  // On a kept cluster, an earlier run's database is under a key that its uninstall removed.
  await kubectl(`delete pod/${STORES} --ignore-not-found`);
  await applyAnywhere(
    { apiVersion: "v1", kind: "Namespace", metadata: { name: TENANT, labels } },
    { apiVersion: "v1", kind: "Pod", metadata, spec: { containers: [container], volumes, terminationGracePeriodSeconds: 0 } },
    { apiVersion: "v1", kind: "Service", metadata, spec: { selector: metadata.labels, ports } },
  );
  const stringData = {
    url: `postgres://postgres@${STORES_HOST}/postgres`,
    AWS_ACCESS_KEY_ID: "test-access-key",
    AWS_SECRET_ACCESS_KEY: "test-secret-key",
  };
  await apply({ apiVersion: "v1", kind: "Secret", metadata: { name: "stores" }, stringData });
  await apply({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "authorities" }, data: { "ca.crt": rootCertificates[0] } });
  await kubectl(`wait pod/${STORES} --for condition=Ready --timeout 6m`);
  await eventually("the stores to answer", async () => /^ready$/m.test(await kubectl(`logs ${STORES}`)));
  await disconnect();
  await installChart(...COMPANY_VALUES);
  await allReplicasReady();
}

/** @param {string} component @returns {Promise<any[]>} */
export const podsOf = (component) => list(`pods -l app.kubernetes.io/component=${component}`);

/** Waits until each part has its two replicas, and no pod besides. */
export async function allReplicasReady() {
  const isReady = (/** @type {any} */ pod) =>
    !pod.metadata.deletionTimestamp && pod.status.containerStatuses?.[0].ready;
  for (const component of ["controller", "egress", "gateway"]) {
    await eventually(`two replicas of ${component}`, async () => {
      const pods = await podsOf(component);
      return pods.length === 2 && pods.every(isReady);
    });
  }
}
