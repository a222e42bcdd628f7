//! Putting a report, with the uses that it does not cover yet, in the place of a client's actor.
//!
//! The replay is a trial, so the game sees only its outcome. An instance that is still there keeps its entity.

use std::{collections::VecDeque, mem, time::Duration};

use bevy::{
    ecs::{
        component::Mutable,
        entity::{EntityHashMap, EntityIndexSet},
        relationship::RelationshipSourceCollection,
        system::SystemState,
    },
    platform::collections::HashMap,
    prelude::*,
};
use bevy_replicon::{prelude::Remote, shared::server_entity_map::ServerEntityMap};

use super::{
    Report,
    client::{Pending, Requests},
    protocol::GRACE,
};
use crate::{
    actor::{ActorCommandsExt, OnWallClock, TimeScale},
    checkpoint::{Trial, Trials},
    cooldown::Cooldowns,
    definition::Definitions,
    ecs::{
        Predicted, Replica,
        effect::{instances, spawn_received},
        reaction::work,
        rebuild_actor,
    },
    effect::{Effect, Effects},
    engine::effect::{Instance, Status},
    pool::Pools,
    replicon::{
        pace::{ServerSpeed, Stopped},
        ties::{Tie, tie_gear, tie_instance, ties_of},
        wire::SentEffect,
    },
    stat::Stats,
    time::Span,
};

/// On a client's predicted actor: its instances by the server's, as of this report and the one before.
#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub(in crate::replicon) struct Prediction([EntityHashMap<Entity>; 2]);

impl Prediction {
    pub(in crate::replicon) fn instances(&self) -> impl Iterator<Item = (Entity, Entity)> {
        self.0
            .iter()
            .rev()
            .flatten()
            .map(|(&on_server, &own)| (on_server, own))
    }
}

type HasNews = (With<Replica>, Or<(Changed<Report>, Without<Predicted>)>);

pub(in crate::replicon) fn follow_reports(
    world: &mut World,
    reported: &mut QueryState<(Entity, &Report), HasNews>,
    released: &mut QueryState<Entity, (With<Predicted>, Without<Report>)>,
    trials: &mut SystemState<Trials<'static, 'static>>,
) {
    for actor in Vec::from_iter(released.iter(world)) {
        work(world, |world| {
            let own = instances(world, actor)
                .iter()
                .filter(|&&own| world.get::<Remote>(own).is_none());
            discard(world, actor, own.copied().collect());
            world
                .get_entity_mut(actor)
                .into_iter()
                .for_each(|mut actor| _ = actor.remove::<(Predicted, Prediction)>());
            rebuild_actor(world, actor, Vec::new());
        });
    }
    if world.resource::<Definitions>().is_loaded() {
        for (actor, report) in Vec::from_iter(
            reported
                .iter(world)
                .map(|(actor, report)| (actor, report.clone())),
        ) {
            work(world, |world| follow(world, trials, actor, report));
        }
    }
}

fn follow(
    world: &mut World,
    trials: &mut SystemState<Trials<'static, 'static>>,
    actor: Entity,
    report: Report,
) -> Option<()> {
    let time = world.resource::<Time<Real>>();
    // This frame's time has yet to be played.
    let (now, end) = (time.elapsed() - time.delta(), time.elapsed());
    let start = world
        .resource_mut::<Requests>()
        .align(actor, &report, end)
        .min(nanos(now));
    let ties = ties_of(world, actor);
    world
        .get_entity_mut(actor)
        .ok()?
        .insert_if_new((Predicted, Prediction::default()));
    if let Some(sent) = report.stats.clone() {
        world
            .get_entity_mut(actor)
            .ok()?
            .insert_if_new(Stats::default());
        let mut stats = world.get_mut::<Stats>(actor)?;
        stats.receive(sent);
        tie_gear(&mut stats, &ties);
    }
    put(world, actor, report.pools.clone());
    put(world, actor, report.cooldowns.clone());

    let entity = world.get_entity(actor).ok()?;
    let speed = match (
        entity.contains::<Stopped>(),
        entity.contains::<OnWallClock>(),
    ) {
        (true, _) => 0.0,
        (_, true) => 1.0,
        _ => world.resource::<ServerSpeed>().0,
    } * entity.get().map_or(1.0, TimeScale::factor);
    let trials = trials.get(world).ok()?;
    let mut replay = Replay {
        trial: trials.begin(),
        actor,
        time: start,
        speed,
    };
    let ids = replay
        .trial
        .predict(actor, instances_of(&report, world.resource()))?;
    for pending in &world.resource::<Requests>().pending {
        if pending.actor == actor && !report.covers(pending) {
            replay.make(pending)?;
        }
    }
    replay.play_until(nanos(now))?;
    let (pools, cooldowns) = (
        replay.trial.pools(actor).cloned(),
        replay.trial.cooldowns(actor).cloned(),
    );
    let on_server = EntityHashMap::from_iter(
        ids.into_iter()
            .zip(report.effects.iter().map(|&(id, ..)| id)),
    );
    let effects = replay
        .trial
        .effects(actor)
        .map(|effect| (on_server.get(&effect.0.entity).copied(), effect))
        .collect();
    drop(replay);

    put::<Pools>(world, actor, pools);
    put::<Cooldowns>(world, actor, cooldowns);
    put_effects(world, actor, effects, &report);
    rebuild_actor(world, actor, Vec::new());
    Some(())
}

fn nanos(time: Duration) -> i128 {
    time.as_nanos().cast_signed()
}

