//! Whether a cooldown can be used: its charges, then what blocks it, its `if` and its costs. Those of the
//! cooldowns that it shares count too. Of several refusals of one sort, the longest is given.

use std::{iter, ptr, time::Duration};

use smallvec::SmallVec;

use super::{price::Price, set::Cooldowns};
use crate::definition::{CooldownDefinition, CooldownId, Key};
use crate::engine::Inputs;
use crate::error::{CooldownError, Unavailable};
use crate::event::PoolCause;

impl Cooldowns {
    /// The cooldowns of which a use of these spends a charge, each once.
    #[inline]
    pub(super) fn spent_by(
        &self,
        ids: &[CooldownId],
    ) -> Result<SmallVec<[&CooldownDefinition; 4]>, CooldownError> {
        let mut all = SmallVec::<[&CooldownDefinition; 4]>::new();
        for &id in ids {
            let own = self.look_up(id)?;
            for spent in
                iter::once(own).chain(own.shares.iter().filter_map(|&id| self.definition(id)))
            {
                if !all.iter().any(|&other| ptr::eq(other, spent)) {
                    all.push(spent);
                }
            }
        }
        Ok(all)
    }

    /// Whether a use would succeed.
    pub(crate) fn check(&self, id: CooldownId, inputs: Inputs) -> Result<(), CooldownError> {
        self.check_all(&self.spent_by(&[id])?, inputs).map(drop)
    }

    /// Returns what a use would cost, given all that it spends. The costs go by the first.
    #[inline]
    pub(super) fn check_all(
        &self,
        spent: &[&CooldownDefinition],
        inputs: Inputs,
    ) -> Result<Price, CooldownError> {
        self.check_readiness(spent, inputs)?;
        let price = self.price_of(spent, inputs)?;
        price.check().map(|()| price)
    }

    /// All but the costs.
    #[inline]
    pub(super) fn check_readiness(
        &self,
        spent: &[&CooldownDefinition],
        inputs: Inputs,
    ) -> Result<(), CooldownError> {
        let all = || spent.iter().copied();
        refuse_longest(all().filter_map(|own| self.cooling(own, inputs)))?;
        refuse_longest(
            all()
                .filter(|own| !own.blocked_by.is_empty())
                .flat_map(|own| blocks(own, inputs)),
        )?;
        if let Some(own) = all().find(|own| {
            own.condition
                .iter()
                .any(|condition| inputs.value(condition) == 0.0)
        }) {
            return Err(CooldownError::ConditionFalse(own.id()));
        }
        Ok(())
    }

    #[inline]
    pub(super) fn price_of(
        &self,
        spent: &[&CooldownDefinition],
        inputs: Inputs,
    ) -> Result<Price, CooldownError> {
        let mut price = Price::default();
        for own in spent.iter().filter(|own| !own.cost.0.is_empty()) {
            let definitions = self.0.definitions.as_ref().ok_or(Unavailable::NotReady)?;
            price.add(
                &own.cost.0,
                PoolCause::Cost(spent[0].id()),
                inputs,
                definitions,
            );
        }
        Ok(price)
    }

    #[inline]
    fn cooling(&self, definition: &CooldownDefinition, inputs: Inputs) -> Option<CooldownError> {
        let (id, recharge) = (definition.id(), self.recharge(definition.id())?);
        // More may be spent than a formula now gives, and those come back first.
        let surplus = recharge.spent.checked_sub(inputs.max_charges(definition))?;
        let mut cycle = self.cycle_now(recharge);
        if definition.schedule.is_none() {
            cycle.left = cycle.left + recharge.total * surplus;
        }
        Some(CooldownError::Cooling {
            id,
            wait: cycle.until_due().map(Duration::from),
        })
    }
}

/// Oldest instance first.
fn blocks(definition: &CooldownDefinition, inputs: Inputs) -> impl Iterator<Item = CooldownError> {
    inputs.effects.into_iter().flat_map(move |effects| {
        let slots = effects.slots_of_any(definition.blocked_by.iter().copied().map(Key::Tag));
        slots.into_iter().filter_map(move |slot| {
            let (id, by) = (definition.id(), effects[slot].acting()?);
            let tag = *definition
                .blocked_by
                .iter()
                .find(|tag| by.tags.contains(tag))?;
            let wait = effects[slot].until_end(effects.now()).map(Duration::from);
            Some(CooldownError::Blocked {
                id,
                by: by.id(),
                tag,
                wait,
            })
        })
    })
}

