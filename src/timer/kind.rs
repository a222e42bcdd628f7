//! Firing, saving and loading a delayed action where the type of its event is not known.

use std::time::Duration;

use bevy::prelude::*;

use super::{DelayedAction, Payload, finish::despawn};
use crate::actor::is_alive;

/// An event as RON, with each entity in it replaced by its number in a list.
pub(crate) struct PayloadText {
    pub(crate) ron: String,
    pub(crate) entities: Vec<Entity>,
}

/// What the plugin can do with an action without knowing its event's type.
#[derive(Component, Clone, Copy)]
pub(crate) struct ActionKind {
    pub(crate) type_path: &'static str,
    pub(super) fire: fn(&mut World, Entity),
    pub(crate) write: fn(&World, Entity) -> Option<Result<PayloadText, String>>,
    pub(crate) check: fn(&str) -> Result<(), String>,
    pub(crate) insert: fn(&mut EntityWorldMut, &PayloadText),
}

impl ActionKind {
    pub(crate) fn of<E: Payload>() -> Self {
        Self {
            type_path: E::type_path(),
            fire: fire::<E>,
            write: |world, action| Some(write(world.get::<DelayedAction<E>>(action)?.event())),
            check: |text| {
                ron::from_str::<E>(text)
                    .map(drop)
                    .map_err(|e| e.to_string())
            },
            insert: insert::<E>,
        }
    }
}

fn fire<E: Payload>(world: &mut World, action: Entity) {
    let event = world
        .get::<DelayedAction<E>>(action)
        .map(DelayedAction::event);
    let event = event.filter(|event| is_alive(world, event.event_target()));
    let event = event.cloned();
    // Gone first, so that an observer which saves the game does not save it.
    despawn(world, action);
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

fn write<E: Payload>(event: &E) -> Result<PayloadText, String> {
    let (mut numbered, mut entities) = (event.clone(), Vec::new());
    numbered.map_entities(&mut Renumber(|entity| {
        entities.push(entity);
        // An entity is written as its bits, so the text says 1, 2, 3 in any version of Bevy.
        Entity::from_bits(entities.len() as u64)
    }));
    if !entities.contains(&event.event_target()) {
        return Err("its target would be lost: mark that field `#[entities]`".into());
    }
    let ron = ron::to_string(&numbered).map_err(|error| error.to_string())?;
    Ok(PayloadText { ron, entities })
}

fn insert<E: Payload>(action: &mut EntityWorldMut, text: &PayloadText) {
    if let Ok(mut event) = ron::from_str::<E>(&text.ron) {
        event.map_entities(&mut Renumber(|number: Entity| {
            let listed = (1..)
                .zip(&text.entities)
                .find(|&(n, _)| n == number.to_bits());
            listed.map_or(Entity::PLACEHOLDER, |(_, &entity)| entity)
        }));
        action.insert(DelayedAction::new(Duration::ZERO, event));
    }
}
