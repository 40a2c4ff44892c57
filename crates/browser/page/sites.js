// Finding what a site's description names.

/**
 * @typedef {{role?: string[], name?: string[], text?: string[], css?: string, within?: Match, first?: boolean}} Match
 * @typedef {{item: Match | null, skip: number, fields: Record<string, Match>}} Reading
 * @typedef {Record<string, string>} Values
 */

/**
 * A `*` in a value is only a star.
 * @param {string} pattern
 * @param {string} text
 * @param {Values} values
 */
function fitsPattern(pattern, text, values) {
  const [head, ...rest] = folded(pattern).split('*')
    .map((part) => part.replace(/\{(\w+)\}/g, (all, key) => (Object.hasOwn(values, key) ? folded(values[key]) : all)));
  const whole = folded(text);
  const tail = rest.pop();
  if (tail === undefined || !whole.startsWith(head)) return whole === head;
  let at = head.length;
  for (const part of rest) {
    const found = whole.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return whole.slice(at).endsWith(tail);
}

/**
 * @param {Match} match
 * @param {Element | null} scope
 * @param {Values} values
 * @returns {Element[]}
 */
function allMatching({ role, name, text, css, within }, scope, values) {
  const outer = within && new Set(allMatching(within, null, values));
  const fits = (/** @type {string[] | undefined} */ patterns, /** @type {() => string} */ read) =>
    !patterns || patterns.some((pattern) => fitsPattern(pattern, read(), values));
  const candidates = scope ? [...Element.prototype.querySelectorAll.call(scope, css ?? '*')] : selectAll(css ?? '*');
  const found = candidates.filter((element) => (!role || role.includes(roleOf(element))) && isVisible(element)
    && (!outer || lineage(element).drop(1).some((at) => outer.has(at)))
    && fits(name, () => nameOf(element, roleOf(element))) && fits(text, () => visibleText(element, 2000)));
  if (role || css) return found;
  const parents = new Set(found.map((element) => parentOf(element)));
  return found.filter((element) => !parents.has(element));
}

/**
 * An item within another, such as a quoted post, is a part of that one.
 * @param {Reading} reading
 */
function itemsOf({ item, skip }) {
  if (!item) return [document.documentElement];
  const all = new Set(allMatching(item, null, {}));
  return [...all].filter((one) => !lineage(one).drop(1).some((at) => all.has(at))).slice(skip);
}

/**
 * @param {Element} item
 * @param {Reading} reading
 */
function readItem(item, { item: isOneOfMany, fields }) {
  const addresses = (/** @type {string} */ selector, /** @type {string} */ key) => [...Element.prototype.querySelectorAll.call(item, selector)]
    .slice(0, 5).map((element) => clip(String(/** @type {any} */ (element)[key]), 300));
  const read = Object.entries(fields).map(([key, match]) => {
    const [found] = allMatching(match, item, {});
    return [key, found ? clip(found instanceof HTMLImageElement ? found.src : visibleText(found, 800) || nameOf(found, roleOf(found)), 800) : null];
  });
  /** @type {Record<string, unknown>} */
  const own = Object.fromEntries(read);
  if (!isOneOfMany) return own;
  return {
    author: null,
    ...own,
    text: own.text ?? clip(steadyText(item, null).row, 800),
    links: addresses('a[href]', 'href'),
    images: addresses('img[src]', 'src'),
    tag: cut(tagOf(item), 40),
    y_position: Math.round(boxOf(item).top + scrollY),
  };
}

/** @param {Match[]} walls */
const captchaShown = (walls) => walls.flatMap((captcha) => allMatching(captcha, null, {})).map(describe)[0] ?? null;

/** @param {{reading: Reading, limit: number, walls: Match[]}} request */
const surveyPage = ({ reading, limit, walls }) => ({
  captcha: captchaShown(walls),
  items: itemsOf(reading).slice(0, limit).map((item) => readItem(item, reading)),
});

/**
 * A feed moves while a person decides, so a post is known by what it says and where it leads.
 * @param {[Reading, number]} post
 * @param {unknown} identity
 */
function findPost([reading, index], identity) {
  const identify = (/** @type {Element} */ item) => {
    const { author, text, links } = readItem(item, reading);
    return [author, text, links];
  };
  const items = itemsOf(reading);
  const isIt = (/** @type {Element | undefined} */ item) => item && (!identity || JSON.stringify(identify(item)) === JSON.stringify(identity));
  const same = isIt(items[index]) ? [items[index]] : identity ? items.filter(isIt) : [];
  return same.length === 1 ? { item: same[0], identity: identify(same[0]) } : null;
}

/**
 * @param {{target: Match | null, post: [Reading, number] | null, identity: unknown, walls: Match[],
 *   endings: [string, Match][], values: Values}} request
 */
function seek({ target, post, identity, walls, endings, values }) {
  const subject = post && findPost(post, identity);
  let found = target && (subject || !post) ? allMatching(target, subject?.item ?? null, values) : [];
  // What is behind a dialog is often still drawn.
  const inDialog = found.filter((element) => lineage(element).some((at) => matches(at, DIALOG)));
  if (inDialog.length > 0) found = inDialog;
  const endingsShown = endings.flatMap(([name, match]) => allMatching(match, null, values).map((it) => [name, clip(visibleText(it, 200), 200)]));
  return {
    origin,
    captcha: captchaShown(walls),
    post: subject?.identity ?? null,
    count: found.length,
    ref: found[0] ? refOf(found[0]) : null,
    ending: endingsShown[0] ?? null,
  };
}
