//! Rollback with [`bevy_ggrs`], behind the feature `ggrs`. [The manual](crate::manual::checkpoints#rollback) sets
//! a match up.

mod confirmed;
mod entities;
mod frames;

use std::{fmt, mem};

use bevy::prelude::*;
use bevy_ggrs::{
    AdvanceWorld, AdvanceWorldSystems, GgrsSchedule, LoadWorld, LoadWorldSystems, Rollback,
    RunGgrsSystems, SaveWorld, SaveWorldSystems,
};
pub use confirmed::{Confirmable, Confirmed};

use crate::{
    ecs::{
        Budget, InMatch, announce_stats, log_error_once, reaction::deliver, rebuild_stale_actors,
        tick_match,
    },
    prelude::*,
};

/// Plays each entity that has [`Rollback`] in [`GgrsSchedule`], and saves and loads it by
/// [checkpoints](crate::checkpoint::Checkpoint). Other actors go on as [`BuffsPlugin`] has them. Add it after that and
/// `GgrsPlugin`, and register none of this crate's components for rollback.
///
/// [`BuffSystems::Tick`] and [`BuffSystems::Reap`] run in that schedule too, and each system there must be ordered
/// before or after them.
#[derive(Default)]
#[must_use]
pub struct BuffsGgrsPlugin {
    confirmed: Vec<fn(&mut App)>,
}

impl BuffsGgrsPlugin {
    /// Sends [`Confirmed<E>`] for an event of the game's own, as it does for those of this crate.
    pub fn confirm<E: Confirmable>(mut self) -> Self {
        self.confirmed.push(confirmed::register::<E>);
        self
    }
}

impl fmt::Debug for BuffsGgrsPlugin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("BuffsGgrsPlugin").finish_non_exhaustive()
    }
}

/// Present during a frame of the match, which no machine may cut short. It has the budget of the other actors.
#[derive(Resource)]
struct Playing(Budget);

impl Plugin for BuffsGgrsPlugin {
    fn build(&self, app: &mut App) {
        use BuffSystems::{Reap, Tick};
        if let Err(error) = app.try_register_required_components::<Rollback, InMatch>() {
            error!("add `BuffsGgrsPlugin` before any `Rollback` is spawned: {error}");
        }
        // Only these schedules run between two frames that are played again, so each frame leaves all settled.
        let settle = || (rebuild_stale_actors, deliver, announce_stats).chain();
        app.configure_sets(
            PreUpdate,
            RunGgrsSystems.after(BuffSystems::Ready).after(Reap),
        )
        .configure_sets(GgrsSchedule, (Tick, Reap).chain())
        .add_systems(
            GgrsSchedule,
            (
                tick_match.in_set(Tick),
                (deliver, announce_stats).chain().in_set(Reap),
            ),
        )
        .add_systems(
            AdvanceWorld,
            (start_frame, settle())
                .chain()
                .after(AdvanceWorldSystems::DespawnConfirmed)
                .before(AdvanceWorldSystems::Main),
        )
        .add_systems(
            AdvanceWorld,
            (settle(), end_frame)
                .chain()
                .in_set(AdvanceWorldSystems::Last),
        )
        .add_systems(SaveWorld, frames::save.before(SaveWorldSystems::Checksum))
        .add_systems(
            LoadWorld,
            (
                frames::fall_silent.before(LoadWorldSystems::EntityResurrect),
                frames::load.after(LoadWorldSystems::Mapping),
            ),
        )
        .add_systems(PreUpdate, confirmed::send.after(RunGgrsSystems));
        entities::register(app);
        frames::register(app);
        confirmed::register_own(app);
        self.confirmed.iter().for_each(|register| register(app));
    }
}

fn start_frame(world: &mut World) {
    if !world.resource::<Definitions>().is_loaded() {
        log_error_once(
            world,
            "the peers will disagree: start the session once the definitions have loaded",
        );
    }
    let budget = mem::replace(&mut *world.resource_mut(), Budget(None));
    world.insert_resource(Playing(budget));
}

fn end_frame(world: &mut World) {
    if let Some(Playing(budget)) = world.remove_resource() {
        world.insert_resource(budget);
    }
}
