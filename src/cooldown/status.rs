use std::time::Duration;

use crate::time::{Cycle, Span};

/// One cooldown of one actor, for a UI.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CooldownStatus {
    pub(super) cycle: Cycle,
    pub(super) total: Span,
    pub(super) charges: u32,
    pub(super) max_charges: u32,
}

impl CooldownStatus {
    /// The charges that are there to spend.
    pub fn charges(&self) -> u32 {
        self.charges
    }

    /// The charges when full.
    pub fn max_charges(&self) -> u32 {
        self.max_charges
    }

    /// The time until the next charge, before the rate. Zero when full.
    pub fn remaining(&self) -> Duration {
        self.cycle.left.into()
    }

    /// The time until the next charge at the current rate. `None` while the rate is 0.
    pub fn remaining_at_rate(&self) -> Option<Duration> {
        self.cycle.until_due().map(Duration::from)
    }

    /// The length of the current recharge, after the scale. Zero when full.
    pub fn duration(&self) -> Duration {
        self.total.into()
    }

    /// The share of the current recharge that is left, from 1 down to 0.
    pub fn fraction_remaining(&self) -> f32 {
        self.cycle.left.share_of(self.total) as f32
    }
}
