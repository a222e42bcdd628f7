use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bevy::prelude::*;

/// How many effects one actor may have.
#[derive(Clone, Copy)]
pub(crate) struct EffectLimit(pub(crate) usize);

impl Default for EffectLimit {
    fn default() -> Self {
        Self(16_384)
    }
}

/// What starting an instance needs, in one resource so that it takes one look-up.
#[derive(Resource)]
pub(crate) struct NewInstances {
    pub(crate) limit: EffectLimit,
    /// One count for all actors, so that serials also order their events at one instant. It is
    /// atomic only to be raised while the world is borrowed.
    newest_serial: AtomicU64,
}

impl NewInstances {
    pub(crate) fn new(limit: EffectLimit) -> Self {
        let newest_serial = AtomicU64::new(0);
        Self {
            limit,
            newest_serial,
        }
    }

    /// Ignores the absurd serials of an edited save, which would use up the count for everyone.
    #[inline]
    pub(crate) fn note_serial(&self, serial: u64) {
        if (self.newest_serial.load(Relaxed)..1 << 62).contains(&serial) {
            self.newest_serial.store(serial, Relaxed);
        }
    }

    #[inline]
    pub(crate) fn next_serial(&self, actors_newest: u64) -> u64 {
        let newest = self.newest_serial.load(Relaxed).max(actors_newest);
        self.note_serial(newest.saturating_add(1));
        newest.saturating_add(1)
    }
}
