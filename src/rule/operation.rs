//! One action: first its formulas are read on the rule's actor, and then it is done to its target.

use bevy::prelude::*;

use super::{Emitted, RuleContext};
use crate::{
    actor::{Phase, announce},
    cooldown::CooldownOperation,
    definition::{
        Action, Adjust, CooldownId, Definitions, Direction, EffectId, EmittedId, PoolId, RuleId,
        Tag, round_finely, round_significant,
    },
    effect::{Applier, Apply, EffectError, EffectSelector, known},
    pool::{Movement, PoolCause, edit_pools},
    stat::CapturedStats,
    step::{RuleTurn, WorkCause, stop_work},
};

/// An action whose formulas have been read.
pub(super) enum Operation {
    Apply(Apply, CapturedStats),
    Remove(EffectSelector),
    Dispel(Tag),
    Adjust(EffectSelector, Adjust),
    Move(PoolId, Direction, f64),
    /// With an id or a tag.
    Cooldown(CooldownId, CooldownOperation),
    Emit(EmittedId),
}

#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub(super) rule: RuleId,
    /// Who stands behind the action. It may be `LOST_SOURCE`.
    pub(super) source: Option<Entity>,
    pub(super) other: Option<Entity>,
}

impl RuleContext<'_> {
    /// `None` if there is nothing to do.
    pub(super) fn read_action(
        &mut self,
        definitions: &Definitions,
        action: &Action,
        target: Entity,
        turn: Option<&RuleTurn>,
    ) -> Option<Operation> {
        let own_turn = turn.filter(|_| target == self.step.actor);
        let select = |id: EffectId| match own_turn.filter(|it| it.owner.definition.id() == id) {
            Some(turn) => turn.owner.instance.into(),
            None => id.into(),
        };
        let mut read = |formula| self.effect_context().read_in_rule(formula, turn).max(0.0);
        let apply = match *action.innermost() {
            Action::Apply(id) => Apply::new(id),
            Action::ApplyWith {
                effect,
                ref stacks,
                ref magnitude,
            } => {
                let stacks = Some(round_significant(read(stacks)) as u32).filter(|&it| it > 0)?;
                Apply::new(effect)
                    .stacks(stacks)
                    .magnitude(round_finely(read(magnitude)))
            }
            Action::Remove(id) => return Some(Operation::Remove(select(id))),
            Action::Dispel(tag) => return Some(Operation::Dispel(tag)),
            Action::Adjust(id, adjust) => return Some(Operation::Adjust(select(id), adjust)),
            Action::Gain(id, ref amount) => {
                return Some(Operation::Move(id, Direction::Up, read(amount)));
            }
            Action::Drain(id, ref amount) => {
                return Some(Operation::Move(id, Direction::Down, read(amount)));
            }
            Action::Start(name) => {
                return Some(Operation::Cooldown(name, CooldownOperation::Start));
            }
            Action::Reset(name) => {
                return Some(Operation::Cooldown(name, CooldownOperation::Reset));
            }
            Action::Shorten(name, by) => {
                return Some(Operation::Cooldown(name, CooldownOperation::Shorten(by)));
            }
            Action::Emit(id) => return Some(Operation::Emit(id)),
            Action::ToOther(_) | Action::ToSource(_) => return None,
        };
        // With `ToOther` or `ToSource` the actor is the source, and not that of its instance.
        let captured = match turn.filter(|it| it.rule().when.is_own() && action.applied().is_some())
        {
            Some(turn) => turn.owner.captured.clone(),
            None => CapturedStats::of(
                self.world.get(self.step.actor),
                &definitions.effect(apply.id)?.derived.captures,
            ),
        };
        Some(Operation::Apply(apply, captured))
    }

    /// A refused application has its own event. An id is unknown only if the action has waited over
    /// a hot reload.
    pub(super) fn perform(
        &mut self,
        definitions: &Definitions,
        operation: Operation,
        origin: Origin,
    ) {
        let Origin { rule, other, .. } = origin;
        let (entity, source) = (self.step.actor, known(origin.source));
        let at = self.step.event_time(Phase::Consequences);
        match operation {
            Operation::Apply(apply, captured) => {
                let applied = self.effect_context().apply_with(
                    definitions,
                    Applier::Captured(&captured),
                    apply.source(origin.source),
                );
                // Effects that multiply would otherwise go on, at the limit, for all of an absence.
                if let Err(EffectError::TooMany { .. }) = applied {
                    stop_work(self.world, self.step, WorkCause::Rule(rule));
                }
            }
            Operation::Remove(which) => _ = self.effect_context().remove(which, source),
            Operation::Dispel(tag) => _ = self.effect_context().dispel(tag, usize::MAX, source),
            Operation::Adjust(which, adjust) => {
                _ = self.effect_context().adjust(which, adjust, source)
            }
            Operation::Move(pool, direction, number) => {
                edit_pools(self.world, entity, |mut pools| {
                    let (amount, cause) = (pools.amount_in(pool, number), PoolCause::Rule(rule));
                    pools.apply(Movement {
                        pool,
                        direction,
                        amount,
                        source,
                        cause,
                        at,
                    });
                });
            }
            Operation::Cooldown(name, operation) => {
                for &id in definitions.cooldowns_named(name) {
                    self.cooldowns.operate(self.world, self.step, id, operation);
                }
            }
            Operation::Emit(id) => {
                self.step.paid_out = true;
                announce(
                    self.world,
                    at,
                    Emitted {
                        entity,
                        id,
                        rule,
                        source,
                        other,
                    },
                );
            }
        }
    }
}
