// The page that an approval's link leads to.

import { ApiError, call, every } from "../api.js";
import { ApprovalCard, approvalPath } from "../approval.js";
import { el, empty, fill, loading, problem } from "../dom.js";

const POLL_MS = 2000;

/** @type {import("../routes.js").Page} */
export function approval({ identity, parameters: [id], signal }) {
  const holder = el("div", { className: "whole" }, loading());
  /** @type {ApprovalCard | undefined} */
  let card;
  let isMissing = false;

  every(POLL_MS, signal, async () => {
    if (isMissing || card?.isFinal) return;
    try {
      const found = await call("GET", approvalPath(id));
      if (card) return card.update(found);
      card = new ApprovalCard(found, identity, { whole: true });
      fill(holder, card.element);
    } catch (error) {
      isMissing = error instanceof ApiError && error.status === 404;
      if (isMissing) fill(holder, empty("No such approval", `The link is wrong or old, or its policy is not one that ${identity.name} may see.`));
      else if (!card) fill(holder, problem(error));
    }
  });
  every(1000, signal, () => card?.tick());

  return [el("p", { className: "back" }, el("a", { href: "/ui/approvals" }, "← All approvals")), el("h1", {}, "Held write"), holder];
}
