//! Binding cooldowns to the definitions, and to the stats that they read.

use std::cmp::Reverse;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use smallvec::SmallVec;

use super::{Cooldowns, inputs::rate, recharge::Recharge};
use crate::{
    actor::{MissingDefinition, report_missing},
    definition::{CooldownId, Definitions},
    stat::Stats,
    time::Rate,
};

/// Binds an actor's cooldowns to the definitions, if they have loaded.
pub(crate) fn bind_cooldowns(world: &mut World, actor: Entity) {
    let definitions = world.get_resource::<Definitions>();
    if let Some(definitions) = definitions
        .filter(|all| all.is_loaded())
        .map(Definitions::share)
        && let Ok(mut actor) = world.get_entity_mut(actor)
        && let Ok((mut cooldowns, stats)) =
            actor.get_components_mut::<(&mut Cooldowns, Option<&Stats>)>()
    {
        for id in cooldowns.bind(&definitions, stats) {
            report_missing(world, MissingDefinition::Cooldown(id));
        }
    }
}

/// Lets the cooldowns of a new actor be used in the frame of its spawn.
pub(super) fn bind_on_insert(mut world: DeferredWorld, context: HookContext) {
    (world.commands()).queue(move |world: &mut World| bind_cooldowns(world, context.entity));
}

impl Cooldowns {
    /// Reads the rate of each recharge from its stat. Returns whether any has changed.
    pub(crate) fn update_rates(&mut self, stats: Option<&Stats>) -> bool {
        if !self.is_bound() {
            return false;
        }
        self.state.has_read_stats = stats.is_some();
        let rate = |it: &Recharge| {
            self.definition(it.id)
                .map_or(Rate::ONE, |it| rate(it, stats))
        };
        let rates = SmallVec::<[Rate; 8]>::from_iter(self.state.running.iter().map(rate));
        let changed =
            (self.state.running.iter().zip(&rates)).any(|(it, &rate)| it.cycle.rate != rate);
        if changed {
            self.edit(|running| {
                (running.iter_mut().zip(rates)).for_each(|(it, rate)| it.cycle.rate = rate);
            });
        }
        changed
    }

    /// Returns the cooldowns that are not defined.
    pub(super) fn bind(
        &mut self,
        definitions: &Definitions,
        stats: Option<&Stats>,
    ) -> Vec<CooldownId> {
        let mut missing = Vec::new();
        self.edit(|recharges| {
            let mut running = SmallVec::<[_; 4]>::from_iter(recharges.iter().cloned());
            for recharge in &mut running {
                recharge.id = definitions.current_cooldown(recharge.id);
                let definition = definitions.cooldown(recharge.id);
                // A patch may have shortened it. With a `scale`, any length may be right.
                if let Some(plain) =
                    definition.filter(|it| it.scale.is_none() && it.schedule.is_none())
                {
                    recharge.total = recharge.total.min(plain.span());
                    recharge.cycle.left = recharge.cycle.left.min(plain.span());
                }
                match definition {
                    // What is spent stays spent when a formula gives fewer charges.
                    Some(definition) if definition.has_live_charges() => {}
                    Some(definition) => {
                        recharge.spent = recharge.spent.min(definition.default_charges())
                    }
                    None => missing.push(recharge.id),
                }
            }
            // If `formerly` merges two cooldowns, keep the longer wait.
            running.sort_by_key(|it| (it.id, Reverse((it.spent, it.cycle.left))));
            running.dedup_by_key(|recharge| recharge.id);
            *recharges = running.into_iter().collect();
        });
        self.state.definitions = Some(definitions.share());
        if let Some(clock) = &mut self.state.reset_clock {
            clock.follow(definitions);
        }
        self.update_rates(stats);
        missing.sort_unstable();
        missing
    }
}
