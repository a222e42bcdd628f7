//! What sets a rule off puts its turn in the queue of consequences.

use std::sync::Arc;

use bevy::ecs::entity::Entity;
use smallvec::SmallVec;

use super::signal::SignalPayload;
use crate::definition::{EffectDefinition, Key, Rule, RuleId, When};
use crate::engine::{
    Chain, Consequence, Slot, Walk,
    cooldown::Use,
    effect::{Instance, Status},
    stat::CapturedStats,
};
use crate::event::{EndReason, WorkCause};

#[derive(Clone, Debug)]
pub(crate) struct RuleTurn {
    pub(in crate::engine) owner: RuleOwner,
    index: usize,
    pub(in crate::engine) payload: SignalPayload,
}

/// An instance as it was at the cause of one of its rules. It may have ended since.
#[derive(Clone, Debug)]
pub(crate) struct RuleOwner {
    pub(crate) definition: Arc<EffectDefinition>,
    pub(crate) instance: Entity,
    pub(crate) source: Option<Entity>,
    pub(crate) stacks: u32,
    pub(crate) magnitude: f64,
    pub(crate) captured: CapturedStats,
}

impl RuleTurn {
    pub(crate) fn rule(&self) -> &Rule {
        &self.owner.definition.rules[self.index]
    }

    pub(crate) fn id(&self) -> RuleId {
        RuleId::Effect {
            id: self.owner.definition.id(),
            index: self.index,
        }
    }
}

impl RuleOwner {
    /// `None` unless it is defined, and takes part in the game.
    pub(in crate::engine) fn of(instance: &Instance) -> Option<Self> {
        Some(Self {
            definition: instance
                .definition()
                .filter(|_| instance.takes_part())?
                .clone(),
            instance: instance.entity,
            source: instance.source,
            stacks: instance.stacks,
            magnitude: instance.magnitude,
            captured: instance.captured().clone(),
        })
    }
}

