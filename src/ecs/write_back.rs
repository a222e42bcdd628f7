//! Carrying out the engine's outbox.

use super::{
    bridge::{Bridge, Runtime},
    log::{log_error_from, report_missing},
    source::{Absent, Tied, is_alive, watch_source},
};
use crate::ecs::{
    effect::{Markers, spawn_instance, sync_markers, write_copies},
    reaction::{Task, after_work, post, submit},
    timer::write_countdown,
};

impl Bridge<'_> {
    /// The part that runs none of the game's hooks, and so may be done between two walks. That keeps the
    /// outbox small, however many actors a frame walks.
    #[inline]
    pub(super) fn write_quietly(&mut self) {
        /// How many entries the outbox keeps room for.
        const ORDINARY: usize = 4096;
        let Runtime {
            engine,
            binding,
            started,
            ..
        } = &mut *self.runtime;
        let outbox = &mut engine.outbox;
        post(self.world, &outbox.events);
        outbox.events.clear();
        outbox.events.shrink_to(ORDINARY);
        if !outbox.instances.is_empty() {
            write_copies(self.world, &mut outbox.instances, started, binding);
            outbox.instances.shrink_to(ORDINARY);
        }
    }

    /// The quiet part comes first, so that the game's hooks find the copies true.
    #[inline]
    pub(super) fn write_back(&mut self) {
        self.write_quietly();
        let Runtime {
            engine,
            started,
            loans,
            ..
        } = &*self.runtime;
        if !(started.is_empty() && loans.rebuilt.is_empty() && engine.outbox.is_quiet()) {
            self.write_with_hooks();
        }
    }

    fn write_with_hooks(&mut self) {
        let (world, outbox) = (&mut *self.world, &mut self.runtime.engine.outbox);
        for (place, mistake) in outbox.mistakes.drain(..) {
            log_error_from(world, place, mistake);
        }
        outbox
            .missing
            .drain(..)
            .for_each(|missing| report_missing(world, missing));
        for debt in outbox.take_debts() {
            if is_alive(world, debt.creditor) {
                // Like a command, it waits for an actor that is not ready.
                after_work(world, move |world| {
                    submit(
                        world,
                        debt.creditor,
                        Task::Owed(debt.operation, debt.author),
                    )
                });
            } else if let Some(&Absent { keep_debt }) = world.get_resource() {
                keep_debt(world, debt);
            }
        }
        outbox
            .unused
            .drain(..)
            .for_each(|id| world.entity_allocator_mut().free(id));
        // Before a hook can despawn one.
        for (source, actor) in outbox.sources.drain(..) {
            watch_source(world, source, actor);
        }
        for actor in outbox.tied.drain(..) {
            if let Ok(mut actor) = world.get_entity_mut(actor)
                && !actor.contains::<Tied>()
            {
                actor.insert(Tied);
            }
        }
        for started in self.runtime.started.drain(..) {
            spawn_instance(world, started);
        }
        outbox
            .discarded
            .drain(..)
            .for_each(|instance| _ = world.try_despawn(instance));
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
        if !self.runtime.loans.rebuilt.is_empty() {
            self.finish_rebuilds();
        }
    }
}
