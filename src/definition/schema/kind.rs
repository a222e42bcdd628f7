//! An entry of `kinds`.

use std::{
    collections::BTreeMap,
    iter,
    sync::{Arc, OnceLock},
};

use bevy::platform::collections::HashSet;

use super::{entry::entry, fields::schema, set::Pairs};
use crate::definition::{EffectId, Formula, HasFormulas, Id, KindId, PoolId, Scope, StatId};

entry! {
    /// A kind of actor, such as an ogre: its bases, its pools and its first effects. See
    /// [`ActorKind`](crate::actor::ActorKind).
    KindDefinition(KindId) {
        /// The kind whose values it adds to and overrides.
        maybe extends: KindId => with_extends,
        /// Its own pools.
        list pools: PoolId => with_pool,
        /// Its own effects, which each of its actors gets once.
        list effects: EffectId => with_effect,
        ..
        #[serde(default)]
        bases: Pairs<StatId, f64>,
        /// The kind that it extends, once the definitions have been built.
        #[serde(skip)]
        parent: Option<Arc<KindDefinition>>,
        #[serde(skip)]
        whole: OnceLock<WholeKind>,
    }
}

/// A kind together with those that it extends.
#[derive(Clone, Debug, Default)]
pub(crate) struct WholeKind {
    pub(crate) bases: BTreeMap<StatId, f64>,
    pub(crate) pools: Vec<PoolId>,
    pub(crate) effects: Vec<EffectId>,
}

impl KindDefinition {
    /// A kind that adds nothing.
    pub fn new(id: impl Into<KindId>) -> Self {
        Self::named(id.into())
    }

    /// Gives a stat another base than its definition's.
    #[must_use]
    pub fn with_base(mut self, stat: impl Into<StatId>, base: f64) -> Self {
        self.bases.0.push((stat.into(), base));
        self
    }

    /// Its own bases, without those of the kind that it extends.
    pub fn bases(&self) -> impl Iterator<Item = (StatId, f64)> {
        self.bases.0.iter().copied()
    }

    /// Its effects and those of the kinds that it extends, each with this kind's id.
    pub(crate) fn listed_effects(&self) -> impl Iterator<Item = (KindId, EffectId)> {
        self.whole()
            .effects
            .iter()
            .map(|&effect| (self.id(), effect))
    }

    /// It is worked out for the first actor, since many kinds may extend a large one.
    pub(crate) fn whole(&self) -> &WholeKind {
        self.whole.get_or_init(|| {
            let mut line = Vec::from_iter(iter::successors(Some(self), |it| it.parent.as_deref()));
            line.reverse();
            WholeKind {
                bases: line.iter().flat_map(|it| it.bases()).collect(),
                pools: distinct(line.iter().flat_map(|it| &it.pools)),
                effects: distinct(line.iter().flat_map(|it| &it.effects)),
            }
        })
    }
}

fn distinct<'a, I: Id + 'a>(ids: impl Iterator<Item = &'a I>) -> Vec<I> {
    let mut seen = HashSet::new();
    ids.copied().filter(|&id| seen.insert(id)).collect()
}

impl HasFormulas for KindDefinition {
    fn formulas(&self) -> impl Iterator<Item = (&'static str, Scope, &Formula)> {
        iter::empty()
    }

    fn formulas_mut(&mut self) -> impl Iterator<Item = &mut Formula> {
        iter::empty()
    }
}
