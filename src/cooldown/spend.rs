//! Spending and giving back an actor's charges.

use std::time::Duration;

use bevy::{ecs::query::QueryData, prelude::*};
use smallvec::SmallVec;

use super::{
    CooldownError, CooldownReady, Cooldowns,
    inputs::{Inputs, SeenEffect, rate},
    recharge::Recharge,
};
use crate::{
    actor::{EventTime, Unavailable},
    definition::{CooldownDefinition, CooldownId, Direction, Readers},
    pool::{Movement, PoolCause, Pools},
    stat::Stats,
    step::Use,
    time::{Cycle, Span},
};

#[derive(Clone, Copy)]
pub(crate) enum CooldownOperation {
    /// With its target.
    Use(Option<Entity>),
    Start,
    Reset,
    Shorten(Duration),
}

/// What an operation leaves to its caller.
pub(crate) enum LeftToDo {
    /// Announcing charges that came back.
    Ready(CooldownReady),
    /// Carrying out a `do`, and the rules that wait for the use.
    Used(Use),
}

/// A charge that is about to be spent.
pub(super) struct Charge {
    /// The recharge that it starts, if none is running.
    recharge: Recharge,
    /// How many charges its cooldown has.
    most: u32,
}

/// All that using a cooldown reads and changes.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct CooldownUser {
    pub(super) cooldowns: &'static mut Cooldowns,
    pub(super) stats: Option<&'static Stats>,
    pub(super) pools: Option<&'static mut Pools>,
}

impl CooldownUserItem<'_, '_> {
    /// The one way in which a cooldown is changed. It trips change detection unless it is refused.
    #[inline]
    pub(crate) fn operate(
        &mut self,
        actor: Entity,
        id: CooldownId,
        operation: CooldownOperation,
        effects: &[SeenEffect],
    ) -> Result<Option<LeftToDo>, CooldownError> {
        self.follow_stats();
        let quiet = self.cooldowns.bypass_change_detection();
        let inputs = Inputs {
            stats: self.stats,
            effects,
            pools: self.pools.as_deref(),
        };
        let left = match operation {
            CooldownOperation::Use(target) => {
                (self.use_together(&[id], EventTime::NOW, effects)?)
                    .then_some(LeftToDo::Used(Use { id, target }))
            }
            CooldownOperation::Start => quiet.start(id, inputs).map(|()| None)?,
            CooldownOperation::Reset => {
                quiet.shorten(actor, id, None, inputs)?.map(LeftToDo::Ready)
            }
            CooldownOperation::Shorten(by) => quiet
                .shorten(actor, id, Some(by.into()), inputs)?
                .map(LeftToDo::Ready),
        };
        self.cooldowns.set_changed();
        Ok(left)
    }

    /// Reads the rates and the pools again, if the stats have changed since they were last settled.
    #[inline]
    pub(super) fn follow_stats(&mut self) {
        let (quiet, stats) = (self.cooldowns.bypass_change_detection(), self.stats);
        let may_be_stale = quiet.timer.is_due()
            || stats.map_or(quiet.state.has_read_stats, |it| {
                it.has_changed_for(Readers::RECHARGE_RATES)
            });
        if may_be_stale && quiet.update_rates(stats) {
            self.cooldowns.set_changed();
        }
        (self.pools.iter_mut()).for_each(|it| Pools::follow_if_stale(it.reborrow(), stats));
    }

    pub(super) fn inputs<'a>(&'a self, effects: &'a [SeenEffect]) -> Inputs<'a> {
        Inputs {
            stats: self.stats,
            effects,
            pools: self.pools.as_deref(),
        }
    }

