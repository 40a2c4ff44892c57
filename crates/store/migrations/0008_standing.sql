-- What approvers have allowed beyond a policy. A rule is an entry of egress.allow, as JSON.
CREATE TABLE remembered_rules (
    id TEXT PRIMARY KEY,
    namespace TEXT NOT NULL,
    policy TEXT NOT NULL,
    -- Both null for a rule that holds for all of the policy's sessions.
    session_id TEXT,
    session_created_at BIGINT,
    rule TEXT NOT NULL,
    approval_id TEXT NOT NULL,
    created_by TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX remembered_rules_by_policy ON remembered_rules (namespace, policy);

-- The private sites that a caller has been shown, or that a session has shown.
CREATE TABLE marks (
    subject TEXT NOT NULL,
    site TEXT NOT NULL,
    -- The whole mark, as JSON.
    mark TEXT NOT NULL,
    lifetime BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (subject, site)
);

-- The hosts that its approver opened for assets only, as JSON.
ALTER TABLE approvals ADD COLUMN assets_only TEXT;

-- What a browser may send that needs approval. The egress proxy asks for these.
CREATE TABLE tickets (
    id TEXT PRIMARY KEY,
    browser TEXT NOT NULL,
    -- As JSON. Null for the one request of the approval that has this id.
    scope TEXT,
    expires_at BIGINT NOT NULL
);
CREATE INDEX tickets_by_browser ON tickets (browser);

CREATE TABLE spent_tickets (
    ticket TEXT NOT NULL,
    site TEXT NOT NULL,
    nonce TEXT NOT NULL,
    PRIMARY KEY (ticket, site)
);
