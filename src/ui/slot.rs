use bevy::prelude::*;

use super::tile::{Face, Shade};
use crate::{
    cooldown::{CooldownError, CooldownsRef},
    definition::{CooldownId, Definitions},
};

/// One cooldown of an actor: its icon, a radial sweep, the seconds left and the charges.
///
/// While a cooldown that it shares holds it back, the sweep is that one's.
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
    definitions: Res<Definitions>,
) {
    for (&CooldownSlot { actor, id }, mut face) in slots {
        match definitions.cooldown(id) {
            Some(definition) => face.depict(definition.name(), definition.icon()),
            None => face.depict(id.as_str(), None),
        }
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
        face.count = own
            .filter(|own| own.max_charges() > 1)
            .map(|own| own.charges());
        face.dimmed = readiness.is_err();
    }
}
