//! Using and changing an actor's cooldowns.

use bevy::prelude::*;

use crate::{
    actor::{EventTime, announce},
    cooldown::{CooldownError, CooldownOperation, CooldownUser, LeftToDo, SeenEffect, hold},
    definition::CooldownId,
    step::{Consequence, Use},
    timeline::{follow_edits, follow_pool_edits, use_held},
};

pub(super) fn change(
    world: &mut World,
    actor: Entity,
    id: CooldownId,
    operation: CooldownOperation,
) -> Result<(), CooldownError> {
    let effects = SeenEffect::on(world, actor);
    let mut entity = world.entity_mut(actor);
    let mut user =
        (entity.get_components_mut::<CooldownUser>()).or(Err(CooldownError::NoCooldowns))?;
    match user.operate(actor, id, operation, &effects)? {
        Some(LeftToDo::Used(used)) => follow_edits(world, actor, Some(Consequence::Used(used))),
        Some(LeftToDo::Ready(ready)) => announce(world, EventTime::NOW, ready),
        None if user.has_paid() => follow_pool_edits(world, actor),
        None => {}
    }
    Ok(())
}

pub(super) fn press(world: &mut World, actor: Entity, held: Use) -> Result<(), CooldownError> {
    hold(world, actor, held).map(|()| use_held(world, actor))
}
