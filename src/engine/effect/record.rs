//! Converting an instance to and from its saved form.

use std::num::NonZeroU32;

use bevy::ecs::entity::Entity;

use super::instance::{Defined, FormulaState, Instance, LOST_SOURCE};
use crate::engine::stat::CapturedStats;
use crate::format::{v2, v3::EffectRecord};
use crate::time::{Carry, Moment};

impl<S> EffectRecord<S> {
    /// As it is at `now`, with `save` giving the saved form of its source and its target.
    pub(crate) fn new(
        instance: &Instance,
        now: Moment,
        save: impl Fn(Option<Entity>) -> S,
    ) -> Self {
        let mut instance = instance.clone();
        instance.pass_to(now);
        let is_needed =
            |own: &&FormulaState| !own.captured.is_empty() || own.carry != Carry::default();
        let formulas = instance.formulas.as_deref().filter(is_needed);
        Self {
            id: instance.id(),
            serial: instance.serial,
            remaining: instance.remaining,
            total: instance.total,
            own_duration: instance.own_duration(),
            stacks: NonZeroU32::new(instance.stacks).unwrap_or(NonZeroU32::MIN),
            magnitude: instance.magnitude,
            tick: instance.tick.map(Into::into),
            source: save(instance.source),
            target: instance.target().map(|target| save(Some(target))),
            scaled_duration: instance
                .formulas
                .as_ref()
                .and_then(|own| own.scaled_duration),
            captured_for_heirs: instance.captured().saved_for_heirs(),
            offline: instance.offline,
            defined_as: instance.defined_as,
            formulas: formulas.map(|own| {
                Box::new(v2::Formulas {
                    captured: own.captured.saved(),
                    carry: own.carry,
                })
            }),
        }
    }

    /// An unbound instance.
    pub(crate) fn to_instance(&self, mut find: impl FnMut(&S) -> Option<Entity>) -> Instance {
        let mut instance = Instance {
            source: find(&self.source),
            magnitude: self.magnitude,
            stacks: self.stacks.get(),
            serial: self.serial,
            total: self.total,
            tick: self.tick.map(Into::into),
            formulas: self.formulas.as_ref().map(|saved| {
                Box::new(FormulaState {
                    captured: CapturedStats::restored(&saved.captured, &self.captured_for_heirs),
                    carry: saved.carry,
                    ..FormulaState::default()
                })
            }),
            offline: self.offline,
            defined_as: self.defined_as,
            ..Instance::blank(Defined::No(self.id.as_str()))
        };
        instance.set_own_duration(self.own_duration);
        instance.set_remaining(self.remaining);
        instance.set_target(
            self.target
                .as_ref()
                .and_then(find)
                .filter(|&target| target != LOST_SOURCE),
        );
        if self.scaled_duration.is_some() {
            instance.formulas.get_or_insert_default().scaled_duration = self.scaled_duration;
        }
        instance
    }
}
