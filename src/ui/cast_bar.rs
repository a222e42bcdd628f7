//! The bar of a cast or a channel.

use bevy::prelude::*;

use super::{Entry, gauge::Gauge, words::Words};
use crate::{definition::Tag, effect::EffectsRef};

/// The cast that an actor is making: its newest acting effect with a tag, and the time that is left. A cast fills the
/// bar, and a channel, which has ticks, drains it. It is invisible while there is none.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Gauge)]
#[component(on_add = super::expect_plugin)]
#[non_exhaustive]
pub struct CastBar {
    /// Whose casts it shows.
    pub actor: Entity,
    /// The tag that they have.
    pub tag: Tag,
    /// The colour of the fill.
    pub fill: Color,
}

impl CastBar {
    /// An amber bar for the effects with this tag.
    pub fn new(actor: Entity, tag: impl Into<Tag>) -> Self {
        Self {
            actor,
            tag: tag.into(),
            fill: Color::srgb(0.72, 0.48, 0.12),
        }
    }

    /// Sets the colour of the fill.
    #[must_use]
    pub fn with_fill(mut self, fill: impl Into<Color>) -> Self {
        self.fill = fill.into();
        self
    }
}

pub(super) fn read_casts(
    bars: Query<(&CastBar, &mut Gauge, &mut Visibility)>,
    effects: EffectsRef,
    words: Words,
) {
    for (bar, mut gauge, mut visibility) in bars {
        let mut casts = effects
            .iter(bar.actor)
            .rev()
            .filter(|(_, effect)| effect.is_acting() && effect.has_tag(bar.tag));
        let cast = casts.find_map(|(_, effect)| {
            Some((effect, effect.remaining_at_rate().or(effect.remaining())?))
        });
        visibility.set_if_neq(cast.map_or(Visibility::Hidden, |_| Visibility::Inherited));
        if let Some((effect, time)) = cast {
            let left = effect.fraction_remaining();
            gauge.set_if_neq(Gauge {
                lines: [
                    words.name(Entry::Effect(effect.id())),
                    words.short_time(time),
                ],
                fraction: effect.tick_period().map_or(1.0 - left, |_| left),
                fill: bar.fill,
                is_dimmed: false,
            });
        }
    }
}
