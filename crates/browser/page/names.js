// Accessible names, after the AccName algorithm as Chromium applies it.

const NAMED_BY_CONTENT = words('button checkbox heading link menuitem menuitemcheckbox menuitemradio option radio '
  + 'switch tab tooltip treeitem');
/** Parts that do not lend their text to an ancestor's name. */
const NAME_BOUNDARIES = words('dialog grid group listbox menu menubar navigation table tablist tabpanel tree');
const VALUE_ROLES = words('combobox listbox searchbox slider spinbutton textbox');
const MAX_NAME_NODES = 300;

/**
 * @typedef {object} Naming One computation of a name.
 * @property {Set<Element>} visited
 * @property {Set<Element>} quoted Those that an aria-labelledby has brought in. None counts twice.
 * @property {boolean} referenced Whether it is inside an aria-labelledby.
 * @property {boolean} withHidden
 */

/**
 * @param {Element} element
 * @param {string} role
 */
const nameOf = (element, role) => (role === roleOf(element) ? ownName(element) : nameAs(element, role));
const ownName = memoized((element) => nameAs(element, roleOf(element)));

/**
 * @param {Element} element
 * @param {string} role
 * @returns {string}
 */
function nameAs(element, role) {
  /** @type {Naming} */
  const naming = { visited: new Set([element]), quoted: new Set(), referenced: false, withHidden: false };
  const name = authoredName(element, naming)
    || (NAMED_BY_CONTENT.has(role) && squeeze(contentName(element, naming)))
    || (role && (attr(element, 'title')?.trim() || attr(element, 'placeholder') || attr(element, 'aria-placeholder')));
  return squeeze(name || '');
}

/**
 * @param {Element} element
 * @param {Naming} naming
 * @returns {string}
 */
function authoredName(element, naming) {
  const ids = naming.referenced ? null : attr(element, 'aria-labelledby');
  const referenced = ids?.split(/\s+/).map((id) => {
    const label = treeOf(element).getElementById(id);
    if (!label || naming.quoted.has(label)) return '';
    naming.quoted.add(label);
    const withHidden = !checkVisibility(label, { visibilityProperty: true }) || attr(label, 'aria-hidden') === 'true';
    return partName(label, { visited: new Set(), quoted: new Set(), referenced: true, withHidden });
  }).join(' ').trim();
  return referenced || attr(element, 'aria-label')?.trim() || nativeName(element, naming).trim();
}

/**
 * @param {Element} element
 * @param {Naming} naming
 */
function nativeName(element, naming) {
  const tag = tagOf(element);
  const labels = labelsOf(element).map((label) => partName(label, naming)).join(' ').trim();
  if (labels) return labels;
  if (element instanceof HTMLInputElement) {
    if (element.type === 'image') return element.alt || element.value || element.title || 'Submit';
    if (element.type === 'file') return element.title || 'Choose File';
    if (INPUT_ROLES[element.type] !== 'button') return '';
    return attr(element, 'value') ?? { submit: 'Submit', reset: 'Reset' }[element.type] ?? '';
  }
  if (tag === 'img' || tag === 'area') return attr(element, 'alt') ?? '';
  if (element instanceof HTMLOptionElement || element instanceof HTMLOptGroupElement) return element.label;
  if (element instanceof SVGElement) return firstWithin(element, ':scope > title')?.textContent ?? '';
  const captionTag = { fieldset: 'legend', table: 'caption' }[tag];
  const caption = typeof captionTag === 'string' && firstWithin(element, `:scope > ${captionTag}`);
  return caption ? partName(caption, naming) : '';
}

/**
 * Of a control that is made of plain elements.
 * @param {Element} element
 * @param {string} role
 */
function drawnValue(element, role) {
  const chosen = firstWithin(element, '[role=option][aria-selected=true]');
  return chosen || role !== 'listbox' ? visibleText(chosen ?? element, 200) : '';
}

/** @param {Element} element */
const isLayoutTable = (element) => matches(element, 'table:not([role],:has(th,caption))');

const LABELABLE_TAGS = words('input select textarea meter output progress');

/**
 * Buttons are left out unless the page has a label for one: `labels` searches the whole document.
 * @param {Element} element
 * @returns {HTMLLabelElement[]}
 */
function labelsOf(element) {
  const tag = tagOf(element);
  const labelable = LABELABLE_TAGS.has(tag) || (tag === 'button' && matches(element, '[id],label *'));
  return labelable ? [...(/** @type {HTMLInputElement} */ (element).labels ?? [])] : [];
}

/**
 * What an element adds to the name of another.
 * @param {Element} element
 * @param {Naming} naming
 * @returns {string}
 */
function partName(element, naming) {
  if (naming.visited.has(element) || naming.visited.size > MAX_NAME_NODES || UNDRAWN_TAGS.has(tagOf(element))) return '';
  if (naming.quoted.has(element) && !attr(element, 'aria-labelledby')) return '';
  naming.visited.add(element);
  const style = getComputedStyle(element);
  if (!naming.withHidden) {
    if (!isRendered(element, style) || attr(element, 'aria-hidden') === 'true') return '';
    // Its children may be visible all the same.
    if (style.visibility !== 'visible') return childrenOf(element).map((child) => (child instanceof Element ? partName(child, naming) : '')).join('');
  }
  const role = roleOf(element);
  const value = VALUE_ROLES.has(role) && (shownValue(element) ?? drawnValue(element, role));
  if (value) return ` ${value} `;
  const authored = element instanceof HTMLSlotElement ? '' : authoredName(element, naming);
  if (authored) return ` ${authored} `;
  if (NAME_BOUNDARIES.has(role) && !naming.referenced && !isLayoutTable(element)) return '';
  const content = contentName(element, naming);
  const text = content.trim() || !(role || naming.referenced) ? content : attr(element, 'title') ?? '';
  return isInline(style) && tagOf(element) !== 'br' ? text : ` ${text} `;
}

