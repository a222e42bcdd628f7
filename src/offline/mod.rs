//! Time that is not played: the wall clock, the stamp on each actor, and ageing.

mod ageing;
mod clock;
mod counted;
mod decay;
mod late_frames;
mod reading;
mod report;
mod wall_actors;

pub(crate) use ageing::{AgeingState, age_actors, release_actors};
pub use clock::{WallClock, WallTime};
pub use counted::CountedUntil;
pub(crate) use counted::CountsTimeOnce;
pub use decay::OfflineDecay;
pub(crate) use decay::Stamp;
pub(crate) use late_frames::RecentAbsences;
pub(crate) use reading::ClockReader;
pub use report::{ActorReady, AwayReport};
