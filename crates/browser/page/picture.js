// What a screenshot needs from the page: its measures, and refs drawn over it.

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

function measures() {
  const page = document.scrollingElement ?? document.documentElement;
  return {
    viewport: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight },
    width: Math.max(page?.scrollWidth ?? 0, innerWidth),
    height: Math.max(page?.scrollHeight ?? 0, innerHeight),
  };
}

/** @param {{ref: number}} request */
async function boxInView({ ref }) {
  const element = surfaceOf(elementOf(ref));
  if (!isVisible(element)) throw new Refusal('not_actionable', `${describe(element)} is not visible.`);
  scrollToShow(element, { block: 'nearest', inline: 'nearest', behavior: 'instant' });
  await nextFrame();
  return plainBox(boxOf(element));
}

/** @type {HTMLElement | null} */
let refLayer = null;

/**
 * Replaces the drawn refs. Styles are set by property, which no content security policy forbids.
 * @param {{controls: {ref: number, bbox: Box}[]}} request
 */
function drawRefs({ controls }) {
  refLayer?.remove();
  refLayer = null;
  if (!controls.length) return;
  const styled = (/** @type {string} */ css) => {
    const element = newElement('div');
    element.style.cssText = css;
    return element;
  };
  refLayer = styled(`all:initial;position:absolute;left:${scrollX}px;top:${scrollY}px;pointer-events:none`);
  const root = refLayer.attachShadow({ mode: 'closed' });
  for (const { ref, bbox } of controls) {
    const frame = styled(`position:absolute;left:${bbox.x}px;top:${bbox.y}px;width:${bbox.width}px;height:${bbox.height}px;outline:2px solid #d0006f`);
    const label = styled(`position:absolute;${bbox.y < 14 ? 'top' : 'bottom'}:100%;left:-2px;padding:0 3px;background:#d0006f;color:#fff;font:bold 12px/14px sans-serif`);
    label.textContent = `e${ref}`;
    root.appendChild(frame).append(label);
  }
  refLayer.popover = 'manual';
  document.documentElement.append(refLayer);
  refLayer.showPopover();
}
