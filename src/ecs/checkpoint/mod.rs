//! Exact copies of actors, which can be put back.

mod checksum;
mod copy;
mod digest;
mod load;

use std::{fmt, sync::Arc};

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use self::copy::{Copier, EntityCopy};
pub(crate) use self::load::Silence;
use crate::{
    definition::{CheckedDefinitions, Definitions},
    ecs::reaction::after_reactions,
    save::give_random_streams,
};

/// An exact copy of some or all actors: their effects, stats, gear, pools, cooldowns, holds, links, timers, delayed
/// actions and random streams. It is for an undo or a rollback in this run of the game. For a save, use a
/// [`Snapshot`](crate::save::Snapshot). A clone shares its memory.
///
/// Actors that are not ready are left out, with a warning, and so are the game's own components.
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::prelude::*};
/// #[derive(Resource, Default)]
/// struct Undo(Vec<Checkpoint>);
///
/// fn before_a_move(world: &mut World) {
///     let checkpoint = Checkpoint::capture(world);
///     world.resource_mut::<Undo>().0.push(checkpoint);
/// }
///
/// fn undo(world: &mut World) {
///     if let Some(checkpoint) = world.resource_mut::<Undo>().0.pop() {
///         checkpoint.load(world);
///     }
/// }
/// ```
#[derive(Clone)]
pub struct Checkpoint {
    /// Oldest first.
    copies: Arc<Vec<EntityCopy>>,
    definitions: CheckedDefinitions,
    scope: Scope,
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    World,
    Some,
}

impl Checkpoint {
    /// Copies every actor, timer and delayed action.
    pub fn capture(world: &mut World) -> Self {
        Self::new(world, Scope::World, Copier::all)
    }

    /// Copies these actors and their delayed actions. It passes over an entity that has no state.
    pub fn capture_actors(world: &mut World, actors: impl IntoIterator<Item = Entity>) -> Self {
        Self::new(world, Scope::Some, |copier, world| {
            copier.some(world, actors)
        })
    }

    fn new(
        world: &mut World,
        scope: Scope,
        copy: impl FnOnce(&mut Copier, &World) -> Vec<EntityCopy>,
    ) -> Self {
        world.flush();
        // Or each undo would roll anew.
        if world.contains_resource::<Definitions>() {
            _ = world.run_system_cached(give_random_streams);
        }
        world.init_resource::<Copier>();
        let copies =
            world.resource_scope(|world, mut copier: Mut<Copier>| copy(&mut copier, world));
        let definitions = world
            .get_resource()
            .map_or_else(|| Definitions::pending().share(), Definitions::share);
        Self {
            copies: copies.into(),
            definitions,
            scope,
        }
    }

    /// The entities that it has, oldest first.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = Entity> {
        self.copies.iter().map(|copy| copy.entity)
    }

    /// Puts them back as they were. It sends no event and ages nothing, and an instance that is still there keeps
    /// its entity, while one that has ended gets a new one. It trips change detection, and markers follow. Delayed
    /// actions that have fired come back, and newer ones are cancelled.
    ///
    /// The game's entities are its own: one that has been despawned stays so, and a newer one stays as it is. From an
    /// observer of this crate's events, the load waits until all of them have been delivered.
    pub fn load(&self, world: &mut World) {
        self.load_mapped(world, EntityHashMap::new());
    }

    /// The same, after the game has spawned some entities again. `moved` has the new id for each old one.
    pub fn load_mapped(&self, world: &mut World, mut moved: EntityHashMap<Entity>) {
        let checkpoint = self.clone();
        after_reactions(world, move |world| {
            if let Some(silence) = Silence::begin(world) {
                checkpoint.load_silently(world, &mut moved, silence);
            }
        });
    }

    /// A hash of the state, to find out whether two runs agree. It is the same on every platform, whatever the ids of
    /// the entities are. It may change with a new version of this crate.
    pub fn checksum(&self) -> u64 {
        checksum::of(&self.copies)
    }
}

impl fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Checkpoint")
            .field("entities", &self.copies.len())
            .finish_non_exhaustive()
    }
}
