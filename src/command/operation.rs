//! A command of the game as plain data, so that one which waits can be saved.

use std::time::Duration;

use bevy::prelude::*;

use super::{Signal, cooldowns, pools, signals, skip::skip, stats};
use crate::{
    actor::{Available, EventTime, Unavailable, announce, log_error_once},
    cooldown::{CooldownOperation, log_cooldown_mistake, release},
    definition::{Adjust, CooldownId, PoolId, StatId, Tag},
    effect::{Applier, Apply, EffectContext, EffectError, EffectSelector},
    pool::{PoolOperation, Transfer, log_pool_mistake},
    step::Use,
    time::TimeMode,
    timeline::edit_effects,
};

#[derive(Clone, Copy)]
pub(crate) enum Operation {
    Apply(Apply),
    /// With who does it.
    Remove(EffectSelector, Option<Entity>),
    Adjust(EffectSelector, Adjust),
    /// With how many of the newest, and who does it.
    Dispel(Tag, usize, Option<Entity>),
    Pool(PoolId, PoolOperation, Transfer),
    Cooldown(CooldownId, CooldownOperation),
    Hold(Use),
    Release(CooldownId),
    Signal(Signal),
    Skip(Duration, TimeMode),
    /// `None` resets it.
    Base(StatId, Option<f64>),
}

impl Operation {
    /// Mistakes are logged, since a command has nobody to return them to.
    #[inline]
    pub(crate) fn run(self, world: &mut World, actor: Entity, available: Available) {
        let definitions = match (available, self) {
            (Ok(definitions), _) => definitions,
            (
                Err(why @ (Unavailable::Runaway | Unavailable::TooManyWaiting)),
                Self::Apply(apply),
            ) => {
                return announce(world, EventTime::NOW, apply.refused(actor, why.into()));
            }
            (Err(_), _) => return,
        };
        match self {
            // A refusal has its own event.
            Self::Apply(apply) => {
                _ = edit_effects(world, actor, |it| {
                    it.apply_with(definitions, Applier::Game, apply)
                });
            }
            Self::Remove(which, by) => edit_logged(world, actor, |it| it.remove(which, by)),
            Self::Adjust(which, how) => edit_logged(world, actor, |it| it.adjust(which, how, None)),
            Self::Dispel(tag, count, by) => {
                edit_logged(world, actor, |it| Ok(it.dispel(tag, count, by)))
            }
            Self::Pool(id, operation, transfer) => {
                if let Err(error) = pools::change(world, actor, id, operation, transfer) {
                    log_pool_mistake(world, actor, error);
                }
            }
            Self::Cooldown(id, operation) => match cooldowns::change(world, actor, id, operation) {
                Err(error) if error.is_mistake() => log_cooldown_mistake(world, actor, error),
                _ => {}
            },
            Self::Hold(held) => {
                if let Err(error) = cooldowns::press(world, actor, held) {
                    log_cooldown_mistake(world, actor, error);
                }
            }
            Self::Release(id) => release(world, actor, id),
            Self::Signal(signal) => {
                if signals::send(world, actor, signal).is_err() {
                    let id = signal.id;
                    log_error_once(
                        world,
                        format_args!("\"{id}\" was not sent: its amount must be finite"),
                    );
                }
            }
            Self::Skip(duration, mode) => _ = skip(world, actor, duration, mode),
            Self::Base(stat, base) => {
                if let Err(error) = stats::set_base(world, actor, stat, base) {
                    stats::log_stat_mistake(world, actor, error);
                }
            }
        }
    }
}

fn edit_logged(
    world: &mut World,
    actor: Entity,
    edit: impl FnOnce(&mut EffectContext) -> Result<usize, EffectError>,
) {
    if let Err(error) = edit_effects(world, actor, edit) {
        log_error_once(world, format_args!("an effect was not changed: {error}"));
    }
}
