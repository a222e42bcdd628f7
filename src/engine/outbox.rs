//! What the engine leaves for its caller to do.

use std::panic::Location;

use bevy::ecs::entity::Entity;

use bevy::platform::collections::HashMap;

use crate::definition::{Amount, PoolId, RuleId};
use crate::engine::{
    Author, Jump, Operation, effect::Instance, pool::PoolOperation, timer::OwnCountdown,
};
use crate::event::{
    CooldownReady, CountdownFinished, EffectApplied, EffectEnded, EffectRefused, EffectRepeated,
    EffectTicked, Emitted, EventTime, HeldCooldownUsed, HitLanded, MissingDefinition, PoolChanged,
    PoolEmptied, PoolFilled, Purchased, RuleFired, SpawnDue, StatChanged, TimeSkipped,
    WorkLimitReached,
};

#[derive(Default)]
pub(crate) struct Outbox {
    pub(crate) events: Vec<(EventTime, Notice)>,
    /// The instances that have started, changed or ended, actor by actor.
    pub(crate) instances: Vec<InstanceNews>,
    pub(crate) countdowns: Vec<OwnCountdown>,
    /// What an absence has done to each of its actors.
    pub(crate) jumps: Vec<Jump>,
    debts: Vec<Debt>,
    /// The gains and drains among those, each with its place and its exact sum.
    owed_amounts: HashMap<
        (
            Entity,
            PoolId,
            PoolOperation,
            Option<RuleId>,
            Option<Entity>,
        ),
        (usize, Amount),
    >,
    /// Sources, each with an actor that must hear when it is gone.
    pub(crate) sources: Vec<(Entity, Entity)>,
    /// Actors that must share a timeline from now on.
    pub(crate) tied: Vec<Entity>,
    /// Instances that have ended on a client. They have no event, so the reaper does not get them.
    pub(crate) discarded: Vec<Entity>,
    /// Ids that the host has given, and that no instance has kept.
    pub(crate) unused: Vec<Entity>,
    /// The actors that have been rebuilt, and have yet to follow a patch.
    pub(crate) behind_patch: Vec<Entity>,
    /// The actors on which an effect with tags has started or stopped acting.
    pub(crate) retagged: Vec<Entity>,
    pub(crate) missing: Vec<MissingDefinition>,
    /// Lines for the log, each with the place that has found the mistake.
    pub(crate) mistakes: Vec<(&'static Location<'static>, String)>,
}

/// An operation for an actor that is not ready, or has yet to be spawned.
pub(crate) struct Debt {
    pub(crate) creditor: Entity,
    pub(crate) operation: Operation,
    pub(crate) author: Author,
}

impl Debt {
    /// How many one actor may be owed. Its gains and drains are summed, so they count once for each pool.
    pub(crate) const LIMIT: usize = 65_536;
    pub(crate) const TOO_MANY: &str = "an actor that is not there is owed over 65,536 actions, and more are dropped: spawn it with the others";
}

pub(crate) struct InstanceNews {
    pub(crate) actor: Entity,
    /// As it is at the end of the walk, or was at its own end.
    pub(crate) instance: Instance,
    pub(crate) is_new: bool,
}

impl Outbox {
    /// Whether it has no more than events and changed instances, as after most operations.
    #[inline]
    pub(crate) fn is_quiet(&self) -> bool {
        let Self {
            events: _,
            instances: _,
            jumps: _,
            behind_patch: _,
            owed_amounts: _,
            countdowns,
            debts,
            sources,
            tied,
            discarded,
            unused,
            retagged,
            missing,
            mistakes,
        } = self;
        countdowns.len()
            + debts.len()
            + sources.len()
            + tied.len()
            + discarded.len()
            + unused.len()
            + retagged.len()
            + missing.len()
            + mistakes.len()
            == 0
    }

    /// Those of the skips that have just been finished.
    pub(crate) fn skips(&self) -> impl Iterator<Item = &TimeSkipped> {
        self.events
            .iter()
            .filter_map(|(_, notice)| TimeSkipped::of(notice))
    }

    #[inline]
    pub(super) fn tell(&mut self, at: EventTime, event: impl Into<Notice>) {
        self.events.push((at, event.into()));
    }

    #[cold]
    pub(super) fn owe(&mut self, debt: Debt) {
        if let Operation::Pool(pool, how @ (PoolOperation::Gain | PoolOperation::Drain), transfer) =
            debt.operation
        {
            let key = (debt.creditor, pool, how, debt.author.rule, transfer.source);
            let (place, sum) = self
                .owed_amounts
                .entry(key)
                .or_insert((self.debts.len(), Amount::ZERO));
            *sum += &Amount::new(transfer.amount);
            match self.debts.get_mut(*place) {
                Some(Debt {
                    operation: Operation::Pool(.., earlier),
                    ..
                }) => earlier.amount = sum.to_f64(),
                _ => self.debts.push(debt),
            }
        } else if self.debts.len() - self.owed_amounts.len() < Debt::LIMIT {
            self.debts.push(debt);
        } else {
            self.complain(Debt::TOO_MANY);
        }
    }

    #[inline]
    pub(crate) fn take_debts(&mut self) -> Vec<Debt> {
        if !self.debts.is_empty() {
            self.owed_amounts.clear();
        }
        std::mem::take(&mut self.debts)
    }

    #[cold]
    #[track_caller]
    pub(super) fn complain(&mut self, mistake: impl ToString) {
        let mistake = (Location::caller(), mistake.to_string());
        // Rules may repeat them all night.
        if self.mistakes.len() < 100 && !self.mistakes.contains(&mistake) {
            self.mistakes.push(mistake);
        }
    }
}

/// An event that a [`Notice`] can hold.
pub(crate) trait Noticed: Into<Notice> {
    fn of(notice: &Notice) -> Option<&Self>;
}

macro_rules! notices {
    ($($event:ident),*) => {
        /// Any of the engine's events.
        #[derive(Clone, Debug, PartialEq)]
        pub(crate) enum Notice {
            $($event($event)),*
        }

        $(impl From<$event> for Notice {
            #[inline]
            fn from(event: $event) -> Self {
                Self::$event(event)
            }
        }

        impl Noticed for $event {
            #[inline]
            fn of(notice: &Notice) -> Option<&Self> {
                match notice {
                    Notice::$event(event) => Some(event),
                    _ => None,
                }
            }
        })*

        /// Runs the same code on whichever event a notice holds.
        macro_rules! with_event {
            ($notice:expr, |$name:ident| $body:expr) => {
                match $notice {
                    $(Notice::$event($name) => $body),*
                }
            };
        }
        pub(crate) use with_event;
    };
}

notices!(
    CooldownReady,
    CountdownFinished,
    EffectApplied,
    EffectEnded,
    EffectRefused,
    EffectRepeated,
    EffectTicked,
    Emitted,
    HeldCooldownUsed,
    HitLanded,
    PoolChanged,
    PoolEmptied,
    PoolFilled,
    Purchased,
    RuleFired,
    SpawnDue,
    StatChanged,
    TimeSkipped,
    WorkLimitReached
);
