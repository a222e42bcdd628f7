//! What a menu can show of a save without restoring it.

use std::{path::Path, time::Duration};

use bevy::prelude::*;
use serde::{Deserialize, de::DeserializeOwned};

use super::storage;
use crate::{
    definition::ron_options,
    format::v3::ValueState,
    offline::WallTime,
    save::{SaveSlots, Snapshot, record::ValueRecord},
};

/// How long the open slot has been played, in real time. Pauses count, and absences do not.
/// [`SaveFilePlugin`](crate::save::SaveFilePlugin) keeps it.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TimePlayed(pub(in crate::save) Duration);

impl TimePlayed {
    /// The time.
    pub fn get(&self) -> Duration {
        self.0
    }
}

/// A gap between two frames counts for as much as the game lets a frame be.
pub(super) fn count_time_played(
    mut played: ResMut<TimePlayed>,
    slots: Res<SaveSlots>,
    real: Res<Time<Real>>,
    game: Res<Time<Virtual>>,
) {
    if slots.current().is_some() {
        played.0 = played.0.saturating_add(real.delta().min(game.max_delta()));
    }
}

/// A save, as a menu shows it. [`SaveSlots::summary`] reads one.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct SlotSummary {
    /// When it was written, by the file system's clock.
    #[serde(skip)]
    pub written_at: Option<WallTime>,
    /// Its [`TimePlayed`].
    pub played: Duration,
    resources: Vec<ValueRecord>,
}

impl SlotSummary {
    /// The resource that was [saved](crate::BuffsAppExt::register_saved_resource) under this name. `None` if there is
    /// none that fits the type. Entities in it mean nothing.
    pub fn resource<R: DeserializeOwned>(&self, name: &str) -> Option<R> {
        let saved = self
            .resources
            .iter()
            .find(|saved| saved.name == name && saved.state == ValueState::Current)?;
        ron::from_str(&saved.value).ok()
    }

    pub(super) fn of(snapshot: &Snapshot) -> Self {
        Self {
            written_at: None,
            played: snapshot.played,
            resources: snapshot.resources.clone(),
        }
    }

    /// It reads only what comes before the actors, unless the file is laid out in another way.
    pub(super) fn read(path: &Path) -> Option<Self> {
        let start = storage::read_start(path, 64 << 10).ok()?;
        let start = String::from_utf8_lossy(&start);
        let head = start
            .split_once("\n actors_v3:")
            .and_then(|(head, _)| ron_options().from_str(&format!("{head})")).ok());
        let summary = head.or_else(|| {
            Some(Self::of(
                &Snapshot::from_bytes(&storage::read(path).ok()?).ok()?,
            ))
        })?;
        Some(Self {
            written_at: storage::written_at(path),
            ..summary
        })
    }
}
