//! Ending instances, and the reaper that despawns them.

pub(super) mod expiry;
pub(super) mod reaper;
