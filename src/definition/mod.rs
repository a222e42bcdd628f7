//! What designers write: the entries of a `*.buffs.ron` file, their ids, and their loading.
//!
//! The resource [`Definitions`] has all that is in force. [`DefinitionsExt`] adds and removes files, and a
//! [`DefinitionSet`] is a file's like in Rust. The [RON format](crate::manual::ron_format) lists every field.
//!
//! ```
//! # use {bevy::prelude::*, bevy_buffs::prelude::*, std::time::Duration};
//! use bevy_buffs::definition::EffectDefinition;
//!
//! let stun = EffectDefinition::new("stun", Duration::from_secs(2)).with_then("dazed");
//! let error = Definitions::check([DefinitionSet::new("combat").with_effect(stun)]).unwrap_err();
//! assert!(error.to_string().contains(r#"no effect "dazed" is defined"#));
//! # Ok::<(), BevyError>(())
//! ```

mod amount;
mod check;
mod describe;
mod formula;
mod id;
mod load;
mod number;
mod registry;
mod schema;
mod short_number;
mod syntax;
mod tags;

pub use amount::PoolAmount;
pub(crate) use amount::{Amount, Direction};
pub use check::error::{DefinitionError, Mistake, UnknownId};
pub(crate) use check::warnings::log_new_warnings;
#[cfg(feature = "ui")]
pub use describe::Entry;
#[cfg(feature = "ui")]
pub(crate) use describe::describe_linked_pool;
pub(crate) use describe::{Writer, describe_time};
pub(crate) use formula::variable::{CauseValue, Part, Scope, StatLink, State, Variable};
pub use formula::{error::FormulaError, written::Formula};
#[cfg(feature = "replicon")]
pub(crate) use id::hash_of;
pub use id::{
    CooldownId, DataName, EffectId, EmittedId, HitId, KindId, LinkId, PoolId, SignalId, StatId, Tag,
};
pub(crate) use id::{Id, StaticName, deserialize_name};
pub use load::{
    asset_loader::DefinitionFile,
    events::{DefinitionsChanged, DefinitionsRefused},
    ext::{DefinitionSources, DefinitionsExt, definitions_in_force},
    source::DefinitionSource,
};
pub(crate) use load::{
    asset_loader::register_loaders,
    reload::{DefinitionsInstalled, build_gathered, edit_sources, load_definitions},
    sources::{Layer, all_definitions_arrived},
    text::{decode, explain_ron_error, ron_options, shorten},
};
pub(crate) use number::{finite, for_display, round_finely, round_significant, without_noise};
pub use registry::definitions::{CheckedDefinitions, Definitions, definitions_loaded};
pub(crate) use registry::{
    key::{Basin, Key, Place},
    links::{PoolAddress, ReadLink},
    stat_node::{Readers, StatIndex},
};
pub use schema::{
    action::Action,
    adjust::{Adjust, Adjustment},
    cooldown::CooldownDefinition,
    effect::{Capture, EffectDefinition},
    hit::HitDefinition,
    kind::KindDefinition,
    level::PoolLevel,
    lifetime::{Lifetime, TimeFormula},
    modifier::{Modifier, Op},
    pool::{PoolDefinition, Resize},
    resets::{Resets, Weekday},
    rule::{Rule, RuleId, When},
    set::DefinitionSet,
    stacking::{Expiry, Stacking},
    stat::StatDefinition,
    tick::TickDefinition,
};
pub(crate) use schema::{
    entry::HasFormulas,
    level::{Ladder, Level, Rung, Side},
    modifier::{OpKind, PercentFloor},
    resets::ResetSchedule,
    rule::Stage,
};
pub(crate) use short_number::FullNumber;
pub use short_number::ShortNumber;
pub use tags::Tags;
