//! Buffs and debuffs, stats, pools, cooldowns, timers and spawners for Bevy. Designers write them in RON.
//! They are saved with the game, and they count down while it is closed.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_buffs::prelude::*;
//!
//! App::new()
//!     .add_plugins((DefaultPlugins, BuffsPlugin::default().load("game.buffs.ron")))
//!     .add_systems(Startup, |mut commands: Commands| {
//!         commands.spawn(Stats::default()).apply_effect("potion");
//!     })
//!     .add_observer(|stat: On<StatChanged>| info!("{} is now {}", stat.id, stat.new))
//!     .run();
//! ```
//!
//! **New here?** Read the [tutorial](manual::tutorial), and then the [recipes](manual::recipes) for your genre.
//! The [manual] has every other page. The [`prelude`] has what a game types each day.
//!
//! | You want | Module | Start with |
//! |---|---|---|
//! | A poison, a stun or a potion | [`effect`] | [`apply_effect`](effect::EffectCommandsExt::apply_effect), [`Effect`](effect::Effect) |
//! | Strength, speed and gear | [`stat`] | [`Stats`](stat::Stats) |
//! | Health, mana, hunger or gold | [`pool`] | [`Pools`](pool::Pools), [`PoolsMut`](pool::PoolsMut) |
//! | Abilities and daily rewards | [`cooldown`] | [`CooldownsMut`](cooldown::CooldownsMut) |
//! | Procs and combos | [`rule`] | [`Signal`](rule::Signal) |
//! | Damage, armor and shields | [`hit`] | [`Hits`](hit::Hits), [`HitLanded`](hit::HitLanded) |
//! | A fuse, a crafting timer or a nest | [`timer`] | [`Countdown`](timer::Countdown) |
//! | Classes, monsters and slow motion | [`actor`] | [`ActorKind`](actor::ActorKind), [`ActorCommandsExt`](actor::ActorCommandsExt) |
//! | Files, mods and definitions in Rust | [`definition`] | [`BuffsPlugin::load`], [`Definitions`](definition::Definitions) |
//! | Continue and New Game | [`save`] | [`SaveKey`](save::SaveKey), [`SaveFilePlugin`](save::SaveFilePlugin) |
//! | A pet and its owner, or a colony | [`link`] | [`Links`](link::Links) |
//! | A night away | [`offline`] | [`AwayReport`](offline::AwayReport) |
//! | Turns, rests and the order of systems | [`time`] | [`advance`](actor::ActorCommandsExt::advance), [`BuffSystems`](time::BuffSystems) |
//! | An undo, a preview or a forecast | [`checkpoint`] | [`Checkpoint`](checkpoint::Checkpoint), [`Trials`](checkpoint::Trials) |
//! | A look at a running game | [`inspect`] | [`ReadoutPlugin`] |
//!
//! The feature `ui` adds [widgets](manual::tools), `replicon` [multiplayer](manual::multiplayer), and `ggrs`
//! [rollback](manual::checkpoints#rollback).

// For the generators that the engine's tests share with the suite.
#[cfg(test)]
extern crate self as bevy_buffs;

pub mod actor;
mod app_ext;
pub mod checkpoint;
pub mod cooldown;
pub mod definition;
mod ecs;
pub mod effect;
mod engine;
mod error;
mod event;
mod format;
#[cfg(feature = "ggrs")]
pub mod ggrs;
pub mod hit;
pub mod inspect;
pub mod link;
#[cfg(any(doc, doctest))]
pub mod manual;
pub mod offline;
mod plugin;
pub mod pool;
#[cfg(feature = "replicon")]
pub mod replicon;
pub mod rule;
pub mod save;
mod sealed;
pub mod stat;
pub mod time;
pub mod timer;
#[cfg(feature = "ui")]
pub mod ui;

#[cfg(feature = "replicon")]
pub use self::replicon::{BuffsRepliconPlugin, Forward};
// Beside the plugin, the names that the manual uses and that the prelude leaves out.
pub use self::{
    actor::{LoopStopped, MissingDefinition, Unavailable},
    app_ext::BuffsAppExt,
    cooldown::LatestReset,
    definition::{
        DefinitionError, DefinitionFile, DefinitionSources, EffectDefinition, Formula,
        StatDefinition,
    },
    inspect::{Readout, ReadoutPlugin},
    offline::CountedUntil,
    plugin::BuffsPlugin,
    pool::PoolCause,
    rule::{RandomStream, WorkLimitReached},
    save::{Unclaimed, WriteMode},
    stat::CompiledFormula,
};

/// What most games need. It collides with nothing in Bevy's prelude.
pub mod prelude {
    pub use crate::{
        BuffsAppExt, BuffsPlugin,
        actor::{ActorCommandsExt, ActorKind, Combat, IsReady, OnWallClock, TimeScale},
        checkpoint::{Checkpoint, Trials},
        cooldown::{
            CooldownError, CooldownReady, Cooldowns, CooldownsMut, CooldownsRef, HeldCooldownUsed,
            Purchased, Quantity,
        },
        definition::{
            Adjust, DefinitionSet, Definitions, DefinitionsChanged, DefinitionsExt,
            DefinitionsRefused, EffectId, Modifier, Op, definitions_in_force, definitions_loaded,
        },
        effect::{
            Apply, Effect, EffectApplied, EffectCommandsExt, EffectEnded, EffectOf, EffectRefused,
            EffectTicked, Effects, EffectsRef, EndReason,
        },
        hit::{Hit, HitLanded, Hits},
        link::{LinkedBy, Links},
        offline::{ActorReady, AwayReport, OfflineDecay, ReturnReport, WallClock, WallTime},
        pool::{Economy, PoolChanged, PoolEmptied, PoolFilled, Pools, PoolsMut, Transfer},
        rule::{Emitted, RandomSeed, RuleFired, Signal},
        save::{
            KeepOnDespawn, Restore, SaveFilePlugin, SaveFileReport, SaveKey, SaveRequest,
            SaveSlots, SaveSlotsExt, Snapshot,
        },
        stat::{StatChanged, StatError, Stats},
        time::{BuffSystems, Offline, SkipTogetherExt, TimeSkipped},
        timer::{
            Countdown, CountdownFinished, DelayedAction, DelayedActionLateness, DelayedActionOf,
            PeriodicSpawner, SpawnDue, SpawnerPaused, Spawns,
        },
    };
}
