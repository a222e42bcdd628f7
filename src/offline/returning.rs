//! Ageing the actors that return in one frame, each from its own stamp to its own cap, and telling the game.

use std::{mem, ops::Range, time::Duration};

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    prelude::*,
    time::TimeReceiver,
};

use super::{
    ActorReady, AwayReport, CountedUntil, CountsTimeOnce, OfflineDecay, Provenance, RecentAbsences,
    WallTime, reading::ClockReading, report::Totals,
};
use crate::{
    actor::{OnWallClock, TimeScale},
    cooldown::{Cooldowns, LatestReset, UsedResets},
    definition::Definitions,
    ecs::{
        Backlog, Job, Patience, Tied, affected_actors, is_disabled,
        reaction::{Held, announce, deliver, release_waiting, work},
        rebuild_actor, release, sort_by_spawn_order, with_engine,
    },
    engine::{Jump, Share, pool::Ageing},
    format::v1::Mode,
    pool::Pools,
    stat::{StatChanged, Stats},
    time::{Span, Tempo, TimeMode},
    timer::Countdown,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Arrival {
    New,
    Restored,
    /// It has the state of a running actor, and has not been away unless that has.
    Cloned,
    Resumed,
    /// Restored, but the clock cannot say yet for how long it was away, or a definition may still come.
    Later,
}

/// The absences that are being computed, and what the game is told once they have been.
#[derive(Resource, Default)]
pub(crate) struct Returns {
    /// Each report has yet to get what the absence did.
    unfinished: EntityHashMap<(Arrival, AwayReport)>,
    reports: Vec<AwayReport>,
    totals: Totals,
    ready: Vec<ActorReady>,
    restored_stats: Vec<StatChanged>,
}

/// One actor's absence.
struct Absence {
    actor: Entity,
    /// How long before now it began to count.
    since: Span,
    /// `None` if nothing happens to the actor by it.
    length: Option<Span>,
}

pub(super) struct Return<'a> {
    pub(super) world: &'a mut World,
    pub(super) reading: &'a ClockReading,
}

