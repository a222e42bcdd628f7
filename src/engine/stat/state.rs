//! An actor's bases and gear, with the values that come from them.

use bevy::ecs::entity::{EntityMapper, MapEntities};
use bevy::log::error;
use serde::{Deserialize, Serialize};

use super::{
    cache::StatCache,
    gear::{Gear, GearSet},
};
use crate::definition::{StatId, StatIndex};
use crate::error::StatError;
use crate::format::v1::{self, Bases};
use crate::time::Binding;

/// An actor's stats: every one that is defined, computed from its base and its modifiers.
///
/// A change shows at once, in derived stats too. [`StatChanged`](crate::stat::StatChanged) follows later
/// in the frame.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "v1::Stats", into = "v1::Stats")]
pub struct Stats {
    pub(super) bases: Bases,
    pub(super) gear: GearSet,
    pub(super) cache: Option<StatCache>,
    /// The highest serial of any modifier so far, which decides between overrides.
    pub(super) newest: u64,
    /// It is bound once the cache has the modifiers of the actor's effects.
    pub(crate) binding: Binding,
    /// Whether the source of some gear has yet to be watched for its despawn.
    pub(crate) new_gear: bool,
    /// Whether the changes that have yet to be announced come from a restore.
    pub(crate) restored: bool,
    /// Whether the values show the bases of a snapshot, which are about to replace these.
    pub(super) previews_bases: bool,
    /// On a client: what the server's actor reads through its links.
    #[cfg(feature = "replicon")]
    pub(super) received: Box<[super::sent::LinkedValue]>,
}

impl Stats {
    /// Sets a base on an actor that is about to be spawned. Errors are logged.
    #[must_use]
    pub fn with_base(mut self, stat: impl Into<StatId>, base: f64) -> Self {
        if let Err(error) = self.set_base(stat, base) {
            error!("a base was not set: {error}");
        }
        self
    }

    /// A stat's final value.
    ///
    /// # Errors
    ///
    /// If the stat is not defined, or the definitions have not loaded.
    #[inline]
    pub fn get(&self, stat: impl Into<StatId>) -> Result<f64, StatError> {
        let (cache, index) = self.look_up(stat.into())?;
        Ok(cache.value(index))
    }

    /// A stat's base: the actor's own, or else its kind's, or else the definition's.
    ///
    /// # Errors
    ///
    /// As for [`get`](Self::get).
    pub fn base(&self, stat: impl Into<StatId>) -> Result<f64, StatError> {
        let (cache, index) = self.look_up(stat.into())?;
        Ok(cache.base(index))
    }

    /// Gives the actor a base of its own, which is saved with it. Before the definitions have
    /// loaded, it is kept until they do.
    ///
    /// # Errors
    ///
    /// If the stat is not defined, or the base is not finite.
    pub fn set_base(&mut self, stat: impl Into<StatId>, base: f64) -> Result<(), StatError> {
        let stat = stat.into();
        let shows = !self.previews_bases;
        if let Some((cache, index)) = self.check_change(stat, base)?.filter(|_| shows) {
            cache.set_base(index, base);
            cache.recompute();
        }
        self.bases.0.insert(stat, base);
        Ok(())
    }

    /// Drops the actor's own base, so that its kind's or the definition's holds again.
    ///
    /// # Errors
    ///
    /// If the stat is not defined.
    pub fn reset_base(&mut self, stat: impl Into<StatId>) -> Result<(), StatError> {
        let stat = stat.into();
        let shows = !self.previews_bases;
        if let Some((cache, index)) = self.check_change(stat, 0.0)?.filter(|_| shows) {
            cache.reset_base(index);
            cache.recompute();
        }
        self.bases.0.remove(&stat);
        Ok(())
    }

    /// Every defined stat with its final value. Empty until the definitions have loaded.
    pub fn iter(&self) -> impl Iterator<Item = (StatId, f64)> {
        self.cache.iter().flat_map(|cache| {
            let nodes = cache.definitions.nodes();
            nodes.map(|(index, node)| (node.id, cache.value(index)))
        })
    }

    #[inline]
    pub(super) fn look_up(&self, stat: StatId) -> Result<(&StatCache, StatIndex), StatError> {
        let cache = self.cache.as_ref().ok_or(StatError::NotLoaded)?;
        match cache.definitions.stat_index(stat) {
            Some(index) => Ok((cache, index)),
            None => Err(cache.definitions.unknown_stat(stat).into()),
        }
    }

    /// Where to make a change, or `None` if the definitions have yet to load.
    pub(super) fn check_change(
        &mut self,
        stat: StatId,
        value: f64,
    ) -> Result<Option<(&mut StatCache, StatIndex)>, StatError> {
        if !value.is_finite() {
            return Err(StatError::NotFinite(value));
        }
        match self.look_up(stat) {
            Ok((_, index)) => Ok(self.cache.as_mut().map(|cache| (cache, index))),
            Err(StatError::NotLoaded) => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub(crate) fn bases(&self) -> &Bases {
        &self.bases
    }

    /// They apply when the actor is next rebuilt.
    pub(crate) fn replace_bases(&mut self, bases: Bases) {
        self.bases = bases;
        self.binding = Binding::default();
    }
}

/// Every load and clone maps entities, so this is where the cache is marked as stale.
impl MapEntities for Stats {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.gear
            .edit_each(|gear| gear.source = mapper.get_mapped(gear.source));
        self.binding = Binding::default();
    }
}

impl From<Stats> for v1::Stats {
    fn from(Stats { bases, gear, .. }: Stats) -> Self {
        let gear = gear.to_vec().into_iter().map(Into::into).collect();
        Self { bases, gear }
    }
}

impl From<v1::Stats> for Stats {
    fn from(v1::Stats { bases, gear }: v1::Stats) -> Self {
        Self {
            bases,
            newest: gear.iter().map(|it| it.serial).max().unwrap_or(0),
            gear: gear.into_iter().map(Gear::from).collect(),
            ..Self::default()
        }
    }
}
