//! An effect's formulas: some are read once as it is applied, and some follow the actor's stats.

use serde::{Deserialize, Serialize};

use super::{instance::Instance, list::Slots};
use crate::definition::{EffectDefinition, finite, round_finely};
use crate::engine::{
    Inputs, Slot, Walk,
    stat::{CapturedStats, Stats},
};
use crate::time::{Rate, Span};

/// The values of an instance's live formulas.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct LiveValues {
    rate: Rate,
    tick_rate: Rate,
    tick_amount: f64,
}

impl Inputs<'_> {
    /// A duration as it would start now. `None` is permanent.
    #[inline]
    pub(super) fn duration(
        &self,
        definition: &EffectDefinition,
        unscaled: Option<Span>,
    ) -> Option<Span> {
        unscaled.map(|span| self.scaled(span, definition.scale.as_ref()))
    }

    /// An application's magnitude, times the definition's.
    pub(super) fn magnitude(&self, definition: &EffectDefinition, given: f64) -> f64 {
        let times = |factor| round_finely(finite(given * self.value(factor).max(0.0)));
        definition.magnitude.as_ref().map_or(given, times)
    }

    #[inline]
    pub(super) fn live_values(&self, definition: &EffectDefinition) -> LiveValues {
        LiveValues {
            rate: self.rate(definition.rate.as_ref()),
            tick_rate: self.rate(definition.period().and(definition.tick_rate())),
            tick_amount: (definition.live_tick_amount()).map_or(0.0, |amount| self.value(amount)),
        }
    }
}

impl Instance {
    pub(crate) fn live_values(&self) -> LiveValues {
        let formulas = self.formulas.as_ref();
        LiveValues {
            rate: formulas.map_or(Rate::ONE, |own| own.rate),
            tick_rate: self.tick.map_or(Rate::ONE, |tick| tick.rate),
            tick_amount: formulas.map_or(0.0, |own| own.tick_amount),
        }
    }

    #[inline]
    pub(crate) fn set_live_values(&mut self, values: LiveValues) {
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
    pub(crate) fn set_captured(&mut self, captured: &CapturedStats) {
        if self.formulas.is_some() || !captured.is_empty() {
            self.formulas.get_or_insert_default().captured = captured.clone();
        }
    }

    /// Those that its formulas give with these stats. Without a definition it runs at full speed.
    pub(super) fn read_live_values(&self, stats: Option<&Stats>) -> LiveValues {
        if self.captured().is_withheld() {
            return self.live_values();
        }
        let undefined = LiveValues {
            rate: Rate::ONE,
            tick_rate: Rate::ONE,
            tick_amount: 0.0,
        };
        let inputs = Inputs::of_stats(stats).with_source(self.captured());
        self.definition()
            .map_or(undefined, |own| inputs.live_values(own))
    }
}

impl Walk<'_> {
    /// Reads the live formulas of these instances. Their values hold from this instant on.
    pub(in crate::engine) fn update_live_values(&mut self, slots: Slots) {
        for slot in slots {
            let instance = &self.actor.effects[slot];
            let values = instance.read_live_values(self.actor.stats.as_ref());
            if values != instance.live_values() {
                self.edit(slot, |instance| instance.set_live_values(values));
            }
        }
    }

    /// Gives an instance other stats of its source. They hold from this instant on.
    pub(in crate::engine) fn replace_captured(&mut self, slot: Slot, captured: &CapturedStats) {
        if captured != self.actor.effects[slot].captured() {
            self.edit(slot, |instance| instance.set_captured(captured));
            self.update_live_values(Slots::from_elem(slot, 1));
        }
    }

    /// The duration that an instance would have if it started again now.
    pub(super) fn duration_of(&mut self, slot: Slot) -> Option<Span> {
        let definition = self.actor.effects[slot].definition()?.clone();
        self.prepare_to_read(&definition.scale, None);
        let instance = &self.actor.effects[slot];
        let unscaled = instance.own_duration().or(definition.duration.span());
        (self.inputs().with_source(instance.captured())).duration(&definition, unscaled)
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::rig::at_any_rate;

    const HASTE: &str = r#"(
        stats: {"speed": (base: 100), "haste": (base: 1), "tenacity": (base: 1)},
        effects: {
            "mend": (duration: 6, tick: (every: 2, amount: 10, rate: "haste", partial: true)),
            "even": (duration: 10, tick: (every: 3, rate: "haste")),
            "quick": (duration: 20, modifiers: [(stat: "haste", op: PercentAdd(0.2))]),
            "rush": (duration: 1.5, modifiers: [(stat: "haste", op: PercentAdd(1))]),
        },
    )"#;

    #[test]
    fn haste_adds_ticks_and_the_remainder_pays_in_part() {
        at_any_rate(HASTE, |rig| {
            rig.apply("foe", "mend");
            for id in ["quick", "mend", "even"] {
                rig.apply("hero", id);
            }
            rig.play("11");
            assert_eq!(rig.ticks("foe", "mend"), (3, 30.0));
            assert_eq!(rig.ticks("hero", "mend"), (4, 36.0));
            assert_eq!(rig.ticks("hero", "even").0, 4);
        });
    }

    #[test]
    fn a_haste_buff_stops_speeding_ticks_at_the_instant_it_ends() {
        at_any_rate(HASTE, |rig| {
            rig.apply("hero", "rush");
            rig.apply("hero", "mend");
            rig.play("7");
            assert_eq!(rig.ticks("hero", "mend"), (4, 37.5));
        });
    }
}
