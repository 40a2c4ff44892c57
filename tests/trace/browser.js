import { execFileSync } from "node:child_process";

import { chromium } from "playwright-core";

/** How long Playwright waits for anything, on a busy machine. */
export const PATIENCE = 90_000;

/** Starts the installed headless shell. */
export function launch() {
  const found = execFileSync("sh", ["-c", "command -v chromium-headless-shell"], { encoding: "utf8" });
  return chromium.launch({ executablePath: found.trim() });
}
