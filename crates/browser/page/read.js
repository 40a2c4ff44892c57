// The page as a document to read: Markdown, plain text or HTML.

const MAX_READ_CHARS = 8_000_000;
/** Stands around a frame's ref until the supervisor puts that frame's text in its place. */
const FRAME_MARK = '\u0001';

class Reader {
  room = MAX_READ_CHARS;

  /**
   * @param {boolean} markdown
   * @param {boolean} viewportOnly
   */
  constructor(markdown, viewportOnly) {
    this.markdown = markdown;
    this.pinned = viewportOnly ? pinnedElements([]) : null;
  }

  /**
   * @param {Element} element
   * @param {number} depth
   * @returns {string}
   */
  element(element, depth) {
    const style = getComputedStyle(element);
    if (this.room < 0 || depth > MAX_DEPTH || !isRendered(element, style)) return '';
    if (this.pinned && !this.pinned.has(element)) {
      const box = boxOf(element);
      if (box.width > 0 && box.height > 0 && !touchesViewport(box)) return '';
    }
    const tag = tagOf(element);
    if (tag === 'br') return '\n';
    if (FRAME_TAGS.has(tag)) return isVisible(element) ? `\n\n${FRAME_MARK}${refOf(element)}${FRAME_MARK}\n\n` : '';
    if (element instanceof HTMLTextAreaElement) return `\n${this.escape((shownValue(element) ?? '').replaceAll(FRAME_MARK, ''))}\n`;
    if (tag === 'input' || tag === 'select') {
      const value = shownValue(element) ?? (roleOf(element) === 'button' ? nameOf(element, 'button') : `[${checkedState(element) ? 'x' : ' '}]`);
      return ` ${this.escape(squeeze(value))} `;
    }
    if (element instanceof HTMLTableElement && roleOf(element) && !firstWithin(element, 'table')) return this.table(element, depth);
    if (tag === 'pre' && this.markdown) return fenced(masked(heldText(element)).slice(0, this.room));
    if (isEditorRoot(element) && style.whiteSpaceCollapse !== 'collapse' && /mono/i.test(style.fontFamily)) {
      // innerText counts an empty line's block and its br.
      const lines = masked(heldText(element)).slice(0, this.room).replaceAll(FRAME_MARK, '');
      const code = firstWithin(element, ':scope > div') ? lines.replaceAll('\n\n', '\n') : lines;
      return this.markdown ? fenced(code) : `\n${code}\n`;
    }
    const content = this.children(element, style, depth);
    const decorated = this.markdown ? this.decorate(element, tag, content) : content;
    const text = withMeaning(decorated, tag, style);
    if (isInline(style)) return text;
    if (style.display.startsWith('inline') || style.display === 'table-cell') return ` ${text} `;
    const gap = tag === 'p' || /^(h\d|ul|ol|blockquote|dl)$/.test(tag) ? '\n\n' : '\n';
    return text.trim() ? `${gap}${text.trim()}${gap}` : '';
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {number} depth
   */
  children(element, style, depth) {
    const parts = [];
    let breaks = 0;
    for (const child of childrenOf(element)) {
      let part = '';
      if (child instanceof Element) part = this.element(child, depth + 1);
      else if (child instanceof Text && style.visibility === 'visible' && this.shows(child)) {
        const text = textOf(child).slice(0, Math.max(0, this.room)).replaceAll(FRAME_MARK, '');
        this.room -= text.length;
        part = this.escape(style.whiteSpaceCollapse === 'collapse' ? text.replace(/\s+/g, ' ') : text);
      }
      // Neighbouring blocks share their line breaks, and spaces beside a break are dropped.
      if (breaks) part = part.replace(/^ +/, '').replace(/^\n+/, (own) => own.slice(breaks));
      else if (parts.at(-1)?.endsWith(' ')) part = part.replace(/^ +/, '');
      if (!part) continue;
      parts.push(part);
      breaks = part.endsWith('\n\n') ? 2 : Number(part.endsWith('\n'));
    }
    return parts.join('');
  }

  /** @param {Text} text */
  shows(text) {
    if (!this.pinned || !text.data.trim()) return true;
    const range = new Range();
    range.selectNodeContents(text);
    return touchesViewport(range.getBoundingClientRect());
  }

  /** @param {string} text */
  escape(text) {
    return this.markdown ? text.replace(/[\\`*[\]]|<(?=[a-z/!])/gi, '\\$&') : text;
  }

  /**
   * @param {Element} element
   * @param {string} tag
   * @param {string} content
   */
  decorate(element, tag, content) {
    const around = (/** @type {string} */ open, close = open) =>
      (content.trim() ? content.replace(content.trim(), (text) => `${open}${text.replace(/\s*\n\s*/g, ' ')}${close}`) : content);
    if (/^h[1-6]$/.test(tag)) return around(`${'#'.repeat(Number(tag[1]))} `, '');
    if (element instanceof HTMLAnchorElement && /^(https?|mailto|tel):/.test(element.href)) {
      return around('[', `](${clip(element.href, 500).replace(/[() ]/g, (char) => `%${char.charCodeAt(0).toString(16)}`)})`);
    }
    switch (tag) {
      case 'strong': case 'b': return around('**');
      case 'em': case 'i': return around('*');
      case 'code': return content.trim() ? `\`${squeeze(rawText(element)).replaceAll('`', "'")}\`` : '';
      case 'hr': return '---';
      case 'img': return attr(element, 'alt') ? `![${this.escape(squeeze(attr(element, 'alt') ?? ''))}]` : '';
      case 'blockquote': return content.trim().replace(/^/gm, '> ');
      case 'li': return content.trim() && `${this.bullet(element)} ${content.trim().replace(/\n+/g, '\n  ')}`;
      default: return content;
    }
  }

  /** @type {Map<Node, number>} */
  counts = new Map();

  /** @param {Element} item */
  bullet(item) {
    const list = parentNode(item);
    if (!(list instanceof HTMLOListElement)) return '-';
    this.counts.set(list, (this.counts.get(list) ?? list.start - 1) + 1);
    return `${this.counts.get(list)}.`;
  }

  /**
   * @param {HTMLTableElement} table
   * @param {number} depth
   */
  table(table, depth) {
    const cellText = (/** @type {Element} */ cell) => this.element(cell, depth + 3).replace(/\s+/g, ' ').trim();
    /** By column: a cell that reaches down from an earlier row. @type {{text: string, last: number, section: Node | null}[]} */
    const spanning = [];
    const rows = [...table.rows].flatMap((row, at) => {
      const isShown = checkVisibility(row) && (!this.pinned || touchesViewport(boxOf(row)));
      if (!isShown && !firstWithin(row, '[rowspan]')) return [];
      /** @type {string[]} */
      const cells = [];
      const section = row.parentNode;
      const repeatSpanning = () => {
        for (let above; (above = spanning[cells.length])?.last >= at && above.section === section && this.room >= 0;) {
          this.room -= above.text.length + 1;
          cells.push(above.text);
        }
      };
      for (const cell of [...row.cells].filter((it) => checkVisibility(it))) {
        repeatSpanning();
        for (const text of [cellText(cell), ...Array(Math.min(cell.colSpan, 50) - 1).fill('')]) {
          if (cell.rowSpan !== 1) spanning[cells.length] = { text, last: at + (cell.rowSpan || Infinity) - 1, section };
          cells.push(text);
        }
      }
      repeatSpanning();
      return isShown ? [isStruck(getComputedStyle(row)) ? cells.map(asStruck) : cells] : [];
    });
    const caption = table.caption ? `${cellText(table.caption)}\n\n` : '';
    if (!this.markdown) return `\n\n${caption}${rows.map((cells) => cells.join('\t')).join('\n')}\n\n`;
    if (rows.length) rows.splice(1, 0, rows[0].map(() => '---'));
    const lines = rows.map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`);
    return `\n\n${caption}${lines.join('\n')}\n\n`;
  }
}

/**
 * Marks what only its style tells a person.
 * @param {string} text
 * @param {string} tag
 * @param {CSSStyleDeclaration} style
 */
function withMeaning(text, tag, style) {
  if (!text.trim()) return text;
  if (style.opacity === '0') return text.replace(/\S(.*\S)?/s, '(unseen: $&)');
  if (isStruck(style)) return text.split('\n').map((line) => asStruck(line.replaceAll('~~', ''))).join('\n');
  return tag === 'sup' ? `^${text}` : text;
}

/** @param {string} code */
function fenced(code) {
  const fence = '`'.repeat(1 + (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2));
  return `\n\n${fence}\n${code.replaceAll(FRAME_MARK, '').trimEnd()}\n${fence}\n\n`;
}

/**
 * With shadow roots, and without the values of masked fields.
 * @param {Element} element
 */
function htmlOf(element) {
  const shadowRoots = allTrees().filter((tree) => tree instanceof ShadowRoot);
  const inert = document.implementation.createHTMLDocument('');
  const shell = inert.importNode(element, false).outerHTML;
  const end = shell.lastIndexOf('</');
  const inner = withTextHidden(() => Element.prototype.getHTML.call(element, { shadowRoots }));
  const maskedInputs = new Set(selectAll('input[value]').filter(isConcealed).map((input) => input.outerHTML));
  const whole = end < 0 ? shell : shell.slice(0, end) + inner + shell.slice(end);
  // Cut after a tag, so that no attribute is left in part.
  const html = whole.length > MAX_READ_CHARS ? whole.slice(0, whole.lastIndexOf('>', MAX_READ_CHARS) + 1) : whole;
  return html.replace(/<input\b(?:[^>"]|"[^"]*")*>/g, (input) =>
    (maskedInputs.has(input) || / type="password"|-password"/i.test(input) ? input.replace(/ value="[^"]*"/, '') : input)).replaceAll(FRAME_MARK, '');
}

/** @param {{format: string, viewport: boolean, target: number | null}} request */
function read({ format, viewport, target }) {
  const scope = target === null ? null : elementOf(target);
  if (format === 'html') return htmlOf(scope ?? document.documentElement).toWellFormed();
  const reader = new Reader(format === 'markdown', viewport);
  const text = reader.element(scope ?? document.body ?? document.documentElement, 0);
  const rest = reader.room < 0 ? '\n\n(The page goes on. Read a part of it with target.)' : '';
  return `${text.replace(/ +\n/g, '\n').replace(/\n{3,}/g, '\n\n').trim()}${rest}`.toWellFormed();
}

/** The page's headings, forms and counts, for `observe`. */
function domOutline() {
  const drawn = (/** @type {string} */ selector, /** @type {number} */ most) =>
    document.querySelectorAll(selector)[Symbol.iterator]().filter(isVisible).take(most).toArray();
  const count = (/** @type {string} */ selector) => document.querySelectorAll(selector).length;
  return {
    headings: drawn('h1,h2,h3', 20).map((heading) => ({ level: tagOf(heading), text: clip(visibleText(heading, 150), 150) })),
    forms: drawn('form', 5).map((form) => ({
      action: clip(attr(form, 'action') ?? '', 300),
      method: cut(attr(form, 'method') ?? 'get', 10).toLowerCase(),
      fields: Element.prototype.querySelectorAll.call(form, 'input,select,textarea,button')[Symbol.iterator]()
        .filter(isVisible).take(20).map((field) => ({
          tag: tagOf(field),
          type: cut(attr(field, 'type') ?? '', 20),
          name: clip(attr(field, 'name') ?? '', 80),
          label: clip(nameOf(field, roleOf(field)), 80),
          disabled: isDisabled(field),
        })).toArray(),
    })),
    counts: { links: count('a[href]'), buttons: count('button,[role=button]'), inputs: count('input,select,textarea'), forms: count('form') },
  };
}
