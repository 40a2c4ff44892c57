// Runs every fenced block of the manual. One that no test claims fails, unless exempt.js lists it.

import assert from "node:assert/strict";
import { after, afterEach, test } from "node:test";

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

afterEach(() => closeSessions());
after(endAll);

// The narrowest selector wins, and of two as narrow, the earlier.
const RULES = [...EXEMPT, ...CLAIMS].sort((a, b) => narrowness(b) - narrowness(a));
const unused = new Set(RULES);

for (const block of BLOCKS) {
  const rule = RULES.find((it) => selects(it, block));
  if (rule) unused.delete(rule);
  if (rule && "why" in rule) continue;
  test(block.title, async () => {
    assert(rule, `no test runs this \`${block.language}\` block. Add one, or give the reason in tests/docs/exempt.js`);
    await rule.check(block);
  });
}

test("no test or exemption has lost its example", () => assert.deepEqual([...unused], []));
