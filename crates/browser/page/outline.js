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
 */

const MAX_TEXT_CHARS = 500;
const MAX_OPTIONS = 12;
const CELL_ROLES = words('cell gridcell columnheader rowheader');
const OPAQUE_ROLES = words('iframe img canvas video audio progressbar meter');
/** Left out when they hold nothing. */
const OPTIONAL_ROLES = words('alert article banner blockquote complementary contentinfo figure form group heading img '
  + 'list listitem log main navigation note row status table tabpanel tooltip');

class Outline {
  /** @type {Entry[]} */
  entries = [];
  /** The run of inline text that is being collected. @type {{node: Node, text: string, depth: number, inView: boolean} | null} */
  run = null;
  spent = { inView: 0, other: 0 };

  /**
   * @param {object} plan
   * @param {number} plan.bytes For what is in view.
   * @param {number} plan.spareBytes For that and what follows it, together.
   * @param {Set<Node> | null} [plan.pinned] Counted as in view. Null: all is, so the walk goes in order.
   * @param {Node | null} [plan.from] Skip what comes before this.
   * @param {Element | null} [plan.marked] Gets a ref in any case.
   */
  constructor({ bytes, spareBytes, pinned = null, from = null, marked = null }) {
    this.limit = { inView: bytes, other: spareBytes };
    this.pinned = pinned;
    this.from = from;
    this.pathToFrom = new Set(from ? lineage(from) : []);
    this.marked = marked;
  }

  /** @param {Element} root */
  walk(root) {
    const delegated = askHooks('delegates');
    this.element(root, { depth: 0, nesting: 0, inItem: false, inControl: false, delegated, mute: false, cursor: 'auto' });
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
    const text = squeeze(run?.text ?? '');
    if (run && text) this.add(run.node, run.depth, { role: 'text', text, inView: run.inView });
  }

  /**
   * @param {Text} node
   * @param {Surroundings} around
   * @param {boolean} inView
   */
  text(node, around, inView) {
    if (this.run) {
      if (this.run.text.length < 20 * MAX_TEXT_CHARS) this.run.text += textOf(node).slice(0, 20 * MAX_TEXT_CHARS);
    } else if (node.data.trim()) {
      if (!this.hasRoom(inView)) this.gap(node, around.depth);
      else this.run = { node, text: textOf(node).slice(0, 20 * MAX_TEXT_CHARS), depth: around.depth, inView };
    }
  }

  /**
   * @param {Element} element
   * @param {Surroundings} around
   */
  element(element, around) {
    const box = boxOf(element);
    const sized = box.width > 0 && box.height > 0;
    const inView = !this.pinned || around.inItem || this.pinned.has(element) || (sized && touchesViewport(box));
    const admitted = inView ? this.hasRoom(true) : this.hasRoom(false) && box.bottom > 0;
    if (sized && !admitted) {
      if (this.entries.at(-1)?.role === 'more' || isVisible(element)) this.gap(element, around.depth);
      return;
    }
    const style = getComputedStyle(element);
    if (!isRendered(element, style) || matches(element, '[aria-hidden=true],[inert]')) return;
    if (around.nesting > MAX_DEPTH) return this.gap(element, around.depth);

    const breaks = !isInline(style) || tagOf(element) === 'br';
    const drawn = style.visibility === 'visible';
    const fields = drawn && (admitted || sized) ? this.classify(element, style, around) : null;
    if (breaks || fields) this.endRun();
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
      if (only.role === 'text' || only.role === 'listitem' || only.role === 'img') only.target ??= element;
    }
  }

  /**
   * @param {Element} element
   * @param {boolean} drawn
   * @param {boolean} inView
   * @param {Surroundings} around
   */
  children(element, drawn, inView, around) {
    for (const child of childrenOf(element)) {
      if (child === this.from) this.from = null;
      if (this.from && !this.pathToFrom.has(/** @type {Element} */ (child))) continue;
      if (child instanceof Element) this.element(child, around);
      else if (child instanceof Text && drawn && !around.mute) this.text(child, around, inView);
    }
  }

  /**
   * What an element's line says, or null if it needs none.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Surroundings} around
   */
  classify(element, style, around) {
    // A label stands in for a control that is not drawn, as styled check boxes have it.
    const control = element instanceof HTMLLabelElement ? element.control : null;
    const subject = control && !checkVisibility(control, { visibilityProperty: true }) ? control : element;
    const role = roleOf(subject);
    const isControl = CONTROL_ROLES.has(role) && role !== 'gridcell';
    const clickable = !isControl && !control && !SCOPE_ROLES.has(role) && isClickable(element, style, around);
    const marked = element === this.marked;
    const name = role || clickable || attr(element, 'aria-label') ? nameOf(subject, role || 'generic') : '';
    if (!role && !clickable && !marked && !name) return null;
    const states = statesOf(subject, role);
    if (clickable) states.push(attr(element, 'draggable') === 'true' ? 'draggable' : 'clickable');
    const target = clickable || marked || CONTROL_ROLES.has(role) || SCOPE_ROLES.has(role) ? element : null;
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
      const [{ text, target }] = children.splice(0);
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
    const empty = !children.length && !entry.name && !entry.text && !entry.states.includes('clickable');
    if (empty && OPTIONAL_ROLES.has(entry.role) && entry.node !== this.marked) this.charge(/** @type {Entry} */ (this.entries.pop()), -1);
  }
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Surroundings} around
 */
function isClickable(element, style, around) {
  if (element === document.body || element === document.documentElement) return false;
  if (attr(element, 'draggable') === 'true') return true;
  if (around.inControl === 'button' && !hasOwnLabel(element)) return false;
  if (around.inControl === 'tab' && hasOwnLabel(element) && !rawText(element).trim()) return true;
  if (style.cursor === 'pointer' && around.cursor !== 'pointer' && !around.inControl && !around.mute) return true;
  return askHooks('handles', element);
}

/** @param {Element} element */
function namesItsControl(element) {
  const control = element instanceof HTMLLabelElement && element.control;
  return Boolean(control && !attr(control, 'aria-label') && !attr(control, 'aria-labelledby')
    && !matches(control, '[aria-hidden=true]') && rawText(element).length <= 150);
}
