//! What an absence drops, and what it freezes until it is over.

use crate::{
    definition::EffectFilter,
    effect::{
        EffectContext, EndReason,
        instance::state::{EffectState, Status},
    },
};

impl EffectContext<'_> {
    pub(crate) fn end_dropped(&mut self) {
        let mode = self.step.mode;
        self.end_where(EndReason::Dropped, |state| mode.drops(state.offline));
    }

    pub(crate) fn freeze(&mut self) {
        let mode = self.step.mode;
        self.set_status_where(Status::Frozen, |state| mode.freezes(state.offline));
    }

    pub(crate) fn unfreeze(&mut self) {
        self.set_status_where(Status::Acting, |state| state.status == Status::Frozen);
    }

    fn set_status_where(&mut self, status: Status, wanted: impl Fn(&EffectState) -> bool) {
        let found = self.find(EffectFilter::ANY, wanted);
        for &instance in &found {
            self.set_status(instance, status);
        }
        if !found.is_empty() {
            self.update_suppression();
        }
    }
}
