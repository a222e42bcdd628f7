//! An actor's stats as a hit with some tags sees them.
//!
//! The modifiers that need tags are kept apart, and no cached value has them. A read computes the few stats that
//! they change, and those derived from these.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::{
    cache::{Stale, StatCache},
    evaluate::{ActiveModifier, evaluate},
    state::Stats,
};
use crate::definition::{LinkId, StatId, StatIndex, StatLink, Tags};
use crate::error::StatError;

/// Sorted by stat.
pub(in crate::engine) type Values = SmallVec<[(StatIndex, f64); 8]>;

pub(crate) struct TaggedStats<'a> {
    pub(super) cache: &'a StatCache,
    tags: Tags,
    /// Those that differ from the cached ones.
    values: Values,
}

impl<'a> TaggedStats<'a> {
    /// `copies` are the stats that are read through links, as far as they differ.
    pub(super) fn new(cache: &'a StatCache, tags: Tags, mut copies: Values) -> Self {
        let (mut stale, definitions) = (Stale::default(), &cache.definitions);
        let dependents = |stat| definitions.node(stat).dependents.iter().rev().copied();
        let modified = cache
            .tagged
            .iter()
            .filter(|(needed, _)| tags.has_all(*needed))
            .map(|(_, modifier)| modifier.stat);
        modified
            .chain(copies.iter().flat_map(|&(copy, _)| dependents(copy)))
            .for_each(|stat| stale.add(stat));
        copies.sort_unstable_by_key(|&(copy, _)| copy);
        let mut all = Self {
            cache,
            tags,
            values: copies,
        };
        while let Some(stat) = stale.pop() {
            let node = definitions.node(stat);
            let value = node
                .finish(all.apply(stat, node.start(cache.base(stat), |input| all.value(input))));
            if value != cache.value(stat) {
                all.values.insert(
                    all.values.partition_point(|&(other, _)| other < stat),
                    (stat, value),
                );
                dependents(stat).for_each(|stat| stale.add(stat));
            }
        }
        all
    }

    /// `None` if the tags make no difference to it.
    #[inline]
    pub(in crate::engine) fn changed(&self, stat: StatIndex) -> Option<f64> {
        Some(
            self.values[self
                .values
                .binary_search_by_key(&stat, |&(stat, _)| stat)
                .ok()?]
            .1,
        )
    }

    #[inline]
    pub(super) fn value(&self, stat: StatIndex) -> f64 {
        self.changed(stat).unwrap_or_else(|| self.cache.value(stat))
    }

    pub(in crate::engine) fn value_of(&self, stat: &StatLink) -> f64 {
        self.cache
            .definitions
            .linked_index(stat)
            .map_or(stat.default_value, |stat| self.value(stat))
    }

    pub(in crate::engine) fn linked(&self, link: LinkId, stat: &StatLink) -> Option<f64> {
        Some(self.value(self.cache.definitions.copy_index(link, stat)?))
    }

    /// The modifiers of a stat that count, in the order in which they apply.
    pub(super) fn with_modifiers<R>(
        &self,
        stat: StatIndex,
        task: impl FnOnce(&[ActiveModifier]) -> R,
    ) -> R {
        let plain: Cow<_> = self.cache.modifiers.of(stat);
        let mut all = SmallVec::<[_; 16]>::from_iter(plain.iter().copied().chain(self.extra(stat)));
        all.sort_by_key(ActiveModifier::key);
        task(&all)
    }

    fn extra(&self, stat: StatIndex) -> impl Iterator<Item = ActiveModifier> {
        let all = &self.cache.tagged;
        let own = all[all.partition_point(|(_, modifier)| modifier.stat < stat)..]
            .iter()
            .take_while(move |(_, modifier)| modifier.stat == stat);
        own.filter_map(|&(needed, modifier)| self.tags.has_all(needed).then_some(modifier))
    }

    pub(super) fn apply(&self, stat: StatIndex, start: f64) -> f64 {
        let floor = self.cache.definitions.node(stat).percent_floor;
        match self.extra(stat).next() {
            None => self.cache.modifiers.apply(stat, start, floor),
            Some(_) => self.with_modifiers(stat, |all| evaluate(start, all, floor, |_, _| {})),
        }
    }
}

impl Stats {
    /// A stat as a [hit](crate::hit) with these tags would see it. What it reads through a link is as for no hit.
    ///
    /// # Errors
    ///
    /// As for [`get`](Self::get).
    pub fn get_for(
        &self,
        stat: impl Into<StatId>,
        tags: impl Into<Tags>,
    ) -> Result<f64, StatError> {
        let (cache, index) = self.look_up(stat.into())?;
        Ok(TaggedStats::new(cache, tags.into(), Values::new()).value(index))
    }

