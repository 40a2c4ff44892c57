// Walks the drawn page into outline entries, one for each line of a snapshot. The walk costs what
// it shows: a subtree that is neither in view nor within the budget becomes one gap.

/**
 * @typedef {object} Entry
 * @property {Node} node Where it starts.
 * @property {number} depth
 * @property {string} role 'text' for a run of text, and 'more' for a gap.
 * @property {string} name
 * @property {string[]} states
 * @property {string} text
 * @property {Element | null} target What its ref stands for, if it gets one.
 * @property {boolean} inView
 * @property {number} omitted For a gap: how many elements it stands for.
 */

/**
 * @typedef {object} Surroundings What an element inherits from its ancestors.
 * @property {number} depth Of its line.
 * @property {number} nesting In the DOM.
 * @property {boolean} inItem Within a row or list item that is in view, and so is shown whole.
 * @property {string | false} inControl The role of the control that it is in.
 * @property {boolean} delegated Whether a handler above may be meant for it.
 * @property {boolean} mute Whether its text is already a control's name.
 * @property {string} cursor
 * @property {boolean} unseen Whether it is wholly transparent.
 * @property {boolean} sizeless Whether its letters have no size.
 * @property {boolean} struck
 * @property {boolean} inMain
 */

const MAX_TEXT_CHARS = 500;
const MAX_OPTIONS = 12;
/** What a handler on an ancestor may be meant for. */
const DELEGATE_ROLES = words('text listitem img cell columnheader rowheader');
const USABLE_STATES = words('clickable draggable hoverable focusable');
const OPAQUE_ROLES = words('iframe img canvas video audio progressbar meter');
/** Left out when they hold nothing. */
const OPTIONAL_ROLES = words('alert article banner blockquote complementary contentinfo figure form group heading img '
  + 'list listitem log main navigation note row status table tabpanel tooltip');

class Outline {
  /** @type {Entry[]} */
  entries = [];
  /** The run of inline text that is being collected. @type {{node: Node, text: string, depth: number, inView: boolean, states: string[]} | null} */
  run = null;
  spent = { inView: 0, other: 0 };

  /**
   * @param {object} plan
   * @param {number} plan.bytes For what is in view.
   * @param {number} plan.spareBytes For that and what follows it, together.
   * @param {Set<Node> | null} [plan.pinned] Counted as in view. Null: all is, so the walk goes in order.
   * @param {Node | null} [plan.from] Skip what comes before this.
   * @param {Element | null} [plan.marked] Gets a ref in any case.
   * @param {((menu: Element) => boolean) | null} [plan.setsAside] Is shown each menu, and says whether to leave it out.
   */
  constructor({ bytes, spareBytes, pinned = null, from = null, marked = null, setsAside = null }) {
    this.setsAside = setsAside;
    this.limit = { inView: bytes, other: spareBytes };
    this.pinned = pinned;
    this.from = from;
    this.pathToFrom = new Set(from ? lineage(from) : []);
    this.marked = marked;
  }

  /** @param {Element} root */
  walk(root) {
    const delegated = askHooks('delegates');
    const [unseen, struck] = [isUnseen(root), lineage(root).take(6).some((at) => isStruck(getComputedStyle(at)))];
    this.element(root, { depth: 0, nesting: 0, inItem: false, inControl: false, delegated, mute: false, cursor: 'auto', unseen, sizeless: false, struck, inMain: false });
    this.endRun();
    return this.entries;
  }

  /** @param {boolean} inView */
  hasRoom(inView) {
    return inView ? this.spent.inView < this.limit.inView : this.spent.inView + this.spent.other < this.limit.other;
  }

  /**
   * @param {Node} node
   * @param {number} depth
   * @param {Partial<Entry> & {role: string, inView: boolean}} fields
   */
  add(node, depth, fields) {
    /** @type {Entry} */
    const entry = { node, depth, name: '', states: [], text: '', target: null, omitted: 0, ...fields };
    this.entries.push(entry);
    this.charge(entry, 1);
    return entry;
  }

  /**
   * Counts low, so that the walk overshoots and the exact cut is made when lines are written.
   * @param {Entry} entry
   * @param {number} sign
   */
  charge(entry, sign) {
    const { role, name, text, depth, states, target } = entry;
    const quoted = (name ? 3 + Math.min(name.length, 150) : 0) + (text ? 3 + Math.min(text.length, MAX_TEXT_CHARS) : 0);
    const marks = 7 * states.length + (target ? 9 : 0);
    if (role !== 'more') this.spent[entry.inView ? 'inView' : 'other'] += sign * (3 + role.length + quoted + marks + 2 * Math.min(depth, 3));
  }

