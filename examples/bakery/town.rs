//! The game's screen, which is all widgets, and its keys.

use std::time::Duration;

use bevy::prelude::*;
use bevy_buffs::{prelude::*, ui::*};

use crate::{GOLD, GREY, IN_GAME, Plot, Screen, column, label};

const KEYS: &str = "1  buy one    2  buy ten    3  buy the most    Z  a night away    Esc  menu";

pub fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Screen::Playing), spawn)
        .add_systems(Update, follow_keys.run_if(in_state(Screen::Playing)))
        .add_observer(|report: On<ReturnReport>, mut commands: Commands| {
            if report.away.as_secs() > 60 {
                commands.spawn((ReturnPanel::new(report.clone()), GlobalZIndex(1), IN_GAME));
            }
        });
}

fn spawn(
    company: Single<Entity, (With<SaveKey>, Without<Plot>)>,
    buildings: Query<(Entity, &ActorKind, &Plot)>,
    definitions: Res<Definitions>,
    mut commands: Commands,
) {
    let (company, large) = (*company, WidgetStyle::default().with_size(60.0));
    let row = |gap| Node {
        column_gap: px(gap),
        align_items: AlignItems::Start,
        ..default()
    };
    let coins = Node {
        width: px(420),
        padding: px(10).all(),
        border: px(2).all(),
        justify_content: JustifyContent::SpaceBetween,
        align_items: AlignItems::Center,
        ..default()
    };
    let coins = (
        PoolBar::new(company, "coins").with_income(),
        coins,
        WidgetStyle::default().with_size(84.0),
    );
    let top = children![
        coins,
        (BuffBar::new(company), large.clone()),
        BuffTooltip::new(company, Subject::Hovered)
    ];
    let top = commands
        .spawn((
            Node {
                height: px(90),
                ..row(16)
            },
            top,
        ))
        .id();

    let tall = |height| Node {
        height: px(height),
        ..default()
    };
    let street = commands.spawn(row(30)).id();
    for (building, kind, _) in buildings.iter().sort::<&Plot>() {
        let Some(kind) = definitions.kind(kind.id()) else {
            continue;
        };
        let card = Node {
            width: px(320),
            height: px(260),
            padding: px(20).all(),
            justify_content: JustifyContent::SpaceBetween,
            border_radius: BorderRadius::all(px(10)),
            ..column(8.0)
        };
        let parts = children![
            label(kind.name(), 22.0, GOLD),
            (
                label(kind.description().unwrap_or_default(), 14.0, GREY),
                tall(36)
            ),
            (
                BuffBar::new(building),
                tall(52),
                WidgetStyle::default().with_size(52.0)
            ),
            (BuyButton::new(building, kind.id().as_str()), large.clone()),
        ];
        commands.spawn((
            card,
            BackgroundColor(Color::srgb(0.14, 0.12, 0.16)),
            ChildOf(street),
            parts,
        ));
    }

    let desk = || Node {
        width: px(320),
        padding: px(20).horizontal(),
        ..column(8.0)
    };
    let office = children![
        (
            desk(),
            children![
                BuyButton::new(company, "recipe"),
                QueueBar::new(company, "kitchen")
            ]
        ),
        (
            desk(),
            children![
                BuyButton::new(company, "call"),
                CastBar::new(company, "cast")
            ]
        ),
        (
            desk(),
            children![BuyButton::new(company, "sell").with_fill(Color::srgb(0.5, 0.25, 0.6))]
        ),
    ];
    let office = commands
        .spawn((
            Node {
                flex_grow: 1.0,
                ..row(30)
            },
            office,
        ))
        .id();
    let keys = commands.spawn(label(KEYS, 14.0, GREY)).id();
    let screen = Node {
        position_type: PositionType::Absolute,
        height: percent(100),
        padding: UiRect::axes(px(40), px(28)),
        ..column(24.0)
    };
    commands
        .spawn((screen, IN_GAME))
        .add_children(&[top, street, office, keys]);
    commands.spawn((CatchUpBar::new(), GlobalZIndex(1), IN_GAME));
}

fn follow_keys(
    keys: Res<ButtonInput<KeyCode>>,
    mut buttons: Query<&mut BuyButton>,
    buildings: Query<(), With<Plot>>,
    mut clock: ResMut<WallClock>,
    mut screen: ResMut<NextState<Screen>>,
) {
    for key in keys.get_just_pressed() {
        let mut choose = |quantity| {
            buttons
                .iter_mut()
                .filter(|button| buildings.contains(button.actor))
                .for_each(|mut button| button.quantity = quantity);
        };
        match key {
            KeyCode::Digit1 => choose(Quantity::Exactly(1)),
            KeyCode::Digit2 => choose(Quantity::Exactly(10)),
            KeyCode::Digit3 => choose(Quantity::Most),
            KeyCode::KeyZ => clock.advance(Duration::from_hours(8)),
            KeyCode::Escape => screen.set(Screen::Menu),
            _ => {}
        }
    }
}
