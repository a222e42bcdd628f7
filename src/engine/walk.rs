//! The walk: some actors through one span of time, on one timeline, from breakpoint to breakpoint.
//!
//! Between two of an actor's breakpoints no stat of it changes, so the cost grows with the number of
//! changes, and not with the time. An actor stays behind until it is due or something reaches it. Frames,
//! skips and absences all take this walk, and an operation is a walk of one instant.

use bevy::ecs::entity::Entity;

use super::{
    actor::{Actor, Role},
    agenda::{Stop, Turn},
    by_id::Slot,
    chain::Chain,
    host::{Host, Share},
    members::Member,
    outbox::{Notice, Noticed, with_event},
    rule::Lineage,
    step::{Lists, Step},
    timeline::Engine,
};
use crate::definition::{Definitions, Key};
use crate::event::{EffectEnded, EventTime, Phase};
use crate::time::{Span, StepTime, Tempo, TimeMode};

pub(crate) struct Walk<'a> {
    pub(super) definitions: &'a Definitions,
    pub(super) host: &'a mut dyn Host,
    pub(super) engine: &'a mut Engine,
    /// The actor that it is at. The next three are that one's.
    pub(super) member: Member,
    pub(super) actor: Box<Actor>,
    pub(super) step: Box<Step>,
    pub(super) lists: Box<Lists>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub(crate) enum Progress {
    Done,
    /// The host has no more time for it now.
    Unfinished,
}

