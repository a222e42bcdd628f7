//! The queue in which events wait for the game's observers.
//!
//! Observers never run in the middle of a step or a command. Their events are queued, those of a
//! step are sorted by time, and `deliver` drains the queue in a loop. What an observer's commands
//! cause goes to the back of the same queue. So observers see settled state, run in order of time,
//! and never recurse.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use bevy::{
    ecs::{change_detection::Tick, component::ComponentId},
    prelude::*,
};

use super::{
    EventTime, Held,
    loop_guard::{Depth, LoopGuard},
    waiting::Waiting,
};

enum Task {
    Visit(fn(&mut World, Entity), Entity),
    Run(Box<dyn FnOnce(&mut World) + Send + Sync>),
    /// Triggers the event that is stored under this index.
    Trigger(fn(&mut World, usize), usize),
}

struct Job {
    task: Task,
    time: EventTime,
    /// Its index when it was added, to break ties. A stable sort would allocate.
    place: usize,
    depth: Depth,
}

/// What a command needs of the queue when it ends. It is shared, to save each one a look-up.
#[derive(Default)]
pub(super) struct QueueFlags {
    /// The plugin is in the middle of a step or a command.
    working: AtomicBool,
    /// A job has been added since the queue was last run.
    has_jobs: AtomicBool,
}

impl QueueFlags {
    /// Returns what it was.
    #[inline]
    pub(super) fn set_working(&self, working: bool) -> bool {
        let was = self.working.load(Relaxed);
        self.working.store(working, Relaxed);
        was
    }

    #[inline]
    pub(super) fn has_jobs(&self) -> bool {
        self.has_jobs.load(Relaxed)
    }
}

#[derive(Resource)]
pub(crate) struct ReactionQueue {
    jobs: VecDeque<Job>,
    /// What one actor's rules do to another. It goes before any observer, and has a limit of its own.
    first_jobs: VecDeque<(EventTime, Task)>,
    /// Jobs that wait until no other is left.
    last_jobs: VecDeque<Task>,
    /// Present while the queue is being run.
    pub(super) guard: Option<LoopGuard>,
    pub(super) flags: Arc<QueueFlags>,
    pub(super) waiting: Waiting,
    /// The id of `Held`.
    pub(super) held: ComponentId,
}

impl FromWorld for ReactionQueue {
    fn from_world(world: &mut World) -> Self {
        Self {
            jobs: VecDeque::new(),
            first_jobs: VecDeque::new(),
            last_jobs: VecDeque::new(),
            guard: None,
            flags: Arc::default(),
            waiting: Waiting::default(),
            held: world.register_component::<Held>(),
        }
    }
}

impl ReactionQueue {
    /// Queues a call of `visit`.
    pub(crate) fn visit(&mut self, entity: Entity, at: EventTime, visit: fn(&mut World, Entity)) {
        self.push(Task::Visit(visit, entity), at);
    }

    /// As [`visit`](Self::visit), for a job that carries data.
    pub(crate) fn run(
        &mut self,
        at: EventTime,
        job: impl FnOnce(&mut World) + Send + Sync + 'static,
    ) {
        self.push(Task::Run(Box::new(job)), at);
    }

    /// As [`visit`](Self::visit), for a timer that makes up for time. A long chain of those is no loop, so
    /// each counts as a first cause. Past a limit it queues nothing, and the rest is left to later steps.
    pub(crate) fn catch_up(&mut self, entity: Entity, visit: fn(&mut World, Entity)) {
        if self
            .guard
            .as_mut()
            .is_none_or(LoopGuard::allows_catching_up)
        {
            self.visit(entity, EventTime::NOW, visit);
            self.jobs
                .back_mut()
                .into_iter()
                .for_each(|job| job.depth = Depth::First);
        }
    }

    /// Queues a job that completes the step, and so runs before the game hears of that.
    pub(crate) fn run_first(
        &mut self,
        at: EventTime,
        job: impl FnOnce(&mut World) + Send + Sync + 'static,
    ) {
        self.flags.has_jobs.store(true, Relaxed);
        self.first_jobs.push_back((at, Task::Run(Box::new(job))));
    }

    pub(super) fn trigger(&mut self, at: EventTime, trigger: fn(&mut World, usize), index: usize) {
        self.push(Task::Trigger(trigger, index), at);
    }

    fn push(&mut self, task: Task, time: EventTime) {
        self.flags.has_jobs.store(true, Relaxed);
        self.jobs.push_back(Job {
            task,
            time,
            place: self.jobs.len(),
            depth: (self.guard.as_ref()).map_or(Depth::First, LoopGuard::next_depth),
        });
    }

