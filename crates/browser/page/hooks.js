// Runs in the page's own world before any of its scripts, and notes three things that an isolated
// world cannot see: closed shadow roots, event handlers, and the timers and frames that an
// action asks for. It answers over a detached element that the page never holds. A page that
// dodges it can hide only its own controls.

/** @param {string} greeting The event that our isolated world is waiting for. */
function installHooks(greeting) {
  const channel = document.createElement('span');
  if (dispatchEvent(new SubmitEvent(greeting, { submitter: channel, cancelable: true }))) return;

  const { apply } = Reflect;
  const { addEventListener: listen, dispatchEvent: dispatch } = EventTarget.prototype;
  const Message = SubmitEvent;
  const later = setTimeout.bind(window);
  const { now } = Date;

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

  // An event cannot carry a closed root across worlds, but it can carry a child of it.
  follow(Element.prototype, 'attachShadow', (_host, _args, root) => {
    if (root.mode !== 'closed') return;
    const child = root.appendChild(channel.cloneNode());
    apply(dispatch, channel, [new Message('root', { submitter: child })]);
    child.remove();
  });

  const POINTER_EVENTS = ['click', 'dblclick', 'mousedown', 'mouseup', 'pointerdown', 'pointerup', 'contextmenu', 'drop'];
  const handlerNames = POINTER_EVENTS.map((type) => `on${type}`);
  const listening = new WeakSet();
  // React listens for every event on its root, and marks what is clickable with `onclick`.
  const frameworkRoots = new WeakSet();
  const TYPING_EVENTS = ['keydown', 'keypress', 'keyup', 'beforeinput', 'textInput', 'input'];
  let listensToTyping = false;
  follow(EventTarget.prototype, 'addEventListener', (target, [type]) => {
    if (POINTER_EVENTS.includes(type)) listening.add(target ?? window);
    else if (TYPING_EVENTS.includes(type)) listensToTyping = true;
    else if (type === 'gotpointercapture') frameworkRoots.add(target);
  });
  const handles = (/** @type {any} */ target) =>
    target && !frameworkRoots.has(target) && (listening.has(target) || handlerNames.some((name) => target[name]));
  answer('handles', handles);
  answer('delegates', () => [window, document, document.documentElement, document.body].some(handles));
  const hasTypingHandler = (/** @type {any} */ target) => TYPING_EVENTS.some((type) => target[`on${type}`]);
  answer('hearsTyping', (element) => (element ? hasTypingHandler(element) : listensToTyping || [window, document].some(hasTypingHandler)));

  // A timer is an action's work if it is short and not part of a loop. A loop shows itself by
  // using one delay between actions, or again and again within one.
  const LONGEST_DELAY = 1000;
  const LOOP_LENGTH = 5;
  const pending = new Set();
  const backgroundDelays = new Set();
  const uses = new Map();
  let acting = false;
  let inGesture = false;
  // A script moves things on frames, or on timers as short as this.
  const LONGEST_TICK = 100;
  let lastTick = 0;
  let hasFastInterval = false;
  for (const type of ['pointerover', 'pointerdown', 'pointerup', 'click', 'keydown', 'keyup', 'input', 'change', 'drop']) {
    apply(listen, window, [type, () => {
      if (!acting || inGesture) return;
      inGesture = true;
      later(() => { inGesture = false; });
    }, true]);
  }
  follow(window, 'setTimeout', (_self, args, id) => {
    const delay = typeof args[1] === 'number' ? Math.round(args[1]) : 0;
    if (delay > LONGEST_DELAY) return;
    if (delay <= LONGEST_TICK) lastTick = now();
    if (!acting) return void backgroundDelays.add(Math.max(0, delay));
    if (!inGesture) {
      uses.set(delay, (uses.get(delay) ?? 0) + 1);
      if (backgroundDelays.has(delay) || uses.get(delay) > LOOP_LENGTH) return;
    }
    pending.add(id);
    later(() => pending.delete(id), delay);
  });
  follow(window, 'clearTimeout', (_self, [id]) => pending.delete(id));
  follow(window, 'setInterval', (_self, [, delay]) => { hasFastInterval ||= !(delay > LONGEST_TICK); });

  // Frames are the action's work too, unless the page was drawing on every frame before it.
  const MAX_FRAMES = 20;
  const FRAME_PATIENCE = 200;
  const onNextFrame = requestAnimationFrame.bind(window);
  let lastIdleFrame = 0;
  let framesLeft = 0;
  follow(window, 'requestAnimationFrame', () => {
    lastTick = now();
    if (!acting) lastIdleFrame = lastTick;
    if (!acting || framesLeft-- <= 0) return;
    const frame = {};
    const drawn = () => pending.delete(frame);
    pending.add(frame);
    onNextFrame(drawn);
    later(drawn, FRAME_PATIENCE);
  });
  answer('begin', () => {
    framesLeft = now() - lastIdleFrame < FRAME_PATIENCE ? 0 : MAX_FRAMES;
    acting = true;
    pending.clear();
    uses.clear();
  });
  answer('end', () => { acting = false; });
  answer('ticks', () => hasFastInterval || now() - lastTick < FRAME_PATIENCE);
  answer('timers', () => pending.size > 0);
}