/**
 * @param {Element} element
 * @param {Naming} naming
 */
function contentName(element, naming) {
  const [before, after] = generatedTexts(element);
  let text = before;
  const owned = attr(element, 'aria-owns')?.split(/\s+/).map((id) => treeOf(element).getElementById(id)) ?? [];
  for (const child of [...childrenOf(element), ...owned]) {
    if (child instanceof Element) text += partName(child, naming);
    else if (child instanceof Text) text += inDrawnCase(textOf(child).slice(0, 2000), element);
    if (text.length > 2000) break;
  }
  return text + after;
}

const generatedTexts = memoized((element) => [generatedText(element, '::before'), generatedText(element, '::after')]);

/**
 * @param {string} text
 * @param {Element} parent
 */
function inDrawnCase(text, parent) {
  switch (text.trim() && getComputedStyle(parent).textTransform) {
    case 'uppercase': return text.toUpperCase();
    case 'lowercase': return text.toLowerCase();
    case 'capitalize': return text.replace(/(?<=^|\s)\p{Ll}/gu, (letter) => letter.toUpperCase());
    default: return text;
  }
}

/**
 * @param {Element} element
 * @param {string} pseudo
 */
function generatedText(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (!content.includes('"') || style.display === 'none') return '';
  // After a slash comes the alternative text. Icon fonts use private code points, which say nothing.
  /** @type {string[]} */
  const strings = content.replace(/url\("(?:[^"\\]|\\.)*"\)/g, '').match(/"(?:[^"\\]|\\.)*"|\//g) ?? [];
  const text = strings.slice(strings.lastIndexOf('/') + 1).map((string) => string.slice(1, -1)).join('')
    .replace(/\\([\da-f]+ ?|.)/g, (_, escaped) => (/^[\da-f]/.test(escaped) ? ' ' : escaped))
    .replace(/\p{Co}/gu, '');
  return style.display === 'inline' ? masked(text) : ` ${masked(text)} `;
}

/**
 * The drawn text of an element, with a space between blocks.
 * @param {Element} element
 * @param {number} most Stops soon after this many characters.
 */
function visibleText(element, most) {
  let text = '';
  (function collect(/** @type {Element} */ at, /** @type {number} */ depth) {
    const style = getComputedStyle(at);
    if (depth > MAX_DEPTH || !isRendered(at, style)) return;
    const gap = isInline(style) && tagOf(at) !== 'br' ? '' : ' ';
    text += gap;
    for (const child of childrenOf(at)) {
      if (text.length > most) return;
      if (child instanceof Element) collect(child, depth + 1);
      else if (child instanceof Text && style.visibility === 'visible') text += textOf(child).replace(/\s+/g, ' ');
    }
    text += gap;
  })(element, 0);
  return squeeze(text);
}

/**
 * An element as an error message names it.
 * @param {Element} element
 */
function describe(element) {
  const role = roleOf(element);
  const id = attr(element, 'id');
  const name = nameOf(element, role) || visibleText(element, 80);
  const what = role || tagOf(element).replace(/[^\w-]/g, '').slice(0, 40);
  return `${what}${name ? ` ${quote(name, 80)}` : ''}${!role && id ? ` with id ${quote(id, 40)}` : ''}`;
}

/** Classes that say how a thing looks, and not what it is. */
const STYLING_CLASS = /^(fa[bdlrs]?|fa-(solid|regular|fw|lg|\dx)|btn|icon|ui-(icon|widget|corner|state).*|material-.*|(css|sc|jsx|svelte|ng)-.*|[a-z]{1,2}-\d.*|.*[:[].*)$/;

/**
 * What its code calls an element that has no name: its picture's file, its classes and its id.
 * @param {Element} element
 */
function hintOf(element) {
  const parts = [element, ...Element.prototype.querySelectorAll.call(element, 'i,img,span,svg,use')[Symbol.iterator]().take(3)];
  const fileOf = (/** @type {Element} */ part) => {
    const { backgroundImage, content, maskImage } = getComputedStyle(part);
    const address = attr(part, 'src') ?? (tagOf(part) === 'use' ? attr(part, 'href') ?? attr(part, 'xlink:href') : null)
      ?? /url\("(.*?)"\)/.exec(backgroundImage + content + maskImage)?.[1] ?? '';
    return address.startsWith('data:') ? '' : masked(address).split('?')[0].split(/[/#]/).at(-1)?.replace(/\.\w+$/, '');
  };
  const all = parts.flatMap((part) => [
    ...masked(attr(part, 'class') ?? '').split(/\s+/).filter((name) => !STYLING_CLASS.test(name)).slice(0, 3),
    ...['id', 'name', 'data-icon', 'data-testid'].map((name) => masked(attr(part, name) ?? '')),
    fileOf(part),
  ]);
  return [...new Set(all.filter(Boolean))].join(' ');
}
