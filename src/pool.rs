//! Amounts that fill and drain, such as health, mana and gold.
//!
//! [`Pools`] holds an actor's values, and [`PoolsMut`] changes them. Ticks, costs and rules do so from the
//! definitions. [The manual](crate::manual::pools) explains regeneration and levels.
//!
//! ```
//! # use {bevy::prelude::*, bevy_buffs::prelude::*, std::time::Duration};
//! let definitions = r#"(
//!     pools: {"mana": (max: 100, regen: 5)},
//! )"#;
//! # let set = DefinitionSet::from_ron("sample", definitions)?;
//! # let mut app = App::new();
//! # app.add_plugins((MinimalPlugins, BuffsPlugin::default().define(set)));
//! # app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(Duration::ZERO));
//! # app.insert_resource(WallClock::manual(WallTime::from_unix(Duration::from_secs(1_800_000_000))));
//! let mut hero = app.world_mut().spawn(Pools::new(["mana"]));
//! hero.spend_pool("mana", 60.0)?;
//! let mana = hero.get::<Pools>().unwrap().get("mana")?;
//! assert_eq!(mana.time_until_full(), Some(Duration::from_secs(12)));
//! # Ok::<(), BevyError>(())
//! ```

pub use crate::{
    definition::ShortNumber,
    ecs::command::{Economy, PoolsMut},
    engine::pool::{Income, IncomePart, IncomeSource, PoolStatus, Pools, Transfer},
    error::PoolError,
    event::{PoolCause, PoolChanged, PoolEmptied, PoolFilled},
};
