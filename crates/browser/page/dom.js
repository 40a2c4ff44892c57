// The page as it is drawn: through slots and shadow roots, open or closed.
//
// A form's controls shadow its properties by name (`<input name="children">`), even in an isolated
// world. So whatever may be a form is read through the prototypes, with the functions here.

/**
 * @param {object} prototype
 * @param {string} name
 * @returns {any}
 */
function unshadowed(prototype, name) {
  const property = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(prototype, name));
  return Function.prototype.call.bind(property.get ?? property.value);
}

/** @type {(element: Element) => string} */
const tagOf = unshadowed(Element.prototype, 'localName');
/** @type {(element: Element, name: string) => string | null} */
const bareAttr = unshadowed(Element.prototype, 'getAttribute');
/** @type {(element: Element) => NamedNodeMap} */
const attributesOf = unshadowed(Element.prototype, 'attributes');
/** @type {(element: Element) => DOMRect} */
const boxOf = unshadowed(Element.prototype, 'getBoundingClientRect');
/** @type {(element: Element) => DOMRectList} */
const boxesOf = unshadowed(Element.prototype, 'getClientRects');
/** @type {(element: Element, selector: string) => boolean} */
const matches = unshadowed(Element.prototype, 'matches');
/** @type {(element: Element, selector: string) => Element | null} */
const firstWithin = unshadowed(Element.prototype, 'querySelector');
/** @type {(element: Element, options?: object) => boolean} */
const checkVisibility = unshadowed(Element.prototype, 'checkVisibility');
/** @type {(element: Element, options: ScrollIntoViewOptions) => void} */
const scrollToShow = unshadowed(Element.prototype, 'scrollIntoView');
/** @type {(element: Element) => ShadowRoot | null} */
const openRootOf = unshadowed(Element.prototype, 'shadowRoot');
/** @type {(element: Element) => Element | null} */
const nextElement = unshadowed(Element.prototype, 'nextElementSibling');
/** @type {(element: Element) => Element | null} */
const previousElement = unshadowed(Element.prototype, 'previousElementSibling');
/** @type {(node: Node) => Node | null} */
const firstChild = unshadowed(Node.prototype, 'firstChild');
/** @type {(node: Node) => Node | null} */
const nextSibling = unshadowed(Node.prototype, 'nextSibling');
/** @type {(node: Node) => Node | null} */
const parentNode = unshadowed(Node.prototype, 'parentNode');
/** @type {(node: Node) => string} */
const bareText = unshadowed(Node.prototype, 'textContent');
/** @type {(node: Node) => boolean} */
const isConnected = unshadowed(Node.prototype, 'isConnected');
/** @type {(node: Node) => Document | ShadowRoot} */
const treeOf = unshadowed(Node.prototype, 'getRootNode');

const WORDED_ATTRIBUTES = new Set(['alt', 'aria-label', 'aria-placeholder', 'aria-valuetext', 'placeholder', 'title', 'value']);

/**
 * @param {Element} element
 * @param {string} name
 */
function attr(element, name) {
  const value = bareAttr(element, name);
  return value && WORDED_ATTRIBUTES.has(name) ? masked(value) : value;
}

/** Deeper elements are left out, so that no page can overflow our stack. */
const MAX_DEPTH = 600;
const FRAME_TAGS = new Set(['iframe', 'frame']);
const UNDRAWN_TAGS = new Set(['script', 'style', 'template', 'noscript', 'head', 'title', 'desc', 'defs', 'datalist']);

/** The line to the hooks. It stays null where the page may run no scripts. @type {EventTarget | null} */
let hooks = null;
/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();

/** @param {string} greeting */
function awaitHooks(greeting) {
  addEventListener(greeting, (event) => {
    if (matchMedia('(scripting: none)').matches) return;
    event.preventDefault();
    hooks = /** @type {HTMLElement} */ (/** @type {SubmitEvent} */ (event).submitter);
    hooks.addEventListener('root', (message) => {
      adoptRoot(treeOf(/** @type {HTMLElement} */ (/** @type {SubmitEvent} */ (message).submitter)));
    });
    hooks.addEventListener('asked', (message) => noteAsked(/** @type {CustomEvent} */ (message).detail));
  }, { once: true });
}

/** @param {Node} root */
function adoptRoot(root) {
  if (root instanceof ShadowRoot) closedRoots.set(root.host, root);
}

/**
 * @param {string} question
 * @param {Element} [subject]
 */
function askHooks(question, subject) {
  if (!hooks) return false;
  return !hooks.dispatchEvent(subject instanceof HTMLElement
    ? new SubmitEvent(question, { submitter: subject, cancelable: true })
    : new FocusEvent(question, { relatedTarget: subject && treeOf(subject) === document ? subject : null, cancelable: true }));
}

// A closed root written in HTML passes no hook. Its likely hosts are collected here, and the
// supervisor asks Chromium about each of them once.
const MAX_SUSPECTS = 500;
const PLAIN_HOSTS = new Set(['div', 'span', 'p', 'section', 'article', 'aside', 'header', 'footer', 'main', 'nav']);
/** @type {Element[]} */
const suspects = [];
const suspected = new WeakSet();

/** @param {Element} element */
function rootOf(element) {
  const root = openRootOf(element) ?? closedRoots.get(element);
  if (root) return root;
  const tag = tagOf(element);
  const likely = tag.includes('-') || (PLAIN_HOSTS.has(tag) && !element.firstElementChild && !bareText(element).trim());
  if (likely && suspects.length < MAX_SUSPECTS && !suspected.has(element)) {
    suspected.add(element);
    suspects.push(element);
  }
  return null;
}

