//! What sets a rule off puts its turn in the queue of consequences.

use std::{mem, sync::Arc};

use bevy::ecs::entity::Entity;
use smallvec::SmallVec;

use super::context::{Cause, Paid};
use crate::definition::{EffectDefinition, Key, Rule, RuleId, When};
use crate::engine::{
    Chain, Consequence, Slot, Walk,
    cooldown::Use,
    effect::{Instance, Status},
    stat::CapturedStats,
};
use crate::event::{EndReason, WorkCause};
use crate::time::{Moment, Span};

#[derive(Clone, Debug)]
pub(crate) struct RuleTurn {
    pub(in crate::engine) owner: RuleOwner,
    pub(in crate::engine) index: usize,
}

/// An instance as it was at the cause of one of its rules. It may have ended since.
#[derive(Clone, Debug)]
pub(crate) struct RuleOwner {
    pub(crate) definition: Arc<EffectDefinition>,
    pub(crate) instance: Entity,
    pub(crate) source: Option<Entity>,
    pub(crate) target: Option<Entity>,
    pub(crate) stacks: u32,
    pub(crate) magnitude: f64,
    /// Zero if it is permanent.
    pub(crate) remaining: Span,
    pub(crate) captured: CapturedStats,
}

impl RuleOwner {
    /// `None` unless the instance is defined, and takes part in the game.
    #[inline]
    pub(in crate::engine) fn of(instance: &Instance, now: Moment) -> Option<Self> {
        Some(Self {
            definition: instance
                .definition()
                .filter(|_| instance.takes_part())?
                .clone(),
            instance: instance.entity,
            source: instance.source,
            target: instance.target(),
            stacks: instance.stacks,
            magnitude: instance.magnitude,
            remaining: instance.remaining_at(now).unwrap_or_default(),
            captured: instance.captured().clone(),
        })
    }
}

impl RuleTurn {
    #[inline]
    pub(crate) fn rule(&self) -> &Rule {
        &self.owner.definition.rules[self.index]
    }

    #[inline]
    pub(crate) fn id(&self) -> RuleId {
        RuleId::Effect {
            id: self.owner.definition.id(),
            index: self.index,
        }
    }
}

