//! Converting pools to and from their saved form.

use super::{
    late_gear::SavedGear,
    levels::{Entered, Margin},
    set::Pools,
    state::{Ageing, PoolState},
};
use crate::definition::{Level, PoolId, Side};
use crate::format::{
    v2,
    v3::{self, PoolRecord, PoolRecords},
    world_pools,
};

impl Pools {
    /// They are unbound afterwards.
    pub(crate) fn add_saved(&mut self, records: PoolRecords) {
        self.edit_all(|_| {});
        records
            .0
            .into_iter()
            .for_each(|record| self.adopt(record.into()));
        (self.0.definitions, self.0.ageing) = (None, Ageing::Awaited);
        self.0.unbind();
    }

    /// Replaces what they hold, and keeps the choice of them. `gear` is how many modifiers the actor wore.
    pub(crate) fn restore(&mut self, records: PoolRecords, gear: Option<u32>) {
        *self = Self::new(self.own());
        self.add_saved(records);
        self.0.saved_gear = SavedGear::new(gear);
    }

    pub(crate) fn own(&self) -> impl Iterator<Item = PoolId> {
        self.0
            .states
            .iter()
            .filter(|state| state.is_own)
            .map(|state| state.id)
    }

    /// One that has yet to start is saved too, which tells it from one that a patch adds later. That one
    /// is left out until the actor has been aged, since the save still has the old stamp.
    pub(crate) fn records(&self) -> PoolRecords {
        let current = self.0.states.iter().cloned().map(|mut state| {
            state.pass_to(self.0.now());
            state
        });
        let wanted = current.filter(|state| {
            let is_present = state.is_own || state.definition.is_some();
            state.has_started()
                || state.is_saved
                || is_present && !state.is_newer_than_save(self.0.ageing)
        });
        let mut records = Vec::from_iter(wanted.map(PoolRecord::from));
        records.sort_by_key(|record| record.id);
        v2::PoolRecords(records)
    }
}

impl From<Pools> for world_pools::Pools {
    fn from(live: Pools) -> Self {
        Self {
            own: live.own().collect(),
            pools: live.records().convert(),
        }
    }
}

impl From<world_pools::Pools> for Pools {
    fn from(saved: world_pools::Pools) -> Self {
        let mut pools = Self::new(saved.own);
        pools.add_saved(saved.pools.convert());
        pools
    }
}

impl From<PoolState> for PoolRecord {
    fn from(live: PoolState) -> Self {
        Self {
            id: live.id,
            levels: live.entered_levels().map(to_saved).collect(),
            value: live.value,
            carry: live.carry,
            max: live.committed_max,
            delay: live.delay,
        }
    }
}

impl From<PoolRecord> for PoolState {
    fn from(saved: PoolRecord) -> Self {
        let mut state = Self {
            is_saved: true,
            value: saved.value,
            carry: saved.carry,
            committed_max: saved.max,
            delay: saved.delay,
            ..Self::new(saved.id)
        };
        state.set_levels(None, saved.levels.into_iter().map(to_live).collect());
        state
    }
}

fn to_saved((Level { effect, side, mark }, margin): Entered) -> v3::Level {
    let side = match side {
        Side::AtMost => v2::Side::AtMost,
        Side::AtLeast => v2::Side::AtLeast,
    };
    v3::Level {
        effect,
        side,
        mark,
        has_margin: margin == Margin::Holds,
    }
}

fn to_live(
    v3::Level {
        effect,
        side,
        mark,
        has_margin,
    }: v3::Level,
) -> Entered {
    let side = match side {
        v2::Side::AtMost => Side::AtMost,
        v2::Side::AtLeast => Side::AtLeast,
    };
    (
        Level { effect, side, mark },
        if has_margin {
            Margin::Holds
        } else {
            Margin::None
        },
    )
}
