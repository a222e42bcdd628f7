//! The order in which `suppresses` and `requires` are decided.
//!
//! Whether an effect acts depends on the effects that suppress one of its tags, and on those that
//! have a tag that it requires. An exclusive group is one node of that graph. Tags are nodes too, so
//! that the edges are only as many as the fields.

use bevy::platform::collections::HashMap;

use super::{
    graph::{LONGEST_CHAIN, sort},
    validate::{Check, Listed},
};
use crate::definition::{EffectDefinition, Mistake, Place, Tag};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum TagNode {
    Suppressed(Tag),
    Required(Tag),
}

pub(super) fn order_suppression(
    listed: &Listed<EffectDefinition>,
    mistakes: &mut Vec<Mistake>,
) -> Vec<Option<Place>> {
    let effects = Vec::from_iter(listed.entries.iter().map(|&(_, effect)| effect));
    // A group has the node of its first member.
    let mut groups = HashMap::new();
    let nodes = Vec::from_iter(effects.iter().enumerate().map(|(at, effect)| {
        (effect.exclusive_group()).map_or(at, |group| *groups.entry(group).or_insert(at))
    }));
    for (&(set, effect), first) in listed
        .entries
        .iter()
        .zip(nodes.iter().map(|&node| effects[node]))
    {
        if effect.exclusive_queue() != first.exclusive_queue() {
            Check::new(set, effect, mistakes).fail(format_args!(
                "exclusive: a group must agree on `queue`, and \"{}\" does not",
                first.id()
            ));
        }
    }
    let needs = dependencies(&effects, &nodes);
    let sorted = sort(&needs);
    if let Some(at) = sorted.too_deep(&needs, effects.len(), LONGEST_CHAIN) {
        let (set, effect) = listed.entries[at];
        Check::new(set, effect, mistakes).too_deep("suppresses and requires", LONGEST_CHAIN);
    }
    for mut cycle in sorted.cycles {
        cycle.retain(|&node| node < effects.len());
        let name = |&node: &usize| name_of(node, &effects, &nodes);
        let names = Vec::from_iter(cycle.iter().chain(&cycle[..1]).map(name)).join(" -> ");
        let (set, effect) = listed.entries[cycle[0]];
        Check::new(set, effect, mistakes)
            .fail(format_args!("suppresses and requires: a circle: {names}"));
    }

    let mut has_edges = Vec::from_iter(needs.iter().map(|needed| !needed.is_empty()));
    needs.iter().flatten().for_each(|&it| has_edges[it] = true);
    let mut places = vec![0; needs.len()];
    (sorted.order.iter().zip(0..)).for_each(|(&node, place)| places[node] = place);
    let place = |(effect, &node): (&&EffectDefinition, &usize)| {
        (has_edges[node] || effect.exclusive.is_some()).then_some(Place(places[node]))
    };
    effects.iter().zip(&nodes).map(place).collect()
}

/// For each node, those that must be decided before it. The nodes of tags follow those of effects.
fn dependencies(effects: &[&EffectDefinition], nodes: &[usize]) -> Vec<Vec<usize>> {
    let mut tags = HashMap::new();
    let mut edges = Vec::new();
    for (effect, &node) in effects.iter().zip(nodes) {
        let mut node_of = |tag| {
            let next = effects.len() + tags.len();
            *tags.entry(tag).or_insert(next)
        };
        edges
            .extend((effect.suppresses.iter()).map(|&it| (node_of(TagNode::Suppressed(it)), node)));
        edges.extend((effect.requires.iter()).map(|&it| (node, node_of(TagNode::Required(it)))));
    }
    for (effect, &node) in effects.iter().zip(nodes) {
        for &tag in &effect.tags {
            edges.extend(tags.get(&TagNode::Suppressed(tag)).map(|&it| (node, it)));
            edges.extend(tags.get(&TagNode::Required(tag)).map(|&it| (it, node)));
        }
    }
    let mut needs = vec![Vec::new(); effects.len() + tags.len()];
    for (node, needed) in edges {
        needs[node].push(needed);
    }
    needs
}

fn name_of(node: usize, effects: &[&EffectDefinition], nodes: &[usize]) -> String {
    let Some(group) = effects[node].exclusive_group() else {
        return format!("\"{}\"", effects[node].id());
    };
    let members = effects.iter().zip(nodes).filter(|&(_, &own)| own == node);
    let members = Vec::from_iter(members.map(|(effect, _)| format!("\"{}\"", effect.id())));
    format!("the group \"{group}\" ({})", members.join(", "))
}
