//! Taking one slot's state out of the world before another is opened.

use std::sync::Arc;

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use crate::{
    actor::{Held, Replica},
    offline::{AwayReport, OfflineDecay, Stamp},
    save::{
        KeyIndex, Restoring, SaveKey, Unclaimed,
        capture::{Capture, is_new},
        claim::{StartOver, preview_state},
        record::ActorRecord,
    },
};

/// The bases, timers and actions that a keyed entity was spawned with, if it had any.
#[derive(Component)]
pub(super) struct SpawnedWith(Arc<ActorRecord>);

type Arriving = (With<Held>, Without<StartOver>, Allow<Disabled>);

/// Runs before any saved state is put on new entities.
pub(super) fn note_spawned_state(
    world: &mut World,
    arriving: &mut QueryState<(Entity, &SaveKey), Arriving>,
) {
    let Ok(mut capture) = Capture::new(world) else {
        return;
    };
    let mut noted = Vec::new();
    for (actor, key) in arriving.iter(world) {
        if is_new(world.entity(actor)) {
            let record = capture.components(key, actor);
            if !record.is_blank() {
                noted.push((actor, SpawnedWith(Arc::new(record))));
            }
        }
    }
    world.insert_batch(noted);
}

/// Drops all waiting state, and makes each keyed entity start over as it was spawned.
pub(super) fn reset_keyed_state(world: &mut World) {
    world.resource_mut::<Unclaimed>().forget_all();
    world.resource_mut::<Restoring>().0.clear();
    for actor in Vec::from_iter(world.resource::<KeyIndex>().entities()) {
        let mut entity = world.entity_mut(actor);
        if let Some(key) = entity.get::<SaveKey>()
            && !is_new(entity.as_readonly())
            && !entity.contains::<Replica>()
        {
            let record = match entity.get() {
                Some(SpawnedWith(record)) => record.clone(),
                None => Arc::new(ActorRecord::blank(key.clone())),
            };
            // From now on a capture leaves it out, so a despawn cannot keep the old state.
            entity.entry::<OfflineDecay>().or_default().get_mut().stamp = Stamp::New;
            (entity.insert((Held::ForState, StartOver(record)))).remove::<AwayReport>();
        }
        preview_state(world, actor);
    }
}
