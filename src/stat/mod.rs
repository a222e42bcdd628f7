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

mod breakdown;
mod changed;
mod component;
mod error;
mod formula;
mod gear;
mod read;
mod rebuild;

pub use breakdown::{Breakdown, Contribution, StatInput};
pub use changed::StatChanged;
pub(crate) use changed::collect_changes;
pub use component::Stats;
pub use error::StatError;
pub use formula::CompiledFormula;
pub(crate) use gear::{check_gear_source, check_gear_sources};
pub(crate) use read::{CapturedStats, factor, live_value, stat_value};
pub(crate) use rebuild::{StatsInserted, follow_kind, rebuild_stats};

pub(crate) use crate::engine::stat::ModifierOwner;
pub use crate::engine::stat::Origin;
