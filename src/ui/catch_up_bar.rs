use bevy::prelude::*;

use super::{Phrase, WidgetStyle, tile::filled_to, words::Words};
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
    Node = Node {
        display: Display::None,
        width: px(280),
        margin: UiRect::all(Val::Auto),
        padding: UiRect::axes(px(8), px(6)),
        border: px(2).all(),
        ..default()
    },
    Text,
    TextLayout = TextLayout::justify(Justify::Center),
    WidgetStyle,
    BackgroundGradient,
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

pub(super) fn draw_bars(
    bars: Query<(
        Entity,
        &CatchUpBar,
        Ref<WidgetStyle>,
        &mut Node,
        &mut Text,
        &mut BackgroundGradient,
    )>,
    catch_up: Res<CatchUp>,
    words: Words,
    mut commands: Commands,
) {
    for (entity, bar, style, mut node, mut text, mut gradient) in bars {
        if style.is_changed() {
            node.border_radius = BorderRadius::all(px(style.radius));
            let frame = (
                BackgroundColor(style.background),
                BorderColor::all(style.border),
            );
            commands
                .entity(entity)
                .try_insert((frame, style.text_of_height(0.3)));
        }
        let display = catch_up.progress().map_or(Display::None, |_| Display::Flex);
        node.map_unchanged(|node| &mut node.display)
            .set_if_neq(display);
        if let Some(done) = catch_up.progress() {
            text.set_if_neq(Text(words.say(Phrase::CatchingUp((done * 100.0) as u8))));
            gradient.0 = vec![LinearGradient::to_right(filled_to(done, bar.fill)).into()];
        }
    }
}
