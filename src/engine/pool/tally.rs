//! What has come into each pool in a jump, and what has gone out of it.

use super::state::PoolState;
use crate::definition::Amount;
use crate::engine::Walk;
use crate::event::PoolReport;

#[derive(Clone, Debug, Default)]
pub(super) struct Tally {
    before: Amount,
    latest: Amount,
    gained: Amount,
    lost: Amount,
}

impl Tally {
    #[inline]
    pub(super) fn note(&mut self, value: &Amount) {
        let sum = if *value > self.latest {
            (&mut self.gained, value - &self.latest)
        } else {
            (&mut self.lost, &self.latest - value)
        };
        *sum.0 += &sum.1;
        self.latest.clone_from(value);
    }
}

impl Walk<'_> {
    pub(in crate::engine) fn start_tallies(&mut self) {
        if let Some(pools) = &mut self.actor.pools {
            let now = pools.0.now();
            for state in pools.0.states.iter_mut() {
                let value = state.line(now).map(|line| line.value);
                state.tally = value.map(|value| {
                    Box::new(Tally {
                        before: value.clone(),
                        latest: value,
                        ..Tally::default()
                    })
                });
            }
        }
    }

    pub(in crate::engine) fn take_tallies(&mut self) -> Vec<PoolReport> {
        let Some(pools) = &mut self.actor.pools else {
            return Vec::new();
        };
        let now = pools.0.now();
        let report = |state: &mut PoolState| {
            let mut tally = state.tally.take()?;
            tally.note(&state.line(now)?.value);
            let [before, after, gained, lost] =
                [tally.before, tally.latest, tally.gained, tally.lost]
                    .map(|amount| amount.to_f64());
            Some(PoolReport {
                id: state.id,
                before,
                after,
                gained,
                lost,
            })
        };
        pools.0.states.iter_mut().filter_map(report).collect()
    }
}