impl Walk<'_> {
    #[inline]
    pub(in crate::engine) fn rule_owner(&self, slot: Slot) -> Option<RuleOwner> {
        RuleOwner::of(&self.actor.effects[slot], self.actor.effects.now())
    }

    pub(in crate::engine) fn queue_applied(&mut self, slot: Slot) {
        if let Some(owner) = self.rule_owner(slot) {
            self.gather(&owner, &[When::Applied], &Cause::about(owner.target));
            let received = owner.definition.tags.iter().copied().map(When::Received);
            self.gather_listeners(received, &Cause::about(owner.source), Some(slot));
            self.queue_gathered();
        }
    }

    /// `amount` is what each of the ticks is worth.
    #[inline]
    pub(in crate::engine) fn queue_ticked(&mut self, slot: Slot, count: u64, amount: f64) {
        if self.actor.effects[slot]
            .acting()
            .is_some_and(|own| own.derived.has_tick_rules)
            && let Some(owner) = self.rule_owner(slot)
        {
            for _ in 0..count {
                if self.step.work.is_stopped {
                    break;
                }
                self.gather(
                    &owner,
                    &[When::Ticked],
                    &Cause {
                        amount,
                        ..Cause::about(owner.target)
                    },
                );
                self.queue_gathered();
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
        self.gather(owner, causes, &Cause::about(owner.target));
        self.gather_listeners(
            owner.definition.tags.iter().copied().map(When::Lost),
            &Cause::default(),
            None,
        );
        self.queue_gathered();
    }

    /// For an instance that was scaled to zero. It never took hold, but an instant cast must land.
    pub(in crate::engine) fn queue_expired(&mut self, owner: &RuleOwner) {
        self.gather(owner, &[When::Expired], &Cause::about(owner.target));
        self.queue_gathered();
    }

    /// Queues the `do` of a cooldown that has been spent, and then the rules that wait for it.
    pub(in crate::engine) fn queue_use(&mut self, used: Use, paid: Paid) {
        let Some(cooldown) = self
            .definitions
            .cooldown(used.id)
            .filter(|own| own.has_consequences)
        else {
            return;
        };
        let cause = Cause {
            paid,
            ..Cause::about(used.target)
        };
        if !cooldown.actions.is_empty()
            && self.count_work(WorkCause::Rule(RuleId::Cooldown(used.id)))
        {
            self.queue(Consequence::Do(used.id, cause.clone()));
        }
        self.queue_listeners(cooldown.names().map(When::Used), &cause);
    }

    pub(in crate::engine) fn queue_about(&mut self, when: When, other: Option<Entity>) {
        self.queue_listeners([when], &Cause::about(other));
    }

    /// Queues the rules of acting instances that wait for one of `causes`.
    #[inline]
    pub(in crate::engine) fn queue_listeners(
        &mut self,
        causes: impl IntoIterator<Item = When>,
        cause: &Cause,
    ) {
        self.gather_listeners(causes, cause, None);
        self.queue_gathered();
    }

    /// Oldest instance first.
    fn gather_listeners(
        &mut self,
        causes: impl IntoIterator<Item = When>,
        cause: &Cause,
        except: Option<Slot>,
    ) {
        let definitions = self.definitions;
        let causes = SmallVec::<[_; 4]>::from_iter(
            causes
                .into_iter()
                .filter(|&when| definitions.is_awaited(when)),
        );
        if causes.is_empty() || self.step.work.is_stopped {
            return;
        }
        for slot in self
            .actor
            .effects
            .slots_of_any(causes.iter().copied().map(Key::Hears))
        {
            let listens = Some(slot) != except && self.actor.effects[slot].status == Status::Acting;
            if let Some(owner) = listens.then(|| self.rule_owner(slot)).flatten() {
                self.gather(&owner, &causes, cause);
            }
        }
    }

    fn gather(&mut self, owner: &RuleOwner, causes: &[When], cause: &Cause) {
        for (index, _) in owner
            .definition
            .rules
            .iter()
            .enumerate()
            .filter(|(_, rule)| causes.contains(&rule.when))
        {
            let turn = RuleTurn {
                owner: owner.clone(),
                index,
            };
            if let Some(chain) = self.admit_turn(&turn) {
                self.engine.gathered.push((chain, turn, cause.clone()));
            }
        }
    }

    /// The chain in which a rule gets its turn, unless it is left out of that, or the actor's rules rest.
    #[inline]
    pub(super) fn admit_turn(&mut self, turn: &RuleTurn) -> Option<Chain> {
        let chain = self.chain_through(turn.owner.definition.offline);
        (chain == Chain::Runs || !turn.rule().needs_play).then_some(())?;
        self.count_effects_once();
        self.count_work(WorkCause::Rule(turn.id())).then_some(chain)
    }

    /// The rules of one cause join the queue by their `order`.
    #[inline]
    fn queue_gathered(&mut self) {
        if !self.engine.gathered.is_empty() {
            let mut gathered = mem::take(&mut self.engine.gathered);
            gathered.sort_by_key(|(_, turn, _)| turn.rule().order);
            for (chain, turn, cause) in gathered.drain(..) {
                self.in_chain(chain, |walk| walk.queue(Consequence::Rule(turn, cause)));
            }
            self.engine.gathered = gathered;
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
    fn an_application_that_is_scaled_to_zero_fires_only_its_expired_rules() {
        let mut rig = Rig::new(ENDS);
        rig.apply("hero", "grudge");
        rig.set_base("hero", "length", 0.0);
        rig.apply("hero", "mark");
        assert_eq!(rig.emitted(), ["expired"]);
        rig.set_base("hero", "length", 1.0);
        rig.apply("hero", "mark");
        rig.play("2");
        assert_eq!(rig.emitted(), ["received", "ended", "expired", "lost"]);
    }
}