  /**
   * @param {Node} node
   * @param {number} depth
   */
  gap(node, depth) {
    this.endRun();
    const last = this.entries.at(-1);
    if (last?.role === 'more') last.omitted += 1;
    else this.add(node, depth, { role: 'more', inView: false, omitted: 1 });
  }

  endRun() {
    const { run } = this;
    this.run = null;
    const text = squeeze(joinStruck(run?.text ?? ''));
    if (run && text) this.add(run.node, run.depth, { role: 'text', text, states: run.states, inView: run.inView });
  }

  /**
   * @param {Node} node
   * @param {string} own
   * @param {Surroundings} around
   * @param {boolean} inView
   */
  text(node, own, around, inView) {
    const text = around.struck ? asStruck(own.slice(0, 20 * MAX_TEXT_CHARS)) : own.slice(0, 20 * MAX_TEXT_CHARS);
    const unseen = around.unseen || around.sizeless;
    if (this.run && unseen !== this.run.states.length > 0 && text.trim()) this.endRun();
    if (this.run) {
      if (this.run.text.length < 20 * MAX_TEXT_CHARS) this.run.text += text;
    } else if (text.trim()) {
      if (!this.hasRoom(inView)) this.gap(node, around.depth);
      else this.run = { node, text, depth: around.depth, inView, states: unseen ? ['unseen'] : [] };
    }
  }

  /**
   * @param {Element} element
   * @param {Surroundings} around
   */
  element(element, around) {
    const box = boxOf(element);
    const sized = box.width > 0 && box.height > 0;
    const inView = !this.pinned || around.inItem || this.pinned.has(element) || (box.width + box.height > 0 && touchesViewport(box));
    const admitted = inView ? this.hasRoom(true) : this.hasRoom(false) && box.bottom > 0;
    if (sized && !admitted) {
      if (this.entries.at(-1)?.role === 'more' || isVisible(element)) this.gap(element, around.depth);
      return;
    }
    const style = getComputedStyle(element);
    if (!isRendered(element, style) || (matches(element, '[aria-hidden=true],[inert]') && !showsThoughHidden(element, style))) return;
    if (around.nesting > MAX_DEPTH) return this.gap(element, around.depth);
    if (this.setsAside && isMenu(element, box, around.inMain) && this.setsAside(element)) return this.endRun();

    const breaks = !isInline(style) || tagOf(element) === 'br';
    const drawn = style.visibility === 'visible';
    const fields = drawn && (admitted || sized) ? this.classify(element, style, around, sized) : null;
    const unseen = around.unseen || style.opacity === '0';
    // A transparent field lies over its drawn likeness.
    if (unseen && (fields?.name || fields?.text) && !matches(element, 'input,select,textarea')) fields.states.push('unseen');
    if (breaks || fields) this.endRun();
    if (this.run && tagOf(element) === 'sup') this.run.text += '^';
    const start = this.entries.length;
    const entry = fields && this.add(element, around.depth, { ...fields, inView });
    if (element instanceof HTMLSelectElement) {
      if (entry) this.options(element, entry);
    } else if (!entry || !(OPAQUE_ROLES.has(entry.role) || tagOf(element) === 'textarea' || isEditorRoot(element))) {
      this.children(element, drawn, inView, {
        depth: around.depth + (entry ? 1 : 0),
        nesting: around.nesting + 1,
        inItem: around.inItem || (inView && box.height < innerHeight / 2 && (entry?.role === 'row' || entry?.role === 'listitem')),
        inControl: around.inControl || (entry !== null && NAMED_BY_CONTENT.has(entry.role) && CONTROL_ROLES.has(entry.role) && entry.role),
        delegated: around.delegated || (entry !== null && (entry.states.includes('clickable') || (SCOPE_ROLES.has(entry.role) && askHooks('handles', element)))),
        mute: around.mute || namesItsControl(element),
        cursor: style.cursor,
        unseen,
        sizeless: style.fontSize === '0px',
        struck: around.struck || isStruck(style),
        inMain: around.inMain || entry?.role === 'main' || entry?.role === 'dialog',
      });
    }
    if (breaks || entry) this.endRun();
    if (entry) this.fold(entry, start);
    for (const area of drawn && sized ? areasOf(element) : []) {
      if (!this.hasRoom(inView)) return this.gap(element, around.depth);
      this.add(element, around.depth, { role: 'link', name: nameOf(area, 'link'), target: area, inView });
    }
    if (around.delegated && !around.inControl && (breaks || entry) && this.entries.length === start + 1) {
      const only = this.entries[start];
      if (DELEGATE_ROLES.has(only.role)) only.target ??= element;
    }
  }

