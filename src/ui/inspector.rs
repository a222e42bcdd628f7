//! A panel that lists the actors, and shows the readout of one.

use bevy::{
    prelude::*,
    ui::{FocusPolicy, UiSystems},
};

use crate::{
    ecs::SpawnOrder,
    inspect::{IsInspectable, Readout, ReadoutWriter, keep_event_log},
    time::BuffSystems,
};

/// How many actors are listed at a time.
const ROWS: usize = 24;
const HEADING: Color = Color::srgb(1.0, 0.85, 0.45);
const PLAIN: Color = Color::srgb(0.86, 0.89, 0.94);
const FAINT: Color = Color::srgb(0.58, 0.62, 0.7);

/// Adds a panel for developers, which a key opens and closes: F3 by default. It shows an actor's effects,
/// stats, pools, cooldowns, links and latest events. Click on an actor, or use Page Up and Page Down.
///
/// It keeps each actor's latest events as text, so add it only while developing.
#[derive(Clone, Debug)]
#[must_use]
pub struct InspectorPlugin {
    key: KeyCode,
}

/// What the panel of [`InspectorPlugin`] shows. A game may change it, as when an actor is clicked on.
#[derive(Resource, Debug, Default)]
#[non_exhaustive]
pub struct Inspector {
    /// Whether the panel is there.
    pub is_open: bool,
    /// Who is shown. With none, or one that is gone, it takes the oldest actor.
    pub actor: Option<Entity>,
}

impl Default for InspectorPlugin {
    fn default() -> Self {
        Self { key: KeyCode::F3 }
    }
}

impl InspectorPlugin {
    /// Sets the key that opens and closes the panel.
    pub fn key(mut self, key: KeyCode) -> Self {
        self.key = key;
        self
    }
}

impl Plugin for InspectorPlugin {
    fn build(&self, app: &mut App) {
        keep_event_log(app);
        let key = self.key;
        let toggle = move |keys: Option<Res<ButtonInput<KeyCode>>>,
                           mut inspector: ResMut<Inspector>| {
            if keys.is_some_and(|keys| keys.just_pressed(key)) {
                inspector.is_open = !inspector.is_open;
            }
        };
        let fill = (list_actors, show_actor)
            .chain()
            .run_if(|inspector: Res<Inspector>| inspector.is_open);
        let systems = (toggle, open_or_close, fill)
            .chain()
            .in_set(BuffSystems::Widgets)
            .ambiguous_with(BuffSystems::Widgets);
        app.init_resource::<Inspector>().add_systems(
            PostUpdate,
            systems
                .after(BuffSystems::AnnounceStats)
                .before(UiSystems::Prepare),
        );
    }
}

#[derive(Component)]
struct Panel;

/// A place in the list, with the actor that it shows now.
#[derive(Component)]
#[require(Interaction)]
struct ActorRow(usize, Option<Entity>);

#[derive(Component)]
struct ActorCount;

#[derive(Component, Clone, Copy)]
struct Section(fn(&Readout) -> &Vec<String>);

fn text(words: &str, color: Color) -> impl Bundle {
    (
        Text::new(words),
        TextFont::from_font_size(13.0),
        TextColor(color),
    )
}

fn open_or_close(
    inspector: Res<Inspector>,
    panels: Query<Entity, With<Panel>>,
    mut commands: Commands,
) {
    match (inspector.is_open, panels.iter().next()) {
        (true, None) => spawn_panel(&mut commands),
        (false, Some(panel)) => commands.entity(panel).try_despawn(),
        _ => {}
    }
}

