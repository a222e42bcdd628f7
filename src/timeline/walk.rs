//! The walk: one actor through one span of time, from breakpoint to breakpoint.
//!
//! Between two breakpoints no stat changes, so every kind advances in one calculation, however many
//! ticks that is. At a breakpoint the phases are resolved in order, then the consequences, and then
//! levels. The cost therefore grows with the number of changes, and not with the time. Played frames,
//! skips and absences all take this walk, and a command is a walk of one instant.

use bevy::prelude::*;

use super::instant::at_instant;
use crate::{
    actor::{Phase, ReactionQueue, run_or_wait},
    cooldown::CooldownWalk,
    definition::Definitions,
    effect::EffectWalk,
    pool::PoolWalk,
    rule::{RemoteAction, RuleContext, RuleLog},
    step::{Both, Consequence, Step, TimedKind, Work},
    time::{Span, TimeMode},
    timer::{CountdownWalk, SpawnerWalk},
};

/// Every timed kind. Pools come first, since the ticks of effects move them, and then effects, since
/// they change the stats that the rest read.
pub(crate) type AllKinds =
    Both<PoolWalk, Both<EffectWalk, Both<CooldownWalk, Both<SpawnerWalk, CountdownWalk>>>>;

pub(super) struct Walk<'w> {
    pub(super) world: &'w mut World,
    pub(super) step: Step,
    pub(super) kinds: &'w mut AllKinds,
    rule_log: RuleLog,
}

/// Returns the finished step. The caller keeps `kinds`, so that many walks share its buffers.
pub(super) fn walk(world: &mut World, step: Step, kinds: &mut AllKinds) -> Step {
    kinds.reset();
    let mut walk = Walk::new(world, step, kinds);
    walk.kinds.begin(walk.world, &mut walk.step);
    if walk.step.mode == TimeMode::Away {
        walk.kinds.freeze(walk.world, &mut walk.step);
    }
    walk.kinds.plan(walk.world, &mut walk.step);
    // Only the ends of `Drop` effects can have caused anything so far: a rule, or a level by a new `max`.
    let may_cross = walk.step.mode == TimeMode::Away && walk.step.affects_other_kinds;
    if may_cross || !walk.step.consequences.is_empty() {
        walk.step.ages_all = true;
        walk.go_to(walk.step.before_end);
        walk.step.ages_all = false;
    }
    loop {
        walk.go_to(walk.kinds.next_breakpoint().unwrap_or_default());
        if walk.step.before_end.is_zero() {
            break;
        }
    }
    walk.kinds.end(walk.world, &mut walk.step);
    walk.announce();
    walk.step
}

impl<'w> Walk<'w> {
    pub(super) fn new(world: &'w mut World, step: Step, kinds: &'w mut AllKinds) -> Self {
        Self {
            world,
            step,
            kinds,
            rule_log: default(),
        }
    }

    fn go_to(&mut self, before_end: Span) {
        let span = self.step.move_to(before_end);
        self.kinds.advance(self.world, &mut self.step, span);
        self.resolve_instant();
    }

    pub(super) fn resolve_instant(&mut self) {
        loop {
            let Self {
                world, step, kinds, ..
            } = self;
            // What a consequence makes due, such as an end, goes before the next consequence.
            for phase in Phase::DUE {
                kinds.resolve(world, step, phase);
            }
            if step.consequences.is_empty() && kinds.1.next_breakpoint() < Some(step.before_end) {
                kinds.resolve(world, step, Phase::Levels);
            }
            if step.consequences.is_empty() && kinds.next_breakpoint() < Some(step.before_end) {
                kinds.resolve(world, step, Phase::Holds);
            }
            if let Some(consequence) = step.consequences.pop_front() {
                self.carry_out(&consequence);
            } else if kinds.next_breakpoint() < Some(step.before_end) {
                break;
            }
        }
        self.kinds
            .resolve(self.world, &mut self.step, Phase::Restarts);
        debug_assert!(self.step.consequences.is_empty());
        debug_assert!(
            self.kinds.next_breakpoint() < Some(self.step.before_end),
            "the next breakpoint is later, so the walk ends"
        );
    }

    fn carry_out(&mut self, consequence: &Consequence) {
        self.step.is_in_queue = true;
        let definitions = self.world.resource::<Definitions>().share();
        match *consequence {
            Consequence::Rule(ref turn) => self.rules().take_turn(&definitions, turn),
            Consequence::Used(used) => self.rules().queue_use(&definitions, used),
            Consequence::Do(used) => self.rules().do_actions_of(&definitions, used),
            Consequence::FollowUp { .. }
            | Consequence::EnterLevel(_)
            | Consequence::LeaveLevel(_) => {
                self.kinds
                    .carry_out(self.world, &mut self.step, consequence);
            }
        }
    }

    pub(super) fn rules(&mut self) -> RuleContext<'_> {
        let Both(pools, Both(effects, Both(cooldowns, _))) = self.kinds;
        RuleContext {
            world: self.world,
            step: &mut self.step,
            pools,
            effects,
            cooldowns,
            log: &mut self.rule_log,
        }
    }

    pub(super) fn announce(&mut self) {
        if self.step.affects_other_kinds {
            self.kinds.follow_stats(self.world, &mut self.step);
        }
        self.kinds.announce(self.world, &mut self.step);
        if !self.rule_log.is_empty() {
            self.rule_log.announce(self.world, self.step.actor);
            let mut queue = self.world.resource_mut::<ReactionQueue>();
            for action in self.rule_log.remote.drain(..) {
                queue.run_first(action.at, move |world| send(world, action));
            }
        }
    }
}

/// Like a command, it waits for a target that is not ready.
fn send(world: &mut World, action: RemoteAction) {
    run_or_wait(world, action.target, move |world, target, available| {
        if let Ok(definitions) = available {
            at_instant(world, target, |walk| {
                walk.step.work = Work::remote(action.work.clone());
                walk.rules().receive(definitions, action);
            });
        }
    });
}
