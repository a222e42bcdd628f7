//! The walk: one actor through one span of time, from breakpoint to breakpoint.
//!
//! Between two breakpoints no stat changes, so every kind advances in one calculation, however many
//! ticks that is. At a breakpoint the phases are resolved in order, then the consequences, and then levels. The
//! cost therefore grows with the number of changes, and not with the time. Played frames, skips and
//! absences all take this walk, and a command is a walk of one instant.

use bevy::prelude::*;

use crate::{
    actor::{Phase, Replica},
    cooldown::CooldownWalk,
    definition::Readers,
    effect::{EffectContext, EffectWalk},
    pool::PoolWalk,
    step::{Both, Step, TimedKind},
    time::TimeMode,
    timer::{CountdownWalk, SpawnerWalk},
};

/// Every timed kind. Pools come first, since the ticks of effects move them, and then effects, since
/// they change the stats that the rest read.
pub(crate) type AllKinds =
    Both<PoolWalk, Both<EffectWalk, Both<CooldownWalk, Both<SpawnerWalk, CountdownWalk>>>>;

/// Returns the finished step.
pub(super) fn walk(world: &mut World, mut step: Step) -> Step {
    let mut kinds = AllKinds::default();
    kinds.begin(world, &mut step);
    if step.mode == TimeMode::Away {
        kinds.freeze(world, &mut step);
    }
    kinds.plan(world, &mut step);
    loop {
        let next = kinds.next_breakpoint().unwrap_or_default();
        let span = step.before_end - next;
        step.before_end = step.before_end - span;
        step.work.at_instant = 0;
        kinds.advance(world, &mut step, span);
        resolve_instant(&mut kinds, world, &mut step);
        if step.before_end.is_zero() {
            break;
        }
    }
    kinds.end(world, &mut step);
    announce(&mut kinds, world, &mut step);
    step
}

fn announce(kinds: &mut AllKinds, world: &mut World, step: &mut Step) {
    if step.affects_other_kinds {
        kinds.follow_stats(world, step, Readers::ALL);
    }
    kinds.announce(world, step);
}

fn resolve_instant(kinds: &mut AllKinds, world: &mut World, step: &mut Step) {
    loop {
        // What a consequence makes due, such as an end, goes before the next consequence.
        for phase in Phase::DUE {
            kinds.resolve(world, step, phase);
        }
        if step.consequences.is_empty() && kinds.1.next_breakpoint() < Some(step.before_end) {
            kinds.resolve(world, step, Phase::Levels);
        }
        if let Some(consequence) = step.consequences.pop_front() {
            kinds.carry_out(world, step, &consequence);
        } else if kinds.next_breakpoint() < Some(step.before_end) {
            break;
        }
    }
    kinds.resolve(world, step, Phase::Restarts);
    debug_assert!(step.consequences.is_empty());
    debug_assert!(
        kinds.next_breakpoint() < Some(step.before_end),
        "the next breakpoint is later, so the walk ends"
    );
}

/// Changes an actor with no time passing, and then does all that the change has made due.
pub(super) fn at_instant(
    world: &mut World,
    actor: Entity,
    change: impl FnOnce(&mut AllKinds, &mut World, &mut Step),
) {
    let (mut kinds, mut step) = (AllKinds::default(), Step::instant(actor));
    change(&mut kinds, world, &mut step);
    // On a client, only the server ends effects.
    if world.get::<Replica>(actor).is_none() {
        resolve_instant(&mut kinds, world, &mut step);
    }
    announce(&mut kinds, world, &mut step);
}

/// Does all that a change to an actor's stats or pools has made due.
pub(crate) fn follow_edits(world: &mut World, actor: Entity) {
    at_instant(world, actor, |kinds, world, step| {
        kinds.follow_stats(world, step, Readers::ALL)
    });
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
        at_instant(world, actor, |kinds, _, own_step| {
            (kinds.1.0, *own_step) = (effects, step);
        });
    }
    result
}
