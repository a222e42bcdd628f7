//! What an absence drops, and what it freezes until it is over.

use super::instance::{Instance, Status};
use crate::engine::Walk;
use crate::event::EndReason;
use crate::time::Offline;

impl Walk<'_> {
    pub(in crate::engine) fn end_dropped(&mut self) {
        self.end_where(EndReason::Dropped, |instance| {
            instance.offline == Offline::Drop
        });
    }

    pub(in crate::engine) fn freeze_effects(&mut self) {
        self.set_status_where(Status::Frozen, |instance| {
            instance.offline == Offline::Freeze
        });
    }

    pub(in crate::engine) fn unfreeze_effects(&mut self) {
        self.set_status_where(Status::Acting, |instance| instance.status == Status::Frozen);
    }

    fn set_status_where(&mut self, status: Status, wanted: impl Fn(&Instance) -> bool) {
        let found = self.actor.effects.slots_where(wanted);
        for &slot in &found {
            self.set_status(slot, |instance| instance.status = status);
        }
        if !found.is_empty() {
            self.flip_all(self.actor.effects.wrong_statuses());
        }
    }
}