impl Requests {
    /// The client's time that a report stands for.
    ///
    /// The lead over the server grows to that of the slowest request. It shrinks only when it is well above that of a new
    /// one, since going back could bring back an effect that has just ended.
    fn align(&mut self, actor: Entity, report: &Report, now: Duration) -> i128 {
        /// For when a clock has jumped.
        const MOST_LEAD: Duration = Duration::from_secs(3);
        let (at, now) = (nanos(report.at), nanos(now));
        let mut offset = self.offset.unwrap_or(now - at);
        if let Some(last) = self
            .pending
            .iter()
            .find(|own| own.request.number == report.handled.number)
        {
            let measured = nanos(last.made) - nanos(report.handled.arrived);
            offset = offset.clamp(measured - nanos(GRACE / 2), measured);
        }
        offset = offset.clamp(now - at - nanos(MOST_LEAD), now - at);
        self.offset = Some(offset);
        let waiting = self
            .pending
            .iter()
            .find(|own| own.actor == actor && !report.covers(own));
        waiting
            .map_or(now, |first| nanos(first.made))
            .min(at + offset)
    }
}

struct Replay<'a> {
    trial: Trial<'a>,
    actor: Entity,
    /// The client's real time, in nanoseconds.
    time: i128,
    /// The actor's seconds in a real one.
    speed: f64,
}

impl Replay<'_> {
    fn play_until(&mut self, time: i128) -> Option<()> {
        let span = Span::from_nanos((time - self.time).max(0).cast_unsigned());
        self.time = self.time.max(time);
        self.trial.play(self.actor, span.scaled(self.speed))
    }

    /// Like the server, it waits a little for one that is early.
    fn make(
        &mut self,
        &Pending {
            id, target, made, ..
        }: &Pending,
    ) -> Option<()> {
        self.play_until(nanos(made))?;
        let make = |replay: &mut Self| match (replay.trial.actor(replay.actor), target) {
            (mut actor, Some(target)) => actor.use_cooldown_on(id, target),
            (mut actor, None) => actor.use_cooldown(id),
        };
        if let Some(wait) = make(self)
            .err()
            .and_then(|error| error.wait())
            .filter(|&wait| wait <= GRACE && self.speed > 0.0)
        {
            self.trial.play(self.actor, wait.into())?;
            self.time += (nanos(wait) as f64 / self.speed) as i128;
            _ = make(self);
        }
        Some(())
    }
}

fn instances_of(report: &Report, map: &ServerEntityMap) -> Vec<Instance> {
    let read = |(_, sent, ties): &(_, SentEffect, Vec<Tie>)| {
        let (mut instance, mut ties) = (sent.to_instance(), ties.clone());
        ties.retain_mut(|tie| {
            map.to_client()
                .get(&tie.other)
                .map(|&own| tie.other = own)
                .is_some()
        });
        tie_instance(&mut instance, &ties);
        instance
    };
    report.effects.iter().map(read).collect()
}

/// In place, since an insertion would bind it to the stats as they were.
fn put<C: Component<Mutability = Mutable> + Default>(
    world: &mut World,
    actor: Entity,
    part: Option<C>,
) -> Option<()> {
    let mut entity = world.get_entity_mut(actor).ok()?;
    match part {
        Some(part) => {
            entity.insert_if_new(C::default());
            *world.get_mut(actor)? = part;
        }
        None => _ = entity.remove::<C>(),
    }
    Some(())
}

/// Each comes with the server's entity, if it has one. One that is new takes the place of one that the client has
/// predicted.
fn put_effects(
    world: &mut World,
    actor: Entity,
    effects: Vec<(Option<Entity>, Effect)>,
    report: &Report,
) -> Option<()> {
    let known = mem::take(&mut world.get_mut::<Prediction>(actor)?.0[0]);
    let mut left = EntityIndexSet::from_iter(instances(world, actor).iter().copied());
    let mut find_known = |on_server: Option<Entity>| {
        known
            .get(&on_server?)
            .copied()
            .filter(|own| left.swap_remove(own))
    };
    let kept = Vec::from_iter(effects.iter().map(|&(on_server, _)| find_known(on_server)));
    let mut spare = HashMap::<_, VecDeque<_>>::new();
    for &own in instances(world, actor)
        .iter()
        .filter(|&own| left.contains(own))
    {
        spare
            .entry(world.get::<Effect>(own)?.id())
            .or_default()
            .push_back(own);
    }
    // One that has ended here may have yet to end on the server.
    let mut named = EntityHashMap::from_iter(
        report
            .effects
            .iter()
            .filter_map(|(id, ..)| Some((*id, *known.get(id)?))),
    );
    for ((on_server, effect), own) in effects.into_iter().zip(kept) {
        let own = own.or_else(|| spare.get_mut(&effect.id())?.pop_front());
        let effect = Effect::new(effect.to_instance(own.unwrap_or(Entity::PLACEHOLDER)));
        let own = match own.and_then(|own| Some((own, world.get_mut::<Effect>(own)?))) {
            Some((own, mut old)) => {
                *old = effect;
                own
            }
            None => spawn_received(world, actor, effect),
        };
        named.extend(on_server.map(|on_server| (on_server, own)));
    }
    discard(world, actor, spare.into_values().flatten().collect());
    world.get_mut::<Prediction>(actor)?.0 = [named, known];
    Some(())
}

/// The actor must then be rebuilt.
fn discard(world: &mut World, actor: Entity, instances: Vec<Entity>) {
    for instance in instances {
        world
            .get_mut::<Effects>(actor)
            .into_iter()
            .for_each(|mut list| _ = list.0.remove(instance));
        world
            .get_mut::<Effect>(instance)
            .into_iter()
            .for_each(|mut effect| effect.0.status = Status::Ended);
        _ = world.try_despawn(instance);
    }
}
