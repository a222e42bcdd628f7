//! The main menu. It opens the save slot, and closes it again when the player comes back.

use bevy::prelude::*;
use bevy_buffs::{prelude::*, save::SaveSlot};

use crate::{
    Screen,
    hud::{GOLD, GREY, label},
};

#[derive(Resource)]
pub struct Slot(pub SaveSlot);

#[derive(Component, Clone, Copy)]
#[require(Interaction)]
enum Choice {
    Continue,
    NewGame,
    Quit,
}

impl Choice {
    fn label_and_key(self) -> (&'static str, KeyCode) {
        match self {
            Self::Continue => ("Continue (C)", KeyCode::KeyC),
            Self::NewGame => ("New Game (N)", KeyCode::KeyN),
            Self::Quit => ("Quit (Q)", KeyCode::KeyQ),
        }
    }
}

pub fn plugin(app: &mut App) {
    let close_slot = |mut commands: Commands| _ = commands.close_slot();
    app.add_systems(OnEnter(Screen::Menu), (close_slot, spawn).chain())
        .add_systems(Update, choose.run_if(definitions_loaded));
}

fn spawn(slots: Res<SaveSlots>, slot: Res<Slot>, mut commands: Commands) {
    let column = Node {
        margin: UiRect::all(Val::Auto),
        flex_direction: FlexDirection::Column,
        align_items: AlignItems::Center,
        row_gap: px(14),
        ..default()
    };
    let title = children![label("Slime Arena", 48.0, GOLD)];
    let menu = commands
        .spawn((column, DespawnOnExit(Screen::Menu), title))
        .id();
    let resume = slots.exists(&slot.0).then_some(Choice::Continue);
    for choice in resume.into_iter().chain([Choice::NewGame, Choice::Quit]) {
        let button = Node {
            width: px(260),
            padding: px(10).all(),
            border: px(2).all(),
            border_radius: BorderRadius::all(px(8)),
            justify_content: JustifyContent::Center,
            ..default()
        };
        let text = children![label(choice.label_and_key().0, 22.0, Color::WHITE)];
        commands.spawn((
            choice,
            button,
            BackgroundColor(Color::srgb(0.05, 0.06, 0.09)),
            ChildOf(menu),
            text,
        ));
    }
}

fn choose(
    buttons: Query<(&Choice, &Interaction, &mut BorderColor)>,
    keys: Res<ButtonInput<KeyCode>>,
    slot: Res<Slot>,
    mut screen: ResMut<NextState<Screen>>,
    mut commands: Commands,
) {
    for (&choice, &pointer, mut border) in buttons {
        border.set_if_neq(BorderColor::all(if pointer == Interaction::None {
            GREY
        } else {
            GOLD
        }));
        if pointer != Interaction::Pressed && !keys.just_pressed(choice.label_and_key().1) {
            continue;
        }
        match choice {
            Choice::Continue => commands.open_slot(&slot.0),
            Choice::NewGame => commands.start_new_game(&slot.0),
            Choice::Quit => {
                commands.write_message(AppExit::Success);
                return;
            }
        };
        return screen.set(Screen::Playing);
    }
}
