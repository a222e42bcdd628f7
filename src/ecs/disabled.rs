//! Entities that are disabled, by Bevy's `Disabled` or by a disabling component of the game's.

use std::mem;

use bevy::{
    ecs::{archetype::Archetype, entity_disabling::DefaultQueryFilters},
    prelude::*,
};

/// A query, for an exclusive system, that also matches disabled entities.
pub(crate) type QueryAll<'s, D, F = ()> = Local<'s, WithDisabled<QueryState<D, F>>>;

/// Builds the queries in `T` without Bevy's default filters. `Allow` cannot name the game's own
/// disabling components.
#[derive(Deref, DerefMut)]
pub(crate) struct WithDisabled<T>(pub(super) T);

impl<T: FromWorld> FromWorld for WithDisabled<T> {
    fn from_world(world: &mut World) -> Self {
        let mut filters = DefaultQueryFilters::empty();
        mem::swap(&mut *world.resource_mut(), &mut filters);
        let inner = T::from_world(world);
        mem::swap(&mut *world.resource_mut(), &mut filters);
        Self(inner)
    }
}

pub(crate) fn is_disabled(world: &World, entity: Entity) -> bool {
    (world.get_entity(entity)).is_ok_and(|entity| disables(world, entity.archetype()))
}

pub(crate) fn disables(world: &World, archetype: &Archetype) -> bool {
    let mut disabling = world.resource::<DefaultQueryFilters>().disabling_ids();
    disabling.any(|component| archetype.contains(component))
}
