use bevy::prelude::*;

use super::Operation;
use crate::{
    actor::{ActorEdited, is_alive, log_error_once, sealed::Sealed},
    definition::{Modifier, Readers, StatId},
    stat::{StatError, Stats, check_gear_source},
};

/// Changes to an actor's [`Stats`], as commands. Errors are logged.
pub trait StatCommandsExt: Sealed {
    /// Queues [`Stats::set_base`]. It waits until the actor is ready, so a restore cannot undo it.
    fn set_base(&mut self, stat: impl Into<StatId>, base: f64) -> &mut Self;

    /// Queues [`Stats::reset_base`]. It waits as `set_base` does.
    fn reset_base(&mut self, stat: impl Into<StatId>) -> &mut Self;

    /// Queues [`Stats::add_modifier`]. It does not wait for the actor to be ready, so gear that is
    /// put on at spawn counts for the time away.
    fn add_modifier(&mut self, source: Entity, modifier: Modifier) -> &mut Self;

    /// Queues [`Stats::remove_modifiers`]. Like `add_modifier`, it does not wait.
    fn remove_modifiers(&mut self, source: Entity) -> &mut Self;
}

impl StatCommandsExt for EntityCommands<'_> {
    fn set_base(&mut self, stat: impl Into<StatId>, base: f64) -> &mut Self {
        Operation::Base(stat.into(), Some(base)).submit(self)
    }

    fn reset_base(&mut self, stat: impl Into<StatId>) -> &mut Self {
        Operation::Base(stat.into(), None).submit(self)
    }

    fn add_modifier(&mut self, source: Entity, modifier: Modifier) -> &mut Self {
        let actor = self.id();
        self.commands_mut().queue(move |world: &mut World| {
            change(world, actor, |stats| {
                // Its source is checked here, and those of the rest need not be again.
                let had_new_gear = stats.new_gear;
                stats.add_modifier(source, modifier)?;
                stats.new_gear = had_new_gear;
                Ok(())
            });
            check_gear_source(world, actor, source);
            update_readers(world, actor);
        });
        self
    }

    fn remove_modifiers(&mut self, source: Entity) -> &mut Self {
        let actor = self.id();
        self.commands_mut().queue(move |world: &mut World| {
            if let Some(mut stats) = world.get_mut::<Stats>(actor) {
                stats.remove_modifiers(source);
            }
            update_readers(world, actor);
        });
        self
    }
}

pub(super) fn set_base(world: &mut World, actor: Entity, stat: StatId, base: Option<f64>) {
    change(world, actor, |stats| match base {
        Some(base) => stats.set_base(stat, base),
        None => stats.reset_base(stat),
    });
    update_readers(world, actor);
}

fn change(world: &mut World, actor: Entity, how: impl FnOnce(&mut Stats) -> Result<(), StatError>) {
    match world
        .get_mut::<Stats>(actor)
        .map(|mut stats| how(&mut stats))
    {
        Some(Err(error)) => log_error_once(world, format_args!("a stat was not changed: {error}")),
        None if is_alive(world, actor) => log_error_once(
            world,
            "a stat was not changed: add `Stats::default()` to the actor",
        ),
        _ => {}
    }
}

/// Lets the next system read the new `max` of a pool, or the new number of charges.
fn update_readers(world: &mut World, entity: Entity) {
    if (world.get::<Stats>(entity)).is_some_and(|it| it.has_changed_for(Readers::VISIBLE)) {
        world.trigger(ActorEdited { entity });
        world.flush();
    }
}
