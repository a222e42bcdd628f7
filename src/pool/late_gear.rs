//! Gear is not saved, and a game may put it on again only when the actor is ready. What it adds to a
//! `max` must not be cut off the pool meanwhile.
//!
//! So if an actor comes back with less gear than it had, a pool whose `max` has fallen spends the absence
//! with the one that it was saved with. The value is then cut, and gets that back if `max` rises soon.

use bevy::prelude::*;

use super::{Pools, bind::pools_and_stats, state::PoolState};
use crate::{
    definition::{PoolAmount, Resize},
    stat::Stats,
    time::Span,
};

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
    Adds(PoolAmount),
    /// After it: what was cut off by `max`, and how long that can still come back.
    Cut {
        amount: PoolAmount,
        max: PoolAmount,
        left: Span,
    },
}

/// The `gear` of an actor's record.
pub(crate) fn capture_gear(actor: EntityRef) -> Option<u32> {
    let saved = actor.get::<Pools>().map(|pools| pools.set.saved_gear);
    let most = saved.unwrap_or_default().max(SavedGear::worn(actor.get()));
    (most != SavedGear::UNKNOWN).then_some(most.0)
}

/// Runs an absence as if the gear that is missing still raised each `max`.
pub(crate) fn with_saved_gear<T>(
    world: &mut World,
    actor: Entity,
    absence: impl FnOnce(&mut World) -> T,
) -> T {
    let mut is_missing = false;
    if let Some((mut pools, stats)) = pools_and_stats(world, actor) {
        let saved = std::mem::take(&mut pools.bypass_change_detection().set.saved_gear);
        is_missing = SavedGear::worn(stats) < saved;
    }
    let edit_each = |world: &mut World, edit: fn(&mut PoolState, Option<&Stats>)| {
        if is_missing && let Some((mut pools, stats)) = pools_and_stats(world, actor) {
            pools.edit(|pools| pools.set.states.iter_mut().for_each(|it| edit(it, stats)));
        }
    };
    edit_each(world, PoolState::assume_gear);
    let result = absence(world);
    edit_each(world, PoolState::await_gear);
    result
}

impl PoolState {
    fn assume_gear(&mut self, stats: Option<&Stats>) {
        self.follow(stats);
        if let Some((saved, max)) = self
            .committed_max
            .zip(self.max)
            .filter(|(saved, max)| saved > max)
        {
            self.late_gear = Some(Box::new(LateGear::Adds(saved - max)));
            self.follow(stats);
        }
    }

    fn await_gear(&mut self, stats: Option<&Stats>) {
        let before = self.status();
        if self.late_gear.take().is_none() {
            return;
        }
        self.follow(stats);
        // `Ratio` loses nothing to a lower `max`.
        let is_cut = (self.definition.as_ref()).is_some_and(|it| it.resize == Resize::Keep);
        if let (Some(before), Some(after), Some(max), true) =
            (before, self.status(), self.max, is_cut)
        {
            self.commit(&after, &after);
            let amount = before.value - after.value;
            self.late_gear = Some(Box::new(LateGear::Cut {
                amount,
                max,
                left: GRACE,
            }));
        }
    }

    /// The `max` to use where the formula gives this one.
    pub(super) fn max_with_late_gear(&mut self, new: PoolAmount) -> PoolAmount {
        match (self.late_gear.as_deref_mut(), &mut self.value) {
            (Some(LateGear::Adds(more)), _) => return new + *more,
            // What has been emptied since stays empty.
            (Some(LateGear::Cut { amount, max, .. }), Some(value)) if !value.is_zero() => {
                let back = (new - *max).min(*amount);
                (*value, *amount, *max) = (*value + back, *amount - back, *max + back);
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
