// Part of the hooks: the timers and frames that are an action's work.

/**
 * Gives a function that says whether an action is under way.
 * @param {(owner: any, name: string, after: (self: any, args: any[], result: any) => void) => void} follow
 * @param {(question: string, isYes: (subject: any) => unknown) => void} answer
 */
function followTimers(follow, answer) {
  const { apply } = Reflect;
  const { addEventListener: listen } = EventTarget.prototype;
  const later = setTimeout.bind(window);
  const soon = queueMicrotask.bind(window);
  const { now } = Date;

  // A timer is an action's work if it is short and not part of a loop. A loop shows itself by
  // using one delay between actions or again and again within one, or by a long chain of timers.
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
  // Enough for a few `await`s between one timer and the next.
  const MICROTASKS_OF_A_TIMER = 8;
  let action = 0;
  /** The timer whose callback is running. @type {{action: number, generation: number} | null} */
  let running = null;

  /**
   * @param {Function} callback
   * @param {{action: number, generation: number}} timer
   */
  const traced = (callback, timer) => /** @this {unknown} */ function (/** @type {unknown[]} */ ...args) {
    let left = MICROTASKS_OF_A_TIMER;
    const leave = () => (left-- > 0 ? soon(leave) : void (running === timer && (running = null)));
    if (acting) {
      running = timer;
      soon(leave);
    }
    return apply(callback, this, args);
  };

  /** @param {number} delay */
  function isWork(delay) {
    if (delay > LONGEST_DELAY) return false;
    if (delay <= LONGEST_TICK) lastTick = now();
    if (!acting) return !backgroundDelays.add(Math.max(0, delay));
    if (running && (running.action !== action || running.generation >= LOOP_LENGTH && !inGesture)) return false;
    if (inGesture) return true;
    uses.set(delay, (uses.get(delay) ?? 0) + 1);
    // A timer of the action's own may use the same delay as a loop does.
    return uses.get(delay) <= LOOP_LENGTH && (running !== null || !backgroundDelays.has(delay));
  }

  window.setTimeout = new Proxy(setTimeout, {
    apply(original, self, [callback, ...rest]) {
      const delay = typeof rest[0] === 'number' ? Math.round(rest[0]) : 0;
      const isAwaited = isWork(delay);
      const isOwn = acting && (running?.action ?? action) === action;
      const timer = { action: isOwn ? action : -1, generation: (running?.generation ?? 0) + 1 };
      const id = apply(original, self, [typeof callback === 'function' ? traced(callback, timer) : callback, ...rest]);
      if (isAwaited) {
        pending.add(id);
        later(() => pending.delete(id), delay);
      }
      return id;
    },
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
    action += 1;
    pending.clear();
    uses.clear();
  });
  answer('end', () => { acting = false; });
  answer('ticks', () => hasFastInterval || now() - lastTick < FRAME_PATIENCE);
  answer('timers', () => pending.size > 0);
  return () => acting;
}
