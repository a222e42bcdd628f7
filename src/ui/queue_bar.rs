//! The orders of a queue.

use bevy::prelude::*;

use super::{
    Entry, Phrase, WidgetStyle, adopt,
    gauge::{Gauge, strip},
    words::Words,
};
use crate::{definition::Tag, effect::EffectsRef};

/// An actor's [queue](EffectsRef::queue), with a row for each order: its name, its progress, and when it will be done.
/// Orders that do not fit are counted in the last row.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(
    Node = Node { width: px(280), flex_direction: FlexDirection::Column, row_gap: px(4), ..default() },
    WidgetStyle,
    Rows,
)]
#[component(on_add = super::expect_plugin)]
#[non_exhaustive]
pub struct QueueBar {
    /// Whose queue it shows.
    pub actor: Entity,
    /// The `exclusive` group that is the queue.
    pub group: Tag,
    /// How many rows it has at most.
    pub rows: usize,
    /// The colour of the part that is done.
    pub fill: Color,
}

impl QueueBar {
    /// Up to five green rows.
    pub fn new(actor: Entity, group: impl Into<Tag>) -> Self {
        Self {
            actor,
            group: group.into(),
            rows: 5,
            fill: Color::srgb(0.2, 0.5, 0.3),
        }
    }

    /// Sets how many rows it has at most.
    #[must_use]
    pub fn with_rows(mut self, rows: usize) -> Self {
        self.rows = rows;
        self
    }
}

#[derive(Component, Default)]
pub(super) struct Rows(Vec<Entity>);

pub(super) fn read_queues(
    bars: Query<(Entity, &QueueBar, Ref<WidgetStyle>, &mut Rows)>,
    mut gauges: Query<&mut Gauge>,
    effects: EffectsRef,
    words: Words,
    mut commands: Commands,
) {
    for (entity, bar, style, mut rows) in bars {
        let orders = effects.queue(bar.actor, bar.group);
        let count = orders.len().min(bar.rows);
        let kept = if style.is_changed() {
            0
        } else {
            count.min(rows.0.len())
        };
        rows.0
            .drain(kept..)
            .for_each(|row| commands.entity(row).try_despawn());
        for at in 0..count {
            let is_rest = at + 1 == count && count < orders.len();
            let (effect, done_in) = orders[if is_rest { orders.len() - 1 } else { at }];
            let name = if is_rest {
                words.say(Phrase::More(orders.len() - at))
            } else {
                words.name(Entry::Effect(effect.id()))
            };
            let time =
                done_in.map(|time| words.say(Phrase::ReadyIn(&words.time_in_sentence(time))));
            let gauge = Gauge {
                lines: [name, time.unwrap_or_default()],
                fraction: 1.0 - orders[at].0.fraction_remaining(),
                fill: bar.fill,
                is_dimmed: !orders[at].0.is_acting(),
            };
            match rows.0.get(at) {
                Some(&row) => _ = gauges.get_mut(row).map(|mut old| old.set_if_neq(gauge)),
                None => {
                    let row = commands
                        .spawn((
                            gauge,
                            Node {
                                width: percent(100),
                                ..strip()
                            },
                            WidgetStyle::clone(&style),
                        ))
                        .id();
                    adopt(&mut commands, entity, vec![*rows.0.push_mut(row)]);
                }
            }
        }
    }
}
