//! The menu shows the slot, and then continues its game or founds a new one.

use bevy::prelude::*;
use bevy_buffs::{prelude::*, save::SaveSlot};

use crate::{Books, GOLD, GREY, IN_GAME, Plot, Screen, column, label};

#[derive(Resource)]
pub struct Slot(pub SaveSlot);

#[derive(Component, Clone, Copy)]
#[require(Interaction, BackgroundColor(Color::srgb(0.17, 0.19, 0.25)))]
#[require(Node = Node { width: px(520), padding: px(12).all(), align_items: AlignItems::Center, ..column(6.0) })]
enum Choice {
    Continue,
    NewGame,
}

pub fn plugin(app: &mut App) {
    let close_slot = |mut commands: Commands| _ = commands.close_slot();
    app.add_systems(OnEnter(Screen::Menu), (close_slot, spawn).chain())
        .add_systems(Update, choose.run_if(definitions_loaded));
}

fn spawn(slots: Res<SaveSlots>, slot: Res<Slot>, mut commands: Commands) {
    let middle = Node {
        margin: UiRect::all(Val::Auto),
        align_items: AlignItems::Center,
        ..column(14.0)
    };
    let menu = commands
        .spawn((
            middle,
            DespawnOnExit(Screen::Menu),
            children![label("Bakery", 48.0, GOLD)],
        ))
        .id();
    if let Some(save) = slots.summary(&slot.0) {
        let (
            Books {
                purchases,
                times_sold,
            },
            played,
        ) = (
            save.resource(Books::NAME).unwrap_or_default(),
            save.played.as_secs(),
        );
        let about = format!(
            "played {}m {}s, purchases: {purchases}, sold up: {times_sold}",
            played / 60,
            played % 60
        );
        commands.spawn((
            Choice::Continue,
            ChildOf(menu),
            children![
                label("Continue (C)", 22.0, Color::WHITE),
                label(about, 16.0, GREY)
            ],
        ));
    }
    commands.spawn((
        Choice::NewGame,
        ChildOf(menu),
        children![label("New Game (N)", 22.0, Color::WHITE)],
    ));
}

fn choose(
    buttons: Query<(&Choice, &Interaction)>,
    keys: Res<ButtonInput<KeyCode>>,
    slot: Res<Slot>,
    mut screen: ResMut<NextState<Screen>>,
    mut commands: Commands,
) {
    for (&choice, &pointer) in buttons {
        let is_chosen = |key| pointer == Interaction::Pressed || keys.just_pressed(key);
        match choice {
            Choice::Continue if is_chosen(KeyCode::KeyC) => {
                _ = commands.open_slot(&slot.0).spawn_saved(IN_GAME)
            }
            Choice::NewGame if is_chosen(KeyCode::KeyN) => {
                found_company(commands.start_new_game(&slot.0))
            }
            _ => continue,
        }
        return screen.set(Screen::Playing);
    }
}

fn found_company(commands: &mut Commands) {
    let company = commands
        .spawn((SaveKey::new("company"), ActorKind::new("company"), IN_GAME))
        .id();
    for (plot, kind) in (0..).zip(["stall", "cafe", "factory"]) {
        commands.spawn((
            SaveKey::new(kind),
            ActorKind::new(kind),
            Links::new([("owner", company)]),
            Plot(plot),
            IN_GAME,
        ));
    }
}
