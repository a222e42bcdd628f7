use bevy::prelude::*;
use bevy_buffs::prelude::*;

use crate::{
    IN_GAME, Screen,
    field::{Layer, walk},
    playing,
    slimes::Slime,
};

#[derive(Component, Default)]
pub struct Hero {
    pub kills: u32,
}

pub fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Screen::Playing), spawn)
        .add_systems(Update, run.run_if(playing));
}

pub fn spawn(mut commands: Commands) {
    let actor = (
        ActorKind::new("hero"),
        Name::new("Hero"),
        SaveKey::new("hero"),
    );
    let hero = commands
        .spawn((
            Hero::default(),
            IN_GAME,
            Layer::Bodies.at(Vec2::ZERO),
            actor,
        ))
        .observe(begin)
        .observe(fall)
        .id();

    // Gear is the game's own: it is put on at each start, and is not in the save.
    let belt = commands
        .spawn((Name::new("Leather Belt"), ChildOf(hero)))
        .id();
    commands
        .entity(hero)
        .add_modifier(belt, Modifier::new("strength", Op::Flat(2.0)));
}

fn begin(ready: On<ActorReady>, mut commands: Commands) {
    if !ready.restored {
        commands
            .entity(ready.entity)
            .apply_effect("potion")
            .apply_effect("swiftness");
    }
}

fn run(
    hero: Single<(&mut Transform, &Stats), With<Hero>>,
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
) -> Result {
    use KeyCode::*;
    let (mut transform, stats) = hero.into_inner();
    let held = |codes: [KeyCode; 2]| f32::from(keys.any_pressed(codes));
    let x = held([KeyD, ArrowRight]) - held([KeyA, ArrowLeft]);
    let y = held([KeyW, ArrowUp]) - held([KeyS, ArrowDown]);
    let distance = stats.get("speed")? as f32 * time.delta_secs();
    walk(
        &mut transform,
        Vec2::new(x, y).normalize_or_zero() * distance,
    );
    Ok(())
}

fn fall(
    emptied: On<PoolEmptied>,
    mut hero: Single<&mut Hero>,
    slimes: Query<Entity, With<Slime>>,
    mut commands: Commands,
) {
    if emptied.id == "health" {
        hero.kills = 0;
        slimes
            .iter()
            .for_each(|slime| commands.entity(slime).try_despawn());
    }
}
