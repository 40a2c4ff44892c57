-- What sessions have done, for exported scripts. An id is a browser's id and its number for the act.
CREATE TABLE acts (
    id TEXT PRIMARY KEY,
    namespace TEXT NOT NULL,
    session_id TEXT NOT NULL,
    session_created_at BIGINT NOT NULL,
    browser TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    bytes BIGINT NOT NULL,
    sealed_act BYTEA NOT NULL
);
CREATE INDEX acts_by_session ON acts (namespace, session_id, session_created_at, bytes);
CREATE INDEX acts_by_age ON acts (created_at);
