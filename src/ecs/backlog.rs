//! Steps that are too much work for one frame.
//!
//! A skip or an absence works on its own copy of its actors. If the budget runs out, the engine keeps that, and
//! goes on in later frames. The world meanwhile has the actors as they were, held and with their old stamps, so
//! a save loses nothing and pays nothing twice, and anything that replaces one of them simply drops the work.
//! A frame that runs out ends where it is, and its rest becomes such a step.

use std::{collections::VecDeque, mem};

use bevy::{
    ecs::{change_detection::Tick, entity::EntityHashMap},
    prelude::*,
};
use web_time::Instant;

use super::{
    bridge::{Bridge, Runtime, Simulated},
    budget::{Budget, CatchUp, Patience},
    host::{Terms, WorldHost},
    rebuild::rebuild_together,
};
use crate::{
    definition::{CheckedDefinitions, Definitions},
    ecs::{
        effect::Effects,
        reaction::{Held, ReactionQueue, Task, Ticket},
    },
    engine::{Engine, Jump, Operation, Progress, Share, timer::Countdown},
    time::{Span, TimeMode},
};

/// A skip, an absence or the rest of a frame, for actors that share a timeline.
pub(crate) struct Job {
    pub(super) mode: TimeMode,
    length: Span,
    /// Sorted by entity.
    shares: Vec<(Entity, Share)>,
    /// As they were given.
    actors: Vec<Entity>,
    pub(super) patience: Patience,
    /// Those that the engine has been given for instances.
    pub(super) ids: Vec<Entity>,
}

impl Job {
    pub(crate) fn new(
        mode: TimeMode,
        length: Span,
        mut shares: Vec<(Entity, Share)>,
        patience: Patience,
    ) -> Self {
        let actors = shares.iter().map(|&(actor, _)| actor).collect();
        shares.sort_unstable_by_key(|&(actor, _)| actor);
        Self {
            mode,
            length,
            shares,
            actors,
            patience,
            ids: Vec::new(),
        }
    }

    pub(super) fn share_of(&self, actor: Entity) -> Share {
        let place = self
            .shares
            .binary_search_by_key(&actor, |&(actor, _)| actor);
        place.map_or(Share::Outside, |place| self.shares[place].1)
    }
}

struct Paused {
    job: Job,
    engine: Box<Engine>,
    definitions: CheckedDefinitions,
    /// The job's actors, and those that it has reached.
    members: Vec<Entity>,
    began: Tick,
    /// That of the skip which waits for each of its actors in its place, for a save or a new start.
    ticket: Ticket,
}

impl Paused {
    fn is_interrupted(&self, world: &World, is_replaced: impl Fn(Entity) -> bool) -> bool {
        let is_as_it_was = |&actor: &Entity| {
            let binding = world.get::<Simulated>(actor).map(|own| own.0.binding());
            let list = world.get::<Effects>(actor).map(|list| &list.0.binding);
            world.get(actor) == Some(&Held::Busy)
                && binding.is_none_or(|own| own.matches(list.unwrap_or(own)))
                && !is_replaced(actor)
        };
        !self.definitions.is(world.resource::<Definitions>())
            || !self.members.iter().all(is_as_it_was)
    }
}

#[derive(Resource, Default)]
pub(crate) struct Backlog {
    paused: VecDeque<Paused>,
    /// For each of their actors, the played time that has gone by without it.
    pub(crate) missed: EntityHashMap<Span>,
    /// How many actors have been finished since it was last empty.
    finished: usize,
}

impl Backlog {
    pub(crate) fn is_empty(&self) -> bool {
        self.paused.is_empty()
    }

    fn catch_up(&mut self) -> CatchUp {
        if self.is_empty() {
            self.finished = 0;
            return CatchUp(None);
        }
        let sizes = self
            .paused
            .iter()
            .map(|paused| (paused.members.len() as f64, paused.engine.progress()));
        let finished = self.finished as f64;
        let (all, done) = sizes.fold((finished, finished), |(all, done), (size, share)| {
            (all + size, done + size * share)
        });
        CatchUp(Some((done / all) as f32))
    }

    /// Drops each step of which an actor has been replaced or despawned, and returns their actors. They are held
    /// still.
    pub(crate) fn drop_interrupted(
        world: &mut World,
        is_replaced: impl Fn(&World, Entity) -> bool,
    ) -> Vec<Entity> {
        let (all, mut members) = (
            mem::take(&mut world.resource_mut::<Self>().paused),
            Vec::new(),
        );
        for paused in all {
            if paused.is_interrupted(world, |actor| is_replaced(world, actor)) {
                world.entity_allocator_mut().free_many(&paused.job.ids);
                members.extend(paused.members);
            } else {
                world.resource_mut::<Self>().paused.push_back(paused);
            }
        }
        members
    }

    pub(crate) fn show_progress(world: &mut World) {
        let progress = world.resource_mut::<Self>().catch_up();
        world.resource_mut::<CatchUp>().set_if_neq(progress);
    }
}

/// Lets something be done to an actor whose step is paused. That step will start over.
pub(crate) fn interrupt(world: &mut World, actor: Entity) {
    if let Some(mut held) = world
        .get_mut::<Held>(actor)
        .filter(|held| **held == Held::Busy)
    {
        *held = Held::Ageing;
    }
}

