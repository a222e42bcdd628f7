use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use crate::{actor::Inheritance, effect::Effects, timeline::StatSystems, timer::DelayedActions};

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct InheritSystems;

/// Keeps a component of an actor on the entities that it owns.
pub(crate) fn inherit<C: Component + Clone>(app: &mut App) {
    let mut inheritance = app.world_mut().get_resource_or_init::<Inheritance>();
    inheritance.add::<C>();
    app.add_systems(
        PostUpdate,
        follow_actors::<C>
            .in_set(InheritSystems)
            .ambiguous_with(InheritSystems)
            .after(StatSystems),
    );
}

/// On an effect or a delayed action that has `Disabled` only because its actor has.
#[derive(Component, Clone, Reflect)]
#[reflect(Component)]
#[type_path = "bevy_buffs"]
struct DisabledWithOwner;

#[derive(Resource)]
struct InheritsDisabled;

/// Disables what an actor owns along with it. A save crate's queries pass over a disabled actor, and
/// would otherwise save and unload its effects without it.
pub(crate) fn inherit_disabled(app: &mut App) {
    if app.world().contains_resource::<InheritsDisabled>() {
        return;
    }
    let mut inheritance = app.world_mut().get_resource_or_init::<Inheritance>();
    inheritance.add_rule(match_owner);
    app.insert_resource(InheritsDisabled)
        .register_type::<DisabledWithOwner>()
        .add_observer(|add: On<Add, Disabled>, commands: Commands| follow(add.entity, commands))
        .add_observer(|remove: On<Remove, Disabled>, commands: Commands| {
            follow(remove.entity, commands);
        });
}

fn follow(actor: Entity, mut commands: Commands) {
    commands.queue(move |world: &mut World| {
        for owned in Vec::from_iter(entities((world.get(actor), world.get(actor)))) {
            match_owner(world, actor, owned);
        }
    });
}

fn match_owner(world: &mut World, actor: Entity, owned: Entity) {
    let disabled = world.get::<Disabled>(actor).is_some();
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

/// A new effect or action gets the component as it is spawned. This covers those that were there
/// before the actor gained or lost it.
fn follow_actors<C: Component + Clone>(
    gained: Query<(&C, Owned), (Added<C>, Allow<Disabled>)>,
    lacking: Query<Owned, (Without<C>, Allow<Disabled>)>,
    mut lost: RemovedComponents<C>,
    mut commands: Commands,
) {
    for (component, owned) in &gained {
        for entity in entities(owned) {
            commands.entity(entity).try_insert_if_new(component.clone());
        }
    }
    for owned in lost.read().filter_map(|actor| lacking.get(actor).ok()) {
        for entity in entities(owned) {
            commands.entity(entity).try_remove::<C>();
        }
    }
}

fn entities<'a>(
    (effects, actions): (Option<&'a Effects>, Option<&'a DelayedActions>),
) -> impl Iterator<Item = Entity> + 'a {
    let effects = effects.into_iter().flat_map(|effects| effects.iter());
    effects.chain(actions.into_iter().flat_map(|actions| actions.iter()))
}
