//! From an action to an operation: whom it is done to, who stands behind it, and what its formulas give
//! on the rule's actor.

use std::cell::RefCell;

use bevy::ecs::entity::Entity;

use super::{causes::RuleTurn, context::Context};
use crate::definition::{
    Action, EffectId, Formula, LinkId, Variable, round_finely, round_significant,
};
use crate::engine::{
    Inputs, Operation, Walk,
    cooldown::CooldownOperation,
    effect::{Apply, EffectSelector, known},
    hit::Hit,
    pool::{PoolOperation, Transfer},
    stat::CapturedStats,
};

/// Whom an action is done to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Whom {
    One(Entity),
    /// Each actor whose link points to this one.
    Each(LinkId),
}

impl Walk<'_> {
    #[inline]
    pub(in crate::engine) fn read_in(&mut self, formula: &Formula, context: &Context) -> f64 {
        formula
            .as_number()
            .unwrap_or_else(|| self.compute_in(formula, context))
    }

    fn compute_in(&mut self, formula: &Formula, context: &Context) -> f64 {
        if self.is_predicted() && !self.can_predict(formula, context) {
            self.step.has_guessed = true;
            return 0.0;
        }
        self.prepare_to_read([formula], context.cause.other);
        if !context.tags.is_empty() {
            self.prepare_for_tags(context.cause.other);
        }
        if !formula
            .variables()
            .any(|variable| matches!(variable, Variable::Roll))
        {
            return self.inputs().within(context).value(formula);
        }
        let dice = RefCell::new(self.stream().clone());
        let value = Inputs {
            dice: Some(&dice),
            ..self.inputs().within(context)
        }
        .value(formula);
        *self.stream() = dice.into_inner();
        value
    }

    /// Does an action that changes what is on its way, and returns what it has absorbed. `None` for any other.
    #[inline]
    pub(super) fn act_in_place(&mut self, action: &Action, context: &Context) -> Option<f64> {
        let owner = &context.turn?.owner;
        match action {
            Action::SetHit(amount) => {
                let amount = self.read_in(amount, context);
                self.set_hit(amount);
            }
            Action::TagHit(tag) => self.tag_hit(*tag),
            Action::Absorb => return Some(self.absorb(owner.instance, f64::MAX)),
            Action::AbsorbUpTo(most) => {
                let most = self.read_in(most, context).max(0.0);
                return Some(self.absorb(owner.instance, most));
            }
            Action::Refuse => self.refuse_reception(owner.definition.id()),
            _ => return None,
        }
        Some(0.0)
    }

    /// The target and the operation. `None` if there is nothing to do, or nobody to do it to.
    pub(super) fn read_action(
        &mut self,
        action: &Action,
        context: &Context,
    ) -> Option<(Whom, Operation)> {
        let (actor, own) = (self.actor.id, Whom::One(self.actor.id));
        let (turn, other) = (context.turn, context.cause.other);
        let (target, source) = match (action, turn) {
            (Action::ToOther(_), _) => (Whom::One(other?), Some(actor)),
            (Action::ToSource(_), _) => (Whom::One(turn?.owner.source?), Some(actor)),
            (&Action::To(link, _), _) => (Whom::One(self.actor.links.end(link)?), Some(actor)),
            (&Action::ToEach(link, _), _) => (Whom::Each(link), Some(actor)),
            (_, Some(turn)) if turn.rule().when.is_own() => (own, turn.owner.source),
            // A poison that drains on a signal is still its source's.
            (
                Action::Gain(..) | Action::Drain(..) | Action::Set(..) | Action::Hit { .. },
                Some(turn),
            ) => (own, turn.owner.source.or(Some(actor))),
            _ => (own, Some(actor)),
        };
        let by = known(source);
        let definitions = self.definitions;
        let is_aimed = matches!(
            action,
            Action::ToOther(_) | Action::To(..) | Action::ToEach(..)
        );
        let select = |id: EffectId| match turn {
            _ if is_aimed && definitions.effect(id).is_some_and(|it| it.per_source) => {
                EffectSelector::from_source(id, actor)
            }
            Some(turn) if target == own && turn.owner.definition.id() == id => {
                turn.owner.instance.into()
            }
            _ => id.into(),
        };
        let apply = |id| {
            Apply::new(id)
                .source(source)
                .target(other.filter(|_| target == own))
        };
        let mut read = |formula: &Formula| self.read_in(formula, context).max(0.0);
        let operation = match *action.innermost() {
            Action::Apply(id) => Operation::Apply(apply(id)),
            Action::ApplyWith {
                effect,
                ref stacks,
                ref magnitude,
                ref duration,
            } => {
                let stacks =
                    Some(round_significant(read(stacks)) as u32).filter(|&stacks| stacks > 0)?;
                let apply = apply(effect)
                    .stacks(stacks)
                    .magnitude(round_finely(read(magnitude)));
                Operation::Apply(Apply {
                    duration: duration.as_ref().map(|time| time.lifetime(read)),
                    ..apply
                })
            }
            Action::Remove(id) => Operation::Remove(select(id), by),
            Action::Dispel(tag) => Operation::Dispel(tag, usize::MAX, by),
            Action::DispelOne(tag) => Operation::Dispel(tag, 1, by),
            Action::Adjust(id, ref how) => Operation::Adjust(select(id), how.evaluate(read), by),
            Action::Set(id, ref amount) => Operation::Pool(
                id,
                PoolOperation::Set,
                Transfer::new(read(amount)).source(by),
            ),
            Action::Hit {
                kind,
                ref amount,
                tags,
            } => {
                let amount = self.read_in(amount, &Context { tags, ..*context }).max(0.0);
                Operation::Hit(Hit {
                    kind,
                    amount,
                    tags,
                    dealer: source,
                })
            }
            Action::Gain(id, ref amount) => Operation::Pool(
                id,
                PoolOperation::Gain,
                Transfer::new(read(amount)).source(by),
            ),
            Action::Drain(id, ref amount) => Operation::Pool(
                id,
                PoolOperation::Drain,
                Transfer::new(read(amount)).source(by),
            ),
            Action::Start(name) => Operation::Cooldown(name, CooldownOperation::Start),
            Action::Reset(name) => Operation::Cooldown(name, CooldownOperation::Reset),
            Action::Shorten(name, time) => {
                Operation::Cooldown(name, CooldownOperation::Shorten(time))
            }
            Action::Emit(id) => Operation::Emit(id, by, known(other)),
            Action::ToOther(_) | Action::ToSource(_) | Action::To(..) | Action::ToEach(..) => {
                return None;
            }
            Action::SetHit(_)
            | Action::TagHit(_)
            | Action::Absorb
            | Action::AbsorbUpTo(_)
            | Action::Refuse => return None,
        };
        Some((target, operation))
    }

    /// The stats of an application's source. On another actor that is the actor, and not the
    /// source of its instance.
    pub(super) fn capture_for(
        &mut self,
        action: &Action,
        operation: &Operation,
        turn: Option<&RuleTurn>,
    ) -> CapturedStats {
        let definitions = self.definitions;
        if let Some((turn, heir)) = turn
            .filter(|turn| turn.rule().when.is_own())
            .zip(action.applied())
        {
            return turn.owner.captured.handed_to(definitions.effect(heir));
        }
        self.capture_of(operation)
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::rig::Rig;
    use crate::engine::rule::Signal;
    use crate::engine::{Operation, effect::Apply};
    use crate::event::EffectEnded;

    #[test]
    fn five_chills_freeze_with_the_source_and_the_stats_that_it_had() {
        let mut rig = Rig::new(
            r#"(
            stats: {"power": (base: 1)},
            effects: {
                "chill": (duration: 4, max_stacks: 5, on: [
                    (when: Applied, if: "this.stacks >= 5", do: [Remove("chill"), Apply("frozen")]),
                ]),
                "frozen": (duration: 2, on: [(when: Expired, do: [Apply("chill"), Apply("sore")])]),
                "sore": (duration: 9, magnitude: "source.power"),
            },
        )"#,
        );
        let mage = rig.id("mage");
        rig.set_base("mage", "power", 7.0);
        rig.apply("hero", Apply::new("chill").source(mage).stacks(4));
        assert_eq!(rig.ids("hero"), ["chill"]);
        rig.apply_from("hero", "chill", "mage");
        assert_eq!(
            (rig.ids("hero"), rig.effect("hero", "frozen").source),
            (vec!["frozen"], Some(mage))
        );
        assert_eq!(rig.take::<EffectEnded>()[0].ended_by, Some(mage));
        rig.despawn("mage");
        rig.play("2");
        assert_eq!(rig.effect("hero", "sore").magnitude, 7.0);
    }

    const LISTENERS: &str = r#"(
        pools: {"count": ()},
        effects: {
            "thorns": (duration: 9, stacking: Separate, tags: ["passive"], on: [
                (when: Signal("hurt"), do: [Gain("count", "signal.amount * this.magnitude")]),
                (when: Signal("shed"), if: "this.magnitude == signal.amount", do: [Remove("thorns")]),
            ]),
        },
    )"#;

    #[test]
    fn a_rule_that_names_its_own_effect_means_this_instance() {
        let mut rig = Rig::new(LISTENERS);
        [1.0, 2.0, 3.0]
            .iter()
            .for_each(|&it| _ = rig.apply("hero", Apply::new("thorns").magnitude(it)));
        rig.signal("hero", Signal::new("shed").amount(2.0));
        assert_eq!(
            Vec::from_iter(rig.effects("hero").iter().map(|it| it.magnitude)),
            [1.0, 3.0]
        );
    }

    #[test]
    fn an_aimed_action_picks_its_instance_in_the_same_way_on_the_actor_itself() {
        let mut rig = Rig::new(
            r#"(effects: {"mark": (duration: 9, per_source: true, on: [(when: Signal("shed"), do: [ToOther(Remove("mark"))])])})"#,
        );
        let (hero, foe) = (rig.id("hero"), rig.id("foe"));
        rig.perform("hero", Operation::Apply(Apply::new("mark").source(foe)))
            .unwrap();
        rig.perform("hero", Operation::Signal(Signal::new("shed").other(hero)))
            .unwrap();
        assert_eq!(rig.effects("hero").len(), 1);
    }
}
