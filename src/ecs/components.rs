//! The engine's state as components: their hooks, what they require, and their reflection.

use bevy::{
    ecs::{
        component::{
            ComponentCloneBehavior, ComponentId, Immutable, Mutable, RequiredComponentsRegistrator,
            StorageType,
        },
        entity::MapEntities,
        lifecycle::ComponentHook,
    },
    prelude::*,
    reflect::impl_reflect_opaque,
};

use super::{
    bind::{bind_cooldowns, bind_inserted_pools, drop_levels},
    bridge::Simulated,
    link::{follow_removed_links, index_links, unindex_links},
    source::Tied,
    spawn_order::SpawnOrder,
    stats::{bind_inserted_stats, follow_removed_stats},
};
use crate::{
    ecs::{effect::Effects, reaction::on_entity, timer::finish_if_overdue},
    engine::{
        cooldown::{Cooldowns, Holds},
        link::Links,
        pool::Pools,
        rule::RandomStream,
        stat::Stats,
        timer::{Countdown, PeriodicSpawner},
    },
};

/// Reflects a type as its serde form, and makes it a component with these items of the trait.
macro_rules! component {
    ($name:ident($($reflected:ident),*), $mutability:ty, requires($($required:ty),*), $($items:item)*) => {
        impl_reflect_opaque!((in bevy_buffs) $name(Component, Clone, Debug, Serialize, Deserialize, $($reflected),*));

        impl Component for $name {
            const STORAGE_TYPE: StorageType = StorageType::Table;

            type Mutability = $mutability;

            fn register_required_components(_: ComponentId, _all: &mut RequiredComponentsRegistrator) {
                $(_all.register_required(<$required>::default);)*
            }

            $($items)*
        }
    };
}

macro_rules! hook {
    ($event:ident = $hook:expr) => {
        fn $event() -> Option<ComponentHook> {
            Some($hook)
        }
    };
}

macro_rules! cloned {
    () => {
        fn clone_behavior() -> ComponentCloneBehavior {
            ComponentCloneBehavior::clone::<Self>()
        }
    };
}

// With `Effects`, an actor does not move to another table with its first effect.
component! {
    Stats(Default), Mutable, requires(Effects),
    hook!(on_insert = bind_inserted_stats);
    hook!(on_remove = follow_removed_stats);
    cloned!();
    fn map_entities<M: EntityMapper>(stats: &mut Self, mapper: &mut M) {
        MapEntities::map_entities(stats, mapper);
    }
}

component! {
    Pools(Default), Mutable, requires(Simulated),
    hook!(on_insert = |world, context| on_entity(world, context, bind_inserted_pools));
    hook!(on_discard = drop_levels);
    cloned!();
}

component! {
    Cooldowns(Default), Mutable, requires(Simulated),
    hook!(on_insert = |world, context| on_entity(world, context, bind_cooldowns));
    cloned!();
}

component! {
    Countdown(PartialEq), Mutable, requires(SpawnOrder),
    hook!(on_insert = finish_if_overdue);
    cloned!();
}

component! {
    PeriodicSpawner(PartialEq), Mutable, requires(SpawnOrder),
    cloned!();
}

component! {
    RandomStream(), Mutable, requires(),
    // A clone gets a stream of its own. With `Ignore`, loading a world would pass over it too.
    fn clone_behavior() -> ComponentCloneBehavior {
        ComponentCloneBehavior::Custom(|_, _| {})
    }
}

component! {
    Links(Default), Immutable, requires(Stats, Tied),
    hook!(on_insert = index_links);
    hook!(on_discard = unindex_links);
    hook!(on_remove = follow_removed_links);
    cloned!();
    fn map_entities<M: EntityMapper>(links: &mut Self, mapper: &mut M) {
        MapEntities::map_entities(links, mapper);
    }
}

impl Component for Holds {
    const STORAGE_TYPE: StorageType = StorageType::SparseSet;

    type Mutability = Mutable;

    fn clone_behavior() -> ComponentCloneBehavior {
        ComponentCloneBehavior::Ignore
    }
}
