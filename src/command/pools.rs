//! Changing what an actor's pools hold, and which it has.

use bevy::prelude::*;

use crate::{
    actor::{ActorEdited, Replica, submit},
    definition::PoolId,
    pool::{LevelsDropped, PoolError, PoolOperation, Pools, Transfer, bind_pools, edit_pools},
    timeline::{edit_effects, follow_pool_edits},
};

pub(super) fn change(
    world: &mut World,
    actor: Entity,
    id: PoolId,
    operation: PoolOperation,
    transfer: Transfer,
) -> Result<f64, PoolError> {
    let operate = |pools: Mut<Pools>| Pools::operate(pools, id, operation, transfer);
    let moved = edit_pools(world, actor, operate).ok_or(PoolError::NoPools)??;
    follow_pool_edits(world, actor);
    Ok(moved)
}

pub(super) fn add(world: &mut World, actor: Entity, id: PoolId) {
    if let Ok(mut entity) = world.get_entity_mut(actor) {
        entity.insert_if_new(Pools::default());
    }
    choose(world, actor, |pools| pools.add_own(id));
}

pub(super) fn remove(world: &mut World, actor: Entity, id: PoolId) {
    choose(world, actor, |pools| pools.remove_own(id));
}

fn choose(world: &mut World, entity: Entity, change: impl FnOnce(&mut Pools)) {
    if let Some(mut pools) = world.get_mut::<Pools>(entity) {
        change(&mut pools);
        bind_pools(world, entity);
        world.trigger(ActorEdited { entity });
    }
}

/// Removes the effects of levels whose pools are gone, unless new pools hold them.
pub(crate) fn remove_dropped_levels(
    dropped: On<LevelsDropped>,
    replicas: Query<(), With<Replica>>,
    mut commands: Commands,
) {
    if replicas.contains(dropped.entity) {
        return;
    }
    let effects = dropped.effects.clone();
    submit(&mut commands.entity(dropped.entity), move |world, actor| {
        for id in effects {
            if !world
                .get(actor)
                .is_some_and(|pools| Pools::level_effects(pools).any(|it| it == id))
            {
                edit_effects(world, actor, |context| _ = context.remove(id.into(), None));
            }
        }
    });
}
