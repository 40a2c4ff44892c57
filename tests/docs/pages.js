// The manual's pages, as GitHub reads them.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { marked } from "marked";

export const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));

/** @param {string} path from the repository's root */
export const read = (path) => readFileSync(join(REPOSITORY, path), "utf8").replaceAll("\r\n", "\n");

export const PAGES = [
  "README.md",
  "CHANGELOG.md",
  "CONTRIBUTING.md",
  ...readdirSync(join(REPOSITORY, "docs"), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".md"))
    .sort()
    .map((name) => `docs/${name}`),
];

/**
 * Every token of a type, also from within lists and tables.
 *
 * @template {import("marked").MarkedToken["type"]} T
 * @param {string} page
 * @param {T} type
 * @returns {Extract<import("marked").MarkedToken, {type: T}>[]}
 */
export function tokens(page, type) {
  /** @type {any[]} */
  const found = [];
  marked.walkTokens(marked.lexer(read(page)), (token) => void (token.type === type && found.push(token)));
  return found;
}

/** @typedef {{page: string, language: string, text: string, title: string}} Block */

/** @type {Block[]} */
export const BLOCKS = PAGES.flatMap((page) =>
  tokens(page, "code").map(({ lang = "", text }) => ({
    page,
    language: lang,
    text,
    title: `${page}: ${text.split("\n")[0].slice(0, 70)}`,
  })),
);

/**
 * The policy that a page's later examples speak of.
 *
 * @param {string} page
 */
export const firstPolicy = (page) =>
  BLOCKS.find((it) => it.page === page && it.text.includes("kind: BrowserPolicy"))?.text ?? "";

/** @typedef {{page?: string, language: string, holds?: string}} Selector */
/** @typedef {Selector & {check: (block: Block) => Promise<unknown>}} Claim */

/**
 * @param {Selector} selector
 * @param {Block} block
 */
export const selects = ({ page, language, holds = "" }, block) =>
  language === block.language && (page ?? block.page) === block.page && block.text.includes(holds);
