//! The turn of one rule: its checks, its payment, and its actions in order.

use bevy::ecs::entity::Entity;
use bevy::log::debug;

use super::{
    action::Whom,
    causes::RuleTurn,
    context::{Cause, Context},
};
use crate::definition::{Action, CooldownId, Definitions, Key, RuleId};
use crate::engine::{
    Author, InPlace, Operation, Walk,
    cooldown::{Purchase, Use},
};
use crate::event::{PoolCause, RuleFired, WorkCause};

/// A rule that is doing its actions, or a cooldown that is doing its `do`.
pub(in crate::engine) struct Firing {
    doer: Doer,
    cause: Cause,
    next_action: usize,
    each: Option<Box<Each>>,
}

enum Doer {
    Rule(RuleTurn),
    /// The `else` of a rule.
    Else(RuleTurn),
    Cooldown(CooldownId),
}

/// What a `ToEach` does, with those that have yet to get it, oldest last.
struct Each(Operation, Author, Vec<Entity>);

impl Doer {
    #[inline]
    fn turn(&self) -> Option<&RuleTurn> {
        match self {
            Self::Rule(turn) | Self::Else(turn) => Some(turn),
            Self::Cooldown(_) => None,
        }
    }

    #[inline]
    fn id(&self) -> RuleId {
        match self {
            Self::Rule(turn) | Self::Else(turn) => turn.id(),
            Self::Cooldown(id) => RuleId::Cooldown(*id),
        }
    }

    #[inline]
    fn actions<'a>(&'a self, definitions: &'a Definitions) -> &'a [Action] {
        match self {
            Self::Rule(turn) => &turn.rule().actions,
            Self::Else(turn) => &turn.rule().otherwise,
            Self::Cooldown(id) => definitions.cooldown(*id).map_or(&[], |own| &own.actions),
        }
    }
}

impl Walk<'_> {
    pub(in crate::engine) fn take_turn(&mut self, turn: RuleTurn, mut cause: Cause) {
        let (actor, when) = (self.actor.id, turn.rule().when);
        let has_stopped_acting = !when.is_own()
            && when.stage().is_none()
            && !self
                .actor
                .effects
                .has_acting(Key::Instance(turn.owner.instance));
        if has_stopped_acting {
            return debug!(
                "{actor}: {} does not fire: its effect no longer acts",
                turn.id()
            );
        }
        if (when.hit().is_some() || when.stage().is_some()) && !self.lead_on(turn.id()) {
            return debug!(
                "{actor}: {} does not fire: it has itself led to its cause",
                turn.id()
            );
        }
        match self.check_turn(&turn, &cause) {
            _ if self.take_has_guessed() => return self.leave_to_server(when),
            Ok(None) => {}
            Ok(Some(purchase)) => {
                let of_use = purchase.paid(
                    |cost| matches!(cost, PoolCause::Cost(_)),
                    &Default::default(),
                    self.definitions,
                );
                cause.paid = purchase.paid(|_| true, &cause.paid, self.definitions);
                self.buy(purchase);
                for &id in turn
                    .rule()
                    .cooldown
                    .map_or(&[][..], |name| self.definitions.cooldowns_named(name))
                {
                    self.queue_use(
                        Use {
                            id,
                            target: cause.other,
                        },
                        of_use.clone(),
                    );
                }
            }
            Err(why) => {
                debug!("{actor}: {} does not fire: {why}", turn.id());
                if !turn.rule().otherwise.is_empty() {
                    self.start_firing(Doer::Else(turn), cause);
                }
                return;
            }
        }
        self.fire(Doer::Rule(turn), cause);
    }

    /// Returns what it must spend, or why it does not fire.
    #[inline]
    fn check_turn(
        &mut self,
        turn: &RuleTurn,
        cause: &Cause,
    ) -> Result<Option<Purchase>, &'static str> {
        let (rule, context) = (turn.rule(), Context::new(Some(turn), cause));
        if rule
            .condition
            .iter()
            .any(|condition| self.read_in(condition, &context) == 0.0)
        {
            return Err("its `if` is false");
        }
        let is_free = rule.cooldown.is_none() && rule.cost.0.is_empty();
        let purchase = (!is_free)
            .then(|| self.price_rule(turn, &context))
            .transpose()?;
        let chance = rule
            .chance
            .as_ref()
            .map_or(1.0, |chance| self.read_in(chance, &context));
        self.roll(chance)
            .then_some(purchase)
            .ok_or("its roll has failed")
    }

    pub(in crate::engine) fn do_actions_of(&mut self, id: CooldownId, cause: Cause) {
        self.fire(Doer::Cooldown(id), cause);
    }

    #[inline]
    fn fire(&mut self, doer: Doer, cause: Cause) {
        let rule = doer.id();
        debug!("{}: {rule} fires", self.actor.id);
        self.lists
            .fired
            .entry(rule)
            .or_insert((self.engine.timeline.event_time, 0))
            .1 += 1;
        self.start_firing(doer, cause);
    }

    #[inline]
    fn start_firing(&mut self, doer: Doer, cause: Cause) {
        self.go_on_firing(Firing {
            doer,
            cause,
            next_action: 0,
            each: None,
        });
    }

    /// Does the remaining actions, until one of them or the payment brings something that must come first.
    pub(in crate::engine) fn go_on_firing(&mut self, mut firing: Firing) {
        let (actions, turn, rule) = (
            firing.doer.actions(self.definitions),
            firing.doer.turn(),
            firing.doer.id(),
        );
        while !self.is_interrupted() {
            if let Some(Each(operation, author, targets)) = firing.each.as_deref_mut()
                && let Some(target) = targets.pop()
            {
                if self.count_work(WorkCause::Rule(rule)) {
                    let target = self.reach(target);
                    self.perform_on(target, *operation, author);
                }
                continue;
            }
            let Some(action) = actions.get(firing.next_action) else {
                return;
            };
            firing.next_action += 1;
            let context = Context::new(turn, &firing.cause);
            let read = match self.act_in_place(action, &context) {
                Some(absorbed) => {
                    firing.cause.absorbed += absorbed;
                    None
                }
                None => self.read_action(action, &context),
            };
            if self.take_has_guessed() {
                turn.into_iter()
                    .for_each(|turn| self.leave_to_server(turn.rule().when));
                continue;
            }
            let Some((whom, operation)) = read else {
                continue;
            };
            let author = Author {
                rule: Some(rule),
                captured: self.capture_for(action, &operation, turn),
            };
            match whom {
                Whom::One(target) => {
                    let target = self.reach(target);
                    self.perform_on(target, operation, &author);
                }
                Whom::Each(link) => {
                    let targets = self.followers(link).into_iter().rev().collect();
                    firing.each = Some(Box::new(Each(operation, author, targets)));
                }
            }
        }
        if firing.next_action < actions.len() || firing.each.is_some() {
            self.interrupt(InPlace::Firing(firing));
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
