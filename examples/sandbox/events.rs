//! Prints events as they happen, and keeps those that the history needs.

use std::time::Duration;

use bevy::prelude::*;
use bevy_buffs::{
    offline::{PoolReport, TimeChange},
    prelude::*,
    rule::EffectRepeated,
};

use crate::{options::Format, report::number};

#[derive(Resource)]
pub struct Journal {
    format: Format,
    pub happenings: Vec<(SaveKey, Happening)>,
}

pub enum Happening {
    Applied(EffectApplied),
    Ticked(EffectTicked),
    Ended(EffectEnded),
    Moved(PoolChanged),
    Fired(RuleFired),
    Dealt(HitLanded),
    Took(HitLanded),
    /// With the time that was applied.
    Away(Duration),
}

impl Journal {
    pub fn new(format: Format) -> Self {
        Self {
            format,
            happenings: Vec::new(),
        }
    }
}

pub fn plugin(app: &mut App) {
    keep(app, Happening::Applied);
    keep(app, Happening::Ticked);
    keep(app, Happening::Ended);
    keep(app, Happening::Moved);
    keep(app, Happening::Fired);
    keep(app, Happening::Took);
    app.add_observer(
        |hit: On<HitLanded>, keys: Query<&SaveKey>, mut journal: ResMut<Journal>| {
            let dealer = hit.dealer.and_then(|dealer| keys.get(dealer).ok());
            journal
                .happenings
                .extend(dealer.map(|key| (key.clone(), Happening::Dealt(*hit))));
        },
    );
    keep(app, |report: AwayReport| Happening::Away(report.applied));
    print(app, EffectApplied::to_string);
    print(app, EffectRefused::to_string);
    print(app, EffectRepeated::to_string);
    print(app, EffectTicked::to_string);
    print(app, EffectEnded::to_string);
    print(app, StatChanged::to_string);
    print(app, HitLanded::to_string);
    print(app, PoolChanged::to_string);
    print(app, PoolEmptied::to_string);
    print(app, PoolFilled::to_string);
    print(app, RuleFired::to_string);
    print(app, Emitted::to_string);
    print(app, CooldownReady::to_string);

    print(app, |e: &TimeSkipped| {
        format!("skipped {:?}{}", e.duration, list(&e.changes, &e.pools))
    });
    print(app, |e: &AwayReport| {
        let back = if e.clock_went_back {
            " (the clock went back)"
        } else {
            ""
        };
        format!(
            "away {:?}{back}, aged {:?}{}",
            e.away,
            e.applied,
            list(&e.changes, &e.pools)
        )
    });
}

fn keep<E: EntityEvent + Clone>(app: &mut App, wrap: fn(E) -> Happening) {
    app.add_observer(
        move |event: On<E>, keys: Query<&SaveKey>, mut journal: ResMut<Journal>| {
            if let Ok(key) = keys.get(event.event_target()) {
                journal.happenings.push((key.clone(), wrap(event.clone())));
            }
        },
    );
}

fn print<E: EntityEvent>(app: &mut App, describe: fn(&E) -> String) {
    app.add_observer(
        move |event: On<E>, keys: Query<&SaveKey>, journal: Res<Journal>| {
            let actor = keys
                .get(event.event_target())
                .map_or("(gone)", SaveKey::as_str);
            journal
                .format
                .say(format_args!("{actor}: {}", describe(&event)));
        },
    );
}

fn list(changes: &[TimeChange], pools: &[PoolReport]) -> String {
    let moved = pools
        .iter()
        .filter(|pool| pool.before != pool.after || pool.gained > 0.0);
    let pools = moved.map(|pool| {
        let [before, after] = [pool.before, pool.after].map(number);
        let line = format!("\n  {}: {before} -> {after}", pool.id);
        match pool.gained > 0.0 && pool.lost > 0.0 {
            true => format!("{line} (+{}, -{})", number(pool.gained), number(pool.lost)),
            false => line,
        }
    });
    changes
        .iter()
        .map(|change| format!("\n  {change}"))
        .chain(pools)
        .collect()
}
