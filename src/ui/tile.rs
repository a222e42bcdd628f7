//! The square that both a buff and a cooldown are drawn as.

use std::{f32::consts::TAU, fmt};

use bevy::{asset::AssetPath, prelude::*};

use super::{WidgetStyle, adopt, label::TimeLabel, words::Words};
use crate::ecs::log_warning_once;

/// What a tile should show. The bar and the slot fill it in, and this file draws it.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[require(Node, WidgetStyle, Interaction)]
pub(super) struct Face {
    icon: Option<String>,
    letter: char,
    pub(super) time: Option<TimeLabel>,
    pub(super) corner: Option<Corner>,
    pub(super) shade: Option<Shade>,
    pub(super) dimmed: bool,
}

/// The number at the top right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Corner {
    Count(u32),
    /// What a cost lacks.
    Missing(f64),
}

impl fmt::Display for Corner {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Count(count) => count.fmt(f),
            Self::Missing(amount) => write!(f, "-{amount}"),
        }
    }
}

/// What lies over the icon. A number is the share of the tile that it covers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shade {
    FromTop(f32),
    Sweep(f32),
    Unaffordable,
    Blocked,
}

impl Face {
    pub(super) fn depict(&mut self, letter: char, icon: Option<&str>) {
        self.letter = letter;
        if self.icon.as_deref() != icon {
            self.icon = icon.map(str::to_owned);
        }
    }
}

/// A tile's own children, and what they last showed.
#[derive(Component)]
pub(super) struct Parts {
    icon: Entity,
    letter: Entity,
    shade: Entity,
    time: Entity,
    corner: Entity,
    shown: Face,
    shown_letter: Option<char>,
    image: Option<Handle<Image>>,
}

impl Parts {
    fn entities(&self) -> [Entity; 5] {
        [self.icon, self.letter, self.shade, self.time, self.corner]
    }
}

pub(super) fn build_tiles(
    tiles: Query<
        (Entity, &WidgetStyle, &mut Node, Option<&Parts>),
        (With<Face>, Changed<WidgetStyle>),
    >,
    mut commands: Commands,
) {
    for (tile, style, mut node, old) in tiles {
        for part in old.iter().flat_map(|parts| parts.entities()) {
            commands.entity(part).try_despawn();
        }
        (node.width, node.height, node.flex_shrink) = (px(style.size), px(style.size), 0.0);
        (node.border, node.border_radius) = (px(2).all(), BorderRadius::all(px(style.radius)));
        (node.justify_content, node.align_items) = (JustifyContent::Center, AlignItems::Center);

        let floating = Node {
            position_type: PositionType::Absolute,
            border_radius: BorderRadius::all(px((style.radius - 2.0).max(0.0))),
            ..default()
        };
        let covering = Node {
            width: percent(100),
            height: percent(100),
            ..floating.clone()
        };
        let corner = Node {
            top: px(0),
            right: px(0),
            ..floating.clone()
        };
        let foot = Node {
            bottom: px(0),
            ..floating.clone()
        };
        let text = |node, share| (node, Text::default(), style.text_of_height(share));
        let plate = BackgroundColor(style.shade);
        let parts = Parts {
            icon: commands
                .spawn((covering.clone(), ImageNode::default()))
                .id(),
            letter: commands.spawn(text(floating, 0.55)).id(),
            shade: commands
                .spawn((covering, BackgroundGradient::default()))
                .id(),
            time: commands.spawn((text(foot, 0.26), plate)).id(),
            corner: commands.spawn((text(corner, 0.28), plate)).id(),
            shown: Face::default(),
            shown_letter: None,
            image: None,
        };
        let frame = (
            BackgroundColor(style.background),
            BorderColor::all(style.border),
        );
        adopt(&mut commands, tile, parts.entities().into());
        commands.entity(tile).try_insert((parts, frame));
    }
}

