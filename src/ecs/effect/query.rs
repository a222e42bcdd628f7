//! The system param that reads effects.

use std::{cmp::Reverse, time::Duration};

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};

use super::{component::Effect, relationship::Effects};
use crate::{
    definition::{EffectId, Tag},
    ecs::IdChecker,
    engine::effect::EffectSelector,
};

/// Asks about the effects of any actor. A misspelt id or tag is logged once.
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::prelude::*};
/// # #[derive(Component)] struct Player;
/// fn report(effects: EffectsRef, hero: Single<Entity, With<Player>>) {
///     if let Some(potion) = effects.get(*hero, "potion") {
///         info!("{:?} left", potion.remaining());
///     }
/// }
/// ```
#[derive(SystemParam)]
pub struct EffectsRef<'w, 's> {
    actors: Query<'w, 's, &'static Effects, Allow<Disabled>>,
    effects: Query<'w, 's, &'static Effect, Allow<Disabled>>,
    id_checker: IdChecker<'w>,
}

impl EffectsRef<'_, '_> {
    /// The members of an `exclusive` group with `queue`, in the order in which they will be done. Each has the time until
    /// then at today's rates, or `None` if it or one before it never ends.
    pub fn queue(&self, actor: Entity, group: impl Into<Tag>) -> Vec<(&Effect, Option<Duration>)> {
        let group = Some(group.into());
        let members = self.iter(actor).filter(|(_, effect)| {
            effect
                .definition()
                .is_some_and(|own| own.exclusive_group() == group)
        });
        let mut members = Vec::from_iter(members.map(|(_, effect)| effect));
        members.sort_by_key(|effect| {
            Reverse((
                effect.is_acting(),
                effect.definition().and_then(|own| own.exclusive_rank()),
            ))
        });
        let mut total = Some(Duration::ZERO);
        let timed = members.into_iter().map(|effect| {
            total = total
                .zip(effect.0.time_needed(effect.0.now()))
                .map(|(before, own)| before.saturating_add(own.into()));
            (effect, total)
        });
        timed.collect()
    }

    /// The actor's effects with their entities, oldest first, suppressed ones included.
    pub fn iter(&self, actor: Entity) -> impl DoubleEndedIterator<Item = (Entity, &Effect)> {
        let instances = self.actors.get(actor).into_iter().flatten();
        instances.filter_map(|&instance| Some((instance, self.effects.get(instance).ok()?)))
    }

    /// The actor's oldest instance of an effect.
    pub fn get(&self, actor: Entity, id: impl Into<EffectId>) -> Option<&Effect> {
        self.find(actor, id.into()).map(|(_, effect)| effect)
    }

    /// The actor's oldest instance that a selector matches, with its entity.
    pub fn find(
        &self,
        actor: Entity,
        which: impl Into<EffectSelector>,
    ) -> Option<(Entity, &Effect)> {
        let which = which.into();
        let found =
            (self.iter(actor)).find(|&(instance, effect)| which.matches(instance, &effect.0));
        if let Some(id) = which.id().filter(|_| found.is_none()) {
            (self.id_checker).check(|all| all.effect(id).is_none().then(|| all.unknown_effect(id)));
        }
        found
    }

    /// Whether the actor has an effect, even a suppressed one.
    pub fn has_effect(&self, actor: Entity, id: impl Into<EffectId>) -> bool {
        self.get(actor, id).is_some()
    }

    /// Whether one of the actor's acting effects has a tag.
    pub fn has_tag(&self, actor: Entity, tag: impl Into<Tag>) -> bool {
        let tag = tag.into();
        self.id_checker.check(|all| all.unknown_tag(tag));
        self.iter(actor)
            .any(|(_, effect)| effect.is_acting() && effect.has_tag(tag))
    }
}

/// A run condition: some actor with the component `C` has this effect.
pub fn any_with_effect<C: Component>(
    id: impl Into<EffectId>,
) -> impl FnMut(Query<Entity, With<C>>, EffectsRef) -> bool + Clone {
    let id = id.into();
    move |actors, effects| actors.iter().any(|actor| effects.has_effect(actor, id))
}

/// A run condition: some actor with the component `C` has an acting effect with this tag.
pub fn any_with_tag<C: Component>(
    tag: impl Into<Tag>,
) -> impl FnMut(Query<Entity, With<C>>, EffectsRef) -> bool + Clone {
    let tag = tag.into();
    move |actors, effects| actors.iter().any(|actor| effects.has_tag(actor, tag))
}
