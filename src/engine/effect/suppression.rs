//! Suppression: which instances act, given exclusive groups, `suppresses` and `requires`.
//!
//! A suppressed instance counts down, but has no modifiers, ticks, immunities or markers. The
//! definitions give each effect a place after all that can suppress it or meet its requirements. When an
//! instance starts or stops acting, the places that depend on it are decided again, in that order. A
//! group has one place. Of its members that tags allow, the highest rank acts, then the strongest, and
//! then the newest.

use std::collections::BTreeSet;

use bevy::log::debug;
use bevy::platform::collections::HashSet;

use super::{
    instance::{Instance, Status},
    list::{InstanceList, Slots},
};
use crate::definition::{EffectDefinition, Key, Place};
use crate::engine::{Slot, Walk};

/// The statuses that must change, while they are being worked out.
struct Decision<'a> {
    list: &'a InstanceList,
    flipped: HashSet<Slot>,
    waiting: BTreeSet<Place>,
}

impl Instance {
    fn place(&self) -> Option<Place> {
        self.definition()?
            .derived
            .place
            .filter(|_| self.takes_part())
    }

    /// In a group, the greatest acts. `None` outside one.
    fn priority(&self) -> Option<(i32, f64)> {
        let definition = self.definition()?;
        let strength = if definition.exclusive_strongest() {
            self.magnitude
        } else {
            0.0
        };
        Some((definition.exclusive_rank()?, strength))
    }

    pub(super) fn flip(&mut self) {
        self.status = match self.status {
            Status::Acting => Status::Suppressed,
            _ => Status::Acting,
        };
    }
}

impl<'a> Decision<'a> {
    fn new(list: &'a InstanceList) -> Self {
        Self {
            list,
            flipped: HashSet::new(),
            waiting: BTreeSet::new(),
        }
    }

    fn acts(&self, slot: Slot) -> bool {
        (self.list[slot].status == Status::Acting) != self.flipped.contains(&slot)
    }

    fn acting(&self, key: Key) -> impl DoubleEndedIterator<Item = Slot> {
        self.list
            .find(key)
            .map(|(slot, _)| slot)
            .filter(|&slot| self.acts(slot))
    }

    /// Whether tags let an instance act.
    fn allows(&self, slot: Slot) -> bool {
        let has = |key| self.acting(key).next().is_some();
        self.list[slot].definition().is_some_and(|own| {
            !own.tags.iter().any(|&tag| has(Key::Suppresses(tag)))
                && own.requires.iter().all(|&tag| has(Key::Tag(tag)))
        })
    }

    /// Notes the places for which it matters whether this instance acts.
    fn note_dependents(&mut self, slot: Slot) {
        let list = self.list;
        let Some(definition) = list[slot].definition() else {
            return;
        };
        let met = definition
            .tags
            .iter()
            .map(|&tag| (Key::Tag(tag), Key::Requires(tag)));
        let suppressed = definition
            .suppresses
            .iter()
            .map(|&tag| (Key::Suppresses(tag), Key::Tag(tag)));
        for (own, dependent) in met.chain(suppressed) {
            if self.acting(own).all(|other| other == slot) {
                self.waiting
                    .extend(list.find(dependent).filter_map(|(_, other)| other.place()));
            }
        }
    }

    fn flip(&mut self, slot: Slot) {
        self.flipped.insert(slot);
        self.note_dependents(slot);
    }

    /// Returns the instances whose status changes, oldest first.
    fn decide(mut self) -> Slots {
        let list = self.list;
        while let Some(place) = self.waiting.pop_first() {
            let members = || {
                list.find(Key::Place(place))
                    .filter(|(_, member)| member.takes_part())
            };
            let allowed = members()
                .filter(|&(slot, member)| member.priority().is_some() && self.allows(slot));
            let best = allowed.reduce(|a, b| {
                if a.1.priority() > b.1.priority() {
                    a
                } else {
                    b
                }
            });
            for (slot, member) in members() {
                let acts = match member.priority() {
                    Some(_) => best.is_some_and(|(best, _)| best == slot),
                    None => self.allows(slot),
                };
                if acts != self.acts(slot) {
                    self.flip(slot);
                }
            }
        }
        let mut flipped = Slots::from_iter(self.flipped);
        flipped.sort_unstable();
        flipped
    }
}

