//! The tile of a cooldown.

use bevy::prelude::*;

use super::{
    Entry,
    tile::{Corner, Face, Shade},
    words::Words,
};
use crate::{
    cooldown::{CooldownError, CooldownsRef},
    definition::CooldownId,
};

/// One cooldown of an actor: its icon, a radial sweep, the seconds left and the charges.
///
/// While a cooldown that it shares holds it back, the sweep is that one's. If its cost cannot be
/// paid it is tinted, and shows what is missing. If it is blocked it is struck through. Both show the wait.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Face)]
#[component(on_add = super::expect_plugin)]
#[non_exhaustive]
pub struct CooldownSlot {
    /// Whose cooldown it shows.
    pub actor: Entity,
    /// Which one.
    pub id: CooldownId,
}

impl CooldownSlot {
    /// A slot for one cooldown of an actor.
    pub fn new(actor: Entity, id: impl Into<CooldownId>) -> Self {
        let id = id.into();
        Self { actor, id }
    }
}

pub(super) fn read_cooldowns(
    slots: Query<(&CooldownSlot, &mut Face)>,
    cooldowns: CooldownsRef,
    words: Words,
) {
    for (&CooldownSlot { actor, id }, mut face) in slots {
        let icon = words.definitions.cooldown(id).and_then(|it| it.icon());
        face.depict(words.initial(Entry::Cooldown(id)), icon);
        let readiness = cooldowns.check(actor, id);
        let swept = match readiness {
            Err(CooldownError::Cooling { id: slowest, .. }) => slowest,
            _ => id,
        };
        let own = cooldowns.status(actor, id).ok();
        let swept = cooldowns.status(actor, swept).ok();
        let recharging = swept.filter(|status| status.charges() < status.max_charges());
        face.time = recharging.map(|it| it.remaining_at_rate().unwrap_or(it.remaining()).into());
        face.shade = recharging.map(|status| Shade::Sweep(status.fraction_remaining()));
        face.corner = own
            .filter(|own| own.max_charges() > 1)
            .map(|own| Corner::Count(own.charges()));
        face.dimmed = readiness.is_err();
        match readiness {
            Err(CooldownError::Blocked { wait, .. }) => {
                (face.shade, face.time) = (Some(Shade::Blocked), wait.map(Into::into));
            }
            Err(CooldownError::Insufficient { missing, wait, .. }) => {
                (face.shade, face.time) = (Some(Shade::Unaffordable), wait.map(Into::into));
                face.corner = Some(Corner::Missing(missing.to_f64().ceil()));
            }
            Err(CooldownError::LacksPool(_)) => face.shade = Some(Shade::Unaffordable),
            _ => {}
        }
    }
}
