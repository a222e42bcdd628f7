//! The walk: one actor through one span of time, from breakpoint to breakpoint.
//!
//! Between two breakpoints no stat changes, so time passes by moving three clocks, however many ticks
//! that is. A breakpoint does what the agenda has for it, then the consequences, and then the levels.
//! The cost therefore grows with the number of changes, and not with the time. Frames, skips and
//! absences all take this walk, and an operation is a walk of one instant.

use std::mem;

use super::{
    actor::{Actor, ChangedParts, Engine, Host, Role},
    agenda::Stop,
    outbox::Notice,
    step::{Consequence, Lists, Step},
};
use crate::definition::{Definitions, Key};
use crate::engine::{
    effect::{Apply, Immunity},
    stat::CapturedStats,
};
use crate::event::Phase;
use crate::time::{Span, TimeMode};

pub(crate) struct Walk<'a> {
    pub(super) definitions: &'a Definitions,
    pub(super) host: &'a dyn Host,
    pub(super) engine: &'a mut Engine,
    pub(super) actor: Actor<'a>,
    pub(super) step: Step,
}

impl Engine {
    /// The walk must be [finished](Walk::finish).
    #[inline]
    pub(crate) fn walk<'a>(
        &'a mut self,
        definitions: &'a Definitions,
        host: &'a dyn Host,
        actor: Actor<'a>,
    ) -> Walk<'a> {
        let step = Step::instant(self.outbox.events.len());
        Walk {
            definitions,
            host,
            engine: self,
            actor,
            step,
        }
    }
}

