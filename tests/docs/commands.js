// Shell examples. Each runs in Bash as it is written, under shell.sh.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";

import { cluster } from "./cluster.js";
import { KEY, laptop, serve, TOKEN } from "./laptop.js";
import { firstPolicy, read, REPOSITORY } from "./pages.js";
import { eventually, folder, run, shared, VARIABLES } from "./programs.js";

/** @typedef {{env?: Record<string, string>, cwd?: string}} Scene */

const ON_FILES = "base64 cat chmod cp cut date grep gzip jq mkdir openssl sed sqlite3 ssh-keygen".split(" ");

const confinement = shared(() => {
  const PATH = folder();
  for (const name of ON_FILES) {
    const places = VARIABLES.PATH.split(":").map((place) => join(place, name));
    symlinkSync(places.find((it) => existsSync(it)) ?? assert.fail(`the tests need ${name}`), join(PATH, name));
  }
  const tracked = execFileSync("git", ["ls-files", "--stage"], { cwd: REPOSITORY, encoding: "utf8" });
  const scripts = [...tracked.matchAll(/^100755 .*\t([-\w./]+)$/gm)].map(([, path]) => path);
  return { EXAMPLE_PATH: PATH, REAL_PATH: VARIABLES.PATH, REPOSITORY, SCRIPTS: scripts.join(" ") };
});

/**
 * Gives what the example printed.
 *
 * @param {string} example
 * @param {Scene} scene
 */
async function bash(example, { env = {}, cwd = folder() } = {}) {
  if (/\b(kubectl|helm) /.test(example)) {
    env = { ...env, ...(await cluster()) };
    for (const part of ["charts", "crds", "deploy"]) {
      cpSync(join(REPOSITORY, part), join(cwd, part), { recursive: true });
    }
  }
  if (/\bcurl /.test(example)) {
    const { gateway, moved } = await laptop();
    example = moved(example);
    env = { ...env, GATEWAY: new URL(gateway).host };
  }
  // Bash lets a failure before && pass.
  example = example.replaceAll(" && ", "; ");
  // Only a wait by its id gives the status of a command in the background.
  const script = `${read("tests/docs/shell.sh")}\nPATH=$EXAMPLE_PATH\n${example}\n[[ -z \${!:-} ]] || wait $!`;
  const tokens = { TOKEN, CLOCHE_TOKEN: TOKEN, CLOCHE_OPERATOR_TOKEN: TOKEN };
  const given = { HOME: cwd, ...tokens, HELD: example.includes("# 409") ? "409" : "" };
  return run(["bash", "-c", script], { cwd, env: { ...confinement(), ...given, ...env } });
}

/** @param {string} example */
const needsSession = (example) => /\$id\b/i.test(example) && !/^id=/im.test(example);

/**
 * For an example that goes on from an open session.
 *
 * @param {string} example
 * @param {Scene & {session?: object}} scene
 */
async function inSession(example, { session, env, cwd } = {}) {
  const id = await (await laptop()).open(session);
  return bash(example, { cwd, env: { id, ID: id, ...env } });
}

/** The steps of docs/storage.md follow from each other, in one folder that holds `data` and `key`. */
const backups = shared(async () => {
  const cwd = folder({ key: KEY });
  // A call leaves an event.
  await fetch(`${await serve(["--encryption-key-file=key"], { cwd })}/sessions`);
  return cwd;
});

