//! Moving actors out of their components for the engine, and back.

use bevy::{ecs::change_detection::Tick, prelude::*};
use web_time::Instant;

use super::{
    backlog::Job,
    budget::Patience,
    disabled::WithDisabled,
    link::LinkedBy,
    parts::{Marks, NewPart, Parts, Stale},
    random::{RandomSeed, new_stream},
    rebuild::Rebuilt,
    shares::Shares,
    source::{LeavingSources, Tied, affected_actors, is_alive},
    spawn_order::SpawnOrder,
};
use crate::{
    definition::{Definitions, LinkId},
    ecs::timer::own_countdowns,
    engine::{
        Actor, Among, ChangedParts, Host, Loan, Presence, Rebuild, Share,
        effect::{Instance, is_awaited},
        rule::RandomStream,
    },
    event::Age,
    time::Binding,
};

/// What lending keeps from one walk to the next, and leaves for the write-back.
#[derive(FromWorld)]
pub(super) struct Loans {
    actors: WithDisabled<QueryState<(Parts, Marks)>>,
    returns: WithDisabled<QueryState<Parts>>,
    pub(super) deadline: Option<Instant>,
    pub(super) rebuilt: Vec<Rebuilt>,
    /// The actors whose spawners the current frame has walked.
    pub(super) spawners: Vec<Entity>,
    /// An insertion runs hooks, so it waits until all are back.
    pub(super) new_parts: Vec<(Entity, NewPart)>,
}

impl Loans {
    #[inline]
    pub(super) fn insert_new_parts(&mut self, world: &mut World) {
        for (actor, part) in self.new_parts.drain(..) {
            match (world.get_entity_mut(actor), part) {
                (Ok(mut actor), NewPart::Simulated(part)) => _ = actor.insert(part),
                (Ok(mut actor), NewPart::Links(part)) => _ = actor.insert(part),
                (Ok(mut actor), NewPart::Stream(part)) => _ = actor.insert(part),
                (Err(_), _) => {}
            }
        }
    }

    /// Whether a walk would have to rebuild the actor, or follow an edit, before it could begin.
    pub(super) fn is_unsettled(
        &mut self,
        world: &mut World,
        actor: Entity,
        definitions: &Definitions,
    ) -> bool {
        self.actors
            .get_mut(world, actor)
            .is_ok_and(|(parts, marks)| {
                parts.stale(&marks, definitions) != Stale::default()
                    || parts
                        .stats
                        .is_some_and(|stats| stats.has_changes_to_follow())
            })
    }
}

/// What the first actor's rebuild gets from the caller.
#[derive(Default)]
pub(super) struct Given {
    /// The instances of a snapshot.
    pub(super) restored: Vec<Instance>,
    /// An instance that it must keep although its entity is gone.
    pub(super) despawned: Option<Entity>,
}

pub(super) enum Terms<'a> {
    Instant(Given),
    /// The frame has been charged to each clock. With the actors that have been through it already, in order.
    Frame(&'a Shares, &'a [(SpawnOrder, Entity)]),
    /// It may take many frames, so each component keeps a copy of what is lent. With when it began, if it has
    /// been paused since.
    Job(&'a mut Job, Option<Tick>),
}

pub(super) struct WorldHost<'a, 'b> {
    pub(super) world: &'a mut World,
    pub(super) definitions: &'a Definitions,
    pub(super) loans: &'a mut Loans,
    pub(super) terms: Terms<'b>,
}

