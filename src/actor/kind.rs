use std::sync::Arc;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use crate::{
    definition::{Definitions, KindDefinition, KindId},
    format::{v2, v3},
};

/// Makes an actor one of the `kinds` of the definitions. It brings [`Stats`](crate::stat::Stats),
/// [`Cooldowns`](crate::cooldown::Cooldowns) and [`Pools`](crate::pool::Pools).
///
/// The kind's bases lie between the definitions' and the actor's own. They are never saved, so a
/// patch reaches saved actors. An actor gets each of its effects once: when it is new, or when a
/// patch has added one. Inserting another kind changes the bases and the pools, and applies nothing.
///
/// An actor that is restored without a kind gets the one that it was saved with.
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::prelude::*};
/// fn spawn_ogre(mut commands: Commands) {
///     commands.spawn(ActorKind::new("ogre"));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Reflect, Serialize, Deserialize)]
#[component(immutable, on_insert = announce_kind, on_discard = keep_started, on_remove = announce_kind)]
#[reflect(opaque, Component, Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[serde(from = "v2::ActorKind", into = "v2::ActorKind")]
pub struct ActorKind {
    id: KindId,
    /// Whether the time for its effects has passed.
    pub(crate) is_started: bool,
    /// Whether it came with saved state, and so goes with it.
    pub(crate) is_restored: bool,
}

/// The effects that an actor has had from its kinds, so that it gets none twice. The plugin keeps it; a
/// save system that lists components must list it too.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(opaque, Component, Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[serde(transparent)]
pub struct KindEffects(pub(crate) v3::KindEffects);

/// An actor has been given a kind, or has lost one.
#[derive(EntityEvent)]
pub(crate) struct KindChanged {
    pub(crate) entity: Entity,
}

impl ActorKind {
    /// The kind with this id.
    pub fn new(id: impl Into<KindId>) -> Self {
        Self {
            id: id.into(),
            is_started: false,
            is_restored: false,
        }
    }

    /// Which kind it is.
    pub fn id(&self) -> KindId {
        self.id
    }

    pub(crate) fn restored(id: KindId) -> Self {
        Self {
            is_restored: true,
            ..Self::new(id)
        }
    }

    pub(crate) fn started(self) -> Self {
        Self {
            is_started: true,
            ..self
        }
    }
}

pub(crate) fn kind_of(world: &World, actor: Entity) -> Option<&Arc<KindDefinition>> {
    let id = world.get::<ActorKind>(actor)?.id;
    world.get_resource::<Definitions>()?.shared_kind(id)
}

fn announce_kind(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    world.commands().trigger(KindChanged { entity });
}

/// An actor whose kind is replaced is not new, and counts as having had the effects of the new one.
fn keep_started(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if world
        .get::<ActorKind>(entity)
        .is_some_and(|old| old.is_started)
    {
        world.commands().queue(move |world: &mut World| {
            if let Some(&new) = world.get::<ActorKind>(entity).filter(|it| !it.is_started) {
                let kind = kind_of(world, entity).cloned();
                let mut actor = world.entity_mut(entity);
                if let Some(KindEffects(v3::KindEffects::Given(given))) =
                    actor.get_mut().as_deref_mut()
                    && let Some(kind) = kind
                    && given.iter().all(|&(from, _)| from != kind.id())
                {
                    given.extend(kind.listed_effects());
                }
                actor.insert(new.started());
            }
        });
    }
}

impl From<ActorKind> for v2::ActorKind {
    fn from(kind: ActorKind) -> Self {
        Self {
            id: kind.id,
            started: kind.is_started,
        }
    }
}

impl From<v2::ActorKind> for ActorKind {
    fn from(saved: v2::ActorKind) -> Self {
        Self {
            is_started: saved.started,
            ..Self::new(saved.id)
        }
    }
}
