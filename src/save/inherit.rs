use std::marker::PhantomData;

use bevy::{
    ecs::{
        component::ComponentId,
        entity::EntityHashSet,
        entity_disabling::{DefaultQueryFilters, Disabled},
        system::SystemState,
    },
    prelude::*,
};

use crate::{
    actor::{Inheritance, WithDisabled, is_disabled},
    effect::{EffectOf, Effects},
    time::BuffSystems,
    timer::{DelayedActionOf, DelayedActions},
};

/// What the entities of an actor do when it loses an inherited component.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OnLoss {
    Remove,
    #[cfg(feature = "replicon")]
    Keep,
}

#[derive(Resource)]
struct Inherited<C: Component>(OnLoss, PhantomData<C>);

/// Keeps a component of an actor on the entities that it owns.
pub(crate) fn inherit<C: Component + Clone>(app: &mut App, on_loss: OnLoss) {
    if let Some(mut inherited) = app.world_mut().get_resource_mut::<Inherited<C>>() {
        if on_loss != OnLoss::Remove {
            inherited.0 = on_loss;
        }
        return;
    }
    app.insert_resource(Inherited::<C>(on_loss, PhantomData));
    let mut inheritance = app.world_mut().get_resource_or_init::<Inheritance>();
    inheritance.add_rule(copy_to_new::<C>);
    if has_values::<C>() {
        app.add_observer(note_own_value::<C>);
    }
    app.add_systems(
        PostUpdate,
        follow_actors::<C>
            .in_set(BuffSystems::Inherit)
            .ambiguous_with(BuffSystems::Inherit)
            .after(BuffSystems::AnnounceStats),
    );
}

/// On an effect or a delayed action to which the game has given a `C` of its own.
#[derive(Component)]
struct OwnValue<C: Component>(PhantomData<C>);

/// A marker cannot differ from its actor's.
const fn has_values<C>() -> bool {
    size_of::<C>() > 0
}

fn copy_to_new<C: Component + Clone>(world: &mut World, actor: Entity, owned: Entity) {
    let component = world.get::<C>(actor).cloned();
    let Ok(mut owned) = world.get_entity_mut(owned) else {
        return;
    };
    if owned.contains::<C>() && has_values::<C>() {
        owned.insert(OwnValue::<C>(PhantomData));
    } else if let Some(component) = component {
        owned.insert_if_new(component);
    }
}

/// It also runs when the actor's value replaces the old one, which then takes the mark off again.
fn note_own_value<C: Component>(
    replaced: On<Discard, C>,
    owned: Query<(), (Or<(With<EffectOf>, With<DelayedActionOf>)>, Allow<Disabled>)>,
    mut commands: Commands,
) {
    if owned.contains(replaced.entity) {
        commands
            .entity(replaced.entity)
            .try_insert(OwnValue::<C>(PhantomData));
    }
}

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
    inheritance.add_rule(match_owner);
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
    commands.queue(move |world: &mut World| {
        for owned in Vec::from_iter(entities((world.get(actor), world.get(actor)))) {
            match_owner(world, actor, owned);
        }
    });
}

fn match_owner(world: &mut World, actor: Entity, owned: Entity) {
    let disabled = is_disabled(world, actor);
    let Ok(mut owned) = world.get_entity_mut(owned) else {
        return;
    };
    if disabled && !owned.contains::<Disabled>() {
        owned.insert((Disabled, DisabledWithOwner));
    } else if !disabled && owned.contains::<DisabledWithOwner>() {
        owned.remove::<(Disabled, DisabledWithOwner)>();
    }
}

type Owned = AnyOf<(&'static Effects, &'static DelayedActions)>;

type FollowParams<C> = (
    Query<'static, 'static, (Entity, Ref<'static, C>, Owned), Changed<C>>,
    Query<'static, 'static, Owned, Without<C>>,
    Query<'static, 'static, (Ref<'static, C>, Has<OwnValue<C>>)>,
    RemovedComponents<'static, 'static, C>,
    Commands<'static, 'static>,
);

/// A new effect or action gets the component as it is spawned. This covers those that were there
/// before the actor gained, changed or lost it.
fn follow_actors<C: Component + Clone>(
    world: &mut World,
    mut state: Local<WithDisabled<SystemState<FollowParams<C>>>>,
) {
    let on_loss = world.resource::<Inherited<C>>().0;
    let Ok((changed, lacking, copies, mut lost, mut commands)) = state.get_mut(world) else {
        return;
    };
    let lost = EntityHashSet::from_iter(lost.read());
    for (actor, component, owned) in &changed {
        let is_first = component.is_added() && !lost.contains(&actor);
        for entity in entities(owned) {
            let mut owned = commands.entity(entity);
            match copies.get(entity) {
                Ok((_, true)) => {}
                Ok(_) if !has_values::<C>() => {}
                // What it had before its actor had any is its own.
                Ok((copy, _)) if is_first && !copy.is_added() => {
                    _ = owned.try_insert(OwnValue::<C>(PhantomData))
                }
                _ => {
                    _ = owned
                        .try_insert(C::clone(&component))
                        .try_remove::<OwnValue<C>>()
                }
            }
        }
    }
    let lost = lost.into_iter().filter(|_| on_loss == OnLoss::Remove);
    for owned in lost.filter_map(|actor| lacking.get(actor).ok()) {
        for entity in entities(owned) {
            commands
                .entity(entity)
                .try_remove::<C>()
                .try_remove::<OwnValue<C>>();
        }
    }
    state.apply(world);
}

fn entities<'a>(
    (effects, actions): (Option<&'a Effects>, Option<&'a DelayedActions>),
) -> impl Iterator<Item = Entity> + 'a {
    let effects = effects.into_iter().flat_map(|effects| effects.iter());
    effects.chain(actions.into_iter().flat_map(|actions| actions.iter()))
}
