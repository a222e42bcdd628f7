//! Queueing the rules that something sets off. The `rule` module carries them out.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    Effect, EffectContext, Effects, EndReason,
    formulas::Inputs,
    instance::state::{EffectState, Status},
};
use crate::{
    definition::{CauseValue, EffectFilter, Formula, Interests, Variable, When},
    stat::CapturedStats,
    step::{Consequence, RuleOwner, RuleTurn, SignalPayload, WorkCause, count_work},
};

impl EffectState {
    /// `None` unless it takes part in the game: it is defined, bound and not frozen.
    pub(super) fn as_rule_owner(&self, instance: Entity) -> Option<RuleOwner> {
        let takes_part = matches!(self.status, Status::Acting | Status::Suppressed);
        Some(RuleOwner {
            definition: self.definition().filter(|_| takes_part)?.clone(),
            instance,
            source: self.source,
            stacks: self.stacks,
            magnitude: self.magnitude,
            captured: self.captured().clone(),
        })
    }

    /// As [`as_rule_owner`](Self::as_rule_owner), if some rule waits for its end.
    #[inline]
    pub(super) fn before_end(&self, instance: Entity) -> Option<RuleOwner> {
        self.definition()
            .filter(|it| it.derived.causes_rules_on_end)?;
        self.as_rule_owner(instance)
    }
}

impl EffectContext<'_> {
    pub(super) fn queue_applied(&mut self, instance: Entity) {
        if let Some(owner) = self
            .state(instance)
            .and_then(|it| it.as_rule_owner(instance))
        {
            self.queue_own(&owner, &[When::Applied], SignalPayload::default());
            let received = owner.definition.tags.iter().copied().map(When::Received);
            self.queue_listeners(received, SignalPayload::default(), Some(instance));
        }
    }

    pub(super) fn queue_ticked(&mut self, instance: Entity, count: u64) {
        let ticking = self
            .state(instance)
            .filter(|it| it.acting().is_some_and(|it| it.derived.has_tick_rules));
        if let Some(owner) = ticking.and_then(|it| it.as_rule_owner(instance)) {
            for _ in 0..count {
                if self.step.work.is_stopped {
                    break;
                }
                self.queue_own(&owner, &[When::Ticked], SignalPayload::default());
            }
        }
    }

    pub(super) fn queue_ended(&mut self, owner: &RuleOwner, reason: EndReason) {
        let causes: &[_] = match reason {
            EndReason::Replaced | EndReason::ActorDespawned => return,
            EndReason::Expired | EndReason::AgedOut => &[When::Expired, When::Ended],
            EndReason::Removed
            | EndReason::Dispelled
            | EndReason::Displaced
            | EndReason::SourceGone
            | EndReason::Dropped => &[When::Ended],
        };
        let aged_all = self.step.ages_all;
        self.step.ages_all |= reason == EndReason::Dropped;
        self.queue_own(owner, causes, SignalPayload::default());
        let lost = owner.definition.tags.iter().copied().map(When::Lost);
        self.queue_listeners(lost, SignalPayload::default(), None);
        self.step.ages_all = aged_all;
    }

    /// Queues the rules of acting instances that wait for one of `causes`, oldest instance first.
    pub(crate) fn queue_listeners(
        &mut self,
        causes: impl IntoIterator<Item = When>,
        payload: SignalPayload,
        except: Option<Entity>,
    ) {
        let causes = SmallVec::<[_; 4]>::from_iter(causes);
        let interests = Interests::of(causes.iter().copied());
        let list = self.world.get::<Effects>(self.step.actor);
        if self.step.work.is_stopped
            || !list.is_some_and(|list| list.0.interests.may_overlap(interests))
        {
            return;
        }
        let listener = |(instance, effect): (Entity, &Effect)| {
            let mut rules = effect.state.acting()?.rules.iter();
            let listens = Some(instance) != except && rules.any(|rule| causes.contains(&rule.when));
            listens.then(|| effect.state.as_rule_owner(instance))?
        };
        let listeners = self
            .effects(EffectFilter::HAS_INTERESTS)
            .filter_map(listener);
        for owner in SmallVec::<[_; 2]>::from_iter(listeners) {
            self.queue_own(&owner, &causes, payload);
        }
    }

    fn queue_own(&mut self, owner: &RuleOwner, causes: &[When], payload: SignalPayload) {
        let plays = self.step.plays(owner.definition.offline);
        for (index, rule) in owner.definition.rules.iter().enumerate() {
            if causes.contains(&rule.when) && (plays || !rule.needs_play) {
                let turn = RuleTurn {
                    owner: owner.clone(),
                    index,
                    payload,
                };
                self.count_effects_once();
                if count_work(self.world, self.step, WorkCause::Rule(turn.id())) {
                    self.step.consequences.push_back(Consequence::Rule(turn));
                }
            }
        }
    }

    /// Each effect that the actor has before the first rule of an instant allows one more.
    pub(super) fn count_effects_once(&mut self) {
        let count = || {
            self.world
                .get::<Effects>(self.step.actor)
                .map_or(0, |list| list.len())
        };
        self.step.work.effects.get_or_insert_with(count);
    }

    pub(crate) fn is_acting(&self, instance: Entity) -> bool {
        self.state(instance)
            .is_some_and(|state| state.acting().is_some())
    }

    /// The value of a formula in a rule, or without one in the `do` of a cooldown.
    pub(crate) fn read_in_rule(&self, formula: &Formula, turn: Option<&RuleTurn>) -> f64 {
        if let Some(number) = formula.as_number() {
            return number;
        }
        let inputs = Inputs {
            stats: self.world.get(self.step.actor),
            captured: turn.map_or(CapturedStats::NONE, |turn| &turn.owner.captured),
            actor: Some((self.world, self.step.actor)),
        };
        formula.evaluate(|variable| match (variable, turn) {
            (Variable::Cause(CauseValue::Stacks), Some(turn)) => turn.owner.stacks.into(),
            (Variable::Cause(CauseValue::Magnitude), Some(turn)) => turn.owner.magnitude,
            (Variable::Cause(CauseValue::SignalAmount), Some(turn)) => turn.payload.amount,
            _ => inputs.read(variable),
        })
    }
}
