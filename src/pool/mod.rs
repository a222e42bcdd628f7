//! Amounts that fill and drain, such as health, mana and gold.
//!
//! [`Pools`] holds an actor's values, and [`PoolsMut`] changes them. Ticks, costs and rules do so from the
//! definitions. [Pools and kinds](crate::manual::pools) explains regeneration and levels.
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

mod bind;
mod component;
mod error;
mod events;
mod fast_pass;
mod late_gear;
mod levels;
mod log;
mod param;
mod record;
mod state;
mod status;
mod summing;
mod transfer;
mod walk;

pub(crate) use bind::bind_pools;
pub(crate) use component::LevelsDropped;
pub use component::Pools;
pub use error::PoolError;
pub(crate) use error::waiting;
pub use events::{PoolCause, PoolChanged, PoolEmptied, PoolFilled};
pub(crate) use late_gear::{capture_gear, with_saved_gear};
pub(crate) use log::announce_log;
pub use param::PoolsMut;
pub(crate) use param::{log_pool_mistake, report_direct_change};
pub(crate) use record::{capture_pools, has_started_pools, restore_pools};
pub(crate) use state::Ageing;
pub use status::PoolStatus;
pub(crate) use summing::TickFlow;
pub use transfer::Transfer;
pub(crate) use transfer::{Movement, PoolOperation, edit_pools};
pub(crate) use walk::PoolWalk;
