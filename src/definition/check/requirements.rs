//! What each kind of entry must satisfy.

use super::validate::{AllListed, Check};
use crate::{
    definition::{
        CooldownDefinition, EffectDefinition, Formula, HitDefinition, KindDefinition,
        PoolDefinition, PoolLevel, Stacking, StatDefinition, schema::stacking::WrittenStacking,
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
        self.lifetime("duration", &effect.duration);
        self.formulas(all);
        self.refers("then", effect.then, &all.effects);
        self.require(effect.max_stacks() > 0, "max_stacks: it cannot be 0");
        for modifier in &effect.modifiers {
            self.refers("modifiers", modifier.stat, &all.stats);
            self.finite("modifiers", modifier.op.split().1);
        }
        match &effect.stacking {
            WrittenStacking::Extend(max) => self.lifetime("stacking: Extend", max),
            WrittenStacking::Pandemic(part) if !(0.0..=f64::MAX).contains(part) => self.fail(
                format_args!("stacking: Pandemic({part}) needs a finite fraction of 0 or more"),
            ),
            _ => {}
        }
        self.rules(all);
        let Some(tick) = &effect.tick else { return };

        self.names_pool("tick: fills", tick.fills, all);
        self.names_pool("tick: drains", tick.drains, all);
        self.refers("tick: hit", tick.hit, &all.hits);
        self.require(
            tick.hit.is_none() || tick.drains.or(tick.fills).is_none(),
            "tick: hit: the kind of hit names the pool, so leave out `drains` and `fills`",
        );
        if let Some(every) = &tick.every {
            self.duration("tick: every", every);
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
        self.duration("duration", &cooldown.duration);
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
        self.cost("cost", &cooldown.cost, all);
        self.actions_of_use(all);
        if let Some(resets) = &cooldown.resets {
            if let Err(problem) = resets.schedule() {
                self.fail(format_args!("resets: {problem}"));
            }
            let others = [
                ("duration", !cooldown.span().is_zero()),
                ("scale", cooldown.scale.is_some()),
                ("rate", cooldown.rate.is_some()),
            ];
            for (field, _) in others.iter().filter(|(_, is_given)| *is_given) {
                self.fail(format_args!(
                    "resets: the wall clock gives the charges back, so leave out `{field}`"
                ));
            }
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

impl Check<'_, PoolDefinition> {
    pub(super) fn pool(&mut self, all: &AllListed) {
        let pool = self.entry;
        self.formulas(all);
        self.finite("start", pool.start);
        self.require(
            pool.start
                .is_none_or(|start| start.is_nan() || start >= 0.0),
            "start: it cannot be negative",
        );
        pool.per.iter().for_each(|per| self.duration("per", per));
        self.require(
            !pool.per_span().is_zero(),
            "per: it must be at least a nanosecond, not 0",
        );
        self.duration("delay", &pool.delay);
        pool.runs_for
            .iter()
            .for_each(|it| self.lifetime("runs_for", it));
        self.refers("spill", pool.spill, &all.pools);
        self.require(
            pool.offline != Offline::Drop,
            "offline: it is Age, Run or Freeze, not Drop",
        );
        for level in &pool.levels {
            self.level(level, all);
        }
    }

    fn level(&mut self, level: &PoolLevel, all: &AllListed) {
        let (highest, what) = match self.entry.max {
            None => (f64::MAX, "an amount of 0 or more"),
            Some(_) => (
                if self.entry.overfill { 1e9 } else { 1.0 },
                "a fraction of `max`: 0.2 is 20%, and only `overfill` goes above 1",
            ),
        };
        let mark = level.at_most.xor(level.at_least);
        self.require(
            mark.is_some(),
            "levels: each has one of `at_most` and `at_least`",
        );
        if let Some(number) = mark
            .into_iter()
            .chain(level.until)
            .find(|number| !(0.0..=highest).contains(number))
        {
            self.fail(format_args!("levels: {number} is not {what}"));
        } else if let Some((mark, until)) = mark.zip(level.until) {
            let (is_outside, side) = match level.at_most {
                Some(_) => (until > mark, "above"),
                None => (until < mark, "below"),
            };
            if !is_outside {
                self.fail(format_args!(
                    "levels: until: {until} is where the level is left, so it must be {side} {mark}"
                ));
            }
        }
        let Some(effect) = self.refers("levels", level.effect, &all.effects) else {
            return;
        };
        // The pool alone says when the effect comes and goes.
        let id = level.effect;
        if let policy @ (Offline::Freeze | Offline::Drop) = effect.offline {
            self.fail(format_args!(
                "levels: \"{id}\" cannot have `offline: {policy:?}`"
            ));
        }
        if effect.stacking() == Stacking::Toggle {
            self.fail(format_args!(
                "levels: \"{id}\" cannot have `stacking: Toggle`"
            ));
        }
        if effect.condition.is_some() {
            self.fail(format_args!("levels: \"{id}\" cannot have an `if`"));
        }
    }
}

impl Check<'_, HitDefinition> {
    pub(super) fn hit(&mut self, all: &AllListed) {
        let hit = self.entry;
        self.formulas(all);
        self.refers("drains", hit.drains, &all.pools);
        self.refers("fills", hit.fills, &all.pools);
        self.require(
            hit.drains.xor(hit.fills).is_some(),
            "it needs one of `drains` and `fills`, and not both",
        );
    }
}

impl Check<'_, KindDefinition> {
    pub(super) fn kind(&mut self, all: &AllListed) {
        let kind = self.entry;
        self.refers("extends", kind.extends, &all.kinds);
        self.distinct("bases", kind.bases.0.iter().map(|&(id, _)| id));
        for &(stat, base) in &kind.bases.0 {
            self.refers("bases", stat, &all.stats);
            self.finite("bases", base);
        }
        self.distinct("pools", kind.pools.iter().copied());
        for &pool in &kind.pools {
            self.refers("pools", pool, &all.pools);
        }
        for &effect in &kind.effects {
            self.refers("effects", effect, &all.effects);
        }
    }
}
