-- The identity that a row belongs to. Null is shared: all that was stored before, and what kubectl makes.
ALTER TABLE sessions ADD COLUMN created_by TEXT;
ALTER TABLE approvals ADD COLUMN created_by TEXT;
ALTER TABLE artifacts ADD COLUMN created_by TEXT;
ALTER TABLE jobs ADD COLUMN created_by TEXT;

-- What became of the write, as JSON, and whether its browser may yet learn more.
ALTER TABLE approvals ADD COLUMN delivery TEXT;
ALTER TABLE approvals ADD COLUMN in_flight BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX approvals_in_flight ON approvals (in_flight, updated_at);
-- The approver's whole body and picture, which are too large for a list.
ALTER TABLE approvals ADD COLUMN sealed_copy BYTEA;

-- When its author last saved it. Stored ones count from the store's last use.
ALTER TABLE schedules ADD COLUMN renewed_at BIGINT NOT NULL DEFAULT 0;
UPDATE schedules SET renewed_at = coalesce((SELECT max(at) FROM audit_events), created_at);
