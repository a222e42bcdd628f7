//! Parsing the formulas of all sets, and joining their stats to indexes.

use bevy::platform::collections::HashMap;

use super::{stat_node::StatNode, tables::BuildId};
use crate::definition::{
    DefinitionSet, Formula, HasFormulas, Readers, StatDefinition, StatId, StatIndex,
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
    pub(super) nodes: Vec<StatNode>,
    indexes: HashMap<StatId, StatIndex>,
}

impl Linker {
    /// Each stat must come after those that it is derived from.
    pub(super) fn new(stats: &mut [StatDefinition]) -> Self {
        let mut linker = Self {
            build: BuildId::new(),
            nodes: Vec::new(),
            indexes: HashMap::new(),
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
        self.nodes.push(node);
        self.indexes.insert(stat.id(), index);
    }

    pub(super) fn link(&self, entry: &mut impl HasFormulas) {
        for stat in entry.formulas_mut().flat_map(Formula::links_mut) {
            if let Some(&index) = self.indexes.get(&stat.id) {
                stat.link(
                    self.build,
                    index,
                    self.nodes[index.position()].default_value,
                );
            }
        }
    }

    /// Notes who must hear of a change to the stats that these linked formulas read.
    pub(super) fn add_readers<'a>(
        &mut self,
        formulas: impl IntoIterator<Item = &'a Formula>,
        add: impl Fn(&mut Readers),
    ) {
        for stat in formulas.into_iter().flat_map(Formula::stats) {
            add(&mut self.nodes[stat.index.position()].readers);
        }
    }
}
