//! Definition files as Bevy assets.

use std::convert::Infallible;

use bevy::{
    asset::{
        AssetLoader, AssetPath, AsyncReadExt, LoadContext,
        io::{Reader, VecReader},
    },
    prelude::*,
};
use bevy_common_assets::ron::RonAssetPlugin;

use crate::definition::{
    DefinitionSet, Mistake, decode,
    schema::set::{MAX_FILE_SIZE, Sections, TOO_LARGE},
    syntax::{file_text::FileText, repair::parse_sections},
};

/// The extension under which `bevy_common_assets` parses the decoded text.
pub(crate) const DECODED_EXTENSION: &str = "buffs-decoded";

/// A `*.buffs.ron` file as an asset, for a loading screen to wait for. Give its handle to
/// [`add_definitions`](crate::definition::DefinitionsExt::add_definitions) to put it in force.
///
/// A file with mistakes still loads as an asset. They are reported by
/// [`DefinitionsRefused`](crate::definition::DefinitionsRefused).
///
/// With `bevy_asset_loader`, put the file in a collection and add its handle when the loading state ends. The file
/// has loaded by then, so it is used at once, unless another file is still loading.
///
/// ```
/// # use {bevy::prelude::*, bevy_asset_loader::prelude::*, bevy_buffs::{DefinitionFile, prelude::*}};
/// # #[derive(States, Clone, Debug, Default, PartialEq, Eq, Hash)] enum Screen { #[default] Loading, Playing }
/// #[derive(AssetCollection, Resource)]
/// struct Level {
///     #[asset(path = "crypt.buffs.ron")]
///     definitions: Handle<DefinitionFile>,
/// }
///
/// fn loading(app: &mut App) {
///     let state = LoadingState::new(Screen::Loading).continue_to_state(Screen::Playing);
///     app.add_loading_state(state.load_collection::<Level>());
///     app.add_systems(OnExit(Screen::Loading), |level: Res<Level>, mut commands: Commands| {
///         commands.add_definitions(&level.definitions);
///     });
/// }
/// ```
#[derive(Asset, TypePath)]
pub struct DefinitionFile(pub(crate) Result<DefinitionSet, Mistake>);

/// Adds a size limit and text encodings in front of `bevy_common_assets`.
#[derive(Default, TypePath)]
pub(crate) struct DefinitionLoader;

impl AssetLoader for DefinitionLoader {
    type Asset = DefinitionFile;
    type Settings = ();
    type Error = Infallible;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<DefinitionFile, Infallible> {
        Ok(DefinitionFile(parse(reader, context).await))
    }

    fn extensions(&self) -> &[&str] {
        &["buffs.ron"]
    }
}

async fn parse(
    reader: &mut dyn Reader,
    context: &mut LoadContext<'_>,
) -> Result<DefinitionSet, Mistake> {
    let name = context.path().to_string();
    let mut bytes = Vec::new();
    let read = (reader
        .take(MAX_FILE_SIZE as u64 + 1)
        .read_to_end(&mut bytes))
    .await;
    read.map_err(|why| Mistake::new(&name, None, format!("it cannot be read: {why}")))?;
    if bytes.len() > MAX_FILE_SIZE {
        return Err(Mistake::new(&name, None, TOO_LARGE));
    }
    let text = decode(&bytes).map_err(|why| Mistake::new(&name, None, why))?;
    // Under its own path the file would depend on itself, and a hot reload would never end.
    let inner = context
        .path()
        .path()
        .with_added_extension(DECODED_EXTENSION);
    let mut reader = VecReader::new(text.as_bytes().to_vec());
    let sections = context
        .load_builder()
        .load_value_from_reader::<Sections>(AssetPath::from_path_buf(inner), &mut reader)
        .await;
    // bevy_common_assets has an older parser, which knows less of RON and says less of a mistake.
    let sections = match sections {
        Ok(loaded) => loaded.take(),
        Err(_) => parse_sections(&name, &text).map_err(|mistake| *mistake)?,
    };
    Ok(DefinitionSet {
        name,
        text: Some(FileText::new(text).into()),
        sections,
    })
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
