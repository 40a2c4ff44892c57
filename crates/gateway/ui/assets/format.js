import { badge, el } from "./dom.js";

const CLOCK = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit" });

const TONES = new Map(
  Object.entries({
    good: ["ok", "allowed", "approved", "executed", "sent"],
    warn: ["pending", "approval_required", "unlisted", "dropped", "unknown", "postponed"],
    quiet: ["started", "expired", "closed", "abandoned", "active", "outcome"],
  }).flatMap(([tone, statuses]) => statuses.map((status) => [status, tone])),
);

/** @param {string} code Such as `account_change`. */
export const words = (code) => code.charAt(0).toUpperCase() + code.slice(1).replaceAll("_", " ");

/** @param {string} status Any that is not known is a failure's code. */
export const statusBadge = (status) => badge(status, TONES.get(status) ?? "bad");

/** @param {string} timestamp */
export const time = (timestamp) => el("time", { dateTime: timestamp, title: timestamp }, CLOCK.format(new Date(timestamp)));

/** @param {number} ms */
export function timeLeft(ms) {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min left`;
  return minutes >= 5 ? `${minutes} min left` : `${minutes ? `${minutes} min ` : ""}${seconds % 60} s left`;
}
