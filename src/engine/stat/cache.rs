//! One actor's computed stats.
//!
//! Only stats that differ from the definitions are stored. A change marks its stat as stale.
//! `recompute` takes stale stats in order of index, which puts inputs first, so each is computed
//! once. A value depends only on the base and the modifiers in force, so removing a modifier
//! restores the same bits. `modifier_index.rs` keeps that true without reading each of very many.

use std::{mem, sync::Arc};

use smallvec::SmallVec;

use super::{
    evaluate::{ActiveModifier, ModifierOwner, Origin},
    modifiers::{Modifiers, insert_tightly},
};
use crate::definition::{
    CheckedDefinitions, KindDefinition, LinkId, Modifier, StatId, StatIndex, Tags,
};
use crate::format::v1::Bases;

/// The values, and the modifiers that they come from.
#[derive(Clone, Debug)]
pub(crate) struct StatCache {
    pub(crate) definitions: CheckedDefinitions,
    kind: Option<Arc<KindDefinition>>,
    /// Sorted by stat.
    stats: Vec<CachedStat>,
    pub(crate) modifiers: Modifiers,
    /// Those that count only for a hit with some tags. Sorted by stat.
    pub(super) tagged: Box<[(Tags, ActiveModifier)]>,
    stale: Stale,
    /// The stats that have changed, and whose readers have yet to follow. Sorted.
    pub(super) changed: SmallVec<[StatIndex; 4]>,
    /// Whether some value may differ from its announced one.
    pub(super) has_news: bool,
    /// The links whose stats it must not read, since they close a circle.
    pub(super) muted: Box<[LinkId]>,
}

/// Stats to compute, with the lowest last: each is then computed once, after all its inputs.
#[derive(Clone, Debug, Default)]
pub(super) struct Stale(SmallVec<[StatIndex; 4]>);

impl Stale {
    #[inline]
    pub(super) fn pop(&mut self) -> Option<StatIndex> {
        self.0.pop()
    }

    #[inline]
    pub(super) fn add(&mut self, stat: StatIndex) {
        if let Err(at) = self.0.binary_search_by(|other| stat.cmp(other)) {
            self.0.insert(at, stat);
        }
    }
}

#[derive(Clone, Debug)]
struct CachedStat {
    stat: StatIndex,
    base: f64,
    value: f64,
    /// The value in the last `StatChanged`.
    announced: f64,
}

impl StatCache {
    pub(crate) fn new(definitions: CheckedDefinitions) -> Self {
        Self {
            definitions,
            kind: None,
            stats: Vec::new(),
            modifiers: Modifiers::Few(Vec::new()),
            tagged: Box::default(),
            stale: Stale::default(),
            changed: SmallVec::new(),
            has_news: false,
            muted: Box::default(),
        }
    }

    #[inline]
    fn find(&self, stat: StatIndex) -> Result<usize, usize> {
        self.stats.binary_search_by_key(&stat, |cached| cached.stat)
    }

    #[inline]
    fn cached(&self, stat: StatIndex) -> Option<&CachedStat> {
        self.stats.get(self.find(stat).ok()?)
    }

    fn cached_mut(&mut self, stat: StatIndex) -> &mut CachedStat {
        let at = self.find(stat).unwrap_or_else(|at| {
            let node = self.definitions.node(stat);
            let cached = CachedStat {
                stat,
                base: node.base,
                value: node.default_value,
                announced: node.default_value,
            };
            insert_tightly(&mut self.stats, at, cached);
            at
        });
        &mut self.stats[at]
    }

    #[inline]
    pub(crate) fn value(&self, stat: StatIndex) -> f64 {
        let default_value = || self.definitions.node(stat).default_value;
        self.cached(stat)
            .map_or_else(default_value, |cached| cached.value)
    }

    pub(crate) fn base(&self, stat: StatIndex) -> f64 {
        let declared = || self.definitions.node(stat).base;
        self.cached(stat)
            .map_or_else(declared, |cached| cached.base)
    }

    pub(crate) fn set_base(&mut self, stat: StatIndex, base: f64) {
        self.cached_mut(stat).base = base;
        self.stale.add(stat);
    }

    /// Gives a stat the base of the actor's kind, or else that of its definition.
    pub(crate) fn reset_base(&mut self, stat: StatIndex) {
        let node = self.definitions.node(stat);
        let of_kind = self
            .kind
            .as_ref()
            .and_then(|it| it.whole().bases.get(&node.id));
        self.set_base(stat, *of_kind.unwrap_or(&node.base));
    }

    /// The stats in `own` keep their bases.
    pub(crate) fn set_kind(&mut self, kind: Option<Arc<KindDefinition>>, own: &Bases) {
        let old = mem::replace(&mut self.kind, kind.clone());
        for &id in old
            .iter()
            .chain(&kind)
            .flat_map(|it| it.whole().bases.keys())
        {
            if let Some(stat) = self
                .definitions
                .stat_index(id)
                .filter(|_| !own.0.contains_key(&id))
            {
                self.reset_base(stat);
            }
        }
    }

    /// Leaves out a modifier of a stat that is not defined.
    pub(crate) fn add(&mut self, modifier: &Modifier, owner: ModifierOwner) {
        if let Some(stat) = self.definitions.stat_index(modifier.stat) {
            self.add_at(stat, modifier, owner);
        }
    }

    #[inline]
    pub(crate) fn add_at(&mut self, stat: StatIndex, modifier: &Modifier, owner: ModifierOwner) {
        let floor = self.definitions.node(stat).percent_floor;
        let active = ActiveModifier::new(stat, modifier, owner, floor);
        if modifier.tags.is_empty() {
            self.modifiers.add(active);
            return self.stale.add(stat);
        }
        let mut tagged = mem::take(&mut self.tagged).into_vec();
        tagged.insert(
            tagged.partition_point(|(_, other)| other.stat <= stat),
            (modifier.tags, active),
        );
        self.tagged = tagged.into();
        self.note_tagged_change(stat);
    }

