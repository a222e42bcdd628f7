//! Limits on the work of one step, so that no definition can freeze the game.
//!
//! Past a limit, the actor's levels rest and its ticks are summed until the step ends. That is the
//! one case in which its outcome depends on the steps.

use bevy::{ecs::entity::MapEntities, prelude::*};
use serde::{Deserialize, Serialize};

use super::Step;
use crate::{
    actor::{Phase, announce, log_error_once},
    definition::{EffectId, PoolId},
};

/// An actor had too much to do at one instant or in one step. Its levels rested and its ticks were
/// summed for the rest of that step. It is also logged.
///
/// See [`BuffsPlugin::max_step_work`](crate::BuffsPlugin::max_step_work).
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct RunawayStopped {
    /// The actor.
    #[entities]
    pub entity: Entity,
    /// What it was doing when it reached the limit.
    pub cause: RunawayCause,
}

/// What an actor was doing when it reached a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(opaque, Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub enum RunawayCause {
    /// Entering or leaving a level.
    #[non_exhaustive]
    Level {
        /// The pool.
        pool: PoolId,
        /// The level's effect.
        effect: EffectId,
    },
    /// Ticks of this effect into a pool, which could not be summed.
    Ticks(EffectId),
}

#[derive(Resource, Clone, Copy)]
pub(crate) struct StepLimit(pub(crate) u64);

impl Default for StepLimit {
    fn default() -> Self {
        Self(10_000_000)
    }
}

#[derive(Default)]
pub(crate) struct Work {
    /// The walk resets it when time passes.
    pub(crate) at_instant: u32,
    in_step: u64,
    pub(crate) is_stopped: bool,
}

/// Counts one piece of work, and returns whether it may be done.
pub(crate) fn count_work(world: &mut World, step: &mut Step, cause: RunawayCause) -> bool {
    const AT_INSTANT: u32 = 10_000;
    let work = &mut step.work;
    if work.is_stopped {
        return false;
    }
    work.in_step += 1;
    work.at_instant += u32::from(matches!(cause, RunawayCause::Level { .. }));
    work.is_stopped =
        work.at_instant > AT_INSTANT || work.in_step > world.resource::<StepLimit>().0;
    if !work.is_stopped {
        return true;
    }
    let problem = match cause {
        RunawayCause::Level { pool, effect } => {
            format!("\"{pool}\" keeps entering and leaving the level of \"{effect}\"")
        }
        RunawayCause::Ticks(effect) => {
            format!("\"{effect}\" has too many ticks that cannot be summed")
        }
    };
    log_error_once(
        world,
        format_args!("an actor's levels were stopped for one step: {problem}"),
    );
    let stopped = RunawayStopped {
        entity: step.actor,
        cause,
    };
    announce(world, step.event_time(Phase::Consequences), [stopped]);
    false
}