/// Frees the actors of a step that has been finished or dropped. They catch up with what has happened to
/// their gear, their sources and the definitions meanwhile.
pub(crate) fn release(world: &mut World, actors: &[Entity]) {
    for &actor in actors {
        if let Ok(mut actor) = world.get_entity_mut(actor)
            && actor.get().is_some_and(|held: &Held| !held.awaits_state())
        {
            actor.remove::<Held>();
        }
    }
    rebuild_together(world, actors);
}

impl Bridge<'_> {
    /// Does a job, or as much of it as there is time for. If it is done, returns what an absence did to each actor.
    pub(crate) fn start(&mut self, mut job: Job) -> Option<Vec<Jump>> {
        // What stays in the world must be whole, and the outbox the job's own.
        for &actor in &job.actors {
            if self
                .runtime
                .loans
                .is_unsettled(self.world, actor, &self.runtime.definitions)
            {
                self.walk(actor, |_| {});
            }
        }
        self.write_back();
        let (mode, length, actors) = (job.mode, job.length, mem::take(&mut job.actors));
        let Runtime {
            engine,
            definitions,
            loans,
            ..
        } = self.runtime;
        let mut host = WorldHost {
            world: self.world,
            definitions,
            loans,
            terms: Terms::Job(&mut job, None),
        };
        let Some(first) = actors
            .iter()
            .position(|&actor| host.world.get_entity(actor).is_ok())
        else {
            return Some(Vec::new());
        };
        let mut walk = engine.walk(definitions, &mut host, actors[first])?;
        walk.begin(mode, length, &actors);
        if walk.run() == Progress::Unfinished {
            let members = walk.pause();
            self.pause(job, members);
            return None;
        }
        if !mode.is_jump() {
            walk.renew_copies();
        }
        walk.finish();
        loans.insert_new_parts(self.world);
        Some(mem::take(&mut engine.outbox.jumps))
    }

    fn pause(&mut self, job: Job, members: Vec<Entity>) {
        let (ticket, mode) = (
            Ticket::new(),
            if job.mode.is_jump() {
                job.mode
            } else {
                TimeMode::Advanced
            },
        );
        for (actor, tempo) in job
            .shares
            .iter()
            .filter_map(|&(actor, share)| Some((actor, share.tempo()?)))
            .filter(|_| mode != TimeMode::Away)
        {
            let skip = Task::Operation(Operation::Skip(tempo.length.into(), mode));
            self.world
                .resource_mut::<ReactionQueue>()
                .resume_waiting(actor, vec![(ticket, skip)]);
        }
        let (engine, definitions) = (
            self.runtime.engine.split_off(),
            self.runtime.definitions.clone(),
        );
        let began = self.world.increment_change_tick();
        self.hold(
            Paused {
                job,
                engine,
                definitions,
                members,
                began,
                ticket,
            },
            VecDeque::push_back,
        );
        if self.world.resource::<CatchUp>().0.is_none() {
            Backlog::show_progress(self.world);
        }
    }

    fn hold(&mut self, paused: Paused, push: fn(&mut VecDeque<Paused>, Paused)) {
        for &actor in &paused.members {
            if let Ok(mut actor) = self.world.get_entity_mut(actor)
                && actor.get().is_none_or(|held: &Held| *held == Held::Ageing)
            {
                actor.insert(Held::Busy);
            }
            self.world
                .resource_mut::<Backlog>()
                .missed
                .entry(actor)
                .or_default();
        }
        push(&mut self.world.resource_mut::<Backlog>().paused, paused);
    }

    /// Before the first [`resume`](Self::resume) of a frame.
    pub(crate) fn start_later_frame(&mut self) {
        let Budget(times) = *self.world.resource();
        self.runtime.loans.deadline =
            times.and_then(|(_, later)| Instant::now().checked_add(later));
    }

    /// Goes on with the oldest paused step. If that gets done, returns its actors, which must be
    /// [released](release) after the write-back, and what an absence did to each.
    pub(crate) fn resume(&mut self) -> Option<(Vec<Entity>, Vec<Jump>)> {
        let mut paused = self.world.resource_mut::<Backlog>().paused.pop_front()?;
        let terms = Terms::Job(&mut paused.job, Some(paused.began));
        let mut host = WorldHost {
            world: self.world,
            definitions: &paused.definitions,
            loans: &mut self.runtime.loans,
            terms,
        };
        let mut walk = paused.engine.resume(&paused.definitions, &mut host)?;
        if walk.run() == Progress::Unfinished {
            paused.members = walk.pause();
            self.hold(paused, VecDeque::push_front);
            return None;
        }
        let members = walk.actors();
        walk.finish();
        self.runtime.loans.insert_new_parts(self.world);
        let (outbox, now) = (&mut self.runtime.engine.outbox, self.world.change_tick());
        mem::swap(outbox, &mut paused.engine.outbox);
        // A countdown that the game has changed meanwhile stays as the game has left it.
        outbox.countdowns.retain(|own| {
            let ticks = self
                .world
                .get_entity(own.entity)
                .ok()
                .and_then(|timer| timer.get_change_ticks::<Countdown>());
            ticks.is_some_and(|ticks| !ticks.is_changed(paused.began, now))
        });
        self.world
            .resource_mut::<ReactionQueue>()
            .cancel_ticket(&members, paused.ticket);
        self.world.resource_mut::<Backlog>().finished += members.len();
        Some((members, mem::take(&mut outbox.jumps)))
    }
}
