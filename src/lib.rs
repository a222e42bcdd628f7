//! [formulas]: crate::manual::formulas
//! [genres]: crate::manual::genres
//! [multiplayer]: crate::manual::multiplayer
//! [offline-time]: crate::manual::offline_time
//! [pools]: crate::manual::pools
//! [pools#limits]: crate::manual::pools#limits
//! [readme#docs]: crate::manual::readme#docs
//! [ron-format]: crate::manual::ron_format
//! [rules]: crate::manual::rules
//! [rules#loops]: crate::manual::rules#loops
//! [saving]: crate::manual::saving
//! [structure#from-any-plugin]: crate::manual::structure#from-any-plugin
//! [terms]: crate::manual::terms
//! [widgets]: crate::manual::widgets
//!
#![doc = include_str!("../docs/tutorial.md")]

mod actor;
mod app_ext;
mod command;
mod cooldown;
mod definition;
mod effect;
mod format;
mod inspect;
#[cfg(any(doc, doctest))]
pub mod manual;
mod offline;
mod plugin;
mod pool;
#[cfg(feature = "replicon")]
mod replicon;
mod rule;
mod save;
mod stat;
mod step;
mod time;
mod timeline;
mod timer;
#[cfg(feature = "ui")]
pub mod ui;

pub use actor::{
    ActorKind, IsReady, KindEffects, LoopStopped, MissingDefinition, OnWallClock, TimeScale,
    Unavailable,
};
pub use app_ext::BuffsAppExt;
pub use command::{
    Combat, CooldownCommandsExt, CooldownWorldExt, EffectCommandsExt, EffectWorldExt,
    PoolCommandsExt, PoolWorldExt, Signal, SignalCommandsExt, SignalError, SignalWorldExt,
    SkipCommandsExt, SkipError, SkipWorldExt, StatCommandsExt, TimeSkipped,
};
pub use cooldown::{
    CooldownError, CooldownReady, CooldownStatus, Cooldowns, CooldownsMut, CooldownsRef,
    HeldCooldownUsed, LatestReset, UsedResets, cooldown_ready,
};
pub use definition::{
    Action, Adjust, CooldownDefinition, CooldownId, DataName, DefinitionError, DefinitionFile,
    DefinitionSet, DefinitionSource, DefinitionSources, Definitions, DefinitionsChanged,
    DefinitionsExt, DefinitionsRefused, EffectDefinition, EffectId, EmittedId, Expiry, Formula,
    FormulaError, KindDefinition, KindId, Lifetime, Mistake, Modifier, Op, PoolAmount,
    PoolDefinition, PoolId, PoolLevel, Resets, Resize, Rule, RuleId, SignalId, Stacking,
    StatDefinition, StatId, Tag, TickDefinition, UnknownId, Weekday, When, definitions_in_force,
};
pub use effect::{
    Apply, Effect, EffectApplied, EffectEnded, EffectError, EffectOf, EffectRefused,
    EffectSelector, EffectTicked, Effects, EffectsRef, EndReason, any_with_effect, any_with_tag,
};
pub use inspect::{Readout, ReadoutPlugin};
pub use offline::{ActorReady, AwayReport, CountedUntil, OfflineDecay, WallClock, WallTime};
pub use plugin::BuffsPlugin;
pub use pool::{
    PoolCause, PoolChanged, PoolEmptied, PoolError, PoolFilled, PoolStatus, Pools, PoolsMut,
    Transfer,
};
#[cfg(feature = "replicon")]
pub use replicon::{BuffsRepliconPlugin, Forward};
pub use rule::{Emitted, RandomSeed, RandomStream, RuleFired};
pub use save::{
    EarlierGame, KeepOnDespawn, Restore, SaveError, SaveFilePlugin, SaveFileReport, SaveKey,
    SaveRequest, SaveSchedule, SaveSlot, SaveSlots, SaveSlotsExt, Snapshot, Unclaimed, WriteMode,
};
pub use stat::{
    Breakdown, CompiledFormula, Contribution, Origin, StatChanged, StatError, StatInput, Stats,
};
pub use step::{Outcome, Payout, PoolReport, TimeChange, Timed, WorkCause, WorkLimitReached};
pub use time::{BuffSystems, Offline, ParseDurationError, ZeroPeriod, parse_duration};
pub use timeline::definitions_loaded;
pub use timer::{
    Countdown, CountdownFinished, DelayedAction, DelayedActionLateness, DelayedActionOf,
    DelayedActions, Payload, PeriodicSpawner, SpawnDue, SpawnerPaused, Spawns, countdown_finished,
};

/// What most games need. It collides with nothing in Bevy's prelude.
pub mod prelude {
    pub use crate::{
        ActorKind, ActorReady, Adjust, Apply, AwayReport, BuffSystems, BuffsAppExt, BuffsPlugin,
        Combat, CooldownCommandsExt, CooldownError, CooldownId, CooldownReady, CooldownWorldExt,
        Cooldowns, CooldownsMut, CooldownsRef, Countdown, CountdownFinished, DefinitionSet,
        Definitions, DefinitionsChanged, DefinitionsExt, DefinitionsRefused, DelayedAction,
        DelayedActionLateness, DelayedActionOf, DelayedActions, Effect, EffectApplied,
        EffectCommandsExt, EffectEnded, EffectError, EffectId, EffectOf, EffectRefused,
        EffectSelector, EffectTicked, EffectWorldExt, Effects, EffectsRef, Emitted, EndReason,
        HeldCooldownUsed, IsReady, KeepOnDespawn, KindId, Lifetime, Modifier, Offline,
        OfflineDecay, OnWallClock, Op, Outcome, PeriodicSpawner, PoolChanged, PoolCommandsExt,
        PoolEmptied, PoolError, PoolFilled, PoolId, PoolWorldExt, Pools, PoolsMut, RandomSeed,
        Restore, RuleFired, SaveError, SaveFilePlugin, SaveFileReport, SaveKey, SaveRequest,
        SaveSlot, SaveSlots, SaveSlotsExt, Signal, SignalCommandsExt, SignalId, SignalWorldExt,
        SkipCommandsExt, SkipWorldExt, Snapshot, SpawnDue, SpawnerPaused, Spawns, StatChanged,
        StatCommandsExt, StatError, StatId, Stats, Tag, TimeChange, TimeScale, TimeSkipped, Timed,
        Transfer, WallClock, WallTime, any_with_effect, any_with_tag, cooldown_ready,
        countdown_finished, definitions_in_force, definitions_loaded,
    };
}
