-- Times are Unix milliseconds. Never edit a released migration: add another.

CREATE TABLE audit_events (
    id BIGINT PRIMARY KEY,
    at BIGINT NOT NULL,
    event_type TEXT NOT NULL,
    status TEXT NOT NULL,
    action TEXT,
    namespace TEXT,
    policy TEXT,
    session_id TEXT,
    approval_id TEXT,
    identity TEXT,
    operator_id TEXT,
    operator_name TEXT,
    details TEXT NOT NULL,
    hash TEXT NOT NULL
);
CREATE INDEX audit_events_by_session ON audit_events (session_id, id);

-- One signed row: where the chain starts since it was last trimmed, and where it ends.
CREATE TABLE audit_ends (
    trimmed_id BIGINT NOT NULL,
    trimmed_hash TEXT NOT NULL,
    last_id BIGINT NOT NULL,
    last_hash TEXT NOT NULL,
    signature TEXT NOT NULL
);

CREATE TABLE sessions (
    id TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    namespace TEXT NOT NULL,
    policy TEXT NOT NULL,
    name TEXT,
    expires_at BIGINT,
    -- The local process that runs it. Empty in a cluster.
    owner TEXT NOT NULL,
    status TEXT NOT NULL,
    reason TEXT,
    ended_at BIGINT,
    PRIMARY KEY (id, created_at)
);
CREATE INDEX sessions_by_end ON sessions (ended_at);

CREATE TABLE approvals (
    id TEXT PRIMARY KEY,
    namespace TEXT NOT NULL,
    policy TEXT NOT NULL,
    session_id TEXT NOT NULL,
    session_created_at BIGINT NOT NULL,
    browser TEXT NOT NULL,
    hold_id TEXT NOT NULL,
    requester TEXT NOT NULL,
    status TEXT NOT NULL,
    scope TEXT,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    decided_at BIGINT,
    decided_by TEXT,
    comment TEXT,
    executed_at BIGINT,
    sealed_write BYTEA NOT NULL,
    sealed_screenshot BYTEA,
    UNIQUE (browser, hold_id)
);
CREATE INDEX approvals_by_status ON approvals (status, expires_at);
CREATE INDEX approvals_by_age ON approvals (created_at);

CREATE TABLE artifacts (
    -- Also the name of its sealed file.
    id TEXT PRIMARY KEY,
    namespace TEXT NOT NULL,
    policy TEXT NOT NULL,
    session_id TEXT NOT NULL,
    browser TEXT NOT NULL,
    name TEXT NOT NULL,
    upload BOOLEAN NOT NULL,
    -- Null until the file is whole.
    size BIGINT,
    created_at BIGINT NOT NULL,
    UNIQUE (browser, name)
);
CREATE INDEX artifacts_by_name ON artifacts (session_id, name);
CREATE INDEX artifacts_by_tenant ON artifacts (namespace, policy, created_at);
