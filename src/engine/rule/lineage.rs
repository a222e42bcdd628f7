//! Which rules have led to what is happening. A rule never answers a hit that it has itself led to in this
//! instant, so two sets of thorns come to an end, and a proc does not set itself off.

use std::{iter, num::NonZeroU32};

use crate::definition::RuleId;
use crate::engine::{Member, Walk};

/// The latest of those rules, as a place in [`Lineages`], counted from 1.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::engine) struct Lineage(Option<NonZeroU32>);

/// Each with the one before it. They last for one instant.
#[derive(Default)]
pub(in crate::engine) struct Lineages(Vec<(Member, RuleId, Lineage)>);

impl Lineages {
    #[inline]
    pub(in crate::engine) fn clear(&mut self) {
        self.0.clear();
    }
}

impl Walk<'_> {
    /// Counts a rule of this actor as leading to all that follows, unless it has led here.
    pub(super) fn lead_on(&mut self, rule: RuleId) -> bool {
        let (Lineages(all), current) =
            (&mut self.engine.lineages, &mut self.engine.timeline.lineage);
        let link = |Lineage(at): Lineage| Some(&all[at?.get() as usize - 1]);
        let is_new = iter::successors(link(*current), |&&(.., before)| link(before))
            .all(|&(member, other, _)| (member, other) != (self.member, rule));
        if is_new {
            all.push((self.member, rule, *current));
            *current = Lineage(NonZeroU32::new(all.len() as u32));
        }
        is_new
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::{hit::Hit, rig::Rig};

    #[test]
    fn a_level_that_a_rule_brings_by_a_new_max_is_in_its_lineage() {
        let mut rig = Rig::new(
            r#"(
            stats: {"size": (base: 100)},
            pools: {"health": (max: "size", start: 50, levels: [(at_most: 0.3, effect: "low")])},
            hits: {"damage": (drains: "health")},
            effects: {
                "low": (duration: "permanent", on: [(when: Applied, do: [Hit(kind: "damage", amount: 1)])]),
                "grown": (duration: 9, max_stacks: 9, modifiers: [(stat: "size", op: Flat(100))]),
                "giant": (duration: 9, on: [(when: Took("damage"), do: [Apply("grown")])]),
            },
        )"#,
        );
        rig.apply("hero", "giant");
        rig.hit("hero", Hit::new("damage", 1.0));
        assert_eq!(
            (rig.pool("hero", "health"), rig.stat("hero", "size")),
            (48.0, 200.0)
        );
    }
}
