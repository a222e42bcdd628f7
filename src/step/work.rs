//! Limits on the work of one step, so that no definition can freeze the game.
//!
//! Past a limit, the actor's rules and levels rest and its ticks are summed until the step ends. That
//! is the one case in which its outcome depends on the steps.

use std::{
    mem,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
};

use bevy::{ecs::entity::MapEntities, prelude::*};
use serde::{Deserialize, Serialize};

use super::Step;
use crate::{
    actor::{Phase, announce, log_error_once},
    definition::{CooldownId, EffectId, PoolId, RuleId},
};

/// An actor had too much to do at one instant or in one step. Its rules and levels rested and its
/// ticks were summed for the rest of that step. It is also logged.
///
/// See [`BuffsPlugin::max_step_work`](crate::BuffsPlugin::max_step_work).
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct WorkLimitReached {
    /// The actor.
    #[entities]
    pub entity: Entity,
    /// What it was doing when it reached the limit.
    pub cause: WorkCause,
}

/// What an actor was doing when it reached a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(opaque, Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub enum WorkCause {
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
    /// Setting off this rule.
    Rule(RuleId),
    /// Using this cooldown, which the game held down. It has been released.
    Hold(CooldownId),
}

#[derive(Resource, Clone, Copy)]
pub(crate) struct StepLimit(pub(crate) u64);

impl Default for StepLimit {
    fn default() -> Self {
        Self(10_000_000)
    }
}

/// How many rules and levels one instant may have, beside one for each effect.
const AT_INSTANT: usize = 10_000;

#[derive(Default)]
pub(crate) struct Work {
    at_instant: usize,
    /// How many effects the actor had at the first rule of this instant.
    pub(crate) effects: Option<usize>,
    in_step: u64,
    pub(crate) is_stopped: bool,
    /// Present once the step has sent an action to another actor, or if it does such an action.
    shared: Option<SharedWork>,
    is_remote: bool,
}

/// The allowance for all that the actions of one step cause on other actors, and those in turn.
#[derive(Clone)]
pub(crate) struct SharedWork(Arc<Allowance>);

struct Allowance {
    left: AtomicUsize,
    is_stopped: AtomicBool,
}

impl Work {
    /// For a step that does an action from another actor.
    pub(crate) fn remote(shared: SharedWork) -> Self {
        Self {
            is_stopped: shared.0.is_stopped.load(Relaxed),
            shared: Some(shared),
            is_remote: true,
            ..default()
        }
    }

    pub(super) fn start_instant(&mut self) {
        (self.at_instant, self.effects) = (0, None);
    }

    /// The allowance to send along with an action. Each of the first step's actions adds to it, since a
    /// long absence may send very many.
    pub(crate) fn share(&mut self) -> SharedWork {
        const PER_ACTION: usize = 64;
        let shared = self.shared.get_or_insert_with(|| {
            SharedWork(Arc::new(Allowance {
                left: AT_INSTANT.into(),
                is_stopped: self.is_stopped.into(),
            }))
        });
        if !self.is_remote {
            shared.0.left.fetch_add(PER_ACTION, Relaxed);
        }
        shared.clone()
    }

    /// Returns whether that is still within the limits.
    fn add_one(&mut self, cause: WorkCause, StepLimit(limit): StepLimit) -> bool {
        self.in_step += 1;
        self.at_instant += usize::from(!matches!(cause, WorkCause::Ticks(_)));
        let effects = self.effects.unwrap_or(0);
        let shared = self.shared.as_ref().filter(|_| self.is_remote);
        let take_one = |it: &SharedWork| {
            it.0.left
                .fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1))
                .is_ok()
        };
        self.at_instant <= AT_INSTANT + effects
            && self.in_step <= limit
            && shared.is_none_or(take_one)
    }
}

/// Counts one piece of work, and returns whether it may be done.
pub(crate) fn count_work(world: &mut World, step: &mut Step, cause: WorkCause) -> bool {
    if !step.work.is_stopped && !step.work.add_one(cause, *world.resource()) {
        stop_work(world, step, cause);
    }
    !step.work.is_stopped
}

/// Rests the actor's rules and levels until the step ends, and tells the game once.
#[cold]
pub(crate) fn stop_work(world: &mut World, step: &mut Step, cause: WorkCause) {
    let work = &mut step.work;
    if mem::replace(&mut work.is_stopped, true) {
        return;
    }
    work.shared
        .iter()
        .for_each(|it| it.0.is_stopped.store(true, Relaxed));
    let problem = match cause {
        WorkCause::Level { pool, effect } => {
            format!("\"{pool}\" keeps entering and leaving the level of \"{effect}\"")
        }
        WorkCause::Ticks(effect) => {
            format!("\"{effect}\" has too many ticks that cannot be summed")
        }
        WorkCause::Hold(id) => format!("\"{id}\" is held, and can be used without end"),
        WorkCause::Rule(rule) => format!("{rule} keeps being set off"),
    };
    log_error_once(
        world,
        format_args!("an actor's rules and levels were stopped for one step: {problem}"),
    );
    let stopped = WorkLimitReached {
        entity: step.actor,
        cause,
    };
    announce(world, step.event_time(Phase::Consequences), stopped);
}
