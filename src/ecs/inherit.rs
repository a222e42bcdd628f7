//! Copying an actor's inherited components to an entity that it has come to own.

use bevy::prelude::*;

/// For each component given to `BuffsPlugin::inherit`, a way to copy it from an actor.
#[derive(Resource, Default)]
pub(crate) struct Inheritance(pub(crate) Vec<fn(&mut EntityWorldMut, Entity)>);

#[inline]
pub(crate) fn inherit_from(owned: &mut EntityWorldMut, actor: Entity) {
    let mut index = 0;
    while owned.is_spawned()
        && let Some(&copy) = owned
            .get_resource::<Inheritance>()
            .and_then(|all| all.0.get(index))
    {
        copy(owned, actor);
        index += 1;
    }
}
