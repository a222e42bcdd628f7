//! Moving actors out of their components for the engine, and back.

use std::mem;

use bevy::{
    ecs::{change_detection::Tick, query::QueryData},
    prelude::*,
};
use web_time::Instant;

use super::{
    backlog::{Job, Patience},
    bridge::Simulated,
    clocks::Replica,
    disabled::WithDisabled,
    link::LinkedBy,
    random::{RandomSeed, new_stream},
    rebuild::Rebuilt,
    shares::Shares,
    source::{LeavingSources, Tied, affected_actors},
    spawn_order::SpawnOrder,
};
use crate::{
    definition::{Definitions, LinkId},
    ecs::{
        effect::Effects,
        reaction::Held,
        timer::{SpawnerPaused, own_countdowns},
    },
    engine::{
        Actor, Among, ChangedParts, Host, Loan, Presence, Rebuild, Role, Share,
        cooldown::{Cooldowns, Holds},
        effect::{Instance, Instances, is_awaited},
        link::Links,
        pool::Pools,
        rule::RandomStream,
        stat::Stats,
        timer::PeriodicSpawner,
    },
    event::Age,
    time::{Binding, Clocked, Span},
};

#[derive(QueryData)]
#[query_data(mutable)]
struct Parts {
    simulated: Option<&'static mut Simulated>,
    stats: Option<&'static mut Stats>,
    pools: Option<&'static mut Pools>,
    cooldowns: Option<&'static mut Cooldowns>,
    holds: Option<&'static mut Holds>,
    spawner: Option<&'static mut PeriodicSpawner>,
    random: Option<&'static mut RandomStream>,
}

/// What is only read.
#[derive(QueryData)]
struct Marks {
    order: Option<&'static SpawnOrder>,
    list: Option<&'static Effects>,
    links: Option<&'static Links>,
    held: Option<&'static Held>,
    is_spawner_paused: Has<SpawnerPaused>,
    is_replica: Has<Replica>,
}

/// What must be done to an actor before it is lent.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Stale {
    /// Its stats, its links or its list of effects have been replaced, or the definitions have.
    pub(super) whole: bool,
    pub(super) pools: bool,
    pub(super) cooldowns: bool,
    pub(super) gear: bool,
}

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
    new_parts: Vec<(Entity, NewPart)>,
}

enum NewPart {
    Simulated(Simulated),
    Links(Links),
    Stream(RandomStream),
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
        if marks.held == Some(&Held::Busy) {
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
        (actor.id, actor.age) = (id, order.age());
        actor.role = match (marks.is_replica, marks.held) {
            (true, _) => Role::Replica,
            (_, Some(_)) => Role::Held,
            _ => Role::Ready,
        };
        actor.links.ends.clear();
        actor.links.is_new = marks.links.is_some_and(|links| links.is_new);
        actor.links.ends.extend(
            marks
                .links
                .iter()
                .flat_map(|links| links.ends.iter().copied()),
        );
        actor.spawner = parts
            .spawner
            .as_deref()
            .map(|spawner| (spawner.clone(), marks.is_spawner_paused));
        actor.random = parts.random.as_deref().cloned();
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
        let (id, new_parts) = (actor.id, &mut self.loans.new_parts);
        if changed.links {
            actor.links.binding = actor.effects.binding().share();
            new_parts.push((id, NewPart::Links(mem::take(&mut actor.links))));
        }
        let now = self.world.change_tick();
        let Ok(mut parts) = self.loans.returns.get_mut(self.world, id) else {
            return *actor = Actor::default();
        };
        if let Terms::Job(_, Some(began)) = self.terms {
            parts.keep_edits(actor, began, now);
        }
        match quiet(&mut parts.simulated) {
            Some(own) => own.0 = actor.effects.lend(),
            None => new_parts.push((id, NewPart::Simulated(Simulated(actor.effects.lend())))),
        }
        if parts.random.is_none() {
            new_parts.extend(
                actor
                    .random
                    .take()
                    .map(|stream| (id, NewPart::Stream(stream))),
            );
        }
        put(&mut parts.stats, &mut actor.stats, changed.stats);
        put(&mut parts.pools, &mut actor.pools, changed.pools);
        put(
            &mut parts.cooldowns,
            &mut actor.cooldowns,
            changed.cooldowns,
        );
        put(&mut parts.holds, &mut actor.holds, false);
        put(
            &mut parts.spawner,
            &mut actor.spawner.take().map(|(spawner, _)| spawner),
            changed.spawner,
        );
        put(&mut parts.random, &mut actor.random, changed.random);
    }

