//! Tells what time has changed from what the game has, for the autosave.

use bevy::{ecs::change_detection::Tick, prelude::*};

/// The spans of change ticks in which time has passed. It is kept only for someone who inserts and clears it.
#[derive(Resource, Default)]
pub(crate) struct TimePassed(Vec<(Tick, Tick)>);

impl TimePassed {
    pub(super) fn add(&mut self, first: Tick, last: Tick) {
        match self.0.last_mut() {
            Some((_, end)) if *end == first => *end = last,
            _ => self.0.push((first, last)),
        }
    }

    pub(crate) fn contains(&self, tick: Tick) -> bool {
        let since = |first: Tick, tick: Tick| tick.get().wrapping_sub(first.get());
        (self.0.iter()).any(|&(first, last)| since(first, tick) <= since(first, last))
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }
}
