//! The arithmetic of spans, rates and periods, and the ways in which time passes.

mod cycle;
mod due_timer;
mod mode;
mod rate;
mod span;
mod systems;
mod text;
mod wide;

pub use cycle::ZeroPeriod;
pub(crate) use cycle::{Cycle, Period};
pub(crate) use due_timer::{DueTimer, TimerLength, charge_table};
pub use mode::Offline;
pub(crate) use mode::TimeMode;
pub(crate) use rate::{Carry, Rate};
pub(crate) use span::Span;
pub use systems::BuffSystems;
pub(crate) use text::duration_from_seconds;
pub use text::{ParseDurationError, parse_duration};
pub(crate) use wide::{div_rem, mul_div, round_digits};
