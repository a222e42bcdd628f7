//! The bar of a pool.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use super::{
    Entry, Phrase,
    gauge::Gauge,
    label::{TimeLabel, shown_amount},
    words::Words,
};
use crate::{
    definition::{PoolId, ShortNumber},
    ecs::IdChecker,
    pool::{Economy, PoolError, Pools},
};

/// One pool of an actor: a fill, its name and numbers, and the time until it is full.
///
/// It is empty while the actor lacks the pool. Its [`Node`] gives its size.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Gauge, Shown)]
#[component(on_add = super::expect_plugin)]
#[non_exhaustive]
pub struct PoolBar {
    /// Whose pool it shows.
    pub actor: Entity,
    /// Which one.
    pub id: PoolId,
    /// The colour of what the pool holds.
    pub fill: Color,
    /// Whether it shows the pool's [`Income`](crate::pool::Income), and counts that in the time until it is full.
    pub has_income: bool,
}

impl PoolBar {
    /// A blue bar for one pool of an actor.
    pub fn new(actor: Entity, id: impl Into<PoolId>) -> Self {
        let (id, fill) = (id.into(), Color::srgb(0.2, 0.38, 0.8));
        Self {
            actor,
            id,
            fill,
            has_income: false,
        }
    }

    /// Shows the pool's net rate too: "+12.5/s".
    #[must_use]
    pub fn with_income(mut self) -> Self {
        self.has_income = true;
        self
    }

    /// Sets the colour of what the pool holds.
    #[must_use]
    pub fn with_fill(mut self, fill: impl Into<Color>) -> Self {
        self.fill = fill.into();
        self
    }
}

/// What a bar last showed.
#[derive(Component, Default)]
pub(super) struct Shown(Option<Numbers>);

#[derive(Clone, Copy, PartialEq)]
struct Numbers {
    value: f64,
    max: Option<f64>,
    income: Option<f64>,
    until_full: Option<TimeLabel>,
}

pub(super) fn read_pools(
    bars: Query<(Ref<PoolBar>, &mut Shown, &mut Gauge)>,
    (pools, economy): (Query<&Pools, Allow<Disabled>>, Economy),
    words: Words,
    id_checker: IdChecker,
    mut had_translation: Local<bool>,
) {
    let is_reworded = words.have_changed(&mut had_translation);
    for (bar, mut shown, mut gauge) in bars {
        let pool = pools.get(bar.actor).ok().map(|pools| pools.get(bar.id));
        if let Some(Err(PoolError::Unknown(unknown))) = pool {
            id_checker.check(|_| Some(unknown));
        }
        let pool = pool.and_then(Result::ok);
        let numbers = pool.map(|pool| {
            let income = bar
                .has_income
                .then(|| economy.income(bar.actor, bar.id).ok())
                .flatten();
            let until_full = match income {
                Some(_) => economy
                    .time_until_full(bar.actor, bar.id)
                    .unwrap_or_default(),
                None => pool.time_until_full(),
            };
            Numbers {
                value: shown_amount(pool.value()),
                max: pool.max().map(shown_amount),
                income: income
                    .map(|income| income.per_second)
                    .filter(|&rate| rate != 0.0),
                until_full: until_full.filter(|time| !time.is_zero()).map(Into::into),
            }
        });
        if is_reworded || bar.is_changed() || shown.0 != numbers {
            (gauge.lines, gauge.fill) = (
                numbers
                    .map(|it| it.lines(bar.id, &words))
                    .unwrap_or_default(),
                bar.fill,
            );
            shown.0 = numbers;
        }
        gauge
            .reborrow()
            .map_unchanged(|it| &mut it.fraction)
            .set_if_neq(pool.map_or(0.0, |pool| pool.fraction()));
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
        let income = self.income.map(|rate| words.say(Phrase::PerSecond(rate)));
        [
            amount,
            Vec::from_iter(income.into_iter().chain(wait)).join(", "),
        ]
    }
}
