//! What actors owe a key that has state and no entity. It is kept with that state, as commands that wait.

use bevy::prelude::*;

use super::{
    Unclaimed,
    capture::key_of,
    command::record_of,
    record::{CommandRecord, SourceRecord},
};
use crate::{
    definition::Amount,
    ecs::{log_error_once, reaction::Ticket},
    engine::Debt,
    format::v3::Command,
};

pub(crate) fn keep_debt(
    world: &mut World,
    Debt {
        creditor,
        operation,
        author,
    }: Debt,
) {
    let (Some(key), Some(new)) = (
        key_of(world, creditor).cloned(),
        record_of(world, Ticket::new(), operation, author.rule),
    ) else {
        return;
    };
    let Some(commands) = world
        .resource_mut::<Unclaimed>()
        .into_inner()
        .commands_of(&key)
    else {
        return;
    };
    if matches!(new.command, Command::Gain(..) | Command::Drain(..))
        && commands.iter_mut().any(|old| old.absorb(&new))
    {
        return;
    }
    if commands.len() >= Debt::LIMIT {
        return log_error_once(world, Debt::TOO_MANY);
    }
    commands.push(new);
}

impl CommandRecord {
    /// Adds a gain or a drain to one like it, so that a debt does not grow with the time.
    fn absorb(&mut self, new: &Self) -> bool {
        match (&mut self.command, &new.command) {
            (Command::Gain(pool, sum), Command::Gain(other, more))
            | (Command::Drain(pool, sum), Command::Drain(other, more))
                if pool == other && self.rule == new.rule =>
            {
                *sum = (&Amount::new(*sum) + &Amount::new(*more)).to_f64();
                if self.other != new.other {
                    self.other = SourceRecord::Nobody;
                }
                true
            }
            _ => false,
        }
    }
}
