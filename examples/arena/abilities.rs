//! The keys, and what flies through the air. The definitions say what it does when it lands.

use std::time::Duration;

use bevy::{ecs::entity::MapEntities, prelude::*};
use bevy_buffs::{definition::CooldownId, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{
    IN_GAME,
    field::{Layer, sprite},
    hero::Hero,
    playing,
    slimes::Slime,
    sparks::flash,
};

const FUSE: Duration = Duration::from_secs(1);
const BLAST_RADIUS: f32 = 110.0;
const DART_SPEED: f32 = 700.0;

pub const ABILITIES: [(&str, KeyCode, CooldownId); 5] = [
    ("1", KeyCode::Digit1, CooldownId::new("dart")),
    ("2", KeyCode::Digit2, CooldownId::new("grenade")),
    ("3", KeyCode::Digit3, CooldownId::new("frenzy")),
    ("4", KeyCode::Digit4, CooldownId::new("regrowth")),
    ("Space", KeyCode::Space, CooldownId::new("dash")),
];

#[derive(EntityEvent, Clone, MapEntities, Serialize, Deserialize, TypePath)]
pub struct Explode {
    #[entities]
    #[event_target]
    thrower: Entity,
    at: Vec2,
}

#[derive(Component)]
struct Dart(Entity);

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (cast, fly).run_if(playing))
        .add_observer(launch)
        .add_observer(explode);
}

fn cast(
    hero: Single<(Entity, &Transform), With<Hero>>,
    slimes: Query<(Entity, &Transform), With<Slime>>,
    keys: Res<ButtonInput<KeyCode>>,
    mut cooldowns: CooldownsMut,
) {
    let (hero, here) = *hero;
    let nearest = slimes
        .iter()
        .min_by_key(|(_, at)| at.translation.distance(here.translation) as u32);
    for (_, key, ability) in ABILITIES {
        if keys.pressed(key) && ability == "dart" || keys.just_pressed(key) {
            // The slot shows why a use is refused.
            _ = cooldowns.try_use_on(hero, ability, nearest.map_or(hero, |(slime, _)| slime));
        }
    }
}

fn launch(
    emitted: On<Emitted>,
    bodies: Query<&Transform>,
    server: Res<AssetServer>,
    mut commands: Commands,
) {
    let (hero, target) = (emitted.entity, emitted.other.unwrap_or(emitted.entity));
    let Ok([here, there]) = bodies
        .get_many([hero, target])
        .map(|both| both.map(|it| it.translation.xy()))
    else {
        return;
    };
    match emitted.id.as_str() {
        "dart" => {
            _ = commands.spawn((
                Dart(target),
                IN_GAME,
                sprite(&server, "dart", 26.0),
                Layer::Air.at(here),
            ))
        }
        "spark" => _ = commands.spawn(flash(&server, there, 44.0, Color::srgb(0.6, 0.9, 1.0))),
        "grenade" => {
            let at = there.move_towards(here, 50.0);
            let fuse = Countdown::once(FUSE).with_despawn();
            commands.spawn((
                fuse,
                IN_GAME,
                sprite(&server, "bomb", 34.0),
                Layer::Air.at(at),
            ));
            commands.spawn((
                DelayedAction::new(FUSE, Explode { thrower: hero, at }),
                DelayedActionOf(hero),
            ));
        }
        _ => {}
    }
}

/// The hero's rules give it its amount.
fn blow(hero: Entity, tag: &str) -> Hit {
    Hit::new("damage", 0.0).dealer(hero).tags([tag])
}

fn fly(
    darts: Query<(Entity, &Dart, &mut Transform), Without<Slime>>,
    slimes: Query<&Transform, With<Slime>>,
    hero: Single<Entity, With<Hero>>,
    time: Res<Time>,
    mut commands: Commands,
) {
    let step = DART_SPEED * time.delta_secs();
    for (dart, &Dart(slime), mut transform) in darts {
        match slimes
            .get(slime)
            .map(|to| (to.translation - transform.translation).xy())
        {
            Ok(way) if way.length() > step => {
                transform.translation += (way.normalize() * step).extend(0.0);
                // The icon points up and to the right.
                transform.rotation = Quat::from_rotation_z(Vec2::ONE.angle_to(way));
                continue;
            }
            Ok(_) => _ = commands.entity(slime).hit(blow(*hero, "dart")),
            Err(_) => {}
        }
        commands.entity(dart).despawn();
    }
}

fn explode(
    blast: On<Explode>,
    slimes: Query<(Entity, &Transform), With<Slime>>,
    server: Res<AssetServer>,
    mut commands: Commands,
) {
    commands.spawn(flash(
        &server,
        blast.at,
        BLAST_RADIUS,
        Color::srgb(1.0, 0.65, 0.2),
    ));
    for (slime, transform) in slimes {
        if transform.translation.xy().distance(blast.at) < BLAST_RADIUS {
            commands.entity(slime).hit(blow(blast.thrower, "blast"));
        }
    }
}
