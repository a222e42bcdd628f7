//! The answer to `why`.

use std::fmt;

use bevy::prelude::*;
use bevy_buffs::{
    definition::{StatId, Tags},
    prelude::*,
    stat::Origin,
};
use serde::Serialize;

use crate::command::Result;

#[derive(Serialize)]
pub struct Why {
    stat: StatId,
    value: f64,
    /// Their amounts add up to the value.
    parts: Vec<Part>,
}

#[derive(Serialize)]
struct Part {
    id: String,
    amount: f64,
}

impl Why {
    pub fn new(world: &World, actor: Entity, stat: StatId, tags: Tags) -> Result<Self> {
        let breakdown = world
            .get::<Stats>(actor)
            .ok_or("it has no stats")?
            .breakdown_for(stat, tags)?;
        let formula = world
            .resource::<Definitions>()
            .stat(stat)
            .and_then(|it| it.formula());
        let mut parts = vec![("base".to_owned(), breakdown.base)];
        parts.extend(
            breakdown
                .inputs
                .iter()
                .map(|it| (format!("from {}", it.id), it.amount)),
        );
        parts.extend(
            formula
                .map(|it| format!("formula {it}"))
                .zip(breakdown.formula),
        );
        for modifier in &breakdown.modifiers {
            let (Origin::Effect(entity) | Origin::Source(entity)) = modifier.origin else {
                continue;
            };
            let name = world
                .get::<Effect>(entity)
                .map_or("gear", |it| it.id().as_str());
            parts.push((format!("{name} ({})", modifier.op), modifier.amount));
        }
        let cut = breakdown.value - breakdown.unclamped;
        parts.extend(
            (cut != 0.0).then(|| ((if cut < 0.0 { "max" } else { "min" }).to_owned(), cut)),
        );
        let parts = parts
            .into_iter()
            .map(|(id, amount)| Part { id, amount })
            .collect();
        Ok(Self {
            stat,
            value: breakdown.value,
            parts,
        })
    }
}

impl fmt::Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{} is {}", self.stat, self.value)?;
        self.parts
            .iter()
            .try_for_each(|Part { id, amount }| writeln!(f, "  {amount:>+14}  {id}"))
    }
}
