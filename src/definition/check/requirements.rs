//! What each kind of entry must satisfy.

use super::validate::{AllListed, Check};
use crate::{
    definition::{
        CooldownDefinition, EffectDefinition, Formula, StatDefinition,
        schema::stacking::WrittenStacking,
    },
    time::{Offline, Span},
};

impl Check<'_, StatDefinition> {
    pub(super) fn stat(&mut self, all: &AllListed) {
        let stat = self.entry;
        self.formulas(all);
        self.finite("base", stat.base);
        self.finite("min", stat.min);
        self.finite("max", stat.max);
        if let Some((min, max)) = stat.min.zip(stat.max).filter(|(min, max)| min > max) {
            self.fail(format_args!("min: {min} is above max: {max}"));
        }
        self.distinct("from", stat.from.0.iter().map(|&(id, _)| id));
        for &(input, factor) in &stat.from.0 {
            self.refers("from", input, &all.stats);
            self.finite("from", factor);
        }
    }
}

impl Check<'_, EffectDefinition> {
    pub(super) fn effect(&mut self, all: &AllListed) {
        let effect = self.entry;
        self.time("duration", &effect.duration);
        self.formulas(all);
        self.refers("then", effect.then, &all.effects);
        self.require(effect.max_stacks() > 0, "max_stacks: it cannot be 0");
        for modifier in &effect.modifiers {
            self.refers("modifiers", modifier.stat, &all.stats);
            self.finite("modifiers", modifier.op.split().1);
        }
        match &effect.stacking {
            WrittenStacking::Extend(max) => self.time("stacking: Extend", max),
            WrittenStacking::Pandemic(part) if !(0.0..=f64::MAX).contains(part) => self.fail(
                format_args!("stacking: Pandemic({part}) needs a finite fraction of 0 or more"),
            ),
            _ => {}
        }
        let Some(tick) = &effect.tick else { return };

        if let Some(every) = &tick.every {
            self.timed("tick: every", every);
            let zero = every.span().is_some_and(Span::is_zero);
            self.require(
                !zero,
                "tick: every: it must be at least a nanosecond, not 0",
            );
        } else if effect.duration.fault().is_none() {
            let instant = effect.duration.span().is_some_and(Span::is_zero);
            self.require(
                instant,
                "tick: every: it is needed unless the duration is 0",
            );
        }
    }
}

impl Check<'_, CooldownDefinition> {
    pub(super) fn cooldown(&mut self, all: &AllListed) {
        let cooldown = self.entry;
        self.timed("duration", &cooldown.duration);
        self.formulas(all);
        let charges = cooldown.charges.as_ref().and_then(Formula::as_number);
        if let Some(charges) = charges.filter(|&charges| charges < 1.0) {
            self.fail(format_args!(
                "charges: it cannot be {charges}: the least is 1"
            ));
        }
        if !matches!(cooldown.offline, Offline::Age | Offline::Freeze) {
            let policy = cooldown.offline;
            self.fail(format_args!("offline: it is Age or Freeze, not {policy:?}"));
        }
        self.distinct("shares", cooldown.shares.iter().copied());
        for &id in &cooldown.shares {
            let shared = self.refers("shares", id, &all.cooldowns);
            if shared.is_some_and(|shared| !shared.shares.is_empty()) {
                self.fail(format_args!("shares: \"{id}\" has shares of its own"));
            }
        }
    }
}
