// Image maps. An area has no box of its own: it is drawn by the image that uses its map.

/**
 * The links that lie over an image.
 * @param {Element} image
 * @returns {Element[]}
 */
function areasOf(image) {
  if (!(image instanceof HTMLImageElement) || !image.useMap) return [];
  const map = [...treeOf(image).querySelectorAll('map')].find(({ name, id }) => [`#${name}`, `#${id}`].includes(image.useMap));
  return [...map?.querySelectorAll('area[href]') ?? []];
}

/** @param {HTMLAreaElement} area */
const imageOf = (area) => [...treeOf(area).querySelectorAll('img[usemap]')].find((image) => isVisible(image) && areasOf(image).includes(area));

/**
 * The box around an area's shape.
 * @param {HTMLAreaElement} area
 * @param {Element} image
 */
function boxOfArea(area, image) {
  const whole = boxOf(image);
  const numbers = area.coords.match(/-?[\d.]+/g)?.slice(0, 1000).map(Number) ?? [];
  const [x, y, radius] = numbers;
  const corners = /^circ/i.test(area.shape) ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  if (corners.length < 4 || !corners.every(Number.isFinite)) return whole;
  const [xs, ys] = [0, 1].map((axis) => corners.filter((_, at) => at % 2 === axis));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return new DOMRect(whole.left + left, whole.top + top, Math.max(...xs) - left, Math.max(...ys) - top);
}
