// Menus. Where a page does not fit, its main content comes first, and a menu that an earlier page
// has shown takes one line.

const MENU = 'nav,aside,header,[role=navigation],[role=complementary],[role=banner],[role=menubar]';
/** A smaller one is not worth moving. */
const MIN_MENU_LINKS = 12;
const MENUS_SHARE = 0.25;

/**
 * @param {Element} element
 * @param {DOMRect} box
 * @param {boolean} inMain
 */
function isMenu(element, box, inMain) {
  const isSideList = !inMain && tagOf(element) === 'ul' && box.width < innerWidth / 4;
  if (!isSideList && !matches(element, inMain ? 'nav,[role=navigation]' : MENU)) return false;
  const links = Element.prototype.getElementsByTagName.call(element, 'a');
  return links[MIN_MENU_LINKS - 1] !== undefined && !firstWithin(element, 'main,[role=main]');
}

/**
 * By which it is known on another page.
 * @param {Element} menu
 */
function fingerprintOf(menu) {
  let hash = 0;
  for (const letter of `${origin} ${rawText(menu).slice(0, 20_000).replace(/\s/g, '')}`) hash = (Math.imul(hash, 31) + letter.charCodeAt(0)) | 0;
  return hash;
}

/**
 * @param {Element} root
 * @param {number} bytes
 * @param {number} indent
 * @param {number[]} known The fingerprints of menus to fold.
 * @returns {{entries: Entry[], menus: number[], isFull: boolean}} `isFull`: the whole page cannot fit.
 */
function outlineInView(root, bytes, indent, known) {
  const pinned = pinnedElements([]);
  const walk = (/** @type {Element} */ from, /** @type {number} */ room) =>
    fit(new Outline({ bytes: room, spareBytes: room, pinned }).walk(from), room, indent);
  /** @type {Element[]} */
  const menus = [];
  const outline = new Outline({ bytes, spareBytes: bytes, pinned, setsAside: (menu) => menus.push(menu) > 0 });
  const content = fit(outline.walk(root), bytes, indent);
  const isFull = !outline.hasRoom(false);
  if (!menus.length) return { entries: content, menus: [], isFull };
  const fingerprints = menus.map(fingerprintOf);
  const isCut = (/** @type {Entry[]} */ entries) => entries.some(({ role }) => role === 'more');
  const whole = isCut(content) || fingerprints.some((it) => known.includes(it)) ? null : walk(root, bytes);
  if (whole && !isCut(whole)) return { entries: whole, menus: fingerprints, isFull };
  const used = content.reduce((sum, entry) => sum + byteLength(lineOf(entry, indent, nextRef)), 0);
  const share = Math.max(bytes * MENUS_SHARE, bytes - used) / menus.length;
  const after = menus.flatMap((menu, at) => {
    const role = roleOf(menu) || 'generic';
    /** @type {Entry} */
    const folded = { node: menu, depth: 0, role, name: nameOf(menu, role), states: ['folded: as on an earlier page'], text: '', target: menu, inView: true, omitted: 0 };
    return known.includes(fingerprints[at]) ? [folded] : walk(menu, share).map((entry) => ({ ...entry, inView: true }));
  });
  return { entries: fit([...content, ...after], bytes, indent), menus: fingerprints, isFull };
}
