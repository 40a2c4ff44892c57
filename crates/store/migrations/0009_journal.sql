-- On PostgreSQL each process writes events to a part of its own, from which they join the chain.
CREATE TABLE audit_parts (
    id TEXT PRIMARY KEY,
    last_batch BIGINT NOT NULL,
    written_at BIGINT NOT NULL,
    signature TEXT NOT NULL
);

CREATE TABLE audit_batches (
    part TEXT NOT NULL,
    number BIGINT NOT NULL,
    -- By the database's clock, in microseconds. It orders the batches of different parts.
    written_at BIGINT NOT NULL,
    -- As JSON.
    events TEXT NOT NULL,
    signature TEXT NOT NULL,
    PRIMARY KEY (part, number)
);

-- The open parts, each with its last batch that has joined the chain, as JSON.
ALTER TABLE audit_ends ADD COLUMN parts TEXT;
