//! Ending instances, and the reaper that despawns them.

pub(super) mod expiry;
pub(super) mod reaper;
pub(super) mod removal;
pub(super) mod retire;
