-- The state can now be cancelled too. An event that is delivered or cancelled is pruned by this time.
ALTER TABLE hookseal_events RENAME COLUMN delivered_at TO finished_at;
ALTER TABLE hookseal_events ADD COLUMN tenant TEXT;
ALTER TABLE hookseal_events ADD COLUMN event_type TEXT;
-- Of the body, where the signature leaves the id out.
ALTER TABLE hookseal_events ADD COLUMN digest {bytes};
-- The id of the event that came from the sender.
ALTER TABLE hookseal_events ADD COLUMN replay_of TEXT;
ALTER TABLE hookseal_events ADD COLUMN erased_at BIGINT;
-- Of the events with one key that are owed an attempt, all but one are held.
ALTER TABLE hookseal_events ADD COLUMN order_key BIGINT;
ALTER TABLE hookseal_events ADD COLUMN is_held BIGINT NOT NULL DEFAULT 0;
-- When the last attempt failed. Set while the end of an outage would bring an attempt ahead of the schedule.
ALTER TABLE hookseal_events ADD COLUMN stalled_at BIGINT;
-- Such attempts since the last scheduled one.
ALTER TABLE hookseal_events ADD COLUMN early_attempts BIGINT NOT NULL DEFAULT 0;
-- When the application first answered with Retry-After.
ALTER TABLE hookseal_events ADD COLUMN deferred_since BIGINT;

UPDATE hookseal_events SET stalled_at = received_at WHERE due_at IS NOT NULL AND failures > 0;

DROP INDEX IF EXISTS hookseal_events_due;
DROP INDEX IF EXISTS hookseal_events_requested;
DROP INDEX IF EXISTS hookseal_events_delivered;
DROP INDEX IF EXISTS hookseal_events_failed;
CREATE INDEX hookseal_events_due ON hookseal_events (source, due_at, seq) WHERE due_at IS NOT NULL AND is_held = 0;
CREATE INDEX hookseal_events_requested ON hookseal_events (source, retry_requested_at, seq)
    WHERE retry_requested_at IS NOT NULL AND is_held = 0;
CREATE INDEX hookseal_events_stalled ON hookseal_events (source, stalled_at) WHERE stalled_at IS NOT NULL;
CREATE INDEX hookseal_events_finished ON hookseal_events (source, finished_at) WHERE finished_at IS NOT NULL;
CREATE INDEX hookseal_events_line ON hookseal_events (order_key, is_held, seq)
    WHERE order_key IS NOT NULL AND (due_at IS NOT NULL OR retry_requested_at IS NOT NULL);
CREATE INDEX hookseal_events_state ON hookseal_events (state, received_at, seq);
CREATE INDEX hookseal_events_type ON hookseal_events (event_type, received_at, seq) WHERE event_type IS NOT NULL;
CREATE INDEX hookseal_events_replay ON hookseal_events (replay_of) WHERE replay_of IS NOT NULL;

-- The start of the response's body. The kind can now be early too.
ALTER TABLE hookseal_attempts ADD COLUMN answer {bytes};

-- The latest failure, and how much the failures since the last success look like an outage.
ALTER TABLE hookseal_sources ADD COLUMN failed_at BIGINT;
ALTER TABLE hookseal_sources ADD COLUMN trouble BIGINT NOT NULL DEFAULT 0;
-- The success that ended the latest outage.
ALTER TABLE hookseal_sources ADD COLUMN recovered_at BIGINT;
-- From the application's Retry-After.
ALTER TABLE hookseal_sources ADD COLUMN resting_until BIGINT;

UPDATE hookseal_sources SET trouble = 3 WHERE failing_since IS NOT NULL;

CREATE TABLE hookseal_refused (
    seq {serial_key},
    -- The bytes of this request and of all before it, so that trimming reads no rows.
    running_bytes BIGINT NOT NULL,
    source TEXT NOT NULL,
    tenant TEXT,
    received_at BIGINT NOT NULL,
    method TEXT NOT NULL,
    peer TEXT NOT NULL,
    code TEXT NOT NULL,
    cause_code TEXT,
    cause TEXT,
    size BIGINT NOT NULL,
    digest {bytes} NOT NULL,
    query TEXT,
    headers {bytes} NOT NULL,
    body {bytes} NOT NULL
);
CREATE INDEX hookseal_refused_bytes ON hookseal_refused (running_bytes);

-- Counts for each five minutes.
CREATE TABLE hookseal_activity (
    began_at BIGINT NOT NULL,
    source TEXT NOT NULL,
    received BIGINT NOT NULL,
    delivered BIGINT NOT NULL,
    failures BIGINT NOT NULL,
    PRIMARY KEY (began_at, source)
){clustered};
