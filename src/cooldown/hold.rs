//! Cooldowns that the game holds down, as a player holds a button.
//!
//! Such an actor is walked in every frame. At each instant, once all else has settled, it uses what it
//! can. Its next breakpoint is where a charge or a cost will be there. What else can refuse a use ends
//! at a breakpoint of its own.

use std::time::Duration;

use bevy::{ecs::entity::MapEntities, prelude::*};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{CooldownError, CooldownWalk, Cooldowns};
use crate::{
    actor::{Phase, announce},
    definition::CooldownId,
    step::{Consequence, Step, Use, WorkCause, count_work},
    time::Span,
};

/// A cooldown that is [held](crate::actor::ActorCommandsExt::hold_cooldown) has been used. Each use is an
/// event of its own.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct HeldCooldownUsed {
    /// The actor.
    #[entities]
    pub entity: Entity,
    /// The cooldown.
    pub id: CooldownId,
    /// The target that it is held on.
    #[entities]
    pub target: Option<Entity>,
    /// How long ago that was, in the actor's time. A bullet has flown that long already.
    pub late: Duration,
}

/// In the order in which they were pressed. Like any input, it is not saved.
#[derive(Component, Clone, Default)]
#[component(storage = "SparseSet", clone_behavior = Ignore)]
pub(super) struct Holds(SmallVec<[Use; 1]>);

/// Holding one again changes only its target.
pub(crate) fn hold(world: &mut World, actor: Entity, held: Use) -> Result<(), CooldownError> {
    let mut actor = world.entity_mut(actor);
    actor
        .get::<Cooldowns>()
        .ok_or(CooldownError::NoCooldowns)?
        .look_up(held.id)?;
    let mut holds = actor.entry::<Holds>().or_default().into_mut();
    match holds.0.iter_mut().find(|it| it.id == held.id) {
        Some(known) => *known = held,
        None => holds.0.push(held),
    }
    Ok(())
}

pub(crate) fn release(world: &mut World, actor: Entity, id: CooldownId) {
    if let Some(mut holds) = world.get_mut::<Holds>(actor) {
        holds.0.retain(|held| held.id != id);
        if holds.0.is_empty() {
            world.entity_mut(actor).remove::<Holds>();
        }
    }
}

impl CooldownWalk {
    /// Uses the first one that can be used. Its consequences come before the next.
    pub(super) fn use_held(&mut self, world: &mut World, step: &mut Step) {
        let Holds(holds) = world.get(step.actor).cloned().unwrap_or_default();
        let Some(held) = holds
            .into_iter()
            .find(|held| self.check_held(world, step, held.id) == Some(Ok(())))
        else {
            return;
        };
        let (Use { id, target }, was_stopped) = (held, step.work.is_stopped);
        if !count_work(world, step, WorkCause::Hold(id)) {
            // It takes no time, and would do the same in every frame.
            if !was_stopped {
                release(world, step.actor, id);
            }
            return;
        }
        self.use_together(world, step, &[id]);
        let used = HeldCooldownUsed {
            entity: step.actor,
            id,
            target,
            late: step.before_end.into(),
        };
        announce(world, step.event_time(Phase::Consequences), used);
        step.consequences.push_back(Consequence::Used(held));
    }

    pub(super) fn plan_holds(&mut self, world: &mut World, step: &Step) {
        let Holds(holds) = world.get(step.actor).cloned().unwrap_or_default();
        for held in holds.iter().filter(|_| !step.work.is_stopped) {
            let wait = match self.check_held(world, step, held.id) {
                Some(Err(CooldownError::Cooling { id, wait }))
                    if !has_resets(world, step.actor, id) =>
                {
                    wait
                }
                Some(Err(CooldownError::Insufficient { wait, .. })) => wait,
                _ => None,
            };
            let wait = wait
                .map(Span::from)
                .filter(|&wait| !wait.is_zero() && wait <= step.before_end);
            self.next_breakpoint = self
                .next_breakpoint
                .max(wait.map(|wait| step.before_end - wait));
        }
    }

    fn check_held(
        &mut self,
        world: &mut World,
        step: &Step,
        id: CooldownId,
    ) -> Option<Result<(), CooldownError>> {
        self.with_user(world, step, |_, user, effects| {
            user.cooldowns.check(&[id], user.inputs(effects)).map(drop)
        })
    }
}

fn has_resets(world: &World, actor: Entity, id: CooldownId) -> bool {
    let definition = world
        .get::<Cooldowns>(actor)
        .and_then(|it| it.definition(id));
    definition.is_some_and(|it| it.schedule.is_some())
}
