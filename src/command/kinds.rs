//! Giving an actor what its kind brings.

use bevy::prelude::*;

use crate::{
    actor::{ActorKind, KindChanged, is_alive, is_replica, kind_of, log_warning_once, submit},
    definition::PoolId,
    effect::Applier,
    offline::{AwayReport, OfflineDecay},
    pool::{Pools, bind_pools},
    stat::follow_kind,
    timeline::edit_effects,
};

/// It rebuilds nothing, since a load may be halfway through the actor's components.
pub(crate) fn follow_changed_kind(changed: On<KindChanged>, mut commands: Commands) {
    let actor = changed.entity;
    commands.queue(move |world: &mut World| {
        if !is_alive(world, actor) {
            return;
        }
        follow_kind(world, actor);
        bind_pools(world, actor);
        let is_new = world
            .get::<ActorKind>(actor)
            .is_some_and(|it| !it.is_started);
        if is_new && !is_replica(world, actor) {
            submit(&mut world.commands().entity(actor), start);
        }
    });
}

fn warn_if_late(world: &World, actor: Entity) {
    let (Some(report), Some(pools)) = (world.get::<AwayReport>(actor), world.get::<Pools>(actor))
    else {
        return;
    };
    let has_missed = |&id: &PoolId| pools.is_saved(id) && report.pools.iter().all(|it| it.id != id);
    if !report.applied.is_zero()
        && kind_of(world, actor).is_some_and(|kind| kind.whole.pools.iter().any(has_missed))
    {
        log_warning_once(
            world,
            "an actor got its `ActorKind` after it was restored, so its pools have missed the absence: spawn it with its kind",
        );
    }
}

/// It runs when the actor is ready, before the commands that the game has given since its spawn.
fn start(world: &mut World, actor: Entity) {
    let Some(&kind) = world.get::<ActorKind>(actor).filter(|it| !it.is_started) else {
        return;
    };
    world.entity_mut(actor).insert(kind.started());
    warn_if_late(world, actor);
    let was_restored = world
        .get::<OfflineDecay>(actor)
        .is_some_and(|it| it.was_restored);
    if let Some(kind) = kind_of(world, actor).filter(|_| !was_restored).cloned() {
        edit_effects(world, actor, |context| {
            // A refusal has its own event.
            kind.whole
                .effects
                .iter()
                .for_each(|&id| _ = context.apply(Applier::Game, id.into()));
        });
    }
}

/// Makes an actor that starts over get the effects of its kind again.
pub(crate) fn restart_kind(world: &mut World, actor: Entity) {
    if let Some(id) = world.get(actor).map(ActorKind::id) {
        world
            .entity_mut(actor)
            .remove::<ActorKind>()
            .insert(ActorKind::new(id));
    }
}
