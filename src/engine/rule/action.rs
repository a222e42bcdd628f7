//! From an action to an operation: whom it is done to, who stands behind it, and what its formulas give
//! on the rule's actor.

use bevy::ecs::entity::Entity;

use super::causes::RuleTurn;
use crate::definition::{Action, EffectId, Formula, LinkId, round_finely, round_significant};
use crate::engine::{
    Inputs, Operation, Walk,
    cooldown::CooldownOperation,
    effect::{Apply, EffectSelector, known},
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
    /// The value of a formula in a rule, or without a turn in the `do` of a cooldown.
    pub(super) fn read_in_rule(&mut self, formula: &Formula, turn: Option<&RuleTurn>) -> f64 {
        formula.as_number().unwrap_or_else(|| {
            self.prepare_to_read([formula]);
            let captured = turn.map_or(CapturedStats::NONE, |turn| &turn.owner.captured);
            Inputs {
                turn,
                ..self.inputs().with_source(captured)
            }
            .value(formula)
        })
    }

    /// The target and the operation. `None` if there is nothing to do, or nobody to do it to.
    pub(super) fn read_action(
        &mut self,
        action: &Action,
        turn: Option<&RuleTurn>,
        other: Option<Entity>,
    ) -> Option<(Whom, Operation)> {
        let (actor, own) = (self.actor.id, Whom::One(self.actor.id));
        let (target, source) = match (action, turn) {
            (Action::ToOther(_), _) => (Whom::One(other?), Some(actor)),
            (Action::ToSource(_), _) => (Whom::One(turn?.owner.source?), Some(actor)),
            (&Action::To(link, _), _) => (Whom::One(self.actor.links.end(link)?), Some(actor)),
            (&Action::ToEach(link, _), _) => (Whom::Each(link), Some(actor)),
            (_, Some(turn)) if turn.rule().when.is_own() => (own, turn.owner.source),
            // A poison that drains on a signal is still its source's.
            (Action::Gain(..) | Action::Drain(..), Some(turn)) => {
                (own, turn.owner.source.or(Some(actor)))
            }
            _ => (own, Some(actor)),
        };
        let by = known(source);
        let definitions = self.definitions;
        let is_aimed = matches!(
            action,
            Action::ToOther(_) | Action::To(..) | Action::ToEach(..)
        );
        let select = |id: EffectId| match turn
            .filter(|turn| target == own && turn.owner.definition.id() == id)
        {
            Some(turn) => turn.owner.instance.into(),
            None if is_aimed && definitions.effect(id).is_some_and(|it| it.per_source) => {
                EffectSelector::from_source(id, actor)
            }
            None => id.into(),
        };
        let mut read = |formula| self.read_in_rule(formula, turn).max(0.0);
        let operation = match *action.innermost() {
            Action::Apply(id) => Operation::Apply(Apply::new(id).source(source)),
            Action::ApplyWith {
                effect,
                ref stacks,
                ref magnitude,
            } => {
                let stacks =
                    Some(round_significant(read(stacks)) as u32).filter(|&stacks| stacks > 0)?;
                let apply = Apply::new(effect).source(source).stacks(stacks);
                Operation::Apply(apply.magnitude(round_finely(read(magnitude))))
            }
            Action::Remove(id) => Operation::Remove(select(id), by),
            Action::Dispel(tag) => Operation::Dispel(tag, usize::MAX, by),
            Action::Adjust(id, adjust) => Operation::Adjust(select(id), adjust, by),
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
        };
        Some((target, operation))
    }

    /// The stats of an application's source. On another actor that is the actor, and not the
    /// source of its instance.
    pub(super) fn capture_for(
        &self,
        action: &Action,
        operation: &Operation,
        turn: Option<&RuleTurn>,
    ) -> CapturedStats {
        match turn.filter(|turn| turn.rule().when.is_own() && action.applied().is_some()) {
            Some(turn) => turn.owner.captured.clone(),
            None => (operation.captures(self.definitions))
                .map(|(_, wanted)| CapturedStats::of(self.actor.stats.as_ref(), wanted))
                .unwrap_or_default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::effect::Apply;
    use crate::engine::rig::Rig;
    use crate::engine::rule::Signal;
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
}
