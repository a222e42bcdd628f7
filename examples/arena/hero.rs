use bevy::prelude::*;
use bevy_buffs::prelude::*;

use crate::{
    field::{Layer, sprite, walk},
    health::{Died, Health},
    playing,
    slimes::Slime,
    sparks::Shout,
};

#[derive(Component, Default)]
pub struct Hero {
    pub kills: u32,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn)
        .add_systems(Update, run.run_if(playing));
}

fn spawn(mut commands: Commands, server: Res<AssetServer>) {
    let body = (sprite(&server, "hero", 52.0), Layer::Bodies.at(Vec2::ZERO));
    let actor = (SaveKey::new("hero"), Stats::default(), Cooldowns::default());
    let hero = commands
        .spawn((Hero::default(), Health::default(), body, actor))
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
    died: On<Died>,
    mut hero: Single<&mut Hero>,
    slimes: Query<Entity, With<Slime>>,
    mut commands: Commands,
) {
    let text = format!("Down after {} kills. Again!", hero.kills);
    commands.trigger(Shout::new(died.entity, text, Color::WHITE));
    hero.kills = 0;
    commands
        .entity(died.entity)
        .dispel("debuff")
        .insert(Health::default());
    slimes
        .iter()
        .for_each(|slime| commands.entity(slime).despawn());
}
