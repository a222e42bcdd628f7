//! Ending effects, and what their expiry sets off.

use std::cmp::Reverse;

use bevy::prelude::*;

use crate::{
    actor::Phase,
    definition::{EffectFilter, Expiry},
    effect::{
        Apply, Effect, EffectContext, EndReason,
        context::{Access, Instances},
        instance::{
            relationship::{detach, instances},
            state::EffectState,
        },
        reap,
    },
    time::{Offline, Span, TimeMode},
};

impl EffectContext<'_> {
    /// Notes every instance whose time runs out within the step.
    pub(crate) fn schedule_expiries(&mut self) {
        for &instance in instances(self.world, self.actor) {
            if let Some(effect) = self.world.get::<Effect>(instance)
                && let Some(at) = effect.expiry()
            {
                (self.expiries).push((at, Reverse(effect.state.serial), instance));
            }
        }
    }

    /// The next instant at which something may expire, as the time from it to the end of the step.
    pub(crate) fn next_expiry(&self) -> Option<Span> {
        self.expiries.peek().map(|&(at, ..)| at)
    }

    /// Moves to an instant and does all that is due there: ticks, then ends, then follow-ups.
    pub(crate) fn resolve(&mut self, before_end: Span) {
        self.before_end = before_end;
        loop {
            if self.next_expiry() >= Some(before_end) {
                self.expire_together();
            } else if let Some(follow_up) = self.follow_ups.pop_front() {
                // A refusal has been announced, and there is no caller to hand it to.
                _ = self.apply(follow_up);
            } else {
                return;
            }
        }
    }

    fn expire_together(&mut self) {
        let (mut ending, mut losing_stack) = (Instances::new(), Instances::new());
        let mut last = None;
        while self.next_expiry() >= Some(self.before_end)
            && let Some((at, _, instance)) = self.expiries.pop()
        {
            let Some(effect) = self.world.get::<Effect>(instance) else {
                continue;
            };
            if effect.expiry() != Some(at) || last.replace(instance) == Some(instance) {
                continue;
            }
            if loses_one_stack(&effect.state) {
                losing_stack.push(instance);
            } else {
                ending.push(instance);
            }
        }
        // Before any end, which could wake a suppressed instance for a tick that it never earned.
        for &instance in &ending {
            self.last_ticks(instance);
        }
        for &instance in &losing_stack {
            self.edit(instance, Access::Change, |state| state.stacks -= 1);
            self.propagate(instance);
        }
        for instance in ending {
            self.end(instance, self.expired());
        }
        for instance in losing_stack {
            self.start_again(instance);
        }
    }

    fn last_ticks(&mut self, instance: Entity) {
        let (actor, mode) = (self.actor, self.mode);
        let partial = self.edit(instance, Access::Quiet, |state| {
            let share = state.partial_share()?;
            let mut ticked = state.ticked(actor, instance, 1)?;
            ticked.amount *= share;
            mode.emits_ticks(state.offline()).then_some(ticked)
        });
        if let Some(ticked) = partial.flatten() {
            self.gather(self.event_time(Phase::Tick), ticked);
        }
    }

    fn start_again(&mut self, instance: Entity) {
        let duration = self.state(instance).and_then(|state| {
            let definition = state.definition.as_ref()?;
            let unscaled = state.own_duration.or(definition.duration.span());
            Some(self.scaled(unscaled, definition.scale))
        });
        match duration {
            Some(Some(Span::ZERO)) | None => self.end(instance, self.expired()),
            Some(duration) => {
                _ = self.edit(instance, Access::Change, |state| state.restart(duration));
            }
        }
    }

    pub(crate) fn expired(&self) -> EndReason {
        match self.mode {
            TimeMode::Played | TimeMode::Advanced => EndReason::Expired,
            TimeMode::Aged | TimeMode::Away => EndReason::AgedOut,
        }
    }

    /// Marks an instance as ended. It stops acting at once, and the reaper does the rest.
    pub(crate) fn end(&mut self, instance: Entity, reason: EndReason) {
        let (actor, expired) = (self.actor, reason == self.expired());
        let mut runs_away = false;
        let ended = self.edit(instance, Access::Change, |state| {
            runs_away = state.offline() == Offline::Run;
            let acting = state.acting();
            let led = acting.is_some_and(|definition| definition.exclusive.is_some());
            let shows = acting.is_some_and(|d| !d.modifiers.is_empty() || !d.tags.is_empty());
            let then = state.definition.as_ref().and_then(|found| found.then);
            let follow_up = then.filter(|_| expired).map(|id| {
                let apply = Apply::new(id).source(state.source);
                apply.magnitude(state.magnitude)
            });
            let is_new = state.total.is_some_and(Span::is_zero);
            // One that ends as it starts must not be heard of before its own application.
            let turn = if expired && !is_new {
                Phase::END
            } else {
                Phase::After
            };
            (
                led,
                shows,
                follow_up,
                turn,
                state.end(actor, instance, reason),
            )
        });
        let Some((led, shows, follow_up, turn, event)) = ended else {
            return;
        };
        self.paid_out |= expired && runs_away;
        detach(self.world, actor, instance);
        self.send_ticks(instance);
        let moment = self.event_time(turn);
        reap(&mut self.world.resource_mut(), moment, [event]);
        self.follow_ups.extend(follow_up);
        if shows {
            self.propagate(instance);
        }
        if led {
            self.update_suppression();
        }
    }

    /// Ends each instance that is wanted, and returns how many there were.
    pub(crate) fn end_where(
        &mut self,
        reason: EndReason,
        wanted: impl Fn(&EffectState) -> bool,
    ) -> usize {
        let found = self.find(EffectFilter::ANY, wanted);
        found
            .iter()
            .for_each(|&instance| self.end(instance, reason));
        found.len()
    }

    /// Makes way for a snapshot's effects.
    pub(crate) fn replace_all(&mut self) {
        self.end_where(EndReason::Replaced, |_| true);
    }
}

fn loses_one_stack(state: &EffectState) -> bool {
    let definition = state.definition.as_ref();
    state.stacks > 1 && definition.is_some_and(|found| found.expiry == Expiry::OneStack)
}
