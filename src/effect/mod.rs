//! Effects: their components, the rules between them, and their reaper.

mod adjust;
mod apply;
mod bearer;
mod commands;
mod component;
mod end;
mod error;
mod events;
mod exclusive;
mod link;
mod marker;
mod query;
mod reap;
mod record;
mod relationship;
mod start;
mod state;
mod step;

pub use adjust::{Adjust, EffectSelector};
pub use apply::Apply;
pub(crate) use bearer::Bearer;
pub use commands::{EffectCommandsExt, EffectWorldExt};
pub use component::Effect;
pub use error::EffectError;
pub use events::{EffectApplied, EffectEnded, EffectRefused, EffectTicked, EndReason};
pub(crate) use link::{Unlinked, take_unlinked_actors};
pub(crate) use marker::Markers;
pub use query::{EffectsRef, any_with_effect, any_with_tag};
pub(crate) use reap::reap;
pub(crate) use record::EffectRecord;
pub use relationship::{EffectOf, Effects};
pub(crate) use start::EffectLimit;
pub(crate) use step::{Due, PlainEnd};
