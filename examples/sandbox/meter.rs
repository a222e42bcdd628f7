//! A damage meter: the hits that one actor has dealt or taken, by kind and by what caused them.

use std::{collections::BTreeMap, fmt, time::Duration};

use bevy_buffs::{
    PoolCause,
    definition::{HitId, RuleId},
    prelude::*,
};
use serde::Serialize;

use crate::report::{number, table};

#[derive(Clone, Default, Serialize)]
pub struct Meter(BTreeMap<HitId, KindMeter>);

#[derive(Clone, Default, Serialize)]
struct KindMeter {
    #[serde(flatten)]
    all: Row,
    abilities: BTreeMap<String, Row>,
    effects: BTreeMap<String, Row>,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Row {
    hits: u64,
    /// What the pools really lost or gained.
    total: f64,
    per_second: f64,
    absorbed: f64,
    /// Overkill, or overhealing.
    excess: f64,
}

impl Meter {
    pub fn add(&mut self, hit: &HitLanded) {
        let KindMeter {
            all,
            abilities,
            effects,
        } = self.0.entry(hit.kind).or_default();
        let own = match hit.cause {
            PoolCause::Tick { id, .. } | PoolCause::Rule(RuleId::Effect { id, .. }) => {
                Some(effects.entry(id.to_string()))
            }
            PoolCause::Rule(RuleId::Cooldown(id)) => Some(abilities.entry(id.to_string())),
            _ => None,
        };
        for row in own.map(|own| own.or_default()).into_iter().chain([all]) {
            row.hits = row.hits.saturating_add(hit.count);
            for (sum, more) in [
                (&mut row.total, hit.moved),
                (&mut row.absorbed, hit.absorbed),
                (&mut row.excess, hit.excess()),
            ] {
                *sum = (*sum + more).min(f64::MAX);
            }
        }
    }

    /// With its rates, for a run of this length.
    pub fn over(&self, length: Duration) -> Self {
        let mut meter = self.clone();
        for KindMeter {
            all,
            abilities,
            effects,
        } in meter.0.values_mut().filter(|_| !length.is_zero())
        {
            abilities
                .values_mut()
                .chain(effects.values_mut())
                .chain([all])
                .for_each(|row| row.per_second = row.total / length.as_secs_f64());
        }
        meter
    }

    /// A table for each kind, with the largest row first.
    pub fn print(&self, f: &mut fmt::Formatter, verb: &str) -> fmt::Result {
        for (
            kind,
            KindMeter {
                all,
                abilities,
                effects,
            },
        ) in &self.0
        {
            let abilities = abilities
                .iter()
                .map(|(id, row)| (format!("ability {id}"), row));
            let mut rows = Vec::from_iter(
                abilities.chain(
                    effects
                        .iter()
                        .map(|(id, row)| (format!("effect {id}"), row)),
                ),
            );
            rows.sort_by(|a, b| b.1.total.total_cmp(&a.1.total));
            let rows = rows
                .into_iter()
                .chain([("all".to_owned(), all)])
                .map(|(name, row)| {
                    let share = format!(
                        "{:.1}%",
                        100.0 * row.total / all.total.max(f64::MIN_POSITIVE)
                    );
                    (
                        name,
                        [
                            number(row.total),
                            number(row.per_second),
                            share,
                            row.hits.to_string(),
                            number(row.absorbed),
                            number(row.excess),
                        ],
                    )
                });
            table(
                f,
                &format!("{kind} {verb}"),
                ["total", "a second", "share", "hits", "absorbed", "excess"],
                rows,
            )?;
        }
        Ok(())
    }
}
