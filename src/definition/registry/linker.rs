//! Parsing the formulas of all sets, and joining their stats to indexes.

use bevy::platform::{
    collections::{HashMap, HashSet},
    hash::FixedHasher,
};
use indexmap::IndexMap;

use super::{links::LinkIndex, stat_node::StatNode, tables::BuildId};
use crate::definition::{
    DefinitionSet, Formula, HasFormulas, LinkId, Readers, StatDefinition, StatId, StatIndex,
    Variable,
};

pub(super) fn parse_formulas(sets: &mut [DefinitionSet]) {
    let stats = sets.iter().flat_map(|set| &set.sections.stats);
    let ids = HashMap::<_, _>::from_iter(stats.map(|stat| (stat.id().as_str(), stat.id())));
    for formula in sets.iter_mut().flat_map(|set| set.sections.formulas_mut()) {
        formula.parse(|text| ids.get(text).copied(), &[]);
    }
}

/// The stats of definitions that are being built.
pub(super) struct Linker {
    pub(super) build: BuildId,
    /// The defined stats, and then the copies of those that are read through links.
    pub(super) nodes: Vec<StatNode>,
    indexes: HashMap<StatId, StatIndex>,
    copies: IndexMap<(LinkId, StatId), StatIndex, FixedHasher>,
}

impl Linker {
    /// Each stat must come after those that it is derived from.
    pub(super) fn new(stats: &mut [StatDefinition]) -> Self {
        let mut linker = Self {
            build: BuildId::new(),
            nodes: stats
                .iter()
                .map(|stat| StatNode::plain(stat.id()))
                .collect(),
            indexes: stats
                .iter()
                .map(StatDefinition::id)
                .zip((0..).map(StatIndex))
                .collect(),
            copies: IndexMap::default(),
        };
        for (index, stat) in (0..).map(StatIndex).zip(stats) {
            linker.link(stat);
            linker.add(index, stat);
        }
        linker
    }

    fn add(&mut self, index: StatIndex, stat: &StatDefinition) {
        let inputs = stat.from.0.iter();
        let inputs = inputs.filter_map(|(id, factor)| Some((*self.indexes.get(id)?, *factor)));
        let mut node = StatNode::new(stat, inputs.collect());
        let start = node.start(node.base, |input| {
            self.nodes[input.position()].default_value
        });
        node.default_value = node.finish(start);
        for input in node.all_inputs() {
            let dependents = &mut self.nodes[input.position()].dependents;
            if dependents.last() != Some(&index) {
                dependents.push(index);
            }
        }
        self.nodes[index.position()] = node;
    }

    pub(super) fn link(&mut self, entry: &mut impl HasFormulas) {
        for variable in entry.formulas_mut().flat_map(Formula::variables_mut) {
            let (index, stat) = match variable {
                Variable::Stat(stat) | Variable::Source(stat) | Variable::Other(stat) => {
                    (self.indexes[&stat.id], stat)
                }
                Variable::Linked(link, stat) => (self.copy_of(*link, stat.id), stat),
                _ => continue,
            };
            stat.link(
                self.build,
                index,
                self.nodes[index.position()].default_value,
            );
        }
    }

    fn copy_of(&mut self, link: LinkId, stat: StatId) -> StatIndex {
        *self.copies.entry((link, stat)).or_insert_with(|| {
            self.nodes.push(StatNode::plain(stat));
            StatIndex(self.nodes.len() as u32 - 1)
        })
    }

    /// Notes who must hear of a change to the stats that these linked formulas read.
    pub(super) fn add_readers<'a>(
        &mut self,
        formulas: impl IntoIterator<Item = &'a Formula>,
        add: impl Fn(&mut Readers),
    ) {
        for stat in formulas.into_iter().flat_map(Formula::followed) {
            add(&mut self.nodes[stat.position()].readers);
        }
    }

    /// It must come after all formulas have been linked.
    pub(super) fn add_copies(&mut self, links: &mut LinkIndex) {
        for (&(link, stat), &copy) in &self.copies {
            let (original, read) = (self.indexes[&stat], &mut links.all[&link]);
            read.stats.push((original, copy));
            read.feeds_stats |= !self.nodes[copy.position()].dependents.is_empty();
            self.nodes[original.position()].readers.links.push(link);
        }
    }

    /// The stats that a formula reads, and all that those are derived from.
    pub(super) fn stats_behind(&self, formula: &Formula) -> HashSet<StatId> {
        let (mut found, mut waiting) = (HashSet::new(), Vec::from_iter(formula.followed()));
        while let Some(index) = waiting.pop() {
            let node = &self.nodes[index.position()];
            if index.position() < self.indexes.len() && found.insert(node.id) {
                waiting.extend(node.all_inputs());
            }
        }
        found
    }
}
