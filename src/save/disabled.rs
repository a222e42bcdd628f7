//! Disabling what an actor owns along with it.

use bevy::{
    ecs::{
        component::ComponentId,
        entity_disabling::{DefaultQueryFilters, Disabled},
    },
    prelude::*,
};

use super::inherit::entities;
use crate::{
    ecs::{Inheritance, is_disabled, reaction::defer},
    time::BuffSystems,
};

/// On an effect or a delayed action that has `Disabled` only because its actor has.
#[derive(Component, Clone, Reflect)]
#[reflect(Component)]
#[type_path = "bevy_buffs"]
struct DisabledWithOwner;

/// The disabling components that have observers.
#[derive(Resource, Default)]
struct ObservedDisabling(Vec<ComponentId>);

/// Disables what an actor owns along with it. A save crate's queries pass over a disabled actor, and
/// would otherwise save and unload its effects without it.
pub(crate) fn inherit_disabled(app: &mut App) {
    if app.world().contains_resource::<ObservedDisabling>() {
        return;
    }
    let mut inheritance = app.world_mut().get_resource_or_init::<Inheritance>();
    inheritance.0.push(match_owner);
    app.init_resource::<ObservedDisabling>()
        .register_type::<DisabledWithOwner>()
        // For the components that later plugins register.
        .add_systems(PreStartup, observe_disabling.in_set(BuffSystems::Inherit));
    observe_disabling(app.world_mut());
}

fn observe_disabling(world: &mut World) {
    for component in Vec::from_iter(world.resource::<DefaultQueryFilters>().disabling_ids()) {
        let mut observed = world.resource_mut::<ObservedDisabling>();
        if !observed.0.contains(&component) {
            observed.0.push(component);
            let added = |add: On<Add>, commands: Commands| follow(add.entity, commands);
            let removed = |gone: On<Remove>, commands: Commands| follow(gone.entity, commands);
            world.spawn(Observer::new(added).with_component(component));
            world.spawn(Observer::new(removed).with_component(component));
        }
    }
}

fn follow(actor: Entity, mut commands: Commands) {
    defer(&mut commands, move |world| {
        for owned in Vec::from_iter(entities((world.get(actor), world.get(actor)))) {
            if let Ok(mut owned) = world.get_entity_mut(owned) {
                match_owner(&mut owned, actor);
            }
        }
    });
}

fn match_owner(owned: &mut EntityWorldMut, actor: Entity) {
    let disabled = is_disabled(owned.world(), actor);
    if disabled && !owned.contains::<Disabled>() {
        owned.insert((Disabled, DisabledWithOwner));
    } else if !disabled && owned.contains::<DisabledWithOwner>() {
        owned.remove::<(Disabled, DisabledWithOwner)>();
    }
}
