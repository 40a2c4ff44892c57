// An entry of a policy's egress.allow, in words.

/**
 * @typedef {object} Rule
 * @property {string} host
 * @property {number[]} [ports]
 * @property {string[]} [methods]
 * @property {string[]} [paths]
 * @property {string[]} [operations]
 * @property {Record<string, string[]>} [fields]
 * @property {boolean} [assetsOnly]
 */

/** @param {Rule} rule */
export function ruleText({ host, ports = [], methods, paths = [], operations = [], fields = {}, assetsOnly }) {
  const place = ports.every((port) => port === 80 || port === 443) ? host : `${host}:${ports.join(",")}`;
  if (!methods) return `${place}, ${assetsOnly ? "for assets only" : paths.length > 0 ? `only ${paths.join(", ")}` : "fully"}`;
  const named = [...operations, ...Object.entries(fields).map(([name, values]) => `${name}=${values.join("|")}`)];
  return `${methods.join(", ")} ${place}${paths.join(", ")}${named.length > 0 ? ` (${named.join(", ")})` : ""}`;
}
