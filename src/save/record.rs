//! The records that a snapshot holds: those of the current format.

use super::SaveKey;
use super::{awaited::find_key, capture::key_of};
use crate::{
    engine::effect::LOST_SOURCE,
    format::{v1, v3},
    time::Carry,
};
use bevy::prelude::*;

pub(super) type Scope = v1::Scope;
pub(super) type ActorRecord = v3::ActorRecord<SaveKey>;
pub(super) type SavedEffect = v3::EffectRecord<SourceRecord>;
pub(super) type SourceRecord = v1::SourceRecord<SaveKey>;
pub(super) type ActionRecord = v1::ActionRecord<SaveKey>;
pub(super) type CommandRecord = v3::CommandRecord<SaveKey>;
pub(super) type ValueRecord = v3::ValueRecord<SaveKey>;
pub(super) type PayloadRecord = v1::PayloadRecord<SaveKey>;

impl ActorRecord {
    pub(super) fn blank(key: SaveKey) -> Self {
        Self {
            key,
            is_new: false,
            kind: None,
            kind_effects: v3::KindEffects::NONE,
            gear: Some(0),
            used_resets: v3::UsedResets::default(),
            commands: Vec::new(),
            own_pools: Vec::new(),
            components: Vec::new(),
            stamp: None,
            time_carry: Carry::default(),
            cap: None,
            on_wall_clock: false,
            bases: None,
            effects: Vec::new(),
            cooldowns: None,
            pools: default(),
            age: None,
            links: default(),
            random: None,
            latest_reset: None,
            counted_until: None,
            countdown: None,
            spawner: None,
            spawner_paused: false,
            actions: Vec::new(),
        }
    }

    /// Whether restoring it onto its own entity does the same as restoring a blank one.
    pub(super) fn is_blank(&self) -> bool {
        let mut record = self.clone();
        record.bases.take_if(|bases| bases.0.is_empty());
        record == Self::blank(self.key.clone())
    }
}

impl SourceRecord {
    pub(super) fn key(&self) -> Option<&SaveKey> {
        match self {
            Self::Key(key) => Some(key),
            Self::Nobody | Self::Unkeyed => None,
        }
    }

    pub(super) fn of(world: &World, entity: Option<Entity>) -> Self {
        entity.map_or(Self::Nobody, |entity| {
            key_of(world, entity)
                .cloned()
                .map_or(Self::Unkeyed, Self::Key)
        })
    }

    /// A stand-in if nobody has its key.
    pub(super) fn find(&self, world: &mut World) -> Option<Entity> {
        match self {
            Self::Nobody => None,
            Self::Unkeyed => Some(LOST_SOURCE),
            Self::Key(key) => Some(find_key(world, key)),
        }
    }
}
