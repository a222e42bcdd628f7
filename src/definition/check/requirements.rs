//! What each kind of entry must satisfy.

use super::validate::{Check, Listed};
use crate::{
    definition::{
        CooldownDefinition, EffectDefinition, StatDefinition, schema::stacking::WrittenStacking,
    },
    time::{Offline, Span},
};

impl Check<'_, StatDefinition> {
    pub(crate) fn stat(&mut self, stats: &Listed<StatDefinition>) {
        let stat = self.entry;
        self.finite("base", stat.base);
        self.finite("min", stat.min);
        self.finite("max", stat.max);
        if let Some((min, max)) = stat.min.zip(stat.max).filter(|(min, max)| min > max) {
            self.fail(format_args!("min: {min} is above max: {max}"));
        }
        self.distinct("from", stat.from.0.iter().map(|&(id, _)| id));
        for &(input, factor) in &stat.from.0 {
            self.refers("from", input, stats);
            self.finite("from", factor);
        }
    }
}

impl Check<'_, EffectDefinition> {
    pub(crate) fn effect(
        &mut self,
        stats: &Listed<StatDefinition>,
        effects: &Listed<EffectDefinition>,
    ) {
        let effect = self.entry;
        self.time("duration", &effect.duration);
        self.refers("scale", effect.scale, stats);
        self.refers("then", effect.then, effects);
        self.require(effect.max_stacks() > 0, "max_stacks: it cannot be 0");
        for modifier in &effect.modifiers {
            self.refers("modifiers", modifier.stat, stats);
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
        self.finite("tick: amount", tick.amount);
        self.refers("tick: rate", tick.rate, stats);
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
    pub(crate) fn cooldown(
        &mut self,
        stats: &Listed<StatDefinition>,
        cooldowns: &Listed<CooldownDefinition>,
    ) {
        let cooldown = self.entry;
        self.timed("duration", &cooldown.duration);
        self.require(cooldown.charges() > 0, "charges: it cannot be 0");
        self.refers("scale", cooldown.scale, stats);
        self.refers("rate", cooldown.rate, stats);
        if !matches!(cooldown.offline, Offline::Age | Offline::Freeze) {
            let policy = cooldown.offline;
            self.fail(format_args!("offline: it is Age or Freeze, not {policy:?}"));
        }
        self.distinct("shares", cooldown.shares.iter().copied());
        for &id in &cooldown.shares {
            let shared = self.refers("shares", id, cooldowns);
            if shared.is_some_and(|shared| !shared.shares.is_empty()) {
                self.fail(format_args!("shares: \"{id}\" has shares of its own"));
            }
        }
    }
}
