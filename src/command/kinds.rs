//! Giving an actor what its kind brings.

use bevy::prelude::*;

use crate::{
    actor::{ActorKind, KindChanged, KindEffects, is_alive, is_replica, submit},
    format::v3,
    offline::OfflineDecay,
    pool::bind_pools,
    stat::follow_kind,
    timeline::follow_kind_effects,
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

/// It runs when the actor is ready, before the commands that the game has given since its spawn.
fn start(world: &mut World, actor: Entity) {
    let Some(&kind) = world.get::<ActorKind>(actor).filter(|it| !it.is_started) else {
        return;
    };
    let mut entity = world.entity_mut(actor);
    let was_restored = (entity.get::<OfflineDecay>()).is_some_and(|it| it.was_restored);
    let given = entity
        .get::<KindEffects>()
        .filter(|_| was_restored)
        .cloned();
    entity.insert((
        kind.started(),
        given.unwrap_or(KindEffects(v3::KindEffects::NONE)),
    ));
    follow_kind_effects(world, actor);
}

/// Makes an actor that starts over get the effects of its kind again, if the game gave it that kind.
pub(crate) fn restart_kind(world: &mut World, actor: Entity) {
    let mut actor = world.entity_mut(actor);
    if let Some(kind) = actor.take::<ActorKind>().filter(|it| !it.is_restored) {
        actor.insert(ActorKind::new(kind.id()));
    }
}
