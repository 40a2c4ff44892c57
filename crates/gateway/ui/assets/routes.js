// To add a page, write a module in pages/ and give it a line here.

import { approval } from "./pages/approval.js";
import { audit } from "./pages/audit.js";
import { inbox } from "./pages/inbox.js";
import { job } from "./pages/job.js";
import { jobs } from "./pages/jobs.js";
import { policies } from "./pages/policies.js";
import { profiles } from "./pages/profiles.js";
import { schedules } from "./pages/schedules.js";
import { session } from "./pages/session.js";
import { sessions } from "./pages/sessions.js";

/**
 * @typedef {object} Visit
 * @property {import("./api.js").Identity} identity
 * @property {import("./pending.js").Pending} pending
 * @property {string[]} parameters The groups of the route's pattern.
 * @property {AbortSignal} signal Aborted when the person leaves the page.
 * @property {Go} go Does nothing once they have.
 */

/** @typedef {(address: string, notices?: string[]) => void} Go A session's page shows the notices. */

/** @typedef {(visit: Visit) => import("./dom.js").Child[]} Page */

/** The menu. */
export const SECTIONS = [
  { name: "Sessions", href: "/ui/" },
  { name: "Approvals", href: "/ui/approvals" },
  { name: "Policies", href: "/ui/policies" },
  { name: "Jobs", href: "/ui/jobs" },
  { name: "Schedules", href: "/ui/schedules" },
  { name: "Profiles", href: "/ui/profiles" },
  { name: "Audit", href: "/ui/audit" },
];

/** @type {{pattern: RegExp, section: string, page: Page}[]} */
export const ROUTES = [
  { pattern: /^\/ui\/(?:sessions\/?)?$/, section: "Sessions", page: sessions },
  { pattern: /^\/ui\/sessions\/([\w.-]+)\/?$/, section: "Sessions", page: session },
  { pattern: /^\/ui\/profiles\/?$/, section: "Profiles", page: profiles },
  { pattern: /^\/ui\/approvals\/?$/, section: "Approvals", page: inbox },
  { pattern: /^\/ui\/approvals\/([\w-]+)\/?$/, section: "Approvals", page: approval },
  { pattern: /^\/ui\/policies\/?$/, section: "Policies", page: policies },
  { pattern: /^\/ui\/jobs\/?$/, section: "Jobs", page: jobs },
  { pattern: /^\/ui\/jobs\/([\w-]+)\/?$/, section: "Jobs", page: job },
  { pattern: /^\/ui\/schedules\/?$/, section: "Schedules", page: schedules },
  { pattern: /^\/ui\/audit\/?$/, section: "Audit", page: audit },
];
