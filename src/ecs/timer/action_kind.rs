//! Firing, saving and loading a delayed action where the type of its event is not known.

use std::{cell::Cell, sync::Arc, time::Duration};

use bevy::prelude::*;

use super::{
    action::{DelayedAction, Payload},
    countdown::despawn,
};
use crate::{
    ecs::{
        LeavingSources, is_alive,
        numbered::{NumberedText, Renumber, read_numbered, write_numbered},
    },
    engine::effect::is_awaited,
};

/// Puts an event that has been read on an action's entity.
type InsertAction = Box<dyn FnOnce(&mut EntityWorldMut)>;

/// What the plugin can do with an action without knowing its event's type.
#[derive(Component, Clone, Copy)]
#[component(clone_behavior = Ignore)]
pub(crate) struct ActionKind {
    pub(crate) type_path: &'static str,
    pub(crate) fire: fn(EntityWorldMut),
    /// Lists only the entities for which the given test holds.
    pub(crate) write:
        fn(EntityRef, &dyn Fn(Entity) -> bool) -> Option<Result<NumberedText, String>>,
    pub(crate) read: fn(&str, &[Entity]) -> Result<InsertAction, String>,
    pub(crate) copy: fn(EntityRef) -> Option<Arc<dyn CopiedAction>>,
    pub(crate) map_entities: fn(&mut EntityWorldMut, &mut dyn FnMut(Entity) -> Entity),
}

/// A [`DelayedAction`] in a checkpoint.
pub(crate) trait CopiedAction: Send + Sync {
    fn insert(&self, action: &mut EntityWorldMut, moved: &mut dyn EntityMapper);
    fn text(&self) -> Option<NumberedText>;
}

impl<E: Payload> CopiedAction for DelayedAction<E> {
    fn insert(&self, action: &mut EntityWorldMut, mut moved: &mut dyn EntityMapper) {
        let mut copy = self.clone();
        copy.event.map_entities(&mut moved);
        action.insert(copy);
    }

    fn text(&self) -> Option<NumberedText> {
        write(self.event(), &|_| true).ok()
    }
}

impl ActionKind {
    pub(crate) fn of<E: Payload>() -> Self {
        Self {
            type_path: E::type_path(),
            fire: fire::<E>,
            write: |action, listed| Some(write(action.get::<DelayedAction<E>>()?.event(), listed)),
            read: read::<E>,
            copy: |action| Some(Arc::new(action.get::<DelayedAction<E>>()?.clone())),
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

fn write<E: Payload>(event: &E, listed: &dyn Fn(Entity) -> bool) -> Result<NumberedText, String> {
    let maps_target = Cell::new(false);
    let text = write_numbered(
        event.clone(),
        |event, map| event.map_entities(map),
        &|entity| {
            maps_target.update(|found| found || entity == event.event_target());
            listed(entity)
        },
    );
    if maps_target.get() {
        text
    } else {
        Err("its target would be lost: mark that field `#[entities]`".into())
    }
}

fn read<E: Payload>(text: &str, entities: &[Entity]) -> Result<InsertAction, String> {
    let event = read_numbered(text, |event: &mut E, map| event.map_entities(map), entities)?;
    Ok(Box::new(|action| {
        action.insert(DelayedAction::new(Duration::ZERO, event));
    }))
}
