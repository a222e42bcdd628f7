//! Which rules have led to what is happening. A rule never answers a hit that it has itself led to in this
//! instant, so two sets of thorns come to an end, and a proc does not set itself off.

use std::iter;

use crate::definition::RuleId;
use crate::engine::{Member, Walk};

/// The latest of those rules, as a place in [`Lineages`].
#[derive(Clone, Copy, Default)]
pub(in crate::engine) struct Lineage(Option<u32>);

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
        let link = |Lineage(at): Lineage| Some(&all[at? as usize]);
        let is_new = iter::successors(link(*current), |&&(.., before)| link(before))
            .all(|&(member, other, _)| (member, other) != (self.member, rule));
        if is_new {
            all.push((self.member, rule, *current));
            *current = Lineage(Some(all.len() as u32 - 1));
        }
        is_new
    }
}
