//! Spending and giving back an actor's charges.

use std::time::Duration;

use bevy::ecs::entity::Entity;
use smallvec::SmallVec;

use super::{
    price::{Cost, Price},
    recharge::{Recharge, Timing},
    set::Cooldowns,
};
use crate::definition::{
    CooldownDefinition, CooldownId, Definitions, Formula, PoolAddress, PoolId, State,
};
use crate::engine::{
    Consequence, Inputs, Walk,
    pool::Pools,
    rule::{Context, Paid, RuleTurn},
};
use crate::error::CooldownError;
use crate::event::PoolCause;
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
#[derive(Clone)]
pub(crate) enum LeftToDo {
    /// Telling of charges that have come back.
    Regained(CooldownId, u32),
    /// Carrying out a `do`, and the rules that wait for the use.
    Used(Use, Paid),
}

/// A charge that is about to be spent.
struct Charge {
    /// The recharge that it starts, if none is running.
    recharge: Recharge,
    /// How many charges its cooldown has.
    most: u32,
}

/// What an operation on cooldowns comes to. Finding that only reads, so a refusal changes nothing, and a
/// system can do it where it cannot have a walk.
#[derive(Default)]
pub(crate) struct Purchase {
    charges: SmallVec<[Charge; 2]>,
    pub(super) price: Price,
    shortening: Option<Shortening>,
    /// Present if a `do` or a rule follows.
    used: Option<Use>,
}

struct Shortening {
    id: CooldownId,
    /// Before the rate. `None` gives every charge back.
    by: Option<Span>,
    /// The length of a recharge that follows.
    next: Span,
}

impl Purchase {
    /// What has been paid before, and the costs of some causes.
    #[inline]
    pub(in crate::engine) fn paid(
        &self,
        counts: impl Fn(PoolCause) -> bool,
        before: &Paid,
        definitions: &Definitions,
    ) -> Paid {
        if definitions.reads_paid() {
            before.and(self.price.amounts(counts))
        } else {
            Paid::default()
        }
    }
}

impl Cooldowns {
    /// With [`carry_out`](Self::carry_out), the one way in which the game or a rule changes a cooldown.
    #[inline]
    pub(crate) fn price(
        &self,
        id: CooldownId,
        operation: CooldownOperation,
        inputs: Inputs,
    ) -> Result<Purchase, CooldownError> {
        let by = match operation {
            CooldownOperation::Use(target) => {
                return self.price_use(&[id], Some(Use { id, target }), inputs.about(target));
            }
            CooldownOperation::Start => {
                let charges = [self.charge_of(self.look_up(id)?, inputs)]
                    .into_iter()
                    .collect();
                return Ok(Purchase {
                    charges,
                    ..Purchase::default()
                });
            }
            CooldownOperation::Reset => None,
            CooldownOperation::Shorten(by) => Some(by.into()),
        };
        let definition = self.look_up(id)?;
        let shortening = Shortening {
            id,
            by,
            next: inputs.recharge_time(definition),
        };
        let shortening = Some(shortening).filter(|_| by.is_none() || definition.schedule.is_none());
        Ok(Purchase {
            shortening,
            ..Purchase::default()
        })
    }

    /// All or nothing.
    #[inline]
    fn price_use(
        &self,
        ids: &[CooldownId],
        used: Option<Use>,
        inputs: Inputs,
    ) -> Result<Purchase, CooldownError> {
        let spent = self.spent_by(ids)?;
        Ok(self.purchase_at(self.check_all(&spent, inputs)?, &spent, used, inputs))
    }

    #[inline]
    pub(super) fn purchase_at(
        &self,
        price: Price,
        spent: &[&CooldownDefinition],
        used: Option<Use>,
        inputs: Inputs,
    ) -> Purchase {
        Purchase {
            price,
            used: used.filter(|_| spent.first().is_some_and(|own| own.has_consequences)),
            charges: spent
                .iter()
                .map(|own| self.charge_of(own, inputs))
                .collect(),
            shortening: None,
        }
    }

    /// Returns the costs, which the caller must pay.
    #[inline]
    pub(crate) fn carry_out(
        &mut self,
        purchase: Purchase,
    ) -> (impl Iterator<Item = Cost> + use<>, Option<LeftToDo>) {
        let used = purchase.used.zip(self.0.definitions.as_ref());
        let used = used.map(|(used, definitions)| {
            LeftToDo::Used(used, purchase.paid(|_| true, &Paid::default(), definitions))
        });
        purchase
            .charges
            .into_iter()
            .for_each(|charge| self.spend(charge));
        let regained = purchase.shortening.and_then(|Shortening { id, by, next }| {
            let count = self.edit(self.0.recharges.slot(id)?, |recharge| {
                let laps = by.map_or(u64::MAX, |by| recharge.cycle.skip(by.wide(), next));
                recharge.regain(laps, next)
            });
            (count > 0).then_some(LeftToDo::Regained(id, count))
        });
        (purchase.price.into_costs(), regained.or(used))
    }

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
    /// Makes all exact that pricing these reads.
    #[inline]
    pub(super) fn prepare_to_price(&mut self, ids: &[CooldownId], target: Option<Entity>) {
        let definitions = self.definitions;
        if target.is_some() || self.engine.sums.is_summing() || definitions.has_links() {
            for own in ids.iter().filter_map(|&id| definitions.cooldown(id)) {
                let shared = own.shares.iter().filter_map(|&id| definitions.cooldown(id));
                for spent in shared.chain([own]) {
                    self.prepare_to_read(spent.scale.iter().chain(&spent.condition), target);
                    self.prepare_to_pay(&spent.cost.0, target);
                }
            }
        }
    }

