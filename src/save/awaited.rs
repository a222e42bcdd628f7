//! Effects and delayed actions that name a key which no entity has at the moment.

use std::mem;

use bevy::{
    ecs::{entity::EntityHashSet, lifecycle::HookContext, world::DeferredWorld},
    platform::collections::HashMap,
    prelude::*,
};

use super::{
    Departures, KeyIndex, SaveKey,
    action::{AwaitedKeys, await_departed, find_awaited_keys},
};
use crate::{
    ecs::{Bridge, LeavingSources, QueryAll, reaction::deliver, report_gone, with_engine},
    effect::EffectOf,
    engine::effect::LOST_SOURCE,
    timer::DelayedActionOf,
};

/// On an effect: the key of its source.
#[derive(Component)]
#[component(immutable, on_insert = index, on_discard = unindex, clone_behavior = Ignore)]
pub(super) struct AwaitedSource(pub(super) SaveKey);

/// The effects that have each [`AwaitedSource`].
#[derive(Resource, Default)]
pub(crate) struct AwaitingEffects(HashMap<SaveKey, EntityHashSet>);

fn index(mut world: DeferredWorld, context: HookContext) {
    if let Some(key) = (world.get(context.entity)).map(|AwaitedSource(key)| key.clone()) {
        let mut awaiting = world.resource_mut::<AwaitingEffects>();
        awaiting.0.entry(key).or_default().insert(context.entity);
    }
}

fn unindex(mut world: DeferredWorld, context: HookContext) {
    if let Some(key) = (world.get(context.entity)).map(|AwaitedSource(key)| key.clone())
        && let Some(instances) = world.resource_mut::<AwaitingEffects>().0.get_mut(&key)
    {
        instances.remove(&context.entity);
    }
}

/// Gives effects their source back as soon as it is spawned. If it applies one of them again in that
/// frame, the two must count as from one source.
pub(super) fn return_source(bridge: &mut Bridge, key: &SaveKey) -> Option<()> {
    let source = bridge.world.resource::<KeyIndex>().get(key)?;
    let departed = bridge
        .world
        .resource_mut::<Departures>()
        .sources
        .remove(key);
    await_source(bridge, key, &departed.unwrap_or_default());
    for instance in bridge
        .world
        .resource_mut::<AwaitingEffects>()
        .0
        .remove(key)?
    {
        if let Some(actor) = bridge.world.get(instance).map(EffectOf::actor) {
            bridge.world.entity_mut(instance).remove::<AwaitedSource>();
            bridge.walk(actor, |walk| walk.regain_source(instance, source));
        }
    }
    Some(())
}

/// The key has been forgotten, so the next entity to have it is another source.
pub(super) fn stop_awaiting(world: &mut World, key: &SaveKey) {
    let departed = world.resource_mut::<Departures>().sources.remove(key);
    let awaiting = world.resource_mut::<AwaitingEffects>().0.remove(key);
    for instance in awaiting.into_iter().flatten() {
        world.entity_mut(instance).remove::<AwaitedSource>();
    }
    for (source, entity) in departed.into_iter().flatten() {
        world.resource_mut::<LeavingSources>().0.remove(&source);
        report_gone(world, source, entity);
    }
    deliver(world);
}

fn await_source(bridge: &mut Bridge, key: &SaveKey, departed: &[(Entity, Entity)]) {
    for &(source, actor) in departed {
        let instances = bridge
            .walk(actor, |walk| walk.await_source(source))
            .into_iter()
            .flatten();
        _ = bridge
            .world
            .try_insert_batch(instances.map(|instance| (instance, AwaitedSource(key.clone()))));
    }
}

/// Turns references to entities that have left into references to their keys, and points delayed
/// actions at the keys that have been spawned.
pub(crate) fn follow_keys(
    world: &mut World,
    mut actions: QueryAll<Entity, With<DelayedActionOf>>,
    mut awaiting: QueryAll<Entity, With<AwaitedKeys>>,
) {
    let departures = mem::take(&mut *world.resource_mut::<Departures>());
    if !world.resource_mut::<KeyIndex>().take_has_new_keys() && departures.is_empty() {
        return;
    }
    with_engine(world, |bridge| {
        if !departures.is_empty() {
            for action in Vec::from_iter(actions.iter(bridge.world)) {
                await_departed(bridge.world.entity_mut(action), &departures);
            }
        }
        for action in Vec::from_iter(awaiting.iter(bridge.world)) {
            find_awaited_keys(bridge.world.entity_mut(action));
        }
        for (key, departed) in &departures.sources {
            await_source(bridge, key, departed);
        }
        // What ends with a source that has not come straight back ends now.
        bridge.world.resource_mut::<LeavingSources>().0.clear();
        let mut checked = EntityHashSet::new();
        let actors = departures
            .sources
            .values()
            .flatten()
            .map(|&(_, actor)| actor);
        for actor in actors.filter(|&actor| checked.insert(actor)) {
            bridge.walk(actor, |walk| walk.lose_sources(&[LOST_SOURCE]));
        }
        Some(())
    });
}
