//! What is worked out once about links.

use bevy::platform::{collections::HashMap, hash::FixedHasher};
use indexmap::IndexMap;

use crate::definition::{LinkId, PoolId, StatIndex};

/// A pool as a definition names it: the actor's own, or that of the actor at a link.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PoolAddress {
    pub(crate) link: Option<LinkId>,
    pub(crate) pool: PoolId,
}

impl PoolAddress {
    /// What an id such as "owner.ore" names, unless a pool has that very id.
    pub(crate) fn split(id: PoolId) -> Option<(LinkId, PoolId)> {
        let (link, pool) = id.as_str().split_once('.')?;
        Some((link.into(), pool.into()))
    }
}

/// What formulas read through one link. Each actor keeps copies of those stats, so that a read needs no
/// other actor.
#[derive(Debug, Default)]
pub(crate) struct ReadLink {
    /// Each stat, with the index of its copy.
    pub(crate) stats: Vec<(StatIndex, StatIndex)>,
    /// Whether the formula of a stat is among them. Such links must not form a circle.
    pub(crate) feeds_stats: bool,
}

#[derive(Default)]
pub(super) struct LinkIndex {
    pub(super) all: IndexMap<LinkId, ReadLink, FixedHasher>,
    /// The ids that name a pool at a link.
    pub(super) pools: HashMap<PoolId, (LinkId, PoolId)>,
}

impl LinkIndex {
    #[inline]
    pub(super) fn address(&self, id: PoolId) -> PoolAddress {
        match self.pools.get(&id) {
            Some(&(link, pool)) => PoolAddress {
                link: Some(link),
                pool,
            },
            None => PoolAddress {
                link: None,
                pool: id,
            },
        }
    }
}