    /// No cached value changes by it, but what an effect with `capture: Live` reads may.
    fn note_tagged_change(&mut self, stat: StatIndex) {
        let mut reached = Stale::default();
        if self.definitions.has_live_captures() {
            reached.add(stat);
        }
        while let Some(stat) = reached.pop() {
            let node = self.definitions.node(stat);
            node.dependents
                .iter()
                .for_each(|&dependent| reached.add(dependent));
            if let (true, Err(at)) = (node.readers.captures, self.changed.binary_search(&stat)) {
                self.changed.insert(at, stat);
            }
        }
    }

    pub(crate) fn remove(&mut self, origin: Origin) {
        self.modifiers.remove(origin, |stat| self.stale.add(stat));
        if self
            .tagged
            .iter()
            .any(|(_, modifier)| modifier.origin() == origin)
        {
            let (gone, kept): (Vec<_>, Vec<_>) = self
                .tagged
                .iter()
                .partition(|(_, modifier)| modifier.origin() == origin);
            self.tagged = kept.into();
            gone.into_iter()
                .for_each(|(_, modifier): (Tags, ActiveModifier)| {
                    self.note_tagged_change(modifier.stat)
                });
        }
    }

    /// Computes every stale stat from its base, and then those derived from the ones that changed.
    pub(crate) fn recompute(&mut self) {
        while let Some(stat) = self.stale.pop() {
            let node = self.definitions.node(stat);
            debug_assert!(
                node.all_inputs()
                    .all(|input| input < stat || self.definitions.is_copy(input))
            );
            let cached = self.cached(stat).map(|cached| (cached.base, cached.value));
            let (base, old) = cached.unwrap_or((node.base, node.default_value));
            let start = node.start(base, |input| self.value(input));
            let value = node.finish(self.modifiers.apply(stat, start, node.percent_floor));
            if value != old {
                self.set_value(stat, value);
            }
        }
    }

    #[inline]
    pub(super) fn set_value(&mut self, stat: StatIndex, value: f64) {
        let node = self.definitions.node(stat);
        if !node.readers.is_empty()
            && let Err(at) = self.changed.binary_search(&stat)
        {
            self.changed.insert(at, stat);
        }
        node.dependents
            .iter()
            .rev()
            .for_each(|&dependent| self.stale.add(dependent));
        self.has_news = true;
        self.cached_mut(stat).value = value;
    }

    /// Each stat that differs from its announced value, with its old and new values.
    pub(crate) fn take_changes(&mut self) -> impl Iterator<Item = (StatId, f64, f64)> {
        self.has_news = false;
        let changed = (self.stats.iter_mut()).filter(|cached| {
            cached.value != cached.announced && !self.definitions.is_copy(cached.stat)
        });
        changed.map(|cached| {
            let old = mem::replace(&mut cached.announced, cached.value);
            (self.definitions.node(cached.stat).id, old, cached.value)
        })
    }

    /// Copies the announced values from the cache that this one replaces.
    pub(crate) fn inherit_announced(&mut self, old: &Self) {
        self.has_news = true;
        if old.definitions.is(&self.definitions) {
            for cached in &old.stats {
                self.cached_mut(cached.stat).announced = cached.announced;
            }
            return;
        }
        for (index, node) in old.definitions.nodes() {
            let announced = old
                .cached(index)
                .map_or(node.default_value, |cached| cached.announced);
            if let Some(stat) = self.definitions.stat_index(node.id)
                && announced != self.definitions.node(stat).default_value
            {
                self.cached_mut(stat).announced = announced;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::definition::{Modifier, Op};
    use crate::engine::stat::sample::Sample;
    use crate::format::v1::Bases;

    fn changes(stats: &mut Sample) -> Vec<(&'static str, f64, f64)> {
        let changes = stats.cache.take_changes();
        changes
            .map(|(id, old, new)| (id.as_str(), old, new))
            .collect()
    }

    #[test]
    fn a_clamped_bonus_leaves_no_mark() {
        let mut stats = Sample::new();
        let surge = stats.add_scaled(Modifier::new("armor", Op::Flat(500.0)), 1.0, 1);
        assert_eq!(stats.get("armor"), 30.0);
        stats.remove(surge);
        assert_eq!(stats.get("armor"), 10.0);
    }

    #[test]
    fn only_the_net_change_of_each_stat_is_told_and_inputs_come_first() {
        let mut stats = Sample::new();
        stats.add(Op::Flat(4.0));
        let ring = stats.add(Op::Flat(6.0));
        let expected = [
            ("str", 20.0, 30.0),
            ("power", 40.0, 60.0),
            ("rating", 60.0, 90.0),
        ];
        assert_eq!(changes(&mut stats), expected);
        stats.remove(ring);
        stats.add(Op::Flat(6.0));
        assert_eq!(changes(&mut stats), []);
    }

    #[test]
    fn a_kinds_base_lies_between_the_definitions_and_the_actors_own() {
        let mut stats = Sample::new();
        stats.set_base("armor", 5.0);
        let own = Bases([("armor".into(), 5.0)].into());
        let ogre = stats.cache.definitions.shared_kind("ogre".into()).cloned();
        for (kind, power) in [(ogre, 80.0), (None, 40.0)] {
            stats.cache.set_kind(kind, &own);
            stats.cache.recompute();
            assert_eq!((stats.get("power"), stats.get("armor")), (power, 5.0));
        }
    }
}
