//! Cooldowns in the walk.
//!
//! The return of a charge is a breakpoint only if another recharge follows and reads a `scale`,
//! which it must do after all else at that instant. Other recharges have a fixed length, so any
//! number of them is regained in one calculation.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    Cooldowns,
    bind::bind_cooldowns,
    component::DueCharges,
    fast_pass::CooldownPass,
    hold::Holds,
    inputs::{Inputs, SeenEffect},
    recharge::Recharge,
};
use crate::{
    actor::{EventTime, Phase, announce_all},
    definition::{CooldownId, Definitions, Readers},
    pool::Pools,
    stat::Stats,
    step::{Step, Timed, TimedKind, TimerState},
    time::{Span, TimeMode},
};

#[derive(Default)]
pub(crate) struct CooldownWalk {
    pub(super) is_running: bool,
    /// Whether the step is an absence, and the cooldowns follow the wall clock through it.
    has_resets: bool,
    /// Whether the game holds some down, and they are to be used in this step.
    pub(crate) has_holds: bool,
    pub(super) next_breakpoint: Option<Span>,
    /// Recharges that have reached zero, until their charges are regained.
    due: DueCharges,
    /// Those that then wait to read their scale.
    pub(super) restarting: DueCharges,
    /// The charges regained in the step.
    regained: SmallVec<[(CooldownId, u32); 2]>,
}

impl TimedKind for CooldownWalk {
    type FastPass = CooldownPass;

    const READERS: Readers = Readers::RECHARGE_RATES;

    fn begin(&mut self, world: &mut World, step: &mut Step) {
        let Some(cooldowns) = world.get::<Cooldowns>(step.actor) else {
            return;
        };
        self.is_running = cooldowns.is_running();
        self.has_resets = step.mode == TimeMode::Away && cooldowns.state.reset_clock.is_some();
        self.has_holds = matches!(step.mode, TimeMode::Played | TimeMode::Advanced)
            && world.get::<Holds>(step.actor).is_some();
        // A tick may bring what a use costs.
        step.walks_all_ticks = self.has_holds;
        if !cooldowns.is_bound() {
            self.is_running &= world.resource::<Definitions>().is_loaded();
            bind_cooldowns(world, step.actor);
        }
    }

    fn plan(&mut self, world: &mut World, step: &mut Step) {
        if step.mode.is_jump() {
            self.restart(world, step);
        } else if self.is_running
            && let Some(cooldowns) = world.get(step.actor)
        {
            self.find_breakpoint(cooldowns, step);
        }
        if self.has_holds {
            self.next_breakpoint = Some(step.before_end);
        }
    }

    fn next_breakpoint(&self) -> Option<Span> {
        self.next_breakpoint
    }

    fn advance(&mut self, world: &mut World, step: &mut Step, span: Span) {
        self.next_breakpoint = None;
        if self.has_resets
            && let Some(mut cooldowns) = world.get_mut::<Cooldowns>(step.actor)
        {
            for (id, count) in cooldowns.advance_resets(span) {
                self.count(id, count);
            }
        }
        if self.is_running
            && let Some(mut cooldowns) = world.get_mut::<Cooldowns>(step.actor)
        {
            (cooldowns.bypass_change_detection()).run_down(span, step.mode, &mut self.due);
            if step.mode.is_jump() {
                cooldowns.set_changed();
            }
        }
    }

    #[inline(always)]
    fn resolve(&mut self, world: &mut World, step: &mut Step, phase: Phase) {
        match phase {
            Phase::Charges if !self.due.is_empty() => self.regain(world, step),
            Phase::Holds if self.has_holds => self.use_held(world, step),
            Phase::Restarts => {
                if self.is_running {
                    self.restart(world, step);
                }
                if self.has_holds {
                    self.plan_holds(world, step);
                }
            }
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
            (stats.bypass_change_detection()).take_changed_for(Readers::RECHARGE_RATES);
        }
    }

    fn announce(&mut self, world: &mut World, step: &mut Step) {
        if self.regained.is_empty() {
            return;
        }
        self.sum_regained();
        for (id, count) in self.regained.drain(..) {
            let cooldowns = world.get::<Cooldowns>(step.actor);
            let ready = cooldowns.and_then(|cooldowns| {
                cooldowns.ready(step.actor, id, count, world.get(step.actor))
            });
            announce_all(world, EventTime::NOW, ready);
        }
    }

