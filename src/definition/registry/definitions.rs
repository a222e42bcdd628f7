use std::{collections::BTreeSet, fmt, sync::Arc};

use bevy::{platform::collections::HashSet, prelude::*};

use super::{derived::Derived, stat_node::StatNode, table::Table};
use crate::definition::{
    CooldownDefinition, CooldownId, DefinitionError, DefinitionSet, EffectDefinition, EffectId,
    Modifier, Op, StatDefinition, StatId, StatIndex, Tag, UnknownId,
    check::{error::NearestNames, validate::validate},
};

/// Every stat, effect and cooldown that the game knows, checked against each other.
///
/// The plugin fills this resource from its files, which [`DefinitionsExt`](crate::DefinitionsExt)
/// can add and remove. A game may also insert its own, at any time: live effects follow on the next
/// frame, as they do on a hot reload. When the plugin next builds from its files, it keeps the
/// entries that no file has. To change one that a file has, use an overlay. A clone is cheap.
#[derive(Resource, Clone)]
pub struct Definitions(Arc<Tables>);

struct Tables {
    state: LoadState,
    stats: Table<StatDefinition>,
    nodes: Vec<StatNode>,
    effects: Table<EffectDefinition>,
    cooldowns: Table<CooldownDefinition>,
    /// Those that some effect has.
    tags: BTreeSet<Tag>,
    nearest_tags: NearestNames<Tag>,
}

#[derive(PartialEq)]
enum LoadState {
    Pending,
    Loaded,
}

impl Definitions {
    /// Joins sets, which may refer to each other.
    ///
    /// # Errors
    ///
    /// With every unknown reference, duplicate id, cycle and impossible value.
    pub fn new(sets: impl IntoIterator<Item = DefinitionSet>) -> Result<Self, DefinitionError> {
        let sets: Vec<_> = sets.into_iter().collect();
        let stats = Table::new(validate(&sets)?);
        let (mut effects, mut cooldowns) = (Vec::new(), Vec::new());
        for set in sets {
            effects.extend(set.sections.effects);
            cooldowns.extend(set.sections.cooldowns);
        }
        let blocked: HashSet<Tag> = effects.iter().flat_map(|e| &e.blocks).copied().collect();
        for effect in &mut effects {
            effect.derived = Derived::of(effect, &blocked);
        }
        Ok(Self(Arc::new(Tables {
            state: LoadState::Loaded,
            nodes: nodes(&stats, &effects, &cooldowns),
            tags: effects.iter().flat_map(|e| &e.tags).copied().collect(),
            nearest_tags: NearestNames::new(),
            stats,
            effects: Table::new(effects),
            cooldowns: Table::new(cooldowns),
        })))
    }

    /// Parses and checks the text of one file, with no asset server.
    ///
    /// # Errors
    ///
    /// Those of [`DefinitionSet::from_ron`] and [`Definitions::new`].
    pub fn from_ron(text: &str) -> Result<Self, DefinitionError> {
        Self::new([DefinitionSet::from_ron("definitions", text)?])
    }

    /// Stands in for definitions that are still on their way. Commands wait until it is replaced.
    pub fn pending() -> Self {
        Self(Arc::new(Tables {
            state: LoadState::Pending,
            stats: Table::new([]),
            nodes: Vec::new(),
            effects: Table::new([]),
            cooldowns: Table::new([]),
            tags: BTreeSet::new(),
            nearest_tags: NearestNames::new(),
        }))
    }

    /// Whether the definitions have arrived.
    pub fn is_loaded(&self) -> bool {
        self.0.state == LoadState::Loaded
    }

    /// The stat with this id.
    pub fn stat(&self, id: impl Into<StatId>) -> Option<&StatDefinition> {
        self.0.stats.get(id.into()).map(Arc::as_ref)
    }

    /// The effect with this id.
    pub fn effect(&self, id: impl Into<EffectId>) -> Option<&EffectDefinition> {
        self.0.effects.get(id.into()).map(Arc::as_ref)
    }

    /// The cooldown with this id.
    pub fn cooldown(&self, id: impl Into<CooldownId>) -> Option<&CooldownDefinition> {
        self.0.cooldowns.get(id.into()).map(Arc::as_ref)
    }

    /// Every stat, as written, except that each comes after those it is derived from.
    pub fn stats(&self) -> impl ExactSizeIterator<Item = &StatDefinition> {
        self.0.stats.iter()
    }

