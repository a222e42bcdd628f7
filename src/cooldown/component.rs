use std::cmp::Reverse;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::{Recharges, recharge::Recharge};
use crate::{
    actor::{MissingDefinition, report_missing},
    definition::{CooldownDefinition, CooldownId, Definitions},
    stat::{Stats, factor},
    time::{DueTimer, Span, TimeMode, TimerLength},
};

/// Gives an actor every cooldown that is defined. Use them through
/// [`CooldownsMut`](crate::CooldownsMut).
///
/// Only those that are recharging take memory or time. Counting down does not trip change
/// detection; spending or regaining a charge, a new rate or a jump in time does.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[component(on_insert = bind_on_insert)]
#[reflect(opaque, Component, Clone, Debug, Default, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[serde(from = "Recharges", into = "Recharges")]
pub struct Cooldowns {
    pub(crate) timer: DueTimer,
    timer_length: TimerLength,
    /// Sorted by id. Their times do not include the pending time of `timer`.
    pub(super) running: Vec<Recharge>,
    pub(super) definitions: Option<Definitions>,
}

/// A cooldown has regained charges. Those of one step come as one event.
#[derive(Message, EntityEvent, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CooldownReady {
    /// The actor.
    pub entity: Entity,
    /// The cooldown.
    pub id: CooldownId,
    /// How many charges came back.
    pub count: u32,
    /// How many there are to spend now.
    pub charges: u32,
}

impl Cooldowns {
    pub(super) fn pending_time(&self) -> Span {
        self.timer.elapsed(self.timer_length)
    }

    pub(crate) fn is_built(&self) -> bool {
        self.definitions.is_some()
    }

    pub(crate) fn is_running(&self) -> bool {
        !self.running.is_empty()
    }

    /// Each running cooldown, with its spent charges and the time until it is full.
    pub(crate) fn running(&self) -> impl Iterator<Item = (CooldownId, u32, Span)> {
        let left = |it: &Recharge| {
            it.cycle.after(self.pending_time()).left + it.total * it.spent.saturating_sub(1)
        };
        self.running.iter().map(move |r| (r.id, r.spent, left(r)))
    }

    /// Applies the pending time and then edits the recharges. No charge may be due.
    pub(super) fn edit<R>(&mut self, change: impl FnOnce(&mut Vec<Recharge>) -> R) -> R {
        let pending = self.pending_time();
        for recharge in &mut self.running {
            recharge.cycle = recharge.cycle.after(pending);
        }
        let result = change(&mut self.running);
        self.reschedule();
        result
    }

    /// Discards the pending time.
    pub(crate) fn refund_pending_time(&mut self) {
        (self.timer, self.timer_length) = Default::default();
    }

    fn reschedule(&mut self) {
        self.running.retain(|recharge| recharge.spent > 0);
        let soonest = self.running.iter().filter_map(|r| r.cycle.until_due());
        (self.timer, self.timer_length) = DueTimer::start(soonest.min());
    }

    /// Applies the pending time and `span`, and adds regained charges to `ready`. Returns whether
    /// there were any.
    pub(crate) fn pass(
        &mut self,
        entity: Entity,
        span: Span,
        mode: TimeMode,
        stats: Option<&Stats>,
        ready: &mut Vec<CooldownReady>,
    ) -> bool {
        let pending = self.pending_time();
        let Some(definitions) = &self.definitions else {
            return false;
        };
        let mut any = false;
        for recharge in &mut self.running {
            let definition = definitions.cooldown(recharge.id);
            let frozen = definition.is_some_and(|found| mode.freezes(found.offline));
            let next = definition.map_or(recharge.total, |d| duration(d, stats, definitions));
            let passed = if frozen { pending } else { pending + span };
            let laps = recharge.cycle.run(passed, next);
            let count = recharge.regain(laps, next);
            any |= count > 0;
            if let Some(definition) = definition.filter(|_| count > 0) {
                let charges = definition.charges().saturating_sub(recharge.spent);
                gather(ready, entity, recharge.id, count, charges);
            }
        }
        self.reschedule();
        any
    }

    /// Reads the rate of each recharge from its stat. Returns whether any has changed.
    pub(crate) fn update_rates(&mut self, stats: Option<&Stats>) -> bool {
        let rate = |definitions: &Definitions, id| {
            let stat = definitions.cooldown(id).and_then(|found| found.rate);
            factor(stat, stats, definitions)
        };
        let stale = |known: &&Definitions| {
            (self.running.iter()).any(|recharge| recharge.cycle.rate != rate(known, recharge.id))
        };
        let Some(definitions) = self.definitions.as_ref().filter(stale).cloned() else {
            return false;
        };
        self.edit(|running| {
            for recharge in running {
                recharge.cycle.rate = rate(&definitions, recharge.id);
            }
        });
        true
    }

    /// Returns the cooldowns that are not defined.
    fn bind(&mut self, definitions: &Definitions, stats: Option<&Stats>) -> Vec<CooldownId> {
        let mut missing = Vec::new();
        self.edit(|running| {
            for recharge in running.iter_mut() {
                recharge.id = definitions.current_cooldown(recharge.id);
                match definitions.cooldown(recharge.id) {
                    Some(definition) => recharge.spent = recharge.spent.min(definition.charges()),
                    None => missing.push(recharge.id),
                }
            }
            // If `formerly` merges two cooldowns, keep the longer wait.
            running.sort_by_key(|it| (it.id, Reverse((it.spent, it.cycle.left))));
            running.dedup_by_key(|recharge| recharge.id);
        });
        self.definitions = Some(definitions.clone());
        self.update_rates(stats);
        missing
    }
}

/// The length of a recharge that starts now.
pub(super) fn duration(of: &CooldownDefinition, stats: Option<&Stats>, all: &Definitions) -> Span {
    factor(of.scale, stats, all).scale(of.span())
}

fn gather(
    ready: &mut Vec<CooldownReady>,
    entity: Entity,
    id: CooldownId,
    count: u32,
    charges: u32,
) {
    let mut of_actor = (ready.iter_mut().rev()).take_while(|event| event.entity == entity);
    match of_actor.find(|event| event.id == id) {
        Some(event) => (event.count, event.charges) = (event.count + count, charges),
        None => ready.push(CooldownReady {
            entity,
            id,
            count,
            charges,
        }),
    }
}

/// Binds an actor's cooldowns to the definitions, if they have loaded.
pub(crate) fn bind_cooldowns(world: &mut World, actor: Entity) {
    let definitions = world.get_resource::<Definitions>();
    if let Some(definitions) = definitions.filter(|all| all.is_loaded()).cloned()
        && let Ok(mut actor) = world.get_entity_mut(actor)
        && let Ok((mut cooldowns, stats)) =
            actor.get_components_mut::<(&mut Cooldowns, Option<&Stats>)>()
    {
        for id in cooldowns.bind(&definitions, stats) {
            report_missing(world, MissingDefinition::Cooldown(id));
        }
    }
}

fn bind_on_insert(mut world: DeferredWorld, context: HookContext) {
    let link = move |world: &mut World| bind_cooldowns(world, context.entity);
    world.commands().queue(link);
}

impl From<Recharges> for Cooldowns {
    fn from(Recharges(running): Recharges) -> Self {
        Self {
            running,
            ..default()
        }
    }
}

impl From<Cooldowns> for Recharges {
    fn from(mut cooldowns: Cooldowns) -> Self {
        cooldowns.edit(|running| {
            for recharge in running {
                recharge.cycle = recharge.cycle.without_rate();
            }
        });
        Self(cooldowns.running)
    }
}
