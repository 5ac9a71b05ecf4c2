-- Runs before 2.sql. The unique index on ids gives way to hookseal_ids, and only a new table can be without it.
CREATE TABLE hookseal_events_2 (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    id TEXT NOT NULL,
    sender_id TEXT,
    received_at BIGINT NOT NULL,
    size BIGINT NOT NULL,
    state TEXT NOT NULL,
    due_at BIGINT,
    retry_requested_at BIGINT,
    leased_until BIGINT,
    attempts BIGINT NOT NULL DEFAULT 0,
    failures BIGINT NOT NULL DEFAULT 0,
    delivered_at BIGINT
);
INSERT INTO hookseal_events_2 SELECT * FROM hookseal_events;
DROP TABLE hookseal_events;
ALTER TABLE hookseal_events_2 RENAME TO hookseal_events;

-- A hash of the id and of the sender's id, for each event up to the one in hookseal_ids_end.
CREATE TABLE hookseal_ids (hash BIGINT NOT NULL, event BIGINT NOT NULL, PRIMARY KEY (hash, event)) WITHOUT ROWID;
CREATE TABLE hookseal_ids_end (event BIGINT NOT NULL);
INSERT INTO hookseal_ids_end VALUES (0);
