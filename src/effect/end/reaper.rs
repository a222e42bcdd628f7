//! The reaper: despawns instances that have ended, and sends their events.

use bevy::prelude::*;

use super::retire::{EndCause, Ended};
use crate::{actor::is_observed, effect::EffectEnded};

pub(super) fn reap(world: &mut World, cause: EndCause, ends: &[Ended]) {
    let events = ends.iter().map(|ended| ended.event(cause));
    if is_observed::<EffectEnded>(world) {
        for event in events {
            _ = world.try_despawn(event.instance);
            world.write_message(event.clone());
            world.trigger(event);
            world.flush();
        }
    } else {
        // Newest first, because removing the last row of a table needs no swap.
        for ended in ends.iter().rev() {
            _ = world.try_despawn(ended.instance);
        }
        world.write_message_batch(events);
    }
}
