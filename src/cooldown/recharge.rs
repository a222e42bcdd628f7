use crate::{
    definition::CooldownId,
    format::v1,
    time::{Cycle, Span},
};

/// A cooldown that is not full. A full one has no state at all.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Recharge {
    pub(super) id: CooldownId,
    pub(super) spent: u32,
    /// The length of the current recharge.
    pub(super) total: Span,
    pub(super) cycle: Cycle,
}

impl Recharge {
    /// Regains a charge for each time that its cycle came due, and returns how many. `next` is the
    /// length of the recharge that follows.
    pub(super) fn regain(&mut self, laps: u64, next: Span) -> u32 {
        let regained = u32::try_from(laps).unwrap_or(u32::MAX).min(self.spent);
        if regained > 0 {
            self.spent -= regained;
            self.total = next;
        }
        regained
    }
}

impl From<Recharge> for v1::Recharge {
    fn from(live: Recharge) -> Self {
        Self {
            id: live.id,
            spent: live.spent,
            total: live.total,
            cycle: live.cycle.into(),
        }
    }
}

impl From<v1::Recharge> for Recharge {
    fn from(saved: v1::Recharge) -> Self {
        Self {
            id: saved.id,
            spent: saved.spent,
            total: saved.total,
            cycle: saved.cycle.into(),
        }
    }
}
