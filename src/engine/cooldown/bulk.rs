//! Many uses of one cooldown as one operation. Each runs to its end before the next is priced, so its `do` can raise
//! the price.

use serde::{Deserialize, Serialize};

use super::{quote::Bill, spend::Use};
use crate::definition::CooldownId;
use crate::engine::Walk;
use crate::error::CooldownError;
use crate::event::Purchased;

/// How many times to [buy](crate::actor::ActorCommandsExt::buy) a cooldown. A number converts into `Exactly`.
///
/// Each use has the checks of any other, and all that it causes runs before the next is priced. So an `if` can limit
/// the number. One purchase has 100,000 uses at most, and one `PoolChanged` for each cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Quantity {
    /// So many, or else none.
    Exactly(u32),
    /// As many as can be had, up to this.
    UpTo(u32),
    /// As many as can be had, up to [`LIMIT`](Self::LIMIT).
    Most,
}

impl Quantity {
    /// The most uses in one purchase.
    pub const LIMIT: u32 = 100_000;

    pub(crate) fn most(self) -> u32 {
        match self {
            Self::Exactly(count) | Self::UpTo(count) => count.min(Self::LIMIT),
            Self::Most => Self::LIMIT,
        }
    }
}

impl From<u32> for Quantity {
    fn from(count: u32) -> Self {
        Self::Exactly(count)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OnRefusal {
    Stop,
    /// Only for a copy, to learn the price.
    GoOn,
}

impl Walk<'_> {
    /// The host must have tried an exact quantity on a copy.
    pub(in crate::engine) fn buy_many(
        &mut self,
        id: CooldownId,
        quantity: Quantity,
    ) -> Result<Purchased, CooldownError> {
        let bill = self.use_many(id, quantity.most(), OnRefusal::Stop)?;
        let purchased = Purchased {
            entity: self.actor.id,
            id,
            count: bill.count,
            paid: bill.amounts().collect(),
        };
        match bill.refusal {
            _ if bill.count > 0 => self.tell(purchased.clone()),
            Some(refusal) => return Err(refusal),
            None => {}
        }
        Ok(purchased)
    }

    pub(crate) fn use_many(
        &mut self,
        id: CooldownId,
        most: u32,
        on_refusal: OnRefusal,
    ) -> Result<Bill, CooldownError> {
        let (mut bill, buyer) = (Bill::default(), self.member);
        self.cooldowns()?.look_up(id)?;
        while bill.count < most && !self.step.work.is_stopped {
            self.prepare_to_price(&[id], None);
            let (cooldowns, inputs) = (self.cooldowns()?, self.inputs());
            let spent = cooldowns.spent_by(&[id])?;
            let price = cooldowns.price_of(&spent, inputs)?;
            let mut refusal = cooldowns
                .check_readiness(&spent, inputs)
                .and(price.check())
                .err();
            // No wait helps against what the purchase itself brings about.
            match &mut refusal {
                Some(CooldownError::Blocked { wait, .. }) if bill.count > 0 => *wait = None,
                Some(CooldownError::Cooling { id, wait })
                    if on_refusal == OnRefusal::GoOn
                        && most > cooldowns.status(*id, inputs.stats)?.max_charges() =>
                {
                    *wait = None
                }
                _ => {}
            }
            bill.note_refusal(refusal);
            if bill.refusal.is_some() && on_refusal == OnRefusal::Stop {
                break;
            }
            let earlier = bill.count;
            bill.add(&price, self.actor.id);
            let purchase =
                cooldowns.purchase_at(price, &spent, Some(Use { id, target: None }), inputs);
            drop(spent);
            self.engine.timeline.earlier_uses = Some(earlier);
            self.buy(purchase);
            self.settle();
            // The limit on loops is for each use.
            self.each_member(|walk| walk.step.work.start_instant());
            self.turn_to(buyer);
        }
        self.engine.timeline.earlier_uses = None;
        Ok(bill)
    }
}

#[cfg(test)]
mod tests {
    use super::Quantity;
    use crate::engine::{Operation, rig::Rig};
    use crate::event::{EffectApplied, Emitted, PoolChanged, Purchased, WorkLimitReached};

    const SHOP: &str = r#"(
        pools: {"gold": ()},
        effects: {"mine": (duration: "permanent", max_stacks: 1000000)},
        cooldowns: {
            "mine": (cost: {"gold": "10 * 1.15 ^ stacks.mine"}, do: [Apply("mine"), Emit("built")]),
            "nail": (cost: {"gold": 1}, do: [Apply("mine")]),
        },
    )"#;

    #[test]
    fn buying_the_most_equals_using_until_a_refusal_and_is_told_once() {
        let mut rig = Rig::new(SHOP);
        ["bulk", "single"]
            .into_iter()
            .for_each(|name| _ = rig.gain(name, "gold", 1e6));
        rig.take::<PoolChanged>();
        rig.perform("bulk", Operation::Buy("mine".into(), Quantity::Most))
            .unwrap();
        let [bought] = &rig.take::<Purchased>()[..] else {
            panic!("one event")
        };
        assert_eq!(
            (
                bought.count,
                rig.take::<PoolChanged>().len(),
                rig.take::<EffectApplied>().len()
            ),
            (68, 1, 1)
        );
        assert_eq!(
            Vec::from_iter(rig.take::<Emitted>().iter().map(|it| it.count)),
            [68]
        );
        while rig.try_use("single", "mine").is_ok() {}
        assert_eq!(rig.effect("single", "mine").stacks, 68);
        assert_eq!(
            rig.pool_status("bulk", "gold"),
            rig.pool_status("single", "gold")
        );
        assert!((bought.paid[0].1 + rig.pool("bulk", "gold") - 1e6).abs() < 1e-9);
    }

    #[test]
    fn a_large_purchase_is_no_loop_and_stops_at_its_limit() {
        let mut rig = Rig::new(SHOP);
        rig.gain("hero", "gold", 1e6);
        rig.perform("hero", Operation::Buy("nail".into(), Quantity::Most))
            .unwrap();
        assert_eq!(
            (
                rig.effect("hero", "mine").stacks,
                rig.take::<WorkLimitReached>()
            ),
            (Quantity::LIMIT, vec![])
        );
    }
}
