// Runs in the page's own world before any of its scripts, and notes three things that an isolated
// world cannot see: closed shadow roots, event handlers, and the timers and frames that an
// action asks for (timers.js). It answers over a detached element that the page never holds. A page that
// dodges it can hide only its own controls.

/** @param {string} greeting The event that our isolated world is waiting for. */
function installHooks(greeting) {
  const channel = document.createElementNS('http://www.w3.org/1999/xhtml', 'span');
  if (dispatchEvent(new SubmitEvent(greeting, { submitter: channel, cancelable: true }))) return;

  const { apply } = Reflect;
  const { addEventListener: listen, dispatchEvent: dispatch } = EventTarget.prototype;
  const Message = SubmitEvent;
  const Notice = CustomEvent;

  /**
   * Calls `after` once the original has run. A proxy keeps the original's name and source text.
   * @param {any} owner
   * @param {string} name
   * @param {(self: any, args: any[], result: any) => void} after
   */
  function follow(owner, name, after) {
    owner[name] = new Proxy(owner[name], {
      apply(original, self, args) {
        const result = apply(original, self, args);
        try {
          after(self, args, result);
        } catch {
          // The page's call has succeeded, and must not fail for our sake.
        }
        return result;
      },
    });
  }

  /**
   * @param {string} question
   * @param {(subject: any) => unknown} isYes
   */
  function answer(question, isYes) {
    apply(listen, channel, [question, (/** @type {any} */ event) => {
      if (isYes(event.submitter ?? event.relatedTarget)) event.preventDefault();
    }]);
  }

  // First, so that their listeners are not taken for the page's.
  const isActing = followTimers(follow, answer);
  answerForWindows(isActing, (what) => apply(dispatch, channel, [new Notice('asked', { detail: what })]));

  // An event cannot carry a closed root across worlds, but it can carry a child of it.
  follow(Element.prototype, 'attachShadow', (_host, _args, root) => {
    if (root.mode !== 'closed') return;
    const child = root.appendChild(channel.cloneNode());
    apply(dispatch, channel, [new Message('root', { submitter: child })]);
    child.remove();
  });

  const POINTER_EVENTS = ['click', 'dblclick', 'mousedown', 'mouseup', 'pointerdown', 'pointerup', 'contextmenu', 'drop'];
  const HOVER_EVENTS = ['mouseover', 'mouseenter', 'pointerover', 'pointerenter'];
  const [pressHandlers, hoverHandlers] = [POINTER_EVENTS, HOVER_EVENTS].map((types) => types.map((type) => `on${type}`));
  const listening = new WeakSet();
  const hovering = new WeakSet();
  // React listens for every event on its root, and marks what is clickable with `onclick`.
  const frameworkRoots = new WeakSet();
  const TYPING_EVENTS = ['keydown', 'keypress', 'keyup', 'beforeinput', 'textInput', 'input'];
  let listensToTyping = false;
  follow(EventTarget.prototype, 'addEventListener', (target, [type]) => {
    if (POINTER_EVENTS.includes(type)) listening.add(target ?? window);
    else if (HOVER_EVENTS.includes(type)) hovering.add(target ?? window);
    else if (TYPING_EVENTS.includes(type)) listensToTyping = true;
    else if (type === 'gotpointercapture') frameworkRoots.add(target);
  });
  const handles = (/** @type {any} */ target) =>
    target && !frameworkRoots.has(target) && (listening.has(target) || pressHandlers.some((name) => target[name]));
  const hovers = (/** @type {any} */ target) =>
    target && !frameworkRoots.has(target) && (hovering.has(target) || hoverHandlers.some((name) => target[name]));
  answer('handles', handles);
  answer('handlesOrHovers', (target) => handles(target) || hovers(target));
  answer('delegates', () => [window, document, document.documentElement, document.body].some(handles));
  const hasTypingHandler = (/** @type {any} */ target) => TYPING_EVENTS.some((type) => target[`on${type}`]);
  answer('hearsTyping', (element) => (element ? hasTypingHandler(element) : listensToTyping || [window, document].some(hasTypingHandler)));
}
