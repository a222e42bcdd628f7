//! Time in which the game is closed or suspended.
//!
//! An actor with [`OfflineDecay`] is stamped by the [`WallClock`] in each frame, and is aged by the time since
//! when it runs again. An [`AwayReport`] says what that did. [Offline time](crate::manual::offline_time) has the
//! policies, and their reasons.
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
//! let hero = app.world_mut().spawn(OfflineDecay::default()).id();
//! app.update();
//! app.world_mut().entity_mut(hero).apply_effect("potion")?;
//!
//! app.world_mut().resource_mut::<WallClock>().advance(Duration::from_mins(6));
//! app.update();
//! let report = app.world().get::<AwayReport>(hero).unwrap();
//! assert_eq!(report.changes[0].to_string(), "potion: 4m left");
//! # Ok::<(), BevyError>(())
//! ```

mod ageing;
mod clock;
mod counted;
mod decay;
mod late_frames;
mod reading;
mod report;
mod returning;
mod wall_actors;

pub(crate) use ageing::{MOST_FRAMES_WAITED, age_actors};
pub use clock::{WallClock, WallTime};
pub use counted::CountedUntil;
pub(crate) use counted::CountsTimeOnce;
pub use decay::OfflineDecay;
pub(crate) use decay::{Provenance, Stamp};
pub(crate) use late_frames::RecentAbsences;
pub(crate) use reading::ClockReader;
pub use report::{ActorReady, AwayReport, ReturnReport};
pub(crate) use returning::{Returns, release_actors};

pub use crate::{
    ecs::CatchUp,
    event::{Outcome, Payout, PoolReport, TimeChange, Timed},
};
