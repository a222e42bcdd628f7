use std::{collections::BTreeMap, iter};

use super::{entry::entry, set::Pairs};
use crate::definition::{EffectId, Formula, HasFormulas, KindId, PoolId, Scope, StatId};

entry! {
    /// A kind of actor, such as an ogre: its bases, its pools and its first effects. See
    /// [`ActorKind`](crate::ActorKind).
    KindDefinition(KindId) {
        extends: Option<KindId>,
        #[serde(default)]
        bases: Pairs<StatId, f64>,
        #[serde(default)]
        pools: Vec<PoolId>,
        #[serde(default)]
        effects: Vec<EffectId>,
        #[serde(skip)]
        whole: WholeKind,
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
        Self::blank(id.into())
    }

    /// Names the kind whose values it adds to and overrides.
    #[must_use]
    pub fn with_extends(mut self, kind: impl Into<KindId>) -> Self {
        self.extends = Some(kind.into());
        self
    }

    /// Gives a stat another base than its definition's.
    #[must_use]
    pub fn with_base(mut self, stat: impl Into<StatId>, base: f64) -> Self {
        self.bases.0.push((stat.into(), base));
        self
    }

    /// Adds a pool.
    #[must_use]
    pub fn with_pool(mut self, pool: impl Into<PoolId>) -> Self {
        self.pools.push(pool.into());
        self
    }

    /// Adds an effect that a new actor starts with.
    #[must_use]
    pub fn with_effect(mut self, effect: impl Into<EffectId>) -> Self {
        self.effects.push(effect.into());
        self
    }

    /// The kind whose values it adds to and overrides.
    pub fn extends(&self) -> Option<KindId> {
        self.extends
    }

    /// Its own bases, without those of the kind that it extends.
    pub fn bases(&self) -> impl Iterator<Item = (StatId, f64)> {
        self.bases.0.iter().copied()
    }

    /// Its own pools.
    pub fn pools(&self) -> impl Iterator<Item = PoolId> {
        self.pools.iter().copied()
    }

    /// Its own first effects.
    pub fn effects(&self) -> impl Iterator<Item = EffectId> {
        self.effects.iter().copied()
    }

    /// Its effects and those of the kinds that it extends, each with this kind's id.
    pub(crate) fn listed_effects(&self) -> impl Iterator<Item = (KindId, EffectId)> {
        self.whole.effects.iter().map(|&effect| (self.id(), effect))
    }

    /// `whole` is that of the kind that it extends.
    pub(crate) fn extend(&mut self, mut whole: WholeKind) {
        fn add_new<I: Copy + PartialEq>(list: &mut Vec<I>, own: &[I]) {
            let new = Vec::from_iter(own.iter().filter(|id| !list.contains(id)).copied());
            list.extend(new);
        }
        whole.bases.extend(self.bases.0.iter().copied());
        add_new(&mut whole.pools, &self.pools);
        add_new(&mut whole.effects, &self.effects);
        self.whole = whole;
    }
}

impl HasFormulas for KindDefinition {
    fn formulas(&self) -> impl Iterator<Item = (&'static str, Scope, &Formula)> {
        iter::empty()
    }

    fn formulas_mut(&mut self) -> impl Iterator<Item = &mut Formula> {
        iter::empty()
    }
}
