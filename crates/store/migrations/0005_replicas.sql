-- Locks that hold across processes. One that is not renewed runs out, by the database's clock.
CREATE TABLE leases (
    name TEXT PRIMARY KEY,
    holder TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- How a chore last went, whichever process did it.
CREATE TABLE reports (
    name TEXT PRIMARY KEY,
    report TEXT NOT NULL
);

-- A later key's word for an event, so that the key that signed it can be retired.
CREATE TABLE audit_countersignatures (
    event_id BIGINT PRIMARY KEY,
    signature TEXT NOT NULL
);
