//! Time that is not played: the wall clock, the stamp on each actor, and the load-time stage.

mod clock;
mod decay;
mod late_frames;
mod report;
mod stage;

pub use clock::{WallClock, WallTime};
pub use decay::OfflineDecay;
pub(crate) use decay::Stamp;
pub(crate) use late_frames::RecentAbsences;
pub use report::{ActorReady, AwayReport};
pub(crate) use stage::{Stage, age_actors, welcome_actors};
