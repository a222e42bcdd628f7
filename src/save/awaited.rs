//! Effects and delayed actions that name a key which no entity has at the moment.

use std::mem;

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use super::{
    SaveKey,
    action::{AwaitedKeys, await_departed, find_awaited_keys},
    index::KeyIndex,
    keep::Departures,
};
use crate::{
    actor::{LeavingSources, work},
    effect::{Bearer, EffectOf},
    timer::DelayedActionOf,
};

/// On an effect: the key of its source.
#[derive(Component)]
pub(crate) struct AwaitedSource(pub(super) SaveKey);

type Awaiting = Or<(With<AwaitedSource>, With<AwaitedKeys>)>;

/// Makes references to entities that have left into references to their keys, and references to
/// keys that have been spawned into references to their entities.
pub(crate) fn follow_keys(
    world: &mut World,
    actions: &mut QueryState<Entity, (With<DelayedActionOf>, Allow<Disabled>)>,
    awaiting: &mut QueryState<Entity, (Awaiting, Allow<Disabled>)>,
) {
    let departures = mem::take(&mut *world.resource_mut::<Departures>());
    if !world.resource_mut::<KeyIndex>().take_has_new_keys() && departures.is_empty() {
        return;
    }
    work(world, |world| {
        if !departures.is_empty() {
            for action in Vec::from_iter(actions.iter(world)) {
                await_departed(world, action, &departures);
            }
        }
        for (source, key, actor) in departures.influences() {
            for instance in Bearer::now(world, actor, |bearer| bearer.lose_source(source)) {
                world
                    .entity_mut(instance)
                    .insert(AwaitedSource(key.clone()));
            }
        }
        for entity in Vec::from_iter(awaiting.iter(world)) {
            find_source(world, entity);
            find_awaited_keys(world, entity);
        }
        // What ends with a source that has not come straight back ends now.
        world.resource_mut::<LeavingSources>().0.clear();
        for (.., actor) in departures.influences() {
            Bearer::now(world, actor, Bearer::link_sources);
        }
    });
}

fn find_source(world: &mut World, instance: Entity) {
    if let Some(AwaitedSource(key)) = world.get(instance)
        && let Some(source) = world.resource::<KeyIndex>().get(key)
        && let Some(actor) = world.get(instance).map(EffectOf::actor)
    {
        world.entity_mut(instance).remove::<AwaitedSource>();
        Bearer::now(world, actor, |bearer| {
            bearer.regain_source(instance, source);
        });
    }
}
