//! The host of the engine's tests.

use std::{mem, time::Duration};

use bevy::ecs::entity::Entity;

use super::{
    Actor, Among, ChangedParts, Host, Loan, Presence, Rebuild, Role, Share,
    cooldown::{Cooldowns, Holds},
    effect::{Instances, is_awaited},
    link::Links,
    pool::Pools,
    rule::RandomStream,
    stat::Stats,
    timer::PeriodicSpawner,
};
use crate::definition::{Definitions, LinkId};
use crate::event::Age;
use crate::time::{Binding, Carry, Rate, Span};

/// It has stats, cooldowns, and every pool there is.
pub(super) struct OwnedActor {
    pub(super) id: Entity,
    pub(super) name: &'static str,
    pub(super) role: Role,
    pub(super) effects: Instances,
    pub(super) stats: Stats,
    pub(super) pools: Pools,
    pub(super) cooldowns: Cooldowns,
    holds: Holds,
    pub(super) links: Links,
    pub(super) spawner: Option<PeriodicSpawner>,
    pub(super) random: Option<RandomStream>,
    pub(super) speed: Rate,
    pub(super) carry: Carry,
    pub(super) cap: Option<Duration>,
    /// These two are for the next walk that borrows it.
    pub(super) share: Share,
    pub(super) rebuild: Option<Box<Rebuild>>,
}

impl OwnedActor {
    pub(super) fn is_due_within(&self, span: Span) -> bool {
        self.effects.is_due_within(span)
            || self.pools.0.is_due_within(span)
            || self.cooldowns.0.is_due_within(span)
            || !self.holds.is_empty()
            || self.spawner.is_some()
    }

    /// What a frame does to an actor that it has not walked.
    pub(super) fn charge_share(&mut self) {
        let span = mem::take(&mut self.share)
            .tempo()
            .unwrap_or_default()
            .length;
        self.effects.charge(span);
        self.pools.0.charge(span);
        self.cooldowns.0.charge(span);
    }
}

#[derive(Default)]
pub(super) struct Stage {
    /// Oldest first.
    pub(super) actors: Vec<OwnedActor>,
    /// How many ids it has given.
    pub(super) entities: u32,
    /// Whether a step is interrupted whenever it asks for time.
    pub(super) is_impatient: bool,
}

impl Stage {
    pub(super) fn spawn(&mut self, name: &'static str, definitions: &Definitions) -> Entity {
        let id = self.new_entity();
        self.actors.push(OwnedActor {
            id,
            name,
            role: Role::Ready,
            effects: Instances::default(),
            stats: Stats::default(),
            pools: Pools::new(definitions.pools().map(|pool| pool.id())),
            cooldowns: Cooldowns::default(),
            holds: Holds::default(),
            links: Links::default(),
            spawner: None,
            random: Some(RandomStream::new(id.to_bits())),
            speed: Rate::ONE,
            carry: Carry::default(),
            cap: None,
            share: Share::Outside,
            rebuild: Some(Box::new(Rebuild {
                binding: Binding::new(),
                ..Rebuild::default()
            })),
        });
        id
    }

    pub(super) fn find(&self, id: Entity) -> Option<&OwnedActor> {
        self.actors.iter().find(|own| own.id == id)
    }
}

impl Host for Stage {
    fn lend(&mut self, id: Entity, actor: &mut Actor) -> Option<Loan> {
        let own = self.actors.iter_mut().find(|own| own.id == id)?;
        *actor = Actor {
            id,
            age: id.index_u32().into(),
            role: own.role,
            effects: own.effects.lend(),
            stats: Some(mem::take(&mut own.stats)),
            pools: Some(Pools(own.pools.0.lend())),
            cooldowns: Some(Cooldowns(own.cooldowns.0.lend())),
            holds: Some(mem::take(&mut own.holds)),
            links: own.links.clone(),
            spawner: own.spawner.take().map(|spawner| (spawner, false)),
            random: own.random.take(),
            countdowns: Vec::new(),
        };
        Some(Loan {
            rebuild: own.rebuild.take(),
            share: mem::take(&mut own.share),
        })
    }

    fn take_back(&mut self, actor: &mut Actor, _: ChangedParts) {
        let (actor, mut actors) = (mem::take(actor), self.actors.iter_mut());
        let own = actors.find(|own| own.id == actor.id).unwrap();
        (own.effects, own.stats, own.pools) =
            (actor.effects, actor.stats.unwrap(), actor.pools.unwrap());
        (own.cooldowns, own.holds, own.links) =
            (actor.cooldowns.unwrap(), actor.holds.unwrap(), actor.links);
        (own.spawner, own.random) = (actor.spawner.map(|(spawner, _)| spawner), actor.random);
    }

    fn presence(&self, entity: Entity) -> Presence {
        match self.find(entity) {
            Some(_) => Presence::Here,
            None if is_awaited(entity) => Presence::Awaited,
            None => Presence::Gone,
        }
    }

    fn followers(&self, end: Entity, link: LinkId) -> Vec<(Age, Entity)> {
        let followers = self
            .actors
            .iter()
            .filter(|own| own.links.get(link) == Some(end));
        followers
            .map(|own| (own.id.index_u32().into(), own.id))
            .collect()
    }

    fn affected(&self, _: Entity, _: Among) -> Vec<Entity> {
        self.actors.iter().map(|own| own.id).collect()
    }

    fn new_entity(&mut self) -> Entity {
        self.entities += 1;
        Entity::from_raw_u32(self.entities).unwrap()
    }

    fn new_stream(&mut self) -> RandomStream {
        unreachable!("each actor has one")
    }

    fn is_out_of_time(&self, _: u64) -> bool {
        self.is_impatient
    }
}
