//! The log in which the events of pools wait for the end of a step.

use std::mem;

use bevy::{platform::collections::HashMap, prelude::*};
use smallvec::SmallVec;

use super::{Movement, PoolCause, PoolChanged, PoolEmptied, PoolFilled, Pools};
use crate::{
    actor::{EventTime, announce, is_replica},
    definition::{Direction, PoolAmount, PoolId},
    time::Offline,
};

/// What has happened to an actor's pools. Repeats are summed, so a long absence makes few events.
#[derive(Default)]
pub(super) struct PoolLog {
    entries: SmallVec<[LogEntry; 1]>,
    /// The places of the entries that sum repeats, once there are many entries.
    sums: Option<Box<HashMap<SumKey, usize>>>,
}

/// What the repeats that one entry sums have in common.
type SumKey = (PoolId, Direction, Option<PoolCause>, Option<Entity>);

#[derive(Clone, Copy)]
struct LogEntry {
    at: EventTime,
    pool: PoolId,
    direction: Direction,
    source: Option<Entity>,
    /// `None` for reaching an end.
    cause: Option<PoolCause>,
    count: u64,
    moved: PoolAmount,
    excess: PoolAmount,
    value: PoolAmount,
}

impl PoolLog {
    pub(super) fn reached(
        &mut self,
        at: EventTime,
        pool: PoolId,
        end: Direction,
        source: Option<Entity>,
    ) {
        self.entry(at, pool, end, source, None).count += 1;
    }

    pub(super) fn changed(&mut self, movement: &Movement, moved: PoolAmount, value: PoolAmount) {
        let &Movement {
            at,
            pool,
            direction,
            source,
            cause,
            amount,
        } = movement;
        let entry = self.entry(at, pool, direction, source, Some(cause));
        entry.moved = entry.moved + moved;
        entry.excess = entry.excess + (amount - moved);
        entry.value = value;
    }

    #[inline]
    fn entry(
        &mut self,
        at: EventTime,
        pool: PoolId,
        direction: Direction,
        source: Option<Entity>,
        cause: Option<PoolCause>,
    ) -> &mut LogEntry {
        let [moved, excess, value] = [PoolAmount::ZERO; 3];
        let new = LogEntry {
            at,
            pool,
            direction,
            source,
            cause,
            count: 0,
            moved,
            excess,
            value,
        };
        let next = self.entries.len();
        let place = new.sum_key().map_or(next, |key| self.place_of(key));
        if place == next {
            self.entries.push(new);
        }
        &mut self.entries[place]
    }

    /// That of the next entry, if there is none for the key yet.
    fn place_of(&mut self, key: SumKey) -> usize {
        const FEW: usize = 16;
        let (keys, next) = (
            self.entries.iter().map(LogEntry::sum_key),
            self.entries.len(),
        );
        if next <= FEW {
            return keys.take_while(|&other| other != Some(key)).count();
        }
        let sums = self.sums.get_or_insert_default();
        if sums.is_empty() {
            sums.extend(keys.zip(0..).filter_map(|(key, at)| Some((key?, at))));
        }
        *sums.entry(key).or_insert(next)
    }
}

impl LogEntry {
    #[inline]
    fn sum_key(&self) -> Option<SumKey> {
        let source = match self.cause {
            Some(PoolCause::Game) => return None,
            // The game's own uses are told one by one.
            Some(PoolCause::Cost(_)) if self.at == EventTime::NOW => return None,
            None | Some(PoolCause::Cost(_) | PoolCause::Tick { .. }) => None,
            Some(PoolCause::Rule(_)) => self.source,
        };
        Some((self.pool, self.direction, self.cause, source))
    }

    fn announce(self, world: &mut World, entity: Entity) {
        let Self {
            at,
            pool: id,
            source,
            count,
            ..
        } = self;
        let signed = |amount: PoolAmount| match self.direction {
            Direction::Up => amount.to_f64(),
            Direction::Down => 0.0 - amount.to_f64(),
        };
        match (self.cause, self.direction) {
            (None, Direction::Up) => announce(
                world,
                at,
                PoolFilled {
                    entity,
                    id,
                    source,
                    count,
                },
            ),
            (None, Direction::Down) => announce(
                world,
                at,
                PoolEmptied {
                    entity,
                    id,
                    source,
                    count,
                },
            ),
            (Some(cause), _) => {
                let (amount, excess, value) =
                    (signed(self.moved), signed(self.excess), self.value.to_f64());
                announce(
                    world,
                    at,
                    PoolChanged {
                        entity,
                        id,
                        amount,
                        excess,
                        value,
                        source,
                        cause,
                    },
                );
            }
        }
    }
}

impl Pools {
    /// Whether the log has more than that a pool has filled by ageing, as most do in any absence.
    pub(super) fn has_payout(&self) -> bool {
        let runs = |id| {
            self.state(id)
                .and_then(|it| it.definition.as_ref())
                .is_some_and(|it| it.offline == Offline::Run)
        };
        (self.set.log.entries.iter()).any(|entry| entry.cause.is_some() || runs(entry.pool))
    }

    pub(crate) fn has_unannounced_events(&self) -> bool {
        !self.set.log.entries.is_empty()
    }
}

/// Sends the events in an actor's log. Returns whether its pools are due.
pub(crate) fn announce_log(world: &mut World, actor: Entity) -> bool {
    let Some(mut pools) = world.get_mut::<Pools>(actor) else {
        return false;
    };
    let is_due = pools.timer.is_due();
    let log = &mut pools.bypass_change_detection().set.log;
    if log.entries.is_empty() {
        return is_due;
    }
    let mut entries = mem::take(&mut log.entries);
    log.sums.iter_mut().for_each(|sums| sums.clear());
    // On a client, only the server knows what has happened.
    if !is_replica(world, actor) {
        entries.iter().for_each(|it| it.announce(world, actor));
    }
    // Kept for its capacity.
    if entries.spilled()
        && let Some(mut pools) = world.get_mut::<Pools>(actor)
    {
        entries.clear();
        pools.bypass_change_detection().set.log.entries = entries;
    }
    is_due
}
