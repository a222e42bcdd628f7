//! The instant at which the time of some instances runs out.
//!
//! All of them tick before any ends. An end can let a suppressed instance act, which must not then
//! get a tick for time in which it was suppressed.

use bevy::prelude::*;
use smallvec::SmallVec;

use crate::{
    actor::Phase,
    definition::{Expiry, round_significant},
    effect::{
        Effect, EffectContext, EndReason,
        context::{Access, Instances},
        instance::state::EffectState,
    },
    time::{Span, TimeMode},
};

impl EffectContext<'_> {
    pub(crate) fn find_expiring(&mut self) {
        while self.walk.next_expiry() >= Some(self.step.before_end)
            && let Some((at, _, instance)) = self.walk.expiries.pop()
        {
            if self.world.get(instance).and_then(Effect::expiry) == Some(at)
                && self.walk.expiring.last() != Some(&instance)
            {
                self.walk.expiring.push(instance);
            }
        }
    }

    /// Counts the whole ticks of each expiring instance, and its partial one.
    pub(crate) fn tick_expiring(&mut self) {
        let (actor, mode) = (self.step.actor, self.step.mode);
        for index in 0..self.walk.expiring.len() {
            let instance = self.walk.expiring[index];
            let partial = self.edit(instance, Access::Quiet, |state| {
                let share = state.partial_share().filter(|_| !loses_one_stack(state))?;
                let mut ticked = state.ticked(actor, instance, 1)?;
                ticked.amount = round_significant(ticked.amount * share);
                (mode.emits_ticks(state.offline)).then_some((state.serial, ticked))
            });
            if let Some((serial, ticked)) = partial.flatten() {
                let at = self.step.event_time(Phase::PartialTicks);
                self.move_pools_once(at.with_serial(serial), &ticked);
                self.queue_ticked(instance, 1);
                self.gather_ticks(at.with_serial(serial), ticked);
            }
        }
    }

    pub(crate) fn expire(&mut self) {
        let loses_stack = |&instance: &Entity| self.state(instance).is_some_and(loses_one_stack);
        let (losing_stack, ending): (Instances, Instances) =
            self.walk.expiring.iter().copied().partition(loses_stack);
        self.walk.expiring.clear();
        for &instance in &losing_stack {
            self.edit(instance, Access::Change, |state| state.stacks -= 1);
            self.propagate(instance);
        }
        if ending.len() > 1 {
            self.count_effects_once();
        }
        // Who is acting, and so hears of an end, is decided when all have ended.
        let ends = ending
            .into_iter()
            .map(|it| self.end_unqueued(it, self.expired(), None));
        let ends = ends.filter(|after| after.follow_up.is_some() || after.owner.is_some());
        for after in SmallVec::<[_; 1]>::from_iter(ends) {
            self.queue_after_end(after);
        }
        // Last, so that they read their scale without what has ended.
        for instance in losing_stack {
            self.start_again(instance);
        }
    }

    fn start_again(&mut self, instance: Entity) {
        let duration = self.state(instance).and_then(|state| {
            let definition = state.definition()?;
            let unscaled = state.own_duration.or(definition.duration.span());
            Some(
                self.inputs(definition, state.captured())
                    .scaled(definition, unscaled),
            )
        });
        match duration {
            Some(Some(Span::ZERO)) | None => self.end(instance, self.expired()),
            Some(duration) => {
                _ = self.edit(instance, Access::Change, |state| state.restart(duration));
            }
        }
    }

    pub(crate) fn expired(&self) -> EndReason {
        match self.step.mode {
            TimeMode::Played | TimeMode::Advanced => EndReason::Expired,
            TimeMode::Aged | TimeMode::Away => EndReason::AgedOut,
        }
    }
}

fn loses_one_stack(state: &EffectState) -> bool {
    let definition = state.definition();
    state.stacks > 1 && definition.is_some_and(|found| found.expiry == Expiry::OneStack)
}
