//! Handling changes to `Stats`. A game may edit them directly, so only change detection sees every edit.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{
    bridge::{Bridge, Simulated, with_engine},
    disabled::WithDisabled,
    kind::kind_of,
    shares::visit,
    source::is_alive,
    spawn_order::SpawnOrder,
};
use crate::{
    definition::Definitions,
    ecs::{
        effect::preview_loaded,
        reaction::{Held, deliver, on_entity},
    },
    engine::{effect::Instance, pool::Pools, stat::Stats},
    event::EventTime,
    format::v1::Bases,
    time::Binding,
};

/// The actors whose stats have changed since the system last ran.
#[derive(FromWorld)]
pub(crate) struct ChangedStats(
    QueryState<
        (
            Entity,
            &'static Stats,
            &'static Simulated,
            &'static SpawnOrder,
            Option<&'static Pools>,
            Has<Held>,
        ),
        Changed<Stats>,
    >,
);

impl ChangedStats {
    /// Brings each in line with its stats, and crosses the levels that its gear has brought. Returns those that
    /// the game has yet to hear of, oldest first.
    pub(super) fn settle(
        &mut self,
        bridge: &mut Bridge,
        few: Option<impl IntoIterator<Item = Entity>>,
    ) -> Vec<(SpawnOrder, Entity, bool)> {
        let mut actors = Vec::new();
        visit(
            self.0.query(bridge.world),
            few,
            |(actor, stats, own, &order, pools, is_held)| {
                let is_unsettled = stats.has_changes_to_follow()
                    || stats.has_new_gear()
                    || !is_held
                        && pools.is_some_and(|pools| pools.0.is_due() && pools.has_resized())
                    || !stats.binding.matches(own.0.binding());
                if is_unsettled || stats.has_unannounced_changes() {
                    actors.push((order, actor, is_unsettled));
                }
            },
        );
        actors.sort_unstable_by_key(|&(order, ..)| order);
        for &(_, actor, _) in actors.iter().filter(|&&(.., is_unsettled)| is_unsettled) {
            bridge.walk(actor, |walk| walk.check_resized_levels());
        }
        actors
    }
}

/// Sends `StatChanged` for the net change of each stat.
pub(crate) fn announce_stats(world: &mut World, mut changed: Local<WithDisabled<ChangedStats>>) {
    with_engine(world, |bridge| {
        for (_, actor, _) in changed.settle(bridge, None::<[_; 0]>) {
            let mut entity = bridge.world.entity_mut(actor);
            // A restore is announced once, when the actor has been aged.
            let is_held = entity.contains::<Held>();
            if let Some(mut stats) = entity
                .get_mut::<Stats>()
                .filter(|stats| !(stats.restored && is_held))
            {
                let changes = stats.bypass_change_detection().take_changes(actor);
                bridge
                    .runtime
                    .engine
                    .outbox
                    .events
                    .extend(changes.map(|one| (EventTime::NOW, one.into())));
            }
        }
        Some(())
    });
    deliver(world);
}

/// Lets a new actor's stats be read in the frame of its spawn.
pub(super) fn bind_inserted_stats(mut world: DeferredWorld, context: HookContext) {
    let definitions = world.get_resource::<Definitions>().map(Definitions::share);
    let kind = kind_of(&world, context.entity).cloned();
    if let Some(mut stats) = world.get_mut::<Stats>(context.entity) {
        stats.binding = Binding::default();
        if let Some(definitions) = definitions.filter(|all| all.is_loaded()) {
            stats.bind(&definitions, kind, &mut Vec::new());
        }
    }
    on_entity(world, context, preview_loaded);
}

/// What was computed from them goes back to the definitions' own.
pub(super) fn follow_removed_stats(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut simulated) = world.get_mut::<Simulated>(context.entity) {
        simulated.0.unbind();
    }
}

/// Shows in an actor's stats what these bases and unbound instances will make of them.
pub(crate) fn preview_stats(
    actor: &mut EntityWorldMut,
    bases: Option<Bases>,
    instances: Vec<Instance>,
) {
    let definitions = actor.resource::<Definitions>().share();
    let kind = kind_of(actor.world(), actor.id()).cloned();
    if let Some(mut stats) = actor.get_mut::<Stats>().filter(|_| definitions.is_loaded()) {
        stats.preview(&definitions, kind, bases, instances);
    }
}

/// Takes off the gear whose source is gone, and returns the sources of the rest, which must be watched.
pub(super) fn check_gear_sources(actor: &mut EntityWorldMut) -> Vec<Entity> {
    let sources = actor
        .get::<Stats>()
        .into_iter()
        .flat_map(Stats::gear_sources);
    let (alive, gone): (Vec<_>, Vec<_>) =
        sources.partition(|&source| is_alive(actor.world(), source));
    if let Some(mut stats) = actor.get_mut::<Stats>() {
        stats.bypass_change_detection().new_gear = false;
        gone.into_iter()
            .for_each(|source| _ = stats.remove_modifiers(source));
    }
    alive
}
