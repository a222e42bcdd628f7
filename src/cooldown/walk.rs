//! Cooldowns in the walk.
//!
//! The return of a charge is a breakpoint only if another recharge follows and reads a `scale`,
//! which it must do after all else at that instant. Other recharges have a fixed length, so any
//! number of them is regained in one calculation.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    Cooldowns,
    component::{DueCharges, bind_cooldowns},
    fast_pass::CooldownPass,
    recharge::Recharge,
};
use crate::{
    actor::{EventTime, Phase, announce},
    definition::{CooldownDefinition, CooldownId, Definitions},
    stat::Stats,
    step::{Step, Timed, TimedKind, TimerState},
    time::{Span, TimeMode},
};

#[derive(Default)]
pub(crate) struct CooldownWalk {
    is_running: bool,
    next_breakpoint: Option<Span>,
    /// Recharges that have reached zero, until their charges are regained.
    due: DueCharges,
    /// Those that then wait to read their scale.
    restarting: DueCharges,
    /// The charges regained in the step.
    regained: SmallVec<[(CooldownId, u32); 2]>,
}

impl TimedKind for CooldownWalk {
    type FastPass = CooldownPass;

    fn begin(&mut self, world: &mut World, step: &mut Step) {
        let Some(cooldowns) = world.get::<Cooldowns>(step.actor) else {
            return;
        };
        self.is_running = cooldowns.is_running();
        if !cooldowns.is_bound() {
            self.is_running &= world.resource::<Definitions>().is_loaded();
            bind_cooldowns(world, step.actor);
        }
        if step.mode.is_jump() {
            self.restart(world, step);
        } else if let Some(cooldowns) = world.get(step.actor).filter(|_| self.is_running) {
            self.find_breakpoint(cooldowns, step);
        }
    }

    fn next_breakpoint(&self) -> Option<Span> {
        self.next_breakpoint
    }

    fn advance(&mut self, world: &mut World, step: &mut Step, span: Span) {
        self.next_breakpoint = None;
        self.edit(world, step, |walk, cooldowns, _| {
            cooldowns.run_down(span, step.mode, &mut walk.due);
            step.mode.is_jump()
        });
    }

    #[inline]
    fn resolve(&mut self, world: &mut World, step: &mut Step, phase: Phase) {
        match phase {
            Phase::Charges if !self.due.is_empty() => self.regain(world, step),
            Phase::Restarts => self.restart(world, step),
            _ => {}
        }
    }

    /// The end of an absence unfreezes effects, which can change the rates.
    fn end(&mut self, world: &mut World, step: &mut Step) {
        if step.mode == TimeMode::Away {
            self.restart(world, step);
        }
        // The rates are up to date, so they need not be read again after the walk.
        if let Some(mut stats) = world.get_mut::<Stats>(step.actor) {
            (stats.bypass_change_detection()).take_recharge_rates_changed();
        }
    }

    fn announce(&mut self, world: &mut World, step: &mut Step) {
        for (id, count) in self.regained.drain(..) {
            let cooldowns = world.get::<Cooldowns>(step.actor);
            let ready = cooldowns.and_then(|cooldowns| cooldowns.ready(step.actor, id, count));
            announce(world, EventTime::NOW, ready);
        }
    }

    fn update_rates(&mut self, world: &mut World, step: &mut Step) {
        if let Ok(mut actor) = world.get_entity_mut(step.actor)
            && let Ok((mut stats, cooldowns)) =
                actor.get_components_mut::<(&mut Stats, Option<&mut Cooldowns>)>()
            && (stats.bypass_change_detection()).take_recharge_rates_changed()
            && let Some(mut cooldowns) = cooldowns
            && (cooldowns.bypass_change_detection()).update_rates(Some(&stats))
        {
            cooldowns.set_changed();
        }
    }

    fn rebuild(&mut self, world: &mut World, step: &mut Step, _: &Definitions) {
        bind_cooldowns(world, step.actor);
    }

    /// Each time is until the cooldown is full, before any rate.
    fn report(world: &World, actor: Entity, timers: &mut Vec<TimerState>) {
        let Some(cooldowns) = world.get::<Cooldowns>(actor) else {
            return;
        };
        timers.extend(cooldowns.running.iter().map(|recharge| {
            let Recharge {
                id,
                spent,
                total,
                cycle,
            } = *recharge;
            let left = cycle.after(cooldowns.pending_time()).left + total * spent.saturating_sub(1);
            let offline = cooldowns.definition(id).map(|found| found.offline);
            let what = Timed::Cooldown { id };
            TimerState {
                count: spent,
                ..TimerState::new(what, Some(left.into()), offline.unwrap_or_default())
            }
        }));
    }
}

impl CooldownWalk {
    /// `change` returns whether to trip change detection.
    #[inline]
    fn edit(
        &mut self,
        world: &mut World,
        step: &Step,
        change: impl FnOnce(&mut Self, &mut Cooldowns, Option<&Stats>) -> bool,
    ) {
        if self.is_running
            && let Ok(mut actor) = world.get_entity_mut(step.actor)
            && let Ok((mut cooldowns, stats)) =
                actor.get_components_mut::<(&mut Cooldowns, Option<&Stats>)>()
            && change(self, cooldowns.bypass_change_detection(), stats)
        {
            cooldowns.set_changed();
        }
    }

    fn regain(&mut self, world: &mut World, step: &Step) {
        self.edit(world, step, |walk, cooldowns, stats| {
            while let Some((id, overrun)) = walk.due.pop() {
                let mut count = cooldowns.regain_one(id);
                if cooldowns
                    .definition(id)
                    .is_some_and(|it| it.scale.is_some())
                {
                    walk.restarting.push((id, overrun));
                } else {
                    count += cooldowns.restart(id, overrun, stats);
                }
                walk.count(id, count);
            }
            true
        });
    }

    /// Starts the recharges that wait for their scale, reads the rates, and finds the breakpoint.
    fn restart(&mut self, world: &mut World, step: &Step) {
        self.edit(world, step, |walk, cooldowns, stats| {
            while let Some((id, overrun)) = walk.restarting.pop() {
                walk.count(id, cooldowns.restart(id, overrun, stats));
            }
            let rates_changed = cooldowns.update_rates(stats);
            cooldowns.edit(|_| {});
            walk.find_breakpoint(cooldowns, step);
            rates_changed
        });
    }

    fn find_breakpoint(&mut self, cooldowns: &Cooldowns, step: &Step) {
        let reads_scale = |recharge: &&Recharge| {
            let definition = || cooldowns.definition(recharge.id);
            let runs = |it: &CooldownDefinition| !step.mode.freezes(it.offline);
            recharge.spent > 1 && definition().is_some_and(|it| it.scale.is_some() && runs(it))
        };
        let waits = (cooldowns.running.iter().filter(reads_scale))
            .filter_map(|it| it.cycle.after(cooldowns.pending_time()).until_due());
        let soonest = waits.min().filter(|&wait| wait <= step.before_end);
        self.next_breakpoint = soonest.map(|wait| step.before_end - wait);
    }

    fn count(&mut self, id: CooldownId, charges: u32) {
        match self.regained.binary_search_by_key(&id, |&(id, _)| id) {
            Ok(at) => self.regained[at].1 += charges,
            Err(at) => self.regained.insert(at, (id, charges)),
        }
    }
}
