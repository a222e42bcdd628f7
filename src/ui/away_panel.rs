//! The panels that welcome a player back.

use std::time::Duration;

use bevy::{prelude::*, ui::FocusPolicy};

use super::{Entry, Phrase, WidgetStyle, adopt, label::shown_amount, words::Words};
use crate::{
    event::{Outcome, Payout, PoolReport, TimeChange, Timed},
    offline::{AwayReport, ReturnReport},
};

/// A shorter cooldown, such as a global one, is no news.
const SHORTEST_COOLDOWN: Duration = Duration::from_secs(2);

/// A "while you were away" panel in the middle of the screen. Its button despawns it.
///
/// It lists the pools that changed, what was paid, and the effects and cooldowns that aged. It leaves out
/// `hidden` effects, and cooldowns of under two seconds. Its times are the report's, before any `rate`.
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::{prelude::*, ui::*}};
/// # #[derive(Component)] struct Player;
/// fn welcome_back(report: On<AwayReport>, players: Query<&Player>, mut commands: Commands) {
///     if players.contains(report.entity) && report.away.as_secs() > 60 {
///         commands.spawn(AwayPanel::new(report.clone()));
///     }
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
#[require(
    Node = panel(),
    WidgetStyle,
    FocusPolicy::Block,
)]
#[component(on_add = super::expect_plugin)]
#[non_exhaustive]
pub struct AwayPanel {
    /// What it shows.
    pub report: AwayReport,
}

impl AwayPanel {
    /// A panel for one absence of one actor.
    pub fn new(report: AwayReport) -> Self {
        Self { report }
    }
}

/// The same for all actors that have returned together: a colony's "welcome back". It lists their pools, summed, and what
/// was paid by the effects that fill none.
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::{prelude::*, ui::*}};
/// fn welcome_back(report: On<ReturnReport>, mut commands: Commands) {
///     if report.away.as_secs() > 60 {
///         commands.spawn(ReturnPanel::new(report.clone()));
///     }
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Node = panel(), WidgetStyle, FocusPolicy::Block)]
#[component(on_add = super::expect_plugin)]
#[non_exhaustive]
pub struct ReturnPanel {
    /// What it shows.
    pub report: ReturnReport,
}

impl ReturnPanel {
    /// A panel for one return.
    pub fn new(report: ReturnReport) -> Self {
        Self { report }
    }
}

fn panel() -> Node {
    Node {
        margin: UiRect::all(Val::Auto),
        flex_direction: FlexDirection::Column,
        row_gap: px(16),
        padding: px(24).all(),
        border: px(2).all(),
        ..default()
    }
}

/// What either panel has to tell.
pub(super) struct News {
    away: Duration,
    /// Present if a cap cut the absence short.
    counted: Option<Duration>,
    clock_went_back: bool,
    rows: Vec<(Entry, String)>,
}

pub(super) trait Panel: Component {
    fn news(&self, words: &Words) -> News;
}

impl Panel for AwayPanel {
    fn news(&self, words: &Words) -> News {
        let report = &self.report;
        News {
            away: report.away,
            counted: report.capped.then_some(report.applied),
            clock_went_back: report.clock_went_back,
            rows: rows(&report.pools, &report.payouts, &report.changes, words),
        }
    }
}

impl Panel for ReturnPanel {
    fn news(&self, words: &Words) -> News {
        let (report, mut payouts) = (&self.report, self.report.payouts.clone());
        // The pools have told of the others.
        payouts.retain(|payout| {
            words
                .definitions
                .effect(payout.id)
                .is_some_and(|own| !own.derived.walks_ticks())
        });
        News {
            away: report.away,
            counted: report.capped.then_some(report.applied),
            clock_went_back: false,
            rows: rows(&report.pools, &payouts, &[], words),
        }
    }
}

/// A panel's own children.
#[derive(Component)]
pub(super) struct Parts(Vec<Entity>);

/// The button of a panel.
#[derive(Component)]
#[require(Interaction, FocusPolicy::Block)]
pub(super) struct Closes(Entity);

pub(super) fn close_panels(buttons: Query<(&Closes, &Interaction)>, mut commands: Commands) {
    for (&Closes(panel), &pointer) in buttons {
        if pointer == Interaction::Pressed {
            commands.entity(panel).try_despawn();
        }
    }
}

