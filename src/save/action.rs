//! Delayed actions in a snapshot.

use super::restore::Restorer;
use bevy::{ecs::entity::EntityHashMap, platform::collections::HashMap, prelude::*};

use super::{
    Departures, KeyIndex, SaveError, SaveKey,
    capture::{Capture, key_of},
    record::{ActionRecord, PayloadRecord},
};
use crate::{
    actor::MissingDefinition,
    ecs::{
        is_alive, log_error_once, report_missing,
        timer::{ActionKind, actions_in_order},
    },
    timer::{Countdown, DelayedActionOf, DelayedActions, Payload},
};

/// The types of event that can be restored, by their stable names.
#[derive(Resource, Default)]
pub(crate) struct ActionKinds {
    kinds: HashMap<&'static str, ActionKind>,
    names: HashMap<&'static str, &'static str>,
}

impl ActionKinds {
    pub(crate) fn register<E: Payload>(&mut self, name: &'static str) {
        let kind = ActionKind::of::<E>();
        let taken = self.kinds.get(name);
        if let Some(other) = taken.filter(|other| other.type_path != kind.type_path) {
            let other = other.type_path;
            return error!(
                "`BuffsPlugin::delayed_action` has \"{name}\" for {other}: pick another name"
            );
        }
        self.kinds.insert(name, kind);
        // A game that forgot to register the type saved it under this.
        self.kinds.insert(kind.type_path, kind);
        self.names.entry(kind.type_path).or_insert(name);
    }

    fn name(&self, kind: &ActionKind) -> &'static str {
        self.names.get(kind.type_path).copied().unwrap_or_else(|| {
            warn_once!(
                "register {} with `BuffsPlugin::delayed_action`, or it cannot be restored",
                kind.type_path
            );
            kind.type_path
        })
    }
}

/// On an owner: saved actions whose event cannot be read. They go into later saves as they are.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
struct Carried(Vec<ActionRecord>);

/// On an action: the keys that its event names and that no entity has now, each with the dead
/// entity that stands for it in the event.
#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub(crate) struct AwaitedKeys(EntityHashMap<SaveKey>);

impl Capture<'_> {
    pub(super) fn actions(&mut self, owner: Entity) -> Vec<ActionRecord> {
        let world = self.world;
        let mut records = Vec::new();
        for &action in actions_in_order(world, owner).iter() {
            if let Some(countdown) = world.get::<Countdown>(action)
                && let Some(payload) = self.payload(world.entity(action))
            {
                let countdown = countdown.clone().pending().into();
                records.push(ActionRecord { payload, countdown });
            }
        }
        if let Some(Carried(carried)) = world.get(owner) {
            records.extend_from_slice(carried);
        }
        records
    }

    fn payload(&mut self, action: EntityRef) -> Option<PayloadRecord> {
        let (world, kind) = (self.world, action.get::<ActionKind>()?);
        let name = world.resource::<ActionKinds>().name(kind).to_owned();
        let awaited = |entity| action.get::<AwaitedKeys>()?.0.get(&entity);
        let key = |entity| key_of(world, entity).or_else(|| awaited(entity));
        let text = match (kind.write)(action, &|entity| key(entity).is_some())? {
            Ok(text) => text,
            Err(why) => {
                self.left_out.push(SaveError::Payload { name, why });
                return None;
            }
        };
        // Some serde attributes write what they cannot read. The player must not be the first to know.
        if let Err(why) = (kind.read)(&text.ron, &[]) {
            let why = format!("its type cannot read back what it writes as RON ({why})");
            let name = name.clone();
            self.unreadable.push(SaveError::Payload { name, why });
        }
        Some(PayloadRecord {
            name,
            event: text.ron,
            entities: (text.entities.iter().map(|&entity| key(entity).cloned())).collect(),
        })
    }
}

impl Restorer<'_> {
    pub(super) fn restore_actions(&mut self, saved: &[ActionRecord]) {
        self.edit(|owner| {
            if owner.contains::<Carried>() || owner.contains::<DelayedActions>() {
                owner
                    .remove::<Carried>()
                    .despawn_related::<DelayedActions>();
            }
        });
        let unread = Vec::from_iter(
            saved
                .iter()
                .filter(|action| !self.restore_action(action))
                .cloned(),
        );
        if !unread.is_empty() {
            self.edit(|owner| _ = owner.insert(Carried(unread)));
        }
    }

    /// Returns whether its event could be read.
    fn restore_action(&mut self, saved: &ActionRecord) -> bool {
        let (world, owner) = (&mut *self.world, self.actor);
        let ActionRecord { payload, countdown } = saved;
        let (index, mut awaited) = (world.resource::<KeyIndex>(), AwaitedKeys::default());
        // The lowest bits are those of the highest indexes, which no game reaches. 1 is the placeholder.
        let stand_ins = (2..).map(Entity::from_bits);
        let entities = (payload.entities.iter().zip(stand_ins)).map(|(key, stand_in)| match key {
            Some(key) => index.get(key).unwrap_or_else(|| {
                awaited.0.insert(stand_in, key.clone());
                stand_in
            }),
            None => Entity::PLACEHOLDER,
        });
        let entities = Vec::from_iter(entities);
        let name = || payload.name.clone();
        let kind = (world.resource::<ActionKinds>().kinds).get(payload.name.as_str());
        let read = kind.map(|kind| (kind.read)(&payload.event, &entities));
        let logged = |why| log_error_once(world, SaveError::Payload { name: name(), why });
        let Some(Ok(insert_event)) = read.map(|read| read.map_err(logged)) else {
            report_missing(world, MissingDefinition::DelayedAction(name()));
            return false;
        };
        if is_alive(world, owner) {
            let mut action =
                world.spawn((Countdown::from(countdown.clone()), DelayedActionOf(owner)));
            if !awaited.0.is_empty() && action.is_spawned() {
                action.insert(awaited);
            }
            if action.is_spawned() {
                insert_event(&mut action);
            }
        }
        true
    }
}

/// Notes the keys of the entities in an action's event that have left with their state kept.
pub(super) fn await_departed(mut action: EntityWorldMut, departures: &Departures) {
    let Some(&kind) = action.get::<ActionKind>() else {
        return;
    };
    let mut departed = Vec::new();
    (kind.map_entities)(&mut action, &mut |entity| {
        departed.extend(departures.key(entity).map(|key| (entity, key.clone())));
        entity
    });
    if !departed.is_empty() {
        (action.entry::<AwaitedKeys>().or_default().get_mut().0).extend(departed);
    }
}

/// Points an action's event at the awaited keys that have been spawned by now.
pub(super) fn find_awaited_keys(mut action: EntityWorldMut) {
    let (Some(&kind), Some(AwaitedKeys(awaited))) = (action.get(), action.get()) else {
        return;
    };
    let ActionKind { map_entities, .. } = kind;
    let index = action.resource::<KeyIndex>();
    let found = (awaited.iter()).filter_map(|(&stand_in, key)| Some((stand_in, index.get(key)?)));
    let found = EntityHashMap::from_iter(found);
    let complete = found.len() == awaited.len();
    map_entities(&mut action, &mut |old| *found.get(&old).unwrap_or(&old));
    if complete {
        action.remove::<AwaitedKeys>();
    } else if let Some(mut awaited) = action.get_mut::<AwaitedKeys>() {
        (awaited.0).retain(|stand_in, _| !found.contains_key(stand_in));
    }
}
