//! One cooldown as the game reads it.

use std::time::Duration;

use super::set::Cooldowns;
use crate::definition::CooldownId;
use crate::engine::{Inputs, stat::Stats};
use crate::error::CooldownError;
use crate::time::{Cycle, Rate, Span};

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

impl Cooldowns {
    /// The charges and the remaining time of one cooldown, leaving aside those that it shares. `stats` are
    /// the actor's, which `charges` may read. [`CooldownsRef::status`](crate::cooldown::CooldownsRef::status) finds them.
    ///
    /// # Errors
    ///
    /// If the cooldown is not defined, or the definitions have not loaded.
    pub fn status(
        &self,
        id: impl Into<CooldownId>,
        stats: Option<&Stats>,
    ) -> Result<CooldownStatus, CooldownError> {
        let id = id.into();
        let definition = self.look_up(id)?;
        let max_charges = Inputs::of_stats(stats).max_charges(definition);
        let recharge = self.recharge(id);
        let full = Cycle::new(Span::ZERO, Rate::ONE);
        Ok(CooldownStatus {
            cycle: recharge.map_or(full, |recharge| self.cycle_now(recharge)),
            total: recharge.map_or(Span::ZERO, |recharge| recharge.total),
            charges: max_charges.saturating_sub(recharge.map_or(0, |recharge| recharge.spent)),
            max_charges,
        })
    }

    /// Every defined cooldown with its status, as written. Empty until the definitions have loaded.
    pub fn iter(
        &self,
        stats: Option<&Stats>,
    ) -> impl Iterator<Item = (CooldownId, CooldownStatus)> {
        let defined = self.0.definitions.iter().flat_map(|it| it.cooldowns());
        defined.filter_map(move |it| Some((it.id(), self.status(it.id(), stats).ok()?)))
    }
}
