//! Numbers that effects and gear modify.
//!
//! [`Stats`] gives an actor every stat that is defined. A [`Breakdown`] explains a value for a tooltip, and a
//! [`CompiledFormula`] reads stats in the game's own code.
//!
//! ```
//! # use {bevy::prelude::*, bevy_buffs::prelude::*, std::time::Duration};
//! let definitions = r#"(
//!     stats: {"strength": (base: 20), "carry": (formula: "3 * strength")},
//! )"#;
//! # let set = DefinitionSet::from_ron("sample", definitions)?;
//! # let mut app = App::new();
//! # app.add_plugins((MinimalPlugins, BuffsPlugin::default().define(set)));
//! # app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(Duration::ZERO));
//! # app.insert_resource(WallClock::manual(WallTime::from_unix(Duration::from_secs(1_800_000_000))));
//! let belt = app.world_mut().spawn_empty().id();
//! let mut hero = app.world_mut().spawn(Stats::default());
//! hero.add_modifier(belt, Modifier::new("strength", Op::PercentAdd(0.5)));
//! assert_eq!(hero.get::<Stats>().unwrap().get("carry")?, 90.0);
//! # Ok::<(), BevyError>(())
//! ```

pub use crate::{
    engine::stat::{Breakdown, CompiledFormula, Contribution, Origin, StatInput, Stats},
    error::StatError,
    event::StatChanged,
};
