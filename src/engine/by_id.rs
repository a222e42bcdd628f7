//! An actor's pools or recharges: a list in which each keeps its place, and is found by its id.

use std::hash::Hash;
use std::{
    mem,
    ops::{Deref, DerefMut},
};

use bevy::platform::collections::HashMap;
use smallvec::SmallVec;

/// A place in one of an actor's lists.
pub(crate) type Slot = usize;

pub(super) trait HasId {
    type Id: Copy + Ord + Hash;

    fn id(&self) -> Self::Id;
}

#[derive(Clone)]
pub(super) struct ById<T: HasId> {
    list: SmallVec<[T; 1]>,
    /// Present if the list is long.
    slots: Option<Box<HashMap<T::Id, Slot>>>,
    /// Those that have come to be due earlier, and that the agenda has yet to hear of.
    pub(super) rescheduled: SmallVec<[Slot; 2]>,
}

impl<T: HasId> ById<T> {
    const SHORT: usize = 16;

    #[inline]
    pub(super) fn slot(&self, id: T::Id) -> Option<Slot> {
        match &self.slots {
            None => self.list.iter().position(|entry| entry.id() == id),
            Some(slots) => slots.get(&id).copied(),
        }
    }

    #[inline]
    pub(super) fn find(&self, id: T::Id) -> Option<&T> {
        Some(&self.list[self.slot(id)?])
    }

    /// Those that have these ids, and perhaps others. It visits the shorter of the two lists.
    pub(super) fn slots_of(&self, ids: &[T::Id]) -> SmallVec<[Slot; 4]> {
        if ids.len() > self.len() {
            return (0..self.len()).collect();
        }
        ids.iter().filter_map(|&id| self.slot(id)).collect()
    }

    #[inline]
    pub(super) fn slot_or_push(&mut self, id: T::Id, new: impl FnOnce() -> T) -> Slot {
        self.slot(id).unwrap_or_else(|| {
            let slot = self.len();
            if slot == self.list.capacity() {
                self.list.reserve_exact(slot / 4 + 1);
            }
            self.list.push(new());
            match &mut self.slots {
                Some(slots) => _ = slots.insert(id, slot),
                None => self.index(),
            }
            slot
        })
    }

    /// Takes them all out, sorted by id.
    pub(super) fn take_sorted(&mut self) -> SmallVec<[T; 1]> {
        let mut list = mem::take(self).list;
        list.sort_by_key(T::id);
        list
    }

    fn index(&mut self) {
        let ids = self.list.iter().map(T::id);
        self.slots = (self.len() > Self::SHORT).then(|| Box::new(ids.zip(0..).collect()));
    }
}

impl<T: HasId> From<SmallVec<[T; 1]>> for ById<T> {
    fn from(list: SmallVec<[T; 1]>) -> Self {
        let mut all = Self {
            list,
            slots: None,
            rescheduled: SmallVec::new(),
        };
        all.index();
        all
    }
}

impl<T: HasId> Default for ById<T> {
    fn default() -> Self {
        SmallVec::new().into()
    }
}

impl<T: HasId> Deref for ById<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.list
    }
}

/// An id must not be changed in place.
impl<T: HasId> DerefMut for ById<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.list
    }
}
