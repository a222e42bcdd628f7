//! The turn of one rule: its checks, its cooldown, and its actions in order.
//!
//! What sets a rule off puts its turn in the step's queue of consequences. Rules reach pools, effects
//! and cooldowns alike, so the timeline hands each turn to a [`RuleContext`], which has all three.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::{
    RuleFired,
    operation::{Operation, Origin},
    random::roll,
};
use crate::{
    actor::{EventTime, Phase, announce},
    cooldown::CooldownWalk,
    definition::{Action, Definitions, RuleId, When},
    effect::{EffectContext, EffectWalk, known},
    pool::PoolWalk,
    step::{
        Consequence, RuleTurn, SharedWork, SignalPayload, Step, TimedKind, Use, WorkCause,
        count_work,
    },
};

/// One actor at one instant, with all that a rule can reach.
pub(crate) struct RuleContext<'a> {
    pub(crate) world: &'a mut World,
    pub(crate) step: &'a mut Step,
    pub(crate) pools: &'a mut PoolWalk,
    pub(crate) effects: &'a mut EffectWalk,
    pub(crate) cooldowns: &'a mut CooldownWalk,
    pub(crate) log: &'a mut RuleLog,
}

/// What an actor's rules leave for the end of the step.
#[derive(Default)]
pub(crate) struct RuleLog {
    /// With the time of the first firing.
    fired: BTreeMap<RuleId, (EventTime, u64)>,
    pub(crate) remote: Vec<RemoteAction>,
}

/// An action for another actor.
pub(crate) struct RemoteAction {
    pub(crate) target: Entity,
    pub(crate) at: EventTime,
    pub(crate) work: SharedWork,
    operation: Operation,
    origin: Origin,
}

impl RuleLog {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.fired.is_empty()
    }

    pub(crate) fn announce(&self, world: &mut World, entity: Entity) {
        for (&rule, &(at, count)) in &self.fired {
            announce(
                world,
                at,
                RuleFired {
                    entity,
                    rule,
                    count,
                },
            );
        }
    }
}

impl RuleContext<'_> {
    pub(super) fn effect_context(&mut self) -> EffectContext<'_> {
        self.effects.context(self.world, self.step)
    }

    pub(crate) fn take_turn(&mut self, definitions: &Definitions, turn: &RuleTurn) {
        let (rule, actor) = (turn.rule(), self.step.actor);

        let cooldowns = rule.cooldown.map(|name| definitions.cooldowns_named(name));
        let read = |context: &mut Self, formula| {
            context.effect_context().read_in_rule(formula, Some(turn))
        };
        let refusal = if !rule.when.is_own()
            && !self.effect_context().is_acting(turn.owner.instance)
        {
            Some("its effect no longer acts")
        } else if rule.condition.iter().any(|it| read(self, it) == 0.0) {
            Some("its `if` is false")
        } else if cooldowns.is_some_and(|ids| !self.cooldowns.can_use(self.world, self.step, ids)) {
            Some("its cooldown cannot be used")
        } else {
            let chance = rule.chance.as_ref().map_or(1.0, |it| read(self, it));
            (!roll(self.world, actor, chance)).then_some("its roll has failed")
        };
        if let Some(why) = refusal {
            return debug!("{actor}: {} does not fire: {why}", turn.id());
        }
        let other = turn.payload.other;
        if let Some(ids) = cooldowns {
            self.cooldowns.use_together(self.world, self.step, ids);
            ids.iter()
                .for_each(|&id| self.queue_use(definitions, Use { id, target: other }));
        }
        self.fire(definitions, turn.id(), &rule.actions, Some(turn), other);
    }

    /// Queues the `do` of a cooldown that has been spent, and then the rules that wait for it.
    pub(crate) fn queue_use(&mut self, definitions: &Definitions, used: Use) {
        let Some(cooldown) = definitions
            .cooldown(used.id)
            .filter(|it| it.has_consequences)
        else {
            return;
        };
        let cause = WorkCause::Rule(RuleId::Cooldown(used.id));
        if !cooldown.actions.is_empty() && count_work(self.world, self.step, cause) {
            self.step.consequences.push_back(Consequence::Do(used));
        }
        let payload = SignalPayload {
            other: used.target,
            amount: 0.0,
        };
        (self.effect_context()).queue_listeners(cooldown.names().map(When::Used), payload, None);
    }

    pub(crate) fn do_actions_of(&mut self, definitions: &Definitions, Use { id, target }: Use) {
        if let Some(cooldown) = definitions.cooldown(id) {
            self.fire(
                definitions,
                RuleId::Cooldown(id),
                &cooldown.actions,
                None,
                target,
            );
        }
    }

    pub(crate) fn receive(&mut self, definitions: &Definitions, action: RemoteAction) {
        self.perform(definitions, action.operation, action.origin);
    }

    fn fire(
        &mut self,
        definitions: &Definitions,
        rule: RuleId,
        actions: &[Action],
        turn: Option<&RuleTurn>,
        other: Option<Entity>,
    ) {
        let (actor, at) = (self.step.actor, self.step.event_time(Phase::Consequences));
        debug!("{actor}: {rule} fires");
        self.log.fired.entry(rule).or_insert((at, 0)).1 += 1;
        for action in actions {
            let (target, origin) = self.direct(action, rule, turn, other);
            let Some((target, operation)) =
                target.and_then(|it| Some((it, self.read_action(definitions, action, it, turn)?)))
            else {
                continue;
            };
            if target == actor {
                self.perform(definitions, operation, origin);
                self.show_changes();
            } else {
                let work = self.step.work.share();
                self.log.remote.push(RemoteAction {
                    target,
                    at,
                    work,
                    operation,
                    origin,
                });
            }
        }
    }

    /// Who an action is done to, if there is anyone, and who stands behind it.
    fn direct(
        &self,
        action: &Action,
        rule: RuleId,
        turn: Option<&RuleTurn>,
        other: Option<Entity>,
    ) -> (Option<Entity>, Origin) {
        let (actor, owner) = (Some(self.step.actor), turn.map(|turn| &turn.owner));
        let (target, source) = match (action, turn) {
            (Action::ToOther(_), _) => (other, actor),
            (Action::ToSource(_), _) => (known(owner.and_then(|it| it.source)), actor),
            (_, Some(turn)) if turn.rule().when.is_own() => (actor, turn.owner.source),
            // A poison that drains on a signal is still its source's.
            (Action::Gain(..) | Action::Drain(..), Some(turn)) => {
                (actor, turn.owner.source.or(actor))
            }
            _ => (actor, actor),
        };
        (
            target,
            Origin {
                rule,
                source,
                other,
            },
        )
    }

    /// Lets the next action see what the last one has done.
    fn show_changes(&mut self) {
        if self.step.affects_other_kinds {
            self.pools.follow_stats(self.world, self.step);
        }
    }
}