/// The first one wins a tie.
#[inline]
pub(super) fn refuse_longest(
    refusals: impl Iterator<Item = CooldownError>,
) -> Result<(), CooldownError> {
    let wait = |refusal: &CooldownError| refusal.wait().unwrap_or(Duration::MAX);
    let longest = refusals.reduce(|first, next| {
        if wait(&next) > wait(&first) {
            next
        } else {
            first
        }
    });
    longest.map_or(Ok(()), Err)
}

#[cfg(test)]
mod tests {
    use crate::engine::rig::{Rig, at_any_rate, time};
    use crate::error::CooldownError;
    use std::time::Duration;

    const COOLDOWNS: &str = r#"(
        stats: {"scale": (base: 1), "rate": (base: 1)},
        effects: {
            "silence": (duration: 2, modifiers: [(stat: "rate", op: Override(0))]),
        },
        cooldowns: {
            "global": (duration: 1),
            "jab": (shares: ["global"]),
            "slam": (duration: 10, charges: 2, shares: ["global"]),
            "meteor": (duration: 10, rate: "rate"),
        },
    )"#;

    #[test]
    fn a_use_refused_by_a_shared_cooldown_spends_nothing() {
        at_any_rate(COOLDOWNS, |rig| {
            rig.try_use("hero", "jab").unwrap();
            rig.play("0.25");
            assert_eq!(
                waits(rig.try_use("hero", "slam")),
                ("global", Some(time("0.75")))
            );
            assert_eq!(rig.charges("hero", "slam").0, 2);
            rig.play("0.75");
            rig.try_use("hero", "slam").unwrap();
            assert_eq!(
                (rig.charges("hero", "slam").0, rig.charges("hero", "global")),
                (1, (0, time("1")))
            );
            rig.play("1");
            rig.try_use("hero", "slam").unwrap();
            assert_eq!(
                waits(rig.try_use("hero", "slam")),
                ("slam", Some(time("9")))
            );
        });
    }

    #[test]
    fn at_a_rate_of_zero_it_stands_still_and_names_no_wait() {
        at_any_rate(COOLDOWNS, |rig| {
            rig.try_use("hero", "meteor").unwrap();
            rig.play("1");
            rig.apply("hero", "silence");
            assert_eq!(waits(rig.try_use("hero", "meteor")), ("meteor", None));
            rig.play("3");
            assert_eq!(rig.charges("hero", "meteor"), (0, time("8")));
        });
    }

    const CASTER: &str = r#"(
        stats: {"thrift": (base: 0)},
        pools: {"mana": (max: 100, regen: 10, delay: 2), "focus": (max: 10)},
        effects: {
            "stun": (duration: 1, tags: ["stun"]),
            "hex": (duration: 3, tags: ["stun", "curse"]),
            "purity": (duration: 0.5, suppresses: ["curse"]),
        },
        cooldowns: {
            "global": (blocked_by: ["stun"], cost: {"focus": 1}),
            "shot": (duration: 5, shares: ["global"], cost: {"focus": 3}),
        },
    )"#;

    #[test]
    fn the_block_and_the_cost_of_a_shared_cooldown_count_too() {
        at_any_rate(CASTER, |rig| {
            rig.apply("hero", "stun");
            assert!(rig.try_use("hero", "shot").is_err());
            assert_eq!(
                (
                    rig.pool("hero", "focus"),
                    rig.status("hero", "shot").charges()
                ),
                (10.0, 1)
            );
            rig.play("1");
            rig.try_use("hero", "shot").unwrap();
            assert_eq!(rig.pool("hero", "focus"), 6.0);
        });
    }

    #[test]
    fn a_refusal_names_the_acting_effect_that_blocks_longest() {
        at_any_rate(CASTER, |rig| {
            let refusal = |rig: &mut Rig| rig.try_use("hero", "shot").unwrap_err().to_string();
            rig.apply_all("hero", &["stun", "hex", "purity"]);
            rig.play("0.25");
            assert_eq!(refusal(rig), r#""global" is blocked by "stun" for 750ms"#);
            rig.play("0.5");
            assert_eq!(refusal(rig), r#""global" is blocked by "hex" for 2.25s"#);
            rig.away("1");
            assert_eq!(
                rig.try_use("hero", "shot").unwrap_err().wait(),
                Some(time("1.25"))
            );
        });
    }

    fn waits(refusal: Result<(), CooldownError>) -> (&'static str, Option<Duration>) {
        match refusal {
            Err(CooldownError::Cooling { id, wait, .. }) => (id.as_str(), wait),
            other => panic!("not cooling: {other:?}"),
        }
    }
}
