//! What a host that has queries, and no `World`, knows of the actors around one.

use std::sync::Arc;

use bevy::{
    ecs::{
        archetype::Archetypes, component::Components, entity::Entities, entity_disabling::Disabled,
        system::SystemParam,
    },
    prelude::*,
};

use super::{
    kind::ActorKind,
    link::LinkedBy,
    source::{AffectedActors, Gone, Tied},
    spawn_order::SpawnOrder,
};
use crate::{
    definition::{Definitions, KindDefinition, LinkId},
    engine::{Among, Presence, effect::is_awaited},
    event::Age,
};

#[derive(SystemParam)]
pub(super) struct Surroundings<'w, 's> {
    kinds: Query<'w, 's, &'static ActorKind, Allow<Disabled>>,
    linked: Query<'w, 's, &'static LinkedBy, Allow<Disabled>>,
    affected: Query<'w, 's, &'static AffectedActors, Allow<Disabled>>,
    ages: Query<'w, 's, (Option<&'static SpawnOrder>, Has<Tied>), Allow<Disabled>>,
    /// For `Gone`, since no query here can see an entity that has it.
    archetypes: &'w Archetypes,
    components: &'w Components,
    entities: &'w Entities,
}

impl Surroundings<'_, '_> {
    pub(super) fn kind(
        &self,
        actor: Entity,
        definitions: &Definitions,
    ) -> Option<Arc<KindDefinition>> {
        definitions
            .shared_kind(self.kinds.get(actor).ok()?.id())
            .cloned()
    }

    pub(super) fn presence(&self, entity: Entity) -> Presence {
        let gone = self
            .components
            .component_id::<Gone>()
            .filter(|_| cfg!(feature = "ggrs"));
        let place = self.entities.get_spawned(entity);
        match place.is_ok_and(|place| {
            gone.is_none_or(|gone| !self.archetypes[place.archetype_id].contains(gone))
        }) {
            true => Presence::Here,
            false if is_awaited(entity) => Presence::Awaited,
            false => Presence::Gone,
        }
    }

    pub(super) fn age(&self, actor: Entity) -> Option<Age> {
        Some(self.ages.get(actor).ok()?.0?.age())
    }

    pub(super) fn followers(&self, end: Entity, link: LinkId) -> Vec<(Age, Entity)> {
        let followers = self
            .linked
            .get(end)
            .into_iter()
            .flat_map(|own| own.iter(link));
        followers
            .filter_map(|actor| Some((self.age(actor)?, actor)))
            .collect()
    }

    pub(super) fn affected(&self, source: Entity, among: Among) -> Vec<Entity> {
        let mut actors = Vec::from_iter(
            self.affected
                .get(source)
                .into_iter()
                .flat_map(|own| own.actors.iter().copied()),
        );
        actors.retain(|&actor| {
            self.ages
                .get(actor)
                .is_ok_and(|(_, is_tied)| is_tied || among == Among::All)
        });
        actors.sort_by_cached_key(|&actor| (self.age(actor), actor));
        actors
    }
}
