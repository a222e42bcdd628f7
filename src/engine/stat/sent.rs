//! An actor's stats as a server sends them.

use bevy::ecs::entity::Entity;
use serde::{Deserialize, Serialize};

use super::{cache::StatCache, gear::Gear, state::Stats};
use crate::definition::{LinkId, StatId};
use crate::format::v1;

/// It names no entity.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SentStats {
    saved: v1::Stats,
    /// Only those that its stats, pools and rates follow, and that are not 0.
    linked: Box<[LinkedValue]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct LinkedValue(LinkId, StatId, f64);

impl LinkedValue {
    pub(super) fn write_to(&self, cache: &mut StatCache) -> Option<()> {
        let &Self(link, id, value) = self;
        let all = &cache.definitions;
        let &(_, copy) = all
            .read_link(link)?
            .stats
            .iter()
            .find(|&&(stat, _)| all.node(stat).id == id)?;
        cache.set_value(copy, value);
        Some(())
    }
}

impl Stats {
    pub(crate) fn to_sent(&self) -> SentStats {
        let hide = |gear| v1::Gear {
            source: Entity::PLACEHOLDER,
            ..gear
        };
        let mut linked = Vec::new();
        if let Some(cache) = &self.cache {
            let all = &cache.definitions;
            for (link, read) in all
                .links()
                .filter_map(|link| Some((link, all.read_link(link)?)))
            {
                let shown = read
                    .stats
                    .iter()
                    .filter(|&&(_, copy)| all.node(copy).is_followed() && cache.value(copy) != 0.0);
                linked.extend(
                    shown.map(|&(stat, copy)| {
                        LinkedValue(link, all.node(stat).id, cache.value(copy))
                    }),
                );
            }
        }
        let saved = v1::Stats {
            bases: self.bases.clone(),
            gear: self.saved_gear().map(hide).collect(),
        };
        SentStats {
            saved,
            linked: linked.into(),
        }
    }

    /// It keeps the announced values, so that a client's `StatChanged` is only for real changes.
    pub(crate) fn receive(&mut self, SentStats { saved, linked }: SentStats) {
        self.gear = saved.gear.into_iter().map(Gear::from).collect();
        self.received = linked;
        self.replace_bases(saved.bases);
    }

    /// For a client that has become the host.
    pub(crate) fn forget_received(&mut self) {
        self.received = Box::default();
    }

    /// Gives each piece of gear a source, by its serial.
    pub(crate) fn name_gear(&mut self, source: impl Fn(u64) -> Entity) {
        self.gear
            .edit_each(|gear| gear.source = source(gear.owner().serial));
        self.binding = Default::default();
    }
}
