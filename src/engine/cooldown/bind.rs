//! Binding cooldowns to the definitions, and to the stats that they read.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::{recharge::Timing, set::Cooldowns};
use crate::definition::{CooldownId, Definitions};
use crate::engine::{Inputs, stat::Stats};
use crate::event::MissingDefinition;
use crate::time::Rate;

impl Cooldowns {
    pub(crate) fn bind(
        &mut self,
        definitions: &Definitions,
        stats: Option<&Stats>,
        missing: &mut Vec<MissingDefinition>,
    ) {
        let (now, mut running) = (self.0.now(), self.running());
        for recharge in &mut running {
            recharge.id = definitions.current_cooldown(recharge.id);
            (recharge.timing, recharge.cycle.rate, recharge.due) = (Timing::Runs, Rate::ONE, now);
            let Some(definition) = definitions.cooldown(recharge.id) else {
                missing.push(MissingDefinition::Cooldown(recharge.id));
                continue;
            };
            recharge.cycle.rate = Inputs::of_stats(stats).recharge_rate(definition);
            if definition.schedule.is_some() {
                recharge.timing = Timing::AtReset;
            } else if definition.scale.is_none() {
                // A patch may have shortened it. With a `scale`, any length may be right.
                recharge.total = recharge.total.min(definition.span());
                recharge.cycle.left = recharge.cycle.left.min(definition.span());
            }
            // What is spent stays spent when a formula gives fewer charges.
            if !definition.has_live_charges() {
                recharge.spent = recharge.spent.min(definition.default_charges());
            }
        }
        // If `formerly` merges two cooldowns, keep the longer wait.
        running
            .sort_by_key(|recharge| (recharge.id, Reverse((recharge.spent, recharge.cycle.left))));
        running.dedup_by_key(|recharge| recharge.id);
        self.0.recharges = SmallVec::from_iter(running).into();
        self.0.definitions = Some(definitions.share());
        self.0
            .reset_clock
            .iter_mut()
            .for_each(|clock| clock.follow(definitions));
        self.0.wake_by(now);
    }

    /// Reads the rates of these cooldowns again, and returns whether any has changed.
    pub(super) fn follow_rates(&mut self, ids: &[CooldownId], stats: Option<&Stats>) -> bool {
        let mut has_changed = false;
        for slot in self.0.recharges.slots_of(ids) {
            let recharge = &self.0.recharges[slot];
            let definition = (recharge.spent > 0)
                .then(|| self.definition(recharge.id))
                .flatten();
            let rate = definition.map(|own| Inputs::of_stats(stats).recharge_rate(own));
            if let Some(rate) = rate.filter(|&rate| rate != recharge.cycle.rate) {
                self.edit(slot, |recharge| recharge.cycle.rate = rate);
                has_changed = true;
            }
        }
        has_changed
    }

    /// Follows a direct edit of the stats, ahead of the next walk. Returns whether that has changed a rate.
    #[inline]
    pub(crate) fn follow_changed(&mut self, stats: Option<&Stats>) -> bool {
        let readers = stats.into_iter().flat_map(Stats::changed_readers);
        readers.fold(false, |has_changed, of| {
            self.follow_rates(&of.cooldowns, stats) | has_changed
        })
    }
}
