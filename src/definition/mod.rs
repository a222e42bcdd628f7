//! Definitions: their RON schema, their checks, their loading, and the registry that holds them.

mod amount;
mod check;
mod formula;
mod id;
mod load;
mod number;
mod registry;
mod schema;

pub use amount::PoolAmount;
pub(crate) use amount::{Direction, mul_div};
pub use check::error::{DefinitionError, Mistake, UnknownId};
pub(crate) use formula::variable::{Scope, StatLink, Variable};
pub use formula::{error::FormulaError, written::Formula};
pub use id::{CooldownId, DataName, EffectId, KindId, PoolId, StatId, Tag};
pub(crate) use id::{Id, StaticName, deserialize_name};
pub use load::{
    asset_loader::DefinitionFile,
    events::{DefinitionsChanged, DefinitionsRefused},
    ext::{DefinitionSources, DefinitionsExt, definitions_in_force},
    source::DefinitionSource,
};
pub(crate) use load::{
    asset_loader::register_loaders,
    reload::{DefinitionsInstalled, edit_sources, load_definitions},
    sources::{Layer, all_definitions_arrived},
    text::{decode, ron_options},
};
pub(crate) use number::{finite, round_finely, round_significant, without_noise};
pub use registry::definitions::Definitions;
pub(crate) use registry::{
    derived::{Suppression, WalkAtExpiry},
    mask::{EffectFilter, EffectMask},
    stat_node::{Readers, StatIndex},
};
pub use schema::{
    cooldown::CooldownDefinition,
    effect::EffectDefinition,
    kind::KindDefinition,
    level::PoolLevel,
    lifetime::Lifetime,
    modifier::{Modifier, Op},
    pool::{PoolDefinition, Resize},
    set::DefinitionSet,
    stacking::{Expiry, Stacking},
    stat::StatDefinition,
    tick::TickDefinition,
};
pub(crate) use schema::{
    entry::HasFormulas,
    level::{Level, Side},
    modifier::{OpKind, PercentFloor},
};
