//! All that can be done to an actor. A game's command, a system param's method and a rule's action are
//! each one of these.

use std::time::Duration;

use bevy::ecs::entity::Entity;
use thiserror::Error;

use super::{members::Reach, outbox::Debt, walk::Walk};
use crate::definition::{
    Adjust, CooldownId, Definitions, EffectDefinition, EmittedId, LinkId, PoolAddress, PoolId,
    RuleId, StatId, Tag,
};
use crate::engine::{
    cooldown::{CooldownOperation, LeftToDo, Quantity, Use},
    effect::{Apply, EffectSelector},
    hit::Hit,
    pool::{PoolOperation, Transfer},
    rule::{Asker, Signal},
    stat::CapturedStats,
};
use crate::error::{
    CooldownError, EffectError, HitError, LinkError, PoolError, SignalError, SkipError, StatError,
    Unavailable,
};
use crate::event::{Emitted, HitLanded, PoolCause, Purchased, TimeSkipped};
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
    Hit(Hit),
    Cooldown(CooldownId, CooldownOperation),
    Buy(CooldownId, Quantity),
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
    Hit(HitLanded),
    Bought(Box<Purchased>),
    Skipped(Box<TimeSkipped>),
    /// Rules have yet to have their say. It never reaches the game.
    OnItsWay,
}

/// Why an operation was refused.
#[derive(Clone, Copy, Debug, Error, PartialEq)]
pub(crate) enum Refusal {
    #[error(transparent)]
    Effect(#[from] EffectError),
    #[error(transparent)]
    Pool(#[from] PoolError),
    #[error(transparent)]
    Hit(#[from] HitError),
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
    /// The source whose stats an application must bring, and the effect that reads them.
    #[inline]
    pub(crate) fn captures<'a>(
        &self,
        definitions: &'a Definitions,
    ) -> Option<(Entity, &'a EffectDefinition)> {
        let Self::Apply(apply) = self else {
            return None;
        };
        let (source, effect) = (apply.source?, definitions.effect(apply.id)?);
        (!effect.derived.captures.is_empty()).then_some((source, effect))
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
        let done = self.operate(operation, author, Asker::Game);
        self.wake_holds();
        if let Ok(Done::OnItsWay) = done {
            self.settle();
            return self
                .engine
                .passages
                .answer
                .take()
                .unwrap_or(Ok(Done::Nothing));
        }
        done
    }

    /// The stats that an application gets from its source. It borrows that.
    pub(crate) fn capture_of(&mut self, operation: &Operation) -> CapturedStats {
        let found = operation
            .captures(self.definitions)
            .and_then(|(source, wanted)| Some((self.join(source)?, wanted)));
        found.map_or_else(CapturedStats::default, |(source, wanted)| {
            self.on(source, |walk| {
                walk.prepare_for_tags(None);
                CapturedStats::of(walk.inputs(), wanted)
            })
        })
    }

    /// Does a rule's operation to any actor. One that is not there to take it is owed it.
    #[inline]
    pub(super) fn perform_on(&mut self, target: Reach, operation: Operation, author: &Author) {
        match target {
            // A refused application has its own event.
            Reach::Here(member) => self.on(member, |walk| {
                _ = walk.operate(operation, author, Asker::Nobody);
                walk.wake_holds();
            }),
            Reach::Later(creditor) => self.engine.outbox.owe(Debt {
                creditor,
                operation,
                author: author.clone(),
            }),
            Reach::Nowhere => {}
        }
    }

    #[inline]
    fn operate(
        &mut self,
        operation: Operation,
        author: &Author,
        asker: Asker,
    ) -> Result<Done, Refusal> {
        match operation {
            Operation::Apply(apply) => {
                return Ok(self
                    .offer(apply, author, asker)?
                    .map_or(Done::OnItsWay, Done::Instance));
            }
            Operation::Hit(hit) => {
                self.send_hit(
                    hit,
                    author.rule.map_or(PoolCause::Game, PoolCause::Rule),
                    asker,
                )?;
                return Ok(Done::OnItsWay);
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
            Operation::Buy(id, quantity) => {
                return Ok(Done::Bought(self.buy_many(id, quantity)?.into()));
            }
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
