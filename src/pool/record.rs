//! Converting pools to and from their saved form.

use bevy::prelude::*;

use super::{Ageing, Pools, late_gear::SavedGear, state::PoolState};
use crate::{
    definition::{Level, PoolId, Side},
    format::v2::{self, PoolRecord, PoolRecords},
};

/// Saved pools on an actor without `Pools`. They go into later snapshots, or into its `Pools` when it
/// gets that.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(super) struct CarriedPools(PoolRecords);

impl CarriedPools {
    pub(super) fn hand_over(world: &mut World, actor: Entity) {
        if let Ok(mut actor) = world.get_entity_mut(actor)
            && actor.contains::<Self>()
            && actor.contains::<Pools>()
            && let Some(Self(records)) = actor.take()
            && let Some(mut pools) = actor.get_mut::<Pools>()
        {
            pools.add_saved(records);
        }
    }
}

impl Pools {
    /// They are unbound afterwards.
    fn add_saved(&mut self, records: PoolRecords) {
        self.edit(|pools| {
            records.0.into_iter().for_each(|it| pools.adopt(it.into()));
            (pools.set.definitions, pools.set.ageing) = (None, Ageing::Awaited);
        });
    }

    fn own(&self) -> impl Iterator<Item = PoolId> {
        self.set
            .states
            .iter()
            .filter(|it| it.is_own)
            .map(|it| it.id)
    }

    /// One that has yet to start is saved too, which tells it from one that a patch adds later. That one
    /// is left out until the actor has been aged, since the save still has the old stamp.
    fn into_records(self) -> PoolRecords {
        let ageing = self.set.ageing;
        let is_wanted = |it: &PoolState| {
            let is_present = it.is_own || it.definition.is_some();
            it.has_started() || it.is_saved || is_present && !it.is_newer_than_save(ageing)
        };
        PoolRecords(
            self.set
                .states
                .into_iter()
                .filter(is_wanted)
                .map(Into::into)
                .collect(),
        )
    }
}

pub(crate) fn capture_pools(actor: EntityRef) -> PoolRecords {
    match actor.get::<Pools>() {
        Some(pools) => pools.clone().into_records(),
        None => (actor.get().map(|CarriedPools(records)| records.clone())).unwrap_or_default(),
    }
}

pub(crate) fn has_started_pools(actor: EntityRef) -> bool {
    capture_pools(actor)
        .0
        .into_iter()
        .any(|it| PoolState::from(it).has_started())
}

/// Replaces what the pools hold, and keeps the choice of them. The actor must then be rebuilt.
pub(crate) fn restore_pools(actor: &mut EntityWorldMut, records: &PoolRecords, gear: Option<u32>) {
    if let Some(mut pools) = actor.get_mut::<Pools>() {
        *pools = Pools::new(pools.own());
        pools.add_saved(records.clone());
        pools.set.saved_gear = SavedGear::new(gear);
    } else if !records.0.is_empty() {
        actor.insert(CarriedPools(records.clone()));
    } else if actor.contains::<CarriedPools>() {
        actor.remove::<CarriedPools>();
    }
}

impl From<Pools> for v2::Pools {
    fn from(live: Pools) -> Self {
        Self {
            own: live.own().collect(),
            pools: live.clone().into_records(),
        }
    }
}

impl From<v2::Pools> for Pools {
    fn from(saved: v2::Pools) -> Self {
        let mut pools = Self::new(saved.own);
        pools.add_saved(saved.pools);
        pools
    }
}

impl From<PoolState> for PoolRecord {
    fn from(live: PoolState) -> Self {
        let level = |Level {
                         effect,
                         side,
                         fraction,
                     }| {
            let side = match side {
                Side::AtMost => v2::Side::AtMost,
                Side::AtLeast => v2::Side::AtLeast,
            };
            v2::Level {
                effect,
                side,
                fraction,
            }
        };
        Self {
            id: live.id,
            value: live.value,
            carry: live.carry,
            max: live.committed_max,
            delay: live.delay,
            levels: live.entered.into_iter().map(level).collect(),
        }
    }
}

impl From<PoolRecord> for PoolState {
    fn from(saved: PoolRecord) -> Self {
        let level = |v2::Level {
                         effect,
                         side,
                         fraction,
                     }| {
            let side = match side {
                v2::Side::AtMost => Side::AtMost,
                v2::Side::AtLeast => Side::AtLeast,
            };
            Level {
                effect,
                side,
                fraction,
            }
        };
        let mut state = Self {
            is_saved: true,
            value: saved.value,
            carry: saved.carry,
            committed_max: saved.max,
            delay: saved.delay,
            entered: saved.levels.into_iter().map(level).collect(),
            ..Self::new(saved.id)
        };
        state.find_nearest_levels();
        state
    }
}