impl InstanceList {
    /// Decides every status again, and returns the instances that have the wrong one.
    pub(super) fn wrong_statuses(&self) -> Slots {
        let mut decision = Decision::new(self);
        decision
            .waiting
            .extend(self.iter().filter_map(Instance::place));
        decision.decide()
    }
}

impl Walk<'_> {
    /// Gives a new instance its status, and changes those of the others to fit. A fleeting one changes no
    /// other.
    pub(super) fn admit(&mut self, slot: Slot, is_fleeting: bool) {
        let list = &**self.actor.effects;
        let (new, mut decision) = (&list[slot], Decision::new(list));
        let group = new.place().filter(|_| new.priority().is_some());
        let rival = group.and_then(|place| {
            decision
                .acting(Key::Place(place))
                .rfind(|&other| other != slot)
        });
        if !decision.allows(slot)
            || rival.is_some_and(|rival| list[rival].priority() > new.priority())
        {
            let others = || list.alive().filter(|&(other, _)| other != slot);
            debug!(
                "{}: \"{}\" is suppressed: {}",
                self.actor.id,
                new.id(),
                why_suppressed(new, others().filter_map(|(_, other)| other.acting()))
            );
            self.actor.effects[slot].status = Status::Suppressed;
        } else if !is_fleeting {
            decision.note_dependents(slot);
            rival.into_iter().for_each(|rival| decision.flip(rival));
            self.flip_all(decision.decide());
        }
    }

    /// Follows the end of an acting instance, or a change to its strength.
    #[inline]
    pub(super) fn reconsider(&mut self, slot: Slot) {
        let instance = &self.actor.effects[slot];
        if let Some(place) = instance.definition().and_then(|own| own.derived.place) {
            let mut decision = Decision::new(self.actor.effects);
            decision.waiting.extend(instance.priority().map(|_| place));
            decision.note_dependents(slot);
            self.flip_all(decision.decide());
        }
    }

    pub(super) fn flip_all(&mut self, slots: Slots) {
        for slot in slots {
            self.set_status(slot, Instance::flip);
        }
    }

    pub(super) fn set_status(&mut self, slot: Slot, change: impl FnOnce(&mut Instance)) {
        self.edit(slot, change);
        let (actor, instance) = (self.actor.id, &self.actor.effects[slot]);
        debug!(
            "{actor}: \"{}\" ({}) is now {:?}",
            instance.id(),
            instance.entity,
            instance.status
        );
        self.propagate(slot);
    }
}

/// In words, given the effects that act on its actor.
pub(crate) fn why_suppressed<'a>(
    instance: &Instance,
    acting: impl Iterator<Item = &'a EffectDefinition>,
) -> String {
    let Some(definition) = instance.definition() else {
        return String::new();
    };
    let acting = Vec::from_iter(acting);
    let suppressor = acting.iter().find_map(|by| {
        let tag = by
            .suppresses
            .iter()
            .find(|tag| definition.tags.contains(tag))?;
        Some(format!("\"{}\" suppresses the tag \"{tag}\"", by.id()))
    });
    let missing = || {
        let mut required = definition.requires.iter();
        let tag = required.find(|tag| acting.iter().all(|other| !other.tags.contains(tag)))?;
        Some(format!("it requires the tag \"{tag}\""))
    };
    let outranked = || {
        let group = definition.exclusive_group()?;
        let by = acting
            .iter()
            .find(|other| other.exclusive_group() == Some(group))?;
        Some(format!("\"{}\" outranks it in \"{group}\"", by.id()))
    };
    suppressor
        .or_else(missing)
        .or_else(outranked)
        .unwrap_or_default()
}
