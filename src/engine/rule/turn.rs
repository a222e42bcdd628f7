//! The turn of one rule: its checks, its payment, and its actions in order.

use bevy::ecs::entity::Entity;
use bevy::log::debug;

use super::{action::Whom, causes::RuleTurn};
use crate::definition::{Action, Definitions, Key, RuleId};
use crate::engine::{
    Author, Operation, Walk,
    cooldown::{Purchase, Use},
};
use crate::event::{RuleFired, WorkCause};

/// A rule that is doing its actions, or a cooldown that is doing its `do`.
pub(in crate::engine) struct Firing {
    rule: RuleId,
    turn: Option<RuleTurn>,
    other: Option<Entity>,
    next_action: usize,
    /// What a `ToEach` does, with those that have yet to get it, oldest last.
    each: Option<(Operation, Author, Vec<Entity>)>,
}

fn actions<'a>(
    rule: RuleId,
    turn: Option<&'a RuleTurn>,
    definitions: &'a Definitions,
) -> &'a [Action] {
    match (turn, rule) {
        (Some(turn), _) => &turn.rule().actions,
        (None, RuleId::Cooldown(id)) => definitions.cooldown(id).map_or(&[], |own| &own.actions),
        (None, RuleId::Effect { .. }) => &[],
    }
}

impl Walk<'_> {
    pub(in crate::engine) fn take_turn(&mut self, turn: RuleTurn) {
        let purchase = match self.check_turn(&turn) {
            Ok(purchase) => purchase,
            Err(why) => return debug!("{}: {} does not fire: {why}", self.actor.id, turn.id()),
        };
        let target = turn.payload.other;
        if let Some(purchase) = purchase {
            self.buy(purchase);
            let used = turn
                .rule()
                .cooldown
                .map_or(&[][..], |name| self.definitions.cooldowns_named(name));
            used.iter()
                .for_each(|&id| self.queue_use(Use { id, target }));
        }
        self.fire(turn.id(), Some(turn), target);
    }

    /// Returns what it must spend, or why it does not fire.
    fn check_turn(&mut self, turn: &RuleTurn) -> Result<Option<Purchase>, &'static str> {
        let rule = turn.rule();
        if !rule.when.is_own()
            && !self
                .actor
                .effects
                .has_acting(Key::Instance(turn.owner.instance))
        {
            return Err("its effect no longer acts");
        }
        if rule
            .condition
            .iter()
            .any(|condition| self.read_in_rule(condition, Some(turn)) == 0.0)
        {
            return Err("its `if` is false");
        }
        let is_free = rule.cooldown.is_none() && rule.cost.0.is_empty();
        let purchase = (!is_free).then(|| self.price_rule(turn)).transpose()?;
        let chance = rule
            .chance
            .as_ref()
            .map_or(1.0, |chance| self.read_in_rule(chance, Some(turn)));
        self.roll(chance)
            .then_some(purchase)
            .ok_or("its roll has failed")
    }

    pub(in crate::engine) fn do_actions_of(&mut self, Use { id, target }: Use) {
        self.fire(RuleId::Cooldown(id), None, target);
    }

    fn fire(&mut self, rule: RuleId, turn: Option<RuleTurn>, other: Option<Entity>) {
        debug!("{}: {rule} fires", self.actor.id);
        self.lists
            .fired
            .entry(rule)
            .or_insert((self.engine.timeline.event_time, 0))
            .1 += 1;
        self.go_on_firing(Firing {
            rule,
            turn,
            other,
            next_action: 0,
            each: None,
        });
    }

    /// Does the remaining actions, until one of them or the payment brings a pool to a level.
    pub(in crate::engine) fn go_on_firing(&mut self, mut firing: Firing) {
        while self.engine.queues.current.levels.is_empty() {
            if let Some((operation, author, targets)) = &mut firing.each
                && let Some(target) = targets.pop()
            {
                if self.count_work(WorkCause::Rule(firing.rule)) {
                    let target = self.reach(target);
                    self.perform_on(target, *operation, author);
                }
                continue;
            }
            let turn = firing.turn.as_ref();
            let Some(action) = actions(firing.rule, turn, self.definitions).get(firing.next_action)
            else {
                return;
            };
            firing.next_action += 1;
            let Some((whom, operation)) = self.read_action(action, turn, firing.other) else {
                continue;
            };
            let author = Author {
                rule: Some(firing.rule),
                captured: self.capture_for(action, &operation, turn),
            };
            match whom {
                Whom::One(target) => {
                    let target = self.reach(target);
                    self.perform_on(target, operation, &author);
                }
                Whom::Each(link) => {
                    let targets = self.followers(link).into_iter().rev().collect();
                    firing.each = Some((operation, author, targets));
                }
            }
        }
        let has_actions =
            firing.next_action < actions(firing.rule, firing.turn.as_ref(), self.definitions).len();
        if has_actions || firing.each.is_some() {
            self.engine.queues.current.firing = Some(self.waiting(Box::new(firing)));
        }
    }

    /// One event for each rule, by id.
    #[inline]
    pub(in crate::engine) fn report_firings(&mut self) {
        let (entity, fired) = (self.actor.id, &mut self.lists.fired);
        if !fired.is_empty() {
            fired.sort_unstable_keys();
            for (rule, (at, count)) in fired.drain(..) {
                self.engine.outbox.tell(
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
