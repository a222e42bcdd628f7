//! Keeping the `Definitions` resource in step with its sources.

use std::mem;

use bevy::{
    asset::AssetLoadFailedEvent,
    ecs::{component::Mutable, message::MessageCursor},
    prelude::*,
};

use super::sources::{Layer, Sources, build_with_data, entries_of_inserted};
use crate::definition::{
    DefinitionError, DefinitionFile, DefinitionSet, DefinitionSource, Definitions,
    DefinitionsRefused, Mistake, check::data::DataTypes,
};

#[derive(Resource, Default)]
pub(crate) struct ReloadState {
    /// What the resource held when it was last looked at. Anything else was inserted by the game.
    seen: Option<Definitions>,
    /// Whether a frame has run. Until then, a new file makes the definitions pending again.
    has_started: bool,
    reported: Vec<Mistake>,
    loads: MessageCursor<AssetEvent<DefinitionFile>>,
    failures: MessageCursor<AssetLoadFailedEvent<DefinitionFile>>,
}

/// The game has changed the definitions between two frames. Actors must follow before it goes on.
#[derive(Event)]
pub(crate) struct DefinitionsInstalled;

/// Changes the sources or the data types, and builds at once if nothing has to be waited for.
/// Mistakes are left to [`load_definitions`], since a later change in this frame may mend them.
pub(crate) fn edit_sources(world: &mut World, edit: impl FnOnce(&mut Sources, &mut DataTypes)) {
    let installed = with_sources(world, |world, state, sources, data| {
        edit(sources, data);
        if !state.has_started && sources.is_empty() && world.contains_resource::<Definitions>() {
            return false;
        }
        note_inserted(world, state, sources);
        if !state.has_started {
            sources.reset();
            state.install(world, Definitions::pending());
        }
        // Before the first frame, the asset server may not be there yet.
        let must_wait = !state.has_started && sources.has_files();
        if must_wait || !sources.is_dirty || !sources.read(world) {
            return false;
        }
        let (built, mistakes) = sources.build(data, !is_loaded(world));
        if mistakes.is_empty() {
            (sources.is_dirty, state.reported) = (false, mistakes);
        }
        built.map(|built| state.install(world, built)).is_some() && state.has_started
    });
    if installed {
        world.trigger(DefinitionsInstalled);
        world.flush();
    }
}

pub(super) fn add_source(world: &mut World, source: DefinitionSource, layer: Layer) {
    source.refresh(world);
    edit_sources(world, |all, _| all.add(source, layer));
}

/// It takes effect with the next build, so that one file can replace another with no gap.
pub(super) fn remove_source(world: &mut World, source: &DefinitionSource) {
    if !world.get_resource_or_init::<Sources>().remove(source) {
        warn!("\"{}\" cannot be removed: it was not added", source.name());
    }
}

/// Builds the definitions once every file is in, and again whenever a source changes.
pub(crate) fn load_definitions(world: &mut World) {
    let refusal = with_sources(world, |world, state, sources, data| {
        state.has_started = true;
        let mut error = None;
        if let Some(entries) = note_inserted(world, state, sources).filter(DefinitionSet::has_data)
        {
            match build_with_data(vec![entries], data) {
                Ok(typed) => state.install(world, typed),
                Err(mistakes) => error = Some(mistakes),
            }
        }
        let files_changed = unread(world, &mut state.loads) | unread(world, &mut state.failures);
        let all_read = (files_changed || sources.is_dirty) && sources.read(world);
        if all_read && sources.is_dirty {
            sources.is_dirty = false;
            error = build(world, state, sources, data).or(error);
        }
        sources.end_batch();
        error
    });
    if let Some(error) = refusal {
        error!("the definitions were not loaded:\n{error:#}");
        let refusal = DefinitionsRefused { error };
        world.write_message(refusal.clone());
        world.trigger(refusal);
    }
}

/// Returns the mistakes, unless all of them were reported last time.
fn build(
    world: &mut World,
    state: &mut ReloadState,
    sources: &mut Sources,
    data: &DataTypes,
) -> Option<DefinitionError> {
    let (built, mistakes) = sources.build(data, !is_loaded(world));
    if let Some(built) = built {
        state.install(world, built);
    }
    let is_new = mistakes.iter().any(|it| !state.reported.contains(it));
    state.reported = mistakes.clone();
    is_new.then_some(DefinitionError(mistakes))
}

/// Returns the entries of `Definitions` that the game has inserted since the last call.
fn note_inserted(
    world: &World,
    state: &mut ReloadState,
    sources: &mut Sources,
) -> Option<DefinitionSet> {
    let current = world.get_resource::<Definitions>()?;
    if !current.is_loaded() || state.seen.as_ref().is_some_and(|seen| seen.is(current)) {
        return None;
    }
    state.seen = Some(current.clone());
    let entries = entries_of_inserted(current);
    sources.keep_inserted(entries.clone());
    Some(entries)
}

impl ReloadState {
    fn install(&mut self, world: &mut World, definitions: Definitions) {
        self.seen = Some(definitions.clone());
        world.insert_resource(definitions);
    }
}

fn is_loaded(world: &World) -> bool {
    world.get_resource().is_some_and(Definitions::is_loaded)
}

fn unread<M: Message>(world: &World, cursor: &mut MessageCursor<M>) -> bool {
    let messages = world.get_resource::<Messages<M>>();
    messages.is_some_and(|messages| cursor.read(messages).count() > 0)
}

/// Takes the values out of their resources, which a plugin may need before `BuffsPlugin` is added.
fn with_sources<T>(
    world: &mut World,
    task: impl FnOnce(&mut World, &mut ReloadState, &mut Sources, &mut DataTypes) -> T,
) -> T {
    fn take<R: Resource<Mutability = Mutable> + Default>(world: &mut World) -> R {
        mem::take(&mut *world.get_resource_or_init::<R>())
    }
    let (mut state, mut sources, mut data) = (take(world), take(world), take(world));
    let result = task(world, &mut state, &mut sources, &mut data);
    *world.resource_mut() = state;
    *world.resource_mut() = sources;
    *world.resource_mut() = data;
    result
}
