//! The queue in which events wait for the game's observers.
//!
//! Observers never run in the middle of a step or a command. Their events are queued, those of a
//! step are sorted by time, and `deliver` drains the queue in a loop. What an observer's commands
//! cause goes to the back of the same queue. So observers see settled state, run in order of time,
//! and never recurse.

use std::{collections::VecDeque, iter};

use bevy::prelude::*;

use super::{EventTime, gate::Waiting};

/// An event that is written as a message and triggered for observers.
pub(crate) trait Announced: Message + for<'a> Event<Trigger<'a>: Default> + Clone {}

impl<E: Message + for<'a> Event<Trigger<'a>: Default> + Clone> Announced for E {}

enum Task {
    Visit(fn(&mut World, Entity), Entity),
    Run(Box<dyn FnOnce(&mut World) + Send + Sync>),
    /// Triggers the message with this id, which saves keeping a second copy of it.
    Trigger(fn(&mut World, usize), usize),
}

struct Job {
    task: Task,
    time: EventTime,
    /// Its index when it was added, to break ties. A stable sort would allocate.
    place: usize,
    /// How many reactions lie between this and its first cause.
    depth: u8,
}

#[derive(Resource, Default)]
pub(crate) struct ReactionQueue {
    jobs: VecDeque<Job>,
    /// Jobs that wait until no other is left.
    last_jobs: VecDeque<Task>,
    delivery: Option<Delivery>,
    /// The plugin is in the middle of a step or a command.
    pub(super) working: bool,
    pub(super) waiting: Waiting,
}

/// Detects endless observer loops by counting nested reactions.
#[derive(Default)]
struct Delivery {
    depth: u8,
    shallow: usize,
    deep: usize,
}

impl Delivery {
    const DEEP: u8 = 3;
    const ALLOWANCE: usize = 10_000;
    const ALLOWANCE_PER_CAUSE: usize = 16;

    fn begin(&mut self, depth: u8) {
        self.depth = depth;
        if depth < Self::DEEP {
            self.shallow += 1;
        } else {
            self.deep += 1;
        }
    }

    fn is_runaway(&self) -> bool {
        self.deep > Self::ALLOWANCE + Self::ALLOWANCE_PER_CAUSE * self.shallow
    }
}

impl ReactionQueue {
    /// Queues a call of `visit`.
    pub(crate) fn visit(&mut self, entity: Entity, at: EventTime, visit: fn(&mut World, Entity)) {
        self.push(Task::Visit(visit, entity), at);
    }

    /// As [`visit`](Self::visit), for a job that brings data along.
    pub(crate) fn run(
        &mut self,
        at: EventTime,
        job: impl FnOnce(&mut World) + Send + Sync + 'static,
    ) {
        self.push(Task::Run(Box::new(job)), at);
    }

    fn push(&mut self, task: Task, time: EventTime) {
        let delivery = self.delivery.as_ref();
        let depth = delivery.map_or(0, |delivery| delivery.depth.saturating_add(1));
        self.jobs.push_back(Job {
            task,
            time,
            place: self.jobs.len(),
            depth,
        });
    }

    pub(crate) fn is_working(&self) -> bool {
        self.working
    }

    pub(super) fn len(&self) -> usize {
        self.jobs.len()
    }

    pub(super) fn sort_from(&mut self, start: usize) {
        if self.jobs.len() - start < 2 {
            return;
        }
        let jobs = &mut self.jobs.make_contiguous()[start..];
        jobs.sort_unstable_by_key(|job| (job.time, job.place));
    }

    #[inline]
    pub(super) fn is_runaway(&self) -> bool {
        self.delivery.as_ref().is_some_and(Delivery::is_runaway)
    }

    #[inline]
    pub(super) fn can_deliver(&self) -> bool {
        let has_jobs = !self.jobs.is_empty() || !self.last_jobs.is_empty();
        has_jobs && !self.working && self.delivery.is_none()
    }

    fn next_task(&mut self) -> Option<Task> {
        let Some(job) = self.jobs.pop_front() else {
            let last = self.last_jobs.pop_front();
            self.delivery = last
                .as_ref()
                .map(|_| self.delivery.take().unwrap_or_default());
            return last;
        };
        self.delivery.get_or_insert_default().begin(job.depth);
        Some(job.task)
    }
}

/// Writes the messages now, and queues the triggering of their observers.
pub(crate) fn announce<E: Announced>(
    world: &mut World,
    at: EventTime,
    events: impl IntoIterator<Item = E>,
) {
    write(world, events, iter::repeat(at));
}

/// As [`announce`], for events that each have a time of their own.
pub(crate) fn announce_each<E: Announced>(world: &mut World, events: &[(EventTime, E)]) {
    let times = events.iter().map(|&(at, _)| at);
    write(world, events.iter().map(|(_, event)| event.clone()), times);
}

#[inline]
fn write<E: Announced>(
    world: &mut World,
    events: impl IntoIterator<Item = E>,
    times: impl Iterator<Item = EventTime>,
) {
    let Some(mut messages) = world.get_resource_mut::<Messages<E>>() else {
        return;
    };
    let ids = messages.write_batch(events);
    if is_observed::<E>(world) {
        let mut queue = world.resource_mut::<ReactionQueue>();
        for (id, at) in ids.zip(times) {
            queue.push(Task::Trigger(trigger::<E>, id.id), at);
        }
    }
}

pub(crate) fn is_observed<E: Event>(world: &World) -> bool {
    let key = world.event_key::<E>();
    key.is_some_and(|key| world.observers().try_get_observers(key).is_some())
}

fn trigger<E: Announced>(world: &mut World, id: usize) {
    if let Some((event, _)) = world.resource::<Messages<E>>().get_message(id) {
        world.trigger(event.clone());
    }
}

/// Runs a job once the game has heard of all that has happened: at once, if it has.
pub(crate) fn after_reactions(
    world: &mut World,
    job: impl FnOnce(&mut World) + Send + Sync + 'static,
) {
    match world.get_resource_mut::<ReactionQueue>() {
        Some(mut queue) if queue.working || queue.delivery.is_some() || queue.len() > 0 => {
            queue.last_jobs.push_back(Task::Run(Box::new(job)));
        }
        _ => job(world),
    }
}

/// Runs the queued jobs, unless the plugin is at work or a caller further up is running them.
pub(crate) fn deliver(world: &mut World) {
    if !world.get_resource().is_some_and(ReactionQueue::can_deliver) {
        return;
    }
    while let Some(task) = world.resource_mut::<ReactionQueue>().next_task() {
        match task {
            Task::Visit(visit, entity) => visit(world, entity),
            Task::Run(job) => job(world),
            Task::Trigger(trigger, id) => trigger(world, id),
        }
        world.flush();
    }
}
