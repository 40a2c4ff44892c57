// Runs in the page's own world, around the agent's script.

/**
 * Calls the script if it is a function, and gives its result as JSON text, cut after `most` characters.
 * @param {unknown} script
 * @param {unknown} element
 * @param {number} most
 */
async function evaluateScript(script, element, most) {
  const result = await (typeof script === 'function' ? script(element) : script);
  /** @type {unknown[]} */
  const path = [];
  const text = JSON.stringify(result, function replace(_key, value) {
    if (typeof value === 'bigint' || typeof value === 'function' || value instanceof Error) return String(value);
    if (typeof value !== 'object' || value === null) return value;
    if (value instanceof Node) return `<${value.nodeName.toLowerCase()}>`;
    if (value === window) return '<window>';
    path.length = path.indexOf(this) + 1;
    if (path.includes(value)) return '<circular>';
    const plain = value instanceof Map || value instanceof Set || value instanceof NodeList ? [...value] : value;
    path.push(plain);
    return plain;
  });
  return (text ?? 'null').slice(0, most + 1);
}
