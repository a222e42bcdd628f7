//! An actor's pools, with their clock.

use std::fmt;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    late_gear::SavedGear,
    line::Line,
    log::PoolLog,
    state::{Ageing, Pace, PoolState},
    status::PoolStatus,
};
use crate::definition::{CheckedDefinitions, PoolId};
use crate::engine::{ById, Slot};
use crate::error::{PoolError, Unavailable};
use crate::event::EventTime;
use crate::format::world_pools;
use crate::time::Clocked;

/// Which pools an actor has, beside those of its [`ActorKind`](crate::actor::ActorKind), and what they hold.
/// Read them here, and change them through [`PoolsMut`](crate::pool::PoolsMut) or commands.
///
/// Regeneration does not trip change detection. A gain, a drain, a new `max` or `regen`, or a jump in
/// time does. Inserting the component again starts its pools over.
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::prelude::*};
/// fn spawn_hero(mut commands: Commands) {
///     commands.spawn((Stats::default(), Pools::new(["health", "mana"])));
/// }
///
/// fn show_health(hero: Single<&Pools>) -> Result {
///     info!("{}", hero.get("health")?.value());
///     Ok(())
/// }
/// ```
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "world_pools::Pools", into = "world_pools::Pools")]
pub struct Pools(pub(crate) Clocked<PoolSet>);

#[derive(Clone, Default)]
pub(crate) struct PoolSet {
    /// Sorted by id, once they are bound.
    pub(in crate::engine) states: ById<PoolState>,
    pub(super) definitions: Option<CheckedDefinitions>,
    /// What the game has yet to be told.
    pub(super) log: PoolLog,
    pub(crate) ageing: Ageing,
    pub(super) saved_gear: SavedGear,
}

impl Pools {
    /// These pools, each at its `start`.
    pub fn new(ids: impl IntoIterator<Item = impl Into<PoolId>>) -> Self {
        let mut ids = Vec::from_iter(ids.into_iter().map(Into::into));
        ids.sort_unstable();
        ids.dedup();
        let mut states = SmallVec::with_capacity(ids.len());
        states.extend(ids.into_iter().map(|id| PoolState {
            is_own: true,
            ..PoolState::new(id)
        }));
        let mut pools = Self::default();
        pools.0.states = states.into();
        pools
    }

    /// One pool, as it is now.
    ///
    /// # Errors
    ///
    /// If the actor lacks the pool, it is not defined, or the definitions have not loaded.
    pub fn get(&self, id: impl Into<PoolId>) -> Result<PoolStatus, PoolError> {
        let id = id.into();
        self.line(id)
            .map(Into::into)
            .ok_or_else(|| self.why_missing(id))
    }

    /// The actor's pools, by id. Empty until the definitions have loaded.
    pub fn iter(&self) -> impl Iterator<Item = (PoolId, PoolStatus)> {
        (self.0.states.iter())
            .filter_map(|state| Some((state.id, state.line(self.0.now())?.into())))
    }

    #[inline]
    pub(super) fn line(&self, id: PoolId) -> Option<Line<'_>> {
        self.0.states.find(id)?.line(self.0.now())
    }

    /// The value of a `pool.` name.
    pub(in crate::engine) fn value(&self, id: PoolId) -> f64 {
        self.line(id).map_or(0.0, |line| line.value.to_f64())
    }

    #[inline]
    pub(in crate::engine) fn is_frozen(&self, id: PoolId) -> bool {
        self.0
            .states
            .find(id)
            .is_some_and(|state| state.pace == Pace::Frozen)
    }

    pub(super) fn why_missing(&self, id: PoolId) -> PoolError {
        match &self.0.definitions {
            None => Unavailable::NotReady.into(),
            Some(all) if all.pool(id).is_none() => all.unknown_pool(id).into(),
            Some(_) => PoolError::LacksPool(id),
        }
    }

    pub(super) fn state_or_new(&mut self, id: PoolId) -> &mut PoolState {
        let slot = self.0.states.slot_or_push(id, || PoolState::new(id));
        &mut self.0.states[slot]
    }

    /// Whether the actor has a pool apart from its kind. It counts from the next binding.
    pub(crate) fn set_own(&mut self, id: PoolId, is_own: bool) {
        if is_own || self.0.states.slot(id).is_some() {
            self.state_or_new(id).is_own = is_own;
        }
    }

    /// Brings one pool up to the present, changes it there, and finds when it is next due. `at` is when
    /// that is, for the event of an end that it has reached meanwhile.
    #[inline]
    pub(super) fn edit<R>(
        &mut self,
        slot: Slot,
        at: EventTime,
        change: impl FnOnce(&mut PoolState, &mut PoolLog) -> R,
    ) -> R {
        let now = self.0.now();
        let PoolSet { states, log, .. } = &mut *self.0;
        let state = &mut states[slot];
        if let Some(end) = state.pass_to(now) {
            log.reached(at, state.id, end, None);
        }
        let result = change(state, log);
        let (due, planned) = (now.after(state.until_due()), now.until(state.due));
        if planned.is_zero() || now.until(due) < planned {
            state.due = due;
            if states.rescheduled.last() != Some(&slot) {
                states.rescheduled.push(slot);
            }
            self.0.wake_by(due);
        }
        result
    }

    pub(super) fn edit_all(&mut self, mut change: impl FnMut(&mut PoolState)) {
        for slot in 0..self.0.states.len() {
            self.edit(slot, EventTime::NOW, |state, _| change(state));
        }
    }
}

impl fmt::Debug for Pools {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let values = self.iter().map(|(id, status)| (id, status.value));
        f.write_str("Pools ")?;
        f.debug_map().entries(values).finish()
    }
}
