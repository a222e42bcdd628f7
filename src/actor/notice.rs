use std::{
    fmt::Display,
    sync::{Mutex, PoisonError},
};

use bevy::{ecs::system::SystemParam, platform::collections::HashSet, prelude::*};

use super::{Moment, announce};
use crate::definition::{CooldownId, Definitions, EffectId, StatId};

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
    /// A delayed action was saved under this name, and no registered type can read its event.
    DelayedAction(String),
}

/// What has been said already. Read-only systems find mistakes too, hence the lock.
#[derive(Resource, Default)]
pub(crate) struct Told {
    warnings: Mutex<HashSet<String>>,
    missing: HashSet<MissingDefinition>,
}

impl Told {
    fn is_new(&self, line: &str) -> bool {
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        !warnings.contains(line) && warnings.insert(line.to_owned())
    }

    fn warn(&self, warning: String) {
        if self.is_new(&warning) {
            error!("{warning}");
        }
    }
}

/// Logs an error once, where the world can only be read.
pub(crate) fn log_error_once(world: &World, error: impl ToString) {
    if let Some(told) = world.get_resource::<Told>() {
        told.warn(error.to_string());
    }
}

/// Logs, once, something that is allowed but seldom meant.
pub(crate) fn log_warning_once(world: &World, warning: impl ToString) {
    let warning = warning.to_string();
    if (world.get_resource::<Told>()).is_some_and(|told| told.is_new(&warning)) {
        warn!("{warning}");
    }
}

/// Logs a mistake that would otherwise repeat each frame.
pub(crate) fn warn_once(world: &mut World, warning: impl ToString) {
    world
        .get_resource_or_init::<Told>()
        .warn(warning.to_string());
}

/// Lets a question that has no error to return log a misspelt id.
#[derive(SystemParam)]
pub(crate) struct Proofreader<'w> {
    definitions: Option<Res<'w, Definitions>>,
    told: Option<Res<'w, Told>>,
}

impl Proofreader<'_> {
    pub(crate) fn check<M: ToString>(&self, mistake: impl FnOnce(&Definitions) -> Option<M>) {
        if let Some(definitions) = self.definitions.as_deref().filter(|all| all.is_loaded())
            && let Some((mistake, told)) = mistake(definitions).zip(self.told.as_ref())
        {
            told.warn(mistake.to_string());
        }
    }
}

pub(crate) fn report_missing(world: &mut World, missing: MissingDefinition) {
    if !world
        .get_resource_or_init::<Told>()
        .missing
        .insert(missing.clone())
    {
        return;
    }
    let definitions = world.resource::<Definitions>();
    let renamed =
        |unknown: &dyn Display| format!("{unknown}. If it was renamed, list it under `formerly`");
    let problem = match &missing {
        MissingDefinition::Stat(id) => renamed(&definitions.unknown_stat(*id)),
        MissingDefinition::Effect(id) => renamed(&definitions.unknown_effect(*id)),
        MissingDefinition::Cooldown(id) => renamed(&definitions.unknown_cooldown(*id)),
        MissingDefinition::DelayedAction(name) => {
            format!(
                "the delayed action \"{name}\" needs a type that can read its event, registered \
                 with `BuffsPlugin::delayed_action`"
            )
        }
    };
    warn!("some state is kept but does nothing: {problem}");
    announce(world, Moment::NOW, [missing]);
}
