-- A link's token is its id and a signature of its row. The token itself is not kept.
CREATE TABLE shares (
    id TEXT PRIMARY KEY,
    namespace TEXT NOT NULL,
    policy TEXT NOT NULL,
    session_id TEXT NOT NULL,
    session_created_at BIGINT NOT NULL,
    created_by TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    revoked_at BIGINT
);
CREATE INDEX shares_by_session ON shares (session_id, session_created_at);

CREATE TABLE steps (
    namespace TEXT NOT NULL,
    session_id TEXT NOT NULL,
    session_created_at BIGINT NOT NULL,
    -- Counts through the session. Each of its browsers counts from 1.
    number BIGINT NOT NULL,
    browser TEXT NOT NULL,
    browser_number BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    bytes BIGINT NOT NULL,
    sealed_step BYTEA NOT NULL,
    sealed_before BYTEA,
    sealed_after BYTEA,
    PRIMARY KEY (namespace, session_id, session_created_at, number),
    UNIQUE (browser, browser_number)
);
CREATE INDEX steps_by_age ON steps (created_at);
