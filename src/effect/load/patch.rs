//! What new definitions change in an actor's instances, beyond their caches.
//!
//! An effect that has become permanent is so at once, since it must not run out in the absence. The
//! rest waits until the actor is ready, so that it starts when the player is back.

use std::cmp::Reverse;

use bevy::prelude::*;

use crate::{
    definition::{EffectDefinition, EffectFilter, EffectId, Stacking},
    effect::{
        EffectContext, EndReason, LOST_SOURCE,
        context::{Access, Instances},
        instance::state::EffectState,
    },
    format::v3::Permanence,
};

impl Permanence {
    #[inline]
    pub(crate) fn of(definition: &EffectDefinition) -> Self {
        (definition.duration.span()).map_or(Self::Permanent, |_| Self::Timed)
    }
}

impl EffectState {
    pub(super) fn follow_permanence(&mut self) {
        let Some(now) = self.definition().map(|it| Permanence::of(it)) else {
            return;
        };
        if (self.defined_as, now) == (Some(Permanence::Timed), Permanence::Permanent)
            && self.own_duration.is_none()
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
    instance: Entity,
    /// The instance that takes its stacks, unless the effect is `Separate`.
    heir: Option<Entity>,
}

impl EffectContext<'_> {
    pub(crate) fn is_behind_patch(&self) -> bool {
        !self.lacking_duration().is_empty() || !self.surplus().is_empty()
    }

    pub(crate) fn follow_patch(&mut self) {
        for Surplus { instance, heir } in self.surplus() {
            let stacks = self.state(instance).map_or(0, |state| state.stacks);
            self.end(instance, EndReason::Replaced);
            if let Some(heir) = heir {
                self.edit(heir, Access::Change, |state| {
                    let sum = state.stacks.saturating_add(stacks);
                    state.stacks = state.definition().map_or(sum, |it| it.clamp_stacks(sum));
                });
                self.propagate(heir);
            }
        }
        for instance in self.lacking_duration() {
            let duration = self.state(instance).and_then(|state| {
                let definition = state.definition()?;
                let inputs = self.inputs(definition, state.captured());
                let each = inputs.scaled(definition, definition.duration.span())?;
                Some(match definition.stacking() {
                    Stacking::PerStack => each * state.stacks,
                    _ => each,
                })
            });
            self.edit(instance, Access::Change, |state| {
                state.defined_as = Some(Permanence::Timed);
                state.restart(duration);
            });
        }
    }

    /// Ends the instances of an effect that a kind may have given, and that would never run out.
    pub(crate) fn remove_passive(&mut self, id: EffectId) {
        let is_passive =
            |it: &EffectState| it.id() == id && it.remaining.is_none() && it.source.is_none();
        for instance in self.find(EffectFilter::ANY, is_passive) {
            self.end(instance, EndReason::Removed);
        }
    }

    fn lacking_duration(&self) -> Instances {
        self.find(EffectFilter::ANY, EffectState::lacks_duration)
    }

    /// Of instances that share one place, those with the most time left stay.
    fn surplus(&self) -> Vec<Surplus> {
        let rivals = self
            .effects(EffectFilter::ANY)
            .filter_map(|(instance, effect)| {
                let definition = effect.definition()?;
                let room = match definition.stacking() {
                    Stacking::Separate => definition.max_stacks(),
                    _ => 1,
                };
                // Lost sources may each have been another.
                let source = effect.state.source.filter(|_| definition.per_source);
                let rank = (
                    effect.remaining().is_none(),
                    effect.remaining(),
                    effect.state.serial,
                );
                let place = (
                    definition.id(),
                    source,
                    room as usize,
                    definition.is_separate(),
                );
                (source != Some(LOST_SOURCE) && room < u32::MAX).then_some((
                    place,
                    Reverse(rank),
                    instance,
                ))
            });
        let mut rivals = Vec::from_iter(rivals);
        rivals.sort_unstable();
        let mut surplus = Vec::new();
        for group in rivals.chunk_by(|a, b| a.0 == b.0) {
            let ((.., room, is_separate), _, first) = group[0];
            let heir = (!is_separate).then_some(first);
            surplus.extend(
                (group.iter().skip(room)).map(|&(.., instance)| Surplus { instance, heir }),
            );
        }
        surplus.sort_by_key(|it| self.state(it.instance).map(|state| state.serial));
        surplus
    }
}
