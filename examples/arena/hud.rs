//! The widgets, the stat panel and the keys.

use bevy::prelude::*;
use bevy_buffs::{
    definition::StatId,
    prelude::*,
    ui::{BuffBar, BuffTooltip, CooldownSlot, Inspector, PoolBar, Subject, WidgetStyle},
};

use crate::{
    IN_GAME, Screen,
    abilities::ABILITIES,
    hero::{self, Hero},
};

pub const GOLD: Color = Color::srgb(1.0, 0.85, 0.45);
pub const GREY: Color = Color::srgb(0.66, 0.7, 0.78);
const KEYS: &str =
    "WASD  move\nP     pause\nH     an hour away\nF3    inspector\nEsc   save and leave";
const PANEL_STATS: [&str; 4] = ["strength", "max_health", "speed", "haste"];

#[derive(Component)]
#[require(Interaction)]
struct StatRow(StatId);

#[derive(Component)]
struct Score;

pub fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Screen::Playing), spawn.after(hero::spawn))
        .add_systems(Update, (show_stats, show_score, point_tooltip));
}

pub fn label(text: impl Into<String>, size: f32, color: Color) -> impl Bundle {
    (
        Text::new(text),
        TextFont::from_font_size(size),
        TextColor(color),
    )
}

/// Pins a column of the HUD to the edges that are given.
fn pinned(
    UiRect {
        left,
        right,
        top,
        bottom,
    }: UiRect,
) -> Node {
    Node {
        position_type: PositionType::Absolute,
        flex_direction: FlexDirection::Column,
        left,
        right,
        top,
        bottom,
        ..default()
    }
}

fn spawn(
    hero: Single<Entity, With<Hero>>,
    mut inspector: ResMut<Inspector>,
    mut commands: Commands,
) {
    let (hero, auto) = (*hero, Val::Auto);
    inspector.actor = Some(hero);
    let screen = Node {
        position_type: PositionType::Absolute,
        width: percent(100),
        height: percent(100),
        ..default()
    };
    let hud = ChildOf(commands.spawn((IN_GAME, screen)).id());
    let bar = |tag, border| {
        let style = WidgetStyle::default().with_size(54.0).with_border(border);
        (BuffBar::new(hero).with_tag(tag), style)
    };
    let buffs = bar("buff", Color::srgb(0.4, 0.75, 0.5));
    let debuffs = bar("debuff", Color::srgb(0.9, 0.35, 0.4));
    commands.spawn((
        pinned(UiRect::new(px(44), auto, px(50), auto)),
        children![buffs],
        hud.clone(),
    ));
    commands.spawn((
        pinned(UiRect::new(auto, px(44), px(50), auto)),
        children![debuffs],
        hud.clone(),
    ));
    commands.spawn((
        Score,
        label("", 20.0, GOLD),
        pinned(UiRect::new(auto, px(44), px(16), auto)),
        hud.clone(),
    ));
    commands.spawn((
        label(KEYS, 14.0, GREY),
        pinned(UiRect::new(auto, px(44), auto, px(20))),
        hud.clone(),
    ));
    let pools = Node {
        flex_direction: FlexDirection::Row,
        column_gap: px(10),
        ..pinned(UiRect::new(px(44), auto, px(16), auto))
    };
    let health = PoolBar::new(hero, "health").with_fill(Color::srgb(0.72, 0.2, 0.25));
    commands.spawn((
        pools,
        hud.clone(),
        children![health, PoolBar::new(hero, "mana")],
    ));

    let panel = commands
        .spawn((pinned(UiRect::new(px(44), auto, auto, px(30))), hud.clone()))
        .id();
    for stat in PANEL_STATS {
        commands.spawn((StatRow(stat.into()), label("", 14.0, GREY), ChildOf(panel)));
    }

    let row = Node {
        flex_direction: FlexDirection::Row,
        justify_content: JustifyContent::Center,
        column_gap: px(10),
        ..pinned(UiRect::new(percent(30), percent(30), auto, px(16)))
    };
    let row = commands.spawn((row, hud)).id();
    for (key, _, ability) in ABILITIES {
        let column = Node {
            flex_direction: FlexDirection::Column,
            align_items: AlignItems::Center,
            row_gap: px(4),
            ..default()
        };
        let slot = (
            CooldownSlot::new(hero, ability),
            WidgetStyle::default().with_size(66.0),
        );
        commands.spawn((
            column,
            ChildOf(row),
            children![slot, label(key, 14.0, GOLD)],
        ));
    }

    commands.spawn((
        BuffTooltip::new(hero, Subject::Hovered),
        IN_GAME,
        GlobalZIndex(1),
    ));
}

fn show_stats(
    rows: Query<(&StatRow, &mut Text, &mut TextColor)>,
    stats: Single<&Stats, With<Hero>>,
    definitions: Res<Definitions>,
) -> Result {
    for (&StatRow(id), mut text, mut color) in rows {
        let name = definitions.stat(id).map_or("", |stat| stat.name());
        let breakdown = stats.breakdown(id)?;
        text.set_if_neq(Text(format!("{name:<12}{:>6.1}", breakdown.value)));
        color.set_if_neq(TextColor(if breakdown.modifiers.is_empty() {
            GREY
        } else {
            GOLD
        }));
    }
    Ok(())
}

fn show_score(mut score: Single<&mut Text, With<Score>>, hero: Single<&Hero>) {
    score.set_if_neq(Text(format!("Kills {}", hero.kills)));
}

fn point_tooltip(
    rows: Query<(&StatRow, &Interaction)>,
    tooltip: Single<(&mut BuffTooltip, &mut Node)>,
    window: Single<&Window>,
) {
    let (mut tooltip, mut node) = tooltip.into_inner();
    let hovered = rows
        .iter()
        .find(|(_, pointer)| **pointer != Interaction::None);
    tooltip.subject = hovered.map_or(Subject::Hovered, |(row, _)| Subject::Stat(row.0));

    // It opens from the pointer towards the middle of the window.
    let towards_middle = |at: f32, length: f32| match at < length / 2.0 {
        true => (px(at + 24.0), Val::Auto),
        false => (Val::Auto, px(length - at + 24.0)),
    };
    if let Some(pointer) = window.cursor_position() {
        node.position_type = PositionType::Absolute;
        (node.left, node.right) = towards_middle(pointer.x, window.width());
        (node.top, node.bottom) = towards_middle(pointer.y, window.height());
    }
}
