use bevy::prelude::*;

use crate::definition::{Modifier, OpKind, StatIndex, finite, without_noise};

/// Where a modifier comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Origin {
    /// The entity of an [`Effect`](crate::Effect).
    Effect(Entity),
    /// The source entity under which the game added it.
    Source(Entity),
}

/// How one origin holds its modifiers.
#[derive(Clone, Copy)]
pub(crate) struct Grant {
    pub(crate) origin: Origin,
    pub(crate) serial: u64,
    pub(crate) magnitude: f64,
    pub(crate) stacks: u32,
}

/// One modifier in force, with its stacks and magnitude folded in.
#[derive(Clone, Copy, Debug)]
pub(super) struct Term {
    pub(super) stat: StatIndex,
    pub(super) order: i32,
    pub(super) kind: OpKind,
    pub(super) weight: f64,
    serial: u64,
    // An `Origin`, in two fields so that the tag packs beside `kind`.
    entity: Entity,
    from_effect: bool,
}

impl Term {
    pub(super) fn new(stat: StatIndex, modifier: &Modifier, grant: Grant) -> Self {
        let (Origin::Effect(entity) | Origin::Source(entity)) = grant.origin;
        Self {
            stat,
            order: modifier.order(),
            kind: modifier.op.split().0,
            weight: modifier.op.weight(grant.magnitude, grant.stacks),
            serial: grant.serial,
            entity,
            from_effect: matches!(grant.origin, Origin::Effect(_)),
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

    /// Terms apply in this order. It is the same after a load, so sums round the same way.
    #[inline]
    pub(super) fn key(&self) -> (StatIndex, i32, OpKind, u64) {
        (self.stat, self.order, self.kind, self.serial)
    }
}

/// Applies one stat's sorted terms to `start`, telling `each` the value after every one.
#[inline]
pub(super) fn evaluate(start: f64, terms: &[Term], mut each: impl FnMut(&Term, f64)) -> f64 {
    let mut value = start;
    for group in terms.chunk_by(|a, b| (a.order, a.kind) == (b.order, b.kind)) {
        value = match group[0].kind {
            OpKind::Flat => add_up(value, group, &mut each),
            OpKind::PercentAdd => {
                let each = |term: &Term, factor| each(term, finite(value * factor));
                finite(value * add_up(1.0, group, each))
            }
            OpKind::PercentMult => group.iter().fold(value, |value, term| {
                let value = finite(value * term.weight);
                each(term, value);
                value
            }),
            OpKind::Override => group.iter().fold(value, |_, term| {
                each(term, term.weight);
                term.weight
            }),
        };
    }
    value
}

#[inline]
fn add_up(start: f64, terms: &[Term], mut each: impl FnMut(&Term, f64)) -> f64 {
    let (mut total, mut bulk) = (start, start.abs());
    for term in terms {
        total += term.weight;
        bulk += term.weight.abs();
        each(term, finite(total));
    }
    without_noise(total, bulk)
}
