use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use super::{
    Entry, Phrase, WidgetStyle, adopt,
    label::{TimeLabel, shown_amount},
    tile::filled_to,
    words::Words,
};
use crate::{
    definition::{PoolId, ShortNumber},
    ecs::IdChecker,
    pool::{PoolError, PoolStatus, Pools},
};

/// One pool of an actor: a fill, its name and numbers, and the time until it is full.
///
/// It is empty while the actor lacks the pool. Its [`Node`] gives its size.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(
    Node = Node {
        width: px(280),
        padding: UiRect::axes(px(8), px(2)),
        border: px(2).all(),
        justify_content: JustifyContent::SpaceBetween,
        align_items: AlignItems::Center,
        ..default()
    },
    WidgetStyle,
    BackgroundGradient,
)]
#[component(on_add = super::expect_plugin)]
#[non_exhaustive]
pub struct PoolBar {
    /// Whose pool it shows.
    pub actor: Entity,
    /// Which one.
    pub id: PoolId,
    /// The colour of what the pool holds.
    pub fill: Color,
}

impl PoolBar {
    /// A blue bar for one pool of an actor.
    pub fn new(actor: Entity, id: impl Into<PoolId>) -> Self {
        let (id, fill) = (id.into(), Color::srgb(0.2, 0.38, 0.8));
        Self { actor, id, fill }
    }

    /// Sets the colour of what the pool holds.
    #[must_use]
    pub fn with_fill(mut self, fill: impl Into<Color>) -> Self {
        self.fill = fill.into();
        self
    }
}

/// A bar's two texts, and what it last showed.
#[derive(Component)]
pub(super) struct Parts {
    texts: [Entity; 2],
    numbers: Option<Numbers>,
    fraction: f32,
}

#[derive(Clone, Copy, PartialEq)]
struct Numbers {
    value: f64,
    max: Option<f64>,
    until_full: Option<TimeLabel>,
}

impl From<PoolStatus> for Numbers {
    fn from(pool: PoolStatus) -> Self {
        Self {
            value: shown_amount(pool.value()),
            max: pool.max().map(shown_amount),
            until_full: pool
                .time_until_full()
                .filter(|time| !time.is_zero())
                .map(Into::into),
        }
    }
}

pub(super) fn build_bars(
    bars: Query<
        (Entity, &WidgetStyle, &mut Node, Option<&Parts>),
        (With<PoolBar>, Changed<WidgetStyle>),
    >,
    mut commands: Commands,
) {
    for (bar, style, mut node, old) in bars {
        for text in old.iter().flat_map(|old| old.texts) {
            commands.entity(text).try_despawn();
        }
        node.border_radius = BorderRadius::all(px(style.radius));
        let texts = [0.3, 0.25].map(|share| {
            commands
                .spawn((Text::default(), style.text_of_height(share)))
                .id()
        });
        adopt(&mut commands, bar, texts.into());
        let parts = Parts {
            texts,
            numbers: None,
            fraction: 0.0,
        };
        let frame = (
            BackgroundColor(style.background),
            BorderColor::all(style.border),
        );
        commands.entity(bar).try_insert((parts, frame));
    }
}

pub(super) fn draw_bars(
    bars: Query<(Ref<PoolBar>, &mut Parts, &mut BackgroundGradient)>,
    pools: Query<&Pools, Allow<Disabled>>,
    mut texts: Query<&mut Text>,
    words: Words,
    id_checker: IdChecker,
    mut had_translation: Local<bool>,
) {
    let is_reworded = words.have_changed(&mut had_translation);
    for (bar, mut parts, mut gradient) in bars {
        let pool = pools.get(bar.actor).ok().map(|pools| pools.get(bar.id));
        if let Some(Err(PoolError::Unknown(unknown))) = pool {
            id_checker.check(|_| Some(unknown));
        }
        let pool = pool.and_then(Result::ok);
        let is_new = is_reworded || bar.is_changed() || parts.is_changed();
        let fraction = pool.map_or(0.0, |pool| pool.fraction());
        if is_new || parts.fraction != fraction {
            let stops = filled_to(fraction, bar.fill);
            gradient.0.clear();
            gradient.0.push(LinearGradient::to_right(stops).into());
        }
        let numbers = pool.map(Numbers::from);
        if is_new || parts.numbers != numbers {
            let lines = numbers
                .map(|it| it.lines(bar.id, &words))
                .unwrap_or_default();
            for (part, line) in parts.texts.into_iter().zip(lines) {
                if let Ok(mut text) = texts.get_mut(part) {
                    text.set_if_neq(Text(line));
                }
            }
        }
        (parts.numbers, parts.fraction) = (numbers, fraction);
    }
}

impl Numbers {
    fn lines(self, id: PoolId, words: &Words) -> [String; 2] {
        let mut amount = format!(
            "{} {}",
            words.name(Entry::Pool(id)),
            ShortNumber(self.value)
        );
        amount.extend(self.max.map(|max| format!("/{}", ShortNumber(max))));
        let wait = self
            .until_full
            .map(|time| words.say(Phrase::FullIn(&words.time_in_sentence(time))));
        [amount, wait.unwrap_or_default()]
    }
}
