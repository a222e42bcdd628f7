//! Reading one entity into a checkpoint.

use std::sync::Arc;

use bevy::{ecs::query::QueryData, prelude::*};

use crate::{
    definition::Definitions,
    ecs::{
        ActorKind, KindEffects, LatestReset, Replica, SpawnOrder, TimeScale, UsedResets,
        WithDisabled, log_warning_once,
        parts::{Marks, PartsReadOnly},
        source::Tied,
        timer::{ActionKind, CopiedAction, DelayedActionOf, DelayedActions, Spawns},
    },
    engine::{ActorState, timer::Countdown},
};

pub(super) struct EntityCopy {
    pub(super) entity: Entity,
    pub(super) order: SpawnOrder,
    pub(super) state: ActorState,
    pub(super) has_list: bool,
    pub(super) is_tied: bool,
    pub(super) kind: Option<ActorKind>,
    pub(super) kind_effects: Option<KindEffects>,
    pub(super) scale: Option<TimeScale>,
    pub(super) resets: (Option<LatestReset>, Option<UsedResets>),
    pub(super) countdown: Option<Countdown>,
    pub(super) spawns: Option<Spawns>,
    /// Present if it is a delayed action, with its owner.
    pub(super) action: Option<(Arc<dyn CopiedAction>, Option<Entity>)>,
}

#[derive(QueryData)]
struct Copied {
    entity: Entity,
    order: &'static SpawnOrder,
    parts: PartsReadOnly,
    marks: Marks,
    is_tied: Has<Tied>,
    kind: (Option<&'static ActorKind>, Option<&'static KindEffects>),
    scale: Option<&'static TimeScale>,
    resets: (Option<&'static LatestReset>, Option<&'static UsedResets>),
    countdown: Option<&'static Countdown>,
    spawns: Option<&'static Spawns>,
    action: (
        Option<&'static ActionKind>,
        Option<&'static DelayedActionOf>,
    ),
}

type Listed = (Entity, &'static SpawnOrder, Option<&'static DelayedActions>);

#[derive(Resource, FromWorld)]
pub(super) struct Copier {
    listed: WithDisabled<QueryState<Listed, Without<Replica>>>,
    copied: WithDisabled<QueryState<Copied>>,
}

impl Copier {
    pub(super) fn all(&mut self, world: &World) -> Vec<EntityCopy> {
        let all = self
            .listed
            .iter(world)
            .map(|(entity, &order, _)| (order, entity))
            .collect();
        self.copy(world, all)
    }

    pub(super) fn some(
        &mut self,
        world: &World,
        actors: impl IntoIterator<Item = Entity>,
    ) -> Vec<EntityCopy> {
        let (mut all, mut actions) = (Vec::new(), Vec::new());
        for (actor, &order, own) in self.listed.iter_many(world, actors) {
            all.push((order, actor));
            actions.extend(own.into_iter().flat_map(DelayedActions::iter));
        }
        all.extend(
            self.listed
                .iter_many(world, actions)
                .map(|(action, &order, _)| (order, action)),
        );
        self.copy(world, all)
    }

    /// A copy is large, so the ids are what is sorted.
    fn copy(&mut self, world: &World, mut all: Vec<(SpawnOrder, Entity)>) -> Vec<EntityCopy> {
        all.sort();
        all.dedup();
        let is_loaded = world.get_resource().is_some_and(Definitions::is_loaded);
        let mut copies = Vec::with_capacity(all.len());
        for item in self
            .copied
            .iter_many(world, all.iter().map(|(_, entity)| entity))
        {
            if item.marks.held.is_none() && (is_loaded || item.parts.simulated.is_none()) {
                copies.push(item.copy(world));
            } else {
                log_warning_once(
                    world,
                    "a checkpoint has left out an actor that is not ready: capture it after `ActorReady`",
                );
            }
        }
        copies
    }
}

impl CopiedItem<'_, '_> {
    fn copy(&self, world: &World) -> EntityCopy {
        let (kind, owner) = self.action;
        EntityCopy {
            entity: self.entity,
            order: *self.order,
            state: self.parts.copy(&self.marks),
            has_list: self.marks.list.is_some(),
            is_tied: self.is_tied,
            kind: self.kind.0.copied(),
            kind_effects: self.kind.1.cloned(),
            scale: self.scale.cloned(),
            resets: (self.resets.0.copied(), self.resets.1.cloned()),
            countdown: self.countdown.cloned(),
            spawns: self.spawns.cloned(),
            action: kind.and_then(|kind| {
                Some((
                    (kind.copy)(world.entity(self.entity))?,
                    owner.map(DelayedActionOf::owner),
                ))
            }),
        }
    }
}