/** @type {Omit<import("./pages.js").Claim, "language">[]} */
const SCENES = [
  {
    holds: "/agent/run",
    check: async ({ text }) => assert.match(await bash(text), /"It costs 3.50."/),
  },
  {
    holds: "/approve",
    async check({ text }) {
      await inSession(text);
      const { events } = await (await fetch(`${(await laptop()).site}/outcomes`)).json();
      assert.deepEqual(events.sink, ["POST /sink/save"]);
    },
  },
  {
    holds: "/audit/events",
    async check({ text }) {
      const env = { CLOCHE_DATA_DIR: (await laptop()).data, CLOCHE_ENCRYPTION_KEY: KEY };
      await bash(text, { env });
    },
  },
  {
    holds: "/trigger",
    async check({ text }) {
      const schedule = { name: "On a build", goal: "Look", webhook_enabled: true };
      const { id, webhook_key } = await (await laptop()).rest("POST /crons", schedule);
      assert.match(await bash(text, { env: { CRON: id, KEY: webhook_key } }), /"triggered":true/);
    },
  },
  {
    holds: "/auth-profiles/shop/export",
    async check({ text }) {
      const state = { cookies: [{ name: "a", value: "b", domain: "127.0.0.1", path: "/" }], origins: [] };
      await (await laptop()).rest("POST /auth-profiles/shop/import", state);
      await bash(text);
    },
  },
  {
    holds: "/uploads",
    async check({ text }) {
      const cwd = folder({ "report.csv": "id,total\n" });
      await inSession(text, { cwd });
      assert.equal(readFileSync(join(cwd, "report.csv"), "utf8"), "id,total\n");
    },
  },
  {
    holds: "/social/login",
    async check({ text }) {
      // The look-alike has its posts on a profile's page.
      const { other, gateway } = await laptop();
      const visit = `curl ${gateway}/sessions/$id/actions/navigate -d '{"url": "${other}/ann"}'`;
      const example = text.replace(/^curl .*\/posts/m, (line) => `${visit}\n${line}`);
      const said = await inSession(example, { session: { policy: "shop" } });
      assert.match(said, /"totp_used":true.*Second bell.*"approval_required"/s);
    },
  },
  {
    holds: "/takeover",
    // No person comes, so the wait is cut short.
    check: async ({ text }) => assert.match(await inSession(text.replace(": 45", ": 1")), /"requested".*"waiting"/s),
  },
  {
    holds: "policy suggest",
    async check({ text }) {
      // The task that the example leaves to its reader.
      const [{ site }, cwd] = [await laptop(), folder()];
      const gateway = await serve(["--egress=audit", `--allow=${new URL(site).host}`], { cwd });
      await fetch(`${gateway}/sessions`, { method: "POST", body: JSON.stringify({ start_url: site }) });
      const trail = async () => (await fetch(`${gateway}/audit/events?event_type=egress`)).text();
      await eventually(async () => (await trail()).includes("127.0.0.1"));
      const checked = `${text}\ncloche policy check shop.yaml ${site}`;
      assert.match(await bash(checked, { cwd, env: { CLOCHE_DATA_DIR: "data" } }), /^allowed/m);
    },
  },
  { holds: "gzip -k hosts", check: ({ text }) => bash(text, { cwd: folder({ hosts: "ads.example.com\n" }) }) },
  {
    holds: "bastion.pub",
    check: ({ text }) => bash(`ssh-keygen -q -t ed25519 -N '' -f bastion\n${text}`),
  },
  {
    holds: "deploy/cloche.yaml",
    // It is the other way to install, so the keys that Helm made would be in its way.
    check: ({ text }) =>
      bash(text.replace("generic cloche-keys", "generic keys"), { env: { REGISTRY: "example.com" } }),
  },
  {
    holds: "helm uninstall",
    // The controller would have made this one.
    check: ({ text }) => bash(text.replace("cloche-browsers-deny-all", "$& --ignore-not-found")),
  },
  {
    holds: "WEBHOOK_URL=",
    check: ({ text }) => bash(`set -a\n${text}\nset +a\ncloche serve`),
  },
  ...["sqlite3", "cp -a backup", "both.keys"].map((holds) => ({
    page: "docs/storage.md",
    holds,
    check: async (/** @type {{text: string}} */ { text }) => bash(text, { cwd: await backups() }),
  })),
];

/** @type {import("./pages.js").Claim[]} */
export const COMMANDS = [
  ...SCENES.map((scene) => ({ language: "sh", ...scene })),
  { language: "sh", check: ({ text }) => (needsSession(text) ? inSession(text) : bash(text)) },
  {
    language: "console",
    async check({ page, text }) {
      const [command, ...output] = text.split("\n");
      const said = await bash(command.replace(/^\$ /, ""), { cwd: folder({ "shop.yaml": firstPolicy(page) }) });
      assert.equal(said.trimEnd(), output.join("\n"));
    },
  },
];
