//! An actor's kind, and the effects that it brings.

use std::sync::Arc;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    platform::collections::HashSet,
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::{bind::bind_pools, bridge::Bridge, clocks::Replica};
use crate::{
    definition::{Definitions, EffectId, KindDefinition, KindId, Lifetime},
    ecs::reaction::{Task, on_entity, submit},
    engine::{Author, Operation, cooldown::Cooldowns, pool::Pools, stat::Stats},
    format::{v2, v3},
    offline::OfflineDecay,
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
#[component(immutable, on_insert = follow_kind, on_discard = keep_started, on_remove = follow_kind)]
#[require(Stats, Cooldowns, Pools)]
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

/// It rebuilds nothing, since a load may be halfway through the actor's components.
fn follow_kind(world: DeferredWorld, context: HookContext) {
    on_entity(world, context, |actor| {
        let (id, kind) = (actor.id(), kind_of(actor.world(), actor.id()).cloned());
        actor
            .get_mut::<Stats>()
            .into_iter()
            .for_each(|mut stats| stats.set_kind(kind.clone()));
        bind_pools(actor);
        if actor.get::<ActorKind>().is_some_and(|own| !own.is_started)
            && !actor.contains::<Replica>()
        {
            actor.world_scope(|world| {
                submit(
                    world,
                    id,
                    Task::job(|bridge, actor| bridge.start_kind(actor)),
                )
            });
        }
    });
}

/// An actor whose kind is replaced is not new, and counts as having had the effects of the new one.
fn keep_started(world: DeferredWorld, context: HookContext) {
    if world
        .get::<ActorKind>(context.entity)
        .is_some_and(|old| old.is_started)
    {
        on_entity(world, context, |actor| {
            if let Some(&new) = actor.get::<ActorKind>().filter(|new| !new.is_started) {
                if let Some(kind) = kind_of(actor.world(), actor.id()).cloned()
                    && let Some(KindEffects(v3::KindEffects::Given(given))) =
                        actor.get_mut().as_deref_mut()
                    && given.iter().all(|&(from, _)| from != kind.id())
                {
                    given.extend(kind.listed_effects());
                }
                actor.insert(new.started());
            }
        });
    }
}

/// Makes an actor that starts over get the effects of its kind again, if the game gave it that kind.
pub(crate) fn restart_kind(mut actor: EntityWorldMut) {
    if let Some(kind) = actor.take::<ActorKind>().filter(|own| !own.is_restored) {
        actor.insert(ActorKind::new(kind.id()));
    }
}

/// It may say so of an actor that has had other kinds, and lacks nothing.
pub(super) fn is_behind_kind(world: &World, actor: Entity) -> bool {
    let is_started = (world.get::<ActorKind>(actor)).is_some_and(|it| it.is_started);
    let Some(kind) = kind_of(world, actor).filter(|_| is_started) else {
        return false;
    };
    match world.get(actor) {
        Some(KindEffects(v3::KindEffects::Given(given))) => {
            !given.iter().copied().eq(kind.listed_effects())
        }
        _ => true,
    }
}

impl Bridge<'_> {
    /// It runs when the actor is ready, before the commands that the game has given since its spawn.
    fn start_kind(&mut self, id: Entity) {
        let mut actor = self.world.entity_mut(id);
        if let Some(&kind) = actor.get::<ActorKind>().filter(|own| !own.is_started) {
            let was_restored = actor
                .get::<OfflineDecay>()
                .is_some_and(|decay| decay.was_restored);
            let given = actor.get::<KindEffects>().filter(|_| was_restored).cloned();
            actor.insert((
                kind.started(),
                given.unwrap_or(KindEffects(v3::KindEffects::NONE)),
            ));
            self.follow_kind_effects(id);
            self.announce_links(id);
        }
    }

    /// Applies the effects that an actor's kind lists and that it has never had from a kind, and takes
    /// away the passives that the kind no longer lists.
    pub(super) fn follow_kind_effects(&mut self, actor: Entity) {
        let kind = kind_of(self.world, actor).filter(|_| is_behind_kind(self.world, actor));
        let Some(kind) = kind.cloned() else {
            return;
        };
        let definitions = self.definitions();
        let rename = |&(kind, effect): &(KindId, EffectId)| {
            let kind = definitions
                .shared_kind(kind)
                .map_or(kind, |current| current.id());
            (kind, definitions.current_effect(effect))
        };
        let had: Vec<_> = match self.world.get(actor) {
            Some(KindEffects(v3::KindEffects::Given(given))) => given.iter().map(rename).collect(),
            _ => kind.listed_effects().collect(),
        };
        let (mut dropped, mut given): (Vec<_>, Vec<_>) =
            had.iter().partition(|&&(from, _)| from == kind.id());
        let listed = HashSet::<_>::from_iter(kind.listed_effects());
        dropped.retain(|entry| !listed.contains(entry));
        // A passive that is taken away comes back if it is listed again. Anything else has been had.
        let is_passive = |id| {
            definitions
                .effect(id)
                .is_some_and(|own| own.duration() == Lifetime::Permanent)
        };
        given.extend(dropped.iter().filter(|&&(_, id)| !is_passive(id)));
        given.extend(kind.listed_effects());
        self.world
            .entity_mut(actor)
            .insert(KindEffects(v3::KindEffects::Given(given)));
        let had = HashSet::<_>::from_iter(had.into_iter().map(|(_, effect)| effect));
        self.walk(actor, |walk| {
            dropped
                .into_iter()
                .for_each(|(_, id)| walk.remove_passive(id));
            for (_, added) in kind.listed_effects().filter(|(_, id)| !had.contains(id)) {
                // A refusal has its own event.
                _ = walk.perform(Operation::Apply(added.into()), &Author::default());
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
