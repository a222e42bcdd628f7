//! What the game hears when definitions change or are refused.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::definition::DefinitionError;

/// The plugin's definitions have mistakes, which are also logged. What has them changes
/// nothing; if nothing is in force yet, commands go on waiting.
#[derive(Message, Event, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(opaque, Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct DefinitionsRefused {
    /// Every mistake.
    pub error: DefinitionError,
}

/// Other [`Definitions`](crate::definition::Definitions) are in force, and live effects have followed: after the
/// first load, a hot reload, or a change by the game.
#[derive(Message, Event, Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct DefinitionsChanged;
