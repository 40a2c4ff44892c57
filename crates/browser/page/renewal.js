// Keeping refs through an action: where it has changed its own row, and where the page has drawn the
// same things again with new nodes.

/**
 * @param {Entry[]} before
 * @param {Entry[]} after
 */
function keepRefs(before, after) {
  const [earlier, later] = [before, after].map((entries) => entries.flatMap(({ target }) => target ?? []));
  inheritRefs(earlier.filter((element) => !isConnected(element)), later.filter((element) => !knownRef(element)));
  const row = actedOn && isConnected(actedOn) && (knownRef(actedOn)?.meaning.container?.deref() ?? actedOn);
  if (!row || !changedOnlyWithin(row)) return;
  for (const element of new Set([/** @type {Element} */ (actedOn), ...earlier])) {
    const known = isConnected(element) && isWithin(element, row) && knownRef(element);
    const meaning = known && meaningOf(element);
    if (known && meaning && isOwnEffect(known.meaning, meaning, row)) refs.set(known.number, { node: new WeakRef(element), meaning });
  }
}

/**
 * Likes are paired in order, and only if there are as many as there were.
 * @param {Element[]} gone
 * @param {Element[]} arrived
 */
function inheritRefs(gone, arrived) {
  if (!gone.length) return;
  const keyOf = (/** @type {Element} */ element, /** @type {Meaning | undefined} */ meaning) => meaning && JSON.stringify(
    [tagOf(element), attr(element, 'name'), meaning.own, meaning.row, meaning.rowControls, meaning.rowFields.map(({ value }) => value)]);
  const old = Map.groupBy(gone, (element) => keyOf(element, knownRef(element)?.meaning));
  for (const [key, heirs] of Map.groupBy(arrived, (element) => keyOf(element, meaningOf(element)))) {
    const likes = old.get(key) ?? [];
    if (likes.length !== heirs.length) continue;
    heirs.forEach((heir, at) => {
      const { number } = /** @type {{number: number}} */ (knownRef(likes[at]));
      refs.set(number, { node: new WeakRef(heir), meaning: meaningOf(heir) });
      latestRef.set(heir, number);
    });
  }
}

/**
 * A count or an amount has changed, or a row among others has kept its name. A lone row whose words
 * change may be the next of a queue.
 * @param {Meaning} then
 * @param {Meaning} now
 * @param {Element} row
 */
function isOwnEffect(then, now, row) {
  const butFigures = (/** @type {string} */ text) => text.replace(/\d+[.,]\d+|\b\d{1,2}\b/g, '#');
  const titleOf = (/** @type {Meaning} */ { lead }) => lead.split(/[:(×]/)[0];
  const [[name, ...rest], [newName, ...newRest]] = [then, now].map(({ own }) => own.split('\n'));
  const hasNeighbour = [nextElement(row), previousElement(row)].some((other) => other && tagOf(other) === tagOf(row));
  const keepsName = name === newName || (!then.row && !matches(row, ITEM) && butFigures(name) === butFigures(newName));
  return keepsName && rest.join() === newRest.join() && titleOf(then) === titleOf(now)
    && (butFigures(then.row) === butFigures(now.row) || hasNeighbour && /\p{L}/u.test(now.lead))
    && then.rowControls.every((text) => now.rowControls.includes(text)) && (then.lead !== '' || stillMeans({ ...then, own: now.own }, now));
}
