// What the pages' text points to is there: files, headings, variables and flags.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import Slugger from "github-slugger";

import { PAGES, read, REPOSITORY, tokens } from "./pages.js";

/** @param {string} page */
function anchors(page) {
  const slugger = new Slugger();
  return tokens(page, "heading").map(({ text }) => slugger.slug(text));
}

/**
 * @param {string} page
 * @param {string} link
 */
function resolves(page, link) {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(page), path) : page;
  if (target.startsWith("..") || !existsSync(join(REPOSITORY, target))) return false;
  return anchor === undefined || anchors(target).includes(anchor);
}

/** @param {(page: string) => string[]} faults */
function assertNone(faults) {
  assert.deepEqual(PAGES.flatMap((page) => faults(page).map((fault) => `${page}: ${fault}`)), []);
}

test("every relative link leads to its file and its heading", () => {
  assertNone((page) =>
    [...tokens(page, "link"), ...tokens(page, "image")]
      .map(({ href }) => href)
      .filter((link) => !URL.canParse(link) && !resolves(page, link)),
  );
});

test("the README links to every page", () => {
  const linked = tokens("README.md", "link").map(({ href }) => href.split("#")[0]);
  assertNone((page) => (page === "README.md" || linked.includes(page) ? [] : ["is not linked"]));
});

test("every variable that a page names is one that a program reads", () => {
  const search = ["grep", "--untracked", "-ohE", "CLOCHE_[A-Z0-9_]+", "--", ":!*.md", ":!charts", ":!deploy/*.yaml"];
  const known = execFileSync("git", search, { cwd: REPOSITORY, encoding: "utf8" }).split("\n");
  assertNone((page) => (read(page).match(/CLOCHE_[A-Z0-9_]+/g) ?? []).filter((name) => !known.includes(name)));
});

test("a command that a sentence names exists, and has the flags beside it", () => {
  const sections = read("docs/reference/flags.md").split("\n## `").slice(1);
  const exists = (/** @type {string} */ line) => {
    const words = line.match(/^cloche( [a-z][-a-z]*)*/)?.[0] ?? "";
    const section = sections.find((it) => it.startsWith(`${words}\``) || it.startsWith(`${words} `));
    const flags = line.match(/(?<= )--[-a-z]+/g) ?? [];
    return section && flags.every((flag) => new RegExp(`${flag}[ \`]`).test(section + sections[0]));
  };
  assertNone((page) =>
    tokens(page, "codespan")
      .map(({ text }) => text)
      .filter((text) => text.startsWith("cloche ") && !exists(text)),
  );
});
