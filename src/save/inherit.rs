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
