//! The order of an owner's delayed actions, and taking many of them off its list.
//!
//! Bevy searches the list from its end for each action that is despawned, and closes the gap. That is
//! quadratic when many fire together. So an action on a long list is first swapped to the end, and the
//! order is put back once the reactions are over.

use std::borrow::Cow;

use bevy::{
    ecs::{entity::EntityHashMap, world::DeferredWorld},
    prelude::*,
};

use super::action::{DelayedActionOf, DelayedActions};
use crate::ecs::{
    SpawnOrder,
    reaction::{ReactionQueue, after_reactions},
};

/// A list that is no longer than this is searched.
const SHORT: usize = 256;

/// For each owner of a long list of which some action is due: the places of its actions.
#[derive(Resource, Default)]
struct ActionPlaces(EntityHashMap<EntityHashMap<Place>>);

#[derive(Clone, Copy)]
struct Place {
    original: usize,
    current: usize,
}

fn places(world: &World, owner: Entity) -> Option<&EntityHashMap<Place>> {
    world.get_resource::<ActionPlaces>()?.0.get(&owner)
}

/// An action's place among its owner's, so that those due together fire oldest first.
pub(crate) fn place_among_siblings(world: &mut World, action: Entity) -> Option<usize> {
    let owner = world.get(action).map(DelayedActionOf::owner)?;
    let list = world.get::<DelayedActions>(owner)?;
    if let Some(places) = places(world, owner) {
        return Some(places.get(&action).map_or(usize::MAX, |it| it.original));
    }
    let place = list.iter().position(|other| other == action);
    if list.len() > SHORT && world.resource::<ReactionQueue>().is_busy() {
        let places = list.iter().enumerate().map(|(at, it)| {
            (
                it,
                Place {
                    original: at,
                    current: at,
                },
            )
        });
        let places = places.collect();
        world
            .get_resource_or_init::<ActionPlaces>()
            .0
            .insert(owner, places);
        after_reactions(world, move |world| restore_order(world.into(), owner));
    }
    place
}

/// Makes the action cheap to despawn.
pub(crate) fn move_to_end(mut world: DeferredWorld, action: Entity) -> Option<()> {
    let owner = world.get(action).map(DelayedActionOf::owner)?;
    let at = places(&world, owner)?.get(&action)?.current;
    let list = world
        .get_mut::<DelayedActions>(owner)?
        .into_inner()
        .collection_mut_risky();
    // An observer may have cancelled an action before it.
    let at = list
        .iter()
        .take(at + 1)
        .rposition(|&other| other == action)?;
    let last = list.len() - 1;
    list.swap(at, last);
    let moved = list[at];
    let mut places = world.resource_mut::<ActionPlaces>();
    places.0.get_mut(&owner)?.get_mut(&moved)?.current = at;
    Some(())
}

/// An owner's actions, oldest first, even while they fire.
pub(crate) fn actions_in_order(world: &World, owner: Entity) -> Cow<'_, [Entity]> {
    let mut actions = Cow::from(
        world
            .get::<DelayedActions>(owner)
            .map_or(&[][..], |list| list),
    );
    if let Some(places) = places(world, owner) {
        actions.to_mut().sort_by_cached_key(|&action| {
            let place = places.get(&action).map_or(usize::MAX, |it| it.original);
            (place, world.get::<SpawnOrder>(action).copied())
        });
    }
    actions
}

fn restore_order(mut world: DeferredWorld, owner: Entity) {
    let actions = actions_in_order(&world, owner).into_owned();
    world.resource_mut::<ActionPlaces>().0.remove(&owner);
    if let Some(mut list) = world.get_mut::<DelayedActions>(owner) {
        *list.collection_mut_risky() = actions;
    }
}
