//! An actor's components, as a host lends them and takes them back.

use std::mem;

use bevy::{
    ecs::{change_detection::Tick, query::QueryData},
    prelude::*,
};

use super::{
    bridge::Simulated,
    clocks::{Predicted, Replica},
    source::Gone,
    spawn_order::SpawnOrder,
};
use crate::{
    definition::Definitions,
    ecs::{effect::Effects, reaction::Held, timer::SpawnerPaused},
    engine::{
        Actor, ActorState, ChangedParts, ExactCopy, Role,
        cooldown::{Cooldowns, Holds},
        effect::Instances,
        link::Links,
        pool::Pools,
        rule::RandomStream,
        stat::Stats,
        timer::PeriodicSpawner,
    },
    time::{Clocked, Span},
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Parts {
    pub(super) simulated: Option<&'static mut Simulated>,
    pub(super) stats: Option<&'static mut Stats>,
    pub(super) pools: Option<&'static mut Pools>,
    pub(super) cooldowns: Option<&'static mut Cooldowns>,
    pub(super) holds: Option<&'static mut Holds>,
    pub(super) spawner: Option<&'static mut PeriodicSpawner>,
    pub(super) random: Option<&'static mut RandomStream>,
}

/// What is only read.
#[derive(QueryData)]
pub(super) struct Marks {
    pub(super) order: Option<&'static SpawnOrder>,
    pub(super) list: Option<&'static Effects>,
    pub(super) links: Option<&'static Links>,
    pub(super) held: Option<&'static Held>,
    pub(super) is_spawner_paused: Has<SpawnerPaused>,
    pub(super) is_replica: Has<Replica>,
    is_predicted: Has<Predicted>,
    is_gone: Has<Gone>,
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

pub(super) enum NewPart {
    Simulated(Simulated),
    Links(Links),
    Stream(RandomStream),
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

impl MarksItem<'_, '_> {
    #[inline]
    pub(super) fn can_be_lent(&self) -> bool {
        self.held != Some(&Held::Busy) && !self.is_gone
    }

    #[inline]
    pub(super) fn describe(&self, id: Entity, actor: &mut Actor) {
        (actor.id, actor.age) = (
            id,
            self.order.copied().unwrap_or(SpawnOrder::YOUNGEST).age(),
        );
        actor.role = match (self.is_replica, self.held) {
            (true, _) if self.is_predicted => Role::Predicted,
            (true, _) => Role::Replica,
            (_, Some(_)) => Role::Held,
            _ => Role::Ready,
        };
        actor.links.ends.clear();
        actor.links.is_new = self.links.is_some_and(|links| links.is_new);
        actor.links.ends.extend(
            self.links
                .iter()
                .flat_map(|links| links.ends.iter().copied()),
        );
    }
}

impl PartsReadOnlyItem<'_, '_> {
    pub(super) fn copy(&self, marks: &MarksItem) -> ActorState {
        ActorState {
            effects: self.simulated.map(|own| own.0.exact_copy()),
            stats: self.stats.map(Stats::exact_copy),
            pools: self.pools.map(Pools::exact_copy),
            cooldowns: self.cooldowns.map(Cooldowns::exact_copy),
            holds: self.holds.cloned(),
            links: marks.links.cloned(),
            spawner: self
                .spawner
                .map(|spawner| (spawner.clone(), marks.is_spawner_paused)),
            random: self.random.cloned(),
        }
    }
}

impl PartsItem<'_, '_> {
    /// Fills in all but the parts that are moved or copied.
    #[inline]
    pub(super) fn describe(&self, marks: &MarksItem, id: Entity, actor: &mut Actor) {
        marks.describe(id, actor);
        actor.spawner = self
            .spawner
            .as_deref()
            .map(|spawner| (spawner.clone(), marks.is_spawner_paused));
        actor.random = self.random.as_deref().cloned();
    }

    #[inline]
    pub(super) fn take_back(
        &mut self,
        actor: &mut Actor,
        changed: ChangedParts,
        new_parts: &mut Vec<(Entity, NewPart)>,
    ) {
        let id = actor.id;
        if changed.links {
            actor.links.binding = actor.effects.binding().share();
            new_parts.push((id, NewPart::Links(mem::take(&mut actor.links))));
        }
        match quiet(&mut self.simulated) {
            Some(own) => own.0 = actor.effects.lend(),
            None => new_parts.push((id, NewPart::Simulated(Simulated(actor.effects.lend())))),
        }
        if self.random.is_none() {
            new_parts.extend(
                actor
                    .random
                    .take()
                    .map(|stream| (id, NewPart::Stream(stream))),
            );
        }
        put(&mut self.stats, &mut actor.stats, changed.stats);
        put(&mut self.pools, &mut actor.pools, changed.pools);
        put(&mut self.cooldowns, &mut actor.cooldowns, changed.cooldowns);
        put(&mut self.holds, &mut actor.holds, false);
        put(
            &mut self.spawner,
            &mut actor.spawner.take().map(|(spawner, _)| spawner),
            changed.spawner,
        );
        put(&mut self.random, &mut actor.random, changed.random);
    }

    #[inline]
    pub(super) fn refund(&mut self, span: Span) {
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
    pub(super) fn stale(&self, marks: &MarksItem, definitions: &Definitions) -> Stale {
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
    pub(super) fn move_to(&mut self, actor: &mut Actor) {
        actor.effects =
            quiet(&mut self.simulated).map_or_else(Instances::default, |own| own.0.lend());
        actor.stats = quiet(&mut self.stats).map(mem::take);
        actor.pools = quiet(&mut self.pools).map(|pools| Pools(pools.0.lend()));
        actor.cooldowns = quiet(&mut self.cooldowns).map(|all| Cooldowns(all.0.lend()));
        actor.holds = quiet(&mut self.holds).map(mem::take);
    }

    /// Of the copies that stay, only that of the instances is bound. Whatever binds another has replaced it.
    pub(super) fn copy_to(&mut self, actor: &mut Actor) {
        pub(super) fn swap_for_copy<T: Clone>(part: &mut T) -> T {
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
    pub(super) fn keep_edits(&self, actor: &mut Actor, began: Tick, now: Tick) {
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
