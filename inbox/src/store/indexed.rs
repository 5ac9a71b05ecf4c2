//! Terms on deliveries, word for word as the indexes have them. A database uses such an index for no other wording.

/// When a delivery's turn comes, and which have one. Manual attempts go first.
pub const TURN: &str = "(CASE WHEN retry_requested_at IS NULL THEN due_at ELSE 0 END)";
pub const HAS_TURN: &str = "(due_at IS NOT NULL OR retry_requested_at IS NOT NULL) AND is_held = 0";
pub const IS_STALLED: &str = "stalled_at IS NOT NULL AND retry_requested_at IS NULL";
pub const IN_LINE: &str = "(due_at IS NOT NULL OR retry_requested_at IS NOT NULL OR leaving_until IS NOT NULL)";
pub const IS_FINISHED: &str = "finished_at IS NOT NULL AND retry_requested_at IS NULL";
