//! Applying an effect: immunity, displacement, stacking and new instances.

pub(super) mod immunity;
pub(super) mod new_instances;
pub(super) mod request;
pub(super) mod resolve;
pub(super) mod stack;
pub(super) mod start;
