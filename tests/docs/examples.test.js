// Runs every fenced block of the manual. One that no test claims fails, unless exempt.js lists it.

import assert from "node:assert/strict";
import { after, describe, test } from "node:test";

import { CLIENTS } from "./clients.js";
import { COMMANDS } from "./commands.js";
import { EXEMPT } from "./exempt.js";
import { FILES } from "./files.js";
import { closeSessions } from "./laptop.js";
import { BLOCKS, selects } from "./pages.js";
import { endAll } from "./programs.js";

const CLAIMS = [...CLIENTS, ...COMMANDS, ...FILES];

/** @param {import("./pages.js").Selector} selector */
const narrowness = ({ page, holds }) => Number(Boolean(page)) + Number(Boolean(holds));

after(endAll);

// The narrowest selector wins, and of two as narrow, the earlier.
const RULES = [...EXEMPT, ...CLAIMS].sort((a, b) => narrowness(b) - narrowness(a));
const unused = new Set(RULES);

/**
 * @param {import("./pages.js").Block[]} blocks
 * @param {() => Promise<void>} [tidy]
 */
function declare(blocks, tidy) {
  for (const block of blocks) {
    const rule = RULES.find((it) => selects(it, block));
    if (rule) unused.delete(rule);
    if (rule && "why" in rule) continue;
    test(block.title, async () => {
      assert(rule, `no test runs this \`${block.language}\` block. Add one, or give the reason in exempt.js`);
      await rule.check(block).finally(tidy);
    });
  }
}

/** @param {import("./pages.js").Block} block */
const isForCluster = ({ language, text }) => language === "yaml" || /\b(kubectl|helm) /.test(text);

// The two groups share nothing, so they run side by side. Within each, the pages' order holds.
describe("examples", { concurrency: 2 }, () => {
  const [forCluster, forLaptop] = [BLOCKS.filter(isForCluster), BLOCKS.filter((it) => !isForCluster(it))];
  describe("for a cluster", { concurrency: 1 }, () => declare(forCluster));
  describe("for a laptop", { concurrency: 1 }, () => declare(forLaptop, () => closeSessions()));
});

test("no test or exemption has lost its example", () => assert.deepEqual([...unused], []));
