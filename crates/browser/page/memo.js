// A snapshot asks the same of an element many times: for each walk, for its name and for its ref.

/** @type {Map<Element, unknown>[]} */
const memos = [];
let isReading = false;

/**
 * `read` must neither change the page nor wait, so that each answer stays true until it ends.
 * @template T
 * @param {() => T} read
 */
function whileReading(read) {
  isReading = true;
  try {
    return read();
  } finally {
    isReading = false;
    for (const memo of memos) memo.clear();
  }
}

/**
 * Within `whileReading`, it is worked out once for each element.
 * @template T
 * @param {(element: Element) => T} compute
 * @returns {(element: Element) => T}
 */
function memoized(compute) {
  /** @type {Map<Element, T>} */
  const memo = new Map();
  memos.push(memo);
  return (element) => {
    if (!isReading) return compute(element);
    let value = memo.get(element);
    if (value === undefined) memo.set(element, value = compute(element));
    return value;
  };
}
