//! Ageing actors by the wall clock, after a load by any save system or after a suspension.
//!
//! Each frame, every running actor is stamped with the wall-clock time. An actor is aged when it is
//! held for ageing, when its stamp is not that of the last frame (a load has overwritten it), or
//! when the gap between two frames is an absence. The absence is the time since its stamp,
//! less what this frame plays. The stamp moves only together with the state, so no time is counted
//! twice.

use super::{CountsTimeOnce, Provenance, RecentAbsences, WallTime};
use std::{mem, ops::Range, time::Duration};

use bevy::{ecs::entity::EntityHashSet, prelude::*, time::TimeReceiver};

use super::{
    ActorReady, AwayReport, CountedUntil, OfflineDecay, Stamp,
    counted::Rewinds,
    late_frames::discount_late_time,
    reading::{ClockReader, ClockReading},
    wall_actors::WallActors,
};
use crate::{
    actor::OnWallClock,
    cooldown::{Cooldowns, LatestReset, UsedResets},
    definition::{Definitions, all_definitions_arrived},
    ecs::{
        QueryAll, Replica, ResetPass, WithDisabled, is_disabled,
        reaction::{Held, announce, deliver, release_waiting, work, work_in_time_order},
        rebuild_actor, sort_by_spawn_order,
        timer::{cancel_unlisted_actions, jump},
        with_engine,
    },
    engine::{Jump, pool::Ageing},
    format::v1::Mode,
    pool::Pools,
    stat::{StatChanged, Stats},
};

/// What the game is told once the actors have been aged.
#[derive(Resource, Default)]
pub(crate) struct AgeingState {
    reports: Vec<AwayReport>,
    ready: Vec<ActorReady>,
    restored_stats: Vec<StatChanged>,
}

enum Arrival {
    New,
    Restored(OfflineDecay),
    Resumed(OfflineDecay),
    /// Restored, but the clock cannot say yet for how long it was away.
    ClockUnknown,
}

type Stamped = (Entity, &'static mut OfflineDecay, Option<&'static Held>);

/// The system of `BuffSystems::Age`.
pub(crate) fn age_actors(
    world: &mut World,
    mut actors: QueryAll<Stamped, Without<Replica>>,
    mut wall_actors: Local<WallActors>,
    mut rewinds: Local<WithDisabled<Rewinds>>,
    mut resets: Local<WithDisabled<ResetPass>>,
) {
    let reading = world.resource_scope(|world, mut reader: Mut<ClockReader>| reader.read(world));
    rewinds.note(world, &reading);
    wall_actors.find_spans(world, &reading);
    discount_late_time(world, reading.surplus);
    let loaded = all_definitions_arrived(world);
    let mut arrivals = Vec::new();
    let mut overwritten = EntityHashSet::new();
    actors.iter_mut(world).for_each(|(actor, mut decay, held)| {
        if held.is_some_and(|held| !loaded || held.awaits_state()) {
            return;
        }
        let decay = decay.bypass_change_detection();
        if held.is_none() && ![Stamp::New, reading.old_stamp].contains(&decay.stamp) {
            overwritten.insert(actor);
        }
        let arrival = if decay.stamp == Stamp::New {
            held.map(|_| Arrival::New)
        } else if held.is_none() && decay.stamp == reading.old_stamp {
            reading.suspended.then(|| Arrival::Resumed(decay.clone()))
        } else if reading.known.is_none() && decay.last_seen().is_some() && decay.mode != Mode::Off
        {
            Some(Arrival::ClockUnknown)
        } else {
            Some(Arrival::Restored(decay.clone()))
        };
        match arrival {
            Some(arrival) => arrivals.push((actor, arrival)),
            None => decay.stamp = reading.new_stamp,
        }
    });
    if !arrivals.is_empty() {
        work_in_time_order(world, |world| {
            sort_by_spawn_order(world, &mut arrivals, |&(actor, _)| actor);
            cancel_unlisted_actions(world, &overwritten);
            for (actor, arrival) in arrivals {
                Returning {
                    world,
                    entity: actor,
                    reading: &reading,
                }
                .receive(arrival);
            }
        });
    }
    if let Some(now) = reading.known {
        let ahead = rewinds.ahead(world);
        work_in_time_order(world, |world| {
            with_engine(world, |bridge| {
                resets.run(bridge, now.to_unix(), &ahead);
                Some(())
            })
        });
    }
}

/// An actor that is new, or has been away.
struct Returning<'a> {
    world: &'a mut World,
    entity: Entity,
    reading: &'a ClockReading,
}

