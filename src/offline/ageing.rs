//! Ageing actors by the wall clock, after a load by any save system or after a suspension.
//!
//! Each frame, every running actor is stamped with the wall-clock time. An actor is aged when it is
//! held for ageing, when its stamp is not that of the last frame (a load has overwritten it), or
//! when the gap between two frames is an absence. The absence is the time since its stamp,
//! less what this frame plays. The stamp moves only together with the state, so no time is counted
//! twice.

use std::{mem, time::Duration};

use bevy::{ecs::entity::EntityHashSet, prelude::*};

use super::{
    ActorReady, AwayReport, CountedUntil, OfflineDecay, Stamp,
    counted::Rewinds,
    decay::Cloned,
    late_frames::{discount_late_time, note_absence},
    reading::{ClockReader, ClockReading},
    wall_actors::WallActors,
};
use crate::{
    actor::{
        EventTime, Held, OnWallClock, QueryAll, Replica, WithDisabled, announce_all, deliver,
        is_disabled, release_waiting, sort_by_spawn_order, work, work_in_time_order,
    },
    cooldown::{ResetPass, rewind_resets},
    definition::all_definitions_arrived,
    format::v1::Mode,
    pool::{Ageing, Pools, with_saved_gear},
    stat::{StatChanged, Stats},
    time::TimeMode,
    timeline::{Jump, jump, rebuild_actor, take_restored_changes},
    timer::cancel_unlisted_actions,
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
        if held.is_some_and(|held| !loaded || *held == Held::ForState) {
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
                receive(world, actor, arrival, &reading);
            }
        });
    }
    if let Some(now) = reading.known {
        work_in_time_order(world, |world| resets.run(world, now.to_unix()));
    }
}

fn receive(world: &mut World, entity: Entity, arrival: Arrival, reading: &ClockReading) {
    let disabled = is_disabled(world, entity);
    let Ok(mut actor) = world.get_entity_mut(entity) else {
        return;
    };
    let cloned = actor.contains::<Cloned>() && actor.take::<Cloned>().is_some();
    // Not earlier, or a capture from an observer would have the new stamp with unaged state.
    if let Some(mut decay) = actor.get_mut::<OfflineDecay>()
        && !matches!(arrival, Arrival::ClockUnknown)
    {
        let decay = decay.bypass_change_detection();
        (decay.stamp, decay.is_loaded) = (reading.new_stamp, false);
        if !matches!(arrival, Arrival::Resumed(_)) {
            decay.was_restored = matches!(arrival, Arrival::Restored(_));
        }
    }
    let ready = |restored| Some(ActorReady { entity, restored });
    let (report, ready) = match arrival {
        Arrival::ClockUnknown => {
            Pools::set_ageing(&mut actor, Ageing::Awaited);
            if !actor.contains::<Held>() {
                actor.insert(Held::ForAgeing);
            }
            return;
        }
        Arrival::Resumed(_) if disabled => return,
        Arrival::New => (None, ready(false)),
        Arrival::Resumed(decay) => (Some(age(world, entity, &decay, reading, false)), None),
        // It has the state of a running actor, and has not been away unless that has.
        Arrival::Restored(decay) if cloned => {
            let resumed = reading.suspended && !disabled;
            (
                resumed.then(|| age(world, entity, &decay, reading, false)),
                ready(true),
            )
        }
        Arrival::Restored(decay) => {
            if let Some(mut stats) = actor.get_mut::<Stats>() {
                stats.restored = true;
            }
            // A serialized world may have had no `Pools`, which the game has added since.
            Pools::set_ageing(&mut actor, Ageing::Awaited);
            // A held one has been rebuilt. One that a load has overwritten in place may not have been.
            if !actor.contains::<Held>() {
                rebuild_actor(world, entity);
            }
            (Some(age(world, entity, &decay, reading, true)), ready(true))
        }
    };
    let mut changes = Vec::new();
    take_restored_changes(world, entity, &mut changes);
    // Before any observer hears what the absence did, so that it can use the actor's cooldowns.
    if let Ok(mut actor) = world.get_entity_mut(entity) {
        Pools::set_ageing(&mut actor, Ageing::Done);
        if actor.get() == Some(&Held::ForAgeing) {
            actor.remove::<Held>();
        }
    }
    let mut state = world.resource_mut::<AgeingState>();
    state.restored_stats.append(&mut changes);
    state.reports.extend(report);
    state.ready.extend(ready);
}

fn age(
    world: &mut World,
    entity: Entity,
    decay: &OfflineDecay,
    reading: &ClockReading,
    restored: bool,
) -> AwayReport {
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
            world,
            entity,
            last_seen.to_unix(),
            (now - applied - played).to_unix()..now.to_unix(),
        );
    }
    // Even with no time to apply, a restore ends what has `offline: Drop`.
    let mode = (!still && (restored || !clock_went_back)).then_some(TimeMode::Away);
    let Jump {
        changes,
        pools,
        payouts,
        paid_out,
    } = with_saved_gear(world, entity, |world| {
        jump(world, entity, applied.into(), mode)
    });
    debug!("{entity}: away for {away:?}, aged by {applied:?}, clock went back: {clock_went_back}");
    changes
        .iter()
        .for_each(|change| debug!("{entity}: {change}"));
    debug_assert!(applied <= away, "ageing never adds time");
    if !still {
        note_absence(world, entity, away);
    }
    AwayReport {
        entity,
        away,
        applied,
        capped: !still && applied < new,
        clock_went_back,
        changes,
        pools,
        payouts,
        paid_out,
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
    if !reports.is_empty() || !ready.is_empty() {
        announce_all(world, EventTime::NOW, reports);
        announce_all(world, EventTime::NOW, ready);
        announce_all(world, EventTime::NOW, restored_stats);
    }
    deliver(world);
}
