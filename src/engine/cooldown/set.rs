//! An actor's recharges, with their clock.

use std::fmt;

use bevy::ecs::entity::Entity;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    recharge::{Recharge, Timing},
    resets::ResetClock,
};
use crate::definition::{CheckedDefinitions, CooldownDefinition, CooldownId};
use crate::engine::{ById, Inputs, Slot, TimerState, stat::Stats};
use crate::error::{CooldownError, Unavailable};
use crate::event::{CooldownReady, Timed};
use crate::format::v1;
use crate::time::{Clocked, Cycle, Rate};

/// Gives an actor every cooldown that is defined. Use them through
/// [`CooldownsMut`](crate::cooldown::CooldownsMut).
///
/// Only those that it has used take memory. Counting down does not trip change detection; spending or
/// regaining a charge, a new rate or a jump in time does.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "v1::Recharges", into = "v1::Recharges")]
pub struct Cooldowns(pub(crate) Clocked<CooldownSet>);

#[derive(Clone, Default)]
pub(crate) struct CooldownSet {
    pub(in crate::engine) recharges: ById<Recharge>,
    pub(super) definitions: Option<CheckedDefinitions>,
    /// Present if some cooldown has `resets`, once the wall clock is known.
    pub(super) reset_clock: Option<Box<ResetClock>>,
}

impl Cooldowns {
    /// Those that are not full, by id, as they are now.
    pub(super) fn running(&self) -> Vec<Recharge> {
        let mut all = Vec::from_iter(self.0.recharges.iter().filter(|own| own.spent > 0).cloned());
        all.iter_mut()
            .for_each(|recharge| _ = recharge.pass_to(self.0.now()));
        all.sort_by_key(|recharge| recharge.id);
        all
    }

    pub(crate) fn is_running(&self) -> bool {
        self.0.recharges.iter().any(|recharge| recharge.spent > 0)
    }

    #[inline]
    pub(super) fn recharge(&self, id: CooldownId) -> Option<&Recharge> {
        self.0
            .recharges
            .find(id)
            .filter(|recharge| recharge.spent > 0)
    }

    #[inline]
    pub(super) fn look_up(&self, id: CooldownId) -> Result<&CooldownDefinition, CooldownError> {
        let all = self.0.definitions.as_ref().ok_or(Unavailable::NotReady)?;
        all.cooldown(id)
            .ok_or_else(|| all.unknown_cooldown(id).into())
    }

    pub(super) fn definition(&self, id: CooldownId) -> Option<&CooldownDefinition> {
        self.0.definitions.as_ref()?.cooldown(id)
    }

    /// Brings one recharge up to the present, changes it there, and finds when it is next due.
    #[inline]
    pub(super) fn edit<R>(&mut self, slot: Slot, change: impl FnOnce(&mut Recharge) -> R) -> R {
        let now = self.0.now();
        let recharge = &mut self.0.recharges[slot];
        recharge.pass_to(now);
        let result = change(recharge);
        let (due, planned) = (now.after(recharge.until_due()), now.until(recharge.due));
        if planned.is_zero() || now.until(due) < planned {
            recharge.due = due;
            self.0.recharges.rescheduled.push(slot);
            self.0.wake_by(due);
        }
        result
    }

    /// A recharge as it is now. One that waits for a reset runs with the wall clock, if that is known.
    #[inline]
    pub(super) fn cycle_now(&self, recharge: &Recharge) -> Cycle {
        match recharge.timing {
            Timing::AtReset if self.0.reset_clock.is_some() => {
                Cycle::new(recharge.cycle.left, Rate::ONE)
            }
            Timing::Runs => recharge.cycle.after(self.0.now().since(recharge.as_of)),
            _ => recharge.cycle,
        }
    }

    /// The event for `count` regained charges, if the cooldown is defined.
    pub(crate) fn ready(
        &self,
        entity: Entity,
        (id, count): (CooldownId, u32),
        stats: Option<&Stats>,
    ) -> Option<CooldownReady> {
        let most = Inputs::of_stats(stats).max_charges(self.definition(id)?);
        let charges = most.saturating_sub(self.recharge(id).map_or(0, |own| own.spent));
        Some(CooldownReady {
            entity,
            id,
            count,
            charges,
        })
    }

    /// For the report of a jump. Each time is until the cooldown is full, before any rate.
    pub(in crate::engine) fn timers(&self) -> impl Iterator<Item = TimerState> {
        self.running().into_iter().map(
            |Recharge {
                 id,
                 spent,
                 total,
                 cycle,
                 timing,
                 ..
             }| {
                let later = if timing == Timing::AtReset {
                    0
                } else {
                    spent - 1
                };
                let offline = self
                    .definition(id)
                    .map(|own| own.offline)
                    .unwrap_or_default();
                let left = Some((cycle.left + total * later).into());
                TimerState {
                    count: spent,
                    ..TimerState::new(Timed::Cooldown { id }, left, offline)
                }
            },
        )
    }
}

impl From<v1::Recharges> for Cooldowns {
    fn from(saved: v1::Recharges) -> Self {
        let mut cooldowns = Self::default();
        cooldowns.0.recharges = SmallVec::from_iter(saved.0.into_iter().map(Recharge::from)).into();
        cooldowns
    }
}

impl From<Cooldowns> for v1::Recharges {
    fn from(cooldowns: Cooldowns) -> Self {
        Self(cooldowns.running().into_iter().map(Into::into).collect())
    }
}

impl fmt::Debug for Cooldowns {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Cooldowns").field(&self.running()).finish()
    }
}
