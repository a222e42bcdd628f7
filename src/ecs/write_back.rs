//! Carrying out the engine's outbox.

use super::{
    bridge::{Bridge, Runtime},
    log::{log_error_from, report_missing},
    source::watch_source,
};
use crate::ecs::{
    effect::{Markers, sync_markers, write_instances},
    reaction::{ReactionQueue, Task, post, submit},
    timer::write_countdown,
};

/// Buffers that a rare large step has grown beyond this are given back.
const ORDINARY: usize = 4096;

impl Bridge<'_> {
    /// First come the changes that run no hook, so that the game's hooks find the copies true.
    #[inline]
    pub(super) fn write_back(&mut self) {
        let (
            world,
            Runtime {
                engine, binding, ..
            },
        ) = (&mut *self.world, &mut *self.runtime);
        let outbox = &mut engine.outbox;
        for (place, mistake) in outbox.mistakes.drain(..) {
            log_error_from(world, place, mistake);
        }
        outbox
            .missing
            .drain(..)
            .for_each(|missing| report_missing(world, missing));
        post(world, &outbox.events);
        if !outbox.remote.is_empty() {
            let mut queue = world.resource_mut::<ReactionQueue>();
            // Like a command, it waits for a target that is not ready.
            for action in outbox.remote.drain(..) {
                queue.run_first(action.at, |world| {
                    submit(world, action.target, Task::Remote(action))
                });
            }
        }
        if !outbox.instances.is_empty() {
            write_instances(world, &mut outbox.instances, binding);
        }
        for (source, actor) in outbox.sources.drain(..) {
            watch_source(world, source, actor);
        }
        for own in outbox.countdowns.drain(..).filter(|own| !own.is_disabled) {
            if let Ok(entity) = world.get_entity_mut(own.entity) {
                write_countdown(entity, own);
            }
        }
        if !outbox.retagged.is_empty() && world.contains_resource::<Markers>() {
            for &actor in &outbox.retagged {
                world
                    .get_entity_mut(actor)
                    .into_iter()
                    .for_each(sync_markers);
            }
        }
        outbox.retagged.clear();
        let used = outbox.events.len().max(ORDINARY);
        outbox.events.clear();
        if outbox.events.capacity() > 4 * used {
            outbox.events.shrink_to(used);
            outbox.instances.shrink_to(used);
        }
        if !self.runtime.rebuilt.is_empty() {
            self.finish_rebuilds();
        }
    }
}
