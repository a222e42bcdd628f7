//! What new definitions change in an actor's instances, beyond their caches.
//!
//! An effect that has become permanent is so at once, since it must not run out in the absence. The
//! rest waits until the actor is ready, so that it starts when the player is back.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::instance::{Instance, LOST_SOURCE};
use crate::definition::{EffectDefinition, EffectId, Stacking};
use crate::engine::{Slot, Walk};
use crate::event::EndReason;
use crate::format::v3::Permanence;

impl Permanence {
    #[inline]
    pub(crate) fn of(definition: &EffectDefinition) -> Self {
        (definition.duration.span()).map_or(Self::Permanent, |_| Self::Timed)
    }
}

impl Instance {
    pub(super) fn follow_permanence(&mut self) {
        let Some(now) = self.definition().map(|it| Permanence::of(it)) else {
            return;
        };
        if (self.defined_as, now) == (Some(Permanence::Timed), Permanence::Permanent)
            && self.own_duration().is_none()
        {
            self.restart(None);
        }
        if !self.lacks_duration() {
            self.defined_as = Some(now);
        }
    }

    /// Whether it is permanent only because its definition was.
    fn lacks_duration(&self) -> bool {
        self.remaining.is_none()
            && self.defined_as == Some(Permanence::Permanent)
            && (self.definition()).is_some_and(|it| Permanence::of(it) == Permanence::Timed)
    }
}

/// An instance that its definition no longer has room for.
struct Surplus {
    slot: Slot,
    /// The instance that takes its stacks, unless the effect is `Separate`.
    heir: Option<Slot>,
}

impl Walk<'_> {
    pub(in crate::engine) fn is_behind_patch(&self) -> bool {
        self.actor
            .effects
            .alive()
            .any(|(_, instance)| instance.lacks_duration())
            || !self.surplus().is_empty()
    }

    pub(crate) fn follow_patch(&mut self) {
        for Surplus { slot, heir } in self.surplus() {
            let stacks = self.actor.effects[slot].stacks;
            self.end(slot, EndReason::Replaced, None);
            if let Some(heir) = heir {
                self.edit(heir, |instance| {
                    let sum = instance.stacks.saturating_add(stacks);
                    instance.stacks = instance
                        .definition()
                        .map_or(sum, |own| own.clamp_stacks(sum));
                });
                self.propagate(heir);
            }
        }
        for slot in self.actor.effects.slots_where(Instance::lacks_duration) {
            self.actor.effects[slot].set_own_duration(None);
            let each = self.duration_of(slot);
            self.edit(slot, |instance| {
                let is_per_stack = instance
                    .definition()
                    .is_some_and(|own| own.stacking() == Stacking::PerStack);
                instance.defined_as = Some(Permanence::Timed);
                instance.restart(
                    each.map(|each| each * if is_per_stack { instance.stacks } else { 1 }),
                );
            });
        }
    }

    /// Ends the instances of an effect that a kind may have given, and that would never run out.
    pub(crate) fn remove_passive(&mut self, id: EffectId) {
        self.end_where(EndReason::Removed, |instance| {
            instance.id() == id && instance.remaining.is_none() && instance.source.is_none()
        });
    }

    /// Of instances that share one place, those with the most time left stay.
    fn surplus(&self) -> Vec<Surplus> {
        let effects = &self.actor.effects;
        let rivals = effects.alive().filter_map(|(slot, instance)| {
            let definition = instance.definition()?;
            let room = if definition.is_separate() {
                definition.max_stacks()
            } else {
                1
            };
            // Lost sources may each have been another.
            let source = instance.source.filter(|_| definition.per_source);
            let left = instance.remaining_at(effects.now());
            let place = (
                definition.id(),
                source,
                room as usize,
                definition.is_separate(),
            );
            let rank = Reverse((left.is_none(), left, slot));
            (source != Some(LOST_SOURCE) && room < u32::MAX).then_some((place, rank, slot))
        });
        let mut rivals = SmallVec::<[_; 8]>::from_iter(rivals);
        rivals.sort_unstable();
        let mut surplus = Vec::new();
        for group in rivals.chunk_by(|a, b| a.0 == b.0) {
            let ((.., room, is_separate), _, first) = group[0];
            let heir = (!is_separate).then_some(first);
            surplus.extend(
                group
                    .iter()
                    .skip(room)
                    .map(|&(.., slot)| Surplus { slot, heir }),
            );
        }
        surplus.sort_by_key(|surplus| surplus.slot);
        surplus
    }
}
