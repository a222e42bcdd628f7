//! Effects: their components, how they are applied, suppressed and ended, and how they are loaded.

mod adjust;
mod apply;
mod context;
mod describe;
mod end;
mod error;
mod events;
mod formulas;
mod instance;
mod load;
mod query;
mod rules;
mod selector;
mod source;
mod status;
mod time;

pub use apply::request::Apply;
pub(crate) use apply::{
    new_instances::{EffectLimit, NewInstances},
    resolve::Applier,
    start::spawn_instance,
};
pub(crate) use context::EffectContext;
pub use error::EffectError;
pub use events::{EffectApplied, EffectEnded, EffectRefused, EffectTicked, EndReason};
#[cfg(feature = "replicon")]
pub(crate) use instance::data::insert_received_data;
pub use instance::{
    component::Effect,
    relationship::{EffectOf, Effects},
};
pub(crate) use instance::{
    data::{DataComponents, reflect_effect_with_data},
    state::{LOST_SOURCE, known},
};
pub(crate) use load::{
    preview::{bind_together, preview_loaded, preview_stats},
    replaced_list::ReplacedLists,
    unbound::{Unbound, adopt_unbound},
};
pub use query::{EffectsRef, any_with_effect, any_with_tag};
pub use selector::EffectSelector;
pub(crate) use status::{marker::Markers, suppression::why_suppressed};
pub(crate) use time::walk::EffectWalk;
