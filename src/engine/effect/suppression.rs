//! Suppression: which instances act, given exclusive groups, `suppresses` and `requires`.
//!
//! A suppressed instance counts down, but has no modifiers, ticks, immunities or markers. The
//! definitions give each effect a place after all that can suppress it or meet its requirements. When an
//! instance starts or stops acting, the places that depend on it are decided again, in that order. A
//! group has one place. Of its members that tags allow, the highest rank acts, then the strongest, and
//! then the newest, or in a queue the oldest. A member of a queue that does not act stands still.

use std::collections::BTreeSet;

use bevy::log::debug;
use bevy::platform::collections::HashSet;

use super::{
    instance::{Instance, Status},
    list::{InstanceList, Slots},
};
use crate::definition::{EffectDefinition, EffectId, Key, Place};
use crate::engine::{Slot, Walk, stat::Stats};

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

    fn outranks_newer(&self, newer: &Self) -> bool {
        match self.definition().is_some_and(|own| own.exclusive_queue()) {
            true => self.priority() >= newer.priority(),
            false => self.priority() > newer.priority(),
        }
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
            let best = allowed.reduce(|a, b| if a.1.outranks_newer(b.1) { a } else { b });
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

    /// The actor's stats as they would be without an effect, and without what that suppresses or lets act.
    pub(in crate::engine) fn stats_without(&self, id: EffectId, stats: &Stats) -> Stats {
        let (mut stats, own) = (stats.clone(), self.slots(Key::Id(id)));
        own.iter()
            .for_each(|&slot| stats.set_effect_modifiers(&[], self[slot].owner()));
        if own.iter().any(|&slot| self[slot].place().is_some()) {
            let mut rest = self.clone();
            own.iter().for_each(|&slot| rest.mark_ended(slot));
            for slot in rest.wrong_statuses() {
                rest[slot].flip();
                stats.set_effect_modifiers(
                    rest[slot].acting().map_or(&[], |own| &own.modifiers),
                    rest[slot].owner(),
                );
            }
        }
        stats
    }
}

