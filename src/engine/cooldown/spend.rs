//! Spending and giving back an actor's charges.

use std::time::Duration;

use bevy::ecs::entity::Entity;
use smallvec::SmallVec;

use super::{
    recharge::{Recharge, Timing},
    set::Cooldowns,
};
use crate::definition::{CooldownDefinition, CooldownId, Direction};
use crate::engine::{
    Actor, Consequence, Inputs, Walk,
    effect::Instances,
    pool::{Movement, Pools},
    stat::Stats,
};
use crate::error::CooldownError;
use crate::event::{EventTime, Phase, PoolCause};
use crate::time::{Cycle, Offline, Span, TimeMode};

#[derive(Clone, Copy, Debug)]
pub(crate) enum CooldownOperation {
    /// With its target.
    Use(Option<Entity>),
    Start,
    Reset,
    Shorten(Duration),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Use {
    pub(crate) id: CooldownId,
    pub(crate) target: Option<Entity>,
}

/// What an operation on a cooldown leaves to a walk.
#[derive(Clone, Copy)]
pub(crate) enum LeftToDo {
    /// Telling of charges that have come back.
    Regained(CooldownId, u32),
    /// Carrying out a `do`, and the rules that wait for the use.
    Used(Use),
}

/// A charge that is about to be spent.
struct Charge {
    /// The recharge that it starts, if none is running.
    recharge: Recharge,
    /// How many charges its cooldown has.
    most: u32,
}

/// All that using a cooldown reads and changes. A system can have that, where it cannot have a walk.
pub(crate) struct CooldownUser<'a> {
    pub(crate) cooldowns: &'a mut Cooldowns,
    pub(crate) pools: Option<&'a mut Pools>,
    pub(crate) stats: Option<&'a Stats>,
    pub(crate) effects: &'a Instances,
}

