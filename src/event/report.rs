//! What a skip or an absence has done.

use crate::definition::deserialize_name;
use std::{fmt, time::Duration};

use bevy::{ecs::entity::MapEntities, prelude::*};
use serde::{Deserialize, Serialize};

use crate::definition::{CooldownId, EffectId, PoolId, StaticName};

/// What `age` or `advance` did to an actor.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct TimeSkipped {
    /// The actor.
    #[entities]
    pub entity: Entity,
    /// The time that was skipped.
    pub duration: Duration,
    /// What became of each thing that was running.
    #[entities]
    pub changes: Vec<TimeChange>,
    /// Each of its pools, before and after.
    pub pools: Vec<PoolReport>,
}

/// One of the things on an actor that run on a clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize, MapEntities)]
#[reflect(opaque, Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub enum Timed {
    /// An instance of an effect.
    #[non_exhaustive]
    Effect {
        /// The effect.
        id: EffectId,
        /// The entity of the instance, which may be gone.
        #[entities]
        instance: Entity,
    },
    /// A cooldown that was recharging. Its times are until it is full, before any rate.
    #[non_exhaustive]
    Cooldown {
        /// The cooldown.
        id: CooldownId,
    },
    /// The actor's [`Countdown`](crate::timer::Countdown).
    Countdown,
    /// The actor's [`PeriodicSpawner`](crate::timer::PeriodicSpawner).
    Spawner,
    /// A [`DelayedAction`](crate::timer::DelayedAction).
    #[non_exhaustive]
    DelayedAction {
        /// Its entity, which may be gone.
        #[entities]
        action: Entity,
        /// The type path of its event.
        #[serde(deserialize_with = "deserialize_name")]
        event: StaticName,
    },
}

/// What a jump in time did to one thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub enum Outcome {
    /// It has less to go.
    Shortened,
    /// It ran out: an effect ended, a cooldown is full, a countdown finished, an action fired.
    Expired,
    /// It is as it was: permanent, frozen or paused, or no time was applied.
    Unaged,
    /// A looping countdown or a spawner moved on in its period.
    Cycled,
    /// It has `offline: Drop`.
    Dropped,
    /// A follow-up started it, or gave it more time.
    Started,
    /// A level, a rule or a follow-up ended it before its time ran out.
    Removed,
}

/// One line of a report. It prints in English, by id: `potion: 4m left`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize, MapEntities)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct TimeChange {
    /// The thing.
    #[entities]
    pub what: Timed,
    /// What became of it.
    pub outcome: Outcome,
    /// Its remaining time before. `None` if it was permanent, or not there.
    pub before: Option<Duration>,
    /// Its remaining time after. `None` if it is permanent, or over.
    pub after: Option<Duration>,
}

/// What a jump in time did to one pool.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct PoolReport {
    /// The pool.
    pub id: PoolId,
    /// Its value before.
    pub before: f64,
    /// Its value after.
    pub after: f64,
    /// All that came into it, whoever or whatever caused that.
    pub gained: f64,
    /// All that went out of it.
    pub lost: f64,
}

/// What the ticks of one effect with `offline: Run` paid in an absence, over all its instances.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct Payout {
    /// The effect.
    pub id: EffectId,
    /// How many ticks it had.
    pub count: u64,
    /// The sum of their `amount`s. A full pool or a rule can make what moved differ: a [`PoolReport`] has that.
    pub amount: f64,
}

impl fmt::Display for Timed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Effect { id, .. } => id.fmt(f),
            Self::Cooldown { id } => write!(f, "{id} cooldown"),
            Self::Countdown => f.write_str("countdown"),
            Self::Spawner => f.write_str("spawner"),
            Self::DelayedAction { event, .. } => write!(f, "delayed {}", ShortName(event)),
        }
    }
}

impl fmt::Display for TimeChange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let outcome = match self.outcome {
            Outcome::Shortened | Outcome::Cycled => None,
            Outcome::Expired => Some("ran out"),
            Outcome::Unaged
                if self.after.is_none() && matches!(self.what, Timed::Effect { .. }) =>
            {
                Some("permanent")
            }
            Outcome::Unaged => Some("unaged"),
            Outcome::Dropped => Some("dropped"),
            Outcome::Started => Some("started"),
            Outcome::Removed => Some("removed"),
        };
        let left = self.after.map(|left| {
            let rounded_up = Duration::from_secs(left.as_secs_f64().ceil() as u64);
            format!("{} left", humantime::format_duration(rounded_up))
        });
        let words = Vec::from_iter(outcome.into_iter().chain(left.as_deref()));
        write!(f, "{}: {}", self.what, words.join(", "))
    }
}
