//! Operations and time on copies of actors, from a system that only reads.

mod forecast;
mod host;
#[cfg(feature = "replicon")]
mod prediction;
mod time;

use std::{any::Any, fmt, mem};

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};

pub use self::forecast::Forecast;
use self::host::Copies;
use super::{
    TimeScale,
    bridge::EngineLimits,
    effect::Effect,
    parts::{Marks, PartsReadOnly, PartsReadOnlyItem},
    surroundings::Surroundings,
};
use crate::{
    definition::Definitions,
    engine::{
        Actor, Engine, Notice, Walk, cooldown::Cooldowns, pool::Pools, rule::RandomStream,
        stat::Stats, timer::Countdown, with_event,
    },
    error::Unavailable,
    event::EventTime,
    offline::OfflineDecay,
    time::Binding,
};

/// Starts [trials](Trial), and makes [forecasts](Self::forecast). It only reads: the world, its change ticks and its
/// random streams stay as they are. A system that also changes stats, pools or cooldowns needs a [`ParamSet`].
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::prelude::*};
/// fn preview(In((hero, ogre)): In<(Entity, Entity)>, trials: Trials) -> Result {
///     let mut trial = trials.begin();
///     trial.actor(hero).use_cooldown_on("bash", ogre)?;
///     let damage: f64 = trial.events::<HitLanded>().map(|hit| hit.moved).sum();
///     info!("Bash would deal {damage}");
///     Ok(())
/// }
/// ```
#[derive(SystemParam)]
pub struct Trials<'w, 's> {
    pub(super) parts: Query<'w, 's, (PartsReadOnly, Marks), Allow<Disabled>>,
    /// It leaves out those that are disabled, for which no time passes.
    pub(super) timers: Query<
        'w,
        's,
        (
            Option<&'static Countdown>,
            Option<&'static TimeScale>,
            Option<&'static OfflineDecay>,
        ),
    >,
    pub(super) surroundings: Surroundings<'w, 's>,
    pub(super) definitions: Res<'w, Definitions>,
    limits: Res<'w, EngineLimits>,
}

impl Trials<'_, '_> {
    /// A trial that starts from the world as it is. It costs only what it reaches.
    pub fn begin(&self) -> Trial<'_> {
        Trial {
            engine: Engine::for_copies(self.limits.0),
            copies: Copies::new(self),
            events: Vec::new(),
        }
    }
}

/// What would happen: a copy of the actors, on which commands can be given and time can pass. Each starts from what the
/// last has left, and [`events`](Self::events) has what would have been sent.
///
/// Only the definitions act in it. The game's observers, delayed actions and spawns do not. It rolls what the real
/// thing would, so a preview gives a crit away unless the actor is [reseeded](Self::reseed).
pub struct Trial<'a> {
    engine: Engine,
    copies: Copies<'a>,
    events: Vec<(EventTime, Notice)>,
}

/// One actor of a [`Trial`]. It has the methods of [`ActorCommandsExt`](crate::actor::ActorCommandsExt) and
/// [`EffectCommandsExt`](crate::effect::EffectCommandsExt), with their results.
#[derive(Debug)]
pub struct TrialActor<'t, 'a> {
    pub(in crate::ecs) trial: &'t mut Trial<'a>,
    pub(in crate::ecs) actor: Entity,
}

impl<'a> Trial<'a> {
    /// An actor, to give commands to.
    pub fn actor(&mut self, actor: Entity) -> TrialActor<'_, 'a> {
        TrialActor { trial: self, actor }
    }

    /// The events of one type that the trial has had so far, in order.
    pub fn events<E: EntityEvent>(&self) -> impl Iterator<Item = &E> {
        self.events.iter().filter_map(|(_, notice)| {
            with_event!(notice, |event| (event as &dyn Any).downcast_ref())
        })
    }

    /// An actor's stats, as they would be.
    pub fn stats(&self, actor: Entity) -> Option<&Stats> {
        self.read(actor, |copy| copy.stats.as_ref(), |parts| parts.stats)
    }

    /// Its pools.
    pub fn pools(&self, actor: Entity) -> Option<&Pools> {
        self.read(actor, |copy| copy.pools.as_ref(), |parts| parts.pools)
    }