impl CooldownUser<'_> {
    #[inline]
    fn inputs(&self) -> Inputs<'_> {
        Inputs {
            effects: Some(self.effects),
            pools: self.pools.as_deref(),
            ..Inputs::of_stats(self.stats)
        }
    }

    /// The one way in which the game or a rule changes a cooldown.
    #[inline]
    pub(crate) fn operate(
        &mut self,
        id: CooldownId,
        operation: CooldownOperation,
    ) -> Result<Option<LeftToDo>, CooldownError> {
        let count = match operation {
            CooldownOperation::Use(target) => {
                let has_consequences = self.use_together(&[id], EventTime::NOW)?;
                return Ok(has_consequences.then_some(LeftToDo::Used(Use { id, target })));
            }
            CooldownOperation::Start => {
                let charge = self
                    .cooldowns
                    .charge_of(self.cooldowns.look_up(id)?, self.inputs());
                self.cooldowns.spend(charge);
                0
            }
            CooldownOperation::Reset => self.shorten(id, None)?,
            CooldownOperation::Shorten(by) => self.shorten(id, Some(by.into()))?,
        };
        Ok((count > 0).then_some(LeftToDo::Regained(id, count)))
    }

    /// Spends their charges and pays their costs, all or nothing. The costs go by the first. Returns
    /// whether that one has a `do`, or a rule waits for it.
    #[inline]
    fn use_together(&mut self, ids: &[CooldownId], at: EventTime) -> Result<bool, CooldownError> {
        let spent = self.cooldowns.spent_by(ids)?;
        let costs = self.cooldowns.check_all(&spent, self.inputs())?;
        let has_consequences = spent.first().is_some_and(|own| own.has_consequences);
        let charges = spent
            .into_iter()
            .map(|own| self.cooldowns.charge_of(own, self.inputs()));
        for charge in SmallVec::<[_; 2]>::from_iter(charges) {
            self.cooldowns.spend(charge);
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

    /// Takes time off before the rate, or with `None` all of it. Returns how many charges that regains.
    fn shorten(&mut self, id: CooldownId, by: Option<Span>) -> Result<u32, CooldownError> {
        let definition = self.cooldowns.look_up(id)?;
        let slot = self.cooldowns.0.recharges.slot(id);
        let Some(slot) = slot.filter(|_| by.is_none() || definition.schedule.is_none()) else {
            return Ok(0);
        };
        let next = self.inputs().recharge_time(definition);
        Ok(self.cooldowns.edit(slot, |recharge| {
            let laps = by.map_or(u64::MAX, |by| recharge.cycle.skip(by.wide(), next));
            recharge.regain(laps, next)
        }))
    }
}

impl Cooldowns {
    /// The charge that a use of this cooldown would spend now.
    #[inline]
    fn charge_of(&self, definition: &CooldownDefinition, inputs: Inputs) -> Charge {
        let mut recharge = Recharge::full(definition.id(), self.0.now());
        if let Some(schedule) = definition.schedule {
            (recharge.total, recharge.timing) = (schedule.period().into(), Timing::AtReset);
            recharge.cycle = self.until_reset(recharge.id, schedule);
        } else {
            recharge.total = inputs.recharge_time(definition);
            recharge.cycle = Cycle::new(recharge.total, inputs.recharge_rate(definition));
        }
        Charge {
            recharge,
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
    ) {
        let slot = self.0.recharges.slot_or_push(new.id, || new.clone());
        self.edit(slot, |recharge| {
            if (1..most).contains(&recharge.spent) {
                recharge.spent += 1;
            } else if !new.total.is_zero() {
                *recharge = Recharge {
                    spent: recharge.spent.max(1),
                    due: recharge.due,
                    ..new
                };
            }
        });
    }
}

impl Walk<'_> {
    /// `ids` are those that are about to be checked or changed.
    #[inline]
    fn cooldown_user(&mut self, ids: &[CooldownId]) -> Result<CooldownUser<'_>, CooldownError> {
        let definitions = self.definitions;
        let read = if self.engine.lists.sums.is_empty() {
            &[]
        } else {
            ids
        };
        for own in read.iter().filter_map(|&id| definitions.cooldown(id)) {
            let shared = own.shares.iter().filter_map(|&id| definitions.cooldown(id));
            for spent in shared.chain([own]) {
                self.catch_up_pools_in(spent.cost().map(|(_, cost)| cost).chain(&spent.scale));
                spent
                    .cost()
                    .for_each(|(pool, _)| self.catch_up_pool_named(pool));
            }
        }
        let Actor {
            cooldowns,
            pools,
            stats,
            effects,
            ..
        } = &mut self.actor;
        let cooldowns = cooldowns.as_mut().ok_or(CooldownError::NoCooldowns)?;
        Ok(CooldownUser {
            cooldowns,
            pools: pools.as_deref_mut(),
            stats: stats.as_deref(),
            effects,
        })
    }

    /// Whether these could be used together.
    pub(super) fn check_use(&mut self, ids: &[CooldownId]) -> Result<(), CooldownError> {
        let user = self.cooldown_user(ids)?;
        user.cooldowns
            .check_all(&user.cooldowns.spent_by(ids)?, user.inputs())
            .map(drop)
    }

    /// Uses them for a rule or a hold, which has checked that it can.
    pub(in crate::engine) fn use_together(&mut self, ids: &[CooldownId]) {
        let at = self.step.event_time(Phase::Consequences);
        if self
            .cooldown_user(ids)
            .and_then(|mut user| user.use_together(ids, at))
            .is_ok()
        {
            self.follow_cooldown(None);
        }
    }

    /// Whether a rule may use these. It cannot use one that is frozen.
    pub(in crate::engine) fn can_use(&mut self, ids: &[CooldownId]) -> bool {
        let Some(cooldowns) = &self.actor.cooldowns else {
            let fix = "a rule cannot use its `cooldown`: add `Cooldowns::default()` to the actor";
            self.engine.outbox.complain(fix);
            return false;
        };
        let is_frozen = |own: &&CooldownDefinition| self.step.mode.freezes(own.offline);
        let has_frozen = self.step.mode == TimeMode::Away
            && cooldowns
                .spent_by(ids)
                .is_ok_and(|all| all.iter().any(is_frozen));
        !has_frozen && self.check_use(ids).is_ok()
    }

    /// It leaves a frozen cooldown as it is.
    pub(in crate::engine) fn change_cooldown(
        &mut self,
        id: CooldownId,
        operation: CooldownOperation,
    ) -> Result<(), CooldownError> {
        if self.step.mode == TimeMode::Away
            && self
                .definitions
                .cooldown(id)
                .is_some_and(|own| own.offline == Offline::Freeze)
        {
            return Ok(());
        }
        // There is nothing to take time off until it has its length.
        if let CooldownOperation::Shorten(_) = operation {
            self.restart_now(id);
        }
        let left = self.cooldown_user(&[id])?.operate(id, operation)?;
        self.follow_cooldown(left);
        Ok(())
    }

    #[inline]
    pub(in crate::engine) fn follow_cooldown(&mut self, left: Option<LeftToDo>) {
        self.plan_moved_recharges();
        if self
            .actor
            .pools
            .as_deref()
            .is_some_and(Pools::has_unannounced_events)
        {
            self.follow_moved_pools();
        }
        match left {
            Some(LeftToDo::Used(used)) => self
                .engine
                .lists
                .consequences
                .push_back(Consequence::Used(used)),
            Some(LeftToDo::Regained(id, count)) => self.count_regained(id, count),
            None => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::cooldown::CooldownOperation;
    use crate::engine::rig::{Rig, at_any_rate, time};
    use crate::event::{PoolCause, PoolChanged, PoolFilled};

    const COOLDOWNS: &str = r#"(
        stats: {"scale": (base: 1), "rate": (base: 1)},
        effects: {
            "focus": (duration: 4, modifiers: [(stat: "scale", op: PercentAdd(-0.2))]),
            "cheat": (duration: "permanent", modifiers: [(stat: "scale", op: PercentAdd(-1.5))]),
        },
        cooldowns: {
            "global": (duration: 1),
            "slam": (duration: 10, charges: 2, shares: ["global"]),
            "fireball": (duration: 5, scale: "scale"),
        },
    )"#;

    #[test]
    fn a_scale_shortens_it_and_below_zero_removes_it() {
        let mut rig = Rig::new(COOLDOWNS);
        rig.apply("hero", "focus");
        rig.try_use("hero", "fireball").unwrap();
        assert_eq!(rig.charges("hero", "fireball"), (0, time("4")));
        rig.play("4");
        rig.apply("hero", "cheat");
        rig.try_use("hero", "fireball").unwrap();
        assert_eq!(rig.charges("hero", "fireball"), (1, time("0")));
    }

    const CASTER: &str = r#"(
        stats: {"thrift": (base: 0)},
        pools: {"mana": (max: 100, regen: 10, delay: 2), "focus": (max: 10)},
        effects: {
            "stun": (duration: 1, tags: ["stun"]),
        },
        cooldowns: {
            "bolt": (cost: {"mana": 40}, tags: ["spell"]),
            "nova": (duration: 9, cost: {"mana": 40}),
            "global": (blocked_by: ["stun"], cost: {"focus": 1}),
        },
    )"#;

    #[test]
    fn a_use_pays_all_or_nothing_and_delays_the_regeneration() {
        at_any_rate(CASTER, |rig| {
            (0..2).for_each(|_| rig.try_use("hero", "bolt").unwrap());
            let refusal = rig.try_use("hero", "nova").unwrap_err();
            assert_eq!(refusal.to_string(), r#""mana" lacks 20 for 4s"#);
            assert_eq!(
                (
                    rig.pool("hero", "mana"),
                    rig.status("hero", "nova").charges()
                ),
                (20.0, 1)
            );
            assert_eq!(
                rig.take::<PoolChanged>()[0].cause,
                PoolCause::Cost("bolt".into())
            );
            rig.play("3");
            assert_eq!(rig.pool("hero", "mana"), 30.0);
            rig.play("1");
            rig.try_use("hero", "nova").unwrap();
            assert_eq!(rig.pool("hero", "mana"), 0.0);
            rig.play("20");
            assert_eq!(
                (rig.pool("hero", "mana"), rig.take::<PoolFilled>().len()),
                (100.0, 1)
            );
        });
    }

    #[test]
    fn a_start_skips_the_shares_and_what_a_shortening_leaves_over_goes_to_the_next_charge() {
        use CooldownOperation::{Reset, Shorten, Start};
        let mut rig = Rig::new(COOLDOWNS);
        let mut change = |how, play| {
            rig.change_cooldown("hero", "slam", how).unwrap();
            assert_eq!(rig.charges("hero", "global").0, 1);
            let charges = rig.charges("hero", "slam");
            rig.play(play);
            charges
        };
        assert_eq!(change(Start, "0"), (1, time("10")));
        assert_eq!(change(Start, "3"), (0, time("10")));
        assert_eq!(change(Start, "0"), (0, time("10")));
        assert_eq!(change(Shorten(time("13")), "0"), (1, time("7")));
        assert_eq!(change(Reset, "0"), (2, time("0")));
    }
}
