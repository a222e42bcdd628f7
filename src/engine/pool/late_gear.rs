//! Gear is not saved, and a game may put it on again only when the actor is ready. What it adds to a
//! `max` must not be cut off the pool meanwhile.
//!
//! So if an actor comes back with less gear than it had, a pool whose `max` has fallen spends the absence
//! with the one that it was saved with. The value is then cut, and gets that back if `max` rises soon.

use std::mem;

use super::{set::Pools, state::PoolState};
use crate::definition::{Amount, Resize};
use crate::engine::{Walk, stat::Stats};
use crate::time::Span;

/// How much of the actor's time the game has for putting the gear on.
const GRACE: Span = Span::from_nanos(1_000_000_000);

/// How many modifiers an actor's gear had at its save, until the actor has been aged.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SavedGear(u32);

impl SavedGear {
    const UNKNOWN: Self = Self(u32::MAX);

    pub(super) fn new(count: Option<u32>) -> Self {
        count.map_or(Self::UNKNOWN, Self)
    }

    fn worn(stats: Option<&Stats>) -> Self {
        Self(stats.map_or(0, |it| it.gear_count().now))
    }
}

#[derive(Clone, Debug)]
pub(super) enum LateGear {
    /// In the absence: what it adds to `max`.
    Adds(Amount),
    /// After it: what was cut off by `max`, and how long that can still come back.
    Cut {
        amount: Amount,
        max: Amount,
        left: Span,
    },
}

/// The `gear` of an actor's record.
pub(crate) fn gear_to_save(pools: Option<&Pools>, stats: Option<&Stats>) -> Option<u32> {
    let saved = pools.map(|pools| pools.0.saved_gear).unwrap_or_default();
    let most = saved.max(SavedGear::worn(stats));
    (most != SavedGear::UNKNOWN).then_some(most.0)
}

impl Walk<'_> {
    /// Starts an absence as if the gear that is missing still raised each `max`.
    pub(in crate::engine) fn assume_gear(&mut self) {
        let saved = self
            .actor
            .pools
            .as_mut()
            .map(|pools| mem::take(&mut pools.0.saved_gear));
        if saved > Some(SavedGear::worn(self.actor.stats.as_ref())) {
            self.edit_pools(PoolState::assume_gear);
        }
    }

    pub(in crate::engine) fn await_gear(&mut self) {
        let mut states = self
            .actor
            .pools
            .iter()
            .flat_map(|pools| pools.0.states.iter());
        if states.any(|state| matches!(state.late_gear.as_deref(), Some(LateGear::Adds(_)))) {
            self.edit_pools(PoolState::await_gear);
        }
    }
}

impl PoolState {
    fn assume_gear(&mut self, stats: Option<&Stats>) {
        self.follow(stats);
        if let Some((saved, max)) = self
            .committed_max
            .as_ref()
            .zip(self.max.as_ref())
            .filter(|(saved, max)| saved > max)
        {
            self.late_gear = Some(Box::new(LateGear::Adds(saved - max)));
            self.follow(stats);
        }
    }

    fn await_gear(&mut self, stats: Option<&Stats>) {
        let before = self.stored().map(|line| line.value);
        if self.late_gear.take().is_none() {
            return;
        }
        self.follow(stats);
        // The others get back by themselves what a lower `max` takes.
        let is_cut = (self.definition.as_ref()).is_some_and(|it| it.resize == Resize::Keep);
        if let (Some(before), Some(after), Some(max), true) = (
            before,
            self.stored().map(|line| line.value),
            self.max.clone(),
            is_cut,
        ) {
            self.commit_shown();
            let amount = &before - &after;
            self.late_gear = Some(Box::new(LateGear::Cut {
                amount,
                max,
                left: GRACE,
            }));
        }
    }

    /// The `max` to use where the formula gives this one.
    pub(super) fn max_with_late_gear(&mut self, new: Amount) -> Amount {
        match (self.late_gear.as_deref_mut(), &mut self.value) {
            (Some(LateGear::Adds(more)), _) => return &new + more,
            // What has been emptied since stays empty.
            (Some(LateGear::Cut { amount, max, .. }), Some(value)) if !value.is_zero() => {
                let back = (&new - max).min(amount.clone());
                (*value, *amount, *max) = (&*value + &back, &*amount - &back, &*max + &back);
            }
            _ => {}
        }
        new
    }

    pub(super) fn pass_grace(&mut self, span: Span) {
        self.late_gear.take_if(|late| match &mut **late {
            LateGear::Adds(_) => false,
            LateGear::Cut { left, .. } => {
                *left = *left - span;
                left.is_zero()
            }
        });
    }
}
