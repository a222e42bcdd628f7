//! Changes with no time passing: each is a walk of one instant, or less where nothing has come due.

use bevy::prelude::*;

use super::walk::{AllKinds, Walk};
use crate::{
    actor::is_replica,
    definition::Readers,
    effect::{EffectContext, EffectWalk},
    pool::{Pools, announce_log},
    stat::Stats,
    step::{Consequence, Step, TimedKind},
};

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
        walk.kinds.follow_stats(walk.world, &mut walk.step);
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
    let mut effects = EffectWalk::default();
    let mut step = Step::instant(actor);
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
