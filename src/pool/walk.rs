//! Pools in the walk. Their breakpoints are where regeneration reaches a level or an end, and where
//! `runs_for` stops it. Effects give the breakpoints of the ticks that move them.

use bevy::prelude::*;

use super::{
    Pools,
    bind::pools_and_stats,
    bind_pools,
    fast_pass::PoolPass,
    log::announce_log,
    state::{Pace, PoolState},
};
use crate::{
    actor::{Held, Phase},
    definition::{Definitions, PoolDefinition, Readers},
    stat::Stats,
    step::{Consequence, Step, TimedKind, TimerState, WorkCause, count_work},
    time::{Offline, Span, TimeMode},
};

#[derive(Default)]
pub(crate) struct PoolWalk {
    presence: Presence,
    /// That of the whole step.
    length: Span,
    next_breakpoint: Option<Span>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Presence {
    /// An instant in which no time passes does not look the pools up beforehand.
    #[default]
    Unknown,
    NoPools,
    Walked,
}

impl TimedKind for PoolWalk {
    type FastPass = PoolPass;

    const READERS: Readers = Readers::POOLS;

    fn begin(&mut self, world: &mut World, step: &mut Step) {
        let Some(pools) = world.get::<Pools>(step.actor) else {
            self.presence = Presence::NoPools;
            return;
        };
        (self.presence, self.length) = (Presence::Walked, step.before_end);
        if !pools.is_bound() {
            bind_pools(world, step.actor);
        }
        if step.mode.is_jump()
            && let Some(mut pools) = world.get_mut::<Pools>(step.actor)
        {
            pools.edit(|it| self.set_paces(it, step));
        }
    }

    /// Pools come before effects, so this reads each `max` with the frozen effects still acting.
    fn freeze(&mut self, world: &mut World, step: &mut Step) {
        if self.presence == Presence::Walked {
            self.follow_stats(world, step);
        }
    }

    fn plan(&mut self, world: &mut World, step: &mut Step) {
        if self.presence != Presence::Walked {
            return;
        }
        if step.mode == TimeMode::Away
            && let Some((mut pools, stats)) = pools_and_stats(world, step.actor)
        {
            pools.edit(|it| {
                it.set
                    .states
                    .iter_mut()
                    .for_each(|state| hold_changed_max(state, stats))
            });
        }
        self.find_breakpoint(world, step);
    }

    fn next_breakpoint(&self) -> Option<Span> {
        self.next_breakpoint
    }

    fn advance(&mut self, world: &mut World, step: &mut Step, span: Span) {
        self.next_breakpoint = None;
        if self.presence == Presence::Walked
            && let Some(mut pools) = world.get_mut::<Pools>(step.actor)
        {
            let pools = pools.bypass_change_detection();
            pools.pass(span, step.event_time(Phase::Ticks));
            self.set_paces(pools, step);
        }
    }

    #[inline(always)]
    fn resolve(&mut self, world: &mut World, step: &mut Step, phase: Phase) {
        match phase {
            _ if self.presence == Presence::NoPools => {}
            // The last phase before each consequence, whose formulas may read a pool.
            Phase::Actions if step.affects_other_kinds => self.follow_stats(world, step),
            Phase::Levels => self.cross_level(world, step),
            Phase::Restarts if self.presence == Presence::Walked => {
                self.find_breakpoint(world, step)
            }
            _ => {}
        }
    }

    /// A level that the end of an absence brings is crossed at the start of the next step.
    fn end(&mut self, world: &mut World, step: &mut Step) {
        if self.presence == Presence::Walked
            && let Some(mut pools) = world.get_mut::<Pools>(step.actor)
        {
            let pools = pools.bypass_change_detection();
            // In a frame, the last look for levels has started the timer.
            if step.mode.is_jump() || pools.timer.is_due() {
                pools.edit(|pools| {
                    for state in &mut pools.set.states {
                        (state.pace, state.is_max_held) = (Pace::Normal, false);
                    }
                });
            }
        }
    }

    #[inline]
    fn announce(&mut self, world: &mut World, step: &mut Step) {
        if self.presence == Presence::NoPools {
            return;
        }
        // Effects are unfrozen only after pools have ended, and a `max` that was held has no news.
        if step.mode == TimeMode::Away
            && let Some((mut pools, stats)) = pools_and_stats(world, step.actor)
        {
            pools.follow(stats);
            step.paid_out |= pools.has_payout();
        }
        announce_log(world, step.actor);
    }

    fn follow_stats(&mut self, world: &mut World, step: &mut Step) {
        if (world.get::<Stats>(step.actor)).is_some_and(|it| it.has_changed_for(Readers::POOLS))
            && let Ok(mut actor) = world.get_entity_mut(step.actor)
            && let Ok((mut stats, pools)) =
                actor.get_components_mut::<(&mut Stats, Option<&mut Pools>)>()
        {
            pools
                .into_iter()
                .for_each(|it| Pools::follow_if_stale(it, Some(&stats)));
            stats
                .bypass_change_detection()
                .take_changed_for(Readers::POOLS);
        }
    }

