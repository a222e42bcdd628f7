//! Markers: the game's components that an actor has while an acting effect has a tag.

use std::any::TypeId;

use bevy::prelude::*;

use crate::{
    definition::{Key, Tag},
    ecs::Simulated,
};

/// The game's components that are bound to tags.
#[derive(Resource, Default)]
pub(crate) struct Markers(Vec<Marker>);

struct Marker {
    component: TypeId,
    tags: Vec<Tag>,
    insert: fn(&mut EntityWorldMut),
    remove: fn(&mut EntityWorldMut),
}

impl Markers {
    pub(crate) fn tags(&self) -> impl Iterator<Item = Tag> {
        self.0.iter().flat_map(|marker| &marker.tags).copied()
    }

    pub(crate) fn bind<C: Component + Default>(&mut self, tag: Tag) {
        let component = TypeId::of::<C>();
        match self.0.iter_mut().find(|known| known.component == component) {
            Some(marker) => marker.tags.push(tag),
            None => self.0.push(Marker {
                component,
                tags: vec![tag],
                insert: |actor| _ = actor.insert(C::default()),
                remove: |actor| _ = actor.remove::<C>(),
            }),
        }
    }
}

#[cfg(feature = "ggrs")]
pub(crate) fn remove_markers(actor: &mut EntityWorldMut) {
    let all = actor
        .get_resource::<Markers>()
        .into_iter()
        .flat_map(|all| &all.0);
    for remove in Vec::from_iter(all.map(|marker| marker.remove)) {
        if actor.is_spawned() {
            remove(actor);
        }
    }
}

/// Gives the actor each marker exactly while an acting effect has one of its tags.
pub(crate) fn sync_markers(mut actor: EntityWorldMut) {
    let mut index = 0;
    while actor.is_spawned()
        && let Some(marker) = actor
            .get_resource::<Markers>()
            .and_then(|markers| markers.0.get(index))
        && let Some(Simulated(effects)) = actor.get()
    {
        let is_wanted = marker
            .tags
            .iter()
            .any(|&tag| effects.has_acting(Key::Tag(tag)));
        if actor.contains_type_id(marker.component) != is_wanted {
            (if is_wanted {
                marker.insert
            } else {
                marker.remove
            })(&mut actor);
        }
        index += 1;
    }
}
