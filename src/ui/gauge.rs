//! The strip with a fill and two texts that pools, casts, orders and prices are drawn as.

use bevy::prelude::*;

use super::{WidgetStyle, adopt, tile::filled_to};

/// What a strip should show. Its widget fills it in, and this file draws it.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[require(Node = strip(), WidgetStyle, BackgroundGradient)]
pub(super) struct Gauge {
    /// The second is smaller.
    pub(super) lines: [String; 2],
    pub(super) fraction: f32,
    pub(super) fill: Color,
    pub(super) is_dimmed: bool,
}

pub(super) fn strip() -> Node {
    Node {
        width: px(280),
        padding: UiRect::axes(px(8), px(2)),
        border: px(2).all(),
        justify_content: JustifyContent::SpaceBetween,
        align_items: AlignItems::Center,
        ..default()
    }
}

/// A gauge's two texts.
#[derive(Component)]
pub(super) struct Parts([Entity; 2]);

pub(super) fn build_gauges(
    gauges: Query<
        (Entity, &WidgetStyle, &mut Node, Option<&Parts>),
        (With<Gauge>, Changed<WidgetStyle>),
    >,
    mut commands: Commands,
) {
    for (gauge, style, mut node, old) in gauges {
        for text in old.iter().flat_map(|old| old.0) {
            commands.entity(text).try_despawn();
        }
        node.border_radius = BorderRadius::all(px(style.radius));
        let texts = [0.3, 0.25].map(|share| {
            commands
                .spawn((Text::default(), style.text_of_height(share)))
                .id()
        });
        adopt(&mut commands, gauge, texts.into());
        let frame = (
            BackgroundColor(style.background),
            BorderColor::all(style.border),
        );
        commands.entity(gauge).try_insert((Parts(texts), frame));
    }
}

pub(super) fn draw_gauges(
    gauges: Query<
        (&Gauge, &WidgetStyle, &Parts, &mut BackgroundGradient),
        Or<(Changed<Gauge>, Changed<Parts>)>,
    >,
    mut texts: Query<(&mut Text, &mut TextColor)>,
) {
    for (gauge, style, parts, mut gradient) in gauges {
        gradient.set_if_neq(LinearGradient::to_right(filled_to(gauge.fraction, gauge.fill)).into());
        for (&part, line) in parts.0.iter().zip(&gauge.lines) {
            if let Ok((text, mut color)) = texts.get_mut(part) {
                text.map_unchanged(|text| &mut text.0)
                    .clone_from_if_neq(line);
                color.set_if_neq(TextColor(if gauge.is_dimmed {
                    style.text.mix(&style.background, 0.4)
                } else {
                    style.text
                }));
            }
        }
    }
}