    /// The modifiers of effects are added after this, and the pools then follow them.
    fn rebuild(&mut self, world: &mut World, step: &mut Step, _: &Definitions) {
        if world.get::<Pools>(step.actor).is_some() {
            bind_pools(world, step.actor);
            step.affects_other_kinds = true;
        } else {
            self.presence = Presence::NoPools;
        }
    }

    /// Pools have no remaining time, and are reported apart.
    fn report(_: &World, _: Entity, _: &mut Vec<TimerState>) {}
}

impl PoolWalk {
    fn set_paces(&self, pools: &mut Pools, step: &Step) {
        let ageing = pools.set.ageing;
        for state in pools.set.states.iter_mut().filter(|_| step.mode.is_jump()) {
            if let Some(definition) = &state.definition {
                state.pace = match (step.mode, definition.offline) {
                    (TimeMode::Away, _) if state.is_newer_than_save(ageing) => Pace::Absent,
                    (TimeMode::Away, Offline::Freeze) => Pace::Frozen,
                    _ if self.until_regen_stops(definition, step) == Some(Span::ZERO) => {
                        Pace::Stopped
                    }
                    (mode, policy) if mode.emits_ticks(policy) => Pace::Normal,
                    _ => Pace::RisingOnly,
                };
            }
        }
    }

    fn until_regen_stops(&self, definition: &PoolDefinition, step: &Step) -> Option<Span> {
        let limit = definition
            .runs_for
            .as_ref()
            .filter(|_| step.mode == TimeMode::Away)?;
        Some(limit.span()? - (self.length - step.before_end))
    }

    fn find_breakpoint(&mut self, world: &mut World, step: &Step) {
        let Some(mut pools) = world.get_mut::<Pools>(step.actor) else {
            return;
        };
        let pools = pools.bypass_change_detection();
        // The timer is never late, and a frame has no other breakpoints.
        let has_none = !step.mode.is_jump() && !pools.timer.is_due_within(step.before_end);
        if !pools.pending_time().is_zero() {
            pools.pass(Span::ZERO, step.event_time(Phase::Ticks));
        }
        if has_none {
            self.next_breakpoint = None;
            return;
        }
        let with_levels = !step.work.is_stopped;
        let waits = pools.set.states.iter().flat_map(|state| {
            let stop = state
                .definition
                .as_ref()
                .and_then(|it| self.until_regen_stops(it, step));
            let now = (with_levels && state.must_cross()).then_some(Span::ZERO);
            [
                now,
                state.until_next_stop(with_levels, step.before_end),
                stop.filter(|it| !it.is_zero()),
            ]
        });
        let soonest = waits
            .flatten()
            .min()
            .filter(|&wait| wait <= step.before_end);
        self.next_breakpoint = soonest.map(|wait| step.before_end - wait);
    }

    fn cross_level(&mut self, world: &mut World, step: &mut Step) {
        self.next_breakpoint = None;
        let Some(mut pools) = world.get_mut::<Pools>(step.actor) else {
            self.presence = Presence::NoPools;
            return;
        };
        let pools = pools.bypass_change_detection();
        // Levels are crossed only while the timer is due.
        let is_due = pools.timer.is_due() && pools.is_bound();
        let Some(crossing) = is_due
            .then(|| pools.edit(|it| it.next_crossing()))
            .flatten()
        else {
            return;
        };
        let (pool, effect) = (crossing.pool, crossing.level.effect);
        if self.presence != Presence::Walked {
            // An actor that may yet be restored enters no level.
            if world.get::<Held>(step.actor).is_some() {
                return;
            }
            announce_log(world, step.actor);
        }
        if count_work(world, step, WorkCause::Level { pool, effect })
            && let Some(mut pools) = world.get_mut::<Pools>(step.actor)
        {
            let verb = if crossing.is_entry {
                "enters"
            } else {
                "leaves"
            };
            debug!(
                "{}: \"{pool}\" {verb} the level of \"{effect}\"",
                step.actor
            );
            pools.edit(|it| it.cross(crossing));
            if crossing.is_entry {
                step.consequences.push_back(Consequence::EnterLevel(effect));
            } else if pools.level_effects().all(|held| held != effect) {
                step.consequences.push_back(Consequence::LeaveLevel(effect));
            } else {
                // Another level holds the effect, so nothing starts the phases again but this.
                self.next_breakpoint = Some(step.before_end);
            }
        }
    }
}

/// Keeps a `max` that setting frozen effects aside would change, and that of a frozen pool.
fn hold_changed_max(state: &mut PoolState, stats: Option<&Stats>) {
    let before = state.max;
    state.follow(stats);
    state.is_max_held = state.max != before || state.pace.is_still();
    state.max = before;
    state.find_nearest_levels();
}