impl Return<'_> {
    /// A held actor has been rebuilt. One that a load has overwritten in place may not have been.
    pub(super) fn rebuild(&mut self, arrivals: &[(Entity, Arrival)]) {
        for &(entity, _) in arrivals
            .iter()
            .filter(|(_, arrival)| *arrival == Arrival::Restored)
        {
            let Ok(mut actor) = self.world.get_entity_mut(entity) else {
                continue;
            };
            actor
                .get_mut::<Stats>()
                .into_iter()
                .for_each(|mut stats| stats.restored = true);
            // A serialized world may have had no `Pools`, which the game has added since.
            set_ageing(&mut actor, Ageing::Awaited);
            if !actor.contains::<Held>() {
                actor.insert(Held::Ageing);
                rebuild_actor(self.world, entity, Vec::new());
            }
        }
    }

    /// The arrivals are oldest first.
    pub(super) fn receive(&mut self, arrivals: Vec<(Entity, Arrival)>) {
        let mut absences = Vec::new();
        for (entity, arrival) in arrivals {
            let has_been_away = !is_disabled(self.world, entity)
                && (arrival == Arrival::Resumed || self.reading.suspended);
            let Ok(mut actor) = self.world.get_entity_mut(entity) else {
                continue;
            };
            match arrival {
                Arrival::Later => {
                    set_ageing(&mut actor, Ageing::Awaited);
                    actor.insert_if_new(Held::Ageing);
                }
                Arrival::Restored => absences.extend(self.measure(entity, arrival)),
                Arrival::Resumed | Arrival::Cloned if has_been_away => {
                    absences.extend(self.measure(entity, arrival))
                }
                Arrival::New | Arrival::Resumed | Arrival::Cloned => {
                    stamp(actor, self.reading);
                    self.welcome(entity, arrival);
                }
            }
        }
        if absences.is_empty() {
            return;
        }
        with_engine(self.world, |bridge| {
            bridge.start_step();
            Some(())
        });
        let guests = self.guests(&absences);
        let (tied, alone): (Vec<_>, Vec<_>) = absences.into_iter().partition(|own| {
            self.world.get::<Tied>(own.actor).is_some() || guests.contains(&own.actor)
        });
        alone
            .chunks(1)
            .chain([&tied[..]])
            .for_each(|together| self.age(together));
    }

    /// The sources that a countdown may despawn, and all that they have affected.
    fn guests(&self, absences: &[Absence]) -> EntityHashSet {
        let sources = absences
            .iter()
            .map(|own| own.actor)
            .filter(|&actor| self.world.get(actor).is_some_and(Countdown::despawns));
        sources
            .flat_map(|source| {
                affected_actors(self.world, source)
                    .into_iter()
                    .flat_map(move |other| [source, other])
            })
            .collect()
    }

    fn measure(&mut self, entity: Entity, arrival: Arrival) -> Option<Absence> {
        let (world, reading) = (&mut *self.world, self.reading);
        let mut decay = world.get_mut::<OfflineDecay>(entity)?;
        decay.bypass_change_detection().origin = Provenance::Own;
        let decay = decay.clone();
        let gap = (reading.known.zip(decay.last_seen())).map(|(now, stamp)| now.since(stamp));
        let clock_went_back = gap == Some(None);
        let played = world
            .get::<OnWallClock>(entity)
            .map_or(reading.played, |_| Duration::ZERO);
        let away = (gap.flatten().unwrap_or_default()).saturating_sub(played);
        let new =
            CountedUntil::limit(world, entity, reading.known, away + played).saturating_sub(played);
        let is_still = decay.mode == Mode::Off || is_disabled(world, entity);
        let counted = decay
            .share_of(new, world.get::<TimeScale>(entity))
            .tempo()
            .filter(|_| !is_still);
        let applied = counted.map_or(Duration::ZERO, |tempo| tempo.length.into());
        if let Some((now, last_seen)) = reading.known.zip(decay.last_seen()) {
            rewind_resets(
                world.entity_mut(entity),
                last_seen,
                now - applied - played..now,
            );
        }
        debug!(
            "{entity}: away for {away:?}, aged by {applied:?}, clock went back: {clock_went_back}"
        );
        debug_assert!(applied <= away, "ageing never adds time");
        if !is_still && world.contains_resource::<TimeReceiver>() {
            world.resource_mut::<RecentAbsences>().add(entity, away);
        }
        let (capped, changes, pools, payouts) = (
            !is_still && applied < new,
            Vec::new(),
            Vec::new(),
            Vec::new(),
        );
        let report = AwayReport {
            entity,
            away,
            applied,
            capped,
            clock_went_back,
            changes,
            pools,
            payouts,
            paid_out: false,
        };
        world
            .resource_mut::<Returns>()
            .unfinished
            .insert(entity, (arrival, report));
        // Even with no time to apply, a restore ends what has `offline: Drop`.
        let length = (!is_still && (arrival == Arrival::Restored || !clock_went_back))
            .then_some(applied.into());
        Some(Absence {
            actor: entity,
            since: (new + played).into(),
            length,
        })
    }

    fn age(&mut self, together: &[Absence]) {
        let counted = together
            .iter()
            .filter(|own| own.length.is_some_and(|length| !length.is_zero()));
        let start = counted
            .clone()
            .map(|own| own.since)
            .max()
            .unwrap_or_default();
        let length = counted
            .map(|own| start - own.since + own.length.unwrap_or_default())
            .max()
            .unwrap_or_default();
        let shares = together.iter().map(|own| {
            let tempo = own.length.map(|own_length| {
                Tempo::plain(own_length).starting((start - own.since).min(length))
            });
            (own.actor, tempo.map_or(Share::Still, Share::Runs))
        });
        let (job, reading) = (
            Job::new(TimeMode::Away, length, shares.collect(), Patience::Budget),
            self.reading,
        );
        let jumps = with_engine(self.world, |bridge| {
            let jumps = bridge.start(job)?;
            // Before the write-back, or a capture from a hook would have the old stamp with aged state.
            together.iter().for_each(|own| {
                bridge
                    .world
                    .get_entity_mut(own.actor)
                    .into_iter()
                    .for_each(|actor| stamp(actor, reading))
            });
            Some(jumps)
        });
        if let Some(jumps) = jumps {
            jumps.into_iter().for_each(|jump| self.report(jump));
            // A hook may have despawned one.
            together.iter().for_each(|own| {
                _ = self
                    .world
                    .resource_mut::<Returns>()
                    .unfinished
                    .remove(&own.actor)
            });
        }
    }

    /// Works on the paused steps, as far as the budget goes.
    pub(super) fn go_on(&mut self) {
        let reading = self.reading;
        with_engine(self.world, |bridge| {
            bridge.start_later_frame();
            Some(())
        });
        while let Some((actors, jumps)) = with_engine(self.world, |bridge| {
            let (actors, jumps) = bridge.resume()?;
            actors.iter().for_each(|&actor| {
                bridge
                    .world
                    .get_entity_mut(actor)
                    .into_iter()
                    .for_each(|actor| stamp(actor, reading))
            });
            Some((actors, jumps))
        }) {
            release(self.world, &actors);
            jumps.into_iter().for_each(|jump| self.report(jump));
        }
    }

    /// A paused step that cannot go on starts over: an absence from the old stamps, and a skip as a command.
    pub(super) fn drop_interrupted(&mut self) {
        let (is_suspended, old_stamp) = (self.reading.suspended, self.reading.old_stamp);
        let is_loaded = |world: &World, actor| {
            world
                .get::<OfflineDecay>(actor)
                .is_some_and(|decay| decay.origin == Provenance::Loaded)
        };
        let actors = Backlog::drop_interrupted(self.world, |world, actor| {
            is_suspended || is_loaded(world, actor)
        });
        let mut running = Vec::new();
        for entity in actors {
            let arrival = self
                .world
                .resource_mut::<Returns>()
                .unfinished
                .remove(&entity)
                .map(|(arrival, _)| arrival);
            let is_loaded = is_loaded(self.world, entity);
            let Ok(mut actor) = self.world.get_entity_mut(entity) else {
                continue;
            };
            let awaits_state = actor.get().is_some_and(Held::awaits_state);
            if !awaits_state
                && !is_loaded
                && arrival.is_none_or(|arrival| arrival == Arrival::Resumed)
            {
                running.push(entity);
                let Some(mut decay) = actor.get_mut::<OfflineDecay>() else {
                    continue;
                };
                if arrival.is_none() && !is_suspended {
                    decay.stamp = old_stamp;
                    continue;
                }
                decay.origin = Provenance::Suspended;
            } else if !awaits_state {
                actor.insert(Held::Ageing);
            }
            // It counts as time away now.
            self.world.resource_mut::<Backlog>().missed.remove(&entity);
        }
        release(self.world, &running);
    }

    fn report(&mut self, jump: Jump) {
        let Jump {
            entity,
            changes,
            pools,
            payouts,
            paid_out,
        } = jump;
        changes
            .iter()
            .for_each(|change| debug!("{entity}: {change}"));
        let returns = self.world.resource_mut::<Returns>().into_inner();
        returns.totals.add_amounts(&pools, &payouts);
        if let Some((arrival, report)) = returns.unfinished.remove(&entity) {
            returns.totals.add_actor(&report);
            returns.reports.push(AwayReport {
                changes,
                pools,
                payouts,
                paid_out,
                ..report
            });
            self.welcome(entity, arrival);
        }
    }

    /// Before any observer hears what the absence did, so that it can use the actor's cooldowns.
    fn welcome(&mut self, entity: Entity, arrival: Arrival) {
        let Ok(mut actor) = self.world.get_entity_mut(entity) else {
            return;
        };
        let mut changes = Vec::new();
        // Before the game changes more.
        if let Some(mut stats) = actor.get_mut::<Stats>().filter(|stats| stats.restored) {
            changes.extend(stats.bypass_change_detection().take_changes(entity));
        }
        let restored = (arrival != Arrival::Resumed).then_some(arrival != Arrival::New);
        if let Some((mut decay, restored)) = actor.get_mut::<OfflineDecay>().zip(restored) {
            decay.bypass_change_detection().was_restored = restored;
        }
        if actor.get() == Some(&Held::Ageing) {
            actor.remove::<Held>();
        }
        let mut returns = self.world.resource_mut::<Returns>();
        returns.restored_stats.append(&mut changes);
        returns
            .ready
            .extend(restored.map(|restored| ActorReady { entity, restored }));
    }
}

