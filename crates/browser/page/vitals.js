// Runs by itself in the isolated world. It reads the entries that the browser has buffered, so a
// page pays nothing until it is asked.

function measureVitals() {
  /** @returns {any[]} */
  const noted = (/** @type {string} */ type) => {
    const observer = new PerformanceObserver(() => {});
    observer.observe({ type, buffered: true });
    const entries = observer.takeRecords();
    observer.disconnect();
    return entries;
  };

  /**
   * The label is cut only after it has been scrubbed.
   * @param {number | undefined} value
   * @param {Node | null} [node]
   */
  const metric = (value, node) => {
    const element = node instanceof Element ? node : node?.parentElement;
    const [id, classes] = ['id', 'class'].map((name) => element?.getAttribute(name));
    const label = element && element.localName + (id ? `#${id}` : classes ? `.${classes}` : '');
    return { value, element: label?.slice(0, 40_000) };
  };

  // CLS is the worst burst: shifts under a second apart, for up to five seconds.
  let burst = { value: 0, began: -Infinity, last: -Infinity, largest: /** @type {any} */ (null) };
  let worst = burst;
  for (const shift of noted('layout-shift').filter((entry) => !entry.hadRecentInput)) {
    if (shift.startTime - burst.last >= 1000 || shift.startTime - burst.began >= 5000) {
      burst = { value: 0, began: shift.startTime, last: 0, largest: shift };
    }
    burst.value += shift.value;
    burst.last = shift.startTime;
    if (shift.value > burst.largest.value) burst.largest = shift;
    if (burst.value > worst.value) worst = burst;
  }

  // INP is the slowest interaction, but for one in every fifty.
  const interactions = new Map();
  const events = [...noted('event').filter((entry) => entry.interactionId), ...noted('first-input')];
  for (const event of events.sort((a, b) => b.duration - a.duration)) {
    if (!interactions.has(event.interactionId)) interactions.set(event.interactionId, event);
  }
  const ignored = Math.floor((Reflect.get(performance, 'interactionCount') ?? interactions.size) / 50);
  const slowest = [...interactions.values()][Math.min(ignored, interactions.size - 1)];

  const largest = noted('largest-contentful-paint').at(-1);
  const tasks = noted('longtask');
  return {
    LCP: metric(largest?.startTime, largest?.element),
    CLS: metric(worst.value, worst.largest?.sources[0]?.node),
    INP: metric(slowest?.duration, slowest?.target),
    FCP: metric(noted('paint').find((entry) => entry.name === 'first-contentful-paint')?.startTime),
    TTFB: metric(noted('navigation')[0]?.responseStart || undefined),
    longTasks: tasks.length,
    blocking: tasks.reduce((sum, task) => sum + task.duration - 50, 0),
  };
}
