//! The relationship between an actor and its effects. It is written out, not derived: Bevy's own
//! hooks go through commands, and move the actor to another table with its first and last effect.

use std::{ops::Deref, slice};

use bevy::{
    ecs::{
        entity::{ComponentCloneCtx, SourceComponent},
        lifecycle::HookContext,
        relationship::{Relationship, clone_relationship_target},
        world::DeferredWorld,
    },
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::{
    component::Effect, list::EffectList, removal::handle_removal_or_move, unbound::note_if_complete,
};
use crate::ecs::Simulated;

/// On an [`Effect`]'s entity: the actor that has it.
///
/// Removing it ends the effect. Replacing it is refused: apply the effect to the other actor instead.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[component(immutable, on_insert = push_instance, on_discard = handle_removal_or_move)]
#[reflect(opaque, Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
pub struct EffectOf(#[entities] pub(crate) Entity);

impl EffectOf {
    /// The actor.
    pub fn actor(&self) -> Entity {
        self.0
    }
}

/// On an actor: the entities of its living effects, oldest first. They are despawned with it.
///
/// An actor gets it with its [`Stats`](crate::stat::Stats) or its first effect, and keeps it when empty.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[component(
    on_discard = <Self as RelationshipTarget>::on_discard,
    on_despawn = <Self as RelationshipTarget>::on_despawn,
    clone_behavior = Custom(clone_effects)
)]
#[reflect(opaque, Component, Clone, Debug, Default, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[require(Simulated)]
pub struct Effects(#[entities] pub(crate) EffectList);

impl Deref for Effects {
    type Target = [Entity];

    #[inline]
    fn deref(&self) -> &[Entity] {
        self.0.as_slice()
    }
}

impl<'a> IntoIterator for &'a Effects {
    type Item = &'a Entity;
    type IntoIter = slice::Iter<'a, Entity>;

    fn into_iter(self) -> Self::IntoIter {
        self.deref().iter()
    }
}

impl Relationship for EffectOf {
    type RelationshipTarget = Effects;

    fn get(&self) -> Entity {
        self.0
    }

    fn from(actor: Entity) -> Self {
        Self(actor)
    }

    fn set_risky(&mut self, actor: Entity) {
        self.0 = actor;
    }
}

impl RelationshipTarget for Effects {
    const LINKED_SPAWN: bool = true;
    type Relationship = EffectOf;
    type Collection = EffectList;

    fn collection(&self) -> &EffectList {
        &self.0
    }

    fn collection_mut_risky(&mut self) -> &mut EffectList {
        &mut self.0
    }

    fn from_collection_risky(list: EffectList) -> Self {
        Self(list)
    }
}

/// The plugin has listed its own instances already.
fn push_instance(mut world: DeferredWorld, context: HookContext) {
    if !world.get(context.entity).is_some_and(Effect::is_bound) {
        note_if_complete(&mut world, context.entity);
        <EffectOf as Relationship>::on_insert(world, context);
    }
}

fn clone_effects(source: &SourceComponent, context: &mut ComponentCloneCtx) {
    if let Some(effects) = source.read::<Effects>() {
        let mut cloned = Effects::default();
        clone_relationship_target(effects, &mut cloned, context);
        context.write_target_component(cloned);
    }
}

pub(crate) fn instances(world: &World, actor: Entity) -> &[Entity] {
    world.get::<Effects>(actor).map_or(&[], |effects| effects)
}
