//! Capturing, restoring and resetting the registered values of one actor, or of the game.

use std::sync::Arc;

use bevy::{
    ecs::{change_detection::Tick, entity::EntityHashMap, world::DeferredWorld},
    prelude::*,
};

use super::kind::{Put, ValueKind, ValueKinds};
use crate::{
    actor::MissingDefinition,
    ecs::{is_alive, log_error_once, reaction::defer, report_missing},
    engine::effect::is_awaited,
    format::v3::ValueState,
    save::{
        KeyIndex, SaveError, SaveKey,
        awaited::find_key,
        capture::{Capture, key_of},
        record::ValueRecord,
    },
};

#[derive(Clone, Copy, PartialEq)]
pub(in crate::save) enum Holder {
    /// Its values are resources.
    Game,
    Actor(Entity),
}

/// What is known of a holder's values, beside themselves.
#[derive(Component, Clone, Default)]
#[component(clone_behavior = Ignore)]
struct Memory {
    /// Those that it had before any save was restored, by name. A new game goes back to them.
    first: Vec<(&'static str, Put)>,
    /// What could not be restored, with the text of the value that it had instead.
    carried: Vec<(ValueRecord, Option<String>)>,
    /// Relationships whose target has yet to be spawned.
    withheld: Vec<ValueRecord>,
}

#[derive(Resource, Default)]
pub(crate) struct GameMemory {
    memory: Option<Memory>,
    /// A change up to this is none of the game's.
    pub(in crate::save) restored_at: Tick,
}

/// On an actor with a value that has a stand-in.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(crate) struct AwaitsKeys;

/// What `Startup` has inserted is how a new game starts.
pub(crate) fn note_first_resources(world: &mut World) {
    if world.resource::<GameMemory>().memory.is_none() {
        Holder::Game.note_first_values(world);
    }
}

impl Holder {
    pub(super) fn actor(self) -> Option<Entity> {
        match self {
            Self::Game => None,
            Self::Actor(actor) => Some(actor),
        }
    }

    fn kinds(self, world: &World) -> Arc<Vec<ValueKind>> {
        world.resource::<ValueKinds>().of(self).clone()
    }

    fn memory(self, world: &World) -> Option<&Memory> {
        match self {
            Self::Game => world.resource::<GameMemory>().memory.as_ref(),
            Self::Actor(actor) => world.get(actor),
        }
    }

    fn remember(self, world: &mut World, memory: Memory) {
        let Self::Actor(actor) = self else {
            let restored_at = world.increment_change_tick();
            return world.insert_resource(GameMemory {
                memory: Some(memory),
                restored_at,
            });
        };
        if let Ok(mut actor) = world.get_entity_mut(actor)
            && (actor.contains::<Memory>()
                || memory.first.len() + memory.carried.len() + memory.withheld.len() > 0)
        {
            actor.insert(memory);
        }
    }

    pub(in crate::save) fn note_first_values(self, world: &mut World) {
        let copy = |kind: &ValueKind| {
            Some((
                kind.names[0],
                (kind.copy)(world, self, &mut |entity| entity)?,
            ))
        };
        let first = self.kinds(world).iter().filter_map(copy).collect();
        self.remember(world, Memory { first, ..default() });
    }

    /// A type of which nothing is saved goes back to its first value, or to none.
    pub(in crate::save) fn restore(self, world: &mut World, saved: &[ValueRecord]) {
        if self == Self::Game {
            note_first_resources(world);
        }
        let (kinds, mut memory) = (
            self.kinds(world),
            self.memory(world).cloned().unwrap_or_default(),
        );
        let first = |world: &mut World, kind: &ValueKind| match memory
            .first
            .iter()
            .find(|(name, _)| kind.is_named(name))
        {
            Some((_, put)) => put(world, self),
            None => (kind.remove)(world, self),
        };
        let is_for = |kind: &ValueKind, record: &ValueRecord| {
            kind.is_named(&record.name) && record.state != ValueState::Replaced
        };
        // These first, since the game may add one when it sees a saved one arrive.
        kinds
            .iter()
            .filter(|kind| !saved.iter().any(|record| is_for(kind, record)))
            .for_each(|kind| first(world, kind));
        let (mut unread, mut withheld) = (Vec::new(), Vec::new());
        for record in saved {
            match kinds.iter().find(|kind| is_for(kind, record)) {
                Some(kind) if kind.is_relationship && !is_here(world, record) => {
                    (kind.remove)(world, self);
                    self.await_keys(world, true);
                    withheld.push(record.clone());
                }
                Some(kind) if self.put(world, kind, record) => {}
                kind => {
                    kind.into_iter().for_each(|kind| first(world, kind));
                    unread.push(record);
                }
            }
        }
        memory.withheld = withheld;
        memory.carried.clear();
        for record in unread {
            if record.state == ValueState::Current {
                report_missing(world, MissingDefinition::SavedValue(record.name.clone()));
            }
            let instead = kinds
                .iter()
                .find(|kind| kind.is_named(&record.name))
                .and_then(|kind| self.record(world, kind)?.ok());
            memory
                .carried
                .push((record.clone(), instead.map(|it| it.value)));
        }
        self.remember(world, memory);
    }

    /// Returns whether the record could be used.
    fn put(self, world: &mut World, kind: &ValueKind, record: &ValueRecord) -> bool {
        match record.state {
            ValueState::Replaced => return false,
            ValueState::Removed => (kind.remove)(world, self),
            // Its target had no key, so it stays as the game has made it.
            ValueState::Current if kind.is_relationship && record.entities.is_empty() => {}
            ValueState::Current => {
                let entities =
                    Vec::from_iter(record.entities.iter().map(|key| find_key(world, key)));
                match (kind.read)(&record.value, &entities) {
                    Ok(put) => put(world, self),
                    Err(why) => {
                        log_error_once(
                            world,
                            SaveError::Value {
                                name: record.name.clone(),
                                why,
                            },
                        );
                        return false;
                    }
                }
                if entities.into_iter().any(is_awaited) {
                    self.await_keys(world, true);
                }
            }
        }
        true
    }

