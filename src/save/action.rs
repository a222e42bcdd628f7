//! Delayed actions in a snapshot.

use super::restore::Restorer;
use bevy::{platform::collections::HashMap, prelude::*};

use super::{
    SaveError,
    awaited::find_key,
    capture::{Capture, key_of},
    record::{ActionRecord, PayloadRecord},
};
use crate::{
    actor::MissingDefinition,
    ecs::{
        is_alive, log_error_once, report_missing,
        timer::{ActionKind, actions_in_order},
    },
    engine::effect::is_awaited,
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

/// On an action whose event has a stand-in.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(crate) struct AwaitsKeys;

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
        let key = |entity| key_of(world, entity);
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
        let entities = payload.entities.iter().map(|key| {
            key.as_ref()
                .map_or(Entity::PLACEHOLDER, |key| find_key(world, key))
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
            if entities.iter().copied().any(is_awaited) && action.is_spawned() {
                action.insert(AwaitsKeys);
            }
            if action.is_spawned() {
                insert_event(&mut action);
            }
        }
        true
    }
}

/// Gives an action's event the current ids of the keys that have left or come back. One that came due while its
/// target was away fires in the next step.
pub(super) fn follow_action_keys(world: &mut World, action: Entity) {
    let Some(&ActionKind { map_entities, .. }) = world.get(action) else {
        return;
    };
    let mut named = Vec::new();
    map_entities(&mut world.entity_mut(action), &mut |entity| {
        *named.push_mut(entity)
    });
    let keys = Vec::from_iter(named.iter().map(|&old| {
        key_of(world, old)
            .filter(|_| !is_alive(world, old))
            .cloned()
    }));
    let current = Vec::from_iter(
        named
            .iter()
            .zip(keys)
            .map(|(&old, key)| key.map_or(old, |key| find_key(world, &key))),
    );
    if current == named {
        return;
    }
    let (mut action, mut next) = (world.entity_mut(action), current.iter());
    map_entities(&mut action, &mut |old| *next.next().unwrap_or(&old));
    if let Some(mut countdown) = action
        .get_mut::<Countdown>()
        .filter(|own| own.is_finished())
    {
        *countdown = countdown.clone().pending();
    }
    match current.into_iter().any(is_awaited) {
        true => action.insert(AwaitsKeys),
        false => action.remove::<AwaitsKeys>(),
    };
}
