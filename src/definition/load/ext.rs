//! The game's calls that add and remove definitions.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    reload::{add_source, remove_source},
    sources::Sources,
};
use crate::definition::{DefinitionSource, Layer};

/// Adds and removes definitions: on [`App`] from any plugin, and on [`Commands`] or [`World`] while
/// the game runs.
///
/// Changes come into force together, as soon as every file that has been asked for has loaded. With
/// none on its way, a set or a loaded file is in force at once. Only after 16 changes in one frame are the
/// rest gathered, until the next command for an actor or the next [`PreUpdate`]. [`definitions_in_force`] and
/// [`DefinitionsChanged`](crate::definition::DefinitionsChanged) tell when. A change that would leave mistakes
/// is reported by [`DefinitionsRefused`](crate::definition::DefinitionsRefused), changes nothing, and is tried
/// again with the next change.
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::prelude::*};
/// fn enter_crypt(mut commands: Commands) {
///     commands.remove_definitions("forest.buffs.ron").add_definitions("crypt.buffs.ron");
///     commands.overlay_definitions("mods/hardcore.buffs.ron");
/// }
///
/// fn spawn_ghouls() { /* ... */ }
///
/// App::new().add_systems(Update, spawn_ghouls.run_if(definitions_in_force("crypt.buffs.ron")));
/// ```
///
/// - Commands wait only for the first definitions. For a later file, use the run condition.
/// - When you replace one file with another, there is no frame without either. Keyed entities that are spawned or
///   restored while a file loads are not ready until then.
/// - Add a level's file before you restore its actors. Without it, their effects follow their saved `offline` policy
///   during the absence, but do not tick or fire rules.
/// - The removal of a file that others still refer to is refused. Other changes are still applied.
/// - At the first load, every file except overlays must be correct. An overlay with mistakes is left out.
pub trait DefinitionsExt: private::Sealed {
    /// Adds a file or a set. An id that is defined already is a mistake. A file that has been added
    /// before is read again.
    fn add_definitions(&mut self, source: impl Into<DefinitionSource>) -> &mut Self {
        let source = source.into();
        self.edit_definitions(move |world| add_source(world, source, Layer::Base))
    }

    /// Lays a file or a set over the others, as for a mod. Its entries replace, whole, those with the
    /// same ids. A later overlay wins over an earlier one.
    fn overlay_definitions(&mut self, source: impl Into<DefinitionSource>) -> &mut Self {
        let source = source.into();
        self.edit_definitions(move |world| add_source(world, source, Layer::Overlay))
    }

    /// Removes a file, or the sets with this name, with the next change or in the next
    /// [`PreUpdate`]. What an overlay had replaced comes back. It stays for as long as something that
    /// was added together with this is refused.
    fn remove_definitions(&mut self, source: impl Into<DefinitionSource>) -> &mut Self {
        let source = source.into();
        self.edit_definitions(move |world| remove_source(world, &source))
    }
}

impl DefinitionsExt for App {}
impl DefinitionsExt for World {}
impl DefinitionsExt for Commands<'_, '_> {}

mod private {
    use bevy::prelude::{App, Commands, World};

    pub trait Sealed {
        #[doc(hidden)]
        fn edit_definitions(&mut self, edit: impl FnOnce(&mut World) + Send + 'static)
        -> &mut Self;
    }

    impl Sealed for App {
        fn edit_definitions(
            &mut self,
            edit: impl FnOnce(&mut World) + Send + 'static,
        ) -> &mut Self {
            edit(self.world_mut());
            self
        }
    }

    impl Sealed for World {
        fn edit_definitions(
            &mut self,
            edit: impl FnOnce(&mut World) + Send + 'static,
        ) -> &mut Self {
            edit(self);
            self
        }
    }

    impl Sealed for Commands<'_, '_> {
        fn edit_definitions(
            &mut self,
            edit: impl FnOnce(&mut World) + Send + 'static,
        ) -> &mut Self {
            self.queue(edit);
            self
        }
    }
}

/// Asks which files and sets the definitions are built from.
#[derive(SystemParam)]
pub struct DefinitionSources<'w> {
    sources: Option<Res<'w, Sources>>,
}

impl DefinitionSources<'_> {
    /// Whether a file, or a set with this name, has loaded and been accepted.
    pub fn is_in_force(&self, source: impl Into<DefinitionSource>) -> bool {
        self.has(&source.into().name())
    }

    fn has(&self, name: &str) -> bool {
        (self.sources.as_ref()).is_some_and(|sources| sources.is_in_force(name))
    }
}

/// A run condition: a file, or a set with this name, has loaded and been accepted.
pub fn definitions_in_force(
    source: impl Into<DefinitionSource>,
) -> impl FnMut(DefinitionSources) -> bool + Clone {
    let name = source.into().name();
    move |sources| sources.has(&name)
}
