//! The reaper: despawns instances that have ended, and sends their events.

use bevy::prelude::*;

use super::retire::Ended;
use crate::{actor::is_observed, effect::EffectEnded};

pub(super) fn reap(world: &mut World, ends: impl AsRef<[Ended]> + IntoIterator<Item = Ended>) {
    if is_observed::<EffectEnded>(world) {
        for Ended { event, .. } in ends {
            _ = world.try_despawn(event.instance);
            world.write_message(event.clone());
            world.trigger(event);
            world.flush();
        }
    } else {
        // Newest first, because removing the last row of a table needs no swap.
        for ended in ends.as_ref().iter().rev() {
            _ = world.try_despawn(ended.event.instance);
        }
        world.write_message_batch(ends.into_iter().map(|ended| ended.event));
    }
}
