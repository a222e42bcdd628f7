//! Reading and editing one actor's effects at one instant of a step.
//!
//! Commands, frames and absences all edit effects through [`EffectContext`], so they obey the same
//! rules. An instance is brought up to the current instant only when it is edited.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    Effect, EffectWalk, Effects,
    instance::{list::EffectList, relationship::instances, state::EffectState},
};
use crate::{
    definition::{EffectFilter, Modifier, Readers},
    stat::{ModifierOwner, Stats},
    step::Step,
};

pub(super) type Instances = SmallVec<[Entity; 8]>;

pub(crate) struct EffectContext<'a> {
    pub(super) world: &'a mut World,
    pub(super) step: &'a mut Step,
    pub(super) walk: &'a mut EffectWalk,
}

/// Whether an edit trips change detection.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Quiet,
    Change,
}

/// An actor's living instances that may match a filter, oldest first.
#[inline]
pub(super) fn effects_of(
    world: &World,
    actor: Entity,
    filter: EffectFilter,
) -> impl DoubleEndedIterator<Item = (Entity, &Effect)> {
    let list = world.get::<Effects>(actor).map(|list| &list.0);
    EffectList::candidates_of(list, filter)
        .filter_map(|instance| Some((instance, world.get(instance)?)))
}

impl EffectContext<'_> {
    #[inline]
    pub(super) fn effects(
        &self,
        filter: EffectFilter,
    ) -> impl DoubleEndedIterator<Item = (Entity, &Effect)> {
        effects_of(self.world, self.step.actor, filter)
    }

    pub(super) fn all(&self) -> Instances {
        instances(self.world, self.step.actor).into()
    }

    pub(super) fn find(
        &self,
        filter: EffectFilter,
        wanted: impl Fn(&EffectState) -> bool,
    ) -> Instances {
        let found = self
            .effects(filter)
            .filter(|(_, effect)| wanted(&effect.state));
        found.map(|(instance, _)| instance).collect()
    }

    pub(super) fn state(&self, instance: Entity) -> Option<&EffectState> {
        Some(&self.world.get::<Effect>(instance)?.state)
    }

    /// Brings a living instance up to the current instant, and edits it there.
    #[inline(always)]
    pub(super) fn edit<R>(
        &mut self,
        instance: Entity,
        access: Access,
        change: impl FnOnce(&mut EffectState) -> R,
    ) -> Option<R> {
        let mut effect = (self.world.get_mut::<Effect>(instance)).filter(|e| !e.is_ended())?;
        if access == Access::Change {
            effect.set_changed();
            effect
                .state
                .definition()
                .into_iter()
                .for_each(|it| self.walk.note_change(it));
        }
        let effect = effect.bypass_change_detection();
        let expiry = effect.expiry();
        let (ticked, result) = effect.catch_up(self.step.before_end, |state, ticks| {
            let emitted = ticks.filter(|_| self.step.mode.emits_ticks(state.offline));
            let emitted = emitted.and_then(|ticks| ticks.event(state, self.step.actor, instance));
            (emitted, change(state))
        });
        if let Some(at) = effect.expiry().filter(|&at| Some(at) != expiry) {
            self.walk.schedule_expiry(at, effect.state.serial, instance);
        }
        if let Some((at, ticked)) = ticked {
            self.gather_ticks(at, ticked);
        }
        Some(result)
    }

    /// Makes the actor's stats and markers agree with an instance that has changed.
    pub(super) fn propagate(&mut self, instance: Entity) {
        let Some(state) = self.state(instance) else {
            return;
        };
        let Some(definition) = state.definition() else {
            return;
        };
        let has_tags = !definition.tags.is_empty();
        let modifying = (!definition.modifiers.is_empty()).then(|| {
            let acting = state.acting().is_some();
            (definition.clone(), acting, state.owner(instance))
        });
        self.walk.tags_changed |= has_tags;
        if let Some((definition, acting, owner)) = modifying {
            self.set_modifiers(
                instance,
                if acting { &definition.modifiers } else { &[] },
                owner,
            );
        }
    }

    /// Replaces an instance's modifiers. Returns whether the actor has `Stats`.
    pub(super) fn set_modifiers(
        &mut self,
        instance: Entity,
        modifiers: &[Modifier],
        owner: ModifierOwner,
    ) -> bool {
        let Some(mut stats) = self.world.get_mut::<Stats>(self.step.actor) else {
            return false;
        };
        stats.remove_effect_modifiers(instance);
        stats.add_effect_modifiers(modifiers, owner);
        stats.recompute();
        self.step.affects_other_kinds |= stats.has_changed_for(Readers::POOLS);
        if stats.take_changed_for(Readers::EFFECTS) {
            self.update_live_values();
        }
        true
    }
}
