//! With a renderer, `Time` is measured in the render world and reaches the game a frame or two
//! late. The frame that finds an absence by the wall clock then has a short delta, and the long one
//! follows. Actors that were aged must not play that time as well.

use std::time::Duration;

use bevy::prelude::*;

use crate::{ecs::AlreadyAged, time::Rate};

/// The channel from the render world holds two readings.
const MOST_FRAMES_LATE: u8 = 2;

/// The absences that `Time` may still report.
#[derive(Resource, Default)]
pub(crate) struct RecentAbsences(Vec<Absence>);

struct Absence {
    actor: Entity,
    unreported: Duration,
    frames_left: u8,
}

impl RecentAbsences {
    pub(super) fn add(&mut self, actor: Entity, away: Duration) {
        self.0.push(Absence {
            actor,
            unreported: away,
            frames_left: MOST_FRAMES_LATE,
        });
    }
}

/// `surplus` is how much more this frame plays than the wall clock has moved.
pub(super) fn discount_late_time(world: &mut World, surplus: Duration) {
    let speed = (world.get_resource()).map_or(1.0, Time::<Virtual>::relative_speed_f64);
    world.resource_scope(|world, mut recent: Mut<RecentAbsences>| {
        let mut already_aged = world.resource_mut::<AlreadyAged>();
        recent.0.retain_mut(|absence| {
            let late = surplus.min(absence.unreported);
            let aged = already_aged.0.entry(absence.actor).or_default();
            *aged = *aged + Rate::new(speed).scale(late.into());
            absence.unreported -= late;
            absence.frames_left -= 1;
            absence.frames_left > 0
        });
    });
}
