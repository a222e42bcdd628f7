//! One cooldown of one actor.

use std::mem;

use crate::definition::{CooldownDefinition, CooldownId};
use crate::engine::{HasId, Inputs};
use crate::format::v1;
use crate::time::{Cycle, Moment, Rate, Span};

#[derive(Clone, Debug)]
pub(crate) struct Recharge {
    pub(super) id: CooldownId,
    /// Zero if it is full. The rest then means nothing.
    pub(super) spent: u32,
    /// The length of the current recharge.
    pub(super) total: Span,
    pub(super) cycle: Cycle,
    pub(super) timing: Timing,
    /// When `cycle` was as it is.
    pub(super) as_of: Moment,
    /// No later than its next charge.
    pub(super) due: Moment,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Timing {
    Runs,
    /// Only the wall clock ends it, though it may show zero.
    AtReset,
    /// A charge has just come back. The next recharge reads its `scale` at the end of the instant.
    AwaitsScale,
    /// For an absence.
    Frozen,
}

impl HasId for Recharge {
    type Id = CooldownId;

    #[inline]
    fn id(&self) -> CooldownId {
        self.id
    }
}

impl Recharge {
    pub(super) fn full(id: CooldownId, now: Moment) -> Self {
        Self {
            id,
            spent: 0,
            total: Span::ZERO,
            cycle: Cycle::new(Span::ZERO, Rate::ONE),
            timing: Timing::Runs,
            as_of: now,
            due: now,
        }
    }

    #[inline]
    fn runs(&self) -> bool {
        self.spent > 0 && self.timing == Timing::Runs
    }

    #[inline]
    pub(super) fn until_due(&self) -> Option<Span> {
        self.runs().then(|| self.cycle.until_due())?
    }

    /// Stops at zero. If it is there, returns the nanoseconds of its own time that were left over.
    #[inline]
    pub(super) fn pass_to(&mut self, now: Moment) -> Option<u128> {
        let span = now.since(mem::replace(&mut self.as_of, now));
        self.runs().then(|| self.cycle.run_down(span))?
    }

    /// Regains a charge for each time that its cycle came due, and returns how many. `next` is the
    /// length of the recharge that follows.
    pub(super) fn regain(&mut self, laps: u64, next: Span) -> u32 {
        let regained = u32::try_from(laps).unwrap_or(u32::MAX).min(self.spent);
        if regained > 0 {
            self.spent -= regained;
            self.total = next;
        }
        regained
    }

    /// Starts the next recharge, and lets the overrun pass in it. Returns how many charges that regains.
    pub(super) fn restart(&mut self, next: Span, overrun: u128) -> u32 {
        (self.total, self.cycle.left, self.timing) = (next, next, Timing::Runs);
        let laps = self.cycle.skip(overrun, next);
        self.regain(laps, next)
    }
}

impl From<Recharge> for v1::Recharge {
    fn from(live: Recharge) -> Self {
        Self {
            id: live.id,
            spent: live.spent,
            total: live.total,
            cycle: live.cycle.into(),
        }
    }
}

impl From<v1::Recharge> for Recharge {
    fn from(saved: v1::Recharge) -> Self {
        Self {
            spent: saved.spent,
            total: saved.total,
            cycle: saved.cycle.into(),
            ..Self::full(saved.id, Moment::default())
        }
    }
}

impl Inputs<'_> {
    #[inline]
    pub(super) fn max_charges(&self, of: &CooldownDefinition) -> u32 {
        of.charges_for(|variable| self.read(variable))
    }

    /// The length of a recharge that starts now.
    #[inline]
    pub(super) fn recharge_time(&self, of: &CooldownDefinition) -> Span {
        self.scaled(of.span(), of.scale.as_ref())
    }

    #[inline]
    pub(super) fn recharge_rate(&self, of: &CooldownDefinition) -> Rate {
        of.schedule
            .map_or_else(|| self.rate(of.rate.as_ref()), |_| Rate::ZERO)
    }
}
