use bevy::platform::collections::HashSet;
use serde::{Deserialize, Serialize};

use crate::{
    definition::CooldownId,
    time::{Cycle, Span},
};

/// A cooldown that is not full. A full one has no state at all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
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

/// An actor's cooldowns as they are saved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Recharge>", into = "Vec<Recharge>")]
pub(crate) struct Recharges(pub(super) Vec<Recharge>);

impl TryFrom<Vec<Recharge>> for Recharges {
    type Error = String;

    fn try_from(list: Vec<Recharge>) -> Result<Self, String> {
        let mut seen = HashSet::new();
        match list.iter().find(|recharge| !seen.insert(recharge.id)) {
            Some(twice) => Err(format!("the cooldown \"{}\" is there twice", twice.id)),
            None => Ok(Self(list)),
        }
    }
}

impl From<Recharges> for Vec<Recharge> {
    fn from(recharges: Recharges) -> Self {
        recharges.0
    }
}
