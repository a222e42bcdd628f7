//! What rules and actions must satisfy.

use super::{
    error::unknown,
    validate::{AllListed, Check},
};
use crate::definition::{
    Action, Adjustment, CooldownDefinition, CooldownId, EffectDefinition, Formula, Lifetime,
    TimeFormula, When,
    schema::{entry::Entry, lifetime::WrittenTime},
};
use crate::time::duration_from_seconds;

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
            for (name, actions) in [("do", &rule.actions), ("else", &rule.otherwise)] {
                for action in actions {
                    self.cause_of(&field(name), action, Some(rule.when));
                    self.action(&field(name), action, all);
                }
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
            self.cause_of("do", action, None);
            self.action("do", action, all);
        }
    }
}

impl<E: Entry> Check<'_, E> {
    /// Some actions change what is on its way, and so need a rule that runs in place.
    fn cause_of(&mut self, field: &str, action: &Action, when: Option<When>) {
        let is_taking = matches!(when, Some(When::Taking(_)));
        let has_hit = is_taking || matches!(when, Some(When::Dealing(_)));
        let (name, fits, causes) = match action.innermost() {
            Action::SetHit(_) => ("SetHit", has_hit, "`Dealing` or `Taking`"),
            Action::TagHit(_) => ("TagHit", has_hit, "`Dealing` or `Taking`"),
            Action::Absorb => ("Absorb", is_taking, "`Taking`"),
            Action::AbsorbUpTo(_) => ("AbsorbUpTo", is_taking, "`Taking`"),
            Action::Refuse => (
                "Refuse",
                matches!(when, Some(When::Receiving(_))),
                "`Receiving`",
            ),
            _ => return,
        };
        if !fits {
            self.fail(format_args!(
                "{field}: `{name}` works only in a rule whose `when` is {causes}"
            ));
        } else if action.inner().is_some() {
            self.fail(format_args!(
                "{field}: `{name}` cannot be done to another actor: write it by itself"
            ));
        }
    }

    /// Text that is no time is read as a formula. If it is none either, it was most likely meant as a time.
    fn time(&mut self, field: &str, time: &TimeFormula) {
        if let Some(formula) = time.formula().filter(|formula| !formula.is_parsed())
            && let Some(text) = formula
                .as_text()
                .filter(|text| text.starts_with(|first: char| first.is_ascii_digit()))
        {
            self.lifetime(field, &WrittenTime::of_text(text));
        }
        let number = time.formula().and_then(|formula| {
            formula
                .as_number()
                .or_else(|| formula.as_text()?.trim().parse().ok())
        });
        if let Some(Err(fault)) = number
            .filter(|number| number.is_finite())
            .map(duration_from_seconds)
        {
            self.fail(format_args!("{field}: {fault}"));
        }
    }

    fn adjustment(&mut self, field: &str, how: &Adjustment) {
        match how {
            Adjustment::Lengthen(TimeFormula::Fixed(Lifetime::Permanent))
            | Adjustment::Shorten(TimeFormula::Fixed(Lifetime::Permanent)) => self.fail(
                format_args!("{field}: this time cannot be \"permanent\": `SetRemaining` can"),
            ),
            Adjustment::Lengthen(time)
            | Adjustment::Shorten(time)
            | Adjustment::SetRemaining(time) => self.time(field, time),
            _ => {
                if let Some(stacks) = finite_number(how.formula()).filter(|&stacks| stacks < 0.0) {
                    self.fail(format_args!(
                        "{field}: the stacks cannot be {stacks}: the least is 0"
                    ));
                }
            }
        }
    }

    fn action(&mut self, field: &str, action: &Action, all: &AllListed) {
        match action {
            Action::Apply(id) | Action::Remove(id) => _ = self.refers(field, *id, &all.effects),
            Action::Adjust(id, how) => {
                self.refers(field, *id, &all.effects);
                self.adjustment(field, how);
            }
            Action::Hit { kind, .. } => _ = self.refers(field, *kind, &all.hits),
            Action::ApplyWith {
                effect,
                stacks,
                magnitude,
                duration,
            } => {
                duration.iter().for_each(|time| self.time(field, time));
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
            Action::Gain(id, _) | Action::Drain(id, _) | Action::Set(id, _) => {
                self.names_pool(field, *id, all)
            }
            Action::Start(name) | Action::Reset(name) | Action::Shorten(name, _) => {
                self.names_cooldown(field, *name, all)
            }
            // A tag that nothing has is only a warning.
            Action::Dispel(_) | Action::DispelOne(_) | Action::TagHit(_) => {}
            Action::Emit(_)
            | Action::SetHit(_)
            | Action::Absorb
            | Action::AbsorbUpTo(_)
            | Action::Refuse => {}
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
