//! The row of an actor's effects.

use bevy::{
    ecs::{entity::EntityHashMap, entity_disabling::Disabled},
    prelude::*,
};

use super::{
    Entry, WidgetStyle, adopt,
    tile::{Corner, Face, Shade},
    words::Words,
};
use crate::{
    definition::Tag,
    effect::{Effect, EffectsRef},
};

/// A row of an actor's effects, oldest first: each with its icon, stacks, time left and a draining
/// fill. A suppressed one is dimmed, and a `hidden` one is left out.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Node = Node { column_gap: px(6), ..default() }, WidgetStyle, Tiles)]
#[component(on_add = super::expect_plugin)]
#[non_exhaustive]
pub struct BuffBar {
    /// Whose effects it shows.
    pub actor: Entity,
    /// If set, only effects with this tag.
    pub tag: Option<Tag>,
}

impl BuffBar {
    /// A bar of all an actor's effects.
    pub fn new(actor: Entity) -> Self {
        Self { actor, tag: None }
    }

    /// Shows only effects with this tag.
    #[must_use]
    pub fn with_tag(mut self, tag: impl Into<Tag>) -> Self {
        self.tag = Some(tag.into());
        self
    }
}

/// On each child of a [`BuffBar`], which also has Bevy's [`Interaction`].
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Face)]
pub struct BuffTile {
    instance: Entity,
}

impl BuffTile {
    /// The entity of the [`Effect`] that it shows.
    pub fn instance(&self) -> Entity {
        self.instance
    }
}

/// A bar's tiles, in order, each with its instance.
#[derive(Component, Default)]
pub(super) struct Tiles(Vec<(Entity, Entity)>);

pub(super) fn arrange_tiles(
    bars: Query<(Entity, &BuffBar, Ref<WidgetStyle>, &mut Tiles)>,
    effects: EffectsRef,
    mut commands: Commands,
) {
    for (entity, bar, style, mut tiles) in bars {
        let wanted = || {
            let is_shown = |(_, effect): &(_, &Effect)| {
                bar.tag.is_none_or(|tag| effect.has_tag(tag))
                    && effect.definition().is_none_or(|it| !it.hidden())
            };
            effects
                .iter(bar.actor)
                .filter(is_shown)
                .map(|(instance, _)| instance)
        };
        if style.is_changed() {
            for &(_, tile) in &tiles.0 {
                commands.entity(tile).try_insert(WidgetStyle::clone(&style));
            }
        }
        if wanted().eq(tiles.0.iter().map(|&(instance, _)| instance)) {
            continue;
        }
        let mut old = EntityHashMap::from_iter(tiles.0.drain(..));
        for instance in wanted() {
            let new = || {
                commands
                    .spawn((BuffTile { instance }, WidgetStyle::clone(&style)))
                    .id()
            };
            let tile = old.remove(&instance).unwrap_or_else(new);

            tiles.0.push((instance, tile));
        }
        // Adding a tile again moves it to the end, which leaves them all in order.
        adopt(
            &mut commands,
            entity,
            tiles.0.iter().map(|&(_, tile)| tile).collect(),
        );
        for &tile in old.values() {
            commands.entity(tile).try_despawn();
        }
    }
}

pub(super) fn read_effects(
    tiles: Query<(&BuffTile, &mut Face)>,
    effects: Query<&Effect, Allow<Disabled>>,
    words: Words,
) {
    for (tile, mut face) in tiles {
        let Ok(effect) = effects.get(tile.instance) else {
            continue;
        };
        let icon = effect.definition().and_then(|it| it.icon());
        face.depict(words.initial(Entry::Effect(effect.id())), icon);
        face.time = (effect.remaining_at_rate().or(effect.remaining())).map(Into::into);
        face.corner = (effect.stacks() > 1).then(|| Corner::Count(effect.stacks()));
        face.shade = Some(Shade::FromTop(1.0 - effect.fraction_remaining()));
        face.dimmed = !effect.is_acting();
    }
}
