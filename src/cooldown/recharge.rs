use std::ops::{Deref, DerefMut};

use bevy::platform::collections::HashMap;
use smallvec::SmallVec;

use crate::{
    definition::{CooldownId, Id},
    format::v1,
    time::{Cycle, Rate, Span},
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
    /// A stand-in for an edit. It is dropped again unless a charge is spent.
    pub(super) fn full(id: CooldownId) -> Self {
        Self {
            id,
            spent: 0,
            total: Span::ZERO,
            cycle: Cycle::new(Span::ZERO, Rate::ONE),
        }
    }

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

/// An actor's recharges, in no order. An id must not be changed in place.
#[derive(Clone, Debug, Default)]
pub(super) struct Recharges {
    list: SmallVec<[Recharge; 1]>,
    /// Present if the list is long.
    places: Option<Box<HashMap<CooldownId, usize>>>,
}

impl Recharges {
    const SHORT: usize = 16;

    #[inline]
    pub(super) fn position(&self, id: CooldownId) -> Option<usize> {
        match &self.places {
            None => self.list.iter().position(|it| it.id.is(id)),
            Some(places) => look_up(places, id),
        }
    }

    #[inline]
    pub(super) fn push(&mut self, recharge: Recharge) {
        if let Some(places) = &mut self.places {
            places.insert(recharge.id, self.list.len());
        }
        self.list.push(recharge);
        if self.places.is_none() {
            self.index();
        }
    }

    #[inline]
    pub(super) fn remove(&mut self, at: usize) {
        let removed = self.list.swap_remove(at);
        if let Some(places) = &mut self.places {
            places.remove(&removed.id);
            places.extend(self.list.get(at).map(|moved| (moved.id, at)));
        }
    }

    #[inline]
    pub(super) fn retain(&mut self, mut keep: impl FnMut(&Recharge) -> bool) {
        for at in (0..self.list.len()).rev() {
            if !keep(&self.list[at]) {
                self.remove(at);
            }
        }
    }

    pub(super) fn by_id(&self) -> Vec<&Recharge> {
        let mut all = Vec::from_iter(&self.list);
        all.sort_by_key(|it| it.id);
        all
    }

    #[inline]
    fn index(&mut self) {
        if self.list.len() > Self::SHORT {
            self.places = Some(Box::new(
                self.list.iter().map(|it| it.id).zip(0..).collect(),
            ));
        }
    }
}

impl FromIterator<Recharge> for Recharges {
    fn from_iter<I: IntoIterator<Item = Recharge>>(all: I) -> Self {
        let mut recharges = Self {
            list: all.into_iter().collect(),
            places: None,
        };
        recharges.index();
        recharges
    }
}

impl Deref for Recharges {
    type Target = [Recharge];

    #[inline]
    fn deref(&self) -> &[Recharge] {
        &self.list
    }
}

impl DerefMut for Recharges {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Recharge] {
        &mut self.list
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

/// Out of line, so that the search of a short list is small enough to inline.
#[inline(never)]
fn look_up(places: &HashMap<CooldownId, usize>, id: CooldownId) -> Option<usize> {
    places.get(&id).copied()
}