  /**
   * @param {Element} element
   * @param {boolean} drawn
   * @param {boolean} inView
   * @param {Surroundings} around
   */
  children(element, drawn, inView, around) {
    const children = childrenOf(element);
    // Only here, since it is slow to read. Beside other text it is mostly decoration.
    if (!children.length && drawn && !around.mute && !matches(element, 'input,br')) this.text(element, generatedTexts(element).join(''), around, inView);
    for (const child of children) {
      if (child === this.from) this.from = null;
      if (this.from && !this.pathToFrom.has(/** @type {Element} */ (child))) continue;
      if (child instanceof Element) this.element(child, around);
      else if (child instanceof Text && drawn && !around.mute) this.text(child, textOf(child), around, inView);
    }
  }

  /**
   * What an element's line says, or null if it needs none.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Surroundings} around
   * @param {boolean} sized
   */
  classify(element, style, around, sized) {
    // A label stands in for a control that is not drawn, as styled check boxes have it.
    const control = element instanceof HTMLLabelElement ? element.control : null;
    const subject = control && !checkVisibility(control, { visibilityProperty: true }) ? control : element;
    const role = roleOf(subject);
    const isControl = CONTROL_ROLES.has(role) && role !== 'gridcell';
    const use = isControl || control || SCOPE_ROLES.has(role) ? '' : useOf(element, style, around, sized);
    const marked = element === this.marked;
    const name = role || use || attr(element, 'aria-label') ? nameOf(subject, role || 'generic') : '';
    if (!role && !use && !marked && !name) return null;
    const states = [...statesOf(subject, role), ...(use ? [use] : [])];
    const target = use || marked || CONTROL_ROLES.has(role) || SCOPE_ROLES.has(role) ? element : null;
    return { role: role || 'generic', name, states, target, text: squeeze(shownValue(subject)?.slice(0, 5000) ?? '') };
  }

  /**
   * @param {HTMLSelectElement} select
   * @param {Entry} entry
   */
  options(select, { depth, inView }) {
    const options = [...select.options].filter((option) => !option.hidden);
    for (const option of options.slice(0, select === this.marked ? undefined : MAX_OPTIONS)) {
      this.add(select, depth + 1, { role: 'option', name: squeeze(option.label), states: statesOf(option, 'option'), inView });
    }
    if (options.length > MAX_OPTIONS && select !== this.marked) {
      this.add(select, depth + 1, { role: 'options', states: [`${options.length - MAX_OPTIONS} more: snapshot this ${roleOf(select)}`], inView });
    }
  }

