//! The passing of time: the frame, the walk of one actor, and rebuilding after a load.

mod frame;
mod instant;
mod jump;
mod patch;
mod rebuild;
mod settle;
mod walk;

pub(crate) use frame::{AlreadyAged, WallSpans, tick, tick_wall_clock};
pub(crate) use instant::{edit_effects, follow_edits, follow_pool_edits, use_held};
pub(crate) use jump::{Jump, jump};
pub(crate) use patch::follow_kind_effects;
pub(crate) use rebuild::{
    FollowedDefinitions, follow_installed_definitions, forget_source, rebuild_actor,
    rebuild_stale_actors,
};
pub(crate) use settle::{
    AnnouncedUntil, announce_stats, carry_out_pending, follow_edited_actor, take_restored_changes,
};
