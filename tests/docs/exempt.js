// The blocks that are not run here, and why. Programs that are not run are in shell.sh.

/** @type {(import("./pages.js").Selector & {why: string})[]} */
export const EXEMPT = [
  { language: "text", why: "It is output, or a diagram." },
  { language: "sh", page: "docs/guard.md", why: "It needs a person: see the_walkthrough_runs_as_written." },
  {
    language: "sh",
    holds: "pg_dump",
    why: "It needs PostgreSQL, on which a_dump_of_a_database_in_use_restores_whole does the same.",
  },
  { language: "sh", holds: "make.py", why: "It writes into the repository, for a new migration." },
];