pub(super) fn build_panels<P: Panel>(
    panels: Query<(Entity, Ref<P>, Ref<WidgetStyle>, &mut Node, Option<&Parts>)>,
    words: Words,
    mut had_translation: Local<bool>,
    mut commands: Commands,
) {
    let is_reworded = words.have_changed(&mut had_translation);
    for (entity, panel, style, mut node, old) in panels {
        if !is_reworded && !panel.is_changed() && !style.is_changed() {
            continue;
        }
        for &part in old.iter().flat_map(|old| &old.0) {
            commands.entity(part).try_despawn();
        }
        node.border_radius = BorderRadius::all(px(style.radius));
        let News {
            away,
            counted,
            clock_went_back,
            rows,
        } = panel.news(&words);
        let text = |text: String, share| (Text(text), style.text_of_height(share));
        let title = words.say(Phrase::Away(&whole_time(away, &words)));
        let mut parts = vec![commands.spawn(text(title, 0.45)).id()];
        if clock_went_back {
            parts.push(
                commands
                    .spawn(text(words.say(Phrase::ClockWentBack), 0.33))
                    .id(),
            );
        } else if let Some(counted) = counted {
            let note = words.say(Phrase::OnlyCounted(&whole_time(counted, &words)));
            parts.push(commands.spawn(text(note, 0.33)).id());
        } else if rows.is_empty() {
            parts.push(
                commands
                    .spawn(text(words.say(Phrase::NothingChanged), 0.33))
                    .id(),
            );
        }
        let table = Node {
            display: Display::Grid,
            grid_template_columns: RepeatedGridTrack::auto(2),
            column_gap: px(24),
            row_gap: px(4),
            ..default()
        };
        let cells = rows
            .into_iter()
            .flat_map(|(entry, news)| [words.name(entry), news]);
        let cells = Vec::from_iter(cells.map(|cell| text(cell, 0.33)));
        parts.push(commands.spawn((table, Children::spawn(cells))).id());
        let button = Node {
            align_self: AlignSelf::Center,
            padding: UiRect::axes(px(20), px(6)),
            border_radius: node.border_radius,
            ..default()
        };
        let label = children![text(words.say(Phrase::Continue), 0.33)];
        parts.push(
            commands
                .spawn((Closes(entity), button, BackgroundColor(style.border), label))
                .id(),
        );
        adopt(&mut commands, entity, parts.clone());
        let frame = (
            BackgroundColor(style.background),
            BorderColor::all(style.border),
        );
        commands.entity(entity).try_insert((Parts(parts), frame));
    }
}

fn whole_time(time: Duration, words: &Words) -> String {
    words.say(Phrase::Time(Duration::from_secs(
        time.as_secs_f64().round() as u64,
    )))
}

fn rows(
    pools: &[PoolReport],
    payouts: &[Payout],
    changes: &[TimeChange],
    words: &Words,
) -> Vec<(Entry, String)> {
    let pools = pools.iter().flat_map(|pool| {
        let [before, after, gained, lost] =
            [pool.before, pool.after, pool.gained, pool.lost].map(shown_amount);
        let net = (before != after).then_some(Phrase::WentFromTo(before, after));
        let both = (gained > 0.0 && lost > 0.0).then_some(Phrase::GainedAndLost(gained, lost));
        net.into_iter()
            .chain(both)
            .map(|phrase| (Entry::Pool(pool.id), words.say(phrase)))
    });
    let payouts = payouts.iter().filter(|payout| payout.amount != 0.0);
    let payouts = payouts.map(|it| (Entry::Effect(it.id), words.say(Phrase::Gave(it.amount))));
    let changes = changes.iter().filter_map(|change| row(change, words));
    let is_news = |(entry, _): &(Entry, String)| match *entry {
        Entry::Effect(id) => words.definitions.effect(id).is_some_and(|it| !it.hidden()),
        Entry::Cooldown(id) => (words.definitions.cooldown(id))
            .is_some_and(|it| it.resets().is_some() || it.duration() >= SHORTEST_COOLDOWN),
        _ => true,
    };
    pools
        .chain(payouts)
        .chain(changes)
        .filter(is_news)
        .collect()
}

fn row(change: &TimeChange, words: &Words) -> Option<(Entry, String)> {
    let time = change.after.map(|time| words.time_in_sentence(time));
    let (entry, phrase) = match (change.what, change.outcome, &time) {
        (_, Outcome::Unaged, _) => return None,
        (Timed::Effect { id, .. }, _, Some(time)) => (Entry::Effect(id), Phrase::Left(time)),
        (Timed::Effect { id, .. }, Outcome::Started, None) => (Entry::Effect(id), Phrase::Began),
        (Timed::Effect { id, .. }, _, None) => (Entry::Effect(id), Phrase::Ended),
        (Timed::Cooldown { id }, _, Some(time))
            if words.definitions.cooldown(id)?.default_charges() > 1 =>
        {
            (Entry::Cooldown(id), Phrase::FullIn(time))
        }
        (Timed::Cooldown { id }, _, Some(time)) => (Entry::Cooldown(id), Phrase::ReadyIn(time)),
        (Timed::Cooldown { id }, _, None) => (Entry::Cooldown(id), Phrase::ReadyAgain),
        _ => return None,
    };
    Some((entry, words.say(phrase)))
}
