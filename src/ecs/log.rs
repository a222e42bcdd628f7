//! Logging mistakes once, and reporting state that has no definition.

use std::{
    fmt::Display,
    panic::Location,
    sync::{Mutex, PoisonError, RwLock},
};

use bevy::{
    ecs::system::SystemParam,
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use crate::{
    definition::{Definitions, Id, UnknownId},
    ecs::reaction::announce,
    error::Unavailable,
    event::MissingDefinition,
};

/// What has been logged, so that each line is logged once. It has locks because read-only systems
/// log too.
#[derive(Resource, Default)]
pub(crate) struct LoggedMessages {
    /// By the place in the code that logs them.
    lines: Mutex<HashMap<&'static Location<'static>, HashSet<String>>>,
    /// The kinds and names of misspelt ids.
    ids: RwLock<HashSet<(&'static str, &'static str)>>,
    missing: HashSet<MissingDefinition>,
}

impl LoggedMessages {
    /// How many different lines one place may log.
    const LIMIT: usize = 100;

    /// The line to log, unless it has been logged or there have been too many like it.
    fn take_new(&self, place: &'static Location, line: impl ToString) -> Option<String> {
        let mut lines = self.lines.lock().unwrap_or_else(PoisonError::into_inner);
        let lines = lines.entry(place).or_default();
        let mut line = (lines.len() < Self::LIMIT).then(|| line.to_string())?;
        if !lines.insert(line.clone()) {
            return None;
        }
        if lines.len() == Self::LIMIT {
            line += " (no more like this will be logged)";
        }
        Some(line)
    }
}

/// Logs a mistake that would otherwise repeat each frame.
#[track_caller]
pub(crate) fn log_error_once(world: &World, error: impl ToString) {
    log_error_from(world, Location::caller(), error);
}

pub(super) fn log_error_from(world: &World, place: &'static Location, error: impl ToString) {
    let Some(logged) = world.get_resource::<LoggedMessages>() else {
        return error_once!("{}", Unavailable::NoPlugin);
    };
    if let Some(line) = logged.take_new(place, error) {
        error!("{line}");
    }
}

/// Logs, once, something that is allowed but seldom meant.
#[track_caller]
pub(crate) fn log_warning_once(world: &World, warning: impl ToString) {
    if let Some(logged) = world.get_resource::<LoggedMessages>()
        && let Some(line) = logged.take_new(Location::caller(), warning)
    {
        warn!("{line}");
    }
}

/// Logs a misspelt id for a query method that has no error to return.
#[derive(SystemParam)]
pub(crate) struct IdChecker<'w> {
    definitions: Option<Res<'w, Definitions>>,
    logged: Option<Res<'w, LoggedMessages>>,
}

impl IdChecker<'_> {
    pub(crate) fn check<I: Id>(&self, look_up: impl FnOnce(&Definitions) -> Option<UnknownId<I>>) {
        let definitions = self.definitions.as_deref().filter(|all| all.is_loaded());
        let Some((unknown, logged)) = definitions.and_then(look_up).zip(self.logged.as_ref())
        else {
            return;
        };
        // Checked first, so that a repeated mistake does not format its line each time.
        let id = (I::KIND, unknown.id.name());
        if logged.ids.read().is_ok_and(|ids| !ids.contains(&id))
            && let Some(line) = logged.take_new(Location::caller(), unknown)
            && logged.ids.write().is_ok_and(|mut ids| ids.insert(id))
        {
            error!("{line}");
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
        MissingDefinition::Pool(id) => renamed(&definitions.unknown_pool(*id)),
        MissingDefinition::Link(id) => definitions.unknown_link(*id).to_string(),
        MissingDefinition::Kind(id) => format!(
            "an actor lacks the pools and bases of its kind: {}",
            renamed(&definitions.unknown_kind(*id))
        ),
        MissingDefinition::SavedValue(name) => format!(
            "the value \"{name}\" needs a type that can read it, registered with `register_saved_resource` or \
             `register_saved_component`. Give a new field `#[serde(default)]`"
        ),
        MissingDefinition::DelayedAction(name) => {
            format!(
                "the delayed action \"{name}\" needs a type that can read its event, registered \
                 with `BuffsPlugin::delayed_action`"
            )
        }
    };
    warn!("something unknown is kept, but does nothing: {problem}");
    announce(world, missing);
}
