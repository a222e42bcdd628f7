//! When time passes, and in what ways.
//!
//! [`BuffSystems`] has the sets to order systems by. [`Offline`] is what an absence does to one thing, and
//! [`TimeSkipped`] tells of a rest or a turn. All time is counted in whole nanoseconds.
//!
//! ```
//! # use {bevy::prelude::*, bevy_buffs::prelude::*, std::time::Duration};
//! let definitions = r#"(
//!     effects: {"potion": (duration: "10m")},
//! )"#;
//! # let set = DefinitionSet::from_ron("sample", definitions)?;
//! # let mut app = App::new();
//! # app.add_plugins((MinimalPlugins, BuffsPlugin::default().define(set)));
//! # app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(Duration::ZERO));
//! # app.insert_resource(WallClock::manual(WallTime::from_unix(Duration::from_secs(1_800_000_000))));
//! let mut hero = app.world_mut().spawn_empty();
//! hero.apply_effect("potion")?;
//! let rest = hero.age(bevy_buffs::time::parse_duration("7m 30s")?)?;
//! assert_eq!(rest.changes[0].to_string(), "potion: 2m 30s left");
//! # Ok::<(), BevyError>(())
//! ```

mod clock;
mod cycle;
mod mode;
mod rate;
mod span;
mod systems;
mod tempo;
mod text;
mod wide;

pub(crate) use clock::{Binding, Clocked, Moment, charge_table};
pub use cycle::ZeroPeriod;
pub(crate) use cycle::{Cycle, Period};
pub use mode::Offline;
pub(crate) use mode::TimeMode;
pub(crate) use rate::{Carry, Rate};
pub(crate) use span::Span;
pub use systems::BuffSystems;
pub(crate) use tempo::{StepTime, Tempo};
pub(crate) use text::duration_from_seconds;
pub use text::{ParseDurationError, parse_duration};
pub(crate) use wide::{div_rem, round_digits};

pub use crate::{ecs::command::SkipTogetherExt, error::SkipError, event::TimeSkipped};
