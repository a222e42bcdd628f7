//! Keeping the entities of instances true.

use bevy::prelude::*;

use super::{
    component::Effect,
    data::insert_data,
    list::EffectList,
    relationship::{EffectOf, Effects},
    removal::end_removed,
};
use crate::{
    ecs::{Simulated, inherit_from, is_alive},
    engine::InstanceNews,
    event::EndReason,
    time::Binding,
};

/// The copy of an instance that has no entity yet.
pub(crate) struct Started {
    pub(in crate::ecs) actor: Entity,
    pub(in crate::ecs) copy: Effect,
}

/// Writes the copies that there are, and adds the new ones to `started`. It runs no hook.
pub(crate) fn write_copies(
    world: &mut World,
    news: &mut Vec<InstanceNews>,
    started: &mut Vec<Started>,
    binding: &Binding,
) {
    for own in news.chunk_by(|a, b| a.actor == b.actor) {
        let ended = own
            .iter()
            .filter(|one| one.instance.is_ended())
            .map(|one| one.instance.entity);
        if ended.clone().next().is_some()
            && let Some(mut list) = world.get_mut::<Effects>(own[0].actor)
        {
            list.0.remove_each(ended);
        }
    }
    for InstanceNews {
        actor,
        instance,
        is_new,
    } in news.drain(..)
    {
        if is_new {
            let mut copy = Effect::new(instance);
            copy.bind(binding);
            started.push(Started { actor, copy });
        } else if let Some(copy) =
            world
                .get_mut(instance.entity)
                .map(Mut::into_inner)
                .or_else(|| {
                    let mut unspawned = started.iter_mut().map(|new| &mut new.copy);
                    unspawned.rfind(|copy| copy.0.entity == instance.entity)
                })
        {
            *copy.0 = instance;
            copy.bind(binding);
        }
    }
}

pub(crate) fn spawn_instance(world: &mut World, Started { actor, copy }: Started) {
    let (entity, is_ended) = (copy.0.entity, copy.is_ended());
    let Err(unspawned) = list_and_spawn(world, actor, copy) else {
        return;
    };
    // One of the game's hooks has despawned the actor, or this instance with its data alone.
    _ = world.spawn_empty_at(entity);
    _ = world.try_despawn(entity);
    if !is_ended {
        end_removed(
            world,
            actor,
            unspawned.0.ended(actor, EndReason::Removed),
            true,
        );
    }
}

fn list_and_spawn(world: &mut World, actor: Entity, copy: Effect) -> Result<(), Effect> {
    let entity = copy.0.entity;
    let Ok(mut owner) = world.get_entity_mut(actor) else {
        return Err(copy);
    };
    let listed = (!copy.is_ended()).then_some(entity);
    if let Some(mut list) = owner.get_mut::<Effects>() {
        list.0.entities.extend(listed);
    } else {
        let mut list = EffectList::from(Vec::from_iter(listed));
        list.binding = owner
            .get::<Simulated>()
            .map(|own| own.0.binding().share())
            .unwrap_or_default();
        if !owner.insert(Effects(list)).is_spawned() {
            return Err(copy);
        }
    }
    let Some(definition) = copy.definition_with_data().cloned() else {
        if let Ok(mut instance) = world.spawn_at(entity, (copy, EffectOf(actor))) {
            inherit_from(&mut instance, actor);
        }
        return Ok(());
    };
    if let Ok(mut instance) = world.spawn_empty_at(entity) {
        insert_data(&mut instance, Some(definition));
        if instance.is_spawned() && is_alive(instance.world(), actor) {
            inherit_from(instance.insert((copy, EffectOf(actor))), actor);
            return Ok(());
        }
    }
    Err(copy)
}
