use std::{collections::BTreeMap, fmt};

use bevy::prelude::*;
use bevy_buffs::prelude::*;
use serde::Serialize;

use crate::{
    Format,
    command::Result,
    events::{Journal, Tally},
};

#[derive(Serialize)]
struct Shown<'a> {
    effects: Vec<ShownEffect<'a>>,
    stats: BTreeMap<StatId, f64>,
    cooldowns: BTreeMap<CooldownId, ShownCooldown>,
    pools: BTreeMap<PoolId, f64>,
    ticks: BTreeMap<EffectId, Tally>,
}

#[derive(Serialize)]
struct ShownEffect<'a> {
    id: EffectId,
    remaining: Option<f64>,
    stacks: u32,
    magnitude: f64,
    suppressed: bool,
    source: Option<&'a SaveKey>,
}

#[derive(Serialize)]
struct ShownCooldown {
    remaining: f64,
    charges: u32,
}

pub fn show(world: &World, key: &SaveKey, actor: Entity, format: Format) -> Result {
    let instances = world.get::<Effects>(actor).into_iter().flatten();
    let effects = instances.filter_map(|&instance| world.get::<Effect>(instance));
    let effects = effects.map(|effect| ShownEffect {
        id: effect.id(),
        remaining: effect.remaining().map(|left| left.as_secs_f64()),
        stacks: effect.stacks(),
        magnitude: effect.magnitude(),
        suppressed: effect.is_suppressed(),
        source: effect.source().and_then(|source| world.get(source)),
    });
    let cooldowns = world.resource::<Definitions>().cooldowns();
    let cooldowns = cooldowns.filter_map(|definition| {
        let status = world
            .get::<Cooldowns>(actor)?
            .status(definition.id())
            .ok()?;
        let (remaining, charges) = (status.remaining().as_secs_f64(), status.charges());
        Some((definition.id(), ShownCooldown { remaining, charges }))
    });
    let ticks = world.resource::<Journal>().ticks.get(key);
    let shown = Shown {
        effects: effects.collect(),
        stats: world.get(actor).into_iter().flat_map(Stats::iter).collect(),
        cooldowns: cooldowns.collect(),
        pools: (world.get(actor).into_iter().flat_map(Pools::iter))
            .map(|(id, pool)| (id, pool.value()))
            .collect(),
        ticks: ticks.cloned().unwrap_or_default(),
    };
    match format {
        Format::Json => println!("{}", serde_json::to_string(&shown)?),
        Format::Table => print!("{key}\n{shown}"),
    }
    Ok(())
}

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for effect in &self.effects {
            let left = (effect.remaining).map_or("permanent".into(), |left| format!("{left}s"));
            write!(
                f,
                "  effect    {:<20} {left:<14} x{}",
                effect.id, effect.stacks
            )?;
            if effect.magnitude != 1.0 {
                write!(f, "  magnitude {}", effect.magnitude)?;
            }
            if let Some(source) = effect.source {
                write!(f, "  from {source}")?;
            }
            writeln!(
                f,
                "{}",
                if effect.suppressed {
                    "  suppressed"
                } else {
                    ""
                }
            )?;
        }
        for (id, value) in &self.stats {
            writeln!(f, "  stat      {id:<20} {value}")?;
        }
        for (id, value) in &self.pools {
            writeln!(f, "  pool      {id:<20} {value}")?;
        }
        for (id, ShownCooldown { remaining, charges }) in &self.cooldowns {
            let left = format!("{remaining}s");
            writeln!(f, "  cooldown  {id:<20} {left:<14} charges {charges}")?;
        }
        for (id, Tally { count, total }) in &self.ticks {
            writeln!(f, "  ticks     {id:<20} {count:<14} total {total}")?;
        }
        Ok(())
    }
}
