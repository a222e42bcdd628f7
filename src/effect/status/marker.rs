//! Markers: the game's components that an actor has while an acting effect has a tag.

use std::any::TypeId;

use bevy::prelude::*;

use crate::{
    definition::{EffectDefinition, EffectFilter, Tag},
    effect::context::effects_of,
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

impl Marker {
    fn follows(&self, definition: &EffectDefinition) -> bool {
        definition.tags.iter().any(|tag| self.tags.contains(tag))
    }
}

impl Markers {
    pub(crate) fn tags(&self) -> impl Iterator<Item = Tag> {
        self.0.iter().flat_map(|marker| &marker.tags).copied()
    }

    /// Whether some marker is bound to one of an effect's tags.
    pub(crate) fn follow(&self, definition: &EffectDefinition) -> bool {
        self.0.iter().any(|marker| marker.follows(definition))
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

/// Gives the actor each marker exactly while an acting effect has one of its tags.
pub(crate) fn sync_markers(world: &mut World, actor: Entity) {
    for index in 0.. {
        let markers = world.get_resource::<Markers>();
        let Some(marker) = markers.and_then(|markers| markers.0.get(index)) else {
            return;
        };
        let wanted = effects_of(world, actor, EffectFilter::any_tag(&marker.tags))
            .filter_map(|(_, effect)| effect.state.acting())
            .any(|definition| marker.follows(definition));
        let change = if wanted { marker.insert } else { marker.remove };
        let component = marker.component;
        if let Ok(mut actor) = world.get_entity_mut(actor)
            && actor.contains_type_id(component) != wanted
        {
            change(&mut actor);
        }
    }
}
