// Examples of files, each given to the program that reads such a file.

import assert from "node:assert/strict";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";

import { parse, parseAllDocuments, stringify } from "yaml";

import { cluster } from "./cluster.js";
import { serve } from "./laptop.js";
import { firstPolicy, read, REPOSITORY } from "./pages.js";
import { folder, run } from "./programs.js";

const POLICY = { apiVersion: "cloche.dev/v1alpha1", kind: "BrowserPolicy", metadata: { name: "example" } };
const ROLE = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "Role", metadata: { name: "example" } };
const [CRD] = parseAllDocuments(read("crds/cloche.yaml"));
const SPEC = CRD.toJS().spec.versions[0].schema.openAPIV3Schema.properties.spec;

/** @param {string} input */
async function admit(input) {
  await run(["kubectl", "create", "--dry-run=server", "--validate=strict", "-f", "-"], { env: await cluster(), input });
}

/**
 * One file serves both a laptop and a cluster.
 *
 * @param {string} text
 */
async function resources(text) {
  // A file must hold a policy.
  const file = text.includes("kind: BrowserPolicy") ? text : `${stringify(POLICY)}---\n${text}`;
  await run(["cloche", "policy", "check", join(folder({ file }), "file")]);
  await admit(text);
}

/**
 * An excerpt may leave lines out, and has `// ...` where it does.
 *
 * @param {string} excerpt
 */
async function isInTheSource(excerpt) {
  const dense = (/** @type {string} */ text) => text.replace(/\s/g, "");
  const parts = excerpt.split("// ...").map(dense);
  const names = readdirSync(join(REPOSITORY, "crates"), { recursive: true, encoding: "utf8" });
  const sources = names.filter((name) => name.endsWith(".rs")).map((name) => dense(read(`crates/${name}`)));
  assert.ok(
    sources.some((source) => parts.every((part) => source.includes(part))),
    "No file in crates/ holds this excerpt.",
  );
}

/** @param {string} values */
async function render(values) {
  const command = "helm template cloche charts/cloche -n cloche --kube-version 1.34.0 -f -".split(" ");
  await run(command, { input: values });
}

/**
 * What is no resource, and no part of one, must be values of the chart, whose schema refuses any other key.
 *
 * @param {string} text
 */
function yaml(text) {
  const example = parse(text.replace(/\n---\n.*/s, ""));
  // The chart has an `egress` too.
  const isSpec = Object.keys(example).every((key) => key in SPEC.properties);
  const isEgress = Object.keys(example.egress ?? {}).every((key) => key in SPEC.properties.egress.properties);
  if (example.kind) return resources(text);
  if (example.spec) return resources(stringify({ ...POLICY, ...example }));
  if (isSpec && isEgress) return resources(stringify({ ...POLICY, spec: example }));
  if (example.rules) return admit(stringify({ ...ROLE, ...example }));
  return render(text);
}

/** @type {import("./pages.js").Claim[]} */
export const FILES = [
  { language: "rust", page: "CONTRIBUTING.md", check: ({ text }) => isInTheSource(text) },
  {
    language: "yaml",
    page: "docs/agents.md",
    // A bad file stops the start.
    check: ({ text }) => serve([`--sites-dir=${folder({ "town.yaml": text })}`]),
  },
  {
    language: "yaml",
    holds: "kind: Secret",
    async check({ page, text }) {
      // A policy that lacks a Secret or a list of its own would stop the start.
      await serve(["--policy=file"], { cwd: folder({ file: `${firstPolicy(page)}\n${text}` }) });
      await admit(text);
    },
  },
  { language: "yaml", check: ({ text }) => yaml(text) },
  {
    language: "text",
    holds: "Match User",
    async check({ text }) {
      const cwd = folder({ config: text });
      // As root, sshd insists on this folder.
      if (process.getuid?.() === 0) mkdirSync("/run/sshd", { recursive: true });
      await run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key"], { cwd });
      await run(["sshd", "-t", "-f", "config", "-h", join(cwd, "key")], { cwd });
    },
  },
  {
    language: "text",
    holds: "# TOKEN",
    async check({ text }) {
      const tokens = text.replaceAll("…", "0".repeat(58));
      const gateway = await serve(["--token-file=tokens"], { cwd: folder({ tokens }) });
      for (const [, token, name] of tokens.matchAll(/^(\w+) +name=(\S+)/gm)) {
        const answer = await fetch(`${gateway}/operator`, { headers: { authorization: `Bearer ${token}` } });
        assert.equal((await answer.json()).identity, `token:${name}`);
      }
    },
  },
];
