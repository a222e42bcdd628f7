//! What an actor's instances are looked up by. Each effect's keys are listed once, at load.

use super::links::LinkIndex;
use crate::definition::HasFormulas;
use bevy::ecs::entity::Entity;
use bevy::platform::collections::{HashMap, HashSet};

use crate::definition::{
    EffectDefinition, EffectId, PoolDefinition, PoolId, Rule, Scope, Stage, StatIndex, Tag, When,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    /// The one instance on this entity.
    Instance(Entity),
    Source(Entity),
    Target(Entity),
    Id(EffectId),
    Tag(Tag),
    Blocks(Tag),
    Suppresses(Tag),
    Requires(Tag),
    Place(Place),
    /// A rule of it waits for this on its actor.
    Hears(When),
    /// A rule of it runs in place there.
    Answers(Stage),
    /// A live formula of it reads this stat.
    Reads(StatIndex),
    /// Its ticks move a pool of this basin, of its own actor or of another.
    Feeds(Basin),
}

/// When it is decided whether an effect acts: after all that can suppress it or meet its requirements.
/// An exclusive group has one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place(pub(in crate::definition) u32);

/// Pools between which something can flow: by `spill`, or by a tick that drains one and fills another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Basin(usize);

/// Gives each pool its basin, and returns them by id.
pub(super) fn find_basins(
    pools: &mut [PoolDefinition],
    effects: &[EffectDefinition],
    links: &LinkIndex,
) -> HashMap<PoolId, Basin> {
    let places = HashMap::<_, usize>::from_iter(pools.iter().map(PoolDefinition::id).zip(0..));
    let spills = pools
        .iter()
        .filter_map(|pool| Some((pool.id(), pool.spill?)));
    let ticks = effects.iter().filter_map(|effect| effect.tick.as_ref());
    // Union-find: the first pool of a basin stands for it.
    let mut parents = Vec::from_iter(0..pools.len());
    let root = |parents: &mut [usize], mut at: usize| {
        while parents[at] != at {
            parents[at] = parents[parents[at]];
            at = parents[at];
        }
        at
    };
    for (from, to) in spills.chain(ticks.filter_map(|tick| tick.drains.zip(tick.fills))) {
        let [from, to] = [from, to].map(|id| root(&mut parents, places[&links.address(id).pool]));
        parents[from.max(to)] = from.min(to);
    }
    for (at, pool) in pools.iter_mut().enumerate() {
        pool.basin = Basin(root(&mut parents, at));
    }
    pools.iter().map(|pool| (pool.id(), pool.basin)).collect()
}

/// Those that all its instances have, beside its id. Its formulas must have been linked.
pub(super) fn keys_of(effect: &EffectDefinition) -> Box<[Key]> {
    let tags = [
        (&effect.tags, Key::Tag as fn(Tag) -> Key),
        (&effect.blocks, Key::Blocks),
        (&effect.suppresses, Key::Suppresses),
        (&effect.requires, Key::Requires),
    ];
    let heard = effect
        .rules
        .iter()
        .map(Rule::when)
        .filter(|when| !when.is_own());
    let live = (effect.formulas()).filter(|&(_, scope, _)| scope == Scope::LiveInEffect);
    let read = live.flat_map(|(.., formula)| formula.followed());
    let mut seen = HashSet::new();
    (tags.into_iter())
        .flat_map(|(tags, key)| tags.iter().copied().map(key))
        .chain(effect.derived.place.map(Key::Place))
        .chain(heard.map(|when| {
            when.stage()
                .map_or(Key::Hears(when), |(stage, _)| Key::Answers(stage))
        }))
        .chain(read.map(Key::Reads))
        .chain(effect.derived.basin.map(Key::Feeds))
        .filter(|&key| seen.insert(key))
        .collect()
}
