//! Applying the modifiers of one stat.
//!
//! They are sorted by order, kind and serial. Each run of one order and kind is applied together:
//! flat amounts and additive percentages are summed, multipliers compound, and the last override
//! wins.

use bevy::ecs::entity::Entity;

use crate::definition::{Modifier, OpKind, PercentFloor, StatIndex, finite, without_noise};

/// Where a modifier comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Origin {
    /// The entity of an [`Effect`](crate::effect::Effect).
    Effect(Entity),
    /// The source entity under which the game added it.
    Source(Entity),
}

/// The effect or gear that a modifier belongs to, with what scales it.
#[derive(Clone, Copy)]
pub(crate) struct ModifierOwner {
    pub(crate) origin: Origin,
    pub(crate) serial: u64,
    pub(crate) magnitude: f64,
    pub(crate) stacks: u32,
}

/// A group is the modifiers of one stat, order and kind.
pub(super) type GroupKey = (StatIndex, i32, OpKind);

/// One modifier in force, with its stacks and magnitude folded in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ActiveModifier {
    pub(crate) stat: StatIndex,
    pub(crate) order: i32,
    pub(crate) kind: OpKind,
    pub(crate) weight: f64,
    serial: u64,
    // An `Origin`, in two fields so that the tag packs beside `kind`.
    entity: Entity,
    from_effect: bool,
}

impl ActiveModifier {
    pub(super) fn new(
        stat: StatIndex,
        modifier: &Modifier,
        owner: ModifierOwner,
        floor: PercentFloor,
    ) -> Self {
        let (Origin::Effect(entity) | Origin::Source(entity)) = owner.origin;
        Self {
            stat,
            order: modifier.order(),
            kind: modifier.op.split().0,
            weight: modifier.op.weight(owner.magnitude, owner.stacks, floor),
            serial: owner.serial,
            entity,
            from_effect: matches!(owner.origin, Origin::Effect(_)),
        }
    }

    #[inline]
    pub(crate) fn origin(&self) -> Origin {
        if self.from_effect {
            Origin::Effect(self.entity)
        } else {
            Origin::Source(self.entity)
        }
    }

    /// Modifiers apply in this order. It is the same after a load, so sums round the same way.
    #[inline]
    pub(super) fn key(&self) -> (GroupKey, u64) {
        ((self.stat, self.order, self.kind), self.serial)
    }
}

/// Applies one stat's sorted modifiers to `start`, telling `each` the value after every one.
#[inline]
pub(crate) fn evaluate(
    start: f64,
    modifiers: &[ActiveModifier],
    floor: PercentFloor,
    mut each: impl FnMut(&ActiveModifier, f64),
) -> f64 {
    debug_assert!(modifiers.is_sorted_by_key(ActiveModifier::key));
    let mut value = start;
    for group in modifiers.chunk_by(|a, b| (a.order, a.kind) == (b.order, b.kind)) {
        value = match group[0].kind {
            OpKind::Flat => add_up(value, group, &mut each),
            OpKind::PercentAdd => {
                let each = |modifier: &ActiveModifier, factor| {
                    each(modifier, finite(value * floor.apply(factor)))
                };
                finite(value * floor.apply(add_up(1.0, group, each)))
            }
            OpKind::PercentMult => group.iter().fold(value, |value, modifier| {
                let value = finite(value * modifier.weight);
                each(modifier, value);
                value
            }),
            OpKind::Override => group.iter().fold(value, |_, modifier| {
                each(modifier, modifier.weight);
                modifier.weight
            }),
        };
    }
    value
}

#[inline]
fn add_up(
    start: f64,
    modifiers: &[ActiveModifier],
    mut each: impl FnMut(&ActiveModifier, f64),
) -> f64 {
    let (mut total, mut bulk) = (start, start.abs());
    for modifier in modifiers {
        total += modifier.weight;
        bulk += modifier.weight.abs();
        each(modifier, finite(total));
    }
    without_noise(total, bulk)
}

#[cfg(test)]
mod tests {
    use crate::definition::{Modifier, Op};
    use crate::engine::stat::sample::Sample;

    fn strength(base: f64, ops: &[Op]) -> f64 {
        let mut stats = Sample::new();
        stats.set_base("str", base);
        ops.iter().for_each(|&op| _ = stats.add(op));
        stats.get("str")
    }

    #[test]
    fn flats_come_first_then_summed_percents_then_multipliers() {
        let mut ops = [
            Op::PercentMult(0.2),
            Op::PercentAdd(0.1),
            Op::PercentAdd(0.15),
            Op::Flat(10.0),
        ];
        for _ in 0..ops.len() {
            ops.rotate_left(1);
            assert_eq!(strength(20.0, &ops), 45.0);
        }
    }

    #[test]
    fn an_order_moves_a_flat_after_the_percents() {
        let mut stats = Sample::new();
        stats.add_scaled(Modifier::new("str", Op::Flat(5.0)).with_order(350), 1.0, 1);
        stats.add(Op::PercentAdd(0.5));
        assert_eq!(stats.get("str"), 35.0);
    }

    #[test]
    fn stacks_add_up_but_each_of_a_multiplier_multiplies() {
        for (op, value) in [
            (Op::Flat(2.0), 35.0),
            (Op::PercentAdd(0.2), 50.0),
            (Op::PercentMult(0.2), 67.5),
            (Op::Override(7.0), 7.0),
        ] {
            let mut stats = Sample::new();
            stats.add_scaled(Modifier::new("str", op), 2.5, 3);
            assert_eq!(stats.get("str"), value, "{op:?}");
        }
    }

    #[test]
    fn the_newest_override_wins() {
        let ops = [Op::Override(50.0), Op::Override(1.0), Op::Flat(10.0)];
        assert_eq!(strength(20.0, &ops), 1.0);
    }

    #[test]
    fn modifiers_that_cancel_leave_exactly_nothing() {
        assert_eq!(strength(0.3, &[Op::Flat(-0.1); 3]), 0.0);
        assert_eq!(
            strength(100.0, &[-0.7, -0.2, -0.1].map(Op::PercentAdd)),
            0.0
        );
        assert_eq!(strength(20.0, &[1e15, -1e15].map(Op::Flat)), 20.0);
    }

    #[test]
    fn values_keep_twelve_digits_and_stay_finite() {
        for (base, read) in [
            (0.1 + 0.2, 0.3),
            (0.00001, 0.00001),
            (1e200, 1e200),
            (1e-30 / 3.0, 3.33333333333e-31),
        ] {
            assert_eq!(strength(base, &[]), read);
        }
        let mut stats = Sample::new();
        (0..2).for_each(|_| _ = stats.add(Op::PercentMult(1e300)));
        assert!(stats.get("rating").is_finite());
        stats.add(Op::PercentMult(-1.0));
        assert_eq!(stats.get("rating"), 0.0);
    }
}
