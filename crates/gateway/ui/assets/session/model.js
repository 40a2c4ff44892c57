import { badge } from "../dom.js";

/**
 * @typedef {object} Session
 * @property {string} id
 * @property {string?} name
 * @property {string} namespace
 * @property {string} policy
 * @property {string} status
 * @property {string?} reason
 * @property {string} created_at
 * @property {string?} expires_at
 * @property {string?} ended_at
 * @property {string?} current_url
 * @property {string?} title
 * @property {{reason: string?, person: string?}?} [takeover]
 * @property {boolean} headed
 * @property {boolean} trace
 * @property {string?} auth_profile
 * @property {string?} proxy_persona
 */

/** @type {Record<string, string>} */
const TONES = { active: "good", failed: "bad", interrupted: "bad" };

/** @param {string} id */
export const sessionPath = (id) => `/sessions/${encodeURIComponent(id)}`;

/** @param {Session} session */
export const hasEnded = ({ status }) => !["starting", "active", "suspended"].includes(status);

/** @param {Session} session */
export const asksForPerson = ({ takeover }) => Boolean(takeover?.reason && !takeover.person);

/** @param {Session} session */
export const sessionName = ({ name, id }) => name || id;

/** @param {Session} session */
export const sessionBadge = (session) => (asksForPerson(session) ? badge("needs a person", "warn") : badge(session.status, TONES[session.status] ?? "quiet"));
