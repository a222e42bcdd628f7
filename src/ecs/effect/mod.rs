//! The entities of instances: their copies of the engine's state, their actor's list, and markers.

mod component;
mod data;
mod describe;
mod list;
mod marker;
mod query;
mod relationship;
mod removal;
mod unbound;
mod write;

pub use component::Effect;
pub(crate) use data::{DataComponents, reflect_effect_with_data, refresh_data, remove_saved_data};
#[cfg(feature = "replicon")]
pub(crate) use data::{insert_received_data, spawn_received};
#[cfg(feature = "ggrs")]
pub(crate) use marker::remove_markers;
pub(crate) use marker::{Markers, sync_markers};
pub use query::{EffectsRef, any_with_effect, any_with_tag};
pub(crate) use relationship::instances;
pub use relationship::{EffectOf, Effects};
pub(crate) use unbound::{Unbound, adopt_unbound, preview_loaded};
pub(crate) use write::{Started, spawn_instance, write_copies};
