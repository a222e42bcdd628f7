//! What the engine leaves for its caller to do.

use std::panic::Location;

use bevy::ecs::entity::Entity;

use crate::engine::{effect::Instance, rule::RemoteAction, timer::OwnCountdown};
use crate::event::{
    CooldownReady, CountdownFinished, EffectApplied, EffectEnded, EffectRefused, EffectTicked,
    Emitted, EventTime, HeldCooldownUsed, MissingDefinition, PoolChanged, PoolEmptied, PoolFilled,
    RuleFired, SpawnDue, StatChanged, TimeSkipped, WorkLimitReached,
};

#[derive(Default)]
pub(crate) struct Outbox {
    pub(crate) events: Vec<(EventTime, Notice)>,
    /// The instances that have started, changed or ended, actor by actor.
    pub(crate) instances: Vec<InstanceNews>,
    pub(crate) countdowns: Vec<OwnCountdown>,
    pub(crate) remote: Vec<RemoteAction>,
    /// Sources, each with an actor that must hear when it is gone.
    pub(crate) sources: Vec<(Entity, Entity)>,
    /// The actors on which an effect with tags has started or stopped acting.
    pub(crate) retagged: Vec<Entity>,
    pub(crate) missing: Vec<MissingDefinition>,
    /// Lines for the log, each with the place that has found the mistake.
    pub(crate) mistakes: Vec<(&'static Location<'static>, String)>,
}

pub(crate) struct InstanceNews {
    pub(crate) actor: Entity,
    /// As it is at the end of the walk, or was at its own end.
    pub(crate) instance: Instance,
    pub(crate) is_new: bool,
}

impl Outbox {
    #[inline]
    pub(super) fn tell(&mut self, at: EventTime, event: impl Into<Notice>) {
        self.events.push((at, event.into()));
    }

    #[cold]
    #[track_caller]
    pub(super) fn complain(&mut self, mistake: impl ToString) {
        let mistake = (Location::caller(), mistake.to_string());
        // A rule may repeat it all night.
        if self.mistakes.last() != Some(&mistake) {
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
    EffectTicked,
    Emitted,
    HeldCooldownUsed,
    PoolChanged,
    PoolEmptied,
    PoolFilled,
    RuleFired,
    SpawnDue,
    StatChanged,
    TimeSkipped,
    WorkLimitReached
);
