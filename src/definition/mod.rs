//! The RON schema, ids, validation and loading.

mod cooldown;
mod effect;
mod entry;
mod error;
mod graph;
mod id;
mod lifetime;
mod loader;
mod loading;
mod modifier;
mod registry;
mod rules;
mod set;
mod stacking;
mod stat;
mod table;
mod text;
mod tick;
mod validate;

pub use cooldown::CooldownDefinition;
pub use effect::EffectDefinition;
pub use error::{DefinitionError, Mistake, UnknownId};
pub use id::{CooldownId, EffectId, StatId, Tag};
pub use lifetime::Lifetime;
pub use loading::DefinitionsRefused;
pub(crate) use loading::{Sources, register_loaders, take_in_files};
pub use modifier::{Modifier, Op};
pub(crate) use modifier::{OpKind, finite, tidy};
pub use registry::Definitions;
pub use set::DefinitionSet;
pub use stacking::{Expiry, Stacking};
pub use stat::StatDefinition;
pub(crate) use stat::{StatIndex, StatNode};
pub(crate) use text::{decode, ron_options};
pub use tick::TickDefinition;