    /// Every effect, as written.
    pub fn effects(&self) -> impl ExactSizeIterator<Item = &EffectDefinition> {
        self.0.effects.iter()
    }

    /// Every cooldown, as written.
    pub fn cooldowns(&self) -> impl ExactSizeIterator<Item = &CooldownDefinition> {
        self.0.cooldowns.iter()
    }

    /// A modifier as text for players, with the stat's `name`: "+20% strength".
    pub fn describe(&self, modifier: &Modifier) -> String {
        let stat = self.stat(modifier.stat);
        let name = stat.map_or(modifier.stat.as_str(), StatDefinition::name);
        match modifier.op {
            op @ Op::Override(_) => format!("{name} {op}"),
            op => format!("{op} {name}"),
        }
    }

    /// A copy of every entry.
    pub(crate) fn to_set(&self, name: &str) -> DefinitionSet {
        let mut set = DefinitionSet::new(name);
        set.sections.stats.extend(self.stats().cloned());
        set.sections.effects.extend(self.effects().cloned());
        set.sections.cooldowns.extend(self.cooldowns().cloned());
        set
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    #[inline]
    pub(crate) fn stat_index(&self, id: StatId) -> Option<StatIndex> {
        self.0.stats.position(id).map(StatIndex)
    }

    #[inline]
    pub(crate) fn node(&self, index: StatIndex) -> &StatNode {
        &self.0.nodes[index.position()]
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = (StatIndex, &StatNode)> {
        (0..).map(StatIndex).zip(&self.0.nodes)
    }

    #[inline]
    pub(crate) fn shared_effect(&self, id: EffectId) -> Option<&Arc<EffectDefinition>> {
        self.0.effects.get(id)
    }

    pub(crate) fn unknown_stat(&self, id: StatId) -> UnknownId<StatId> {
        self.0.stats.unknown(id)
    }

    pub(crate) fn unknown_effect(&self, id: EffectId) -> UnknownId<EffectId> {
        self.0.effects.unknown(id)
    }

    pub(crate) fn unknown_cooldown(&self, id: CooldownId) -> UnknownId<CooldownId> {
        self.0.cooldowns.unknown(id)
    }

    /// `Some` if no effect has this tag.
    pub(crate) fn unknown_tag(&self, tag: Tag) -> Option<UnknownId<Tag>> {
        let tags = &self.0.tags;
        (!tags.contains(&tag)).then(|| self.0.nearest_tags.get(tag, tags.iter().copied()))
    }

    pub(crate) fn current_stat(&self, saved: StatId) -> StatId {
        self.0.stats.current(saved)
    }

    pub(crate) fn current_effect(&self, saved: EffectId) -> EffectId {
        self.0.effects.current(saved)
    }

    pub(crate) fn current_cooldown(&self, saved: CooldownId) -> CooldownId {
        self.0.cooldowns.current(saved)
    }
}

impl fmt::Debug for Definitions {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Definitions")
            .field("loaded", &self.is_loaded())
            .field("stats", &self.stats().len())
            .field("effects", &self.effects().len())
            .field("cooldowns", &self.cooldowns().len())
            .finish()
    }
}

fn nodes(
    stats: &Table<StatDefinition>,
    effects: &[EffectDefinition],
    cooldowns: &[CooldownDefinition],
) -> Vec<StatNode> {
    let recharge_rates: HashSet<_> = cooldowns.iter().filter_map(|c| c.rate).collect();
    let tick_rates: HashSet<_> = effects.iter().filter_map(|e| e.tick_rate()).collect();
    let resolve = |&(id, factor): &(StatId, f64)| Some((StatIndex(stats.position(id)?), factor));
    let mut nodes: Vec<StatNode> = Vec::new();
    for (index, stat) in (0..).map(StatIndex).zip(stats.iter()) {
        let mut node = StatNode {
            id: stat.id(),
            base: stat.base,
            min: stat.min.unwrap_or(f64::MIN),
            max: stat.max.unwrap_or(f64::MAX),
            inputs: stat.from.0.iter().filter_map(resolve).collect(),
            dependents: Vec::new(),
            default_value: 0.0,
            is_tick_rate: tick_rates.contains(&stat.id()),
            is_recharge_rate: recharge_rates.contains(&stat.id()),
        };
        let start = node.start(node.base, |input| nodes[input.position()].default_value);
        node.default_value = node.finish(start);
        for (input, _) in &node.inputs {
            nodes[input.position()].dependents.push(index);
        }
        nodes.push(node);
    }
    nodes
}
