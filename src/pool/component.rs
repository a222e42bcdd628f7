use std::fmt;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    PoolError, PoolStatus,
    bind::bind_on_insert,
    late_gear::SavedGear,
    log::PoolLog,
    state::{Ageing, PoolState},
};
use crate::{
    actor::{EventTime, SpawnOrder, Unavailable},
    definition::{CheckedDefinitions, EffectId, Id, PoolId},
    format::v2,
    time::{DueTimer, Span, TimerLength},
};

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
#[derive(Component, Default, Reflect, Serialize, Deserialize)]
#[component(on_insert = bind_on_insert, on_discard = drop_levels)]
#[reflect(opaque, Component, Clone, Debug, Default, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[serde(from = "v2::Pools", into = "v2::Pools")]
#[require(SpawnOrder)]
pub struct Pools {
    /// It is due by the next level or end, and until the pools have been bound.
    pub(super) timer: DueTimer,
    /// Boxed, so that the frame's pass over every actor reads 16 bytes of each.
    pub(super) set: Box<PoolSet>,
}

#[derive(Default)]
pub(super) struct PoolSet {
    timer_length: TimerLength,
    /// Sorted by id. They do not include the pending time of `timer`.
    pub(super) states: SmallVec<[PoolState; 1]>,
    pub(super) definitions: Option<CheckedDefinitions>,
    /// What the game has yet to be told.
    pub(super) log: PoolLog,
    /// Set in a value that the game may assign to any actor, until it has been bound to that one.
    pub(super) is_copy: bool,
    pub(super) ageing: Ageing,
    pub(super) saved_gear: SavedGear,
}

/// The actor's `Pools` were removed or replaced while they were in the levels of these effects.
#[derive(EntityEvent)]
pub(crate) struct LevelsDropped {
    pub(crate) entity: Entity,
    pub(crate) effects: Vec<EffectId>,
}

impl Pools {
    /// These pools, each at its `start`.
    pub fn new(ids: impl IntoIterator<Item = impl Into<PoolId>>) -> Self {
        let mut pools = Self::default();
        let mut ids = Vec::from_iter(ids.into_iter().map(Into::into));
        ids.sort_unstable();
        pools.set.states.reserve_exact(ids.len());
        ids.into_iter().for_each(|id| pools.add_own(id));
        pools
    }

    /// One pool, as it is now.
    ///
    /// # Errors
    ///
    /// If the actor lacks the pool, it is not defined, or the definitions have not loaded.
    pub fn get(&self, id: impl Into<PoolId>) -> Result<PoolStatus, PoolError> {
        let id = id.into();
        self.status(id).ok_or_else(|| self.why_missing(id))
    }

    /// The actor's pools, by id. Empty until the definitions have loaded.
    pub fn iter(&self) -> impl Iterator<Item = (PoolId, PoolStatus)> {
        (self.set.states.iter()).filter_map(|state| Some((state.id, self.status_of(state)?)))
    }

    #[inline(always)]
    pub(crate) fn status(&self, id: PoolId) -> Option<PoolStatus> {
        self.status_of(self.state(id)?)
    }

    /// The value of a `pool.` name.
    pub(crate) fn value(&self, id: PoolId) -> f64 {
        self.status(id).map_or(0.0, |status| status.value())
    }

    #[inline(always)]
    pub(super) fn status_of(&self, state: &PoolState) -> Option<PoolStatus> {
        let mut status = state.status()?;
        status.pass(self.pending_time());
        Some(status)
    }

    pub(super) fn why_missing(&self, id: PoolId) -> PoolError {
        match &self.set.definitions {
            None => Unavailable::NotReady.into(),
            Some(all) if all.pool(id).is_none() => all.unknown_pool(id).into(),
            Some(_) => PoolError::LacksPool(id),
        }
    }

    #[inline]
    pub(super) fn position(&self, id: PoolId) -> Option<usize> {
        /// Up to this many, comparing addresses is faster than ordering names.
        const FEW: usize = 16;
        match &self.set.states[..] {
            few if few.len() <= FEW => few.iter().position(|state| state.id.is(id)),
            many => many.binary_search_by_key(&id, |state| state.id).ok(),
        }
    }

