//! What a rule knows of its cause.

use std::sync::Arc;

use bevy::ecs::entity::Entity;

use super::causes::RuleTurn;
use crate::definition::{CauseValue, PoolId, Tags, When};
use crate::engine::stat::CapturedStats;

#[derive(Clone, Debug, Default)]
pub(crate) struct Cause {
    pub(crate) other: Option<Entity>,
    /// That of the signal, the tick or the hit.
    pub(crate) amount: f64,
    pub(crate) paid: Paid,
    pub(crate) hit: HitFacts,
    /// What the rule itself has absorbed so far.
    pub(crate) absorbed: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct HitFacts {
    pub(crate) tags: Tags,
    pub(crate) absorbed: f64,
    pub(crate) moved: f64,
    pub(crate) emptied: bool,
}

/// What a use or a rule has taken from pools. It is kept only if some formula reads it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Paid(Option<Arc<[(PoolId, f64)]>>);

impl Cause {
    #[inline]
    pub(crate) fn about(other: Option<Entity>) -> Self {
        Self {
            other,
            ..Self::default()
        }
    }
}

impl Paid {
    fn iter(&self) -> impl Iterator<Item = (PoolId, f64)> {
        self.0.iter().flat_map(|all| all.iter().copied())
    }

    pub(in crate::engine) fn and(&self, more: impl Iterator<Item = (PoolId, f64)>) -> Self {
        Self(Some(self.iter().chain(more).collect()))
    }
}

/// Where a formula of a rule, of a `do` or of a kind of hit is read.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(in crate::engine) turn: Option<&'a RuleTurn>,
    pub(in crate::engine) cause: &'a Cause,
    /// Those of the hit for which stats are read.
    pub(in crate::engine) tags: Tags,
}

impl<'a> Context<'a> {
    #[inline]
    pub(in crate::engine) fn new(turn: Option<&'a RuleTurn>, cause: &'a Cause) -> Self {
        let has_hit_on_its_way = !cause.hit.tags.is_empty()
            && turn.is_none_or(|turn| turn.rule().when.stage().is_some());
        Self {
            turn,
            cause,
            tags: if has_hit_on_its_way {
                cause.hit.tags
            } else {
                Tags::NONE
            },
        }
    }