    fn await_keys(self, world: &mut World, awaits: bool) {
        match self
            .actor()
            .and_then(|actor| world.get_entity_mut(actor).ok())
        {
            Some(mut actor) if awaits => _ = actor.insert(AwaitsKeys),
            Some(mut actor) if actor.contains::<AwaitsKeys>() => _ = actor.remove::<AwaitsKeys>(),
            _ => {}
        }
    }

    /// Gives its values the current ids of the keys that have left or come back.
    pub(in crate::save) fn follow_keys(self, world: &mut World) {
        let mut awaits = false;
        for kind in self.kinds(world).iter() {
            let mut named = Vec::new();
            (kind.copy)(world, self, &mut |entity| *named.push_mut(entity));
            let mut moved = EntityHashMap::new();
            for old in named {
                if let Some(key) = key_of(world, old)
                    .filter(|_| !is_alive(world, old))
                    .cloned()
                {
                    let new = find_key(world, &key);
                    awaits |= is_awaited(new);
                    moved.extend((new != old).then_some((old, new)));
                }
            }
            if !moved.is_empty()
                && let Some(put) =
                    (kind.copy)(world, self, &mut |old| *moved.get(&old).unwrap_or(&old))
            {
                put(world, self);
            }
        }
        if let Some(mut memory) = self
            .memory(world)
            .filter(|memory| !memory.withheld.is_empty())
            .cloned()
        {
            let kinds = self.kinds(world);
            memory.withheld.retain(|record| {
                match kinds.iter().find(|kind| kind.is_named(&record.name)) {
                    // The game has given it another meanwhile.
                    Some(kind) if self.record(world, kind).is_some() => false,
                    Some(kind) if is_here(world, record) => !self.put(world, kind, record),
                    _ => true,
                }
            });
            awaits |= !memory.withheld.is_empty();
            self.remember(world, memory);
        }
        self.await_keys(world, awaits);
    }

    /// Bevy takes a relationship off when its target is despawned, also if that is kept and will be back.
    pub(super) fn withhold_from_kept(mut world: DeferredWorld, actor: Entity, name: &str) {
        if world.get::<SaveKey>(actor).is_none() {
            return;
        }
        let holder = Self::Actor(actor);
        let record = holder
            .kinds(&world)
            .iter()
            .find(|kind| kind.is_named(name))
            .and_then(|kind| holder.record(&world, kind)?.ok());
        if let Some(record) = record.filter(|record| !is_here(&world, record)) {
            defer(&mut world.commands(), move |world| {
                let mut memory = holder.memory(world).cloned().unwrap_or_default();
                memory.withheld.push(record);
                holder.remember(world, memory);
                holder.await_keys(world, true);
            });
        }
    }

    fn record(self, world: &World, kind: &ValueKind) -> Option<Result<ValueRecord, String>> {
        let text = (kind.write)(world, self, &|entity| key_of(world, entity).is_some())?;
        Some(text.map(|text| {
            ValueRecord {
                name: kind.names[0].to_owned(),
                state: ValueState::Current,
                value: text.ron,
                entities: text
                    .entities
                    .iter()
                    .filter_map(|&entity| key_of(world, entity).cloned())
                    .collect(),
            }
        }))
    }
}

/// Whether each key that a value names has an entity.
fn is_here(world: &World, record: &ValueRecord) -> bool {
    record
        .entities
        .iter()
        .all(|key| world.resource::<KeyIndex>().get(key).is_some())
}

impl Capture<'_> {
    pub(in crate::save) fn values(&mut self, holder: Holder) -> Vec<ValueRecord> {
        let (world, none) = (self.world, Memory::default());
        let memory = holder.memory(world).unwrap_or(&none);
        let mut records = Vec::from_iter(memory.carried.iter().map(|(record, _)| record.clone()));
        for kind in world.resource::<ValueKinds>().of(holder).iter() {
            let name = || kind.names[0].to_owned();
            let current = match holder.record(world, kind).transpose() {
                Ok(current) => current.or_else(|| {
                    memory
                        .withheld
                        .iter()
                        .find(|record| kind.is_named(&record.name))
                        .cloned()
                }),
                Err(why) => {
                    self.left_out.push(SaveError::Value { name: name(), why });
                    continue;
                }
            };
            // Some serde attributes write what they cannot read. The player must not be the first to know.
            if let Some(Err(why)) = current
                .as_ref()
                .map(|record| (kind.read)(&record.value, &[]))
            {
                let why = format!("its type cannot read back what it writes as RON ({why})");
                self.unreadable.push(SaveError::Value { name: name(), why });
            }
            // One that could not be read keeps its place for a later build, until the game changes what it got instead.
            let is_unread = |(record, _): &(ValueRecord, _)| {
                record.state == ValueState::Current && kind.is_named(&record.name)
            };
            if let Some(at) = memory.carried.iter().position(is_unread) {
                if memory.carried[at].1.as_ref() == current.as_ref().map(|record| &record.value) {
                    continue;
                }
                records[at].state = ValueState::Replaced;
            }
            let removed = || ValueRecord {
                name: name(),
                state: ValueState::Removed,
                value: String::new(),
                entities: Vec::new(),
            };
            records.extend(current.or_else(|| {
                memory
                    .first
                    .iter()
                    .any(|(own, _)| kind.is_named(own))
                    .then(removed)
            }));
        }
        records
    }
}
