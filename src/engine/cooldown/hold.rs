//! Cooldowns that the game holds down, as a player holds a button.
//!
//! Such an actor is walked in every frame. At each instant, once all else has settled, it uses what it
//! can. It has a breakpoint where regeneration will bring a cost. Whatever else can end a refusal wakes it.

use std::mem;

use bevy::ecs::entity::{Entity, EntityMapper};
use smallvec::SmallVec;

use super::spend::Use;
use crate::definition::{CooldownId, PoolId};
use crate::engine::{Consequence, Reach, Stop, Walk};
use crate::error::CooldownError;
use crate::event::{HeldCooldownUsed, WorkCause};
use crate::time::Span;

/// In the order in which they were pressed. Like any input, it is not saved.
#[derive(Clone, Default)]
pub(crate) struct Holds(SmallVec<[Use; 1]>, pub(crate) Option<SingleUse>);

/// A hold that ends with its first use, and has no event: a client's request that has come a little early.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SingleUse {
    Awaited(CooldownId),
    Made,
}

impl Holds {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Use> {
        self.0.iter().copied()
    }

    pub(in crate::engine) fn map_entities(&mut self, mapper: &mut impl EntityMapper) {
        self.0
            .iter_mut()
            .flat_map(|held| &mut held.target)
            .for_each(|target| *target = mapper.get_mapped(*target));
    }

    pub(crate) fn targets(&self) -> impl Iterator<Item = Entity> {
        self.0.iter().filter_map(|held| held.target)
    }
}

impl Walk<'_> {
    /// Holding one again changes only its target.
    pub(in crate::engine) fn hold(&mut self, held: Use) -> Result<(), CooldownError> {
        let both = self.actor.cooldowns.as_ref().zip(self.actor.holds.as_mut());
        let (cooldowns, Holds(holds, single)) = both.ok_or(CooldownError::NoCooldowns)?;
        cooldowns.look_up(held.id)?;
        single.take_if(|single| *single == SingleUse::Awaited(held.id));
        match holds.iter_mut().find(|known| known.id == held.id) {
            Some(known) => *known = held,
            None => holds.push(held),
        }
        self.step.uses_holds = true;
        Ok(())
    }

    pub(in crate::engine) fn release(&mut self, id: CooldownId) {
        self.actor
            .holds
            .iter_mut()
            .for_each(|holds| holds.0.retain(|held| held.id != id));
    }

    fn holds(&self) -> SmallVec<[Use; 1]> {
        let holds = self
            .actor
            .holds
            .as_ref()
            .filter(|_| self.step.uses_holds && !self.step.work.is_stopped);
        holds.map(|holds| holds.0.clone()).unwrap_or_default()
    }

    /// Something has happened to the actor that may let it, or one that pays from its pools, use a hold.
    #[inline]
    pub(in crate::engine) fn wake_holds(&mut self) {
        if self.step.uses_holds && !mem::replace(&mut self.step.is_hold_planned, true) {
            self.plan(Some(Span::ZERO), Stop::Hold, 0);
        }
        if !self.lists.waiting_holders.is_empty() {
            self.wake_waiting_holders();
        }
    }

    fn wake_waiting_holders(&mut self) {
        for holder in mem::take(&mut self.lists.waiting_holders) {
            self.on(holder, Self::wake_holds);
        }
    }

    /// Uses the first one that can be used.
    pub(in crate::engine) fn use_held(&mut self) {
        self.step.is_hold_planned = false;
        for held @ Use { id, target } in self.holds() {
            match self.price_use(&[id], target) {
                // Or it would be used early whenever a frame ends in those microseconds.
                Ok(purchase) if let Some((pool, wait)) = purchase.price.dust => {
                    self.await_cost(pool, Some(wait))
                }
                // It takes no time, and would do the same in every frame.
                Ok(_) if !self.count_work(WorkCause::Hold(id)) => return self.release(id),
                Ok(purchase) => {
                    let paid = purchase.paid(|_| true, &Default::default(), self.definitions);
                    self.buy(purchase);
                    self.tell_held_use(held);
                    self.queue(Consequence::Used(held, paid));
                    return self.wake_holds();
                }
                Err(CooldownError::Insufficient { wait, pool, .. }) => {
                    self.await_cost(pool, wait.map(Span::from))
                }
                Err(CooldownError::ConditionFalse(_)) => {
                    let other = target.map_or(Reach::Nowhere, |target| self.reach(target));
                    self.await_change_to(other);
                }
                Err(_) => {}
            }
        }
    }

    fn tell_held_use(&mut self, Use { id, target }: Use) {
        match &mut self.actor.holds {
            Some(Holds(_, Some(single))) if *single == SingleUse::Awaited(id) => {
                *single = SingleUse::Made;
                self.release(id);
            }
            _ => self.tell(HeldCooldownUsed {
                entity: self.actor.id,
                id,
                target,
                late: self.step.before_end.into(),
            }),
        }
    }

    fn await_cost(&mut self, pool: PoolId, wait: Option<Span>) {
        self.plan(wait.filter(|wait| !wait.is_zero()), Stop::Hold, 0);
        let payer = self.reach_link(self.definitions.address(pool).link);
        self.await_change_to(payer);
    }

    fn await_change_to(&mut self, other: Reach) {
        let holder = self.member;
        if let Reach::Here(other) = other
            && other != holder
        {
            self.on(other, |walk| walk.lists.waiting_holders.push(holder));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::Operation;
    use crate::engine::cooldown::Use;
    use crate::engine::rig::{at_any_rate, time};
    use crate::event::HeldCooldownUsed;

    #[test]
    fn a_held_cooldown_is_used_at_each_instant_at_which_it_can_be_until_it_is_released() {
        const BOW: &str = r#"(
            pools: {"arrows": (max: 3, regen: 1, per: 2)},
            cooldowns: {"shoot": (duration: 0.5, cost: {"arrows": 1})},
        )"#;
        at_any_rate(BOW, |rig| {
            let id = "shoot".into();
            rig.perform("hero", Operation::Hold(Use { id, target: None }))
                .unwrap();
            rig.play("4.25");
            assert_eq!(rig.take::<HeldCooldownUsed>().len(), 5);
            assert_eq!(
                (rig.charges("hero", "shoot"), rig.pool("hero", "arrows")),
                ((0, time("0.25")), 0.125)
            );
            rig.perform("hero", Operation::Release(id)).unwrap();
            rig.play("9");
            assert_eq!(rig.take::<HeldCooldownUsed>(), []);
        });
    }
}
