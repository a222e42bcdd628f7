//! The turn of one rule: its checks, its cooldown, and its actions in order.

use bevy::ecs::entity::Entity;
use bevy::log::debug;

use super::causes::RuleTurn;
use crate::definition::{Action, Key, RuleId};
use crate::engine::{Author, Engine, Operation, SharedWork, Walk, Work, cooldown::Use};
use crate::event::{EventTime, Phase, RuleFired};

/// An action for another actor. It is done at the end of the step.
pub(crate) struct RemoteAction {
    pub(crate) target: Entity,
    pub(crate) at: EventTime,
    work: SharedWork,
    operation: Operation,
    author: Author,
}

impl Walk<'_> {
    pub(in crate::engine) fn take_turn(&mut self, turn: &RuleTurn) {
        let rule = turn.rule();
        let cooldowns = rule
            .cooldown
            .map(|name| self.definitions.cooldowns_named(name));
        let refusal = if !rule.when.is_own()
            && !self
                .actor
                .effects
                .has_acting(Key::Instance(turn.owner.instance))
        {
            Some("its effect no longer acts")
        } else if rule
            .condition
            .iter()
            .any(|condition| self.read_in_rule(condition, Some(turn)) == 0.0)
        {
            Some("its `if` is false")
        } else if cooldowns.is_some_and(|ids| !self.can_use(ids)) {
            Some("its cooldown cannot be used")
        } else {
            let chance = rule
                .chance
                .as_ref()
                .map_or(1.0, |chance| self.read_in_rule(chance, Some(turn)));
            (!self.roll(chance)).then_some("its roll has failed")
        };
        if let Some(why) = refusal {
            return debug!("{}: {} does not fire: {why}", self.actor.id, turn.id());
        }
        let other = turn.payload.other;
        if let Some(ids) = cooldowns {
            self.use_together(ids);
            ids.iter()
                .for_each(|&id| self.queue_use(Use { id, target: other }));
        }
        self.fire(turn.id(), &rule.actions, Some(turn), other);
    }

    pub(in crate::engine) fn do_actions_of(&mut self, Use { id, target }: Use) {
        if let Some(cooldown) = self.definitions.cooldown(id) {
            self.fire(RuleId::Cooldown(id), &cooldown.actions, None, target);
        }
    }

    /// An id is unknown only if the action has waited over a hot reload.
    pub(crate) fn receive(&mut self, action: RemoteAction) {
        self.step.work = Work::remote(action.work);
        _ = self.perform(action.operation, &action.author);
    }

    fn fire(
        &mut self,
        rule: RuleId,
        actions: &[Action],
        turn: Option<&RuleTurn>,
        other: Option<Entity>,
    ) {
        let (actor, at) = (self.actor.id, self.step.event_time(Phase::Consequences));
        debug!("{actor}: {rule} fires");
        self.engine.lists.fired.entry(rule).or_insert((at, 0)).1 += 1;
        for action in actions {
            let Some((target, operation)) = self.read_action(action, turn, other) else {
                continue;
            };
            let author = Author {
                rule: Some(rule),
                captured: self.capture_for(action, &operation, turn),
            };
            if target == actor {
                // A refused application has its own event.
                _ = self.perform(operation, &author);
            } else {
                let work = self.step.work.share();
                self.engine.outbox.remote.push(RemoteAction {
                    target,
                    at,
                    work,
                    operation,
                    author,
                });
            }
        }
    }

    /// One event for each rule, by id.
    #[inline]
    pub(in crate::engine) fn report_firings(&mut self) {
        let Engine { lists, outbox, .. } = self.engine;
        if !lists.fired.is_empty() {
            lists.fired.sort_unstable_keys();
            for (&rule, &(at, count)) in &lists.fired {
                outbox.tell(
                    at,
                    RuleFired {
                        entity: self.actor.id,
                        rule,
                        count,
                    },
                );
            }
            lists.fired.clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::definition::RuleId;
    use crate::engine::rig::{Rig, at_any_rate, time};
    use crate::engine::rule::Signal;
    use crate::event::{PoolCause, PoolChanged};

    const LISTENERS: &str = r#"(
        pools: {"count": ()},
        effects: {
            "thorns": (duration: 9, stacking: Separate, tags: ["passive"], on: [
                (when: Signal("hurt"), do: [Gain("count", "signal.amount * this.magnitude")]),
                (when: Signal("shed"), if: "this.magnitude == signal.amount", do: [Remove("thorns")]),
                (when: Signal("snap"), do: [Gain("count", 1), Apply("break")]),
            ]),
            "break": (duration: 1, suppresses: ["passive"]),
        },
    )"#;

    #[test]
    fn a_listener_must_be_acting_at_the_cause_and_at_its_turn() {
        let mut rig = Rig::new(LISTENERS);
        rig.apply_all("hero", &["thorns", "thorns"]);
        rig.signal("hero", "snap");
        rig.signal("hero", Signal::new("hurt").amount(100.0));
        rig.play("1");
        rig.signal("hero", Signal::new("hurt").amount(10.0));
        rig.signal("hero", Signal::new("hurt").amount(-10.0));
        assert_eq!(rig.pool("hero", "count"), 21.0);
        let changed = rig.take::<PoolChanged>().remove(0);
        assert!(
            matches!(changed.cause, PoolCause::Rule(RuleId::Effect { id, index: 2, .. }) if id == "thorns")
        );
        assert_eq!(changed.source, Some(rig.id("hero")));
    }

    #[test]
    fn death_is_cheated_by_a_level_a_rule_and_a_cooldown_within_one_frame() {
        const ANGEL: &str = r#"(
            pools: {"health": (max: 100, levels: [(at_most: 0, effect: "down")])},
            effects: {
                "down": (duration: "permanent", tags: ["down"]),
                "angel": (duration: "permanent", on: [(when: Received("down"), cooldown: "angel", do: [Gain("health", 50)])]),
                "fire": (duration: 0.12, tick: (every: 0.02, amount: 25, drains: "health")),
            },
            cooldowns: {"angel": (duration: 60)},
        )"#;
        at_any_rate(ANGEL, |rig| {
            rig.apply_all("hero", &["angel", "fire"]);
            rig.play("0.1");
            assert_eq!(
                (rig.pool("hero", "health"), rig.ids("hero")),
                (25.0, vec!["angel", "fire"])
            );
            rig.play("0.9");
            assert_eq!(
                (rig.ids("hero"), rig.status("hero", "angel").remaining()),
                (vec!["angel", "down"], time("59.08"))
            );
        });
    }
}