    #[inline]
    pub(super) fn state(&self, id: PoolId) -> Option<&PoolState> {
        self.set.states.get(self.position(id)?)
    }

    pub(super) fn state_mut(&mut self, id: PoolId) -> Option<&mut PoolState> {
        let at = self.position(id)?;
        self.set.states.get_mut(at)
    }

    pub(super) fn state_or_new(&mut self, id: PoolId) -> &mut PoolState {
        let at = self
            .set
            .states
            .binary_search_by_key(&id, |it| it.id)
            .unwrap_or_else(|at| {
                self.set.states.reserve_exact(1);
                self.set.states.insert(at, PoolState::new(id));
                at
            });
        &mut self.set.states[at]
    }

    /// It counts from the next binding.
    pub(crate) fn add_own(&mut self, id: PoolId) {
        self.state_or_new(id).is_own = true;
    }

    /// It counts from the next binding.
    pub(crate) fn remove_own(&mut self, id: PoolId) {
        self.state_mut(id)
            .into_iter()
            .for_each(|it| it.is_own = false);
    }

    pub(crate) fn set_ageing(actor: &mut EntityWorldMut, ageing: Ageing) {
        if let Some(mut pools) = actor.get_mut::<Self>() {
            pools.bypass_change_detection().set.ageing = ageing;
        }
    }

    /// Whether a level may be due to be crossed.
    pub(crate) fn is_due(&self) -> bool {
        self.timer.is_due()
    }

    pub(crate) fn is_bound(&self) -> bool {
        self.set.definitions.is_some() && !self.set.is_copy
    }

    #[inline]
    pub(super) fn pending_time(&self) -> Span {
        self.timer.elapsed(self.set.timer_length)
    }

    /// Applies the pending time and `span`, up to the instant `at`. The timer is then due until it
    /// is rescheduled.
    pub(super) fn pass(&mut self, span: Span, at: EventTime) {
        let span = self.pending_time() + span;
        (self.timer, self.set.timer_length) = default();
        for state in self.set.states.iter_mut().filter(|_| !span.is_zero()) {
            if let Some(end) = state.pass(span) {
                self.set.log.reached(at, state.id, end, None);
            }
        }
    }

    /// Applies the pending time, and then edits the pools.
    pub(super) fn edit<R>(&mut self, change: impl FnOnce(&mut Self) -> R) -> R {
        self.pass(Span::ZERO, EventTime::NOW);
        let result = change(self);
        self.reschedule();
        result
    }

    /// As [`edit`](Self::edit), for one pool. Only the first edit of an instant visits the others.
    #[inline]
    pub(super) fn edit_one<R>(
        &mut self,
        at: usize,
        change: impl FnOnce(&mut PoolState, &mut PoolLog) -> R,
    ) -> R {
        if !self.pending_time().is_zero() {
            return self.edit(|Self { set, .. }| change(&mut set.states[at], &mut set.log));
        }
        let PoolSet {
            states,
            log,
            timer_length,
            ..
        } = &mut *self.set;
        let result = change(&mut states[at], log);
        self.timer.shorten_to(timer_length, states[at].until_due());
        result
    }

    pub(super) fn reschedule(&mut self) {
        debug_assert!(self.pending_time().is_zero());
        let soonest = self
            .set
            .states
            .iter_mut()
            .filter_map(PoolState::until_due)
            .min();
        (self.timer, self.set.timer_length) = DueTimer::start(if self.is_bound() {
            soonest
        } else {
            Some(Span::ZERO)
        });
    }
}

fn drop_levels(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let effects = Vec::from_iter(world.get(entity).into_iter().flat_map(Pools::level_effects));
    if !effects.is_empty() {
        world.commands().trigger(LevelsDropped { entity, effects });
    }
}

/// A clone is due at once, which makes the next frame bind it to the actor that has it.
impl Clone for Pools {
    fn clone(&self) -> Self {
        let mut states = self.set.states.clone();
        if !self.pending_time().is_zero() {
            states
                .iter_mut()
                .for_each(|it| _ = it.pass(self.pending_time()));
        }
        let set = PoolSet {
            states,
            definitions: self.set.definitions.clone(),
            is_copy: true,
            ageing: self.set.ageing,
            ..default()
        };
        Self {
            timer: default(),
            set: Box::new(set),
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
