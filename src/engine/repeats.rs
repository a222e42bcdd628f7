//! Bounding the events of a long step. Past an allowance they are summed, and an instance is not told of
//! unless it outlasts the step. One that does not needs no entity, so the next one takes its id.

use std::num::NonZeroU32;

use bevy::ecs::entity::Entity;
use bevy::platform::hash::FixedHasher;
use indexmap::IndexMap;

use super::{outbox::Notice, timeline::Engine, walk::Walk};
use crate::definition::{EffectId, EmittedId, RuleId, round_significant};
use crate::event::{EffectApplied, EffectRepeated, Emitted, EventTime};

/// How many more events of their own the actors of a step may have together.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    applications: u32,
    emits: u32,
}

impl Default for Allowance {
    fn default() -> Self {
        Self {
            applications: 10_000,
            emits: 100_000,
        }
    }
}

impl Allowance {
    /// For each actor, beside its part of the rest.
    const OWN_APPLICATIONS: u32 = 16;

    /// Gives half away.
    pub(super) fn split(&mut self) -> Self {
        *self = Self {
            applications: self.applications / 2,
            emits: self.emits / 2,
        };
        *self
    }
}

fn take_one(left: &mut u32) -> bool {
    left.checked_sub(1).map(|rest| *left = rest).is_some()
}

/// What one actor has had past the allowance.
#[derive(Default)]
pub(super) struct Repeats {
    effects: IndexMap<EffectId, Repeated, FixedHasher>,
    /// The applications of living instances that have not been told of.
    untold: IndexMap<Entity, (EventTime, EffectApplied), FixedHasher>,
    /// The places of the sums in the outbox.
    emits: IndexMap<(EmittedId, RuleId, Option<Entity>, Option<Entity>), usize, FixedHasher>,
}

#[derive(Default)]
pub(super) struct Repeated {
    instances: u64,
    pub(super) reapplied: u64,
    pub(super) refused: u64,
    /// As an instance's `ticks_at`, for all that are not told of.
    pub(super) ticks_at: Option<NonZeroU32>,
}

impl Repeats {
    pub(super) fn of(&mut self, id: EffectId) -> &mut Repeated {
        self.effects.entry(id).or_default()
    }
}

impl Engine {
    /// A frame, a skip or a return may take many walks, which share one allowance.
    pub(crate) fn renew_allowance(&mut self) {
        self.allowance = Allowance::default();
    }
}

impl Walk<'_> {
    /// Whether an application gets events of its own.
    #[inline]
    pub(super) fn may_tell(&mut self) -> bool {
        if let Some(earlier) = self.engine.timeline.earlier_uses {
            return earlier == 0;
        }
        self.engine.timeline.length.is_none() || {
            self.step.told = self.step.told.saturating_add(1);
            self.step.told <= Allowance::OWN_APPLICATIONS
                || take_one(&mut self.engine.allowance.applications)
        }
    }

    pub(super) fn repeats(&mut self) -> &mut Repeats {
        self.lists.repeats.get_or_insert_default()
    }

    pub(super) fn withhold(&mut self, applied: EffectApplied) {
        let at = self.engine.timeline.event_time;
        self.repeats()
            .untold
            .insert(applied.instance, (at, applied));
    }

    pub(super) fn end_untold(&mut self, instance: Entity, id: EffectId) {
        let repeats = self.repeats();
        repeats.untold.swap_remove(&instance);
        repeats.of(id).instances += 1;
    }

    /// Whether an `Emit` or a hit gets an event of its own.
    #[inline]
    pub(super) fn may_emit(&mut self) -> bool {
        let timeline = &self.engine.timeline;
        timeline.earlier_uses.is_none()
            && (timeline.length.is_none() || take_one(&mut self.engine.allowance.emits))
    }

    pub(super) fn emit(&mut self, emitted: Emitted) {
        self.step.paid_out = true;
        if self.may_emit() {
            return self.tell(emitted);
        }
        let (key, next) = (
            (emitted.id, emitted.rule, emitted.source, emitted.other),
            self.engine.outbox.events.len(),
        );
        let place = *self.repeats().emits.entry(key).or_insert(next);
        match self.engine.outbox.events.get_mut(place) {
            Some((_, Notice::Emitted(sum))) => sum.count += 1,
            _ => self.tell(emitted),
        }
    }

    #[inline]
    pub(super) fn report_repeats(&mut self) {
        let Some(repeats) = self.lists.repeats.take() else {
            return;
        };
        let (entity, outbox) = (self.actor.id, &mut self.engine.outbox);
        repeats
            .untold
            .into_values()
            .for_each(|(at, applied)| outbox.tell(at, applied));
        for (
            id,
            Repeated {
                instances,
                reapplied,
                refused,
                ticks_at,
            },
        ) in repeats.effects
        {
            if let Some(ticked) = ticks_at.and_then(|at| outbox.ticks_at(at)) {
                ticked.amount = round_significant(ticked.amount);
            }
            if instances + reapplied + refused > 0 {
                outbox.tell(
                    EventTime::NOW,
                    EffectRepeated {
                        entity,
                        id,
                        instances,
                        reapplied,
                        refused,
                    },
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::rig::{Rig, time};
    use crate::event::{EffectApplied, EffectEnded, EffectRepeated, Emitted};

    #[test]
    fn past_the_allowance_events_are_summed_and_none_is_lost() {
        let mut rig = Rig::new(
            r#"(effects: {"e": (duration: 1, on: [(when: Expired, do: [Apply("e"), Emit("lap")])])})"#,
        );
        rig.apply("hero", "e");
        rig.take::<EffectApplied>();
        rig.away("120000.25");
        let (applied, ended) = (
            rig.take::<EffectApplied>().len() as u64,
            rig.take::<EffectEnded>().len() as u64,
        );
        let untold: u64 = rig
            .take::<EffectRepeated>()
            .iter()
            .map(|it| it.instances)
            .sum();
        assert_eq!(
            (applied, applied + untold, ended + untold),
            (10_017, 120_000, 120_000)
        );
        let laps = rig.take::<Emitted>();
        assert_eq!(
            (laps.len(), laps.iter().map(|it| it.count).sum::<u64>()),
            (100_001, 120_000)
        );
        assert_eq!(rig.remaining("hero", "e"), time("0.75"));
    }
}
