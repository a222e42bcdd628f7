//! Reading one entity into a checkpoint.

use std::sync::Arc;

use bevy::{ecs::query::QueryData, prelude::*};

use crate::{
    ecs::{
        ActorKind, KindEffects, LatestReset, SpawnOrder, TimeScale, UsedResets, WithDisabled,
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
    actions: Option<&'static DelayedActions>,
}

#[derive(Resource, FromWorld)]
pub(super) struct Copier(WithDisabled<QueryState<Copied>>);

impl Copier {
    pub(super) fn all(&mut self, world: &World) -> Vec<EntityCopy> {
        self.0
            .iter(world)
            .filter_map(|item| item.copy(world))
            .collect()
    }

    pub(super) fn some(
        &mut self,
        world: &World,
        actors: impl IntoIterator<Item = Entity>,
    ) -> Vec<EntityCopy> {
        let (mut copies, mut actions) = (Vec::new(), Vec::new());
        for item in self.0.iter_many(world, actors) {
            if let Some(copy) = item.copy(world) {
                copies.push(copy);
                actions.extend(item.actions.into_iter().flat_map(DelayedActions::iter));
            }
        }
        copies.extend(
            self.0
                .iter_many(world, actions)
                .filter_map(|item| item.copy(world)),
        );
        copies
    }
}

impl CopiedItem<'_, '_> {
    fn copy(&self, world: &World) -> Option<EntityCopy> {
        let (kind, owner) = self.action;
        (self.marks.held.is_none() && !self.marks.is_replica).then(|| EntityCopy {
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
        })
    }
}
