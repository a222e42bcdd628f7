//! What the game is told of a return.

use std::{collections::BTreeMap, mem, time::Duration};

use bevy::{ecs::entity::MapEntities, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{
    definition::{EffectId, PoolId, finite, round_finely},
    event::{Payout, PoolReport, TimeChange},
};

/// What an absence did to an actor: sent after each restore, and each suspension.
///
/// The last one stays on the actor as a component, and is not saved.
#[derive(
    Component,
    Message,
    EntityEvent,
    Clone,
    Debug,
    PartialEq,
    Reflect,
    Serialize,
    Deserialize,
    MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct AwayReport {
    /// The actor.
    #[entities]
    pub entity: Entity,
    /// The time away by the wall clock, less what the first frame back plays.
    pub away: Duration,
    /// How much of that it was aged by: less after its cap, or if some had been
    /// [counted before](crate::BuffsPlugin::count_time_once).
    pub applied: Duration,
    /// Whether its cap cut the absence short.
    pub capped: bool,
    /// Whether the clock now reads earlier than the stamp. That ages nothing.
    pub clock_went_back: bool,
    /// What became of each thing that was running.
    #[entities]
    pub changes: Vec<TimeChange>,
    /// Each of its pools, with what it gained and lost, whoever caused that.
    pub pools: Vec<PoolReport>,
    /// What the ticks of each of its effects with `offline: Run` were worth.
    pub payouts: Vec<Payout>,
    /// Whether the absence sent the game something that it must not be sent twice.
    pub(crate) paid_out: bool,
}

/// What an absence did to all actors together, for a "welcome back" panel. It comes after the last
/// [`AwayReport`] of those that have returned together.
#[derive(Message, Event, Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct ReturnReport {
    /// How many actors were away.
    pub actors: usize,
    /// The shortest of their times away, which is the player's.
    pub away: Duration,
    /// The longest time that one of them was aged by.
    pub applied: Duration,
    /// Whether a cap cut the absence short for any of them.
    pub capped: bool,
    /// Each pool, summed over those actors and any others that their absence reached.
    pub pools: Vec<PoolReport>,
    /// What each effect with `offline: Run` paid, summed in the same way.
    pub payouts: Vec<Payout>,
}

/// A [`ReturnReport`] that is being gathered.
#[derive(Default)]
pub(super) struct Totals {
    report: Option<ReturnReport>,
    pools: BTreeMap<PoolId, PoolReport>,
    payouts: BTreeMap<EffectId, Payout>,
}

impl Totals {
    pub(super) fn add_actor(&mut self, own: &AwayReport) {
        let all = self.report.get_or_insert_with(|| ReturnReport {
            away: own.away,
            ..default()
        });
        all.actors += 1;
        (all.away, all.applied, all.capped) = (
            all.away.min(own.away),
            all.applied.max(own.applied),
            all.capped | own.capped,
        );
    }

    pub(super) fn add_amounts(&mut self, pools: &[PoolReport], payouts: &[Payout]) {
        let add = |sum: &mut f64, more: f64| *sum = finite(*sum + more);
        for own in pools {
            self.pools
                .entry(own.id)
                .and_modify(|sum| {
                    add(&mut sum.before, own.before);
                    add(&mut sum.after, own.after);
                    add(&mut sum.gained, own.gained);
                    add(&mut sum.lost, own.lost);
                })
                .or_insert(*own);
        }
        for own in payouts {
            self.payouts
                .entry(own.id)
                .and_modify(|sum| {
                    sum.count = sum.count.saturating_add(own.count);
                    add(&mut sum.amount, own.amount);
                })
                .or_insert(*own);
        }
    }

    pub(super) fn take(&mut self) -> Option<ReturnReport> {
        let Self {
            report,
            pools,
            payouts,
        } = mem::take(self);
        let pools = pools.into_values().map(|sum| {
            let [before, after, gained, lost] =
                [sum.before, sum.after, sum.gained, sum.lost].map(round_finely);
            PoolReport {
                id: sum.id,
                before,
                after,
                gained,
                lost,
            }
        });
        let payouts = payouts.into_values().map(|sum| Payout {
            amount: round_finely(sum.amount),
            ..sum
        });
        Some(ReturnReport {
            pools: pools.collect(),
            payouts: payouts.collect(),
            ..report?
        })
    }
}

/// An entity with [`OfflineDecay`](crate::offline::OfflineDecay), and so any with a
/// [`SaveKey`](crate::save::SaveKey), has been restored and aged, or found to be new.
///
/// It comes again after each later restore.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct ActorReady {
    /// The actor.
    #[entities]
    pub entity: Entity,
    /// Whether it came from a save, or is a clone. If not, this is the time for its starting effects.
    pub restored: bool,
}
