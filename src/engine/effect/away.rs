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

#[cfg(test)]
mod tests {
    use crate::engine::rig::Rig;
    use crate::event::EndReason;

    #[test]
    fn an_absence_drops_freezes_ages_or_runs_each_effect_by_its_policy() {
        let mut rig = Rig::new(
            r#"(effects: {
            "aged": (duration: 60, tick: (every: 1)),
            "frozen": (duration: 60, tick: (every: 1), offline: Freeze),
            "run": (duration: 60, tick: (every: 1), offline: Run),
            "dropped": (duration: 60, offline: Drop),
        })"#,
        );
        rig.apply_all("hero", &["aged", "frozen", "run", "dropped"]);
        rig.away("10");
        assert_eq!(rig.ends(), [("dropped", EndReason::Dropped)]);
        rig.play("1");
        let state = |id| (rig.remaining("hero", id).as_secs(), rig.ticks("hero", id).0);
        assert_eq!(
            ["aged", "frozen", "run"].map(state),
            [(49, 1), (59, 1), (49, 11)]
        );
    }
}
