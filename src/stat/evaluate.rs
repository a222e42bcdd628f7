//! Applying the modifiers of one stat.
//!
//! They are sorted by order, kind and serial. Each run of one order and kind is applied together:
//! flat amounts and additive percentages are summed, multipliers compound, and the last override
//! wins.

use bevy::prelude::*;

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
pub(super) struct ActiveModifier {
    pub(super) stat: StatIndex,
    pub(super) order: i32,
    pub(super) kind: OpKind,
    pub(super) weight: f64,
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
    pub(super) fn origin(&self) -> Origin {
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
pub(super) fn evaluate(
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
