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
    actor::{EventTime, LeavingSources, QueryAll, ReactionQueue, SourcesGone, work},
    effect::EffectOf,
    timeline::edit_effects,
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
pub(super) fn return_source(world: &mut World, key: SaveKey) {
    if world.resource::<ReactionQueue>().is_working() {
        let later = move |world: &mut World| return_source(world, key);
        return world
            .resource_mut::<ReactionQueue>()
            .run(EventTime::NOW, later);
    }
    let Some(source) = world.resource::<KeyIndex>().get(&key) else {
        return;
    };
    work(world, |world| {
        let departed = world.resource_mut::<Departures>().sources.remove(&key);
        await_source(world, &key, &departed.unwrap_or_default());
        let awaiting = world.resource_mut::<AwaitingEffects>().0.remove(&key);
        for instance in awaiting.into_iter().flatten() {
            if let Some(actor) = world.get(instance).map(EffectOf::actor) {
                world.entity_mut(instance).remove::<AwaitedSource>();
                edit_effects(world, actor, |context| {
                    context.regain_source(instance, source)
                });
            }
        }
    });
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
        let sources = [source].into_iter().collect();
        world.trigger(SourcesGone { entity, sources });
    }
    world.flush();
}

fn await_source(world: &mut World, key: &SaveKey, departed: &[(Entity, Entity)]) {
    for &(source, actor) in departed {
        for instance in edit_effects(world, actor, |context| context.lose_source(source)) {
            if let Ok(mut instance) = world.get_entity_mut(instance) {
                instance.insert(AwaitedSource(key.clone()));
            }
        }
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
    work(world, |world| {
        if !departures.is_empty() {
            for action in Vec::from_iter(actions.iter(world)) {
                await_departed(world, action, &departures);
            }
        }
        for action in Vec::from_iter(awaiting.iter(world)) {
            find_awaited_keys(world, action);
        }
        for (key, departed) in &departures.sources {
            await_source(world, key, departed);
        }
        // What ends with a source that has not come straight back ends now.
        world.resource_mut::<LeavingSources>().0.clear();
        let mut checked = EntityHashSet::new();
        let actors = departures
            .sources
            .values()
            .flatten()
            .map(|&(_, actor)| actor);
        for actor in actors.filter(|&actor| checked.insert(actor)) {
            edit_effects(world, actor, |context| context.check_sources());
        }
    });
}
