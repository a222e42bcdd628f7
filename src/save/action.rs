//! Delayed actions in a snapshot.

use bevy::{platform::collections::HashMap, prelude::*};

use super::{
    SaveError, SaveKey,
    key::Keys,
    record::{ActionRecord, PayloadRecord},
};
use crate::{
    actor::{MissingDefinition, report_missing},
    timer::{ActionKind, Countdown, DelayedActionOf, DelayedActions, Payload, PayloadText},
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

    pub(super) fn check(&self, payload: &PayloadRecord) -> Result<(), SaveError> {
        let kind = self.kinds.get(payload.name.as_str());
        let checked = kind.map_or(Ok(()), |kind| (kind.check)(&payload.event));
        checked.map_err(|why| SaveError::Payload {
            name: payload.name.clone(),
            why,
        })
    }
}

/// On an owner: saved actions whose type is not registered. They go into later saves as they are.
#[derive(Component)]
struct Carried(Vec<ActionRecord>);

/// On an action: its saved form, for as long as it names a key that has not been spawned.
#[derive(Component)]
pub(crate) struct AwaitedEntities(PayloadRecord);

pub(super) fn capture_actions(
    world: &World,
    owner: Entity,
) -> Result<Vec<ActionRecord>, SaveError> {
    let mut records = Vec::new();
    let actions = world.get::<DelayedActions>(owner).into_iter();
    for action in actions.flat_map(|actions| actions.iter()) {
        if let Some(countdown) = world.get::<Countdown>(action)
            && let Some(payload) = capture_payload(world, action).transpose()?
        {
            let countdown = countdown.clone().pending();
            records.push(ActionRecord { payload, countdown });
        }
    }
    if let Some(Carried(carried)) = world.get(owner) {
        records.extend_from_slice(carried);
    }
    Ok(records)
}

fn capture_payload(world: &World, action: Entity) -> Option<Result<PayloadRecord, SaveError>> {
    if let Some(AwaitedEntities(saved)) = world.get(action) {
        return Some(Ok(saved.clone()));
    }
    let kind = world.get::<ActionKind>(action)?;
    let names = &world.resource::<ActionKinds>().names;
    let name = names.get(kind.type_path).copied().unwrap_or_else(|| {
        warn_once!(
            "register {} with `BuffsPlugin::delayed_action`, or it cannot be restored",
            kind.type_path
        );
        kind.type_path
    });
    let name = name.to_owned();
    let key = |&entity: &Entity| world.get::<SaveKey>(entity).cloned();
    Some(match (kind.write)(world, action)? {
        Ok(text) => Ok(PayloadRecord {
            name,
            event: text.ron,
            entities: text.entities.iter().map(key).collect(),
        }),
        Err(why) => Err(SaveError::Payload { name, why }),
    })
}

pub(super) fn restore_actions(
    world: &mut World,
    owner: Entity,
    saved: Vec<ActionRecord>,
    keys: &Keys,
) {
    let kinds = &world.resource::<ActionKinds>().kinds;
    let is_known = |action: &ActionRecord| kinds.contains_key(action.payload.name.as_str());
    let (known, unknown): (Vec<_>, Vec<_>) = saved.into_iter().partition(is_known);
    for action in &unknown {
        report_missing(
            world,
            MissingDefinition::DelayedAction(action.payload.name.clone()),
        );
    }
    let Ok(mut entity) = world.get_entity_mut(owner) else {
        return;
    };
    entity
        .despawn_related::<DelayedActions>()
        .remove::<Carried>();
    if !unknown.is_empty() {
        entity.insert(Carried(unknown));
    }
    for ActionRecord { payload, countdown } in known {
        let bundle = (countdown, AwaitedEntities(payload), DelayedActionOf(owner));
        let action = world.spawn(bundle).id();
        aim_action(world, action, keys);
    }
}

/// Gives an action its event, pointed at the entities that are there by now.
pub(super) fn aim_action(world: &mut World, action: Entity, keys: &Keys) {
    let Some(AwaitedEntities(saved)) = world.get(action) else {
        return;
    };
    let Some(&kind) = (world.resource::<ActionKinds>().kinds).get(saved.name.as_str()) else {
        return;
    };
    let find = |key: &Option<SaveKey>| key.as_ref().and_then(|key| keys.get(key).copied());
    let entities = saved.entities.iter().map(find);
    let text = PayloadText {
        ron: saved.event.clone(),
        entities: (entities.map(|found| found.unwrap_or(Entity::PLACEHOLDER))).collect(),
    };
    let complete = (saved.entities.iter().flatten()).all(|key| keys.contains_key(key));
    let mut action = world.entity_mut(action);
    if complete {
        action.remove::<AwaitedEntities>();
    }
    (kind.insert)(&mut action, &text);
}
