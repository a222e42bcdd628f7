//! What rules and actions must satisfy.

use super::{
    error::unknown,
    validate::{AllListed, Check},
};
use crate::definition::{
    Action, CooldownDefinition, CooldownId, EffectDefinition, Formula, When, schema::entry::Entry,
};

impl Check<'_, EffectDefinition> {
    pub(super) fn rules(&mut self, all: &AllListed) {
        for (number, rule) in (1..).zip(&self.entry.rules) {
            let field = |name: &str| format!("on: rule {number}: {name}");
            match rule.when {
                When::Used(name) => self.names_cooldown(&field("when"), name, all),
                When::Linked(link) | When::Unlinked(link) => {
                    self.names_link(&field("when"), link, all)
                }
                When::Ticked if self.entry.tick.is_none() => {
                    self.fail(field("when: `Ticked` needs a `tick`"))
                }
                _ => {}
            }
            if let Some(name) = rule.cooldown {
                self.names_cooldown(&field("cooldown"), name, all);
            }
            self.cost(&field("cost"), &rule.cost, all);
            if let Some(chance) =
                finite_number(rule.chance.as_ref()).filter(|it| !(0.0..=1.0).contains(it))
            {
                self.fail(format_args!(
                    "{}: {chance} is not from 0 to 1: 0.2 is 20%",
                    field("chance")
                ));
            }
            for action in &rule.actions {
                self.action(&field("do"), action, all);
            }
        }
    }
}

impl Check<'_, CooldownDefinition> {
    pub(super) fn actions_of_use(&mut self, all: &AllListed) {
        for action in &self.entry.actions {
            self.require(
                !matches!(action, Action::ToSource(_)),
                "do: only an effect has a source: `ToOther` reaches the target of a use",
            );
            self.action("do", action, all);
        }
    }
}

impl<E: Entry> Check<'_, E> {
    fn action(&mut self, field: &str, action: &Action, all: &AllListed) {
        match action {
            Action::Apply(id) | Action::Remove(id) | Action::Adjust(id, _) => {
                _ = self.refers(field, *id, &all.effects)
            }
            Action::ApplyWith {
                effect,
                stacks,
                magnitude,
            } => {
                self.refers(field, *effect, &all.effects);
                for (name, formula, least) in
                    [("stacks", stacks, 1.0), ("magnitude", magnitude, 0.0)]
                {
                    if let Some(number) = finite_number(Some(formula)).filter(|&it| it < least) {
                        self.fail(format_args!(
                            "{field}: {name}: it cannot be {number}: the least is {least}"
                        ));
                    }
                }
            }
            Action::Gain(id, _) | Action::Drain(id, _) => self.names_pool(field, *id, all),
            Action::Start(name) | Action::Reset(name) | Action::Shorten(name, _) => {
                self.names_cooldown(field, *name, all)
            }
            // A tag that nothing has is only a warning.
            Action::Dispel(_) | Action::Emit(_) => {}
            Action::ToOther(inner)
            | Action::ToSource(inner)
            | Action::To(_, inner)
            | Action::ToEach(_, inner) => {
                if let Action::To(link, _) | Action::ToEach(link, _) = *action {
                    self.names_link(field, link, all);
                }
                if inner.inner().is_some() {
                    self.fail(format_args!(
                        "{field}: `To`, `ToEach`, `ToOther` and `ToSource` cannot be inside each other"
                    ));
                }
                self.action(field, inner.innermost(), all);
            }
        }
    }

    fn names_cooldown(&mut self, field: &str, name: CooldownId, all: &AllListed) {
        if !all.cooldown_names.contains(&name) {
            let known = all.cooldown_names.iter().copied();
            let unknown = unknown(name, known.take_while(|_| self.is_detailed()));
            self.fail(format_args!("{field}: {unknown}"));
        }
    }
}

/// Other numbers are reported with the formulas.
fn finite_number(formula: Option<&Formula>) -> Option<f64> {
    formula?.as_number().filter(|number| number.is_finite())
}