pub(super) fn draw_tiles(
    tiles: Query<(&Face, &WidgetStyle, &mut Parts)>,
    (server, images): (Option<Res<AssetServer>>, Option<Res<Assets<Image>>>),
    mut texts: Query<(&mut Text, &mut TextColor)>,
    (mut icons, mut shades): (Query<&mut ImageNode>, Query<&mut BackgroundGradient>),
    words: Words,
    mut had_translation: Local<bool>,
    mut commands: Commands,
) {
    let is_reworded = words.have_changed(&mut had_translation);
    for (face, style, mut parts) in tiles {
        if parts.shown.icon != face.icon {
            let server = server.as_ref().filter(|_| images.is_some());
            let path = face
                .icon
                .as_deref()
                .and_then(|icon| icon_path(icon, &mut commands));
            parts.image = path.zip(server).map(|(path, server)| server.load(path));
        }
        // The letter stands in while the icon is on its way, and if it never comes.
        let arrived =
            |image: &&Handle<Image>| images.as_ref().is_some_and(|all| all.contains(*image));
        let image = parts.image.as_ref().filter(arrived);
        let tint = if face.dimmed { style.dim } else { Color::WHITE };
        if let Ok(mut icon) = icons.get_mut(parts.icon) {
            let color = if image.is_some() { tint } else { Color::NONE };
            icon.reborrow()
                .map_unchanged(|it| &mut it.color)
                .set_if_neq(color);
            if let Some(image) = image.filter(|&image| *image != icon.image) {
                icon.image = image.clone();
            }
        }
        if let Ok((_, mut color)) = texts.get_mut(parts.letter) {
            let tinted = LinearRgba::from_vec4(
                style.text.to_linear().to_vec4() * tint.to_linear().to_vec4(),
            );
            color.set_if_neq(TextColor(tinted.into()));
        }
        let letter = image.is_none().then_some(face.letter);
        let shown = &parts.shown;
        write(&mut texts, parts.letter, parts.shown_letter, letter);
        if (is_reworded || shown.time != face.time)
            && let Ok((mut text, _)) = texts.get_mut(parts.time)
        {
            text.set_if_neq(Text(
                face.time
                    .map(|time| words.short_time(time))
                    .unwrap_or_default(),
            ));
        }
        write(&mut texts, parts.corner, shown.corner, face.corner);
        if shown.shade != face.shade
            && let Ok(mut gradient) = shades.get_mut(parts.shade)
        {
            gradient.0 = Vec::from_iter(face.shade.map(|shade| shade.gradient(style)));
        }
        parts.shown_letter = letter;
        if parts.shown != *face {
            parts.shown.clone_from(face);
        }
    }
}

fn icon_path(icon: &str, commands: &mut Commands) -> Option<AssetPath<'static>> {
    let fault = match AssetPath::try_parse(icon) {
        Ok(path) if path.path().file_name().is_some() => return Some(path.into_owned()),
        Ok(_) => "it names no file".into(),
        Err(error) => error.to_string(),
    };
    let warning = format!("the icon \"{icon}\" is not shown: {fault}");
    commands.queue(move |world: &mut World| log_warning_once(world, warning));
    None
}

fn write<T: PartialEq + ToString>(
    texts: &mut Query<(&mut Text, &mut TextColor)>,
    part: Entity,
    old: Option<T>,
    new: Option<T>,
) {
    if old != new
        && let Ok((mut text, _)) = texts.get_mut(part)
    {
        text.0 = new.map(|new| new.to_string()).unwrap_or_default();
    }
}

/// The stops of a gradient that has a colour up to a share of its length, and is clear from there.
/// Resizing a node instead would redo the layout each frame.
pub(super) fn filled_to(share: f32, color: Color) -> Vec<ColorStop> {
    let clear = color.with_alpha(0.0);
    let stops = [(color, 0.0), (color, share), (clear, share), (clear, 1.0)];
    stops
        .map(|(color, at)| ColorStop::percent(color, at * 100.0))
        .into()
}

impl Shade {
    fn gradient(self, style: &WidgetStyle) -> Gradient {
        let (shade, clear) = (style.shade, style.shade.with_alpha(0.0));
        match self {
            Self::Unaffordable => {
                LinearGradient::to_bottom(vec![style.unaffordable.into(); 2]).into()
            }
            Self::Blocked => {
                let bar = style.blocked;
                let stops = [(clear, 44.0), (bar, 45.0), (bar, 55.0), (clear, 56.0)];
                LinearGradient::to_bottom_right(
                    stops
                        .map(|(color, at)| ColorStop::percent(color, at))
                        .into(),
                )
                .into()
            }
            Self::FromTop(share) => LinearGradient::to_bottom(filled_to(share, shade)).into(),
            Self::Sweep(share) => {
                let edge = 1.0 - share;
                let stops = [(clear, 0.0), (clear, edge), (shade, edge), (shade, 1.0)];
                let stops = stops.map(|(color, at)| AngularColorStop::new(color, at * TAU));
                ConicGradient::new(UiPosition::CENTER, stops.into()).into()
            }
        }
    }
}
