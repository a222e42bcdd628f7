//! Ageing actors by the wall clock, after a load by any save system or after a suspension.
//!
//! Each frame, every running actor is stamped with the wall-clock time. An actor is aged when it is
//! held for ageing, when its stamp is not that of the last frame (a load has overwritten it), or
//! when the gap between two frames is over the threshold. The absence is the time since its stamp,
//! less what this frame plays. The stamp moves only together with the state, so no time is counted
//! twice.

use std::{mem, time::Duration};

use bevy::{ecs::entity::EntityHashSet, prelude::*};

use super::{
    ActorReady, AwayReport, OfflineDecay, Stamp, WallClock, WallTime,
    decay::Cloned,
    late_frames::{discount_late_time, note_absence},
};
use crate::{
    actor::{
        EventTime, Held, QueryAll, Replica, announce, deliver, is_disabled, release_waiting,
        sort_by_spawn_order, work, work_in_time_order,
    },
    definition::all_definitions_arrived,
    format::v1::Mode,
    stat::{StatChanged, Stats},
    time::TimeMode,
    timeline::{Jump, jump, rebuild_actor, take_restored_changes},
    timer::cancel_unlisted_actions,
};

#[derive(Resource)]
pub(crate) struct AgeingState {
    /// A longer gap between two frames is an absence.
    threshold: Option<Duration>,
    /// What running actors were stamped with in the last frame.
    previous: Option<WallTime>,
    reports: Vec<AwayReport>,
    ready: Vec<ActorReady>,
    restored_stats: Vec<StatChanged>,
}

impl AgeingState {
    pub(crate) fn new(threshold: Option<Duration>) -> Self {
        Self {
            threshold,
            previous: None,
            reports: Vec::new(),
            ready: Vec::new(),
            restored_stats: Vec::new(),
        }
    }

    fn is_absence(&self, gap: Duration) -> bool {
        self.threshold.is_some_and(|threshold| gap > threshold)
    }
}

/// This frame's view of the wall clock.
struct ClockReading {
    known: Option<WallTime>,
    /// The stamp that a running actor has from the last frame, and the one for this frame.
    old_stamp: Stamp,
    new_stamp: Stamp,
    suspended: bool,
    /// The wall time that this frame's tick accounts for.
    played: Duration,
    /// How much more that is than the wall clock has moved.
    surplus: Duration,
}

impl ClockReading {
    fn take(world: &mut World) -> Self {
        let known = world.resource::<WallClock>().now();
        let played = world.get_resource().map_or(Duration::ZERO, played);
        let real = world.get_resource::<Time<Real>>().map(Time::delta);
        let mut state = world.resource_mut::<AgeingState>();
        // While the clock is unknown, stamps advance by real time. Otherwise the time played
        // meanwhile would count again as an absence.
        let ran = real
            .filter(|&real| !state.is_absence(real))
            .unwrap_or(played);
        let now = known.or(state.previous.map(|previous| previous + ran));
        let previous = mem::replace(&mut state.previous, now);
        let gap = |(now, then): (WallTime, WallTime)| now.to_unix().abs_diff(then.to_unix());
        let gap = known.zip(previous).map(gap);
        Self {
            known,
            old_stamp: previous.map_or(Stamp::Unknown, Stamp::At),
            new_stamp: now.map_or(Stamp::Unknown, Stamp::At),
            suspended: gap.is_some_and(|gap| state.is_absence(gap)),
            played,
            surplus: played.saturating_sub(gap.unwrap_or(played)),
        }
    }
}

fn played(time: &Time<Virtual>) -> Duration {
    // Not the effective speed, which in Bevy 0.20 counts a long frame that was cut short as slow.
    let speed = time.relative_speed_f64();
    if speed == 1.0 {
        return time.delta();
    }
    Duration::try_from_secs_f64(time.delta_secs_f64() / speed).unwrap_or_default()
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
pub(crate) fn age_actors(world: &mut World, mut actors: QueryAll<Stamped, Without<Replica>>) {
    let reading = ClockReading::take(world);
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
            return arrivals.extend(held.is_none().then_some((actor, Arrival::ClockUnknown)));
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
}

fn receive(world: &mut World, entity: Entity, arrival: Arrival, reading: &ClockReading) {
    let disabled = is_disabled(world, entity);
    let Ok(mut actor) = world.get_entity_mut(entity) else {
        return;
    };
    let cloned = actor.take::<Cloned>().is_some();
    // Not earlier, or a capture from an observer would have the new stamp with unaged state.
    if let Some(mut decay) = actor.get_mut::<OfflineDecay>()
        && !matches!(arrival, Arrival::ClockUnknown)
    {
        let decay = decay.bypass_change_detection();
        decay.stamp = reading.new_stamp;
        if !matches!(arrival, Arrival::Resumed(_)) {
            decay.was_restored = matches!(arrival, Arrival::Restored(_));
        }
    }
    let ready = |restored| Some(ActorReady { entity, restored });
    let (report, ready) = match arrival {
        Arrival::ClockUnknown => {
            actor.insert(Held::ForAgeing);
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
    if let Ok(mut actor) = world.get_entity_mut(entity)
        && actor.get() == Some(&Held::ForAgeing)
    {
        actor.remove::<Held>();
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
    let away = (gap.flatten().unwrap_or_default()).saturating_sub(reading.played);
    let still = decay.mode == Mode::Off || is_disabled(world, entity);
    let applied = if still {
        Duration::ZERO
    } else {
        away.min(decay.cap().unwrap_or(away))
    };
    // Even with no time to apply, a restore ends what has `offline: Drop`.
    let mode = (!still && (restored || !clock_went_back)).then_some(TimeMode::Away);
    let Jump {
        changes,
        pools,
        payouts,
        paid_out,
    } = jump(world, entity, applied.into(), mode);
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
        capped: !still && applied < away,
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
        announce(world, EventTime::NOW, reports);
        announce(world, EventTime::NOW, ready);
        announce(world, EventTime::NOW, restored_stats);
    }
    deliver(world);
}