fn spawn_panel(commands: &mut Commands) {
    let frame = Node {
        position_type: PositionType::Absolute,
        width: percent(100),
        max_height: percent(100),
        padding: px(14).all(),
        column_gap: px(20),
        overflow: Overflow::clip(),
        ..default()
    };
    let backing = (
        BackgroundColor(Color::srgb(0.01, 0.015, 0.03)),
        GlobalZIndex(i32::MAX),
        FocusPolicy::Block,
    );
    let panel = commands
        .spawn((Panel, Name::new("bevy_buffs inspector"), frame, backing))
        .id();
    let [list, left, middle, right] = [13, 31, 29, 27].map(|width| {
        let column = Node {
            flex_direction: FlexDirection::Column,
            width: percent(width),
            row_gap: px(3),
            ..default()
        };
        ChildOf(commands.spawn((column, ChildOf(panel))).id())
    });
    commands.spawn((ActorCount, text("", HEADING), list.clone()));
    for place in 0..ROWS {
        commands.spawn((ActorRow(place, None), text("", FAINT), list.clone()));
    }
    for (column, heading, section) in [
        (&left, "Effects", Section(|it| &it.effects)),
        (&left, "Pools", Section(|it| &it.pools)),
        (&left, "Cooldowns", Section(|it| &it.cooldowns)),
        (&left, "Links", Section(|it| &it.links)),
        (&middle, "Stats", Section(|it| &it.stats)),
        (&right, "Latest events", Section(|it| &it.events)),
    ] {
        commands.spawn((text(heading, HEADING), column.clone()));
        commands.spawn((
            section,
            text("", PLAIN),
            Node {
                margin: px(10).bottom(),
                ..default()
            },
            column.clone(),
        ));
    }
}

fn list_actors(
    actors: Query<(&SpawnOrder, Entity), IsInspectable>,
    mut rows: Query<(
        &mut ActorRow,
        &Interaction,
        &mut Text,
        &mut TextColor,
        &mut Node,
    )>,
    counts: Query<&mut Text, (With<ActorCount>, Without<ActorRow>)>,
    keys: Option<Res<ButtonInput<KeyCode>>>,
    writer: ReadoutWriter,
    mut inspector: ResMut<Inspector>,
) {
    let mut actors = Vec::from_iter(actors);
    actors.sort_unstable();
    let clicked = rows
        .iter()
        .find_map(|(row, pointer, ..)| row.1.filter(|_| *pointer == Interaction::Pressed));
    let place = actors
        .iter()
        .position(|it| Some(it.1) == clicked.or(inspector.actor))
        .unwrap_or(0);
    let pressed = |key| usize::from(keys.as_ref().is_some_and(|keys| keys.just_pressed(key)));
    let place = (place + pressed(KeyCode::PageDown))
        .saturating_sub(pressed(KeyCode::PageUp))
        .min(actors.len().saturating_sub(1));
    inspector.actor = actors.get(place).map(|it| it.1);

    for mut count in counts {
        count.set_if_neq(Text(format!("Actors ({})", actors.len())));
    }
    for (mut row, _, mut text, mut color, node) in &mut rows {
        row.1 = actors.get(place / ROWS * ROWS + row.0).map(|it| it.1);
        let (mark, shade) = if row.1 == inspector.actor {
            ("> ", PLAIN)
        } else {
            ("  ", FAINT)
        };
        text.set_if_neq(Text(
            row.1
                .map(|actor| mark.to_owned() + &writer.name(actor))
                .unwrap_or_default(),
        ));
        color.set_if_neq(TextColor(shade));
        node.map_unchanged(|it| &mut it.display)
            .set_if_neq(row.1.map_or(Display::None, |_| Display::Flex));
    }
}

fn show_actor(
    sections: Query<(&Section, &mut Text)>,
    writer: ReadoutWriter,
    inspector: Res<Inspector>,
) {
    /// More would not fit a screen.
    const MOST_LINES: usize = 40;
    let readout = inspector
        .actor
        .map(|actor| writer.readout(actor))
        .unwrap_or_default();
    for (Section(lines_of), mut text) in sections {
        let lines = lines_of(&readout);
        text.set_if_neq(Text(match lines.len() {
            0 => "none".into(),
            1..=MOST_LINES => lines.join("\n"),
            all => format!(
                "{}\nand {} more",
                lines[..MOST_LINES].join("\n"),
                all - MOST_LINES
            ),
        }));
    }
}
