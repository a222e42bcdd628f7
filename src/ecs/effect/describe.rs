//! Effects as text and numbers for players, live or before they are applied.

use std::time::Duration;

use bevy::prelude::*;

use super::component::Effect;
use crate::{
    definition::{
        CauseValue, Definitions, HitId, Modifier, PercentFloor, Rule, ShortNumber, StatDefinition,
        Tags, Variable, Writer, for_display,
    },
    engine::{
        effect::{Apply, Instance},
        stat::Stats,
    },
    error::EffectError,
};

impl Effect {
    /// Its modifiers as text for players, at its stacks and magnitude: "+20% strength".
    pub fn describe(&self, definitions: &Definitions) -> Vec<String> {
        let modifiers = self.scaled_modifiers(definitions);
        modifiers
            .map(|modifier| definitions.describe(&modifier))
            .collect()
    }

    pub(crate) fn scaled_modifiers(
        &self,
        definitions: &Definitions,
    ) -> impl Iterator<Item = Modifier> {
        let modifiers = self.definition().map_or(&[][..], |found| &found.modifiers);
        modifiers.iter().map(|modifier| {
            let min = definitions
                .stat(modifier.stat)
                .and_then(StatDefinition::min);
            let (copies, floor) = (self.0.modifier_copies(), PercentFloor::for_min(min));
            let weight = modifier.op.weight(self.magnitude(), copies, floor);
            let op = modifier.op.split().0.with_weight(weight);
            Modifier::new(modifier.stat, op).with_tags(modifier.tags)
        })
    }

    /// Its rules as text for players, at its stacks and magnitude: "On turn start: lose 3 Health".
    pub fn describe_rules(&self, definitions: &Definitions) -> Vec<String> {
        let rules = self.definition().into_iter().flat_map(|it| &it.rules);
        rules
            .map(|rule| self.describe_rule(rule, Writer::new(definitions)))
            .collect()
    }

    pub(crate) fn describe_rule(&self, rule: &Rule, writer: Writer) -> String {
        let known = |variable: &Variable| match variable {
            Variable::Cause(CauseValue::Stacks) => Some(self.stacks().into()),
            Variable::Cause(CauseValue::Magnitude) => Some(self.magnitude()),
            Variable::Source(stat) => Some(self.0.captured().value(stat)),
            _ => None,
        };
        Writer {
            known: &known,
            ..writer
        }
        .rule(rule)
    }

    /// Its ticks as text for players, as they are now: "60 every second". `None` if it has no `tick`.
    pub fn describe_tick(&self) -> Option<String> {
        self.describe_tick_with(|kind, _| kind.to_string())
    }

    pub(crate) fn describe_tick_with(
        &self,
        name_hit: impl Fn(HitId, Tags) -> String,
    ) -> Option<String> {
        let mut amount = ShortNumber(self.tick_amount()?).to_string();
        amount.extend(
            self.definition()?
                .derived
                .hit
                .map(|kind| format!(" {}", name_hit(kind, Tags::NONE))),
        );
        let Some(period) = self.tick_period() else {
            let when = self.0.period().map_or("at once", |_| "a tick, stopped");
            return Some(format!("{amount} {when}"));
        };
        Some(match for_display(period.as_secs_f64()) {
            1.0 => format!("{amount} every second"),
            seconds @ ..120.0 => format!("{amount} every {seconds} seconds"),
            seconds => {
                let whole = Duration::from_secs(seconds.round() as u64);
                format!("{amount} every {}", humantime::format_duration(whole))
            }
        })
    }
}

impl Definitions {
    /// The instance that an application would start, for the tooltip of a spell that has yet to be
    /// cast. Read it with the getters of [`Effect`]; it is not for spawning.
    ///
    /// Without a `source` or a `target`, those stats are the definitions' own. The target counts as
    /// having no effects, and neither `if` nor immunity is checked.
    ///
    /// # Errors
    ///
    /// If the effect is not defined, or the application's magnitude or stacks are impossible.
    pub fn preview(
        &self,
        apply: impl Into<Apply>,
        source: Option<&Stats>,
        target: Option<&Stats>,
    ) -> Result<Effect, EffectError> {
        Instance::preview(self, apply.into(), source, target).map(Effect::new)
    }
}
