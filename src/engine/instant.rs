//! All that happens at one instant, in the order of docs/rules.md.
//!
//! A level acts at once, and what it causes runs to its end before anything else does. So a crossing opens a
//! queue of its own, on top of the one that it interrupts. They are kept in a list and not on the call
//! stack, since one death may lead to thousands. For the same reason, whatever a hit interrupts waits in its queue.

use std::collections::VecDeque;

use super::{
    actor::Role,
    agenda::{Stop, Turn},
    by_id::Slot,
    chain::Chain,
    members::Member,
    operation::Author,
    walk::Walk,
};
use crate::definition::CooldownId;
use crate::engine::{
    cooldown::Use,
    effect::Apply,
    pool::LevelCheck,
    rule::{Asker, Cause, Firing, Lineage, Paid, Passing, RuleTurn},
    stat::CapturedStats,
};
use crate::event::Phase;

/// Something that the definitions say must happen at the instant of its cause.
pub(super) enum Consequence {
    /// The `then` of an instance that has expired, with the stats of its source.
    FollowUp(Apply, CapturedStats),
    /// A rule's turn to be checked, and to fire.
    Rule(RuleTurn, Cause),
    /// The game has spent a cooldown. Its `do` and the `Used` rules have yet to be queued.
    Used(Use, Paid),
    /// The `do` of a cooldown.
    Do(CooldownId, Cause),
}

/// Something that comes before any consequence.
pub(super) enum InPlace {
    /// A hit or an application that sets out.
    Start(Passing, Asker),
    /// The innermost one goes on.
    Passage,
    /// A rule that has been interrupted.
    Firing(Firing),
    /// It joins the queue behind those of a hit that has yet to land.
    Consequence(Consequence),
}

/// Something that waits for its turn, with the actor that it happens on.
pub(super) type Waiting<T> = (Member, Chain, Lineage, T);

/// Its parts go in this order.
#[derive(Default)]
pub(super) struct Queue {
    /// Pools that have been moved to a level.
    pub(super) levels: VecDeque<Waiting<LevelCheck>>,
    in_place: VecDeque<Waiting<InPlace>>,
    /// How many of those the work at hand has added. They go before the rest, in the order in which they came.
    placed: usize,
    /// Instances whose time an action has taken.
    pub(super) cut_short: VecDeque<Waiting<Slot>>,
    consequences: VecDeque<Waiting<Consequence>>,
}

#[derive(Default)]
pub(super) struct Queues {
    pub(super) current: Queue,
    /// The first `depth` have been interrupted. The rest keep their memory.
    others: Vec<Queue>,
    depth: usize,
}

impl Queues {
    pub(super) fn open(&mut self) {
        if self.others.len() == self.depth {
            self.others.push(Queue::default());
        }
        std::mem::swap(&mut self.current, &mut self.others[self.depth]);
        self.depth += 1;
    }

    fn close(&mut self) {
        self.depth -= 1;
        std::mem::swap(&mut self.current, &mut self.others[self.depth]);
    }
}

