//! Procs and combos: when this happens, do that.
//!
//! [Rules](crate::manual::rules) are written on effects. The game sends them a [`Signal`], and hears from them
//! through [`Emitted`]. Each actor rolls its chances from a [`RandomStream`] of its own.
//!
//! ```
//! # use {bevy::prelude::*, bevy_buffs::prelude::*, std::time::Duration};
//! let definitions = r#"(
//!     pools: {"gold": ()},
//!     effects: {"greed": (duration: 60, on: [(when: Signal("hit"), do: [Gain("gold", "signal.amount / 10")])])},
//! )"#;
//! # let set = DefinitionSet::from_ron("sample", definitions)?;
//! # let mut app = App::new();
//! # app.add_plugins((MinimalPlugins, BuffsPlugin::default().define(set)));
//! # app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(Duration::ZERO));
//! # app.insert_resource(WallClock::manual(WallTime::from_unix(Duration::from_secs(1_800_000_000))));
//! let mut thief = app.world_mut().spawn(Pools::new(["gold"]));
//! thief.apply_effect("greed")?;
//! thief.signal(Signal::new("hit").amount(40.0))?;
//! assert_eq!(thief.get::<Pools>().unwrap().get("gold")?.value(), 4.0);
//! # Ok::<(), BevyError>(())
//! ```

pub use crate::{
    ecs::RandomSeed,
    engine::rule::{RandomStream, Signal},
    error::SignalError,
    event::{EffectRepeated, Emitted, RuleFired, WorkCause, WorkLimitReached},
};
