//! The answer to `report`.

use std::{collections::BTreeMap, fmt, time::Duration};

use bevy_buffs::{
    definition::{PoolId, RuleId},
    prelude::*,
};
use serde::Serialize;

use crate::{
    history::{EffectLife, History, Life, PoolTotals},
    meter::Meter,
};

#[derive(Serialize)]
pub struct Report(BTreeMap<SaveKey, ActorReport>);

#[derive(Serialize)]
struct ActorReport {
    seconds: f64,
    effects: BTreeMap<EffectId, EffectReport>,
    rules: BTreeMap<String, u64>,
    pools: BTreeMap<PoolId, PoolTotals>,
    dealt: Meter,
    taken: Meter,
}

#[derive(Serialize)]
struct EffectReport {
    /// The share of the run since the actor appeared in which an instance was acting.
    uptime: f64,
    applications: usize,
    ticks: u64,
    total: f64,
}

impl Report {
    pub fn new(history: &History, all: &Definitions) -> Self {
        Self(
            history
                .actors
                .iter()
                .map(|(key, life)| (key.clone(), ActorReport::new(life, all)))
                .collect(),
        )
    }
}

impl ActorReport {
    fn new(life: &Life, all: &Definitions) -> Self {
        let length = life.now - life.start;
        let effect = |effect: &EffectLife| {
            let acting = effect
                .presence
                .spans(life.now)
                .filter(|(_, it)| it.stacks > 0 && !it.is_suppressed);
            let up: Duration = acting.map(|(span, _)| span.end - span.start).sum();
            EffectReport {
                uptime: if length.is_zero() {
                    0.0
                } else {
                    up.div_duration_f64(length)
                },
                applications: effect.applied_at.len(),
                ticks: effect.ticks.count,
                total: effect.ticks.total,
            }
        };
        // A rule that has never fired is the one to look at.
        let mut rules = BTreeMap::new();
        for effect in life.effects.keys().filter_map(|&id| all.effect(id)) {
            rules.extend(effect.rule_ids().map(|id| (id, 0)));
        }
        rules.extend(&life.firings);
        Self {
            seconds: length.as_secs_f64(),
            effects: life
                .effects
                .iter()
                .map(|(&id, it)| (id, effect(it)))
                .collect(),
            rules: rules
                .into_iter()
                .map(|(id, count): (RuleId, u64)| (id.to_string(), count))
                .collect(),
            pools: life.pool_totals.clone(),
            dealt: life.dealt.over(length),
            taken: life.taken.over(length),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (
            key,
            ActorReport {
                seconds,
                effects,
                rules,
                pools,
                dealt,
                taken,
            },
        ) in &self.0
        {
            writeln!(f, "{key}, over {seconds}s")?;
            dealt.print(f, "dealt")?;
            taken.print(f, "taken")?;
            let effects = effects.iter().map(|(id, it)| {
                let uptime = format!("{:.1}%", it.uptime * 100.0);
                (
                    id.to_string(),
                    [
                        uptime,
                        it.applications.to_string(),
                        it.ticks.to_string(),
                        number(it.total),
                    ],
                )
            });
            table(
                f,
                "effect",
                ["uptime", "applied", "ticks", "total"],
                effects,
            )?;
            table(
                f,
                "rule",
                ["fired"],
                rules
                    .iter()
                    .map(|(id, count)| (id.clone(), [count.to_string()])),
            )?;
            let pools = pools.iter().map(|(id, it)| {
                (
                    id.to_string(),
                    [it.gained, it.drained, it.wasted].map(number),
                )
            });
            table(f, "pool", ["gained", "drained", "wasted"], pools)?;
        }
        Ok(())
    }
}

/// To two decimals, or a small one to three digits.
pub fn number(value: f64) -> String {
    let rounded = if value.abs() < 1.0 {
        format!("{value:.2e}")
    } else {
        format!("{value:.2}")
    };
    match rounded.parse::<f64>().unwrap_or(value) + 0.0 {
        large if large.abs() >= 1e12 => format!("{large:.3e}"),
        usual => usual.to_string(),
    }
}

/// With no rows it prints nothing.
pub fn table<const COLUMNS: usize>(
    f: &mut fmt::Formatter,
    title: &str,
    headings: [&str; COLUMNS],
    rows: impl Iterator<Item = (String, [String; COLUMNS])>,
) -> fmt::Result {
    let rows = Vec::from_iter(rows);
    let width = rows
        .iter()
        .map(|(name, _)| name.chars().count())
        .fold(26, usize::max);
    let head = (!rows.is_empty()).then(|| (title.to_uppercase(), headings.map(str::to_uppercase)));
    for (name, cells) in head.iter().chain(&rows) {
        write!(f, "  {name:<width$}")?;
        cells.iter().try_for_each(|cell| write!(f, " {cell:>10}"))?;
        writeln!(f)?;
    }
    Ok(())
}
