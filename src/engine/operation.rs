//! All that can be done to an actor. A game's command, a system param's method and a rule's action are
//! each one of these.

use std::time::Duration;

use bevy::ecs::entity::Entity;
use thiserror::Error;

use super::{members::Reach, outbox::Debt, walk::Walk};
use crate::definition::{
    Adjust, CooldownId, Definitions, EmittedId, LinkId, PoolAddress, PoolId, RuleId, StatId,
    StatLink, Tag,
};
use crate::engine::{
    cooldown::{CooldownOperation, LeftToDo, Use},
    effect::{Apply, EffectSelector, Immunity},
    pool::{PoolOperation, Transfer},
    rule::Signal,
    stat::CapturedStats,
};
use crate::error::{
    CooldownError, EffectError, LinkError, PoolError, SignalError, SkipError, StatError,
    Unavailable,
};
use crate::event::{Emitted, PoolCause, TimeSkipped, WorkCause};
use crate::time::TimeMode;

/// It is plain data, so that a command which waits can be saved.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Operation {
    Apply(Apply),
    /// With who does it.
    Remove(EffectSelector, Option<Entity>),
    Adjust(EffectSelector, Adjust, Option<Entity>),
    /// With how many of the newest, and who does it.
    Dispel(Tag, usize, Option<Entity>),
    Pool(PoolId, PoolOperation, Transfer),
    Cooldown(CooldownId, CooldownOperation),
    Hold(Use),
    Release(CooldownId),
    Signal(Signal),
    /// It is a step, which the host starts by [`Walk::begin`].
    Skip(Duration, TimeMode),
    /// `None` clears it.
    Link(LinkId, Option<Entity>),
    /// `None` resets it.
    Base(StatId, Option<f64>),
    /// With who stands behind it, and the other entity.
    Emit(EmittedId, Option<Entity>, Option<Entity>),
}

/// Who asks for an operation.
#[derive(Clone, Default)]
pub(crate) struct Author {
    /// `None` for the game.
    pub(crate) rule: Option<RuleId>,
    /// For an application, the stats of its source.
    pub(crate) captured: CapturedStats,
}

/// What an operation has done.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Done {
    Nothing,
    Instance(Entity),
    /// Of instances.
    Count(usize),
    /// How far pools have moved.
    Amount(f64),
    Skipped(Box<TimeSkipped>),
}

/// Why an operation was refused.
#[derive(Clone, Copy, Debug, Error, PartialEq)]
pub(crate) enum Refusal {
    #[error(transparent)]
    Effect(#[from] EffectError),
    #[error(transparent)]
    Pool(#[from] PoolError),
    #[error(transparent)]
    Cooldown(#[from] CooldownError),
    #[error(transparent)]
    Stat(#[from] StatError),
    #[error(transparent)]
    Link(#[from] LinkError),
    #[error(transparent)]
    Signal(#[from] SignalError),
    #[error(transparent)]
    Skip(#[from] SkipError),
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
}

impl Operation {
    /// The source whose stats an application must bring, and which of them.
    #[inline]
    pub(crate) fn captures<'a>(
        &self,
        definitions: &'a Definitions,
    ) -> Option<(Entity, &'a [StatLink])> {
        let Self::Apply(apply) = self else {
            return None;
        };
        let (source, wanted) = (
            apply.source?,
            &definitions.effect(apply.id)?.derived.captures,
        );
        (!wanted.is_empty()).then_some((source, wanted))
    }
}

impl Walk<'_> {
    /// What it makes due follows when the walk goes on, or is finished.
    #[inline]
    pub(crate) fn perform(
        &mut self,
        operation: Operation,
        author: &Author,
    ) -> Result<Done, Refusal> {
        let done = self.operate(operation, author);
        self.wake_holds();
        done
    }

    /// Does a rule's operation to any actor. One that is not there to take it is owed it.
    #[inline]
    pub(super) fn perform_on(&mut self, target: Reach, operation: Operation, author: &Author) {
        match target {
            // A refused application has its own event.
            Reach::Here(member) => _ = self.on(member, |walk| walk.perform(operation, author)),
            Reach::Later(creditor) => self.engine.outbox.owe(Debt {
                creditor,
                operation,
                author: author.clone(),
            }),
            Reach::Nowhere => {}
        }
    }

    #[inline]
    fn operate(&mut self, operation: Operation, author: &Author) -> Result<Done, Refusal> {
        match operation {
            Operation::Apply(apply) => {
                let applied = self.apply(apply, &author.captured, Immunity::Counts);
                // Effects that multiply would otherwise go on, at the limit, for all of an absence.
                if let (Err(EffectError::TooMany { .. }), Some(rule)) = (&applied, author.rule) {
                    self.stop_work(WorkCause::Rule(rule));
                }
                return Ok(Done::Instance(applied?));
            }
            Operation::Remove(which, by) => return Ok(Done::Count(self.remove(which, by)?)),
            Operation::Adjust(which, how, by) => {
                return Ok(Done::Count(self.adjust(which, how, by)?));
            }
            Operation::Dispel(tag, count, by) => {
                return Ok(Done::Count(self.dispel(tag, count, by)));
            }
            Operation::Pool(id, how, transfer)
                if author.rule.is_some()
                    && let PoolAddress {
                        link: link @ Some(_),
                        pool,
                    } = self.definitions.address(id) =>
            {
                let end = self.reach_link(link);
                self.perform_on(end, Operation::Pool(pool, how, transfer), author);
            }
            Operation::Pool(id, how, transfer) => {
                let cause = author.rule.map_or(PoolCause::Game, PoolCause::Rule);
                return Ok(Done::Amount(self.change_pool(id, how, transfer, cause)?));
            }
            Operation::Skip(..) => unreachable!("a skip is begun as a step"),
            Operation::Link(link, end) => self.link(link, end)?,
            // In a rule, the name may be a tag.
            Operation::Cooldown(name, how) if author.rule.is_some() => {
                for &id in self.definitions.cooldowns_named(name) {
                    self.change_cooldown(id, how)?;
                }
            }
            Operation::Cooldown(id, how) => self.change_cooldown(id, how)?,
            Operation::Hold(held) => self.hold(held)?,
            Operation::Release(id) => self.release(id),
            Operation::Signal(signal) => self.signal(signal)?,
            Operation::Base(stat, base) => self.set_base(stat, base)?,
            Operation::Emit(id, source, other) => {
                if let Some(rule) = author.rule {
                    self.emit(Emitted {
                        count: 1,
                        entity: self.actor.id,
                        id,
                        rule,
                        source,
                        other,
                    });
                }
            }
        }
        Ok(Done::Nothing)
    }

    /// Follows what a system has done to the actor's pools or cooldowns with no walk.
    #[inline]
    pub(crate) fn follow_direct(&mut self, left: Option<LeftToDo>) {
        let changed = self.step.changed;
        self.follow_cooldown(left);
        self.follow_moved_pools();
        self.step.changed = changed;
    }

    fn set_base(&mut self, stat: StatId, base: Option<f64>) -> Result<(), StatError> {
        let stats = self.actor.stats.as_mut().ok_or(StatError::NoStats)?;
        match base {
            Some(base) => stats.set_base(stat, base)?,
            None => stats.reset_base(stat)?,
        }
        self.step.changed.stats = true;
        self.follow_stats();
        Ok(())
    }
}
