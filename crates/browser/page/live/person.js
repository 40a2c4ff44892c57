// Runs in the isolated world of each frame while a person has control.

/** @param {{task: 'prepare' | 'finish' | 'paste' | 'copy', text?: string}} request */
function assistPerson({ task, text = '' }) {
  /** @type {(Document | ShadowRoot)[]} */
  const trees = [document];
  for (const tree of trees) {
    for (const { shadowRoot } of tree.querySelectorAll('*')) if (shadowRoot) trees.push(shadowRoot);
  }
  let focused = document.hasFocus() ? document.activeElement : null;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  if (focused instanceof HTMLIFrameElement) focused = null;

  if (task === 'paste') {
    // The real clipboard is left alone, since the agent could paste from it afterwards.
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', text);
    const paste = new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true });
    return focused && !focused.dispatchEvent(paste) ? ['handled'] : [];
  }
  if (task === 'copy') {
    const isPassword = focused instanceof HTMLInputElement && focused.type === 'password';
    return focused && !isPassword ? [String(getSelection())] : [];
  }

  // A native list is a window of its own, which no frame of the screencast shows.
  const world = /** @type {{selectStyle?: CSSStyleSheet}} */ (globalThis);
  const sheet = (world.selectStyle ??= new CSSStyleSheet());
  sheet.replaceSync(task === 'finish' ? '' : 'select:not([multiple],[size]), ::picker(select) { appearance: base-select !important }');
  for (const tree of trees) {
    if (tree.querySelector('select') && !tree.adoptedStyleSheets.includes(sheet)) tree.adoptedStyleSheets.push(sheet);
  }
  const hidden = 'input[type=password],input[autocomplete*=password],input[autocomplete=one-time-code]';
  return trees.flatMap((tree) => [...tree.querySelectorAll(hidden)]).slice(0, 20).map((field) => /** @type {HTMLInputElement} */ (field).value);
}
