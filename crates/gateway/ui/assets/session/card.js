// One session in the list. Its thumbnail is live only while the card can be seen.

import { el, redraw } from "../dom.js";
import { paintFrames } from "../live/frames.js";
import { Link } from "../live/link.js";
import { asksForPerson, sessionBadge, sessionName, sessionPath } from "./model.js";

export class SessionCard {
  #canvas = el("canvas", { width: 480, height: 270 });
  #blank = el("span", { className: "muted" });
  #words = el("div", { className: "words" });
  /** @type {AbortController?} */
  #watching = null;
  #isInView = false;
  #observer = new IntersectionObserver((entries) => {
    this.#isInView = Boolean(entries.at(-1)?.isIntersecting);
    this.#follow();
  });

  /**
   * @param {import("./model.js").Session} session
   * @param {boolean} mayWatch
   */
  constructor(session, mayWatch) {
    this.session = session;
    this.mayWatch = mayWatch;
    const thumbnail = el("div", { className: "thumbnail", ariaHidden: "true" }, this.#canvas, this.#blank);
    this.element = el("li", {}, el("a", { className: "card session", href: `/ui${sessionPath(session.id)}` }, thumbnail, this.#words));
    this.#observer.observe(this.element);
  }

  /** @param {import("./model.js").Session} session */
  update(session) {
    this.session = session;
    const { status, takeover, title, current_url: url } = session;
    this.element.classList.toggle("asking", asksForPerson(session));
    this.#blank.textContent = { suspended: "Suspended", starting: "Starting…" }[status] ?? (this.mayWatch ? "" : "Only operators can watch");
    const traits = [`${session.namespace}/${session.policy}`, session.auth_profile, session.headed && "headed", session.trace && "trace"].filter(Boolean);
    redraw(this.#words, [status, takeover, title, url, traits], () => [
      el("header", {}, el("h2", {}, sessionName(session)), sessionBadge(session)),
      el("p", {}, title || url || "No page"),
      el("p", { className: "muted" }, traits.join(" · ")),
      takeover?.person && el("p", { className: "asks" }, `${takeover.person} has control.`),
    ]);
    this.#follow();
  }

  remove() {
    this.#observer.disconnect();
    this.#watching?.abort();
    this.element.remove();
  }

  #follow() {
    const isActive = this.session.status === "active";
    if (!isActive) this.#canvas.classList.remove("painted");
    const wanted = isActive && this.mayWatch && this.#isInView && !document.hidden;
    if (wanted === Boolean(this.#watching)) return;
    this.#watching?.abort();
    this.#watching = wanted ? new AbortController() : null;
    if (this.#watching) paintFrames(new Link(`${sessionPath(this.session.id)}/live?thumbnail=true`, this.#watching.signal), this.#canvas);
  }
}
