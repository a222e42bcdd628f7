//! Binding pools and cooldowns by themselves, so that those of a new actor can be used in the frame of its
//! spawn. It rebuilds nothing else, since a load may be halfway through the actor's components.

use bevy::{
    ecs::{component::Mutable, lifecycle::HookContext, world::DeferredWorld},
    platform::collections::HashSet,
    prelude::*,
};

use super::{bridge::Simulated, clocks::is_replica, kind::kind_of, log::report_missing};
use crate::{
    definition::Definitions,
    ecs::reaction::{Task, defer, submit},
    engine::{cooldown::Cooldowns, pool::Pools, stat::Stats},
    event::MissingDefinition,
    format::v3::PoolRecords,
    time::Binding,
};

/// Saved pools on an actor without `Pools`. They go into later snapshots, or into its `Pools` when it
/// gets that.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
struct CarriedPools(PoolRecords);

/// Calls `bind` on a part of an actor, if it has that and the definitions have loaded.
fn bind_part<C: Component<Mutability = Mutable>>(
    actor: &mut EntityWorldMut,
    bind: impl FnOnce(&mut C, &Definitions, Option<&Stats>, &Binding, &mut Vec<MissingDefinition>),
) {
    let definitions = actor
        .get_resource::<Definitions>()
        .filter(|all| all.is_loaded());
    if let Some(definitions) = definitions.map(Definitions::share)
        && let Ok((mut part, stats, own)) =
            actor.get_components_mut::<(&mut C, Option<&Stats>, &Simulated)>()
    {
        let mut missing = Vec::new();
        bind(
            &mut part,
            &definitions,
            stats,
            own.0.binding(),
            &mut missing,
        );
        if !missing.is_empty() {
            actor.world_scope(|world| {
                missing
                    .into_iter()
                    .for_each(|one| report_missing(world, one))
            });
        }
    }
}

pub(super) fn bind_cooldowns(actor: &mut EntityWorldMut) {
    bind_part(
        actor,
        |cooldowns: &mut Cooldowns, definitions, stats, binding, missing| {
            cooldowns.bind(definitions, stats, missing);
            cooldowns.0.bind(binding);
        },
    );
}

pub(crate) fn bind_pools(actor: &mut EntityWorldMut) {
    let kind = kind_of(actor.world(), actor.id()).cloned();
    bind_part(
        actor,
        |pools: &mut Pools, definitions, stats, binding, missing| {
            pools.bind(definitions, kind.as_deref(), stats, missing);
            pools.0.bind(binding);
        },
    );
}

pub(super) fn bind_inserted_pools(actor: &mut EntityWorldMut) {
    if actor.contains::<CarriedPools>()
        && actor.contains::<Pools>()
        && let Some(CarriedPools(records)) = actor.take()
        && let Some(mut pools) = actor.get_mut::<Pools>()
    {
        pools.add_saved(records);
    }
    bind_pools(actor);
}

/// Removes the effects of levels whose pools are removed or replaced, unless new pools hold them.
pub(super) fn drop_levels(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let effects = Vec::from_iter(world.get(entity).into_iter().flat_map(Pools::level_effects));
    if effects.is_empty() || is_replica(&world, entity) {
        return;
    }
    let remove = Task::job(|bridge, actor| {
        let held = HashSet::<_>::from_iter(
            bridge
                .world
                .get(actor)
                .into_iter()
                .flat_map(Pools::level_effects),
        );
        for id in effects.into_iter().filter(|id| !held.contains(id)) {
            bridge.walk(actor, |walk| walk.remove(id.into(), None));
        }
    });
    defer(&mut world.commands(), move |world| {
        submit(world, entity, remove)
    });
}

pub(crate) fn capture_pools(actor: EntityRef) -> PoolRecords {
    match actor.get::<Pools>() {
        Some(pools) => pools.records(),
        None => actor
            .get()
            .map(|CarriedPools(records)| records.clone())
            .unwrap_or_default(),
    }
}

/// The actor must then be rebuilt.
pub(crate) fn restore_pools(actor: &mut EntityWorldMut, records: &PoolRecords, gear: Option<u32>) {
    if let Some(mut pools) = actor.get_mut::<Pools>() {
        pools.restore(records.clone(), gear);
    } else if !records.0.is_empty() {
        actor.insert(CarriedPools(records.clone()));
    } else if actor.contains::<CarriedPools>() {
        actor.remove::<CarriedPools>();
    }
}
