//! The sizes and colours that all widgets share.

use bevy::prelude::*;

/// How a widget looks. Change it at any time.
#[derive(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WidgetStyle {
    /// The side of a tile, in logical pixels. The text of every widget is sized to match.
    pub size: f32,
    /// The radius of its corners.
    pub radius: f32,
    /// The font of its letter and numbers.
    pub font: FontSource,
    /// The colour of its letter and numbers.
    pub text: Color,
    /// Behind the icon.
    pub background: Color,
    /// Around the tile.
    pub border: Color,
    /// Over the part that has drained, or has yet to recharge, and behind the numbers.
    pub shade: Color,
    /// Multiplies the icon or letter of a suppressed effect, and of a cooldown that is not ready.
    pub dim: Color,
    /// Over a cooldown whose cost cannot be paid.
    pub unaffordable: Color,
    /// The stroke across a cooldown that is blocked.
    pub blocked: Color,
}

impl Default for WidgetStyle {
    fn default() -> Self {
        Self {
            size: 48.0,
            radius: 6.0,
            font: FontSource::default(),
            text: Color::WHITE,
            background: Color::srgb(0.17, 0.19, 0.25),
            border: Color::srgb(0.42, 0.46, 0.56),
            shade: Color::srgba(0.0, 0.0, 0.0, 0.75),
            dim: Color::srgba(0.75, 0.75, 0.75, 0.45),
            unaffordable: Color::srgba(0.1, 0.3, 0.9, 0.4),
            blocked: Color::srgb(0.9, 0.2, 0.2),
        }
    }
}

impl WidgetStyle {
    /// Sets the side of a tile.
    #[must_use]
    pub fn with_size(mut self, size: f32) -> Self {
        self.size = size;
        self
    }

    /// Sets the colour around a tile.
    #[must_use]
    pub fn with_border(mut self, border: impl Into<Color>) -> Self {
        self.border = border.into();
        self
    }

    pub(super) fn text_of_height(&self, share: f32) -> (TextFont, TextColor) {
        let font = TextFont {
            font: self.font.clone(),
            font_size: FontSize::Px(self.size * share),
            ..default()
        };
        (font, TextColor(self.text))
    }
}
