//! The bar that shows while a long absence is computed.

use bevy::prelude::*;

use super::{
    Phrase,
    gauge::{Gauge, strip},
    words::Words,
};
use crate::offline::CatchUp;

/// The progress of a long absence or skip, which is [spread over frames](CatchUp). It is hidden while there is
/// none, so it can stay spawned.
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::ui::*};
/// fn hud(mut commands: Commands) {
///     commands.spawn(CatchUpBar::new());
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
#[require(
    Node = Node { display: Display::None, margin: UiRect::all(Val::Auto), ..strip() },
    Gauge,
)]
#[component(on_add = super::expect_plugin)]
#[non_exhaustive]
pub struct CatchUpBar {
    /// The colour of the part that is done.
    pub fill: Color,
}

impl Default for CatchUpBar {
    fn default() -> Self {
        Self {
            fill: Color::srgb(0.2, 0.5, 0.3),
        }
    }
}

impl CatchUpBar {
    /// A green bar in the middle of the screen.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the colour of the part that is done.
    #[must_use]
    pub fn with_fill(mut self, fill: impl Into<Color>) -> Self {
        self.fill = fill.into();
        self
    }
}

pub(super) fn read_progress(
    bars: Query<(&CatchUpBar, &mut Node, &mut Gauge)>,
    catch_up: Res<CatchUp>,
    words: Words,
) {
    for (bar, node, mut gauge) in bars {
        let display = catch_up.progress().map_or(Display::None, |_| Display::Flex);
        node.map_unchanged(|node| &mut node.display)
            .set_if_neq(display);
        if let Some(fraction) = catch_up.progress() {
            let lines = [
                words.say(Phrase::CatchingUp((fraction * 100.0) as u8)),
                String::new(),
            ];
            gauge.set_if_neq(Gauge {
                lines,
                fraction,
                fill: bar.fill,
                is_dimmed: false,
            });
        }
    }
}
