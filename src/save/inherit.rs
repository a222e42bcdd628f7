//! Copying another crate's marker from an actor to its effects and delayed actions.

use std::marker::PhantomData;

use bevy::{
    ecs::{entity::EntityHashSet, entity_disabling::Disabled, system::SystemState},
    prelude::*,
};

use crate::{
    ecs::{Inheritance, WithDisabled},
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
    inheritance.0.push(copy_to_new::<C>);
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

fn copy_to_new<C: Component + Clone>(owned: &mut EntityWorldMut, actor: Entity) {
    let component = owned.world().get::<C>(actor).cloned();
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

pub(super) fn entities<'a>(
    (effects, actions): (Option<&'a Effects>, Option<&'a DelayedActions>),
) -> impl Iterator<Item = Entity> + 'a {
    let effects = effects.into_iter().flat_map(|effects| effects.iter());
    effects.chain(actions.into_iter().flat_map(|actions| actions.iter()))
}
