// How an exported script finds an element again: by its role and name as Playwright computes
// them, or else by CSS.

/** The tags to which Playwright gives the same role as we do. @type {Record<string, string>} */
const ROLE_TAGS = Object.assign(Object.create(null), {
  button: 'button,input', checkbox: 'input', combobox: 'select,input', heading: 'h1,h2,h3,h4,h5,h6', img: 'img',
  link: 'a,area', listbox: 'select', option: 'option', radio: 'input', searchbox: 'input', slider: 'input',
  spinbutton: 'input', textbox: 'input,textarea',
});
const PLAIN_WORD = /^[A-Za-z][\w-]{0,80}$/;
/** Past these, only look-alikes are named, and only the element's own trees are searched. */
const MAX_NAMED_RIVALS = 100;
const MAX_SEARCHED_ELEMENTS = 5000;

/** @param {Element} element */
const isExposed = (element) => checkVisibility(element, { visibilityProperty: true })
  && !Element.prototype.closest.call(element, '[aria-hidden=true]');

/**
 * @param {Element} element
 * @param {string} selector
 */
function rivalsOf(element, selector) {
  if (Document.prototype.getElementsByTagName.call(document, '*').length < MAX_SEARCHED_ELEMENTS) return selectAll(selector);
  /** @type {Set<Document | ShadowRoot>} */
  const trees = new Set([document, treeOf(element)]);
  return [...trees].flatMap((tree) => [...tree.querySelectorAll(selector)]);
}

/**
 * @param {Element[]} all
 * @param {Element} element
 */
const placeAmong = (all, element) => (all.length > 1 ? all.indexOf(element) : null);

/** @param {Element} element */
function byRole(element) {
  const role = roleOf(element);
  const selector = [ROLE_TAGS[role], `[role="${role}"]`].filter(Boolean).join();
  const isOdd = role === 'iframe' || matches(element, 'input[type=file],input[type=color]');
  if (!role || isOdd || !matches(element, selector) || !isExposed(element)) return null;
  const name = nameOf(element, role);
  if (!name || name.length > 200 || name.includes('[hidden]') || name.includes(MASK)) return null;
  // Styles and joined parts give a name that Playwright may spell otherwise.
  const sources = [bareText(element), ...labelsOf(element).map((label) => bareText(label)), ...[...WORDED_ATTRIBUTES].map((key) => bareAttr(element, key))];
  const loose = !sources.some((text) => text && text.length < 2000 && squeeze(text) === name);
  const isNamesake = (/** @type {string} */ other) => (loose ? folded(other).includes(folded(name)) : folded(other) === folded(name));
  const likeness = (/** @type {Element} */ of) => `${bareAttr(of, 'aria-label')} ${bareText(of)}`;
  let rivals = rivalsOf(element, selector);
  const isCrowd = rivals.length > MAX_NAMED_RIVALS;
  if (isCrowd) rivals = rivals.filter((other) => likeness(other) === likeness(element));
  const isDuplicate = (/** @type {Element} */ other) => {
    if (other === element) return true;
    if (roleOf(other) !== role || !isExposed(other)) return false;
    if (isCrowd && [bareText(other).trim(), bareAttr(other, 'aria-label')].includes(name)) return true;
    const theirs = nameOf(other, role);
    return isNamesake(theirs) && (loose || theirs === name || squeeze(bareText(other)) === name);
  };
  return { role, name, loose, nth: placeAmong(rivals.filter(isDuplicate), element) };
}

/** @param {Element} element */
function byCss(element) {
  const parts = [];
  for (let at = element; ;) {
    const tag = PLAIN_WORD.test(tagOf(at)) ? tagOf(at) : '*';
    const [key, value] = ['data-testid', 'id', 'name'].map((name) => [name, bareAttr(at, name) ?? ''])
      .find(([, text]) => PLAIN_WORD.test(text) && masked(text) === text) ?? [];
    if (key) {
      parts.unshift(key === 'id' ? `#${value}` : `${tag}[${key}="${value}"]`);
      break;
    }
    let place = 1;
    for (let before = previousElement(at); before; before = previousElement(before)) place++;
    parts.unshift(['html', 'body'].includes(tag) ? tag : `${tag}:nth-child(${place})`);
    // No selector that works here leads out of a shadow root.
    const parent = parentNode(at);
    if (!(parent instanceof Element) || tag === 'body') break;
    at = parent;
  }
  const css = parts.join(' > ');
  return { css, nth: placeAmong(rivalsOf(element, css), element) };
}

/** @param {Element} element */
function isInClosedRoot(element) {
  for (let tree, at = element; (tree = treeOf(at)) instanceof ShadowRoot; at = tree.host) {
    if (tree.mode === 'closed') return true;
  }
  return false;
}

/** @param {{ref: number, isField: boolean}} request A field's label or wrapper stands for it. */
function locatorOf({ ref, isField }) {
  const element = isField ? controlOf(ref, 'input,select,textarea') : elementOf(ref);
  return {
    selector: { ...byRole(element) ?? byCss(element), in_closed_root: isInClosedRoot(element) },
    kind: isField ? fieldKind({ ref }).kind : 'text',
    isSecret: isForSecrets(element) || isConcealed(element),
  };
}

function focusIsSecret() {
  const field = focusedElement();
  return Boolean(field && (isForSecrets(field) || isConcealed(field)));
}
