//! Effects: their components, the rules between them, and their reaper.

mod adjust;
mod admit;
mod apply;
mod bearer;
mod commands;
mod component;
mod end;
mod error;
mod events;
mod exclusive;
mod link;
mod loaded;
mod marker;
mod query;
mod reap;
mod record;
mod relationship;
mod roster;
mod stack;
mod start;
mod state;
mod step;

pub use adjust::{Adjust, EffectSelector};
pub(crate) use admit::EffectLimit;
pub use apply::Apply;
pub(crate) use bearer::Bearer;
pub use commands::{EffectCommandsExt, EffectWorldExt};
pub use component::Effect;
pub use error::EffectError;
pub use events::{EffectApplied, EffectEnded, EffectRefused, EffectTicked, EndReason};
pub(crate) use loaded::{
    Unlinked, bind_together, preview_loaded, preview_stats, take_unlinked_actors,
};
pub(crate) use marker::Markers;
pub use query::{EffectsRef, any_with_effect, any_with_tag};
pub(crate) use reap::reap;
pub(crate) use record::EffectRecord;
pub use relationship::{EffectOf, Effects};
pub(crate) use start::spawn_instance;
pub(crate) use state::LOST;
pub(crate) use step::{Due, PlainEnd};