impl Walk<'_> {
    /// Plays a frame.
    pub(crate) fn play(&mut self, span: Span) {
        match self.actor.role {
            Role::Replica => self.move_clocks(span),
            Role::Ready | Role::Held => self.pass(span, TimeMode::Played),
        }
    }

    pub(super) fn pass(&mut self, span: Span, mode: TimeMode) {
        if mode.is_jump() {
            self.catch_up_all();
        }
        let is_played = matches!(mode, TimeMode::Played | TimeMode::Advanced);
        self.step.uses_holds =
            is_played && self.actor.holds.as_ref().is_some_and(|all| !all.is_empty());
        (self.step.mode, self.step.length, self.step.before_end) = (mode, Some(span), span);
        if mode.is_jump() {
            self.set_paces();
        }
        self.step.checks_levels = false;
        if mode == TimeMode::Away {
            self.drop_and_freeze();
        }
        self.plan_all();
        // Only the ends of `Drop` effects can have caused anything so far: a rule, or a level by a new `max`.
        if mode == TimeMode::Away
            && (self.step.checks_levels || !self.engine.lists.consequences.is_empty())
        {
            self.step.ages_all = true;
            self.go_to(span);
            self.step.ages_all = false;
        }
        let mut next_use = Some(span).filter(|_| self.step.uses_holds);
        loop {
            self.go_to(
                self.engine
                    .lists
                    .agenda
                    .next_instant()
                    .max(next_use)
                    .unwrap_or_default(),
            );
            if self.step.before_end.is_zero() {
                break;
            }
            self.shed_waste();
            next_use = self.next_held_use();
        }
        self.end_step();
    }

    fn drop_and_freeze(&mut self) {
        self.end_dropped();
        let checks_levels = self.step.checks_levels;
        self.hold_maxes_during(Self::freeze_effects);
        self.freeze_recharges();
        self.step.checks_levels = checks_levels;
    }

    /// A level that the end of an absence brings is crossed at the start of the next step.
    fn end_step(&mut self) {
        self.stop_all_sums();
        self.catch_up_due();
        if self.step.mode == TimeMode::Away {
            self.unfreeze_effects();
            self.unfreeze_recharges();
        }
        if self.step.mode.is_jump() {
            self.reset_paces();
        }
        self.deliver_spawns();
        self.engine.lists.agenda.clear();
        (self.step.checks_levels, self.step.uses_holds) = (false, false);
    }

    fn plan_all(&mut self) {
        self.engine.lists.agenda.clear();
        self.plan_instances();
        self.plan_pools();
        self.plan_recharges();
    }

    /// Adds a stop to the agenda, if it falls within the step.
    #[inline]
    pub(super) fn plan(&mut self, wait: Option<Span>, stop: Stop) {
        let before_end = self.step.before_end;
        if let Some(wait) = wait.filter(|&wait| wait <= before_end) {
            self.engine.lists.agenda.push(before_end - wait, stop);
        }
    }

    /// Keeps a long step's ended instances and outdated stops from piling up.
    fn shed_waste(&mut self) {
        let Actor {
            effects,
            pools,
            cooldowns,
            ..
        } = &self.actor;
        let pools = pools.as_ref().map_or(0, |pools| pools.0.states.len());
        let recharges = cooldowns.as_ref().map_or(0, |all| all.0.recharges.len());
        let allowed = 4 * (effects.living() + pools + recharges) + 32;
        if effects.len().max(self.engine.lists.agenda.len()) > allowed {
            self.stop_all_sums();
            self.drop_ended();
            self.plan_all();
        }
    }

    fn go_to(&mut self, before_end: Span) {
        let span = self.step.before_end - before_end;
        (self.step.before_end, self.step.is_in_queue) = (before_end, false);
        self.step.work.start_instant();
        self.move_clocks(span);
        self.pass_spawner(span);
        if self.step.mode == TimeMode::Away {
            self.pass_resets(span);
        }
        self.resolve_instant();
    }

    #[inline]
    fn move_clocks(&mut self, span: Span) {
        let Actor {
            effects,
            pools,
            cooldowns,
            ..
        } = &mut self.actor;
        effects.charge(span);
        pools.iter_mut().for_each(|pools| pools.0.charge(span));
        cooldowns.iter_mut().for_each(|all| all.0.charge(span));
    }

    /// Does all that is due at the current instant, in the order of docs/rules.md.
    fn resolve_instant(&mut self) {
        loop {
            let Lists {
                agenda,
                consequences,
                ..
            } = &mut self.engine.lists;
            // What a consequence makes due, such as an end, goes before the next consequence.
            let may_go = |stop| consequences.is_empty() || stop < Stop::Level(0);
            if let Some(stop) = agenda.pop_if(self.step.before_end, may_go) {
                self.resolve(stop);
            } else if let Some(consequence) = consequences.pop_front() {
                self.carry_out(consequence);
            } else if !(self.step.uses_holds && self.use_held()) {
                break;
            }
        }
        self.restart_recharges();
    }

    fn resolve(&mut self, stop: Stop) {
        match stop {
            Stop::EndSum(basin) => self.end_sum(basin),
            Stop::Regen(slot) => self.regenerate(slot),
            Stop::RegenStops(slot) => self.stop_regen(slot),
            Stop::Tick(slot) => self.tick(slot),
            Stop::Charge(slot) => self.regain_charge(slot),
            Stop::Expiry(slot) => self.expire(slot),
            Stop::Level(slot) => self.cross_level(slot),
            Stop::StartSum(basin) => self.start_sum(basin),
        }
    }

    /// A refused application has its own event, and there is no caller to return it to.
    fn carry_out(&mut self, consequence: Consequence) {
        self.step.is_in_queue = true;
        match consequence {
            Consequence::FollowUp(apply, captured) => {
                _ = self.apply(apply, &captured, Immunity::Counts)
            }
            Consequence::EnterLevel(id) => {
                _ = self.apply(Apply::new(id), CapturedStats::NONE, Immunity::Ignored)
            }
            Consequence::LeaveLevel(id) => _ = self.remove(id.into(), None),
            Consequence::Rule(turn) => self.take_turn(&turn),
            Consequence::Used(used) => self.queue_use(used),
            Consequence::Do(used) => self.do_actions_of(used),
        }
    }

    /// Does what has come due with no time passing. Most operations make nothing due.
    #[inline]
    pub(super) fn settle(&mut self) {
        let Lists {
            agenda,
            consequences,
            ..
        } = &mut self.engine.lists;
        let has_due = agenda.len() + consequences.len() > 0;
        if self.actor.role == Role::Replica {
            agenda.clear();
            consequences.clear();
        } else if mem::take(&mut self.step.checks_levels) || has_due || self.step.uses_holds {
            self.plan_pools();
            self.resolve_instant();
            (self.step.checks_levels, self.step.uses_holds) = (false, false);
        }
    }

    /// Lets all that is computed from a stat follow the stats that have changed.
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
        }
    }

    /// Puts the rest of what has happened in the outbox, and sets the clocks.
    pub(crate) fn finish(mut self) -> ChangedParts {
        self.settle();
        self.catch_up_due();
        self.report_instances();
        self.restart_pool_clock();
        self.restart_cooldown_clock();
        self.report_pools();
        self.report_charges();
        self.report_firings();
        let outbox = &mut self.engine.outbox;
        if self.step.is_retagged {
            outbox.retagged.push(self.actor.id);
        }
        if self.actor.role == Role::Replica {
            outbox.events.truncate(self.step.first_event);
        }
        self.step.changed
    }

    /// Tells the game of a consequence at the current instant.
    #[inline]
    pub(super) fn tell(&mut self, event: impl Into<Notice>) {
        (self.engine.outbox).tell(self.step.event_time(Phase::Consequences), event);
    }
}