    #[inline]
    pub(super) fn cooldowns(&self) -> Result<&Cooldowns, CooldownError> {
        self.actor
            .cooldowns
            .as_ref()
            .ok_or(CooldownError::NoCooldowns)
    }

    fn prepare_to_pay(&mut self, costs: &[(PoolId, Formula)], other: Option<Entity>) {
        for (id, cost) in costs {
            let PoolAddress { link, pool } = self.definitions.address(*id);
            self.prepare_to_read([cost], other);
            self.prepare_state(link, State::Pool(pool));
        }
    }

    pub(super) fn price_use(
        &mut self,
        ids: &[CooldownId],
        target: Option<Entity>,
    ) -> Result<Purchase, CooldownError> {
        self.prepare_to_price(ids, target);
        self.cooldowns()?
            .price_use(ids, None, self.inputs().about(target))
    }

    /// A rule's cooldown and its `cost` together, or why it cannot have them.
    pub(in crate::engine) fn price_rule(
        &mut self,
        turn: &RuleTurn,
        context: &Context,
    ) -> Result<Purchase, &'static str> {
        let (rule, definitions) = (turn.rule(), self.definitions);
        self.prepare_to_pay(&rule.cost.0, context.cause.other);
        let mut purchase = match rule.cooldown.map(|name| definitions.cooldowns_named(name)) {
            Some(ids) => self
                .may_use(ids)
                .then(|| self.price_use(ids, context.cause.other).ok())
                .flatten()
                .ok_or("its cooldown cannot be used")?,
            None => Purchase::default(),
        };
        let inputs = self.inputs().within(context);
        purchase.price.add(
            &rule.cost.0,
            PoolCause::Rule(turn.id()),
            inputs,
            definitions,
        );
        purchase
            .price
            .check()
            .map(|()| purchase)
            .or(Err("its cost cannot be paid"))
    }

    /// A rule cannot use a cooldown that is frozen.
    fn may_use(&mut self, ids: &[CooldownId]) -> bool {
        let Some(cooldowns) = &self.actor.cooldowns else {
            let fix = "a rule cannot use its `cooldown`: add `Cooldowns::default()` to the actor";
            self.engine.outbox.complain(fix);
            return false;
        };
        let is_frozen = |own: &&CooldownDefinition| self.step.mode.freezes(own.offline);
        self.step.mode != TimeMode::Away
            || !cooldowns
                .spent_by(ids)
                .is_ok_and(|all| all.iter().any(is_frozen))
    }

    /// All costs are paid before any level acts.
    #[inline]
    pub(in crate::engine) fn buy(&mut self, purchase: Purchase) {
        let is_only_costs = purchase.charges.is_empty() && purchase.shortening.is_none();
        match self.actor.cooldowns.as_mut().filter(|_| !is_only_costs) {
            Some(cooldowns) => {
                let (costs, left) = cooldowns.carry_out(purchase);
                self.follow_cooldown(left);
                costs.for_each(|cost| self.pay(cost));
            }
            None => purchase.price.into_costs().for_each(|cost| self.pay(cost)),
        }
    }

    fn pay(&mut self, cost: Cost) {
        if let Some(payer) = self.member_of(cost.payer.unwrap_or(self.actor.id))
            && (payer == self.member || !self.is_predicted())
        {
            self.on(payer, |walk| {
                if walk.engine.timeline.earlier_uses.is_some() {
                    walk.actor.pools.iter_mut().for_each(Pools::sum_costs);
                }
                walk.move_pool(cost.movement(walk.engine.timeline.event_time))
            });
        }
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
        let target = match operation {
            CooldownOperation::Use(target) => target,
            _ => None,
        };
        self.prepare_to_price(&[id], target);
        self.buy(self.cooldowns()?.price(id, operation, self.inputs())?);
        Ok(())
    }

    #[inline]
    pub(in crate::engine) fn follow_cooldown(&mut self, left: Option<LeftToDo>) {
        self.plan_moved_recharges();
        match left {
            Some(LeftToDo::Used(used, paid)) => self.queue(Consequence::Used(used, paid)),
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
