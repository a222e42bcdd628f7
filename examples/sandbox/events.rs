//! Prints events as they happen, and sums the ticks.

use std::{collections::BTreeMap, fmt::Display};

use bevy::prelude::*;
use bevy_buffs::{PoolReport, prelude::*};
use serde::Serialize;

use crate::Format;

#[derive(Resource, Clone)]
pub struct Journal {
    format: Format,
    pub ticks: BTreeMap<SaveKey, BTreeMap<EffectId, Tally>>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Tally {
    pub count: u64,
    pub total: f64,
}

impl Journal {
    pub fn new(format: Format) -> Self {
        let ticks = BTreeMap::new();
        Self { format, ticks }
    }

    pub fn say(&self, line: impl Display) {
        match self.format {
            Format::Table => println!("{line}"),
            Format::Json => eprintln!("{line}"),
        }
    }
}

pub fn plugin(app: &mut App) {
    app.add_observer(tally);
    print(app, |e: &EffectApplied| {
        format!("{} applied, stacks {}", e.id, e.stacks)
    });
    print(app, |e: &EffectRefused| {
        format!("{} refused: {}", e.id, e.error)
    });
    print(app, |e: &EffectTicked| {
        format!("{} ticks x{} for {}", e.id, e.count, e.amount)
    });
    print(app, |e: &EffectEnded| {
        format!("{} ended: {:?}", e.id, e.reason)
    });
    print(app, |e: &StatChanged| {
        format!("{} {} -> {}", e.id, e.old, e.new)
    });
    print(app, |e: &PoolChanged| {
        format!("{} {:+} -> {}", e.id, e.amount, e.value)
    });
    print(app, |e: &RuleFired| {
        format!("{} fires x{}", e.rule, e.count)
    });
    print(app, |e: &Emitted| format!("{} emitted", e.id));
    print(app, |e: &PoolEmptied| format!("{} is empty", e.id));
    print(app, |e: &PoolFilled| format!("{} is full", e.id));
    print(app, |e: &CooldownReady| {
        format!("{} ready, charges {}", e.id, e.charges)
    });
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

fn print<E: EntityEvent>(app: &mut App, describe: fn(&E) -> String) {
    app.add_observer(
        move |event: On<E>, keys: Query<&SaveKey>, journal: Res<Journal>| {
            let actor = keys
                .get(event.event_target())
                .map_or("(gone)", SaveKey::as_str);
            journal.say(format_args!("{actor}: {}", describe(&event)));
        },
    );
}

fn list(changes: &[TimeChange], pools: &[PoolReport]) -> String {
    let changed = pools.iter().filter(|pool| pool.before != pool.after);
    let pools = changed.map(|pool| format!("\n  {}: {} -> {}", pool.id, pool.before, pool.after));
    changes
        .iter()
        .map(|change| format!("\n  {change}"))
        .chain(pools)
        .collect()
}

fn tally(tick: On<EffectTicked>, keys: Query<&SaveKey>, mut journal: ResMut<Journal>) {
    if let Ok(key) = keys.get(tick.entity) {
        let of_actor = journal.ticks.entry(key.clone()).or_default();
        let tally = of_actor.entry(tick.id).or_default();
        tally.count = tally.count.saturating_add(tick.count);
        tally.total = (tally.total + tick.amount).clamp(f64::MIN, f64::MAX);
    }
}
