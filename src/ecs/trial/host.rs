//! Lending a trial its copies. An actor is copied when something first reaches it.

use std::mem;

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet, EntityIndexSet},
    prelude::*,
};

use super::Trials;
use crate::{
    definition::LinkId,
    engine::{
        Actor, ActorState, Among, ChangedParts, ExactCopy, Host, Loan, Presence, Rebuild, Role,
        Share,
        rule::RandomStream,
        timer::{Countdown, OwnCountdown},
    },
    event::{Age, StatChanged, Timed},
    time::Binding,
};

pub(super) struct Copies<'a> {
    pub(super) world: &'a Trials<'a, 'a>,
    pub(super) actors: EntityHashMap<Actor>,
    /// Those of the step that is being walked.
    pub(super) shares: EntityHashMap<Share>,
    pub(super) countdowns: EntityHashMap<Countdown>,
    /// Those that their countdowns have despawned.
    pub(super) gone: EntityHashSet,
    /// For each source, the actors that it has first affected in the trial.
    pub(super) affected: EntityHashMap<EntityIndexSet>,
    /// The actors whose links differ from the world's, as they are between two walks.
    relinked: EntityHashMap<(Age, Vec<(LinkId, Entity)>)>,
    pub(super) stat_changes: Vec<StatChanged>,
    /// How many it has given.
    ids: u64,
}

impl<'a> Copies<'a> {
    /// A few seconds of work.
    const MOST_BREAKPOINTS: u64 = 20_000_000;

    pub(super) fn new(world: &'a Trials<'a, 'a>) -> Self {
        Self {
            world,
            actors: default(),
            shares: default(),
            countdowns: default(),
            gone: default(),
            affected: default(),
            relinked: default(),
            stat_changes: Vec::new(),
            ids: 0,
        }
    }

    pub(super) fn fork(&self) -> Self {
        Self {
            actors: self
                .actors
                .iter()
                .map(|(&id, actor)| (id, actor.exact_copy()))
                .collect(),
            countdowns: self.countdowns.clone(),
            gone: self.gone.clone(),
            affected: self.affected.clone(),
            relinked: self.relinked.clone(),
            ids: self.ids,
            ..Self::new(self.world)
        }
    }

    pub(super) fn copy(&self, id: Entity, actor: &mut Actor) -> Option<()> {
        let (parts, marks) = self
            .world
            .parts
            .get(id)
            .ok()
            .filter(|(_, marks)| marks.can_be_lent())?;
        let ActorState {
            effects,
            stats,
            pools,
            cooldowns,
            holds,
            spawner,
            random,
            ..
        } = parts.copy(&marks);
        marks.describe(id, actor);
        (actor.effects, actor.stats, actor.pools, actor.cooldowns) =
            (effects.unwrap_or_default(), stats, pools, cooldowns);
        (actor.holds, actor.spawner, actor.random) = (holds, spawner, random);
        // A client may ask too.
        if matches!(actor.role, Role::Replica | Role::Predicted) {
            actor.role = Role::Ready;
        }
        // What the game has yet to hear of is no part of the trial.
        actor
            .stats
            .iter_mut()
            .for_each(|stats| stats.take_changes(id).for_each(drop));
        Some(())
    }

    /// `None` unless a part of it is new.
    fn rebuild(&self, actor: &Actor) -> Option<Box<Rebuild>> {
        let bindings = [
            actor.stats.as_ref().map(|own| &own.binding),
            actor.pools.as_ref().map(|own| own.0.binding()),
            actor.cooldowns.as_ref().map(|own| own.0.binding()),
        ];
        let own = actor.effects.binding();
        let is_bound =
            own.is_bound() && bindings.into_iter().flatten().all(|part| part.matches(own));
        (!is_bound).then(|| {
            Box::new(Rebuild {
                binding: Binding::new(),
                kind: self
                    .world
                    .surroundings
                    .kind(actor.id, &self.world.definitions),
                kept: actor
                    .effects
                    .alive()
                    .map(|(_, instance)| instance.entity)
                    .collect(),
                ..default()
            })
        })
    }

    fn own_countdown(&self, entity: Entity) -> Option<OwnCountdown> {
        let countdown = self
            .countdowns
            .get(&entity)
            .or_else(|| self.world.timers.get(entity).ok()?.0)?
            .clone();
        Some(OwnCountdown {
            entity,
            countdown,
            what: Timed::Countdown,
            is_disabled: false,
            finish: None,
        })
    }
}

impl Host for Copies<'_> {
    fn lend(&mut self, id: Entity, actor: &mut Actor) -> Option<Loan> {
        match self.actors.remove(&id) {
            _ if self.gone.contains(&id) => return None,
            Some(copy) => *actor = copy,
            None => self.copy(id, actor)?,
        }
        let share = self.shares.get(&id).copied().unwrap_or_default();
        actor
            .countdowns
            .extend(share.tempo().and_then(|_| self.own_countdown(id)));
        Some(Loan {
            rebuild: self.rebuild(actor),
            share,
        })
    }

    fn take_back(&mut self, actor: &mut Actor, changed: ChangedParts) {
        let mut actor = mem::take(actor);
        if changed.links {
            self.relinked
                .insert(actor.id, (actor.age, actor.links.iter().collect()));
        }
        self.stat_changes.extend(
            actor
                .stats
                .iter_mut()
                .flat_map(|stats| stats.take_changes(actor.id)),
        );
        self.actors.insert(actor.id, actor);
    }

    fn presence(&self, entity: Entity) -> Presence {
        if self.gone.contains(&entity) {
            Presence::Gone
        } else {
            self.world.surroundings.presence(entity)
        }
    }

    fn followers(&self, end: Entity, link: LinkId) -> Vec<(Age, Entity)> {
        let mut all = self.world.surroundings.followers(end, link);
        all.retain(|(_, actor)| !self.relinked.contains_key(actor));
        all.extend(
            self.relinked
                .iter()
                .filter(|(_, (_, links))| links.contains(&(link, end)))
                .map(|(&actor, &(age, _))| (age, actor)),
        );
        all
    }

    fn affected(&self, source: Entity, among: Among) -> Vec<Entity> {
        let mut all = EntityIndexSet::from_iter(self.world.surroundings.affected(source, among));
        all.extend(self.affected.get(&source).into_iter().flatten());
        all.into_iter().collect()
    }

    /// No game reaches these indexes, and they are no stand-ins.
    fn new_entity(&mut self) -> Entity {
        self.ids += 1;
        Entity::from_bits((1 << 28) + self.ids)
    }

    fn new_stream(&mut self) -> RandomStream {
        RandomStream::new(0)
    }

    fn is_out_of_time(&self, breakpoints: u64) -> bool {
        breakpoints > Self::MOST_BREAKPOINTS
    }
}
