//! Finding the actors that have been away, after a load by any save system or after a suspension.
//!
//! Each frame, every running actor is stamped with the wall-clock time. An actor is aged when it is
//! held for ageing, when its stamp is not that of the last frame (a load has overwritten it), or
//! when the gap between two frames is an absence. The absence is the time since its stamp,
//! less what this frame plays. The stamp moves only together with the state, so no time is counted
//! twice.

use bevy::{ecs::entity::EntityHashSet, prelude::*};

use super::{
    OfflineDecay, Provenance, Stamp,
    counted::Rewinds,
    late_frames::discount_late_time,
    reading::{ClockReader, ClockReading},
    returning::{Arrival, Return},
    wall_actors::WallActors,
};
use crate::{
    definition::all_definitions_arrived,
    ecs::{
        Backlog, InMatch, QueryAll, Replica, ResetPass, Simulated, WithDisabled,
        reaction::{Held, work_in_time_order},
        sort_by_spawn_order,
        timer::cancel_unlisted_actions,
        with_engine,
    },
    format::v1::Mode,
    time::Offline,
};

/// For how many frames a restored actor waits for what its absence needs, and the game has yet to add.
pub(crate) const MOST_FRAMES_WAITED: u8 = 30;

type Stamped = (
    Entity,
    &'static mut OfflineDecay,
    Option<&'static Held>,
    Has<InMatch>,
);

/// The system of `BuffSystems::Age`.
pub(crate) fn age_actors(
    world: &mut World,
    mut actors: QueryAll<Stamped, Without<Replica>>,
    mut wall_actors: Local<WallActors>,
    mut rewinds: Local<WithDisabled<Rewinds>>,
    mut resets: Local<WithDisabled<ResetPass>>,
    mut frames_waited: Local<u8>,
) {
    let reading = world.resource_scope(|world, mut reader: Mut<ClockReader>| reader.read(world));
    rewinds.note(world, &reading);
    wall_actors.find_spans(world, &reading);
    discount_late_time(world, reading.surplus);
    let has_backlog = !world.resource::<Backlog>().is_empty();
    if has_backlog {
        work_in_time_order(world, |world| {
            Return {
                world,
                reading: &reading,
            }
            .drop_interrupted()
        });
    }
    let loaded = all_definitions_arrived(world);
    let (mut arrivals, mut overwritten) = (Vec::new(), EntityHashSet::new());
    actors
        .iter_mut(world)
        .for_each(|(actor, mut decay, held, is_in_match)| {
            if held.is_some_and(|held| !loaded || *held != Held::Ageing) {
                return;
            }
            let decay = decay.bypass_change_detection();
            let arrival = arrival_of(decay, held.is_some(), &reading)
                .filter(|_| held.is_some() || !is_in_match);
            if held.is_none() && matches!(arrival, Some(Arrival::Restored | Arrival::Later)) {
                overwritten.insert(actor);
            }
            match arrival {
                Some(arrival) => arrivals.push((actor, arrival)),
                None => decay.stamp = reading.new_stamp,
            }
        });
    if !arrivals.is_empty() || has_backlog {
        work_in_time_order(world, |world| {
            sort_by_spawn_order(world, &mut arrivals, |&(actor, _)| actor);
            cancel_unlisted_actions(world, &overwritten);
            let mut returning = Return {
                world,
                reading: &reading,
            };
            returning.rebuild(&arrivals);
            wait_for_definitions(returning.world, &mut arrivals, &mut frames_waited);
            returning.go_on();
            returning.receive(arrivals);
        });
        Backlog::show_progress(world);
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

/// `None` for an actor that simply runs on.
fn arrival_of(decay: &OfflineDecay, is_held: bool, reading: &ClockReading) -> Option<Arrival> {
    if decay.stamp == Stamp::New {
        is_held.then_some(Arrival::New)
    } else if decay.origin == Provenance::Suspended {
        Some(Arrival::Resumed)
    } else if !is_held && decay.stamp == reading.old_stamp {
        reading.suspended.then_some(Arrival::Resumed)
    } else if reading.known.is_none() && decay.last_seen().is_some() && decay.mode != Mode::Off {
        Some(Arrival::Later)
    } else if decay.origin == Provenance::Cloned {
        Some(Arrival::Cloned)
    } else {
        Some(Arrival::Restored)
    }
}

/// A level may add its definitions a few frames after the restore. An effect that runs while away would pay
/// nothing without its own, so all that return together wait for that.
fn wait_for_definitions(world: &World, arrivals: &mut [(Entity, Arrival)], frames_waited: &mut u8) {
    let lacks_one = |&(actor, arrival): &(Entity, Arrival)| {
        let mut instances = world
            .get::<Simulated>(actor)
            .into_iter()
            .flat_map(|own| own.0.alive());
        let ages = world
            .get::<OfflineDecay>(actor)
            .is_some_and(|decay| decay.mode != Mode::Off && decay.last_seen().is_some());
        arrival == Arrival::Restored
            && ages
            && instances.any(|(_, own)| own.offline == Offline::Run && own.definition().is_none())
    };
    if *frames_waited < MOST_FRAMES_WAITED && arrivals.iter().any(lacks_one) {
        *frames_waited += 1;
        let restored = arrivals
            .iter_mut()
            .filter(|(_, arrival)| *arrival == Arrival::Restored);
        restored.for_each(|(_, arrival)| *arrival = Arrival::Later);
    } else {
        *frames_waited = 0;
    }
}
