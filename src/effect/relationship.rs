use bevy::{ecs::relationship::RelationshipTarget, prelude::*};
use serde::{Deserialize, Serialize};

use super::reap::end_on_removal;

/// On an [`Effect`](crate::Effect)'s entity: the actor that has it.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[relationship(relationship_target = Effects)]
#[component(on_remove = end_on_removal)]
#[reflect(opaque, Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
pub struct EffectOf(#[entities] pub(crate) Entity);

impl EffectOf {
    /// The actor.
    pub fn actor(&self) -> Entity {
        self.0
    }
}

/// On an actor: the entities of its effects, oldest first. They are despawned with it.
///
/// As with Bevy's `Children`, an actor without effects does not have this component.
#[derive(
    Component, Clone, Debug, Default, PartialEq, Eq, Deref, Reflect, Serialize, Deserialize,
)]
#[relationship_target(relationship = EffectOf, linked_spawn)]
#[reflect(opaque, Component, Clone, Debug, Default, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
pub struct Effects(Vec<Entity>);

impl<'a> IntoIterator for &'a Effects {
    type Item = &'a Entity;
    type IntoIter = std::slice::Iter<'a, Entity>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

pub(super) fn instances(world: &World, actor: Entity) -> &[Entity] {
    world
        .get::<Effects>(actor)
        .map_or(&[], |effects| &effects.0)
}

/// Takes an ended instance off the list ahead of its reaping, so that the list is only the living.
pub(super) fn detach(world: &mut World, actor: Entity, instance: Entity) {
    if let Some(mut effects) = world.get_mut::<Effects>(actor)
        && let Some(at) = effects.0.iter().position(|&other| other == instance)
    {
        effects.collection_mut_risky().remove(at);
    }
}
