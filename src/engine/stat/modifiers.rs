//! The modifiers in force on one actor.

use std::borrow::Cow;

use super::{
    evaluate::{ActiveModifier, Origin, evaluate},
    modifier_index::{FEW, ModifierIndex},
};
use crate::definition::{PercentFloor, StatIndex};

#[derive(Clone, Debug)]
pub(crate) enum Modifiers {
    /// Sorted by [`ActiveModifier::key`].
    Few(Vec<ActiveModifier>),
    Many(Box<ModifierIndex>),
}

impl Modifiers {
    #[inline]
    pub(super) fn add(&mut self, modifier: ActiveModifier) {
        match self {
            Self::Few(list) if list.len() < FEW => {
                let at = list.partition_point(|other| other.key() <= modifier.key());
                insert_tightly(list, at, modifier);
            }
            Self::Few(list) => {
                let mut index = Box::<ModifierIndex>::default();
                list.drain(..)
                    .chain([modifier])
                    .for_each(|it| index.add(it));
                *self = Self::Many(index);
            }
            Self::Many(index) => index.add(modifier),
        }
    }

    /// Tells `changed` the stat of each modifier that it removes.
    #[inline]
    pub(super) fn remove(&mut self, origin: Origin, mut changed: impl FnMut(StatIndex)) {
        match self {
            Self::Few(list) => list.retain(|modifier| {
                let stays = modifier.origin() != origin;
                if !stays {
                    changed(modifier.stat);
                }
                stays
            }),
            Self::Many(index) => index.remove(origin, changed),
        }
    }

    /// Those of one stat, in the order in which they apply.
    pub(crate) fn of(&self, stat: StatIndex) -> Cow<'_, [ActiveModifier]> {
        match self {
            Self::Few(list) => of_stat(list, stat).into(),
            Self::Many(index) => index.of(stat).into(),
        }
    }

    #[inline]
    pub(crate) fn apply(&self, stat: StatIndex, start: f64, floor: PercentFloor) -> f64 {
        match self {
            Self::Few(list) => evaluate(start, of_stat(list, stat), floor, |_, _| {}),
            Self::Many(index) => index.apply(stat, start, floor),
        }
    }
}

#[inline]
fn of_stat(list: &[ActiveModifier], stat: StatIndex) -> &[ActiveModifier] {
    let rest = &list[list.partition_point(|modifier| modifier.stat < stat)..];
    &rest[..rest.partition_point(|modifier| modifier.stat == stat)]
}

/// Grows by a quarter, not double: most actors have a handful of entries, and there are many actors.
pub(super) fn insert_tightly<T>(list: &mut Vec<T>, at: usize, item: T) {
    if list.len() == list.capacity() {
        list.reserve_exact(list.len() / 4 + 2);
    }
    list.insert(at, item);
}