impl Returning<'_> {
    fn receive(&mut self, arrival: Arrival) {
        let (entity, reading) = (self.entity, self.reading);
        let disabled = is_disabled(self.world, entity);
        let Ok(mut actor) = self.world.get_entity_mut(entity) else {
            return;
        };
        // Not earlier, or a capture from an observer would have the new stamp with unaged state.
        if let Some(mut decay) = actor.get_mut::<OfflineDecay>()
            && !matches!(arrival, Arrival::ClockUnknown)
        {
            let decay = decay.bypass_change_detection();
            (decay.stamp, decay.origin) = (reading.new_stamp, Provenance::Own);
            if !matches!(arrival, Arrival::Resumed(_)) {
                decay.was_restored = matches!(arrival, Arrival::Restored(_));
            }
        }
        let ready = |restored| Some(ActorReady { entity, restored });
        let (report, ready) = match arrival {
            Arrival::ClockUnknown => {
                set_ageing(&mut actor, Ageing::Awaited);
                actor.insert_if_new(Held::Ageing);
                return;
            }
            Arrival::Resumed(_) if disabled => return,
            Arrival::New => (None, ready(false)),
            Arrival::Resumed(decay) => (self.age(&decay, false), None),
            // It has the state of a running actor, and has not been away unless that has.
            Arrival::Restored(decay) if decay.origin == Provenance::Cloned => {
                let resumed = reading.suspended && !disabled;
                (
                    resumed.then(|| self.age(&decay, false)).flatten(),
                    ready(true),
                )
            }
            Arrival::Restored(decay) => {
                if let Some(mut stats) = actor.get_mut::<Stats>() {
                    stats.restored = true;
                }
                // A serialized world may have had no `Pools`, which the game has added since.
                set_ageing(&mut actor, Ageing::Awaited);
                // A held one has been rebuilt. One that a load has overwritten in place may not have been.
                if !actor.contains::<Held>() {
                    rebuild_actor(self.world, entity, Vec::new());
                }
                (self.age(&decay, true), ready(true))
            }
        };
        let mut changes = Vec::new();
        if let Ok(mut actor) = self.world.get_entity_mut(entity) {
            // Before the game changes more.
            if let Some(mut stats) = actor.get_mut::<Stats>().filter(|stats| stats.restored) {
                changes.extend(stats.bypass_change_detection().take_changes(entity));
            }
            // Before any observer hears what the absence did, so that it can use the actor's cooldowns.
            set_ageing(&mut actor, Ageing::Done);
            if actor.get() == Some(&Held::Ageing) {
                actor.remove::<Held>();
            }
        }
        let mut state = self.world.resource_mut::<AgeingState>();
        state.restored_stats.append(&mut changes);
        state.reports.extend(report);
        state.ready.extend(ready);
    }

    /// `None` if a hook of the game's has despawned it.
    fn age(&mut self, decay: &OfflineDecay, restored: bool) -> Option<AwayReport> {
        let (world, entity, reading) = (&mut *self.world, self.entity, self.reading);
        let gap = (reading.known.zip(decay.last_seen())).map(|(now, stamp)| now.since(stamp));
        let clock_went_back = gap == Some(None);
        let played = world
            .get::<OnWallClock>(entity)
            .map_or(reading.played, |_| Duration::ZERO);
        let away = (gap.flatten().unwrap_or_default()).saturating_sub(played);
        let new =
            CountedUntil::limit(world, entity, reading.known, away + played).saturating_sub(played);
        let still = decay.mode == Mode::Off || is_disabled(world, entity);
        let applied = if still {
            Duration::ZERO
        } else {
            new.min(decay.cap().unwrap_or(new))
        };
        if let Some((now, last_seen)) = reading.known.zip(decay.last_seen()) {
            rewind_resets(
                world.get_entity_mut(entity).ok()?,
                last_seen,
                now - applied - played..now,
            );
        }
        // Even with no time to apply, a restore ends what has `offline: Drop`.
        let span = (!still && (restored || !clock_went_back)).then_some(applied.into());
        let Jump {
            changes,
            pools,
            payouts,
            paid_out,
        } = jump(world, entity, |walk| walk.age(span))?;
        debug!(
            "{entity}: away for {away:?}, aged by {applied:?}, clock went back: {clock_went_back}"
        );
        changes
            .iter()
            .for_each(|change| debug!("{entity}: {change}"));
        debug_assert!(applied <= away, "ageing never adds time");
        if !still && world.contains_resource::<TimeReceiver>() {
            world.resource_mut::<RecentAbsences>().add(entity, away);
        }
        let capped = !still && applied < new;
        Some(AwayReport {
            entity,
            away,
            applied,
            capped,
            clock_went_back,
            changes,
            pools,
            payouts,
            paid_out,
        })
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
    let mut state = world.resource_mut::<AgeingState>();
    let (reports, ready) = (mem::take(&mut state.reports), mem::take(&mut state.ready));
    let restored_stats = mem::take(&mut state.restored_stats);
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
    deliver(world);
}
