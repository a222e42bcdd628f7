//! Walks from inside a system, which has queries and no `World`.
//!
//! They use the world's own engine, whose outbox then waits. Whatever next needs that engine carries it out first.

use bevy::{
    ecs::{
        entity::{EntityAllocator, EntityHashSet},
        entity_disabling::Disabled,
        system::SystemParam,
    },
    prelude::*,
};

use super::{
    bridge::{Runtime, with_engine},
    clocks::Replica,
    host::Loans,
    parts::{Marks, Parts, Stale},
    random::{RandomSeed, new_stream},
    reaction::{Gate, Held, ReactionQueue, defer, deliver},
    surroundings::Surroundings,
};
use crate::{
    definition::{Definitions, LinkId},
    engine::{
        Actor, Among, Author, ChangedParts, Done, Host, Loan, Operation, Presence, Rebuild,
        Refusal, rule::RandomStream,
    },
    error::Unavailable,
    event::Age,
    time::Binding,
};

#[derive(SystemParam)]
pub(super) struct DirectWalks<'w, 's> {
    actors: Actors<'w, 's>,
    roles: Query<'w, 's, (Has<Held>, Has<Replica>), Allow<Disabled>>,
    queue: Option<ResMut<'w, ReactionQueue>>,
    definitions: Option<Res<'w, Definitions>>,
}

#[derive(SystemParam)]
struct Actors<'w, 's> {
    parts: Query<'w, 's, (Parts, Marks), Allow<Disabled>>,
    surroundings: Surroundings<'w, 's>,
    allocator: &'w EntityAllocator,
    seed: Option<ResMut<'w, RandomSeed>>,
}

impl DirectWalks<'_, '_> {
    /// `None` if the entity is no actor.
    pub(super) fn perform(
        &mut self,
        actor: Entity,
        operation: Operation,
        commands: &mut Commands,
    ) -> Option<Result<Done, Refusal>> {
        let refused = |why: Unavailable| Some(Err(why.into()));
        let Some((queue, definitions)) = self.queue.as_deref_mut().zip(self.definitions.as_deref())
        else {
            return refused(Unavailable::NoPlugin);
        };
        let Ok((is_held, is_replica)) = self.roles.get(actor) else {
            return refused(Unavailable::Despawned);
        };
        let is_runaway = !queue.allows_observers();
        let runtime = queue
            .runtime
            .as_deref_mut()
            .filter(|_| !is_held && definitions.is_loaded());
        let Runtime {
            engine,
            loans,
            unwritten,
            ..
        } = match runtime {
            _ if is_replica => return refused(Unavailable::Remote),
            _ if is_runaway => return refused(Unavailable::Runaway),
            None => return refused(Unavailable::NotReady),
            Some(runtime) => runtime,
        };
        let known = engine.outbox.instances.len();
        let mut host = QueryHost {
            actors: &mut self.actors,
            definitions,
            loans,
            rebuilt: Vec::new(),
        };
        let Some(mut walk) = engine.walk(definitions, &mut host, actor) else {
            let is_actor = self
                .actors
                .parts
                .get(actor)
                .is_ok_and(|(parts, _)| parts.simulated.is_some());
            return refused(Unavailable::NotReady).filter(|_| is_actor);
        };
        let done = walk.perform(operation, &Author::default());
        walk.finish();
        if unwritten.is_none() {
            defer(commands, move |world| {
                Gate { world, actor }.passes_loop_guard();
                with_engine(world, |_| Some(()));
                deliver(world);
            });
        }
        let ended = engine.outbox.instances[known..]
            .iter()
            .filter(|news| news.instance.is_ended());
        unwritten
            .get_or_insert_default()
            .extend(ended.map(|news| news.instance.entity));
        Some(done)
    }
}

struct QueryHost<'a, 'w, 's> {
    actors: &'a mut Actors<'w, 's>,
    definitions: &'a Definitions,
    loans: &'a mut Loans,
    /// Those that were stale, as a new actor is. They stay so, since only the world's host can rebuild all of one.
    rebuilt: Vec<Entity>,
}

impl Host for QueryHost<'_, '_, '_> {
    fn lend(&mut self, id: Entity, actor: &mut Actor) -> Option<Loan> {
        let (mut parts, marks) = self.actors.parts.get_mut(id).ok()?;
        let own = &parts.simulated.as_ref().filter(|_| marks.can_be_lent())?.0;
        let mut rebuild = None;
        if (Stale {
            gear: false,
            ..parts.stale(&marks, self.definitions)
        }) != Stale::default()
        {
            let kept = EntityHashSet::from_iter(own.alive().map(|(_, instance)| instance.entity));
            // A load has brought instances that the engine has yet to adopt.
            let has_loaded = marks.list.is_some_and(|list| {
                !list.0.binding.matches(own.binding()) && list.iter().any(|it| !kept.contains(&it))
            });
            if has_loaded || marks.held.is_some() {
                return None;
            }
            let kind = self.actors.surroundings.kind(id, self.definitions);
            rebuild = Some(Box::new(Rebuild {
                binding: Binding::new(),
                kind,
                kept,
                ..Rebuild::default()
            }));
            self.rebuilt.push(id);
        }
        parts.describe(&marks, id, actor);
        parts.move_to(actor);
        Some(Loan {
            rebuild,
            ..Loan::default()
        })
    }

    fn take_back(&mut self, actor: &mut Actor, changed: ChangedParts) {
        if self.rebuilt.contains(&actor.id) {
            actor.effects.unbind();
        }
        match self.actors.parts.get_mut(actor.id) {
            Ok((mut parts, _)) => parts.take_back(actor, changed, &mut self.loans.new_parts),
            Err(_) => *actor = Actor::default(),
        }
    }

    fn presence(&self, entity: Entity) -> Presence {
        self.actors.surroundings.presence(entity)
    }

    fn followers(&self, end: Entity, link: LinkId) -> Vec<(Age, Entity)> {
        self.actors.surroundings.followers(end, link)
    }

    fn affected(&self, source: Entity, among: Among) -> Vec<Entity> {
        self.actors.surroundings.affected(source, among)
    }

    fn new_entity(&mut self) -> Entity {
        self.actors.allocator.alloc()
    }

    fn new_stream(&mut self) -> RandomStream {
        new_stream(self.actors.seed.as_deref_mut(), None)
    }

    fn is_out_of_time(&self, _: u64) -> bool {
        false
    }
}