impl Walk<'_> {
    /// For the actor that the walk is at, in the current chain.
    #[inline]
    pub(super) fn waiting<T>(&self, what: T) -> Waiting<T> {
        (
            self.member,
            self.engine.timeline.chain,
            self.engine.timeline.lineage,
            what,
        )
    }

    #[inline]
    pub(super) fn queue(&mut self, consequence: Consequence) {
        if self.engine.queues.current.placed > 0 {
            self.interrupt(InPlace::Consequence(consequence));
        } else if self.actor.role != Role::Replica {
            let waiting = self.waiting(consequence);
            self.engine.queues.current.consequences.push_back(waiting);
        }
    }

    /// Lets something happen as soon as the work at hand has returned.
    #[inline]
    pub(super) fn interrupt(&mut self, what: InPlace) {
        let (waiting, queue) = (self.waiting(what), &mut self.engine.queues.current);
        queue.in_place.insert(queue.placed, waiting);
        queue.placed += 1;
    }

    /// Whether a level or a hit must come before the work at hand goes on.
    #[inline]
    pub(super) fn is_interrupted(&self) -> bool {
        let queue = &self.engine.queues.current;
        queue.placed > 0 || !queue.levels.is_empty()
    }

    #[inline]
    fn take_up<T>(&mut self, (member, chain, lineage, what): Waiting<T>) -> T {
        self.turn_to(member);
        (self.engine.timeline.chain, self.engine.timeline.lineage) = (chain, lineage);
        what
    }

    /// Does all that is due at the current instant. Most operations make nothing due.
    #[inline]
    pub(super) fn settle(&mut self) {
        let Queue {
            levels,
            in_place,
            cut_short,
            consequences,
            ..
        } = &self.engine.queues.current;
        if self.engine.agenda.len()
            + levels.len()
            + in_place.len()
            + cut_short.len()
            + consequences.len()
            > 0
        {
            let before = self.waiting(());
            self.resolve_instant();
            self.take_up(before);
        }
    }

    pub(super) fn resolve_instant(&mut self) {
        loop {
            let engine = &mut *self.engine;
            let (is_outermost, queue) = (engine.queues.depth == 0, &mut engine.queues.current);
            queue.placed = 0;
            let may_go =
                |turn: Turn| is_outermost && (turn < Turn::LATE || queue.consequences.is_empty());
            if let Some(check) = queue.levels.pop_front() {
                let check = self.take_up(check);
                self.check_level(check);
            } else if let Some(next) = queue.in_place.pop_front() {
                match self.take_up(next) {
                    InPlace::Start(passing, asker) => self.open_passage(passing, asker),
                    InPlace::Passage => self.go_on_passing(),
                    InPlace::Firing(firing) => self.go_on_firing(firing),
                    InPlace::Consequence(consequence) => self.queue(consequence),
                }
            } else if let Some(first) = queue.cut_short.pop_front() {
                let first = self.take_up(first);
                self.end_cut_short(first);
            } else if let Some((turn, (chain, lineage))) =
                engine.agenda.pop_if(engine.timeline.now, may_go)
            {
                self.take_up((turn.member, chain, lineage, ()));
                self.resolve(turn);
            } else if let Some(consequence) = queue.consequences.pop_front() {
                if is_outermost {
                    self.reach_turn(Turn::LATE, None);
                }
                let consequence = self.take_up(consequence);
                self.carry_out(consequence);
            } else if is_outermost {
                engine.timeline.lineage = Lineage::default();
                return engine.lineages.clear();
            } else {
                engine.queues.close();
            }
        }
    }

    /// What follows from a turn before the consequences is told right after that, in the turn's phase.
    #[inline]
    fn reach_turn(&mut self, turn: Turn, phase: Option<Phase>) {
        let timeline = &mut self.engine.timeline;
        timeline.turn = timeline.turn.max(turn);
        timeline.event_time = match phase.filter(|_| timeline.turn < Turn::LATE) {
            Some(phase) => {
                let instance = self
                    .actor
                    .effects
                    .get(turn.slot())
                    .filter(|_| phase != Phase::Crossings);
                timeline
                    .time_in(phase)
                    .of(turn.age, instance.map_or(0, |own| own.serial))
                    .following()
            }
            None => timeline.time_in(Phase::Consequences),
        };
    }

    fn resolve(&mut self, turn: Turn) {
        let phase = match turn.stop {
            Stop::Regen | Stop::RegenStops => Some(Phase::Crossings),
            Stop::Tick => Some(Phase::Ticks),
            Stop::PartialTick => Some(Phase::PartialTicks),
            _ => None,
        };
        self.reach_turn(turn, phase);
        self.engine.timeline.breakpoints += 1;
        let slot = turn.slot();
        match turn.stop {
            Stop::EndSum => return self.end_sum(slot),
            Stop::Charge => self.regain_charge(slot),
            Stop::Regen => self.regenerate(slot),
            Stop::RegenStops => self.stop_regen(slot),
            Stop::Tick => self.tick(slot),
            Stop::PartialTick => self.tick_partly(slot),
            Stop::Expiry => self.expire(slot),
            Stop::Departure => self.depart(),
            Stop::Level => return self.check_resized(slot),
            Stop::Hold => return self.use_held(),
            Stop::Restart => self.restart_recharges(),
            Stop::StartSum => return self.start_sum(slot),
        }
        self.wake_holds();
    }

    /// A refused application has its own event, and there is no caller to return it to.
    fn carry_out(&mut self, consequence: Consequence) {
        self.engine.timeline.breakpoints += 1;
        match consequence {
            Consequence::FollowUp(apply, captured) => {
                _ = self.offer(
                    apply,
                    &Author {
                        rule: None,
                        captured,
                    },
                    Asker::Nobody,
                )
            }
            Consequence::Rule(turn, cause) => self.take_turn(turn, cause),
            Consequence::Used(used, paid) => self.queue_use(used, paid),
            Consequence::Do(id, cause) => self.do_actions_of(id, cause),
        }
        self.wake_holds();
    }
}
