use std::sync::Arc;

use bevy::{
    asset::{AssetLoadFailedEvent, AssetPath, LoadState},
    ecs::system::SystemParam,
    prelude::*,
};
use bevy_common_assets::ron::RonAssetPlugin;

use super::asset_loader::{DECODED_EXTENSION, DefinitionFile, DefinitionLoader};
use crate::definition::{
    DefinitionError, DefinitionSet, Definitions, Mistake, schema::set::Sections,
};

/// The plugin's definitions have mistakes, which are also logged. The last good ones stay in
/// force; if there are none yet, commands go on waiting.
#[derive(Message, Event, Clone, Debug)]
#[non_exhaustive]
pub struct DefinitionsRefused {
    /// Every mistake.
    pub error: DefinitionError,
}

/// What the plugin was told to build its definitions from.
#[derive(Resource, Clone, Default)]
pub(crate) struct Sources {
    pub(crate) paths: Vec<AssetPath<'static>>,
    pub(crate) sets: Vec<DefinitionSet>,
}

/// Does nothing without an asset server, or a second time.
pub(crate) fn register_loaders(app: &mut App) {
    let world = app.world();
    if world.contains_resource::<AssetServer>()
        && !world.contains_resource::<Assets<DefinitionFile>>()
    {
        // Built directly, since `add_plugins` is closed by the time of `Plugin::finish`.
        RonAssetPlugin::<Sections>::new(&[DECODED_EXTENSION]).build(app);
        app.init_asset::<DefinitionFile>()
            .init_asset_loader::<DefinitionLoader>();
    }
}

/// What one file held when it was last looked at.
type Reading = Result<Option<Arc<str>>, Mistake>;

#[derive(Default)]
pub(crate) struct Progress {
    handles: Option<Vec<Handle<DefinitionFile>>>,
    last_read: Option<Vec<Reading>>,
}

#[derive(SystemParam)]
pub(crate) struct Files<'w, 's> {
    server: Option<Res<'w, AssetServer>>,
    assets: Option<Res<'w, Assets<DefinitionFile>>>,
    loads: Option<MessageReader<'w, 's, AssetEvent<DefinitionFile>>>,
    failures: Option<MessageReader<'w, 's, AssetLoadFailedEvent<DefinitionFile>>>,
}

impl Files<'_, '_> {
    fn have_changed(&mut self) -> bool {
        let loads = self.loads.as_mut().map_or(0, |r| r.read().count());
        let failures = self.failures.as_mut().map_or(0, |r| r.read().count());
        loads + failures > 0
    }

    fn request(&self, paths: &[AssetPath<'static>]) -> Vec<Handle<DefinitionFile>> {
        let server = self.server.as_ref().filter(|_| self.assets.is_some());
        let load = |path: &AssetPath<'static>| server.map(|server| server.load(path));
        paths.iter().map(|p| load(p).unwrap_or_default()).collect()
    }

    /// `None` while the file is loading.
    fn read(
        &self,
        path: &AssetPath,
        handle: &Handle<DefinitionFile>,
    ) -> Option<Result<DefinitionSet, Mistake>> {
        let unreadable = |why: String| Some(Err(Mistake::new(&path.to_string(), None, why)));
        let (Some(server), Some(assets)) = (&self.server, &self.assets) else {
            return unreadable("add `AssetPlugin` (or `DefaultPlugins`) to load it".into());
        };
        match (server.load_state(handle), assets.get(handle)) {
            (LoadState::Failed(error), _) => unreadable(format!(
                "it cannot be read; check the path given to `BuffsPlugin::load` ({error})"
            )),
            (_, Some(file)) => Some(file.0.clone()),
            (LoadState::NotLoaded, None) => {
                unreadable("the asset server refuses it: put it in the assets folder".into())
            }
            _ => None,
        }
    }
}

/// Builds the definitions once every file is in, and again whenever one changes.
pub(crate) fn load_definitions(
    mut progress: Local<Progress>,
    mut files: Files,
    sources: Res<Sources>,
    mut definitions: ResMut<Definitions>,
    mut refusals: MessageWriter<DefinitionsRefused>,
    mut commands: Commands,
) {
    if !files.have_changed() && progress.handles.is_some() {
        return;
    }
    let handles = (progress.handles).get_or_insert_with(|| files.request(&sources.paths));
    let listed = sources.paths.iter().zip(handles);
    let read: Option<Vec<_>> = listed.map(|(path, file)| files.read(path, file)).collect();
    let Some(read) = read else { return };

    // One save of a file can arrive as several events.
    let reading = |file: &Result<DefinitionSet, Mistake>| match file {
        Ok(set) => Ok(set.text.clone()),
        Err(mistake) => Err(mistake.clone()),
    };
    let readings = Some(read.iter().map(reading).collect());
    if progress.last_read == readings {
        return;
    }
    progress.last_read = readings;

    let unparsed: Vec<_> = read.iter().filter_map(|file| file.as_ref().err()).collect();
    let built = if unparsed.is_empty() {
        Definitions::new(read.into_iter().flatten().chain(sources.sets.clone()))
    } else {
        Err(DefinitionError(unparsed.into_iter().cloned().collect()))
    };
    match built {
        Ok(built) => *definitions = built,
        Err(error) => {
            error!("the definitions were not loaded:\n{error}");
            let refusal = DefinitionsRefused { error };
            refusals.write(refusal.clone());
            commands.trigger(refusal);
        }
    }
}