impl Walk<'_> {
    /// Gives a new instance its status, and changes those of the others to fit. A fleeting one changes no
    /// other.
    pub(super) fn admit(&mut self, slot: Slot, is_fleeting: bool) {
        let list = &*self.actor.effects;
        let (new, mut decision) = (&list[slot], Decision::new(list));
        let group = new.place().filter(|_| new.priority().is_some());
        let rival = group.and_then(|place| {
            decision
                .acting(Key::Place(place))
                .rfind(|&other| other != slot)
        });
        if !decision.allows(slot) || rival.is_some_and(|rival| list[rival].outranks_newer(new)) {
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
            let mut decision = Decision::new(&self.actor.effects);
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
        let verb = if by.exclusive_queue() {
            "is ahead of"
        } else {
            "outranks"
        };
        Some(format!("\"{}\" {verb} it in \"{group}\"", by.id()))
    };
    suppressor
        .or_else(missing)
        .or_else(outranked)
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use crate::engine::effect::{Apply, Status};
    use crate::engine::rig::{Rig, at_any_rate, time};

    const PACES: &str = r#"(
        stats: {"speed": (base: 100), "haste": (base: 1), "tenacity": (base: 1)},
        effects: {
            "mend": (duration: 6, tick: (every: 2, amount: 10, rate: "haste", partial: true)),
            "quick": (duration: 20, modifiers: [(stat: "haste", op: PercentAdd(0.2))]),
            "root": (duration: 4, scale: "tenacity", modifiers: [(stat: "speed", op: Override(0))], tick: (every: 1), tags: ["stun", "bad"]),
            "sprint": (duration: 2.5, modifiers: [(stat: "speed", op: PercentAdd(0.4))], exclusive: (group: "pace", rank: 2)),
            "jog": (duration: 60, modifiers: [(stat: "speed", op: PercentAdd(0.2))], tick: (every: 1), blocks: ["stun"], tags: ["moving"], exclusive: (group: "pace", rank: 1)),
            "trot": (duration: 1, modifiers: [(stat: "speed", op: PercentAdd(0.1))], exclusive: (group: "pace", rank: 1)),
        },
    )"#;

    #[test]
    fn a_suppressed_effect_counts_down_but_does_not_modify_tick_or_block() {
        at_any_rate(PACES, |rig| {
            rig.apply("hero", "sprint");
            rig.apply("hero", "jog");
            assert_eq!(rig.effect("hero", "jog").status, Status::Suppressed);
            assert_eq!(rig.stat("hero", "speed"), 140.0);
            rig.apply("hero", "root");
            rig.play("5");
            assert_eq!(
                (rig.stat("hero", "speed"), rig.remaining("hero", "jog")),
                (120.0, time("55"))
            );
            assert_eq!(rig.ticks("hero", "jog").0, 3);
            assert!(rig.try_apply("hero", "root").is_err());
        });
    }

    #[test]
    fn on_a_tie_the_newest_acts_and_reapplying_does_not_renew() {
        let mut rig = Rig::new(PACES);
        rig.apply("hero", "jog");
        let trot = rig.apply("hero", "trot");
        rig.apply("hero", "jog");
        assert_eq!(rig.stat("hero", "speed"), 110.0);
        rig.remove("hero", trot);
        assert_eq!(rig.stat("hero", "speed"), 120.0);
    }

    #[test]
    fn a_new_champion_reads_its_scale_and_rate_without_the_one_it_suppresses() {
        let mut rig = Rig::new(
            r#"(
                stats: {"haste": (base: 1)},
                effects: {
                    "quick": (duration: 100, modifiers: [(stat: "haste", op: Flat(1))], exclusive: (group: "g", rank: 1)),
                    "mend": (duration: 10, scale: "haste", tick: (every: 1, rate: "haste"), exclusive: (group: "g", rank: 2)),
                },
            )"#,
        );
        rig.apply("hero", "quick");
        rig.apply("hero", "mend");
        rig.play("5");
        assert_eq!(
            (rig.ticks("hero", "mend").0, rig.remaining("hero", "mend")),
            (5, time("5"))
        );

        rig.set_base("titan", "haste", 0.0);
        rig.apply_all("titan", &["quick", "mend"]);
        assert_eq!(
            (rig.ids("titan"), rig.stat("titan", "haste")),
            (vec!["quick"], 1.0)
        );
    }

    const SLOWS: &str = r#"(
        stats: {"speed": (base: 100)},
        effects: {
            "slow": (duration: 10, stacking: Separate, exclusive: (group: "slow", strongest: true), modifiers: [(stat: "speed", op: PercentAdd(-0.1))]),
            "web": (duration: 10, exclusive: (group: "slow", strongest: true), modifiers: [(stat: "speed", op: Flat(-1))]),
            "mud": (duration: 10, exclusive: (group: "slow"), modifiers: [(stat: "speed", op: Override(1))]),
        },
    )"#;

    #[test]
    fn the_stronger_acts_and_the_weaker_waits() {
        at_any_rate(SLOWS, |rig| {
            rig.apply(
                "hero",
                Apply::new("slow").magnitude(7.0).duration(time("2")),
            );
            rig.apply("hero", "slow");
            rig.apply("hero", Apply::new("mud").magnitude(99.0));
            assert_eq!(rig.stat("hero", "speed"), 30.0);
            rig.away("0");
            assert_eq!(rig.stat("hero", "speed"), 30.0);
            rig.play("2");
            assert_eq!(rig.stat("hero", "speed"), 90.0);
        });
    }

    #[test]
    fn a_new_magnitude_ranks_the_group_again() {
        let mut rig = Rig::new(SLOWS);
        rig.apply("hero", Apply::new("slow").magnitude(2.0));
        for (magnitude, speed) in [(1.0, 80.0), (3.0, 97.0), (2.0, 98.0), (0.5, 80.0)] {
            rig.apply("hero", Apply::new("web").magnitude(magnitude));
            assert_eq!(rig.stat("hero", "speed"), speed);
        }
    }

    const TAGS: &str = r#"(
        stats: {"str": (base: 10)},
        effects: {
            "burn": (duration: 10, tick: (every: 1), tags: ["harm"]),
            "bleed": (duration: 10, tick: (every: 1), tags: ["harm"]),
            "avatar": (duration: 4.5, suppresses: ["harm"], tags: ["holy"]),
            "doubt": (duration: 2, suppresses: ["holy"]),
            "flash": (duration: 0, suppresses: ["harm"]),
            "wet": (duration: 2, tags: ["wet", "harm"]),
            "swimmer": (duration: "permanent", requires: ["wet"], exclusive: (group: "form", rank: 1), modifiers: [(stat: "str", op: Flat(5))]),
            "walker": (duration: "permanent", exclusive: (group: "form"), modifiers: [(stat: "str", op: Flat(1))]),
        },
    )"#;

    #[test]
    fn suppressed_effects_count_down_and_do_not_tick() {
        at_any_rate(TAGS, |rig| {
            rig.apply_all("hero", &["burn", "avatar", "bleed"]);
            assert_eq!(rig.effect("hero", "burn").status, Status::Suppressed);
            rig.play("10");
            assert_eq!(["burn", "bleed"].map(|id| rig.ticks("hero", id).0), [6, 6]);
        });
    }

    #[test]
    fn only_an_acting_effect_that_lasts_suppresses() {
        at_any_rate(TAGS, |rig| {
            rig.apply_all("hero", &["burn", "avatar", "doubt", "flash"]);
            rig.play("10");
            assert_eq!(rig.ticks("hero", "burn").0, 2 + 6);
        });
    }

    #[test]
    fn a_member_whose_requirement_is_missing_leaves_its_group_to_the_next() {
        at_any_rate(TAGS, |rig| {
            rig.apply("hero", "swimmer");
            rig.apply("hero", "walker");
            assert_eq!(rig.stat("hero", "str"), 11.0);
            rig.apply("hero", "wet");
            rig.away("0");
            assert_eq!(rig.stat("hero", "str"), 15.0);
            let avatar = rig.apply("hero", "avatar");
            assert_eq!(rig.stat("hero", "str"), 11.0);
            rig.remove("hero", avatar);
            assert_eq!(rig.stat("hero", "str"), 15.0);
            rig.play("2");
            assert_eq!(rig.stat("hero", "str"), 11.0);
        });
    }

    #[test]
    fn in_a_queue_the_oldest_of_the_highest_rank_runs_and_the_others_stand_still() {
        const ANVIL: &str = r#"(effects: {
            "sword": (duration: 10, stacking: Separate, exclusive: (group: "anvil", queue: true)),
            "nail": (duration: 1, stacking: Separate, exclusive: (group: "anvil", queue: true)),
            "repair": (duration: 2, exclusive: (group: "anvil", rank: 1, queue: true)),
        })"#;
        at_any_rate(ANVIL, |rig| {
            rig.apply_all("smith", &["sword", "nail", "sword", "nail"]);
            rig.play("3");
            rig.apply("smith", "repair");
            rig.away("11");
            rig.play("3");
            assert_eq!(rig.ids("smith"), ["sword", "nail"]);
            assert_eq!(
                ["sword", "nail"].map(|id| rig.remaining("smith", id).as_secs()),
                [6, 1]
            );
        });
    }
}
