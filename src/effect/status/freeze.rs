//! What an absence drops, and what it freezes until it is over.

use crate::{
    definition::EffectFilter,
    effect::{
        EffectContext, EndReason,
        instance::state::{EffectState, Status},
    },
};

impl EffectContext<'_> {
    /// Ends what has `offline: Drop`, and freezes what has `Freeze`.
    pub(crate) fn begin_absence(&mut self) {
        let mode = self.step.mode;
        self.end_where(EndReason::Dropped, |state| mode.drops(state.offline));
        self.set_status_where(Status::Frozen, |state| mode.freezes(state.offline));
    }

    /// Unfreezes what was frozen.
    pub(crate) fn end_absence(&mut self) {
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