/// The actor's state is now that of this frame.
fn stamp(mut actor: EntityWorldMut, reading: &ClockReading) {
    set_ageing(&mut actor, Ageing::Done);
    if let Some(mut decay) = actor.get_mut::<OfflineDecay>() {
        let decay = decay.bypass_change_detection();
        (decay.stamp, decay.origin) = (reading.new_stamp, Provenance::Own);
    }
}

fn set_ageing(actor: &mut EntityWorldMut, ageing: Ageing) {
    if let Some(mut pools) = actor.get_mut::<Pools>() {
        pools.bypass_change_detection().0.ageing = ageing;
    }
}

/// Puts an actor's cooldowns at the start of an absence that is about to be walked.
fn rewind_resets(mut actor: EntityWorldMut, last_seen: WallTime, absence: Range<WallTime>) {
    let may_heal =
        !(actor.contains::<CountedUntil>() && actor.get_resource::<CountsTimeOnce>().is_some());
    if !actor.resource::<Definitions>().reset_schedules().is_empty()
        && let Ok((mut cooldowns, latest, used)) =
            actor
                .get_components_mut::<(&mut Cooldowns, Option<&LatestReset>, Option<&UsedResets>)>()
    {
        let saved = LatestReset::with(latest, used, may_heal);
        cooldowns.read_wall_clock(saved, last_seen.to_unix(), absence.end.to_unix());
        cooldowns.set_wall_time(absence.start.to_unix());
    }
}

/// Reaps what ageing has ended, runs the commands that waited for the actors, and only then tells
/// the game that they are ready.
pub(crate) fn release_actors(world: &mut World) {
    deliver(world);
    let returns = world.resource_mut::<Returns>().into_inner();
    let (mut reports, mut ready) = (
        mem::take(&mut returns.reports),
        mem::take(&mut returns.ready),
    );
    let restored_stats = mem::take(&mut returns.restored_stats);
    let whole = returns
        .unfinished
        .is_empty()
        .then(|| returns.totals.take())
        .flatten();
    sort_by_spawn_order(world, &mut reports, |report| report.entity);
    sort_by_spawn_order(world, &mut ready, |ready| ready.entity);
    work(world, |world| {
        for report in &reports {
            if let Ok(mut actor) = world.get_entity_mut(report.entity) {
                actor.insert(report.clone());
            }
        }
    });
    release_waiting(world);
    reports
        .into_iter()
        .for_each(|report| announce(world, report));
    ready.into_iter().for_each(|ready| announce(world, ready));
    restored_stats
        .into_iter()
        .for_each(|change| announce(world, change));
    whole.into_iter().for_each(|report| announce(world, report));
    deliver(world);
}
