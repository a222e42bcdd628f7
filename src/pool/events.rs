//! The events of pools, and the log in which they wait for the end of a step.

use bevy::{ecs::entity::MapEntities, platform::collections::HashMap, prelude::*};
use serde::{Deserialize, Serialize};

use super::{Movement, Pools};
use crate::{
    actor::{EventTime, Replica, announce},
    definition::{CooldownId, Direction, EffectId, PoolAmount, PoolId, RuleId},
};

/// Something has added to a pool or taken from it. Regeneration and a new `max` do not send it.
///
/// Within one step, the ticks of one instance come as one event for each pool. So does what one rule
/// does for one source.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct PoolChanged {
    /// The actor.
    #[entities]
    pub entity: Entity,
    /// The pool.
    pub id: PoolId,
    /// How far it moved: above zero for a gain, and below for a drain or a cost.
    pub amount: f64,
    /// What did not fit, with the same sign: overhealing, overkill, or what spilled to another pool.
    pub excess: f64,
    /// What it held afterwards.
    pub value: f64,
    /// Who caused it, if that is known.
    #[entities]
    pub source: Option<Entity>,
    /// What caused it.
    #[entities]
    pub cause: PoolCause,
}

/// What has changed a pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize, MapEntities)]
#[reflect(opaque, Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub enum PoolCause {
    /// The game's own gain, drain, spending or setting.
    Game,
    /// The cost of using this cooldown.
    Cost(CooldownId),
    /// The ticks of an effect.
    #[non_exhaustive]
    Tick {
        /// The effect.
        id: EffectId,
        /// The entity of the instance, which may be gone.
        #[entities]
        instance: Entity,
    },
    /// A rule, or the `do` of a cooldown.
    Rule(RuleId),
}

/// A drain, a cost or regeneration has brought a pool to zero. A new `max` does not send it.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct PoolEmptied {
    /// The actor.
    #[entities]
    pub entity: Entity,
    /// The pool.
    pub id: PoolId,
    /// Who caused it the first time, if that is known.
    #[entities]
    pub source: Option<Entity>,
    /// How many times it happened in the step.
    pub count: u64,
}

/// A gain or regeneration has brought a pool to its `max`. A new `max` does not send it.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct PoolFilled {
    /// The actor.
    #[entities]
    pub entity: Entity,
    /// The pool.
    pub id: PoolId,
    /// Who caused it the first time, if that is known.
    #[entities]
    pub source: Option<Entity>,
    /// How many times it happened in the step.
    pub count: u64,
}

/// What has happened to an actor's pools. Repeats are summed, so a long absence makes few events.
#[derive(Default)]
pub(super) struct PoolLog {
    entries: Vec<Entry>,
    /// The places of the entries that sum repeats. Those of reaching an end have no cause.
    sums: HashMap<(PoolId, Direction, Option<PoolCause>, Option<Entity>), usize>,
}

#[derive(Clone, Copy)]
struct Entry {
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

    fn entry(
        &mut self,
        at: EventTime,
        pool: PoolId,
        direction: Direction,
        source: Option<Entity>,
        cause: Option<PoolCause>,
    ) -> &mut Entry {
        let next = self.entries.len();
        let mut sum = |source| {
            *self
                .sums
                .entry((pool, direction, cause, source))
                .or_insert(next)
        };
        let place = match cause {
            Some(PoolCause::Game) => next,
            // The game's own uses are told one by one.
            Some(PoolCause::Cost(_)) if at == EventTime::NOW => next,
            None | Some(PoolCause::Cost(_) | PoolCause::Tick { .. }) => sum(None),
            Some(PoolCause::Rule(_)) => sum(source),
        };
        if place == next {
            let [moved, excess, value] = [PoolAmount::ZERO; 3];
            self.entries.push(Entry {
                at,
                pool,
                direction,
                source,
                cause,
                count: 0,
                moved,
                excess,
                value,
            });
        }
        &mut self.entries[place]
    }
}

impl Entry {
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
                [PoolFilled {
                    entity,
                    id,
                    source,
                    count,
                }],
            ),
            (None, Direction::Down) => announce(
                world,
                at,
                [PoolEmptied {
                    entity,
                    id,
                    source,
                    count,
                }],
            ),
            (Some(cause), _) => {
                let (amount, excess, value) =
                    (signed(self.moved), signed(self.excess), self.value.to_f64());
                announce(
                    world,
                    at,
                    [PoolChanged {
                        entity,
                        id,
                        amount,
                        excess,
                        value,
                        source,
                        cause,
                    }],
                );
            }
        }
    }
}

impl Pools {
    pub(crate) fn has_unannounced_events(&self) -> bool {
        self.log.as_ref().is_some_and(|log| !log.entries.is_empty())
    }
}

/// Sends the events in an actor's log.
pub(super) fn announce_log(world: &mut World, actor: Entity) {
    let pools = world
        .get_mut::<Pools>(actor)
        .filter(|it| it.has_unannounced_events());
    let Some(mut log) = pools.and_then(|mut it| it.bypass_change_detection().log.take()) else {
        return;
    };
    // On a client, only the server knows what has happened.
    if world.get::<Replica>(actor).is_none() {
        log.entries.iter().for_each(|it| it.announce(world, actor));
    }
    log.entries.clear();
    log.sums.clear();
    // Kept for its capacity.
    if let Some(mut pools) = world.get_mut::<Pools>(actor) {
        pools.bypass_change_detection().log = Some(log);
    }
}
