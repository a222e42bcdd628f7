//! The one stage that serves snapshots, other save systems and suspended processes alike.

use std::{mem, time::Duration};

use bevy::{
    ecs::{entity::EntityHashSet, entity_disabling::Disabled},
    prelude::*,
};

use super::{
    ActorReady, AwayReport, OfflineDecay, Stamp, WallClock, WallTime,
    decay::Mode,
    late_frames::{discount_late_time, note_absence},
};
use crate::{
    actor::{Held, Moment, Replica, announce, deliver, in_order_of_time, release_waiting, work},
    definition::Definitions,
    stat::{StatChanged, Stats},
    time::Passage,
    timeline::{Jump, despawn_strays, jump, link_actor, take_restored_changes},
};

#[derive(Resource)]
pub(crate) struct Stage {
    /// A longer gap between two frames is an absence.
    threshold: Option<Duration>,
    /// What running actors were stamped with in the last frame.
    previous: Option<WallTime>,
    reports: Vec<AwayReport>,
    ready: Vec<ActorReady>,
    restored_stats: Vec<StatChanged>,
}

impl Stage {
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
struct Reading {
    known: Option<WallTime>,
    /// What a running actor has on it, and what it gets now.
    old_stamp: Stamp,
    new_stamp: Stamp,
    suspended: bool,
    /// The wall time that this frame's tick accounts for.
    played: Duration,
    /// How much more that is than the wall clock has moved.
    surplus: Duration,
}

impl Reading {
    fn take(world: &mut World) -> Self {
        let known = world.resource::<WallClock>().now();
        let played = world.get_resource().map_or(Duration::ZERO, played);
        let real = world.get_resource::<Time<Real>>().map(Time::delta);
        let mut stage = world.resource_mut::<Stage>();
        // While the clock is unknown the stamps move on by reckoning, or the time played
        // meanwhile would count again as an absence.
        let ran = real
            .filter(|&real| !stage.is_absence(real))
            .unwrap_or(played);
        let now = known.or(stage.previous.map(|previous| previous + ran));
        let previous = mem::replace(&mut stage.previous, now);
        let gap = |(now, then): (WallTime, WallTime)| now.to_unix().abs_diff(then.to_unix());
        let gap = known.zip(previous).map(gap);
        Self {
            known,
            old_stamp: previous.map_or(Stamp::Unknown, Stamp::At),
            new_stamp: now.map_or(Stamp::Unknown, Stamp::At),
            suspended: gap.is_some_and(|gap| stage.is_absence(gap)),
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
    Early,
}

type Stamped = (Entity, &'static mut OfflineDecay, Option<&'static Held>);

/// The system of `BuffSystems::Age`.
pub(crate) fn age_actors(
    world: &mut World,
    actors: &mut QueryState<Stamped, (Without<Replica>, Allow<Disabled>)>,
) {
    let reading = Reading::take(world);
    discount_late_time(world, reading.surplus);
    let loaded = world.resource::<Definitions>().is_loaded();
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
            return arrivals.extend(held.is_none().then_some((actor, Arrival::Early)));
        } else {
            Some(Arrival::Restored(decay.clone()))
        };
        match arrival {
            Some(arrival) => arrivals.push((actor, arrival)),
            None => decay.stamp = reading.new_stamp,
        }
    });
    if !arrivals.is_empty() {
        in_order_of_time(world, |world| {
            despawn_strays(world, &overwritten);
            for (actor, arrival) in arrivals {
                receive(world, actor, arrival, &reading);
            }
        });
    }
}

fn receive(world: &mut World, entity: Entity, arrival: Arrival, reading: &Reading) {
    let Ok(mut actor) = world.get_entity_mut(entity) else {
        return;
    };
    let disabled = actor.contains::<Disabled>();
    // Not earlier, or a capture from an observer would have the new stamp with unaged state.
    if let Some(mut decay) = actor.get_mut::<OfflineDecay>()
        && !matches!(arrival, Arrival::Early)
    {
        decay.bypass_change_detection().stamp = reading.new_stamp;
    }
    let ready = |restored| Some(ActorReady { entity, restored });
    let (report, ready) = match arrival {
        Arrival::Early => {
            actor.insert(Held::ForAgeing);
            return;
        }
        Arrival::Resumed(_) if disabled => return,
        Arrival::New => (None, ready(false)),
        Arrival::Resumed(decay) => (Some(age(world, entity, &decay, reading, false)), None),
        Arrival::Restored(decay) => {
            if let Some(mut stats) = actor.get_mut::<Stats>() {
                stats.restored = true;
            }
            link_actor(world, entity);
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
    let mut stage = world.resource_mut::<Stage>();
    stage.restored_stats.append(&mut changes);
    stage.reports.extend(report);
    stage.ready.extend(ready);
}

fn age(
    world: &mut World,
    entity: Entity,
    decay: &OfflineDecay,
    reading: &Reading,
    restored: bool,
) -> AwayReport {
    let gap = (reading.known.zip(decay.last_seen())).map(|(now, stamp)| now.since(stamp));
    let clock_went_back = gap == Some(None);
    let away = (gap.flatten().unwrap_or_default()).saturating_sub(reading.played);
    let still = decay.mode == Mode::Off || world.get::<Disabled>(entity).is_some();
    let applied = if still {
        Duration::ZERO
    } else {
        away.min(decay.cap().unwrap_or(away))
    };
    // Even with no time to apply, a restore ends what has `offline: Drop`.
    let passage = (!still && (restored || !clock_went_back)).then_some(Passage::Away);
    let Jump { changes, paid_out } = jump(world, entity, applied.into(), passage);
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
        paid_out,
    }
}

/// Reaps what ageing has ended, runs the commands that waited for the actors, and only then tells
/// the game that they are ready.
pub(crate) fn welcome_actors(world: &mut World) {
    deliver(world);
    let mut stage = world.resource_mut::<Stage>();
    let (reports, ready) = (mem::take(&mut stage.reports), mem::take(&mut stage.ready));
    let restored_stats = mem::take(&mut stage.restored_stats);
    work(world, |world| {
        for report in &reports {
            if let Ok(mut actor) = world.get_entity_mut(report.entity) {
                actor.insert(report.clone());
            }
        }
    });
    release_waiting(world);
    if !reports.is_empty() || !ready.is_empty() {
        announce(world, Moment::NOW, reports);
        announce(world, Moment::NOW, ready);
        announce(world, Moment::NOW, restored_stats);
    }
    deliver(world);
}