impl Walk<'_> {
    pub(in crate::engine) fn queue_applied(&mut self, slot: Slot) {
        if let Some(owner) = RuleOwner::of(&self.actor.effects[slot]) {
            self.queue_own(&owner, &[When::Applied], SignalPayload::default());
            let received = owner.definition.tags.iter().copied().map(When::Received);
            self.queue_listeners(received, SignalPayload::default(), Some(slot));
        }
    }

    #[inline]
    pub(in crate::engine) fn queue_ticked(&mut self, slot: Slot, count: u64) {
        let instance = &self.actor.effects[slot];
        if instance
            .acting()
            .is_some_and(|own| own.derived.has_tick_rules)
            && let Some(owner) = RuleOwner::of(instance)
        {
            for _ in 0..count {
                if self.step.work.is_stopped {
                    break;
                }
                self.queue_own(&owner, &[When::Ticked], SignalPayload::default());
            }
        }
    }

    pub(in crate::engine) fn queue_ended(&mut self, owner: &RuleOwner, reason: EndReason) {
        let causes: &[_] = match reason {
            EndReason::Replaced | EndReason::ActorDespawned => return,
            EndReason::Expired | EndReason::AgedOut => &[When::Expired, When::Ended],
            EndReason::Removed
            | EndReason::Dispelled
            | EndReason::Displaced
            | EndReason::SourceGone
            | EndReason::Dropped => &[When::Ended],
        };
        self.queue_own(owner, causes, SignalPayload::default());
        let lost = owner.definition.tags.iter().copied().map(When::Lost);
        self.queue_listeners(lost, SignalPayload::default(), None);
    }

    /// Queues the `do` of a cooldown that has been spent, and then the rules that wait for it.
    pub(in crate::engine) fn queue_use(&mut self, used: Use) {
        let Some(cooldown) = self
            .definitions
            .cooldown(used.id)
            .filter(|own| own.has_consequences)
        else {
            return;
        };
        if !cooldown.actions.is_empty()
            && self.count_work(WorkCause::Rule(RuleId::Cooldown(used.id)))
        {
            self.queue(Consequence::Do(used));
        }
        let payload = SignalPayload {
            other: used.target,
            amount: 0.0,
        };
        self.queue_listeners(cooldown.names().map(When::Used), payload, None);
    }

    pub(in crate::engine) fn queue_about(&mut self, cause: When, other: Option<Entity>) {
        self.queue_listeners([cause], SignalPayload { other, amount: 0.0 }, None);
    }

    /// Queues the rules of acting instances that wait for one of `causes`, oldest instance first.
    pub(super) fn queue_listeners(
        &mut self,
        causes: impl IntoIterator<Item = When>,
        payload: SignalPayload,
        except: Option<Slot>,
    ) {
        if self.step.work.is_stopped {
            return;
        }
        let causes = SmallVec::<[_; 4]>::from_iter(causes);
        for slot in self
            .actor
            .effects
            .slots_of_any(causes.iter().copied().map(Key::Hears))
        {
            let instance = &self.actor.effects[slot];
            let listens = Some(slot) != except && instance.status == Status::Acting;
            if let Some(owner) = listens.then(|| RuleOwner::of(instance)).flatten() {
                self.queue_own(&owner, &causes, payload);
            }
        }
    }

    fn queue_own(&mut self, owner: &RuleOwner, causes: &[When], payload: SignalPayload) {
        let chain = self.chain_through(owner.definition.offline);
        for (index, rule) in owner.definition.rules.iter().enumerate() {
            if causes.contains(&rule.when) && (chain == Chain::Runs || !rule.needs_play) {
                let turn = RuleTurn {
                    owner: owner.clone(),
                    index,
                    payload,
                };
                self.count_effects_once();
                if self.count_work(WorkCause::Rule(turn.id())) {
                    self.in_chain(chain, |walk| walk.queue(Consequence::Rule(turn)));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::rig::{Rig, at_any_rate};
    use crate::event::RuleFired;

    #[test]
    fn one_instant_has_one_order() {
        const ORDER: &str = r#"(
            effects: {
                "old": (duration: "permanent", on: [(when: Lost("t"), do: [Emit("old lost")]), (when: Received("n"), do: [Emit("old received")])]),
                "young": (duration: "permanent", on: [(when: Lost("t"), do: [Emit("young lost")])]),
                "fuse": (duration: 1.5, tags: ["t"], tick: (every: 1.5), then: "next", on: [
                    (when: Ended, do: [Emit("ended")]),
                    (when: Expired, do: [Emit("expired")]),
                    (when: Ticked, if: "stacks.fuse == 0", do: [Emit("ticked")]),
                    (when: Lost("t"), do: [Emit("never")]),
                ]),
                "next": (duration: 0, tags: ["n"], tick: (), on: [
                    (when: Ended, do: [Emit("next ended")]),
                    (when: Ticked, do: [Emit("next ticked")]),
                    (when: Applied, if: "stacks.next == 0", do: [Emit("next applied")]),
                ]),
            },
        )"#;
        at_any_rate(ORDER, |rig| {
            rig.apply_all("hero", &["old", "fuse", "young"]);
            rig.play("2");
            assert_eq!(
                rig.emitted(),
                [
                    "ticked",
                    "ended",
                    "expired",
                    "old lost",
                    "young lost",
                    "next applied",
                    "old received",
                    "next ticked",
                    "next ended"
                ]
            );
        });
    }

    #[test]
    fn each_tick_fires_alone_also_the_first_and_the_partial_one() {
        const PULSE: &str = r#"(
            pools: {"count": ()},
            effects: {"pulse": (duration: 2.5, max_stacks: 9, tick: (every: 1, on_apply: true, partial: true), on: [
                (when: Ticked, do: [Gain("count", "pool.count * 9 + this.stacks"), Adjust("pulse", AddStacks(1))]),
            ])},
        )"#;
        at_any_rate(PULSE, |rig| {
            rig.apply("hero", "pulse");
            rig.play("3");
            assert_eq!(rig.pool("hero", "count"), 1234.0);
            assert_eq!(
                rig.take::<RuleFired>()
                    .iter()
                    .map(|it| it.count)
                    .sum::<u64>(),
                4
            );
        });
    }

    #[test]
    fn who_hears_of_an_end_is_decided_when_all_of_that_instant_have_ended() {
        let mut rig = Rig::new(
            r#"(effects: {
            "curse": (duration: 2, tags: ["curse"]),
            "silence": (duration: 2, suppresses: ["passive"]),
            "relief": (duration: "permanent", tags: ["passive"], on: [(when: Lost("curse"), do: [Emit("relief")])]),
        })"#,
        );
        rig.apply_all("hero", &["relief", "curse", "silence"]);
        rig.apply_all("foe", &["relief", "silence", "curse"]);
        rig.play("3");
        assert_eq!(rig.emitted(), ["relief"; 2]);
    }

    const ENDS: &str = r#"(
        stats: {"length": (base: 1)},
        effects: {
            "mark": (duration: 2, scale: "length", tags: ["t"], stacking: Separate, max_stacks: 1, ends_with_source: true, tick: (every: 9, on_apply: true), on: [
                (when: Ended, do: [Emit("ended")]),
                (when: Expired, do: [Emit("expired")]),
            ]),
            "grudge": (duration: "permanent", on: [(when: Received("t"), do: [Emit("received")]), (when: Lost("t"), do: [Emit("lost")])]),
        },
    )"#;

    #[test]
    fn an_application_that_is_scaled_to_zero_fires_no_rule() {
        let mut rig = Rig::new(ENDS);
        rig.apply("hero", "grudge");
        rig.set_base("hero", "length", 0.0);
        rig.apply("hero", "mark");
        assert_eq!(rig.take::<RuleFired>(), []);
        rig.set_base("hero", "length", 1.0);
        rig.apply("hero", "mark");
        rig.play("2");
        assert_eq!(rig.emitted(), ["received", "ended", "expired", "lost"]);
    }
}
