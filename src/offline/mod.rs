//! Time that is not played: the wall clock, the stamp on each actor, and ageing.

mod ageing;
mod clock;
mod decay;
mod late_frames;
mod report;

pub(crate) use ageing::{AgeingState, age_actors, release_actors};
pub use clock::{WallClock, WallTime};
pub use decay::OfflineDecay;
pub(crate) use decay::Stamp;
pub(crate) use late_frames::RecentAbsences;
pub use report::{ActorReady, AwayReport};
