// Chromium's override does not reach the `navigator` of a shared worker or a service worker.

/** @param {Record<string, string>} shown */
function emulateWorker(shown) {
  const prototype = Object.getPrototypeOf(navigator);
  for (const [name, value] of Object.entries(shown)) {
    Object.defineProperty(prototype, name, { get: () => value });
  }
  delete prototype.userAgentData;
}
