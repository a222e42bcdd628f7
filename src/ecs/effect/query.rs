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
