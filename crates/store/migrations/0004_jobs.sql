CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    namespace TEXT NOT NULL,
    policy TEXT NOT NULL,
    -- A schedule's job has none until it starts.
    session_id TEXT,
    schedule_id TEXT,
    status TEXT NOT NULL,
    approval_id TEXT,
    -- Whether the session was opened for this job, and is still to be closed.
    owns_session BOOLEAN NOT NULL,
    -- The local process that has its session. Empty in a cluster, where any replica reaches it.
    owner TEXT NOT NULL,
    -- Counts the changes. Each is made only on the version that its maker has read.
    version BIGINT NOT NULL,
    -- When its worker was last heard of, by the database's clock.
    alive_at BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    sealed_order BYTEA NOT NULL,
    sealed_run BYTEA
);
CREATE INDEX jobs_by_status ON jobs (status, created_at);
CREATE INDEX jobs_by_age ON jobs (created_at);
CREATE INDEX jobs_by_session ON jobs (session_id, status);
CREATE INDEX jobs_by_schedule ON jobs (schedule_id, created_at);
CREATE INDEX jobs_by_ownership ON jobs (owns_session);

CREATE TABLE schedules (
    id TEXT PRIMARY KEY,
    namespace TEXT NOT NULL,
    policy TEXT NOT NULL,
    next_run_at BIGINT,
    run_count BIGINT NOT NULL,
    version BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    sealed_settings BYTEA NOT NULL
);
CREATE INDEX schedules_by_time ON schedules (next_run_at);
