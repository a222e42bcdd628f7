#![doc = include_str!("../docs/tutorial.md")]

mod actor;
mod command;
mod cooldown;
mod definition;
mod effect;
mod format;
mod offline;
mod plugin;
#[cfg(feature = "replicon")]
mod replicon;
mod save;
mod stat;
mod step;
mod time;
mod timeline;
mod timer;
#[cfg(feature = "ui")]
pub mod ui;

pub use actor::{LoopStopped, MissingDefinition, TimeScale, Unavailable};
pub use command::{
    EffectCommandsExt, EffectWorldExt, SkipCommandsExt, SkipError, SkipWorldExt, TimeSkipped,
};
pub use cooldown::{
    CooldownError, CooldownReady, CooldownStatus, Cooldowns, CooldownsMut, CooldownsRef,
    cooldown_ready,
};
pub use definition::{
    CooldownDefinition, CooldownId, DefinitionError, DefinitionSet, Definitions,
    DefinitionsRefused, EffectDefinition, EffectId, Expiry, Lifetime, Mistake, Modifier, Op,
    Stacking, StatDefinition, StatId, Tag, TickDefinition, UnknownId,
};
pub use effect::{
    Adjust, Apply, Effect, EffectApplied, EffectEnded, EffectError, EffectOf, EffectRefused,
    EffectSelector, EffectTicked, Effects, EffectsRef, EndReason, any_with_effect, any_with_tag,
};
pub use offline::{ActorReady, AwayReport, OfflineDecay, WallClock, WallTime};
pub use plugin::BuffsPlugin;
#[cfg(feature = "replicon")]
pub use replicon::BuffsRepliconPlugin;
pub use save::{KeepOnDespawn, Restore, SaveError, SaveKey, Snapshot, Unclaimed};
#[cfg(not(target_family = "wasm"))]
pub use save::{
    SaveFilePlugin, SaveFileReport, SaveRequest, SaveSlot, SaveSlots, SaveSlotsExt, WriteMode,
};
pub use stat::{
    Breakdown, Contribution, Origin, StatChanged, StatCommandsExt, StatError, StatInput, Stats,
};
pub use step::{Outcome, TimeChange, Timed};
pub use time::{BuffSystems, Offline, ParseDurationError, ZeroPeriod, parse_duration};
pub use timeline::definitions_loaded;
pub use timer::{
    Countdown, CountdownFinished, DelayedAction, DelayedActionOf, DelayedActions, Payload,
    PeriodicSpawner, SpawnDue, Spawns, countdown_finished,
};

/// What most games need. It collides with nothing in Bevy's prelude.
pub mod prelude {
    pub use crate::{
        ActorReady, Adjust, Apply, AwayReport, BuffSystems, BuffsPlugin, CooldownError, CooldownId,
        CooldownReady, Cooldowns, CooldownsMut, CooldownsRef, Countdown, CountdownFinished,
        DefinitionSet, Definitions, DefinitionsRefused, DelayedAction, DelayedActionOf,
        DelayedActions, Effect, EffectApplied, EffectCommandsExt, EffectEnded, EffectError,
        EffectId, EffectOf, EffectRefused, EffectTicked, EffectWorldExt, Effects, EffectsRef,
        EndReason, KeepOnDespawn, Lifetime, Modifier, Offline, OfflineDecay, Op, Outcome,
        PeriodicSpawner, Restore, SaveError, SaveKey, SkipCommandsExt, SkipWorldExt, Snapshot,
        SpawnDue, Spawns, StatChanged, StatCommandsExt, StatError, StatId, Stats, Tag, TimeChange,
        TimeScale, TimeSkipped, Timed, WallClock, WallTime, any_with_effect, any_with_tag,
        cooldown_ready, countdown_finished, definitions_loaded,
    };
    #[cfg(not(target_family = "wasm"))]
    pub use crate::{
        SaveFilePlugin, SaveFileReport, SaveRequest, SaveSlot, SaveSlots, SaveSlotsExt,
    };
}

/// Compiles the samples in the manual.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    mod readme {}
    #[cfg(feature = "replicon")]
    #[doc = include_str!("../docs/multiplayer.md")]
    mod multiplayer {}
    #[doc = include_str!("../docs/offline-time.md")]
    mod offline_time {}
    #[doc = include_str!("../docs/recipes.md")]
    mod recipes {}
    #[doc = include_str!("../docs/ron-format.md")]
    mod ron_format {}
    #[doc = include_str!("../docs/saving.md")]
    mod saving {}
    #[doc = include_str!("../docs/web.md")]
    mod web {}
    #[cfg(feature = "ui")]
    #[doc = include_str!("../docs/widgets.md")]
    mod widgets {}
}
