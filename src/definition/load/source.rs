//! What the game names when it adds definitions: a file or a set.

use bevy::{
    asset::{AssetPath, LoadState},
    prelude::*,
};

use crate::definition::{DefinitionFile, DefinitionSet, Mistake};

/// A file or a set of definitions. An asset path, a `&Handle<DefinitionFile>` or a [`DefinitionSet`]
/// converts into it. It is known by its path, or by the name of the set.
#[derive(Clone, Debug)]
pub struct DefinitionSource(Content);

#[derive(Clone, Debug)]
enum Content {
    /// The handle keeps it loaded.
    File(AssetPath<'static>, Option<Handle<DefinitionFile>>),
    Set(DefinitionSet),
}

impl DefinitionSource {
    pub(super) fn name(&self) -> String {
        match &self.0 {
            Content::File(path, _) => path.to_string(),
            Content::Set(set) => set.name.clone(),
        }
    }

    pub(super) fn is_file(&self) -> bool {
        matches!(self.0, Content::File(..))
    }

    /// Has a file read again if the asset server has had it before, since it may have been mended.
    pub(super) fn refresh(&self, world: &World) {
        if let (Content::File(path, _), Some(server)) =
            (&self.0, world.get_resource::<AssetServer>())
            && let Some(id) = server.get_path_id(path)
            && matches!(
                server.load_state(id),
                LoadState::Loaded | LoadState::Failed(_)
            )
        {
            server.reload(path.clone());
        }
    }

    /// Asks for the file, unless that has been done or there is no asset server yet.
    pub(super) fn request(&mut self, world: &World) {
        if let Content::File(path, handle @ None) = &mut self.0
            && world.contains_resource::<Assets<DefinitionFile>>()
        {
            *handle = Some(world.resource::<AssetServer>().load(path.clone()));
        }
    }

    /// What it holds now. `None` while the file is loading.
    pub(super) fn read(&self, world: &World) -> Option<Result<DefinitionSet, Mistake>> {
        let unreadable = |why: String| Some(Err(Mistake::new(&self.name(), None, why)));
        let handle = match &self.0 {
            Content::Set(set) => return Some(Ok(set.clone())),
            Content::File(_, Some(handle)) => handle,
            Content::File(_, None) => {
                return unreadable("add `AssetPlugin` (or `DefaultPlugins`) to load it".into());
            }
        };
        let file = world.resource::<Assets<DefinitionFile>>().get(handle);
        match (world.resource::<AssetServer>().load_state(handle), file) {
            (LoadState::Failed(error), _) => unreadable(format!(
                "it cannot be read; check the path given to `BuffsPlugin::load` or \
                 `add_definitions` ({error})"
            )),
            (_, Some(file)) => Some(file.0.clone()),
            (LoadState::NotLoaded, None) => {
                unreadable("the asset server refuses it: put it in the assets folder".into())
            }
            _ => None,
        }
    }
}

impl From<DefinitionSet> for DefinitionSource {
    fn from(set: DefinitionSet) -> Self {
        Self(Content::Set(set))
    }
}

impl From<AssetPath<'_>> for DefinitionSource {
    fn from(path: AssetPath) -> Self {
        Self(Content::File(path.into_owned(), None))
    }
}

impl From<&str> for DefinitionSource {
    fn from(path: &str) -> Self {
        // A text that is no asset path may still be the name of a set.
        let parsed = AssetPath::try_parse(path);
        parsed
            .unwrap_or_else(|_| AssetPath::from_path_buf(path.into()))
            .into()
    }
}

impl From<String> for DefinitionSource {
    fn from(path: String) -> Self {
        path.as_str().into()
    }
}

impl From<&Handle<DefinitionFile>> for DefinitionSource {
    fn from(handle: &Handle<DefinitionFile>) -> Self {
        let path = handle.path().cloned().unwrap_or_default();
        Self(Content::File(path, Some(handle.clone())))
    }
}
