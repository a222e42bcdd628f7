//! Sources, links, delayed actions and the game's values that name a key which no entity has at the moment.
//!
//! Each such key gets a stand-in: an id that no entity has, and that is saved as the key. When an entity gets
//! the key, it takes the stand-in's place.

use std::mem;

use bevy::{ecs::entity::EntityHashMap, platform::collections::HashMap, prelude::*};

use super::{
    Departures, KeyIndex, SaveKey, ValueKinds,
    action::{AwaitsKeys, follow_action_keys},
    value::{self, Holder},
};
use crate::{
    ecs::{
        AwaitedSources, Bridge, LeavingSources, QueryAll, interrupt,
        reaction::{after_work, deliver},
        sort_by_spawn_order, with_engine,
    },
    engine::effect::{LOST_SOURCE, stand_in},
    timer::DelayedActionOf,
};

#[derive(Resource, Default)]
pub(crate) struct StandIns {
    by_key: HashMap<SaveKey, Entity>,
    keys: EntityHashMap<SaveKey>,
    given: usize,
}

impl StandIns {
    pub(super) fn key(&self, stand_in: Entity) -> Option<&SaveKey> {
        self.keys.get(&stand_in)
    }

    fn of(&mut self, key: &SaveKey) -> Entity {
        *self.by_key.entry(key.clone()).or_insert_with(|| {
            let id = stand_in(self.given);
            self.given += 1;
            self.keys.insert(id, key.clone());
            id
        })
    }
}

/// The entity that has a key, or else its stand-in.
pub(super) fn find_key(world: &mut World, key: &SaveKey) -> Entity {
    let holder = world.resource::<KeyIndex>().get(key);
    holder.unwrap_or_else(|| world.resource_mut::<StandIns>().of(key))
}

/// Each actor that may name a key by another id than that of its holder, with that id.
fn take_references(world: &mut World, key: &SaveKey) -> Vec<(Entity, Entity)> {
    let mut all = world
        .resource_mut::<Departures>()
        .sources
        .remove(key)
        .unwrap_or_default();
    if let Some(&stand_in) = world.resource::<StandIns>().by_key.get(key) {
        let actors = world
            .resource_mut::<AwaitedSources>()
            .actors
            .remove(&stand_in);
        all.extend(actors.into_iter().flatten().map(|actor| (stand_in, actor)));
    }
    sort_by_spawn_order(world, &mut all, |&(_, actor)| actor);
    all
}

fn redirect(bridge: &mut Bridge, references: &[(Entity, Entity)], new: Entity) {
    for &(old, actor) in references {
        interrupt(bridge.world, actor);
        bridge.walk(actor, |walk| walk.replace_source(old, new));
    }
}

/// What ends with its source ends now.
fn lose(bridge: &mut Bridge, references: &[(Entity, Entity)], gone: Entity) {
    references
        .iter()
        .for_each(|&(_, actor)| _ = bridge.walk(actor, |walk| walk.lose_sources(&[gone])));
}

/// Gives effects their source back as soon as it is spawned. If it applies one of them again in that
/// frame, the two must count as from one source.
pub(super) fn return_source(bridge: &mut Bridge, key: &SaveKey) -> Option<()> {
    let source = bridge.world.resource::<KeyIndex>().get(key)?;
    let references = take_references(bridge.world, key);
    redirect(bridge, &references, source);
    Some(())
}

/// The key has been forgotten, so the next entity to have it is another source.
pub(super) fn stop_awaiting(world: &mut World, key: &SaveKey) {
    let references = take_references(world, key);
    let stand_ins = world.resource_mut::<StandIns>().into_inner();
    stand_ins
        .by_key
        .remove(key)
        .into_iter()
        .for_each(|id| _ = stand_ins.keys.remove(&id));
    references
        .iter()
        .for_each(|(old, _)| _ = world.resource_mut::<LeavingSources>().0.remove(old));
    after_work(world, move |world| {
        with_engine(world, |bridge| {
            redirect(bridge, &references, LOST_SOURCE);
            lose(bridge, &references, LOST_SOURCE);
            Some(())
        });
    });
    deliver(world);
}

/// Turns references to entities that have left into stand-ins, and those of keys that have been spawned into
/// their entities.
pub(crate) fn follow_keys(
    world: &mut World,
    mut actions: QueryAll<Entity, With<DelayedActionOf>>,
    mut awaiting: QueryAll<Entity, With<AwaitsKeys>>,
    mut awaiting_values: QueryAll<Entity, With<value::AwaitsKeys>>,
) {
    let has_new_keys = world.resource_mut::<KeyIndex>().take_has_new_keys();
    let has_departures = !world.resource::<Departures>().is_empty();
    if !has_new_keys && !has_departures && world.resource::<AwaitedSources>().new.is_empty() {
        return;
    }
    let mut holders = match has_departures && world.resource::<ValueKinds>().has_components() {
        true => Vec::from_iter(world.resource::<KeyIndex>().entities()),
        false => Vec::from_iter(awaiting_values.iter(world)),
    };
    sort_by_spawn_order(world, &mut holders, |&actor| actor);
    for holder in holders.into_iter().map(Holder::Actor).chain([Holder::Game]) {
        holder.follow_keys(world);
    }
    with_engine(world, |bridge| {
        let actions = match has_departures {
            true => Vec::from_iter(actions.iter(bridge.world)),
            false => Vec::from_iter(awaiting.iter(bridge.world)),
        };
        actions
            .into_iter()
            .for_each(|action| follow_action_keys(bridge.world, action));
        for (key, references) in mem::take(&mut *bridge.world.resource_mut::<Departures>()).sources
        {
            let new = find_key(bridge.world, &key);
            redirect(bridge, &references, new);
            if bridge.world.get_entity(new).is_err() {
                lose(bridge, &references, new);
            }
        }
        bridge.world.resource_mut::<LeavingSources>().0.clear();
        // A command that waited may have brought a stand-in after its key was spawned.
        for stand_in in mem::take(&mut bridge.world.resource_mut::<AwaitedSources>().new) {
            if let Some(key) = bridge.world.resource::<StandIns>().key(stand_in).cloned() {
                return_source(bridge, &key);
            }
        }
        Some(())
    });
}
