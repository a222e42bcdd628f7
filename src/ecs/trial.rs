//! Walks on copies of actors, from a system that only reads. The world stays as it is.

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};

use super::{
    bridge::EngineLimits,
    parts::{Marks, PartsReadOnly},
    reaction::Held,
    surroundings::Surroundings,
};
use crate::{
    definition::{Definitions, LinkId},
    engine::{
        Actor, Among, ChangedParts, Engine, Host, Loan, Presence, Rebuild, Role, Walk,
        rule::RandomStream,
    },
    event::Age,
    time::Binding,
};

#[derive(SystemParam)]
pub(super) struct Trials<'w, 's> {
    pub(super) parts: Query<'w, 's, (PartsReadOnly, Marks), Allow<Disabled>>,
    pub(super) surroundings: Surroundings<'w, 's>,
    pub(super) definitions: Res<'w, Definitions>,
    limits: Res<'w, EngineLimits>,
}

impl Trials<'_, '_> {
    /// `None` if the actor cannot be had.
    pub(super) fn walk<R>(&self, actor: Entity, task: impl FnOnce(&mut Walk) -> R) -> Option<R> {
        let (mut engine, mut host) = (
            Engine::new(self.limits.0),
            Copier {
                trials: self,
                ids: 0,
            },
        );
        Some(task(&mut engine.walk(
            &self.definitions,
            &mut host,
            actor,
        )?))
    }
}

struct Copier<'a, 'w, 's> {
    trials: &'a Trials<'w, 's>,
    /// How many it has given.
    ids: u64,
}

impl Host for Copier<'_, '_, '_> {
    fn lend(&mut self, id: Entity, actor: &mut Actor) -> Option<Loan> {
        let (parts, marks) = self
            .trials
            .parts
            .get(id)
            .ok()
            .filter(|(_, marks)| marks.held != Some(&Held::Busy))?;
        marks.describe(id, actor);
        if actor.role == Role::Replica {
            actor.role = Role::Ready;
        }
        actor.effects = parts.simulated.map_or_else(default, |own| own.0.clone());
        (actor.stats, actor.pools, actor.cooldowns) = (
            parts.stats.cloned(),
            parts.pools.cloned(),
            parts.cooldowns.cloned(),
        );
        actor.random = parts.random.cloned();
        // A clone is not bound.
        let rebuild = Rebuild {
            binding: Binding::new(),
            kind: self.trials.surroundings.kind(id, &self.trials.definitions),
            kept: actor
                .effects
                .alive()
                .map(|(_, instance)| instance.entity)
                .collect(),
            ..default()
        };
        Some(Loan {
            rebuild: Some(Box::new(rebuild)),
            ..default()
        })
    }

    fn take_back(&mut self, actor: &mut Actor, _: ChangedParts) {
        *actor = Actor::default();
    }

    fn presence(&self, entity: Entity) -> Presence {
        self.trials.surroundings.presence(entity)
    }

    fn followers(&self, end: Entity, link: LinkId) -> Vec<(Age, Entity)> {
        self.trials.surroundings.followers(end, link)
    }

    fn affected(&self, source: Entity, among: Among) -> Vec<Entity> {
        self.trials.surroundings.affected(source, among)
    }

    /// No game reaches these indexes, and they are no stand-ins.
    fn new_entity(&mut self) -> Entity {
        self.ids += 1;
        Entity::from_bits((1 << 28) + self.ids)
    }

    fn new_stream(&mut self) -> RandomStream {
        RandomStream::new(0)
    }

    fn is_out_of_time(&self, _: u64) -> bool {
        false
    }
}
