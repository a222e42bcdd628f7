//! Reading an effect's formulas: once as it is applied, or live as the actor's stats change.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    Apply, Effect, EffectContext, EffectError,
    apply::resolve::Applier,
    context::{Access, effects_of},
    instance::state::{EffectState, Status},
};
use crate::{
    definition::{EffectDefinition, EffectFilter, Formula, Variable, finite, round_finely},
    pool::Pools,
    stat::{CapturedStats, Stats, stat_value},
    time::{Rate, Span},
};

/// What the formulas of one application or instance read.
#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub(super) stats: Option<&'a Stats>,
    pub(super) captured: &'a CapturedStats,
    /// A preview has none.
    pub(super) actor: Option<(&'a World, Entity)>,
}

/// The values of an instance's live formulas.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct LiveValues {
    rate: Rate,
    tick_rate: Rate,
    tick_amount: f64,
}

impl Inputs<'_> {
    /// Those of an actor with the definitions' own stats, and no source.
    pub(super) const NONE: Self = Self {
        stats: None,
        captured: CapturedStats::NONE,
        actor: None,
    };

    #[inline]
    fn value(&self, formula: &Formula) -> f64 {
        formula.evaluate(|variable| self.read(variable))
    }

    #[inline]
    pub(super) fn read(&self, variable: &Variable) -> f64 {
        match variable {
            Variable::Stat(stat) => stat_value(self.stats, stat),
            Variable::Source(stat) => self.captured.value(stat),
            _ => (self.actor).map_or(0.0, |(world, actor)| state_value(world, actor, variable)),
        }
    }

    #[inline]
    fn factor(&self, formula: Option<&Formula>) -> Rate {
        formula.map_or(Rate::ONE, |formula| Rate::new(self.value(formula)))
    }

    /// A duration as it would start now.
    #[inline]
    pub(super) fn scaled(
        &self,
        definition: &EffectDefinition,
        unscaled: Option<Span>,
    ) -> Option<Span> {
        let scale = |span: Span| {
            definition
                .scale
                .as_ref()
                .map_or(span, |it| span.scaled(self.value(it)))
        };
        unscaled.map(scale)
    }

    /// An application's magnitude, times the definition's.
    pub(super) fn magnitude(&self, definition: &EffectDefinition, given: f64) -> f64 {
        let times = |factor| round_finely(finite(given * self.value(factor).max(0.0)));
        definition.magnitude.as_ref().map_or(given, times)
    }

    #[inline]
    pub(super) fn live_values(&self, definition: &EffectDefinition) -> LiveValues {
        LiveValues {
            rate: self.factor(definition.rate.as_ref()),
            tick_rate: self.factor(definition.period().and(definition.tick_rate())),
            tick_amount: (definition.live_tick_amount()).map_or(0.0, |amount| self.value(amount)),
        }
    }
}

/// Frozen effects are not seen.
fn state_value(world: &World, actor: Entity, variable: &Variable) -> f64 {
    let effects = |filter| effects_of(world, actor, filter).map(|(_, effect)| effect);
    match *variable {
        Variable::Pool(id) => world.get(actor).map_or(0.0, |it| Pools::value(it, id)),
        Variable::Stacks(id) => effects(EffectFilter::with_id(id))
            .filter(|effect| effect.id() == id && effect.state.status != Status::Frozen)
            .map(|effect| f64::from(effect.stacks()))
            .sum(),
        Variable::Tag(tag) => effects(EffectFilter::any_tag(&[tag]))
            .any(|effect| effect.is_acting() && effect.has_tag(tag))
            .into(),
        _ => variable.default_value(),
    }
}

impl EffectState {
    fn live_values(&self) -> LiveValues {
        let formulas = self.formulas.as_ref();
        LiveValues {
            rate: formulas.map_or(Rate::ONE, |it| it.rate),
            tick_rate: self.tick.map_or(Rate::ONE, |tick| tick.rate),
            tick_amount: formulas.map_or(0.0, |it| it.tick_amount),
        }
    }

    #[inline]
    pub(super) fn set_live_values(&mut self, values: LiveValues) {
        self.tick
            .iter_mut()
            .for_each(|it| it.rate = values.tick_rate);
        let is_needed =
            |it: &EffectDefinition| it.rate.is_some() || it.live_tick_amount().is_some();
        if self.formulas.is_some() || self.definition().is_some_and(|it| is_needed(it)) {
            let formulas = self.formulas.get_or_insert_default();
            (formulas.rate, formulas.tick_amount) = (values.rate, values.tick_amount);
        }
    }

    #[inline(always)]
    pub(super) fn set_captured(&mut self, captured: &CapturedStats) {
        if self.formulas.is_some() || !captured.is_empty() {
            self.formulas.get_or_insert_default().captured = captured.clone();
        }
    }

    /// Forgets the actor's stats, until `update_live_values` reads them again.
    pub(super) fn reset_live_values(&mut self) {
        let inputs = Inputs {
            captured: self.captured(),
            ..Inputs::NONE
        };
        let undefined = LiveValues {
            rate: Rate::ONE,
            tick_rate: Rate::ONE,
            tick_amount: 0.0,
        };
        let values = self.definition().map(|it| inputs.live_values(it));
        self.set_live_values(values.unwrap_or(undefined));
    }
}

impl EffectContext<'_> {
    #[inline]
    pub(super) fn inputs<'a>(
        &'a self,
        definition: &EffectDefinition,
        captured: &'a CapturedStats,
    ) -> Inputs<'a> {
        if !definition.derived.has_formulas {
            return Inputs::NONE;
        }
        Inputs {
            stats: self.world.get(self.step.actor),
            captured,
            actor: Some((self.world, self.step.actor)),
        }
    }

    /// Reads `if` and `magnitude`, and returns the stats of the source. A follow-up or a rule
    /// brings those that were captured before.
    pub(super) fn read_application(
        &self,
        definition: &EffectDefinition,
        apply: &mut Apply,
        applier: Applier,
    ) -> Result<CapturedStats, EffectError> {
        let captures = &definition.derived.captures;
        let captured = match applier {
            _ if captures.is_empty() => CapturedStats::default(),
            Applier::Captured(earlier) => earlier.clone(),
            Applier::Game | Applier::Level => {
                CapturedStats::of(apply.source.and_then(|it| self.world.get(it)), captures)
            }
        };
        if definition.condition.is_some() || definition.magnitude.is_some() {
            let inputs = self.inputs(definition, &captured);
            if (definition.condition.iter()).any(|condition| inputs.value(condition) == 0.0) {
                return Err(EffectError::ConditionFalse);
            }
            apply.magnitude = inputs.magnitude(definition, apply.magnitude);
        }
        Ok(captured)
    }

    /// Reads the live formulas of each instance. Their values hold from this instant on.
    pub(crate) fn update_live_values(&mut self) {
        let stats = self.world.get(self.step.actor);
        let changed = |(instance, effect): (Entity, &Effect)| {
            let captured = effect.state.captured();
            let inputs = Inputs {
                stats,
                captured,
                actor: None,
            };
            let values = inputs.live_values(effect.definition()?);
            (values != effect.state.live_values()).then_some((instance, values))
        };
        let live = self.effects(EffectFilter::LIVE_FORMULAS);
        for (instance, values) in SmallVec::<[_; 4]>::from_iter(live.filter_map(changed)) {
            self.edit(instance, Access::Change, |state| {
                state.set_live_values(values)
            });
        }
    }
}
