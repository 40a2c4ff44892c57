// Usage: storage-state.js FILE ADDRESS
// Loads a storage state into Playwright, opens a page until it says "Finished", and prints the state.

import { PATIENCE, launch } from "./browser.js";

const [storageState, address] = process.argv.slice(2);
const browser = await launch();
try {
  const context = await browser.newContext({ storageState });
  context.setDefaultTimeout(PATIENCE);
  const page = await context.newPage();
  await page.goto(address);
  await page.getByText("Finished").waitFor();
  console.log(JSON.stringify(await context.storageState({ indexedDB: true }), null, 2));
} finally {
  await browser.close();
}