impl Host for WorldHost<'_, '_> {
    fn lend(&mut self, id: Entity, actor: &mut Actor) -> Option<Loan> {
        let (mut parts, mut marks) = self.loans.actors.get_mut(self.world, id).ok()?;
        if !marks.can_be_lent() {
            return None;
        }
        let order = marks.order.copied().unwrap_or(SpawnOrder::YOUNGEST);
        let share = match &self.terms {
            Terms::Instant(_) => Share::Outside,
            Terms::Frame(_, walked) if walked.binary_search(&(order, id)).is_ok() => Share::Outside,
            Terms::Frame(shares, _) => {
                let share = shares.of(id);
                parts.refund(share.tempo().unwrap_or_default().length);
                self.loans
                    .spawners
                    .extend(parts.spawner.as_ref().map(|_| id));
                share
            }
            Terms::Job(job, _) => job.share_of(id),
        };
        let (stale, mut rebuild) = (parts.stale(&marks, self.definitions), None);
        if stale != Stale::default() {
            rebuild = match parts.simulated {
                Some(_) => self.prepare(id, stale),
                None => Some(Box::new(Rebuild {
                    binding: Binding::new(),
                    ..Rebuild::default()
                })),
            };
            (parts, marks) = self.loans.actors.get_mut(self.world, id).ok()?;
        }
        parts.describe(&marks, id, actor);
        // Until the definitions have loaded, only a client counts, since the server's time goes on.
        if !self.definitions.is_loaded() && !marks.is_replica {
            parts.pools.take_if(|pools| !pools.0.binding().is_bound());
            parts.cooldowns.take_if(|all| !all.0.binding().is_bound());
        }
        match &self.terms {
            Terms::Job(job, _) => {
                parts.copy_to(actor);
                if job.mode.is_jump() && share != Share::Outside {
                    actor.countdowns = own_countdowns(self.world, id);
                }
            }
            Terms::Instant(_) | Terms::Frame(..) => parts.move_to(actor),
        }
        Some(Loan { rebuild, share })
    }

    fn take_back(&mut self, actor: &mut Actor, changed: ChangedParts) {
        let now = self.world.change_tick();
        let Ok(mut parts) = self.loans.returns.get_mut(self.world, actor.id) else {
            return *actor = Actor::default();
        };
        if let Terms::Job(_, Some(began)) = self.terms {
            parts.keep_edits(actor, began, now);
        }
        parts.take_back(actor, changed, &mut self.loans.new_parts);
    }

    #[inline]
    fn presence(&self, entity: Entity) -> Presence {
        if is_alive(self.world, entity) {
            Presence::Here
        } else if is_awaited(entity) || self.world.resource::<LeavingSources>().0.contains(&entity)
        {
            Presence::Awaited
        } else {
            Presence::Gone
        }
    }

    fn followers(&self, end: Entity, link: LinkId) -> Vec<(Age, Entity)> {
        let followers = self
            .world
            .get::<LinkedBy>(end)
            .into_iter()
            .flat_map(|all| all.iter(link));
        followers
            .filter_map(|actor| Some((self.world.get::<SpawnOrder>(actor)?.age(), actor)))
            .collect()
    }

    fn affected(&self, source: Entity, among: Among) -> Vec<Entity> {
        let is_wanted =
            |actor: &Entity| among == Among::All || self.world.get::<Tied>(*actor).is_some();
        let all = is_wanted(&source).then(|| affected_actors(self.world, source));
        all.into_iter().flatten().filter(is_wanted).collect()
    }

    fn new_entity(&mut self) -> Entity {
        let entity = self.world.entity_allocator().alloc();
        if let Terms::Job(job, _) = &mut self.terms {
            job.ids.push(entity);
        }
        entity
    }

    fn new_stream(&mut self) -> RandomStream {
        new_stream(
            self.world.get_resource_mut::<RandomSeed>().as_deref_mut(),
            None,
        )
    }

    fn is_out_of_time(&self, breakpoints: u64) -> bool {
        match self.terms {
            Terms::Job(
                &mut Job {
                    patience: Patience::Breakpoints(most),
                    ..
                },
                None,
            ) => self.loans.deadline.is_some() && breakpoints > most,
            _ => self
                .loans
                .deadline
                .is_some_and(|deadline| Instant::now() >= deadline),
        }
    }
}
