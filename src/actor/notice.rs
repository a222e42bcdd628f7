use bevy::{platform::collections::HashSet, prelude::*};

use super::{Moment, announce};
use crate::definition::{CooldownId, EffectId, StatId};

/// Saved or live state names something that is not defined. It is sent and logged once for each
/// id. The state is kept, does nothing, and goes into later saves.
#[derive(Message, Event, Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MissingDefinition {
    /// An actor has a base or a modifier for this stat.
    Stat(StatId),
    /// An actor has this effect, which goes on counting down.
    Effect(EffectId),
    /// An actor has this cooldown running, which goes on counting down.
    Cooldown(CooldownId),
    /// A delayed action was saved under this name.
    DelayedAction(String),
}

#[derive(Resource, Default)]
struct Told {
    warnings: HashSet<String>,
    missing: HashSet<MissingDefinition>,
}

/// Logs a mistake that would otherwise repeat each frame.
pub(crate) fn warn_once(world: &mut World, warning: impl ToString) {
    let warning = warning.to_string();
    let mut told = world.get_resource_or_init::<Told>();
    if !told.warnings.contains(&warning) {
        error!("{warning}");
        told.warnings.insert(warning);
    }
}

pub(crate) fn report_missing(world: &mut World, missing: MissingDefinition) {
    let mut told = world.get_resource_or_init::<Told>();
    if told.missing.insert(missing.clone()) {
        let fix = match missing {
            MissingDefinition::DelayedAction(_) => "register it with `BuffsPlugin::delayed_action`",
            _ => "if it was renamed, list the old id under `formerly`",
        };
        warn!("{missing:?} is not defined, and is kept but does nothing: {fix}");
        announce(world, Moment::NOW, [missing]);
    }
}
