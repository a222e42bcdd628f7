//! The floor, the camera, and sprites.

use bevy::{camera::ScalingMode, prelude::*};

const TILE: f32 = 50.0;
/// From the middle to the walls.
pub const REACH: Vec2 = Vec2::new(500.0, 225.0);

/// What is drawn over what.
#[derive(Clone, Copy)]
pub enum Layer {
    Floor,
    Ground,
    Bodies,
    Air,
}

impl Layer {
    pub fn at(self, position: Vec2) -> Transform {
        Transform::from_translation(position.extend(f32::from(self as u8)))
    }
}

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(Color::srgb(0.06, 0.07, 0.1)))
        .add_systems(Startup, lay_floor);
}

pub fn sprite(server: &AssetServer, icon: &str, size: f32) -> Sprite {
    Sprite {
        image: server.load(format!("icons/{icon}.png")),
        custom_size: Some(Vec2::splat(size)),
        ..default()
    }
}

pub fn walk(transform: &mut Transform, step: Vec2) {
    let inside = REACH - 20.0;
    let position = (transform.translation.xy() + step).clamp(-inside, inside);
    transform.translation = position.extend(transform.translation.z);
}

fn lay_floor(mut commands: Commands) {
    let scaling_mode = ScalingMode::AutoMin {
        min_width: 1100.0,
        min_height: 700.0,
    };
    let projection = OrthographicProjection {
        scaling_mode,
        ..OrthographicProjection::default_2d()
    };
    commands.spawn((Camera2d, Projection::from(projection), Msaa::Off));
    let wall = Sprite::from_color(Color::srgb(0.27, 0.3, 0.38), REACH * 2.0 + 12.0);
    commands.spawn((wall, Transform::from_xyz(0.0, 0.0, -1.0)));
    let tiles = (REACH * 2.0 / TILE).as_uvec2();
    for (x, y) in (0..tiles.x).flat_map(|x| (0..tiles.y).map(move |y| (x, y))) {
        let light = 0.15 + 0.015 * ((x + y) % 2) as f32 + 0.004 * ((x * 7 + y * 13) % 5) as f32;
        let position = (UVec2::new(x, y).as_vec2() + 0.5) * TILE - REACH;
        let tile = Sprite::from_color(Color::hsl(215.0, 0.2, light), Vec2::splat(TILE));
        commands.spawn((tile, Layer::Floor.at(position)));
    }
}