    /// Spends their charges and pays their costs, all or nothing. The costs go by the first. Returns
    /// whether that one has a `do`, or a rule waits for it.
    #[inline]
    pub(super) fn use_together(
        &mut self,
        ids: &[CooldownId],
        at: EventTime,
        effects: &[SeenEffect],
    ) -> Result<bool, CooldownError> {
        let inputs = Inputs {
            stats: self.stats,
            effects,
            pools: self.pools.as_deref(),
        };
        let spent = self.cooldowns.spent_by(ids)?;
        let costs = self.cooldowns.check_all(&spent, inputs)?;
        let has_consequences = spent.first().is_some_and(|it| it.has_consequences);
        let mut charges = SmallVec::<[_; 2]>::new();
        for definition in spent {
            charges.push(self.cooldowns.charge_of(definition, inputs));
        }
        for charge in charges {
            self.cooldowns.spend(charge, inputs);
        }
        if let Some(pools) = &mut self.pools {
            for (pool, amount) in costs {
                let (direction, cause) = (Direction::Down, PoolCause::Cost(ids[0]));
                pools.apply(Movement {
                    pool,
                    direction,
                    amount,
                    source: None,
                    cause,
                    at,
                });
            }
        }
        Ok(has_consequences)
    }

    /// Whether a cost has been paid that the game has yet to hear of.
    pub(crate) fn has_paid(&self) -> bool {
        self.pools
            .as_deref()
            .is_some_and(Pools::has_unannounced_events)
    }
}

impl Cooldowns {
    pub(super) fn recharge(&self, id: CooldownId) -> Option<&Recharge> {
        Some(&self.state.running[self.state.running.position(id)?])
    }

    pub(super) fn look_up(&self, id: CooldownId) -> Result<&CooldownDefinition, CooldownError> {
        let all = self
            .state
            .definitions
            .as_ref()
            .ok_or(Unavailable::NotReady)?;
        (all.cooldown(id)).ok_or_else(|| all.unknown_cooldown(id).into())
    }

    /// The charge that a use of this cooldown would spend now.
    #[inline]
    pub(super) fn charge_of(&self, definition: &CooldownDefinition, inputs: Inputs) -> Charge {
        let (total, cycle) = match definition.schedule {
            Some(schedule) => (
                schedule.period().into(),
                self.until_reset(definition.id(), schedule),
            ),
            None => {
                let total = inputs.duration(definition);
                (total, Cycle::new(total, rate(definition, inputs.stats)))
            }
        };
        Charge {
            recharge: Recharge {
                id: definition.id(),
                spent: 1,
                total,
                cycle,
            },
            most: inputs.max_charges(definition),
        }
    }

    /// Spends a charge, or with none left starts the recharge over.
    #[inline]
    fn spend(
        &mut self,
        Charge {
            recharge: new,
            most,
        }: Charge,
        inputs: Inputs,
    ) {
        self.state.has_read_stats |= inputs.stats.is_some();
        self.edit_one(new.id, |recharge| {
            if (1..most).contains(&recharge.spent) {
                recharge.spent += 1;
            } else if !new.total.is_zero() {
                *recharge = Recharge {
                    spent: recharge.spent.max(1),
                    ..new
                };
            }
        });
    }

    fn start(&mut self, id: CooldownId, inputs: Inputs) -> Result<(), CooldownError> {
        self.spend(self.charge_of(self.look_up(id)?, inputs), inputs);
        Ok(())
    }

    /// Takes time off before the rate, or with `None` all of it.
    pub(super) fn shorten(
        &mut self,
        entity: Entity,
        id: CooldownId,
        by: Option<Span>,
        inputs: Inputs,
    ) -> Result<Option<CooldownReady>, CooldownError> {
        let definition = self.look_up(id)?;
        let charges = inputs.max_charges(definition);
        if by.is_some() && definition.schedule.is_some() {
            return Ok(None);
        }
        let next = inputs.duration(definition);
        Ok(self.edit_one(id, |recharge| {
            let laps = by.map_or(u64::MAX, |by| recharge.cycle.skip(by.wide(), next));
            let count = recharge.regain(laps, next);
            (count > 0).then(|| CooldownReady {
                entity,
                id,
                count,
                charges: charges.saturating_sub(recharge.spent),
            })
        }))
    }
}
