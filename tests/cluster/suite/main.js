// The cluster suite. tests/cluster/run sets all of this up. On a throw-away cluster of your own:
//
//   KUBECONFIG=… CLOCHE_CONTROLLER_IMAGE=… CLOCHE_BROWSER_IMAGE=… CLOCHE_HEADED_IMAGE=… \
//     CLOCHE_SITE_IMAGE=… CLOCHE_STORES_IMAGE=… node tests/cluster/suite/main.js
//
// It uses the namespaces cloche-test, cloche-test-sites and cloche-test-tenant, and each case can
// run alone.
// The cluster needs a default StorageClass.
// One case needs deploy/seccomp on the nodes. One needs CLOCHE_ENFORCE, a command that takes `on`
// or `off` and switches the cluster's enforcement of NetworkPolicy. The case of faults needs a single
// node, and CLOCHE_RESTART_API, a command that kills the API server and waits for the next.

import { after, before, describe } from "node:test";

import { browserCases } from "./browser.js";
import { effectCases } from "./effects.js";
import { exploitCases } from "./exploits.js";
import { faultCases } from "./faults.js";
import { disconnect } from "./gateway.js";
import { guardingCases } from "./guarding.js";
import { isolationCases } from "./isolation.js";
import { lifecycleCases } from "./lifecycle.js";
import { operationsCases } from "./operations.js";
import { peopleCases } from "./people.js";
import { releaseCases } from "./release.js";
import { setUp } from "./fixtures.js";
import { tenantCases } from "./tenants.js";

describe("on a cluster", () => {
  before(setUp);
  after(disconnect);
  lifecycleCases();
  isolationCases();
  browserCases();
  guardingCases();
  effectCases();
  peopleCases();
  operationsCases();
  // These three have several replicas. The upgrade after them goes back to one.
  tenantCases();
  exploitCases();
  faultCases();
  releaseCases();
});
