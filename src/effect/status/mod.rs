//! Which instances act, and the markers that follow from that.

pub(super) mod freeze;
pub(super) mod marker;
pub(super) mod suppression;
