//! An actor's state as a component of plain text.

use std::time::Duration;

use bevy::{prelude::*, time::common_conditions::on_real_timer};

use super::{IsInspectable, ReadoutWriter, event_log::keep_event_log};
use crate::time::BuffSystems;

/// An actor's state as lines of text. The crate's other components are opaque to reflection, so this is
/// what an inspector such as bevy-inspector-egui, or the Bevy Remote Protocol, can show.
///
/// [`ReadoutPlugin`] keeps one on each actor. Editing it changes nothing, and its wording may change.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Reflect)]
#[component(clone_behavior = Ignore)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct Readout {
    /// Each instance, oldest first, with why it is suppressed if it is.
    pub effects: Vec<String>,
    /// Each stat, with its breakdown unless it is only its base.
    pub stats: Vec<String>,
    /// Each pool.
    pub pools: Vec<String>,
    /// Each cooldown that is recharging, blocked, or short of its cost.
    pub cooldowns: Vec<String>,
    /// Each link that is set, with the actor that it points to.
    pub links: Vec<String>,
    /// Its latest events, newest first.
    pub events: Vec<String>,
}

/// Gives every actor a [`Readout`], and writes it four times a second. It formats text for each actor and
/// each event, so add it only while developing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadoutPlugin;

impl ReadoutPlugin {
    /// The plugin.
    pub fn new() -> Self {
        Self
    }
}

impl Plugin for ReadoutPlugin {
    fn build(&self, app: &mut App) {
        keep_event_log(app);
        let write = write_readouts.run_if(on_real_timer(Duration::from_millis(250)));
        app.add_systems(
            PostUpdate,
            write
                .in_set(BuffSystems::Readouts)
                .after(BuffSystems::AnnounceStats),
        );
    }
}

fn write_readouts(
    actors: Query<(Entity, Option<&Readout>), IsInspectable>,
    writer: ReadoutWriter,
    mut commands: Commands,
) {
    for (actor, old) in actors {
        let new = writer.readout(actor);
        if old != Some(&new) {
            commands.entity(actor).try_insert(new);
        }
    }
}
