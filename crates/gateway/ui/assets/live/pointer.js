// Mouse, wheel and touch on the live view.

import { modifiers } from "./keyboard.js";

/** How far a finger may slip and still tap. */
const TAP_SLOP = 8;
const LINE_HEIGHT = 40;

/**
 * @param {import("./link.js").Link} link
 * @param {HTMLCanvasElement} canvas
 * @param {() => void} onPress Called when a mouse button goes down.
 */
export function relayPointer(link, canvas, onPress) {
  const scale = () => (link.state?.viewport.width ?? 0) / canvas.getBoundingClientRect().width;

  /** @param {MouseEvent} event */
  function point({ clientX, clientY }) {
    const { left, top, height } = canvas.getBoundingClientRect();
    return { x: (clientX - left) * scale(), y: ((clientY - top) / height) * (link.state?.viewport.height ?? 0) };
  }

  /**
   * @param {string} kind
   * @param {MouseEvent} event
   */
  function mouse(kind, event) {
    const { button, buttons, detail } = event;
    link.send({ type: "mouse", kind, ...point(event), button, buttons, clicks: Math.min(detail, 3), modifiers: modifiers(event) });
  }

  /**
   * @template {keyof HTMLElementEventMap} Name
   * @param {Name} name
   * @param {(event: HTMLElementEventMap[Name]) => void} listener Runs only with control.
   */
  function on(name, listener) {
    canvas.addEventListener(name, (event) => link.state?.inControl && listener(event), { passive: false });
  }

  on("mousemove", (event) => mouse("move", event));
  on("mousedown", (event) => {
    event.preventDefault();
    onPress();
    mouse("down", event);
  });
  on("mouseup", (event) => {
    // Or a mouse's back button would leave the dashboard.
    event.preventDefault();
    mouse("up", event);
  });
  on("contextmenu", (event) => event.preventDefault());
  on("wheel", (event) => {
    event.preventDefault();
    const unit = [1, LINE_HEIGHT, link.state?.viewport.height ?? 0][event.deltaMode];
    link.send({ type: "wheel", ...point(event), deltaX: event.deltaX * unit, deltaY: event.deltaY * unit });
  });

  // One finger taps or scrolls. Two are left to the phone, which zooms.
  /** @type {{start: PointerEvent, last: PointerEvent}?} */
  let touch = null;
  on("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    if (event.pointerType === "touch") touch = event.isPrimary ? { start: event, last: event } : null;
  });
  on("pointermove", (event) => {
    if (event.pointerId !== touch?.start.pointerId) return;
    const [across, down] = [touch.last.clientX - event.clientX, touch.last.clientY - event.clientY];
    if (touch.last === touch.start && Math.hypot(across, down) < TAP_SLOP) return;
    link.send({ type: "wheel", ...point(touch.start), deltaX: across * scale(), deltaY: down * scale() });
    touch.last = event;
  });
  on("pointerup", (event) => {
    if (event.pointerId !== touch?.start.pointerId || touch.last !== touch.start) return;
    for (const kind of ["move", "down", "up"]) link.send({ type: "mouse", kind, ...point(touch.start), buttons: Number(kind === "down") });
  });
  // No mouse events are then made up for the tap, and the phone's keyboard stays open.
  on("touchend", (event) => event.cancelable && event.preventDefault());
}
