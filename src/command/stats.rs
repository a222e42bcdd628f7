//! Changing an actor's bases and gear.

use bevy::prelude::*;

use crate::{
    actor::{ActorEdited, is_alive, log_error_once},
    definition::{Modifier, Readers, StatId},
    stat::{StatError, Stats, check_gear_source},
};

pub(super) fn set_base(
    world: &mut World,
    actor: Entity,
    stat: StatId,
    base: Option<f64>,
) -> Result<(), StatError> {
    let mut stats = world.get_mut::<Stats>(actor).ok_or(StatError::NoStats)?;
    match base {
        Some(base) => stats.set_base(stat, base)?,
        None => stats.reset_base(stat)?,
    }
    update_readers(world, actor);
    Ok(())
}

pub(super) fn add_modifier(world: &mut World, actor: Entity, source: Entity, modifier: Modifier) {
    let stats = world.get_mut::<Stats>(actor).ok_or(StatError::NoStats);
    let added = stats.and_then(|mut stats| {
        // Its source is checked here, and those of the rest need not be again.
        let had_new_gear = stats.new_gear;
        stats.add_modifier(source, modifier)?;
        stats.new_gear = had_new_gear;
        Ok(())
    });
    if let Err(error) = added {
        return log_stat_mistake(world, actor, error);
    }
    check_gear_source(world, actor, source);
    update_readers(world, actor);
}

pub(super) fn remove_modifiers(world: &mut World, actor: Entity, source: Entity) {
    if let Some(mut stats) = world.get_mut::<Stats>(actor) {
        stats.remove_modifiers(source);
    }
    update_readers(world, actor);
}

pub(super) fn log_stat_mistake(world: &World, actor: Entity, error: StatError) {
    if is_alive(world, actor) {
        log_error_once(world, format_args!("a stat was not changed: {error}"));
    }
}

/// Lets the next system read the new `max` of a pool.
fn update_readers(world: &mut World, entity: Entity) {
    if (world.get::<Stats>(entity)).is_some_and(|it| it.has_changed_for(Readers::POOLS)) {
        world.trigger(ActorEdited { entity });
        world.flush();
    }
}
