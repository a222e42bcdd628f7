//! What runs while the player is away.

use super::walk::Walk;
use crate::time::{Offline, TimeMode};

/// A cause with all that follows from it. Only in one that runs may a rule move a pool or reach another
/// actor, and does an application get its immediate tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Chain {
    /// It follows from `offline: Drop`, from a source that a restore cannot find, or from the skip `age`.
    NeverRuns,
    #[default]
    Runs,
    /// It runs from where it comes to something with `offline: Run`.
    Ages,
}

impl Chain {
    /// That of what comes due in such a step.
    #[inline]
    pub(super) fn of(mode: TimeMode) -> Self {
        match mode {
            TimeMode::Played | TimeMode::Advanced => Self::Runs,
            TimeMode::Aged => Self::NeverRuns,
            TimeMode::Away => Self::Ages,
        }
    }
}

impl Walk<'_> {
    /// The current chain, as it goes on through something of this actor's that has this policy.
    #[inline]
    pub(super) fn chain_through(&self, policy: Offline) -> Chain {
        match self.engine.timeline.chain {
            Chain::Ages if self.step.mode.emits_ticks(policy) => Chain::Runs,
            chain => chain,
        }
    }

    #[inline]
    pub(super) fn in_chain<R>(&mut self, chain: Chain, task: impl FnOnce(&mut Self) -> R) -> R {
        let before = std::mem::replace(&mut self.engine.timeline.chain, chain);
        let result = task(self);
        self.engine.timeline.chain = before;
        result
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::rig::Rig;

    const FINDS: &str = r#"(
        pools: {"gold": ()},
        effects: {
            "mine": (duration: "permanent", offline: Run, tick: (every: 10), on: [(when: Ticked, do: [Apply("nugget")])]),
            "rumour": (duration: 5, then: "nugget"),
            "bet": (duration: 99, offline: Drop, on: [(when: Ended, do: [Apply("prize")])]),
            "prize": (duration: 0, offline: Run, on: [(when: Applied, do: [Gain("gold", 100)])]),
            "nugget": (duration: 0, tags: ["find"], tick: (amount: 4, fills: "gold")),
            "luck": (duration: "permanent", on: [(when: Received("find"), do: [Gain("gold", 1)])]),
        },
    )"#;

    #[test]
    fn a_passive_answers_what_runs_while_away_and_not_what_ages_or_drops() {
        let earned = ["mine", "rumour", "bet"].map(|id| {
            let mut rig = Rig::new(FINDS);
            rig.apply_all("hero", &["luck", id]);
            rig.away("50");
            rig.pool("hero", "gold")
        });
        assert_eq!(earned, [25.0, 0.0, 0.0]);
    }
}
