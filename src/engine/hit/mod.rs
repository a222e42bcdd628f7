//! Hits: damage or healing on its way from one actor to another.

mod flight;
mod report;
mod request;

pub(super) use flight::Flight;
pub(super) use report::HitSums;
pub use request::Hit;