impl Walk<'_> {
    /// Starts a step. `others` must include each actor that has something due in it, and that can reach one
    /// of them or be reached.
    pub(crate) fn begin(&mut self, mode: TimeMode, length: Span, others: &[Entity]) {
        others.iter().for_each(|&other| _ = self.join(other));
        self.settle();
        let (members, timeline) = (self.members(), &mut self.engine.timeline);
        (timeline.mode, timeline.length, timeline.chain) = (mode, Some(length), Chain::of(mode));
        timeline.event_time = timeline.time_in(Phase::Consequences);
        for member in members {
            self.turn_to(member);
            self.enter_step();
        }
        if mode == TimeMode::Away {
            self.drop_and_freeze();
        }
        self.plan_afresh();
        // An ordinary step is never interrupted, however many actors it has.
        self.engine.timeline.next_ask = self.engine.timeline.allowed_waste as u64;
    }

    pub(super) fn enter_step(&mut self) {
        let mode = self.engine.timeline.mode;
        self.step.is_in_step = self.step.share != Share::Outside;
        if mode.is_jump() {
            self.start_jump();
        }
        let Some(tempo) = self.step.share.tempo() else {
            return;
        };
        let is_played = matches!(mode, TimeMode::Played | TimeMode::Advanced);
        let step = &mut *self.step;
        step.uses_holds = is_played && self.actor.holds.as_ref().is_some_and(|all| !all.is_empty());
        (step.mode, step.tempo, step.as_of, step.before_end) =
            (mode, tempo, StepTime::default(), tempo.length);
        if let Share::RunsOut(_) = step.share {
            self.plan_departure(Span::ZERO, Chain::Runs);
        }
        if mode.is_jump() {
            self.pass_countdowns();
            self.set_paces();
            // Even with no time to pass, an absence drops a spawner.
            self.bring_up();
        }
    }

    /// Each part is done for all before the next, since what one actor freezes may count for another's `max`.
    fn drop_and_freeze(&mut self) {
        self.in_chain(Chain::NeverRuns, |walk| {
            walk.each_in_step(Self::end_dropped)
        });
        self.each_in_step(Self::hold_maxes);
        self.each_in_step(|walk| {
            walk.freeze_effects();
            walk.freeze_recharges();
        });
        self.each_in_step(Self::release_steady_maxes);
    }

    /// Visits those that time passes for.
    fn each_in_step(&mut self, task: fn(&mut Self)) {
        self.each_member(|walk| {
            if walk.step.share.tempo().is_some() {
                task(walk);
            }
        });
    }

    /// Takes the step as far as the host allows.
    pub(crate) fn run(&mut self) -> Progress {
        let end = StepTime::from(self.engine.timeline.length.unwrap_or_default());
        loop {
            self.resolve_instant();
            let timeline = &mut self.engine.timeline;
            (timeline.turn, timeline.chain) = (Turn::LATE, Chain::of(timeline.mode));
            self.shed_waste();
            let Engine {
                timeline, agenda, ..
            } = self.engine;
            let Some(next) = agenda.next_instant().filter(|&next| next <= end) else {
                break;
            };
            if timeline.breakpoints >= timeline.next_ask {
                /// Asking reads a clock.
                const BETWEEN_ASKS: u64 = 256;
                timeline.next_ask = timeline.breakpoints + BETWEEN_ASKS;
                if self.host.is_out_of_time(timeline.breakpoints) {
                    return Progress::Unfinished;
                }
            }
            if next > timeline.now {
                (timeline.now, timeline.turn, timeline.has_looped) = (next, Turn::FIRST, false);
            }
        }
        self.end_step(end);
        Progress::Done
    }

    /// Ends an unfinished frame where it is. Returns the rest of it as a step of its own, for these actors
    /// and all that they can reach.
    pub(crate) fn cut_frame(&mut self) -> (Span, Vec<(Entity, Share)>) {
        self.each_member(Self::join_all_tied);
        let (cut, mut rest) = (self.engine.timeline.now.span(), Vec::new());
        self.each_member(|walk| {
            if let Some(tempo) = walk.step.share.tempo() {
                let left = tempo.rest_after(cut);
                rest.push((walk.actor.id, Share::Runs(left)));
                walk.step.tempo.length = tempo.length - left.length;
                walk.step.before_end = walk.step.before_end - left.length;
            }
        });
        let timeline = &mut self.engine.timeline;
        let length = timeline.length.replace(cut).unwrap_or_default();
        timeline.next_ask = u64::MAX;
        _ = self.run();
        self.renew_copies();
        (length - cut, rest)
    }

    /// After played time that differs from what the frame has charged to the copies of instances.
    pub(crate) fn renew_copies(&mut self) {
        self.each_in_step(Self::catch_up_all);
    }

    /// A level that the end of an absence brings is crossed at the start of the next step.
    fn end_step(&mut self, end: StepTime) {
        let timeline = &mut self.engine.timeline;
        (timeline.now, timeline.turn, timeline.event_time) = (end, Turn::LATE, EventTime::NOW);
        let mode = timeline.mode;
        self.forget_sums();
        self.each_member(|walk| {
            walk.catch_up_due();
            walk.deliver_spawns();
        });
        if mode == TimeMode::Away {
            self.each_in_step(|walk| {
                walk.unfreeze_effects();
                walk.unfreeze_recharges();
            });
        }
        if mode.is_jump() {
            self.each_in_step(Self::reset_paces);
            self.each_member(Self::await_gear);
        }
        self.engine.agenda.clear();
        self.engine.queues.current.levels.clear();
    }

    /// Plans each actor, and notes how much waste a long step may gather.
    #[inline]
    fn plan_afresh(&mut self) {
        let mut things = 0;
        self.each_member(|walk| {
            walk.plan_all();
            let Actor {
                effects,
                pools,
                cooldowns,
                ..
            } = &*walk.actor;
            let pools = pools
                .as_ref()
                .filter(|own| own.0.is_due_within(walk.step.before_end));
            let cooldowns = cooldowns
                .as_ref()
                .filter(|own| own.0.is_due_within(walk.step.before_end));
            things += 2
                + effects.living()
                + pools.map_or(0, |own| own.0.states.len())
                + cooldowns.map_or(0, |own| own.0.recharges.len());
        });
        let timeline = &mut self.engine.timeline;
        (timeline.ended, timeline.allowed_waste) = (0, 4 * things + 64);
    }

    #[inline]
    pub(super) fn plan_all(&mut self) {
        if self.step.share.tempo().is_some() {
            self.plan_instances();
            self.plan_pools();
            self.plan_recharges();
            self.plan(
                self.step.departure.and(Some(self.step.before_end)),
                Stop::Departure,
                0,
            );
            self.step.is_hold_planned = false;
            self.wake_holds();
        }
    }

    /// Adds a stop to the agenda, if it falls within the step. `wait` is in the actor's own time.
    #[inline]
    pub(super) fn plan(&mut self, wait: Option<Span>, stop: Stop, slot: Slot) {
        if let Some(at) = wait.and_then(|wait| self.time_after(wait)) {
            self.plan_at(at, stop, slot);
        }
    }

    /// `None` if that is beyond the actor's share of the step.
    #[inline]
    pub(super) fn time_after(&self, wait: Span) -> Option<StepTime> {
        let (
            Step {
                tempo, before_end, ..
            },
            now,
        ) = (&*self.step, self.engine.timeline.now);
        let own = |tempo: &Tempo| tempo.length - (*before_end - wait);
        (wait <= *before_end).then(|| {
            if wait.is_zero() {
                now
            } else {
                tempo.step_time(own(tempo)).max(now)
            }
        })
    }

    pub(super) fn plan_at(&mut self, at: StepTime, stop: Stop, slot: Slot) {
        if self.actor.role != Role::Replica {
            let (turn, timeline) = (self.turn_of(stop, slot), &self.engine.timeline);
            // Only a new `max` is planned by its cause. All else comes due by itself.
            let origin = if stop == Stop::Level {
                (timeline.chain, timeline.lineage)
            } else {
                (Chain::of(timeline.mode), Lineage::default())
            };
            self.engine.agenda.push(at, turn, origin);
        }
    }

    #[inline]
    pub(super) fn turn_of(&self, stop: Stop, slot: Slot) -> Turn {
        Turn {
            stop,
            age: self.actor.age,
            member: self.member,
            slot: slot as u32,
        }
    }

    /// Keeps a long step's ended instances and outdated stops from piling up.
    #[inline]
    fn shed_waste(&mut self) {
        let Engine {
            timeline, agenda, ..
        } = self.engine;
        if timeline.ended.max(agenda.len()) > timeline.allowed_waste && agenda.len() > 0 {
            self.stop_all_sums();
            self.engine.agenda.clear();
            self.each_member(Self::drop_ended);
            self.plan_afresh();
        }
    }

    /// Lets all that is computed from a stat follow the stats that have changed, on other actors too.
    #[inline]
    pub(crate) fn follow_stats(&mut self) {
        let definitions = self.definitions;
        while let Some(stat) =
            (self.actor.stats.as_mut()).and_then(|all| all.pop_changed(definitions))
        {
            let readers = &definitions.node(stat).readers;
            if readers.effects {
                self.update_live_values(self.actor.effects.slots(Key::Reads(stat)));
            }
            self.follow_pools(&readers.pools);
            self.follow_rates(&readers.cooldowns);
            self.tell_readers(&readers.links, readers.captures);
        }
        if definitions.has_resizing_levels() {
            self.judge_without_level_effects();
        }
        self.update_readers();
    }

    /// Puts the rest of what has happened in the outbox, sets the clocks, and gives the actors back.
    #[inline]
    pub(crate) fn finish(mut self) {
        self.settle();
        let mut replicas = Vec::new();
        self.each_member(|walk| {
            walk.report();
            replicas.extend(
                (walk.actor.role.is_remote()
                    && walk.engine.outbox.events.len() > walk.engine.timeline.first_event)
                    .then_some(walk.actor.id),
            );
        });
        let Engine {
            timeline,
            outbox,
            ties,
            ..
        } = self.engine;
        if !replicas.is_empty() {
            let is_of_replica = |(_, notice): &mut (_, Notice)| {
                replicas.contains(&with_event!(notice, |event| event.entity))
            };
            let untold = outbox
                .events
                .extract_if(timeline.first_event.., is_of_replica);
            outbox
                .discarded
                .extend(untold.filter_map(|(_, notice)| Some(EffectEnded::of(&notice)?.instance)));
        }
        ties.clear();
        if timeline.mode.is_jump() {
            self.report_jumps();
        }
        self.give_back();
    }

    #[inline]
    fn report(&mut self) {
        self.catch_up_due();
        self.report_instances();
        self.report_repeats();
        self.restart_pool_clock();
        self.restart_cooldown_clock();
        self.report_pools();
        self.report_charges();
        self.report_firings();
        self.lists.waiting_holders.clear();
        if !self.lists.hits.is_empty() {
            self.lists.hits.clear();
        }
        if self.step.is_retagged {
            self.engine.outbox.retagged.push(self.actor.id);
        }
    }

    /// Tells the game of a consequence at the current instant.
    #[inline]
    pub(super) fn tell(&mut self, event: impl Into<Notice>) {
        self.engine
            .outbox
            .tell(self.engine.timeline.event_time, event);
    }
}