    /// Its cooldowns.
    pub fn cooldowns(&self, actor: Entity) -> Option<&Cooldowns> {
        self.read(
            actor,
            |copy| copy.cooldowns.as_ref(),
            |parts| parts.cooldowns,
        )
    }

    /// Its effects, oldest first. One that has started in the trial has no entity.
    pub fn effects(&self, actor: Entity) -> impl Iterator<Item = Effect> {
        let all = self.read(
            actor,
            |copy| Some(&copy.effects),
            |parts| Some(&parts.simulated?.0),
        );
        all.into_iter().flat_map(|all| {
            all.alive()
                .map(|(_, instance)| Effect::of(instance, all.now(), &Binding::default()))
        })
    }

    /// Gives an actor other rolls than it has in the world. Many seeds give a mean.
    pub fn reseed(&mut self, actor: Entity, seed: u64) -> &mut Self {
        self.edit(actor, |copy| copy.random = Some(RandomStream::new(seed)));
        self
    }

    fn read<'s, T>(
        &'s self,
        actor: Entity,
        of_copy: fn(&'s Actor) -> Option<&'s T>,
        of_world: fn(PartsReadOnlyItem<'s, 's>) -> Option<&'s T>,
    ) -> Option<&'s T> {
        match self.copies.actors.get(&actor) {
            _ if self.copies.gone.contains(&actor) => None,
            Some(copy) => of_copy(copy),
            None => of_world(self.copies.world.parts.get(actor).ok()?.0),
        }
    }

    /// `None` if the actor cannot be had.
    pub(in crate::ecs) fn walk<R>(
        &mut self,
        actor: Entity,
        task: impl FnOnce(&mut Walk) -> R,
    ) -> Option<R> {
        let world = self.copies.world;
        let mut walk = self
            .engine
            .walk(&world.definitions, &mut self.copies, actor)?;
        let result = task(&mut walk);
        walk.finish();
        self.empty_outbox();
        Some(result)
    }

    /// Changes a copy as a game changes components.
    pub(in crate::ecs) fn edit(&mut self, actor: Entity, change: impl FnOnce(&mut Actor)) {
        self.walk(actor, |_| ());
        self.copies
            .actors
            .get_mut(&actor)
            .into_iter()
            .zip([change])
            .for_each(|(copy, change)| change(copy));
        self.walk(actor, |walk| walk.check_resized_levels());
    }

    fn empty_outbox(&mut self) {
        let (mut outbox, copies) = (mem::take(&mut self.engine.outbox), &mut self.copies);
        outbox.events.sort_by_key(|&(at, _)| at);
        self.events.append(&mut outbox.events);
        self.events.extend(
            copies
                .stat_changes
                .drain(..)
                .map(|change| (EventTime::NOW, change.into())),
        );
        outbox.sources.into_iter().for_each(|(source, actor)| {
            _ = copies.affected.entry(source).or_default().insert(actor)
        });
        for own in outbox.countdowns {
            copies
                .gone
                .extend(own.countdown.despawns_now().then_some(own.entity));
            copies.countdowns.insert(own.entity, own.countdown);
        }
    }

    /// Whether the game could give the actor a command now.
    pub(in crate::ecs) fn check(&self, actor: Entity) -> Result<(), Unavailable> {
        let world = self.copies.world;
        let (_, marks) = world
            .parts
            .get(actor)
            .ok()
            .filter(|_| !self.copies.gone.contains(&actor))
            .ok_or(Unavailable::Despawned)?;
        (marks.held.is_none() && world.definitions.is_loaded())
            .then_some(())
            .ok_or(Unavailable::NotReady)
    }

    /// A second trial, from where this one is.
    pub(in crate::ecs) fn fork(&self) -> Self {
        Self {
            engine: Engine::for_copies(self.copies.world.limits.0),
            copies: self.copies.fork(),
            events: Vec::new(),
        }
    }
}

impl fmt::Debug for Trial<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Trial")
            .field("actors", &self.copies.actors.len())
            .field("events", &self.events.len())
            .finish_non_exhaustive()
    }
}
