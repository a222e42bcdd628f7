//! What the keys do. The cooldowns say when; this file says what.

use std::time::Duration;

use bevy::{ecs::entity::MapEntities, prelude::*};
use bevy_buffs::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    field::{Layer, sprite},
    health::Hurt,
    hero::Hero,
    playing,
    slimes::Slime,
    sparks::flash,
};

const FUSE: Duration = Duration::from_secs(1);
const BLAST_RADIUS: f32 = 110.0;
const DART_SPEED: f32 = 700.0;

#[derive(Clone, Copy)]
enum Act {
    Dart,
    Grenade,
    Buff(EffectId),
}

pub struct Ability {
    pub label: &'static str,
    pub cooldown: CooldownId,
    key: KeyCode,
    act: Act,
}

const fn ability(label: &'static str, key: KeyCode, cooldown: &'static str, act: Act) -> Ability {
    let cooldown = CooldownId::new(cooldown);
    Ability {
        label,
        cooldown,
        key,
        act,
    }
}

pub const ABILITIES: [Ability; 5] = [
    ability("1", KeyCode::Digit1, "dart", Act::Dart),
    ability("2", KeyCode::Digit2, "grenade", Act::Grenade),
    ability(
        "3",
        KeyCode::Digit3,
        "frenzy",
        Act::Buff(EffectId::new("frenzy")),
    ),
    ability(
        "4",
        KeyCode::Digit4,
        "regrowth",
        Act::Buff(EffectId::new("regrowth")),
    ),
    ability(
        "Space",
        KeyCode::Space,
        "dash",
        Act::Buff(EffectId::new("sprint")),
    ),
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
        .add_observer(explode);
}

fn cast(
    hero: Single<(Entity, &Transform), With<Hero>>,
    slimes: Query<(Entity, &Transform), With<Slime>>,
    keys: Res<ButtonInput<KeyCode>>,
    server: Res<AssetServer>,
    mut cooldowns: CooldownsMut,
    mut commands: Commands,
) {
    let (hero, here) = (hero.0, hero.1.translation.xy());
    let slimes = slimes
        .iter()
        .map(|(slime, at)| (slime, at.translation.xy()));
    let nearest = slimes.min_by_key(|(_, at)| at.distance(here) as u32);
    for ability in &ABILITIES {
        let pressed = keys.pressed(ability.key) && matches!(ability.act, Act::Dart);
        let aimless = nearest.is_none() && !matches!(ability.act, Act::Buff(_));
        if aimless
            || !(pressed || keys.just_pressed(ability.key))
            || cooldowns.try_use(hero, ability.cooldown).is_err()
        {
            continue;
        }
        match (ability.act, nearest) {
            (Act::Buff(effect), _) => _ = commands.entity(hero).apply_effect(effect),
            (Act::Dart, Some((slime, _))) => {
                commands.spawn((
                    Dart(slime),
                    sprite(&server, "dart", 26.0),
                    Layer::Air.at(here),
                ));
            }
            (Act::Grenade, Some((_, there))) => {
                let at = there.move_towards(here, 50.0);
                let fuse = Countdown::once(FUSE).with_despawn();
                commands.spawn((fuse, sprite(&server, "bomb", 34.0), Layer::Air.at(at)));
                let blast = DelayedAction::new(FUSE, Explode { thrower: hero, at });
                commands.spawn((blast, DelayedActionOf(hero)));
            }
            (_, None) => {}
        }
    }
}

fn fly(
    darts: Query<(Entity, &Dart, &mut Transform), Without<Slime>>,
    slimes: Query<&Transform, With<Slime>>,
    hero: Single<(Entity, &Stats), With<Hero>>,
    time: Res<Time>,
    mut commands: Commands,
) -> Result {
    for (dart, &Dart(slime), mut transform) in darts {
        let way = slimes
            .get(slime)
            .map(|to| (to.translation - transform.translation).xy());
        let step = DART_SPEED * time.delta_secs();
        match way {
            Ok(way) if way.length() > step => {
                transform.translation += (way.normalize() * step).extend(0.0);
                // The icon points up and to the right.
                transform.rotation = Quat::from_rotation_z(Vec2::ONE.angle_to(way));
            }
            _ => {
                let venom = Apply::new("venom")
                    .source(hero.0)
                    .magnitude(hero.1.get("strength")? / 20.0);
                if let Ok(mut slime) = commands.get_entity(slime) {
                    slime.apply_effect(venom);
                }
                commands.entity(dart).despawn();
            }
        }
    }
    Ok(())
}

fn explode(
    blast: On<Explode>,
    stats: Query<&Stats>,
    slimes: Query<(Entity, &Transform), With<Slime>>,
    server: Res<AssetServer>,
    mut commands: Commands,
) -> Result {
    let amount = stats.get(blast.thrower)?.get("strength")? * 0.7;
    commands.spawn(flash(
        &server,
        blast.at,
        BLAST_RADIUS,
        Color::srgb(1.0, 0.65, 0.2),
    ));
    for (entity, transform) in slimes {
        if transform.translation.xy().distance(blast.at) < BLAST_RADIUS {
            commands.entity(entity).apply_effect("stun");
            commands.trigger(Hurt {
                entity,
                amount,
                color: Color::srgb(1.0, 0.75, 0.3),
            });
        }
    }
    Ok(())
}
