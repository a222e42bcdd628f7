//! Logging mistakes once, and reporting state that has no definition.

use std::{
    fmt::Display,
    sync::{Mutex, PoisonError},
};

use bevy::{ecs::system::SystemParam, platform::collections::HashSet, prelude::*};

use super::{EventTime, Unavailable, announce};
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

/// The lines that have been logged, so that each is logged once. It has a lock because read-only
/// systems log too.
#[derive(Resource, Default)]
pub(crate) struct LoggedMessages {
    lines: Mutex<HashSet<String>>,
    missing: HashSet<MissingDefinition>,
}

impl LoggedMessages {
    fn is_new(&self, line: &str) -> bool {
        let mut lines = self.lines.lock().unwrap_or_else(PoisonError::into_inner);
        !lines.contains(line) && lines.insert(line.to_owned())
    }

    fn error(&self, line: String) {
        if self.is_new(&line) {
            error!("{line}");
        }
    }
}

/// Logs, once, something that is allowed but seldom meant.
pub(crate) fn log_warning_once(world: &World, warning: impl ToString) {
    let warning = warning.to_string();
    if (world.get_resource::<LoggedMessages>()).is_some_and(|logged| logged.is_new(&warning)) {
        warn!("{warning}");
    }
}

/// Logs a mistake that would otherwise repeat each frame.
pub(crate) fn log_error_once(world: &World, error: impl ToString) {
    match world.get_resource::<LoggedMessages>() {
        Some(logged) => logged.error(error.to_string()),
        None => error_once!("{}", Unavailable::NoPlugin),
    }
}

/// Logs a misspelt id for a query method that has no error to return.
#[derive(SystemParam)]
pub(crate) struct IdChecker<'w> {
    definitions: Option<Res<'w, Definitions>>,
    logged: Option<Res<'w, LoggedMessages>>,
}

impl IdChecker<'_> {
    pub(crate) fn check<M: ToString>(&self, mistake: impl FnOnce(&Definitions) -> Option<M>) {
        if let Some(definitions) = self.definitions.as_deref().filter(|all| all.is_loaded())
            && let Some((mistake, logged)) = mistake(definitions).zip(self.logged.as_ref())
        {
            logged.error(mistake.to_string());
        }
    }
}

pub(crate) fn report_missing(world: &mut World, missing: MissingDefinition) {
    if !world
        .get_resource_or_init::<LoggedMessages>()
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
    announce(world, EventTime::NOW, [missing]);
}
