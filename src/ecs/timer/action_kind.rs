//! Firing, saving and loading a delayed action where the type of its event is not known.

use std::time::Duration;

use bevy::prelude::*;

use super::{
    action::{DelayedAction, Payload},
    countdown::despawn,
};
use crate::{
    ecs::{LeavingSources, is_alive},
    engine::effect::is_awaited,
};

/// An event as RON, with each entity in it replaced by its number in a list, from 1.
pub(crate) struct PayloadText {
    pub(crate) ron: String,
    pub(crate) entities: Vec<Entity>,
}

/// The number of an entity that is not in the list, because no load could find it. The list then
/// needs no `None`, which TOML cannot write.
const UNLISTED: u64 = u32::MAX as u64;

/// Puts an event that has been read on an action's entity.
type InsertAction = Box<dyn FnOnce(&mut EntityWorldMut)>;

/// What the plugin can do with an action without knowing its event's type.
#[derive(Component, Clone, Copy)]
#[component(clone_behavior = Ignore)]
pub(crate) struct ActionKind {
    pub(crate) type_path: &'static str,
    pub(crate) fire: fn(EntityWorldMut),
    /// Lists only the entities for which the given test holds.
    pub(crate) write: fn(EntityRef, &dyn Fn(Entity) -> bool) -> Option<Result<PayloadText, String>>,
    pub(crate) read: fn(&str, &[Entity]) -> Result<InsertAction, String>,
    pub(crate) map_entities: fn(&mut EntityWorldMut, &mut dyn FnMut(Entity) -> Entity),
}

impl ActionKind {
    pub(crate) fn of<E: Payload>() -> Self {
        Self {
            type_path: E::type_path(),
            fire: fire::<E>,
            write: |action, listed| Some(write(action.get::<DelayedAction<E>>()?.event(), listed)),
            read: read::<E>,
            map_entities: |action, map| {
                if let Some(mut action) = action.get_mut::<DelayedAction<E>>() {
                    (action.bypass_change_detection().event).map_entities(&mut Renumber(map));
                }
            },
        }
    }
}

fn fire<E: Payload>(action: EntityWorldMut) {
    let event = action.get::<DelayedAction<E>>().map(DelayedAction::event);
    // It stays until the key of its target has been spawned.
    let leaving = &action.resource::<LeavingSources>().0;
    if event
        .map(E::event_target)
        .is_some_and(|target| is_awaited(target) || leaving.contains(&target))
    {
        return;
    }
    let event = event
        .filter(|event| is_alive(action.world(), event.event_target()))
        .cloned();
    let (entity, world) = (action.id(), action.into_world_mut());
    // Despawn first, so that an observer which saves the game does not save the action.
    despawn(world.entity_mut(entity));
    if let Some(event) = event {
        world.trigger(event);
    }
}

struct Renumber<F>(F);

impl<F: FnMut(Entity) -> Entity> EntityMapper for Renumber<F> {
    fn get_mapped(&mut self, entity: Entity) -> Entity {
        self.0(entity)
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}

fn write<E: Payload>(event: &E, listed: &dyn Fn(Entity) -> bool) -> Result<PayloadText, String> {
    let (mut numbered, mut entities, mut maps_target) = (event.clone(), Vec::new(), false);
    // An entity is written as its bits, so the text says 1, 2, 3 in any version of Bevy.
    numbered.map_entities(&mut Renumber(|entity| {
        maps_target |= entity == event.event_target();
        if !listed(entity) {
            return Entity::from_bits(UNLISTED);
        }
        entities.push(entity);
        Entity::from_bits(entities.len() as u64)
    }));
    if !maps_target {
        return Err("its target would be lost: mark that field `#[entities]`".into());
    }
    let ron = ron::to_string(&numbered).map_err(|error| error.to_string())?;
    Ok(PayloadText { ron, entities })
}

fn read<E: Payload>(text: &str, entities: &[Entity]) -> Result<InsertAction, String> {
    let mut event = ron::from_str::<E>(text).map_err(|error| error.to_string())?;
    event.map_entities(&mut Renumber(|number: Entity| {
        let index = usize::try_from(number.to_bits() - 1).ok();
        let listed = index.and_then(|index| entities.get(index));
        listed.copied().unwrap_or(Entity::PLACEHOLDER)
    }));
    Ok(Box::new(|action| {
        action.insert(DelayedAction::new(Duration::ZERO, event));
    }))
}
