-- Login profiles, saved states, TOTP seeds and proxy personas.
CREATE TABLE vault (
    kind TEXT NOT NULL,
    namespace TEXT NOT NULL,
    -- Empty, and zero, for what no session owns.
    session_id TEXT NOT NULL,
    session_created_at BIGINT NOT NULL,
    name TEXT NOT NULL,
    saved_at BIGINT NOT NULL,
    -- JSON that may be shown. The seal covers it, and every column above.
    about TEXT NOT NULL,
    sealed BYTEA NOT NULL,
    PRIMARY KEY (kind, namespace, session_id, session_created_at, name)
);
CREATE INDEX vault_by_session ON vault (session_id);
