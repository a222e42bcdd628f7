//! The log in which the events of pools wait for the end of a step.

use bevy::ecs::entity::Entity;
use bevy::platform::collections::HashMap;
use smallvec::SmallVec;

use super::{set::Pools, transfer::Movement};
use crate::definition::{Amount, Direction, PoolId};
use crate::engine::Notice;
use crate::event::{EventTime, PoolCause, PoolChanged, PoolEmptied, PoolFilled};
use crate::time::Offline;

/// What has happened to an actor's pools. Repeats are summed, so a long absence makes few events.
#[derive(Default)]
pub(super) struct PoolLog {
    entries: SmallVec<[LogEntry; 1]>,
    /// The places of the entries that sum repeats, once there are many entries.
    sums: Option<Box<HashMap<SumKey, usize>>>,
    is_in_purchase: bool,
}

/// What the repeats that one entry sums have in common.
type SumKey = (PoolId, Direction, Option<PoolCause>, Option<Entity>);

struct LogEntry {
    at: EventTime,
    pool: PoolId,
    direction: Direction,
    source: Option<Entity>,
    /// `None` for reaching an end.
    cause: Option<PoolCause>,
    is_summed: bool,
    count: u64,
    moved: Amount,
    excess: Amount,
    value: Amount,
}

/// The original tells the game.
impl Clone for PoolLog {
    fn clone(&self) -> Self {
        Self::default()
    }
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

    pub(super) fn changed(
        &mut self,
        movement: &Movement,
        moved: &Amount,
        excess: &Amount,
        value: &Amount,
    ) {
        let &Movement {
            at,
            pool,
            direction,
            source,
            cause,
            ..
        } = movement;
        let entry = self.entry(at, pool, direction, source, Some(cause));
        entry.moved += moved;
        entry.excess += excess;
        entry.value.clone_from(value);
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
        let [moved, excess, value] = [Amount::ZERO; 3];
        let new = LogEntry {
            at,
            pool,
            direction,
            source,
            cause,
            is_summed: match cause {
                Some(PoolCause::Game) => false,
                // The game's own uses are told one by one.
                Some(PoolCause::Cost(_)) => at != EventTime::NOW || self.is_in_purchase,
                _ => true,
            },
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

    #[inline]
    pub(super) fn report(&mut self, actor: Entity, events: &mut impl Extend<(EventTime, Notice)>) {
        self.is_in_purchase = false;
        if !self.entries.is_empty() {
            events.extend(
                self.entries
                    .iter()
                    .map(|entry| (entry.at, entry.event(actor))),
            );
            self.entries.clear();
            self.sums.iter_mut().for_each(|sums| sums.clear());
        }
    }
}

impl LogEntry {
    #[inline]
    fn sum_key(&self) -> Option<SumKey> {
        let source = self
            .source
            .filter(|_| matches!(self.cause, Some(PoolCause::Rule(_))));
        self.is_summed
            .then_some((self.pool, self.direction, self.cause, source))
    }

    #[inline]
    fn event(&self, entity: Entity) -> Notice {
        let Self {
            pool: id,
            source,
            count,
            ..
        } = *self;
        let signed = |amount: &Amount| match self.direction {
            Direction::Up => amount.to_f64(),
            Direction::Down => 0.0 - amount.to_f64(),
        };
        match (self.cause, self.direction) {
            (None, Direction::Up) => PoolFilled {
                entity,
                id,
                source,
                count,
            }
            .into(),
            (None, Direction::Down) => PoolEmptied {
                entity,
                id,
                source,
                count,
            }
            .into(),
            (Some(cause), _) => {
                let (amount, excess, value) = (
                    signed(&self.moved),
                    signed(&self.excess),
                    self.value.to_f64(),
                );
                PoolChanged {
                    entity,
                    id,
                    amount,
                    excess,
                    value,
                    source,
                    cause,
                }
                .into()
            }
        }
    }
}

impl Pools {
    /// For a change that has made nothing due.
    #[inline]
    pub(crate) fn report_unwalked(
        &mut self,
        actor: Entity,
        events: &mut impl Extend<(EventTime, Notice)>,
    ) {
        self.0.states.rescheduled.clear();
        self.0.log.report(actor, events);
    }

    /// Sums the costs from now until the game is told.
    pub(in crate::engine) fn sum_costs(&mut self) {
        self.0.log.is_in_purchase = true;
    }

    /// Whether the log has more than that a pool has filled by ageing, as most do in any absence.
    pub(super) fn has_payout(&self) -> bool {
        let policy = |id| Some(self.0.states.find(id)?.definition.as_ref()?.offline);
        let mut entries = self.0.log.entries.iter();
        entries.any(|entry| entry.cause.is_some() || policy(entry.pool) == Some(Offline::Run))
    }
}
