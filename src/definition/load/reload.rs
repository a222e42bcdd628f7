//! Keeping the `Definitions` resource in step with its sources.

use std::mem;

use bevy::{
    asset::AssetLoadFailedEvent,
    ecs::{component::Mutable, message::MessageCursor},
    platform::collections::HashSet,
    prelude::*,
};

use super::sources::{Layer, Sources};
use crate::definition::{
    DefinitionError, DefinitionFile, DefinitionSource, Definitions, DefinitionsRefused, Mistake,
    check::data::DataTypes,
};

/// How many changes in one frame are each built at once. Later ones are gathered and built together, or
/// a hundred mods would cost a hundred builds.
const MOST_BUILDS: u32 = 16;

#[derive(Resource, Default)]
pub(crate) struct ReloadState {
    /// Whether a frame has run. Until then, a new file makes the definitions pending again.
    has_started: bool,
    /// Since the last frame.
    changes: u32,
    reported: HashSet<Mistake>,
    loads: MessageCursor<AssetEvent<DefinitionFile>>,
    failures: MessageCursor<AssetLoadFailedEvent<DefinitionFile>>,
}

/// The game has changed the definitions between two frames. Actors must follow before it goes on.
#[derive(Event)]
pub(crate) struct DefinitionsInstalled;

/// Changes the sources or the data types, and builds at once if nothing has to be waited for.
pub(crate) fn edit_sources(world: &mut World, edit: impl FnOnce(&mut Sources, &mut DataTypes)) {
    let changes = with_sources(world, |_, state, sources, data| {
        edit(sources, data);
        state.changes += 1;
        state.changes
    });
    match world.get_resource_mut::<Definitions>() {
        Some(mut definitions) if changes > MOST_BUILDS => {
            definitions.bypass_change_detection().is_outdated = true;
        }
        _ => build_now(world),
    }
}

/// Builds the changes that have been gathered, before something depends on them.
pub(crate) fn build_gathered(world: &mut World) {
    if let Some(mut definitions) = world.get_resource_mut::<Definitions>()
        && mem::take(&mut definitions.bypass_change_detection().is_outdated)
    {
        build_now(world);
    }
}

/// Mistakes are left to [`load_definitions`], since a later change in this frame may mend them.
fn build_now(world: &mut World) {
    let installed = with_sources(world, |world, state, sources, data| {
        if !state.has_started {
            sources.reset();
            world.insert_resource(Definitions::pending());
        }
        // Before the first frame, the asset server may not be there yet.
        let must_wait = !state.has_started && sources.has_files();
        if must_wait || !sources.is_dirty || !sources.read(world) {
            return false;
        }
        let (is_built, mistakes) = build(world, sources, data);
        if mistakes.is_empty() {
            sources.is_dirty = false;
            state.reported.clear();
        }
        is_built && state.has_started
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
    if !world
        .get_resource_or_init::<Sources>()
        .remove(&source.name())
    {
        warn!("\"{}\" cannot be removed: it was not added", source.name());
    }
}

/// Builds the definitions once every file is in, and again whenever a source changes.
pub(crate) fn load_definitions(world: &mut World) {
    build_gathered(world);
    let refusal = with_sources(world, |world, state, sources, data| {
        (state.has_started, state.changes) = (true, 0);
        let mut new = Vec::from_iter(sources.overflow.take());
        let files_changed = unread(world, &mut state.loads) | unread(world, &mut state.failures);
        let all_read = (files_changed || sources.is_dirty) && sources.read(world);
        if all_read && mem::take(&mut sources.is_dirty) {
            let (_, mistakes) = build(world, sources, data);
            let old = mem::replace(&mut state.reported, mistakes.iter().cloned().collect());
            if !state.reported.is_subset(&old) {
                new.extend(mistakes);
            }
        }
        sources.end_batch();
        (!new.is_empty()).then_some(DefinitionError(new))
    });
    if let Some(error) = refusal {
        error!("the definitions were not loaded:\n{error:#}");
        let refusal = DefinitionsRefused { error };
        world.write_message(refusal.clone());
        world.trigger(refusal);
    }
}

/// Returns whether other definitions are in force now, and the mistakes of what is not.
fn build(world: &mut World, sources: &mut Sources, data: &DataTypes) -> (bool, Vec<Mistake>) {
    let is_first = !world.get_resource().is_some_and(Definitions::is_loaded);
    let (built, mistakes) = sources.build(data, is_first);
    let is_built = built.map(|built| world.insert_resource(built.0)).is_some();
    (is_built, mistakes)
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
