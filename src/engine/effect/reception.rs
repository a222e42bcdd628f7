//! An application on its way through `Receiving` rules.

use bevy::ecs::entity::Entity;

use super::{apply::Checks, request::Apply};
use crate::definition::{EffectId, Key, Stage, Tag, Tags};
use crate::engine::{
    Author, InPlace, Walk,
    rule::{Asker, Cause, Passing},
};
use crate::error::EffectError;
use crate::event::WorkCause;

pub(in crate::engine) struct Reception {
    apply: Apply,
    author: Author,
    tags: Tags,
    has_called_rules: bool,
    refused_by: Option<EffectId>,
}

impl Reception {
    pub(in crate::engine) fn cause_for(&self, tag: Tag) -> Option<Cause> {
        (self.refused_by.is_none() && self.tags.has(tag)).then(|| Cause::about(self.apply.source))
    }
}

impl Walk<'_> {
    /// Applies an effect, unless rules must first have their say. Then it returns no instance.
    #[inline]
    pub(in crate::engine) fn offer(
        &mut self,
        apply: Apply,
        author: &Author,
        asker: Asker,
    ) -> Result<Option<Entity>, EffectError> {
        let effect = self.definitions.effect(apply.id).map(|own| &own.derived);
        let Some(effect) = effect.filter(|own| {
            own.is_screened
                && self
                    .actor
                    .effects
                    .has_acting(Key::Answers(Stage::Receiving))
        }) else {
            return self.apply_as(apply, author, Checks::All).map(Some);
        };
        let toggled = self.screen(apply, &author.captured)?;
        if toggled.is_none() {
            let reception = Reception {
                apply,
                author: author.clone(),
                tags: effect.tags,
                has_called_rules: false,
                refused_by: None,
            };
            self.interrupt(InPlace::Start(Passing::Application(reception), asker));
        }
        Ok(toggled)
    }

    #[inline]
    fn apply_as(
        &mut self,
        apply: Apply,
        author: &Author,
        checks: Checks,
    ) -> Result<Entity, EffectError> {
        let applied = self.apply(apply, &author.captured, checks);
        // Effects that multiply would otherwise go on, at the limit, for all of an absence.
        if let (Err(EffectError::TooMany { .. }), Some(rule)) = (&applied, author.rule) {
            self.stop_work(WorkCause::Rule(rule));
        }
        applied
    }

    fn reception(&mut self) -> Option<&mut Reception> {
        match self.engine.passages.innermost()? {
            Passing::Application(reception) => Some(reception),
            Passing::Hit(_) => None,
        }
    }

    /// Returns whether the rules have had their turns.
    pub(in crate::engine) fn receive_on(&mut self) -> bool {
        let has_called = self
            .reception()
            .is_none_or(|own| std::mem::replace(&mut own.has_called_rules, true));
        if !has_called {
            self.call_rules(Stage::Receiving);
        }
        has_called
    }

    pub(in crate::engine) fn refuse_reception(&mut self, by: EffectId) {
        self.reception()
            .into_iter()
            .for_each(|own| own.refused_by = Some(by));
    }

    pub(in crate::engine) fn finish_reception(
        &mut self,
        Reception {
            apply,
            author,
            refused_by,
            ..
        }: Reception,
    ) -> Result<Entity, EffectError> {
        self.wake_holds();
        match refused_by {
            Some(by) => Err(self.refuse(apply, EffectError::Refused { by })),
            None => self.apply_as(apply, &author, Checks::Passed),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::{effect::Apply, rig::Rig};
    use crate::error::EffectError;

    const CHARMS: &str = r#"(
        stats: {"grit": (base: 1)},
        pools: {"food": (max: 1, levels: [(at_most: 0, effect: "weak")])},
        effects: {
            "charm": (duration: 9, max_stacks: 9, on: [
                (when: Receiving("debuff"), do: [Refuse, Adjust("charm", RemoveStacks(1)), ToOther(Emit("foiled"))]),
            ]),
            "brace": (duration: 9, on: [(when: Receiving("debuff"), order: 1, do: [Apply("gritty")])]),
            "gritty": (duration: 9, modifiers: [(stat: "grit", op: Flat(1))]),
            "weak": (duration: 9, tags: ["debuff"], removes: ["blessing"], magnitude: "1 / grit"),
            "never": (duration: 9, tags: ["debuff"], if: 0),
            "blessed": (duration: 9, tags: ["blessing"]),
        },
    )"#;

    #[test]
    fn a_refusal_changes_nothing_and_no_later_rule_sees_it_and_the_magnitude_is_read_afterwards() {
        let mut rig = Rig::new(CHARMS);
        rig.apply_all("hero", &["brace", "charm", "blessed"]);
        assert_eq!(
            rig.try_apply("hero", "never"),
            Err(EffectError::ConditionFalse)
        );
        let weak = Apply::new("weak").source(rig.id("witch"));
        assert_eq!(
            rig.try_apply("hero", weak),
            Err(EffectError::Refused { by: "charm".into() })
        );
        assert_eq!(
            (rig.ids("hero"), rig.emitted()),
            (vec!["brace", "blessed"], vec!["foiled"])
        );
        let instance = rig.apply("hero", weak);
        let weak = rig.effect("hero", "weak");
        assert_eq!((weak.entity, weak.magnitude), (instance, 0.5));
    }

    #[test]
    fn no_rule_refuses_the_effect_of_a_level() {
        let mut rig = Rig::new(CHARMS);
        rig.apply("hero", "charm");
        rig.drain("hero", "food", 1.0);
        assert_eq!(rig.ids("hero"), ["charm", "weak"]);
    }
}
