//! The answer to `show` and `forecast`.

use std::{collections::BTreeMap, fmt, time::Duration};

use bevy::{ecs::system::SystemState, prelude::*};
use bevy_buffs::{
    definition::{CooldownId, PoolId, StatId},
    prelude::*,
};
use serde::Serialize;

use crate::{
    command::Result,
    history::{Life, Tally},
};

#[derive(Serialize)]
pub struct Shown {
    #[serde(skip)]
    pub key: SaveKey,
    effects: Vec<ShownEffect>,
    stats: BTreeMap<StatId, f64>,
    cooldowns: BTreeMap<CooldownId, ShownCooldown>,
    pools: BTreeMap<PoolId, f64>,
    ticks: BTreeMap<EffectId, Tally>,
}

#[derive(Serialize)]
struct ShownEffect {
    id: EffectId,
    remaining: Option<f64>,
    stacks: u32,
    magnitude: f64,
    suppressed: bool,
    source: Option<SaveKey>,
}

#[derive(Serialize)]
struct ShownCooldown {
    remaining: f64,
    charges: u32,
}

impl Shown {
    /// As it is, or as it would be after an absence.
    pub fn new(
        world: &mut World,
        actor: Entity,
        life: &Life,
        key: SaveKey,
        away: Option<Duration>,
    ) -> Result<Self> {
        let mut state = SystemState::<Trials>::new(world);
        let trials = state.get(world)?;
        let mut trial = trials.begin();
        away.map(|time| trial.away(actor, time)).transpose()?;
        let effects = trial.effects(actor).map(|effect| ShownEffect {
            id: effect.id(),
            remaining: effect.remaining().map(|left| left.as_secs_f64()),
            stacks: effect.stacks(),
            magnitude: effect.magnitude(),
            suppressed: effect.is_suppressed(),
            source: effect
                .source()
                .and_then(|source| world.get(source).cloned()),
        });
        let cooldowns = trial
            .cooldowns(actor)
            .into_iter()
            .flat_map(|all| all.iter(trial.stats(actor)))
            .map(|(id, status)| {
                let (remaining, charges) = (status.remaining().as_secs_f64(), status.charges());
                (id, ShownCooldown { remaining, charges })
            });
        let pools = trial.pools(actor).into_iter().flat_map(Pools::iter);
        let mut ticks =
            BTreeMap::from_iter(life.effects.iter().map(|(&id, effect)| (id, effect.ticks)));
        trial
            .events::<EffectTicked>()
            .filter(|ticked| ticked.entity == actor)
            .for_each(|ticked| ticks.entry(ticked.id).or_default().add(ticked));
        ticks.retain(|_, ticks| ticks.count > 0);
        Ok(Self {
            key,
            effects: effects.collect(),
            stats: trial
                .stats(actor)
                .into_iter()
                .flat_map(Stats::iter)
                .collect(),
            cooldowns: cooldowns.collect(),
            pools: pools.map(|(id, pool)| (id, pool.value())).collect(),
            ticks,
        })
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}", self.key)?;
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
            if let Some(source) = &effect.source {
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
