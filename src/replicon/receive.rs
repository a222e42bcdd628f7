//! Taking in the components that a client receives.

use bevy::prelude::*;
use bevy_replicon::prelude::*;

use super::{
    predict::{Prediction, Report},
    ties::Ties,
};
use crate::{
    cooldown::Cooldowns,
    ecs::{Predicted, Replica, effect::Unbound, reaction::defer, rebuild_actor},
    effect::{Effect, Effects},
    pool::Pools,
    stat::Stats,
};

/// An update overwrites a component in place, which runs no hook.
pub(super) fn note_effects(
    effects: Query<(Entity, &Effect), (Changed<Effect>, With<Replica>)>,
    mut unbound: ResMut<Unbound>,
) {
    let updated = effects.iter().filter(|(_, effect)| !effect.is_bound());
    unbound
        .instances
        .extend(updated.map(|(instance, _)| instance));
}

type Parts = AnyOf<(&'static Stats, &'static Pools, &'static Cooldowns)>;
type HasNews = Or<(Changed<Stats>, Changed<Pools>, Changed<Cooldowns>)>;

/// It comes after the actors with new effects have been rebuilt, or a pool would be cut to its old `max`.
pub(super) fn bind_actors(
    actors: Query<(Entity, Parts), (HasNews, With<Replica>)>,
    mut commands: Commands,
) {
    for (actor, (stats, pools, cooldowns)) in actors {
        let bindings = [
            stats.map(|own| &own.binding),
            pools.map(|own| own.0.binding()),
            cooldowns.map(|own| own.0.binding()),
        ];
        if bindings
            .into_iter()
            .flatten()
            .any(|binding| !binding.is_bound())
        {
            defer(&mut commands, move |world| {
                rebuild_actor(world, actor, Vec::new())
            });
        }
    }
}

/// A client that becomes the host removes `Remote`, and from then on the actors are its own.
pub(super) fn take_authority(
    mut adopted: RemovedComponents<Remote>,
    lists: Query<&Effects>,
    mut commands: Commands,
) {
    let adopted = Vec::from_iter(adopted.read());
    // Those of a predicted actor were never `Remote`.
    for &entity in adopted.iter().chain(lists.iter_many(&adopted).flatten()) {
        commands
            .entity(entity)
            .queue_silenced(|mut entity: EntityWorldMut| {
                entity.remove::<(Replica, Predicted, Prediction, Report)>();
                entity
                    .get_mut::<Stats>()
                    .into_iter()
                    .for_each(|mut stats| stats.forget_received());
                entity.despawn_related::<Ties>();
            });
    }
    for actor in adopted {
        defer(&mut commands, move |world| {
            rebuild_actor(world, actor, Vec::new())
        });
    }
}