    #[inline]
    pub(crate) fn is_working(&self) -> bool {
        self.flags.working.load(Relaxed)
    }

    /// Whether the game has yet to hear of all that has happened.
    pub(crate) fn is_busy(&self) -> bool {
        self.is_working() || self.guard.is_some() || self.lengths() != [0, 0]
    }

    pub(super) fn lengths(&self) -> [usize; 2] {
        [self.first_jobs.len(), self.jobs.len()]
    }

    /// Sorts what has been added since it had these lengths.
    pub(super) fn sort_from(&mut self, [first, start]: [usize; 2]) {
        if self.first_jobs.len() > first + 1 {
            self.first_jobs.make_contiguous()[first..].sort_by_key(|&(time, _)| time);
        }
        if self.jobs.len() - start < 2 {
            return;
        }
        let jobs = &mut self.jobs.make_contiguous()[start..];
        jobs.sort_unstable_by_key(|job| (job.time, job.place));
    }

    #[inline]
    fn can_deliver(&self) -> bool {
        self.flags.has_jobs() && !self.is_working() && self.guard.is_none()
    }

    fn next_task(&mut self) -> Option<Task> {
        let guard = self.guard.as_mut()?;
        if let Some((_, task)) = self.first_jobs.pop_front() {
            return Some(task);
        }
        let (task, depth) = match self.jobs.pop_front() {
            Some(job) => (job.task, job.depth),
            None => (self.last_jobs.pop_front()?, guard.next_depth()),
        };
        guard.begin_reaction(depth);
        Some(task)
    }
}

/// Runs a job once the game has heard of all that has happened: at once, if it has.
pub(crate) fn after_reactions(
    world: &mut World,
    job: impl FnOnce(&mut World) + Send + Sync + 'static,
) {
    match world.get_resource_mut::<ReactionQueue>() {
        Some(mut queue) if queue.is_busy() => {
            queue.flags.has_jobs.store(true, Relaxed);
            queue.last_jobs.push_back(Task::Run(Box::new(job)));
        }
        _ => job(world),
    }
}

/// Runs the queued jobs, unless the plugin is at work or a caller further up is running them.
pub(crate) fn deliver(world: &mut World) {
    let entities = world.entities().len() as usize;
    let queue = world.get_resource_mut::<ReactionQueue>();
    let Some(mut queue) = queue.filter(|it| it.can_deliver()).map(Mut::into_inner) else {
        return;
    };
    queue.guard = Some(LoopGuard::new(entities));
    while let Some(task) = queue.next_task() {
        match task {
            Task::Visit(visit, entity) => visit(world, entity),
            Task::Run(job) => job(world),
            Task::Trigger(trigger, id) => trigger(world, id),
        }
        world.flush();
        queue = world.resource_mut::<ReactionQueue>().into_inner();
    }
    queue.guard = None;
    queue.flags.has_jobs.store(false, Relaxed);
}

/// Runs the plugin's own work. Commands that the game's hooks give meanwhile wait for its end.
pub(crate) fn work<T>(world: &mut World, task: impl FnOnce(&mut World) -> T) -> T {
    let was_working = world.resource::<ReactionQueue>().flags.set_working(true);
    let result = task(world);
    world
        .resource::<ReactionQueue>()
        .flags
        .set_working(was_working);
    result
}

/// The spans of change ticks in which time has passed. It is kept only for someone who inserts and clears it.
#[derive(Resource, Default)]
pub(crate) struct TimePassed(Vec<(Tick, Tick)>);

impl TimePassed {
    fn add(&mut self, first: Tick, last: Tick) {
        match self.0.last_mut() {
            Some((_, end)) if *end == first => *end = last,
            _ => self.0.push((first, last)),
        }
    }

    pub(crate) fn contains(&self, tick: Tick) -> bool {
        let since = |first: Tick, tick: Tick| tick.get().wrapping_sub(first.get());
        (self.0.iter()).any(|&(first, last)| since(first, tick) <= since(first, last))
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }
}

/// Runs work that passes time, and sorts the reactions to it by when their causes happened.
pub(crate) fn work_in_time_order<T>(world: &mut World, task: impl FnOnce(&mut World) -> T) -> T {
    let start = world.resource::<ReactionQueue>().lengths();
    let first = world.change_tick();
    let result = work(world, task);
    world.resource_mut::<ReactionQueue>().sort_from(start);
    let last = world.change_tick();
    if let Some(mut passed) = world.get_resource_mut::<TimePassed>() {
        passed.add(first, last);
    }
    result
}
