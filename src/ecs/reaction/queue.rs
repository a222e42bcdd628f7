//! The queue in which events wait for the game's observers.
//!
//! Observers never run in the middle of a step or a command. Their events are queued, those of a
//! step are sorted by time, and `deliver` drains the queue in a loop. What an observer's commands
//! cause goes to the back of the same queue. So observers see settled state, run in order of time,
//! and never recurse.

use std::{collections::VecDeque, iter, mem};

use bevy::{
    ecs::{entity::EntityHashSet, lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use smallvec::SmallVec;

use super::{
    events::is_observed,
    loop_guard::{Depth, LoopGuard},
    time_passed::TimePassed,
    waiting::Waiting,
};
use crate::{
    ecs::Runtime,
    engine::{Notice, with_event},
    event::{EffectEnded, EventTime},
};

/// Something that is done to the world later.
pub(crate) trait Deferred: FnOnce(&mut World) + Send + Sync + 'static {}

impl<F: FnOnce(&mut World) + Send + Sync + 'static> Deferred for F {}

enum Reaction {
    Run(Box<dyn Deferred>),
    Tell(Notice),
}

struct Job {
    reaction: Reaction,
    time: EventTime,
    /// Its index when it was added, to break ties. A stable sort would allocate.
    place: usize,
    depth: Depth,
}

#[derive(Resource)]
pub(crate) struct ReactionQueue {
    jobs: VecDeque<Job>,
    /// What completes a step, such as what follows a system's direct change. It goes before any observer.
    first_jobs: VecDeque<Box<dyn Deferred>>,
    /// Jobs that wait until no other is left.
    last_jobs: VecDeque<Box<dyn Deferred>>,
    /// What hooks have noticed, and the engine has yet to hear of.
    pub(super) noticed: VecDeque<Box<dyn Deferred>>,
    /// Present while the queue is being run.
    pub(super) guard: Option<LoopGuard>,
    /// The plugin is in the middle of a step or a command.
    pub(crate) is_working: bool,
    pub(super) waiting: Waiting,
    /// It is here because each command needs both.
    pub(in crate::ecs) runtime: Option<Box<Runtime>>,
}

impl FromWorld for ReactionQueue {
    fn from_world(world: &mut World) -> Self {
        Self {
            jobs: VecDeque::new(),
            first_jobs: VecDeque::new(),
            last_jobs: VecDeque::new(),
            noticed: VecDeque::new(),
            guard: None,
            is_working: false,
            waiting: Waiting::default(),
            runtime: Some(Box::new(Runtime::from_world(world))),
        }
    }
}

impl ReactionQueue {
    pub(crate) fn run(&mut self, at: EventTime, job: impl Deferred) {
        self.push(Reaction::Run(Box::new(job)), at);
    }

    /// As [`run`](Self::run), for a timer that makes up for time. A long chain of those is no loop, so
    /// each counts as a first cause. Past a limit it queues nothing, and the rest is left to later steps.
    pub(crate) fn catch_up(&mut self, job: impl Deferred) {
        if self
            .guard
            .as_mut()
            .is_none_or(LoopGuard::allows_catching_up)
        {
            self.run(EventTime::NOW, job);
            self.jobs
                .back_mut()
                .into_iter()
                .for_each(|job| job.depth = Depth::First);
        }
    }

    #[inline]
    pub(super) fn tell(&mut self, events: &[(EventTime, Notice)]) {
        events
            .iter()
            .for_each(|(at, notice)| self.push(Reaction::Tell(notice.clone()), *at));
    }

    /// The instances that a system has ended directly, while its work has yet to be written back.
    #[inline]
    pub(in crate::ecs) fn unwritten(&self) -> Option<&EntityHashSet> {
        self.runtime.as_ref()?.unwritten.as_ref()
    }

    /// False for what follows from a loop that has been stopped.
    pub(in crate::ecs) fn allows_observers(&self) -> bool {
        self.guard.as_ref().is_none_or(LoopGuard::allows_observers)
    }

    #[inline]
    fn push(&mut self, reaction: Reaction, time: EventTime) {
        let depth = self
            .guard
            .as_ref()
            .map_or(Depth::First, LoopGuard::next_depth);
        self.jobs.push_back(Job {
            reaction,
            time,
            place: self.jobs.len(),
            depth,
        });
    }

    /// Ends a spell of work as if nothing had happened in it.
    pub(in crate::ecs) fn forget_work(&mut self) {
        self.jobs.clear();
        self.first_jobs.clear();
        self.noticed.clear();
        self.is_working = false;
    }

    /// Whether the game has yet to hear of all that has happened.
    pub(crate) fn is_busy(&self) -> bool {
        self.is_working || self.guard.is_some() || self.lengths() != [0, 0]
    }

    fn lengths(&self) -> [usize; 2] {
        [self.first_jobs.len(), self.jobs.len()]
    }

    /// Sorts what has been added since it had this many jobs.
    fn sort_from(&mut self, start: usize) {
        if self.jobs.len() - start < 2 {
            return;
        }
        let jobs = &mut self.jobs.make_contiguous()[start..];
        jobs.sort_unstable_by_key(|job| (job.time, job.place));
    }

    #[inline]
    fn can_deliver(&self) -> bool {
        (self.lengths() != [0, 0] || !self.last_jobs.is_empty())
            && !self.is_working
            && self.guard.is_none()
    }

    fn next_reaction(&mut self) -> Option<Reaction> {
        let guard = self.guard.as_mut()?;
        if let Some(job) = self.first_jobs.pop_front() {
            return Some(Reaction::Run(job));
        }
        let (reaction, depth) = match self.jobs.pop_front() {
            Some(job) => (job.reaction, job.depth),
            None => (
                Reaction::Run(self.last_jobs.pop_front()?),
                guard.next_depth(),
            ),
        };
        guard.begin_reaction(depth);
        Some(reaction)
    }

    /// The end that comes next, if one does.
    fn next_end(&mut self) -> Option<EffectEnded> {
        let is_end = |job: &mut Job| matches!(job.reaction, Reaction::Tell(Notice::EffectEnded(_)));
        match self.jobs.pop_front_if(is_end)?.reaction {
            Reaction::Tell(Notice::EffectEnded(ended)) => Some(ended),
            _ => None,
        }
    }
}

pub(crate) fn defer(commands: &mut Commands, job: impl Deferred) {
    commands.queue(job);
}

/// As [`defer`], for a hook whose job must precede any operation. The commands of the game's `Remove`
/// observers are queued ahead of a hook's.
pub(crate) fn defer_first(mut world: DeferredWorld, job: impl Deferred) {
    if let Some(mut queue) = world.get_resource_mut::<ReactionQueue>() {
        queue.noticed.push_back(Box::new(job));
        defer(&mut world.commands(), run_noticed);
    }
}

pub(super) fn run_noticed(world: &mut World) {
    if let Some(job) = world.resource_mut::<ReactionQueue>().noticed.pop_front() {
        job(world);
    }
}

/// For a hook: changes its entity once the hooks are over, if that is still there.
pub(crate) fn on_entity(
    mut world: DeferredWorld,
    context: HookContext,
    change: fn(&mut EntityWorldMut),
) {
    defer(&mut world.commands(), move |world| {
        world
            .get_entity_mut(context.entity)
            .iter_mut()
            .for_each(change);
    });
}

/// Runs a job and its reactions at once, or else as soon as the plugin's work is over.
pub(crate) fn after_work(world: &mut World, job: impl Deferred) {
    match world.get_resource_mut::<ReactionQueue>() {
        Some(mut queue) if queue.is_working => queue.first_jobs.push_back(Box::new(job)),
        Some(_) => {
            job(world);
            deliver(world);
        }
        None => {}
    }
}

/// Runs a job once the game has heard of all that has happened: at once, if it has.
pub(crate) fn after_reactions(world: &mut World, job: impl Deferred) {
    match world.get_resource_mut::<ReactionQueue>() {
        Some(mut queue) if queue.is_busy() => queue.last_jobs.push_back(Box::new(job)),
        _ => job(world),
    }
}

/// Runs the queued jobs, unless the plugin is at work or a caller further up is running them. This is the
/// reaper too: it despawns each instance that has ended, and then sends its event.
pub(crate) fn deliver(world: &mut World) {
    /// How many jobs the queue keeps room for.
    const ORDINARY: usize = 16_384;
    let entities = world.entities().len() as usize;
    let queue = world.get_resource_mut::<ReactionQueue>();
    let Some(mut queue) = queue
        .filter(|queue| queue.can_deliver())
        .map(Mut::into_inner)
    else {
        return;
    };
    queue.guard = Some(LoopGuard::new(entities));
    while let Some(reaction) = queue.next_reaction() {
        match reaction {
            Reaction::Run(job) => job(world),
            Reaction::Tell(Notice::EffectEnded(ended)) => {
                let is_observed = is_observed::<EffectEnded>(world);
                // Those that no observer comes between go together.
                let mut ends = SmallVec::<[_; 1]>::from_buf([ended]);
                let mut queue = world.resource_mut::<ReactionQueue>();
                ends.extend(iter::from_fn(|| {
                    (!is_observed).then(|| queue.next_end())?
                }));
                // Newest first, because removing the last row of a table needs no swap.
                ends.iter()
                    .rev()
                    .for_each(|ended| _ = world.try_despawn(ended.instance));
                world.write_message_batch(ends.iter().cloned());
                ends.into_iter()
                    .take_while(|_| is_observed)
                    .for_each(|ended| world.trigger(ended));
            }
            Reaction::Tell(notice) => with_event!(notice, |event| world.trigger(event)),
        }
        world.flush();
        queue = world.resource_mut::<ReactionQueue>().into_inner();
    }
    queue.guard = None;
    queue.jobs.shrink_to(ORDINARY);
}

/// Runs the plugin's own work. Commands that the game's hooks give meanwhile wait for its end.
pub(crate) fn work<T>(world: &mut World, task: impl FnOnce(&mut World) -> T) -> T {
    let was_working = mem::replace(&mut world.resource_mut::<ReactionQueue>().is_working, true);
    let result = task(world);
    world.resource_mut::<ReactionQueue>().is_working = was_working;
    result
}

/// Runs work that passes time, and sorts the reactions to it by when their causes happened.
pub(crate) fn work_in_time_order<T>(world: &mut World, task: impl FnOnce(&mut World) -> T) -> T {
    let start = world.resource::<ReactionQueue>().jobs.len();
    let first = world.change_tick();
    let result = work(world, task);
    world.resource_mut::<ReactionQueue>().sort_from(start);
    let last = world.change_tick();
    if let Some(mut passed) = world.get_resource_mut::<TimePassed>() {
        passed.add(first, last);
    }
    result
}