    fn follow_stats(&mut self, world: &mut World, step: &mut Step) {
        let Ok(mut actor) = world.get_entity_mut(step.actor) else {
            return;
        };
        let Ok((mut stats, cooldowns)) =
            actor.get_components_mut::<(&mut Stats, Option<&mut Cooldowns>)>()
        else {
            return;
        };
        let stats = stats.bypass_change_detection();
        if stats.take_changed_for(Readers::RECHARGE_RATES)
            && let Some(mut cooldowns) = cooldowns
            && cooldowns
                .bypass_change_detection()
                .update_rates(Some(stats))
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
        timers.extend(cooldowns.state.running.by_id().into_iter().map(|recharge| {
            let Recharge {
                id,
                spent,
                total,
                cycle,
            } = *recharge;
            let later = if cooldowns.waits_for_reset(recharge) {
                0
            } else {
                spent.saturating_sub(1)
            };
            let left = cycle.after(cooldowns.pending_time()).left + total * later;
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
        change: impl FnOnce(&mut Self, &mut Cooldowns, Inputs) -> bool,
    ) {
        if !self.is_running {
            return;
        }
        // Only a scale reads more than stats, and each component costs a look-up.
        let reads_scale = !self.restarting.is_empty();
        let effects = &if reads_scale {
            SeenEffect::on(world, step.actor)
        } else {
            Vec::new()
        };
        let Ok(mut actor) = world.get_entity_mut(step.actor) else {
            return;
        };
        let found = if reads_scale {
            actor.get_components_mut::<(&mut Cooldowns, Option<&Stats>, Option<&Pools>)>()
        } else {
            let found = actor.get_components_mut::<(&mut Cooldowns, Option<&Stats>)>();
            found.map(|(cooldowns, stats)| (cooldowns, stats, None))
        };
        if let Ok((mut cooldowns, stats, pools)) = found
            && change(
                self,
                cooldowns.bypass_change_detection(),
                Inputs {
                    stats,
                    effects,
                    pools,
                },
            )
        {
            cooldowns.set_changed();
        }
    }

    fn regain(&mut self, world: &mut World, step: &Step) {
        self.edit(world, step, |walk, cooldowns, inputs| {
            while let Some((id, overrun)) = walk.due.pop() {
                let mut count = cooldowns.regain_one(id);
                if cooldowns
                    .definition(id)
                    .is_some_and(|it| it.scale.is_some())
                {
                    walk.restarting.push((id, overrun));
                } else {
                    count += cooldowns.restart(id, overrun, inputs);
                }
                walk.count(id, count);
            }
            true
        });
    }

    /// Starts the recharges that wait for their scale, reads the rates, and finds the breakpoint.
    fn restart(&mut self, world: &mut World, step: &Step) {
        self.edit(world, step, |walk, cooldowns, inputs| {
            while let Some((id, overrun)) = walk.restarting.pop() {
                walk.count(id, cooldowns.restart(id, overrun, inputs));
            }
            let may_be_stale = step.mode.is_jump()
                || (inputs.stats).is_some_and(|it| it.has_changed_for(Readers::RECHARGE_RATES));
            let rates_changed = may_be_stale && cooldowns.update_rates(inputs.stats);
            cooldowns.edit(|_| {});
            walk.find_breakpoint(cooldowns, step);
            rates_changed
        });
    }

    fn find_breakpoint(&mut self, cooldowns: &Cooldowns, step: &Step) {
        let soonest = cooldowns.until_scale_is_read(|it| !step.mode.freezes(it.offline));
        let soonest = soonest.filter(|&wait| wait <= step.before_end);
        self.next_breakpoint = soonest.map(|wait| step.before_end - wait);
    }

    pub(super) fn count(&mut self, id: CooldownId, charges: u32) {
        // Only when it is full, so that many cooldowns share the cost of sorting.
        if self.regained.len() == self.regained.capacity() {
            self.sum_regained();
            self.regained.reserve(self.regained.len());
        }
        self.regained.push((id, charges));
    }

    /// Leaves one entry for each cooldown, sorted by id.
    fn sum_regained(&mut self) {
        self.regained.sort_unstable();
        self.regained.dedup_by(|(id, more), (kept, sum)| {
            if id == kept {
                *sum = sum.saturating_add(*more);
            }
            id == kept
        });
    }
}
