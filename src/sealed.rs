//! Keeps the extension traits to this crate, so that they can gain methods.

use bevy::prelude::{App, Commands, EntityCommands, EntityWorldMut, World};

pub trait Sealed {}

impl Sealed for Commands<'_, '_> {}

impl Sealed for App {}

impl Sealed for World {}

impl Sealed for EntityCommands<'_> {}

impl Sealed for EntityWorldMut<'_> {}