    #[inline]
    pub(in crate::engine) fn tagged(&self, tags: Tags, copies: Values) -> Option<TaggedStats<'_>> {
        Some(TaggedStats::new(self.cache.as_ref()?, tags, copies))
    }

    #[inline]
    pub(in crate::engine) fn may_differ_for_hits(&self) -> bool {
        self.cache
            .as_ref()
            .is_some_and(|cache| !cache.tagged.is_empty() || cache.definitions.has_links())
    }

    /// Each stat that formulas read through a link, with its copy.
    pub(in crate::engine) fn read_through(&self, link: LinkId) -> &[(StatIndex, StatIndex)] {
        let cache = self
            .cache
            .as_ref()
            .filter(|cache| !cache.muted.contains(&link));
        cache
            .and_then(|cache| cache.definitions.read_link(link))
            .map_or(&[], |read| &read.stats)
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::{Operation, hit::Hit, rig::Rig, rule::Signal};

    const MAGIC: &str = r#"(
        links: ["owner"],
        stats: {"damage": (base: 1), "power": (formula: "10 * damage + owner.power"), "resistance": (), "taken": (formula: "1 - resistance")},
        pools: {"health": (max: 1000)},
        hits: {"damage": (drains: "health", amount: "hit.amount * other.power * taken")},
        effects: {
            "tree": (duration: 1.5, modifiers: [
                (stat: "damage", op: PercentAdd(0.2)),
                (stat: "damage", op: PercentAdd(0.5), tags: ["fire"]),
                (stat: "damage", op: PercentAdd(0.3), tags: ["fire", "spell"]),
                (stat: "damage", op: PercentMult(9), tags: ["damage"]),
            ]),
            "pyre": (duration: 1.5, modifiers: [(stat: "damage", op: Flat(1), tags: ["fire"])]),
            "ruby": (duration: 9, modifiers: [(stat: "resistance", op: Flat(0.75), tags: ["fire"])]),
            "burn": (duration: 3, tags: ["fire"], tick: (every: 1, amount: "source.power")),
            "glow": (duration: 3, tags: ["fire"], capture: Live, tick: (every: 1, amount: "source.power")),
        },
    )"#;

    fn dealt(rig: &mut Rig, victim: &'static str, dealer: &'static str, tags: &[&str]) -> f64 {
        let hit = Hit::new("damage", 1.0).dealer(rig.id(dealer));
        rig.hit(
            victim,
            Hit {
                tags: tags.iter().copied().collect(),
                ..hit
            },
        )
        .amount
    }

    #[test]
    fn a_modifier_counts_for_a_hit_with_all_its_tags_on_either_side_and_through_links() {
        let mut rig = Rig::new(MAGIC);
        rig.apply("mage", "tree");
        rig.apply("imp", "ruby");
        rig.link("pet", "owner", "mage");
        assert_eq!(
            [&[][..], &["fire"], &["spell", "fire"]]
                .map(|tags| dealt(&mut rig, "rat", "mage", tags)),
            [12.0, 17.0, 20.0]
        );
        assert_eq!(
            [
                dealt(&mut rig, "imp", "mage", &["fire"]),
                dealt(&mut rig, "rat", "pet", &["fire"])
            ],
            [4.25, 27.0]
        );
        let stats = &rig.actor("mage").stats;
        assert_eq!(
            (stats.get("power"), stats.get_for("power", ["fire"])),
            (Ok(12.0), Ok(17.0))
        );
        let parts = stats.breakdown_for("damage", ["fire"]).unwrap().modifiers;
        assert_eq!(
            Vec::from_iter(parts.iter().map(|part| part.amount)),
            [0.2, 0.5]
        );
    }

    #[test]
    fn an_effect_reads_its_source_with_its_own_tags_once_or_live() {
        let mut rig = Rig::new(MAGIC);
        rig.apply("mage", "pyre");
        ["burn", "glow"]
            .into_iter()
            .for_each(|id| _ = rig.apply_from("rat", id, "mage"));
        rig.play("3");
        assert_eq!(
            ["burn", "glow"].map(|id| rig.ticks("rat", id).1),
            [60.0, 40.0]
        );
    }

    #[test]
    fn an_heir_reads_the_source_with_its_own_tags_also_after_a_save_and_through_a_link() {
        const HEIRS: &str = r#"(
            links: ["owner"],
            stats: {"might": (base: 10), "power": (formula: "might + owner.might")},
            effects: {
                "pyro": (duration: 1, modifiers: [(stat: "might", op: Flat(5), tags: ["fire"])]),
                "fuse": (duration: 2, then: "burn"),
                "burn": (duration: 1, tags: ["fire"], tick: (every: 1, amount: "source.power"), on: [(when: Expired, do: [Apply("ash")])]),
                "ash": (duration: 1, tick: (every: 1, amount: "source.power")),
                "arsonist": (duration: 1, on: [(when: Signal("light"), do: [ToOther(Apply("fuse"))])]),
            },
        )"#;
        let mut rig = Rig::new(HEIRS);
        rig.apply("mage", "pyro");
        rig.link("imp", "owner", "mage");
        rig.apply("imp", "arsonist");
        let signal = Signal::new("light").other(rig.id("ogre"));
        rig.perform("imp", Operation::Signal(signal)).unwrap();
        rig.reload(None);
        rig.play("4");
        assert_eq!(
            ["burn", "ash"].map(|id| rig.ticks("ogre", id)),
            [(1, 25.0), (1, 20.0)]
        );
    }
}
