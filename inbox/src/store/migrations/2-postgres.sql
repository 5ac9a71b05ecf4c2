-- Runs after 2.sql.
CREATE INDEX hookseal_events_sender ON hookseal_events (sender_id) WHERE sender_id IS NOT NULL;

-- Room on the page lets a lease or a result be written without touching the indexes. The queue's indexes fill with
-- dead entries at the pace of the traffic, however large the table is.
ALTER TABLE hookseal_events SET (
    fillfactor = 70, autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_threshold = 10000
);
ALTER TABLE hookseal_attempts SET (fillfactor = 80);

-- Whoever could use the store before can use its new tables.
DO $$
DECLARE
    had record;
BEGIN
    FOR had IN
        SELECT privilege_type, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS role_name
        FROM pg_class, aclexplode(COALESCE(relacl, acldefault('r', relowner)))
        WHERE pg_class.oid = 'hookseal_events'::regclass
    LOOP
        EXECUTE format('GRANT %s ON hookseal_refused, hookseal_activity TO %s', had.privilege_type, had.role_name);
    END LOOP;
END $$;
