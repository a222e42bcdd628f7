//! The walk: one actor through one span of time, from breakpoint to breakpoint.
//!
//! Between two breakpoints no stat changes, so every kind advances in one calculation, however many
//! ticks that is. At a breakpoint the phases are resolved in order, then the consequences, and then
//! levels. The cost therefore grows with the number of changes, and not with the time. Played frames,
//! skips and absences all take this walk, and a command is a walk of one instant.

use bevy::prelude::*;

use crate::{
    actor::{Phase, ReactionQueue, is_replica, run_or_wait},
    cooldown::CooldownWalk,
    definition::{Definitions, Readers},
    effect::{EffectContext, EffectWalk},
    pool::{PoolWalk, Pools, announce_log},
    rule::{RemoteAction, RuleContext, RuleLog},
    stat::Stats,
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
    // Only the ends of `Drop` effects can have caused anything so far.
    if !walk.step.consequences.is_empty() {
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
    fn new(world: &'w mut World, step: Step, kinds: &'w mut AllKinds) -> Self {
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

    fn resolve_instant(&mut self) {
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
        let definitions = self.world.resource::<Definitions>().clone();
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

    fn rules(&mut self) -> RuleContext<'_> {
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

    fn announce(&mut self) {
        if self.step.affects_other_kinds {
            self.kinds
                .follow_stats(self.world, &mut self.step, Readers::ALL);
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

/// Changes an actor with no time passing, and then does all that the change has made due.
pub(super) fn at_instant(world: &mut World, actor: Entity, change: impl FnOnce(&mut Walk)) {
    let mut kinds = AllKinds::default();
    let mut walk = Walk::new(world, Step::instant(actor), &mut kinds);
    change(&mut walk);
    // On a client, only the server ends effects and fires rules.
    if !is_replica(walk.world, actor) {
        walk.resolve_instant();
    }
    walk.announce();
}

/// Does all that a change to an actor's stats or pools has made due, after what the change has caused.
pub(crate) fn follow_edits(
    world: &mut World,
    actor: Entity,
    caused: impl IntoIterator<Item = Consequence>,
) {
    at_instant(world, actor, |walk| {
        walk.step.consequences.extend(caused);
        walk.kinds
            .follow_stats(walk.world, &mut walk.step, Readers::ALL);
    });
}

/// As [`follow_edits`], after a change to pools alone. Most make nothing due, and need no walk.
pub(crate) fn follow_pool_edits(world: &mut World, actor: Entity) {
    let is_stale = |stats: &Stats| stats.has_changed_for(Readers::ALL);
    if world.get(actor).is_some_and(Pools::is_due) || world.get(actor).is_some_and(is_stale) {
        follow_edits(world, actor, None);
    } else {
        announce_log(world, actor);
    }
}

/// Uses each cooldown that the game holds down, as often as it can be used now.
pub(crate) fn use_held(world: &mut World, actor: Entity) {
    at_instant(world, actor, |walk| walk.rules().cooldowns.has_holds = true);
}

/// As [`at_instant`], for effects alone. Most commands make nothing due, and skip the other kinds.
#[inline]
pub(crate) fn edit_effects<R>(
    world: &mut World,
    actor: Entity,
    edit: impl FnOnce(&mut EffectContext) -> R,
) -> R {
    let (mut effects, mut step) = (EffectWalk::default(), Step::instant(actor));
    let result = edit(&mut effects.context(world, &mut step));
    if effects.next_breakpoint().is_none()
        && step.consequences.is_empty()
        && !step.affects_other_kinds
    {
        if effects.has_unannounced() {
            effects.announce(world, &mut step);
        }
    } else {
        at_instant(world, actor, |walk| {
            (walk.kinds.1.0, walk.step) = (effects, step)
        });
    }
    result
}
