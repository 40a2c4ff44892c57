// Runs Lighthouse in a new tab. Its arguments are Lighthouse's folder and the request, as JSON.
// Descriptor 3 is a socket that carries CDP, a message a line. The report goes to standard output.

import { createRequire } from "node:module";
import { Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

/** These fetch past the request guard, or open one of Chromium's own pages. */
const SKIPPED_AUDITS = ["robots-txt", "llms-txt", "valid-source-maps", "bf-cache"];
/** No picture can be scrubbed. */
const PICTURE_AUDITS = ["screenshot-thumbnails", "final-screenshot"];

const [folder, asked] = process.argv.slice(-2);
/** @type {{url: string, categories: string[], device: string}} */
const { url, categories, device } = JSON.parse(asked);

const socket = new Socket({ fd: 3, readable: true, writable: true });
// Only the browser fetches, under its policy.
Socket.prototype.connect = () => {
  throw new Error("Lighthouse may not use the network");
};

/** @type {import("puppeteer-core").ConnectionTransport} */
const transport = { send: (message) => void socket.write(`${message}\n`), close: () => {} };
// As from a WebSocket, each message gets a turn of the event loop to itself.
createInterface({ input: socket }).on("line", (line) =>
  setImmediate(() => transport.onmessage?.(line)),
);
socket.on("close", () => process.exit(1));

/** @param {string} path */
const load = (path) => import(pathToFileURL(path).href);

async function audit() {
  /** @type {typeof import("lighthouse")} */
  const { default: lighthouse, desktopConfig } = await load(join(folder, "core/index.js"));
  /** @type {typeof import("puppeteer-core")} */
  const { connect } = createRequire(join(folder, "package.json"))("puppeteer-core");
  const browser = await connect({ transport, defaultViewport: null });
  const page = await browser.newPage();
  await (await page.createCDPSession()).send("Network.clearBrowserCache");
  const flags = {
    onlyCategories: categories.length > 0 ? categories : undefined,
    skipAudits: [...SKIPPED_AUDITS, ...PICTURE_AUDITS],
    disableFullPageScreenshot: true,
    // The storage is the session's, with its logins.
    disableStorageReset: true,
  };
  const result = await lighthouse(url, flags, device === "desktop" ? desktopConfig : undefined, page);
  return JSON.stringify(result?.lhr);
}

audit().then(
  (report) => process.stdout.write(report, () => process.exit(0)),
  (error) => process.stderr.write(String(error?.friendlyMessage ?? error), () => process.exit(1)),
);
