//! The modifiers of an actor that has many, arranged so that a change does not visit the others.
//!
//! Each group keeps exact totals, from which a large one is applied in one calculation. A small one
//! is applied modifier by modifier, as on any actor. So a value depends on the modifiers in force,
//! and not on which have come and gone.

use std::collections::BTreeMap;

use bevy::platform::collections::HashMap;
use smallvec::SmallVec;

use super::{
    evaluate::{ActiveModifier, GroupKey, Origin, evaluate},
    exact_sum::ExactSum,
};
use crate::definition::{OpKind, PercentFloor, StatIndex, finite, without_noise};

/// The most modifiers that are applied one by one.
pub(super) const FEW: usize = 64;

/// A serial, and a count for the modifiers that share one.
type Place = (u64, u64);

#[derive(Clone, Debug, Default)]
pub(crate) struct ModifierIndex {
    groups: BTreeMap<GroupKey, Group>,
    places: HashMap<Origin, SmallVec<[(GroupKey, Place); 1]>>,
    added: u64,
}

#[derive(Clone, Debug, Default)]
struct Group {
    members: BTreeMap<Place, ActiveModifier>,
    /// Of the weights, or for multipliers of their logarithms.
    terms: ExactSum,
    zeros: usize,
    negatives: usize,
}

impl ModifierIndex {
    pub(super) fn add(&mut self, modifier: ActiveModifier) {
        let (key, serial) = modifier.key();
        self.added += 1;
        let place = (serial, self.added);
        (self.places.entry(modifier.origin()).or_default()).push((key, place));
        let group = self.groups.entry(key).or_default();
        group.members.insert(place, modifier);
        group.terms.add(term(&modifier));
        group.zeros += usize::from(modifier.weight == 0.0);
        group.negatives += usize::from(modifier.weight < 0.0);
    }

    pub(super) fn remove(&mut self, origin: Origin, mut changed: impl FnMut(StatIndex)) {
        for (key, place) in self.places.remove(&origin).into_iter().flatten() {
            if let Some(group) = self.groups.get_mut(&key)
                && let Some(modifier) = group.members.remove(&place)
            {
                group.terms.remove(term(&modifier));
                group.zeros -= usize::from(modifier.weight == 0.0);
                group.negatives -= usize::from(modifier.weight < 0.0);
                if group.members.is_empty() {
                    self.groups.remove(&key);
                }
                changed(modifier.stat);
            }
        }
    }

    fn groups(&self, stat: StatIndex) -> impl Iterator<Item = &Group> {
        let all = (stat, i32::MIN, OpKind::Flat)..=(stat, i32::MAX, OpKind::Override);
        self.groups.range(all).map(|(_, group)| group)
    }

    pub(super) fn of(&self, stat: StatIndex) -> Vec<ActiveModifier> {
        let members = self.groups(stat).flat_map(|group| group.members.values());
        members.copied().collect()
    }

    pub(super) fn apply(&self, stat: StatIndex, start: f64, floor: PercentFloor) -> f64 {
        self.groups(stat)
            .fold(start, |value, group| group.apply(value, floor))
    }
}

fn term(modifier: &ActiveModifier) -> f64 {
    match modifier.kind {
        OpKind::PercentMult if modifier.weight != 0.0 => libm::log2(modifier.weight.abs()),
        _ => modifier.weight,
    }
}

impl Group {
    fn apply(&self, value: f64, floor: PercentFloor) -> f64 {
        let members = self.members.values();
        let Some(newest) = members.clone().next_back().filter(|_| members.len() > FEW) else {
            let members = SmallVec::<[_; FEW]>::from_iter(members.copied());
            return evaluate(value, &members, floor, |_, _| {});
        };
        let (sum, bulk) = self.terms.totals();
        match newest.kind {
            OpKind::Flat => without_noise(value + sum, value.abs() + bulk),
            OpKind::PercentAdd => finite(value * floor.apply(without_noise(1.0 + sum, 1.0 + bulk))),
            OpKind::PercentMult if self.zeros > 0 => 0.0,
            OpKind::PercentMult => {
                let sign = if self.negatives % 2 == 1 { -1.0 } else { 1.0 };
                finite(sign * value * finite(libm::exp2(sum)))
            }
            OpKind::Override => newest.weight,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::FEW;
    use crate::definition::Op;
    use crate::engine::stat::sample::Sample;

    /// Takes equal modifiers off in no order, and checks the value with each number that is left.
    fn count_down(op: Op, is_right: fn(f64, f64) -> bool) {
        let mut stats = Sample::new();
        let all = Vec::from_iter((0..3 * FEW).map(|_| stats.add(op)));
        for left in (0..all.len()).rev() {
            stats.remove(all[left * 37 % all.len()]);
            assert!(is_right(left as f64, stats.get("str")), "{left} of {op:?}");
        }
    }

    #[test]
    fn a_stat_is_right_for_any_number_of_modifiers() {
        count_down(Op::Flat(0.1), |left, value| value == (200.0 + left) / 10.0);
        count_down(Op::PercentAdd(0.01), |left, value| {
            value == (100.0 + left) / 5.0
        });
        count_down(Op::PercentMult(0.01), |left, value| {
            (value / (20.0 * libm::pow(1.01, left)) - 1.0).abs() < 1e-11
        });
    }

    #[test]
    fn the_newest_of_many_overrides_wins() {
        let mut stats = Sample::new();
        let all = Vec::from_iter((0..100).map(|it| stats.add(Op::Override(it.into()))));
        assert_eq!(stats.get("str"), 99.0);
        stats.remove(all[99]);
        assert_eq!(stats.get("str"), 98.0);
    }

    #[test]
    fn a_factor_of_zero_can_be_taken_off_many() {
        let mut stats = Sample::new();
        stats.set_base("str", 3.0);
        (0..99).for_each(|_| _ = stats.add(Op::PercentMult(1.0)));
        let void = stats.add(Op::PercentMult(-1.0));
        assert_eq!(stats.get("str"), 0.0);
        stats.remove(void);
        assert_eq!(stats.get("str"), 1.90147590034e30);
    }
}
