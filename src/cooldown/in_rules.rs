//! What rules do to cooldowns, in the middle of an instant.
//!
//! A recharge that has just given a charge back may be waiting to read its `scale`, at the end of the
//! instant. It stands at zero until then. A rule that ends or restarts it also ends that wait.

use bevy::prelude::*;

use super::{
    CooldownOperation, CooldownUser, CooldownWalk, Cooldowns, LeftToDo,
    inputs::{Inputs, SeenEffect},
    spend::CooldownUserItem,
};
use crate::{
    actor::{Phase, log_error_once},
    definition::{CooldownDefinition, CooldownId},
    step::Step,
};

impl CooldownWalk {
    pub(crate) fn can_use(&mut self, world: &mut World, step: &Step, ids: &[CooldownId]) -> bool {
        let usable = self.with_user(world, step, |_, user, effects| {
            let is_frozen = |all: &[&_]| {
                all.iter()
                    .any(|it: &&CooldownDefinition| step.mode.freezes(it.offline))
            };
            user.cooldowns
                .spent_by(ids)
                .is_ok_and(|all| !is_frozen(&all))
                && user.cooldowns.check(ids, user.inputs(effects)).is_ok()
        });
        usable.unwrap_or_else(|| {
            log_error_once(
                world,
                "a rule cannot use its `cooldown`: add `Cooldowns::default()` to the actor",
            );
            false
        })
    }

    /// They must be usable.
    pub(crate) fn use_together(&mut self, world: &mut World, step: &Step, ids: &[CooldownId]) {
        self.with_user(world, step, |_, user, effects| {
            user.use_together(ids, step.event_time(Phase::Consequences), effects)
        });
    }

    /// It leaves a frozen cooldown as it is.
    pub(crate) fn operate(
        &mut self,
        world: &mut World,
        step: &Step,
        id: CooldownId,
        operation: CooldownOperation,
    ) {
        self.with_user(world, step, |walk, user, effects| {
            if user
                .cooldowns
                .definition(id)
                .is_none_or(|it| step.mode.freezes(it.offline))
            {
                return;
            }
            // There is nothing to take time off until it has its length.
            if let CooldownOperation::Shorten(_) = operation
                && let Some(at) = walk.restarting.iter().position(|it| it.0 == id)
            {
                let inputs = Inputs {
                    stats: user.stats,
                    effects,
                    pools: user.pools.as_deref(),
                };
                let (_, overrun) = walk.restarting.remove(at);
                walk.count(id, user.cooldowns.restart(id, overrun, inputs));
                user.cooldowns.edit(|_| {});
            }
            if let Ok(Some(LeftToDo::Ready(ready))) =
                user.operate(step.actor, id, operation, effects)
            {
                walk.count(id, ready.count);
            }
        });
    }

    /// `None` if the actor has no cooldowns.
    pub(super) fn with_user<R>(
        &mut self,
        world: &mut World,
        step: &Step,
        task: impl FnOnce(&mut Self, &mut CooldownUserItem, &[SeenEffect]) -> R,
    ) -> Option<R> {
        let effects = SeenEffect::on(world, step.actor);
        let mut actor = world.get_entity_mut(step.actor).ok()?;
        let mut user = actor.get_components_mut::<CooldownUser>().ok()?;
        user.follow_stats();

        user.cooldowns.bypass_change_detection().catch_up();
        self.forget_ended_waits(&user.cooldowns);
        let result = task(self, &mut user, &effects);
        self.forget_ended_waits(&user.cooldowns);
        self.is_running |= user.cooldowns.is_running();
        Some(result)
    }

    fn forget_ended_waits(&mut self, cooldowns: &Cooldowns) {
        (self.restarting).retain(|&mut (id, _)| {
            cooldowns
                .recharge(id)
                .is_some_and(|it| it.cycle.left.is_zero())
        });
    }
}