/**
 * @param {Element} element
 * @returns {Node[]}
 */
function childrenOf(element) {
  if (element instanceof HTMLSlotElement && element.assignedNodes().length) return element.assignedNodes();
  if (element instanceof HTMLDetailsElement && !element.open) {
    return [...element.children].filter((child) => tagOf(child) === 'summary').slice(0, 1);
  }
  const children = [];
  for (let child = firstChild(rootOf(element) ?? element); child; child = nextSibling(child)) children.push(child);
  return children;
}

/**
 * @param {Node} node
 * @returns {Element | null}
 */
function parentOf(node) {
  const parent = parentNode(node);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const root = openRootOf(parent) ?? closedRoots.get(parent);
  const slots = root ? [...root.querySelectorAll('slot')] : [];
  return slots.find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/**
 * The node if it is an element, then its ancestors.
 * @param {Node} node
 */
function* lineage(node) {
  for (let at = node instanceof Element ? node : parentOf(node); at; at = parentOf(at)) yield at;
}

/**
 * @param {Node} node
 * @param {Element} ancestor
 */
const isWithin = (node, ancestor) => lineage(node).some((at) => at === ancestor);

/** These take no shadow root. Leaving them out spares a huge table a wrapper for each of its cells. */
const POSSIBLE_HOST = ':not(tr,td,th,li,a,button,input,option,img,br,b,i,path)';

/** The document and every shadow root in it. */
function allTrees() {
  /** @type {(Document | ShadowRoot)[]} */
  const trees = [document];
  for (const tree of trees) {
    for (const element of tree.querySelectorAll(POSSIBLE_HOST)) {
      const root = rootOf(element);
      if (root) trees.push(root);
    }
  }
  return trees;
}

/** @param {string} selector */
function selectAll(selector) {
  try {
    return allTrees().flatMap((tree) => [...tree.querySelectorAll(selector)]);
  } catch {
    throw new Refusal('invalid_argument', `${quote(selector)} is neither a ref nor a CSS selector.`, 'use_ref');
  }
}

/**
 * @param {number} x
 * @param {number} y
 */
function elementAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  while (hit) {
    const inner = rootOf(hit)?.elementFromPoint(x, y);
    if (!inner || inner === hit || !isWithin(inner, hit)) break;
    hit = inner;
  }
  return hit;
}

function focusedElement() {
  let focused = document.activeElement;
  for (let inner; focused && (inner = rootOf(focused)?.activeElement);) focused = inner;
  return focused;
}

/**
 * Whether the element or its children can be drawn at all.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
const isRendered = (element, style) =>
  !UNDRAWN_TAGS.has(tagOf(element)) && (checkVisibility(element) || style.display === 'contents');

/**
 * @param {Element} element
 * @returns {boolean}
 */
function isVisible(element) {
  if (getComputedStyle(element).display === 'contents') {
    return childrenOf(element).some((child) => child instanceof Element ? isVisible(child) : Boolean(bareText(child).trim()));
  }
  const box = boxOf(element);
  return checkVisibility(element, { visibilityProperty: true }) && box.width > 0 && box.height > 0;
}

/** @param {CSSStyleDeclaration} style */
const isStruck = (style) => style.textDecorationLine.includes('line-through');

/**
 * Whether it is in the layout, and wholly transparent.
 * @param {Element} element
 */
const isUnseen = (element) => checkVisibility(element) && !checkVisibility(element, { opacityProperty: true });

/** @param {Element} element */
function isScrollPane(element, style = getComputedStyle(element)) {
  if (!/auto|scroll/.test(style.overflow) || element === document.documentElement) return false;
  return element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1;
}

/**
 * For XML documents too.
 * @param {string} tag
 */
const newElement = (tag) => document.createElementNS('http://www.w3.org/1999/xhtml', tag);

/** @param {CSSStyleDeclaration} style */
const isInline = (style) => style.display === 'inline' || style.display === 'contents';

/** @param {DOMRect} box */
const touchesViewport = (box) => box.bottom > 0 && box.right > 0 && box.top < innerHeight && box.left < innerWidth;

/** @param {DOMRect} box */
const plainBox = ({ x, y, width, height }) => ({ x, y, width, height });

/** A failure that the agent should read, with one of the protocol's codes. */
class Refusal extends Error {
  /**
   * @param {string} code
   * @param {string} message
   * @param {string} [advice] One of the protocol's, which the gateway puts into words.
   */
  constructor(code, message, advice) {
    super(message);
    this.code = code;
    this.advice = advice;
  }
}

/**
 * One line, with no control or direction characters.
 * @param {string} text
 */
const squeeze = (text) => text.replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, ' ').trim();

/**
 * @param {string} text
 * @param {number} most
 */
const cut = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text).toWellFormed();

/**
 * For all but the words of HTML itself.
 * @param {string} text
 * @param {number} most
 */
const clip = (text, most) => cut(masked(text), most);

/**
 * Page text as it stands in our output: in quotes, on one line, and never like one of our marks.
 * @param {string} text
 */
const quote = (text, most = 200) => JSON.stringify(clip(squeeze(masked(text)), most)).replace(/\[(?=(ref|cursor)=)/gi, '[ ');

const encoder = new TextEncoder();
/** @param {string} text */
const byteLength = (text) => (/[^ -~]/.test(text) ? encoder.encode(text).length : text.length);