    #[inline]
    pub(in crate::engine) fn captured(&self) -> &'a CapturedStats {
        self.turn
            .map_or(CapturedStats::NONE, |turn| &turn.owner.captured)
    }

    pub(in crate::engine) fn value(&self, value: CauseValue) -> f64 {
        let (cause, owner) = (self.cause, self.turn.map(|turn| &turn.owner));
        match value {
            CauseValue::Stacks => owner.map_or(0.0, |own| own.stacks.into()),
            CauseValue::Magnitude => owner.map_or(0.0, |own| own.magnitude),
            CauseValue::Remaining => owner.map_or(0.0, |own| own.remaining.nanos() as f64 / 1e9),
            CauseValue::Absorbed => cause.absorbed,
            CauseValue::SignalAmount
                if self
                    .turn
                    .is_none_or(|turn| !matches!(turn.rule().when, When::Signal(_))) =>
            {
                0.0
            }
            CauseValue::SignalAmount | CauseValue::TickAmount | CauseValue::HitAmount => {
                cause.amount
            }
            CauseValue::Paid(id) => cause
                .paid
                .iter()
                .filter(|&(pool, _)| pool == id)
                .fold(0.0, |sum, (_, amount)| sum + amount),
            CauseValue::HitTag(tag) => cause.hit.tags.has(tag).into(),
            CauseValue::HitAbsorbed => cause.hit.absorbed,
            CauseValue::HitMoved => cause.hit.moved,
            CauseValue::HitEmptied => cause.hit.emptied.into(),
            CauseValue::OtherIsSelf => 0.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::rig::{Rig, at_any_rate, time};
    use crate::engine::{effect::Apply, rule::Signal};
    use crate::error::CooldownError;

    const CLASS: &str = r#"(
        stats: {"cast_time": (base: 1)},
        pools: {"health": (max: 100), "energy": (max: 3), "count": ()},
        effects: {
            "casting": (duration: 2, scale: "cast_time", then: "release"),
            "release": (duration: 0.5, scale: "cast_time", on: [(when: Expired, do: [ToOther(Drain("health", 30))]), (when: Ended, do: [Emit("ended")])]),
            "wound": (duration: 30, max_stacks: 5, per_source: true),
            "tally": (duration: 9, on: [
                (when: Used("whirl"), order: 1, do: [Set("count", "10 * pool.count")]),
                (when: Used("whirl"), do: [Gain("count", "paid.energy")]),
            ]),
            "leech": (duration: 2.5, tick: (every: 1, amount: 10, partial: true), on: [(when: Ticked, do: [Gain("count", "tick.amount")])]),
            "aura": (duration: "permanent", stacking: Toggle, if: "pool.energy", tick: (every: 1), on: [(when: Ticked, cost: {"energy": 1}, else: [Remove("aura")])]),
            "chant": (duration: 12, scale: "cast_time", max_stacks: 99, on: [
                (when: Signal("jolt"), do: [Adjust("chant", Shorten("this.remaining / 4")), Adjust("chant", AddStacks("signal.amount"))]),
                (when: Signal("renew"), do: [Adjust("chant", Restart)]),
                (when: Signal("spread"), do: [ToOther(ApplyWith(effect: "chant", duration: "this.remaining / 2"))]),
            ]),
        },
        cooldowns: {
            "fireball": (do: [Apply("casting")]),
            "finish": (duration: 6, if: "other.pool.health <= 50", do: [ToOther(Drain("health", "10 * other.stacks.wound")), ToOther(Remove("wound"))]),
            "whirl": (cost: {"energy": "pool.energy"}, do: [ToOther(Drain("health", "5 * paid.energy"))]),
            "dice": (do: [Set("count", "random(8, 12)")]),
        },
    )"#;

    #[test]
    fn a_cast_keeps_its_latest_target_through_a_follow_up_and_a_load_and_lands_at_once_if_scaled_to_zero()
     {
        at_any_rate(CLASS, |rig| {
            ["rat", "ogre"]
                .into_iter()
                .for_each(|target| rig.use_on("mage", "fireball", target).unwrap());
            rig.away("1");
            rig.play("1.5");
            assert_eq!(
                (
                    ["rat", "ogre"].map(|name| rig.pool(name, "health")),
                    rig.emitted()
                ),
                ([100.0, 70.0], vec!["ended"])
            );
            rig.set_base("mage", "cast_time", 0.0);
            rig.use_on("mage", "fireball", "rat").unwrap();
            assert_eq!((rig.pool("rat", "health"), rig.emitted()), (70.0, vec![]));
        });
    }

    #[test]
    fn a_use_reads_its_target_and_only_its_own_stacks_there() {
        let mut rig = Rig::new(CLASS);
        for (caster, stacks) in [("ann", 2), ("bob", 3)] {
            let wound = Apply::new("wound").source(rig.id(caster)).stacks(stacks);
            rig.apply("foe", wound);
        }
        assert_eq!(
            rig.use_on("ann", "finish", "foe"),
            Err(CooldownError::ConditionFalse("finish".into()))
        );
        rig.drain("foe", "health", 50.0);
        rig.use_on("ann", "finish", "foe").unwrap();
        assert_eq!(
            (rig.pool("foe", "health"), rig.effect("foe", "wound").stacks),
            (30.0, 3)
        );
    }

    #[test]
    fn a_do_and_used_rules_read_what_was_paid_and_those_go_by_their_order() {
        let mut rig = Rig::new(CLASS);
        rig.apply("hero", "tally");
        rig.use_on("hero", "whirl", "foe").unwrap();
        assert_eq!(
            [rig.pool("foe", "health"), rig.pool("hero", "count")],
            [85.0, 30.0]
        );
    }

    #[test]
    fn a_tick_is_worth_less_if_partial_and_a_toggle_goes_out_when_it_cannot_be_paid() {
        at_any_rate(CLASS, |rig| {
            rig.apply_all("hero", &["leech", "aura", "aura", "aura"]);
            rig.play("3.5");
            assert_eq!(
                (rig.pool("hero", "count"), rig.ids("hero")),
                (25.0, vec!["aura"])
            );
            rig.play("0.5");
            assert_eq!(rig.ids("hero"), [""; 0]);
        });
    }

    #[test]
    fn times_and_stacks_can_be_formulas_and_a_restart_gives_the_time_of_the_application() {
        let mut rig = Rig::new(CLASS);
        rig.set_base("hero", "cast_time", 0.5);
        rig.apply("hero", "chant");
        rig.set_base("hero", "cast_time", 3.0);
        rig.away("2");
        let friend = rig.id("friend");
        rig.signal("hero", Signal::new("jolt").amount(2.9));
        rig.signal("hero", Signal::new("spread").other(friend));
        rig.signal("hero", "renew");
        assert_eq!(
            ["hero", "friend"].map(|name| rig.remaining(name, "chant")),
            [time("6"), time("1.5")]
        );
        assert_eq!(rig.effect("hero", "chant").stacks, 3);
    }

    #[test]
    fn random_covers_its_range_evenly() {
        let mut rig = Rig::new(CLASS);
        let mut counts = [0; 4];
        for _ in 0..400 {
            rig.try_use("hero", "dice").unwrap();
            counts[rig.pool("hero", "count") as usize - 8] += 1;
        }
        assert!(
            counts.iter().all(|count| (70..130).contains(count)),
            "{counts:?}"
        );
    }
}