    #[inline]
    fn presence(&self, entity: Entity) -> Presence {
        if self.world.entities().contains_spawned(entity) {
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

#[inline]
fn quiet<'a, T>(part: &'a mut Option<Mut<T>>) -> Option<&'a mut T> {
    part.as_mut().map(DetectChangesMut::bypass_change_detection)
}

#[inline]
fn put<T>(part: &mut Option<Mut<T>>, lent: &mut Option<T>, is_changed: bool) {
    if let Some(lent) = lent.take()
        && let Some(part) = part
    {
        *part.bypass_change_detection() = lent;
        if is_changed {
            part.set_changed();
        }
    }
}

impl PartsItem<'_, '_> {
    #[inline]
    fn refund(&mut self, span: Span) {
        quiet(&mut self.simulated)
            .into_iter()
            .for_each(|own| own.0.refund(span));
        quiet(&mut self.pools)
            .into_iter()
            .for_each(|pools| pools.0.refund(span));
        quiet(&mut self.cooldowns)
            .into_iter()
            .for_each(|all| all.0.refund(span));
    }

    #[inline]
    fn stale(&self, marks: &MarksItem, definitions: &Definitions) -> Stale {
        let Some(own) = self
            .simulated
            .as_ref()
            .map(|own| own.0.binding())
            .filter(|_| definitions.is_loaded())
        else {
            return Stale {
                whole: definitions.is_loaded(),
                ..Stale::default()
            };
        };
        let stats = self.stats.as_deref();
        let is_whole = own.is_bound()
            && stats.is_none_or(|stats| stats.binding.matches(own))
            && marks.list.is_none_or(|list| list.0.binding.matches(own));
        // Rebuilding would end the preview of the state that it is about to get.
        let previews = || {
            marks.held.is_some_and(Held::awaits_state) && stats.is_some_and(|stats| stats.restored)
        };
        // What is not bound is due, so the others need not be read.
        Stale {
            whole: !is_whole && !previews(),
            pools: (self.pools.as_ref())
                .is_some_and(|pools| pools.0.is_due() && !pools.0.binding().matches(own)),
            cooldowns: (self.cooldowns.as_ref())
                .is_some_and(|all| all.0.is_due() && !all.0.binding().matches(own)),
            gear: !marks.is_replica && stats.is_some_and(Stats::has_new_gear) && !previews(),
        }
    }

    #[inline]
    fn move_to(&mut self, actor: &mut Actor) {
        actor.effects =
            quiet(&mut self.simulated).map_or_else(Instances::default, |own| own.0.lend());
        actor.stats = quiet(&mut self.stats).map(mem::take);
        actor.pools = quiet(&mut self.pools).map(|pools| Pools(pools.0.lend()));
        actor.cooldowns = quiet(&mut self.cooldowns).map(|all| Cooldowns(all.0.lend()));
        actor.holds = quiet(&mut self.holds).map(mem::take);
    }

    /// Of the copies that stay, only that of the instances is bound. Whatever binds another has replaced it.
    fn copy_to(&mut self, actor: &mut Actor) {
        fn swap_for_copy<T: Clone>(part: &mut T) -> T {
            let copy = part.clone();
            mem::replace(part, copy)
        }
        actor.effects = quiet(&mut self.simulated)
            .map_or_else(Clocked::default, |own| swap_for_copy(&mut own.0));
        quiet(&mut self.simulated)
            .into_iter()
            .for_each(|own| own.0.bind(actor.effects.binding()));
        actor.stats = quiet(&mut self.stats).map(swap_for_copy);
        actor.pools = quiet(&mut self.pools).map(swap_for_copy);
        actor.cooldowns = quiet(&mut self.cooldowns).map(swap_for_copy);
        actor.holds = self.holds.as_deref().cloned();
    }

    /// What the game has replaced or edited while a step was paused stays as the game has left it. No step
    /// changes bases or gear, and a rebuild follows, so the stats always stay.
    fn keep_edits(&self, actor: &mut Actor, began: Tick, now: Tick) {
        actor.stats = None;
        actor.pools.take_if(|_| {
            self.pools
                .as_ref()
                .is_some_and(|own| own.0.binding().is_bound())
        });
        actor.cooldowns.take_if(|_| {
            self.cooldowns
                .as_ref()
                .is_some_and(|own| own.0.binding().is_bound())
        });
        actor.spawner.take_if(|_| {
            self.spawner
                .as_ref()
                .is_some_and(|own| own.last_changed().is_newer_than(began, now))
        });
    }
}