  /**
   * Drops children that only repeat the entry's name, and moves a lone text into its line.
   * @param {Entry} entry
   * @param {number} start
   */
  fold(entry, start) {
    const name = entry.name.length <= 150 ? entry.name : '';
    const isInName = (/** @type {string} */ text) => name.includes(text) || (name !== '' && dense(name).includes(dense(text)));
    const repeats = (/** @type {Entry} */ child) => !child.target && ['text', 'img', 'generic'].includes(child.role)
      && isInName(child.text || child.name);
    const all = this.entries.splice(start + 1);
    const folds = NAMED_BY_CONTENT.has(entry.role) || all.length === 1;
    const children = folds ? all.filter((child) => !repeats(child) || void this.charge(child, -1)) : all;
    entry.inView ||= all.some((child) => child.inView);
    if (children.length === 1 && children[0].role === 'text' && !entry.text) {
      const [{ text, target, states }] = children.splice(0);
      entry.states = [...new Set([...entry.states, ...states])];
      const isName = !entry.name && text.length <= 150 && (CELL_ROLES.has(entry.role) || entry.role === 'generic');
      entry[isName ? 'name' : 'text'] = text;
      entry.target ??= target;
      this.spent[entry.inView ? 'inView' : 'other'] -= 7 + 2 * Math.min(entry.depth + 1, 3);
    }
    // A component's host that only wraps its control.
    if (entry.role === 'generic' && entry.node !== this.marked && !entry.states.includes('draggable') && entry.name
      && children.length === 1 && CONTROL_ROLES.has(children[0].role) && children[0].name === entry.name) {
      this.charge(entry, -1);
      this.entries[start] = { ...children[0], depth: entry.depth };
      return;
    }
    for (const child of children) this.entries.push(child);
    const isUsable = entry.states.some((state) => USABLE_STATES.has(state));
    const empty = !children.length && !entry.name && !entry.text && !isUsable;
    const isNameless = !entry.name && (CONTROL_ROLES.has(entry.role) || (isUsable && !entry.text)) && !CELL_ROLES.has(entry.role)
      && (matches(/** @type {Element} */ (entry.node), 'select') || !children.length);
    const hint = isNameless && hintOf(/** @type {Element} */ (entry.node));
    if (hint) entry.states.push(`hint=${quote(hint, 50)}`);
    if (empty && OPTIONAL_ROLES.has(entry.role) && entry.node !== this.marked) this.charge(/** @type {Entry} */ (this.entries.pop()), -1);
  }
}

/** @param {string} text */
const asStruck = (text) => text.replace(/\S(.*\S)?/s, '~~$&~~');
/** @param {string} text */
const joinStruck = (text) => text.replace(/~~(\s*)~~/g, '$1');

const handlesOrHovers = memoized((element) => askHooks('handlesOrHovers', element));

/**
 * What a person can do with an element whose role does not say so, if anything.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Surroundings} around
 * @param {boolean} sized
 */
function useOf(element, style, around, sized) {
  if (element === document.body || element === document.documentElement) return '';
  if (attr(element, 'draggable') === 'true') return 'draggable';
  if (around.inControl === 'button' && !hasOwnLabel(element)) return '';
  if (around.inControl === 'tab' && hasOwnLabel(element) && !rawText(element).trim()) return 'clickable';
  const isFree = !around.inControl && !around.mute;
  const { cursor } = style;
  if (isFree && cursor !== around.cursor && cursor === 'pointer') return 'clickable';
  if (isFree && cursor !== around.cursor && /move|grab|resize/.test(cursor)) return 'draggable';
  if (handlesOrHovers(element)) {
    if (askHooks('handles', element)) return 'clickable';
    if (isFree && !firstWithin(element, CONTROL)) return 'hoverable';
  }
  if (!isFree || !sized) return '';
  if ((around.delegated || cursor === 'pointer') && (tagOf(element) === 'a' || isIcon(element, style))) return 'clickable';
  if (matches(element, '[tabindex]:not([tabindex^="-"])')) return 'focusable';
  return isScrollPane(element, style) ? 'scrollable' : '';
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isIcon(element, style) {
  if (tagOf(element) === 'svg') return !hasOwnLabel(element) && boxOf(element).width <= 48;
  if (firstChild(element) || !matches(element, 'i,span,div') || boxOf(element).width > 48) return false;
  return (style.backgroundImage + style.content + style.maskImage).includes('url(') || getComputedStyle(element, '::before').content.length > 2 && getComputedStyle(element, '::before').content !== 'none';
}

/**
 * Whether what is hidden from screen readers is all the same there for a person to read or use. It is
 * not if it is an icon, or lies behind a dialog.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function showsThoughHidden(element, style) {
  const box = boxOf(element);
  if (matches(element, '[inert]') || box.width <= 1 || box.height <= 1 || style.opacity === '0' || /icon|symbol|awesome/i.test(style.fontFamily)) return false;
  if (!/[\p{L}\p{N}]/u.test(bareText(element))) return false;
  return touchesViewport(box) && style.pointerEvents !== 'none' ? 'point' in pointOn(element, element) : !firstWithin(element, CONTROL);
}

/**
 * Whether all of a label's text is on its control's line already.
 * @param {Element} element
 */
function namesItsControl(element) {
  const control = element instanceof HTMLLabelElement && element.control;
  if (!control || matches(control, '[aria-hidden=true]') || firstWithin(element, 'del,s,strike')) return false;
  const name = nameOf(control, roleOf(control));
  return name.length <= 150 && dense(name).includes(dense(visibleText(element, 200)));
}
