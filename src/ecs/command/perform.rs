//! Doing one of the game's operations to an actor that is available.

use bevy::{ecs::system::SystemState, prelude::*};
use smallvec::SmallVec;

use super::{Economy, skip::skip};
use crate::{
    definition::{Definitions, Modifier, PoolId},
    ecs::{
        Patience, bind_pools, interrupt, is_alive, is_disabled, log_error_once, log_warning_once,
        reaction::{Gate, ReactionQueue, after_work, defer, post},
        walk, watch_source, with_engine,
    },
    engine::{
        Actors, Author, Done, Inputs, Operation, Refusal,
        cooldown::{Holds, LeftToDo, Quantity},
        pool::Pools,
        rule::Signal,
        stat::{CapturedStats, Stats},
    },
    error::{CooldownError, HitError, LinkError, PoolError, SkipError, StatError, Unavailable},
};

impl Gate<'_> {
    /// `patience` is for a skip.
    #[inline]
    pub(crate) fn perform(
        &mut self,
        operation: Operation,
        patience: Patience,
    ) -> Result<Done, Refusal> {
        let Operation::Skip(duration, mode) = operation else {
            return self.perform_as(operation, Author::default());
        };
        if is_disabled(self.world, self.actor) {
            return Err(SkipError::Disabled.into());
        }
        let skipped = skip(self.world, vec![self.actor], duration, mode, patience)?.pop();
        Ok(Done::Skipped(skipped.ok_or(Unavailable::Despawned)?.into()))
    }

    #[inline]
    pub(crate) fn perform_as(
        &mut self,
        operation: Operation,
        mut author: Author,
    ) -> Result<Done, Refusal> {
        let actor = self.actor;
        let done = with_engine(self.world, |bridge| {
            match operation {
                Operation::Buy(id, Quantity::Exactly(count @ 2..)) => {
                    bridge.walk(actor, |_| ());
                    let mut economy = SystemState::<Economy>::new(bridge.world);
                    let quote = economy.get(bridge.world).ok()?.price_of(actor, id, count);
                    if let Some(refusal) = quote.map_or_else(Some, |quote| quote.refusal) {
                        return Some(Err(refusal.into()));
                    }
                }
                Operation::Hold(_) => {
                    _ = bridge
                        .world
                        .entity_mut(actor)
                        .insert_if_new(Holds::default())
                }
                Operation::Link(_, Some(_)) => {
                    _ = bridge
                        .world
                        .entity_mut(actor)
                        .insert_if_new(Stats::default())
                }
                Operation::Signal(Signal { id, .. })
                    if let Some(meant) = bridge.definitions().signal_meant_by(id) =>
                {
                    log_warning_once(
                        bridge.world,
                        format_args!(
                            "no rule waits for the signal \"{id}\"; the nearest is \"{meant}\""
                        ),
                    )
                }
                _ => {}
            }
            if let Some((source, wanted)) = operation
                .captures(bridge.definitions())
                .filter(|_| author.captured.is_empty())
            {
                author.captured = CapturedStats::of(stats_and_links(bridge.world, source), wanted);
            }
            bridge.walk(actor, |walk| walk.perform(operation, &author))
        });
        done.unwrap_or(Err(Unavailable::Despawned.into()))
    }

    /// Follows what a system param has done directly, and so could not be refused.
    pub(crate) fn follow_direct(&mut self, mut left: Option<LeftToDo>) {
        if !self.passes_loop_guard() {
            left.take_if(|left| matches!(left, LeftToDo::Used(..)));
        }
        let actor = self.actor;
        after_work(self.world, move |world| {
            // What `Hits` has done before must be told first.
            let is_next = left.is_none() && world.resource::<ReactionQueue>().unwritten().is_none();
            let pools = world
                .get_mut::<Pools>(actor)
                .filter(|pools| is_next && !pools.0.is_due());
            // With no rule to fire and no level reached, all that is left is to tell the game.
            if let Some(mut pools) = pools {
                let mut events = SmallVec::<[_; 2]>::new();
                pools
                    .bypass_change_detection()
                    .report_unwalked(actor, &mut events);
                post(world, &events);
            } else {
                walk(world, actor, |walk| walk.follow_direct(left));
            }
        });
    }

    /// Changes what an actor wears or which pools it has, and logs an error.
    pub(super) fn equip(&mut self, change: Equip) {
        if let Equip::Pool(..) = change {
            interrupt(self.world, self.actor);
        }
        let Ok(mut actor) = self.world.get_entity_mut(self.actor) else {
            return;
        };
        let mut has_work = false;
        match change {
            Equip::AddModifier(source, modifier) => {
                let is_worn = is_alive(actor.world(), source);
                let added =
                    actor
                        .get_mut::<Stats>()
                        .ok_or(StatError::NoStats)
                        .and_then(|mut stats| {
                            // Its source is checked here, and those of the rest need not be again.
                            let had_new_gear = stats.new_gear;
                            stats.add_modifier(source, modifier)?;
                            stats.new_gear = had_new_gear;
                            if !is_worn {
                                stats.remove_modifiers(source);
                            }
                            Ok(())
                        });
                match added {
                    Ok(()) => watch_source(self.world, source, self.actor),
                    Err(error) => {
                        log_error_once(self.world, format_args!("a stat was not changed: {error}"))
                    }
                }
            }
            Equip::RemoveModifiers(source) => {
                _ = actor
                    .get_mut::<Stats>()
                    .map(|mut stats| stats.remove_modifiers(source))
            }
            Equip::Pool(id, is_own) => {
                if is_own {
                    actor.insert_if_new(Pools::default());
                }
                has_work = actor
                    .get_mut::<Pools>()
                    .map(|mut pools| pools.set_own(id, is_own))
                    .is_some();
                bind_pools(&mut actor);
            }
        }
        // So that the next system reads the new `max` of a pool.
        let actor = self.actor;
        if has_work {
            self.follow_direct(None);
        } else if self
            .world
            .get(actor)
            .is_some_and(Stats::has_changes_to_follow)
        {
            after_work(self.world, move |world| _ = walk(world, actor, |_| {}));
        }
    }
}

/// A change that does not wait until the actor is ready.
pub(super) enum Equip {
    AddModifier(Entity, Modifier),
    RemoveModifiers(Entity),
    /// With whether the actor is to have it.
    Pool(PoolId, bool),
}

/// Whether a refusal points to a fault in the game, and not to a rule that the designer wrote.
pub(super) fn is_mistake(refusal: Refusal) -> bool {
    match refusal {
        Refusal::Pool(PoolError::Insufficient { .. } | PoolError::LacksPool(_))
        | Refusal::Link(LinkError::EndGone(_))
        | Refusal::Skip(_) => false,
        Refusal::Pool(error) => error != Unavailable::NotReady.into(),
        Refusal::Hit(error) => error != Unavailable::NotReady.into(),
        Refusal::Cooldown(error) => error.is_mistake(),
        _ => true,
    }
}

/// A command has nobody to return a mistake to, and the usual `try_use(..).is_ok()` hides one.
pub(crate) fn log_refusal(world: &World, actor: Entity, operation: Operation, refusal: Refusal) {
    if !world.contains_resource::<Definitions>() {
        return log_error_once(world, Unavailable::NoPlugin);
    }
    // Without a number, which could differ each time.
    match (refusal, operation) {
        _ if !is_mistake(refusal) || !is_alive(world, actor) => {
            debug!("{actor}: a command is refused: {refusal}")
        }
        (Refusal::Cooldown(CooldownError::Unavailable(Unavailable::NotReady)), _) => {}
        (Refusal::Pool(PoolError::InvalidAmount(_)), _) => log_error_once(
            world,
            "a pool was not changed: an amount must be finite and not negative",
        ),
        (_, Operation::Signal(Signal { id, .. })) => log_error_once(
            world,
            format_args!("\"{id}\" was not sent: its amount must be finite"),
        ),
        (Refusal::Hit(HitError::InvalidAmount(_)), _) => log_error_once(
            world,
            "a hit was not dealt: its amount must be finite and not negative",
        ),
        (Refusal::Hit(why), _) => log_error_once(world, format_args!("a hit was not dealt: {why}")),
        (Refusal::Pool(why), _) => {
            log_error_once(world, format_args!("a pool was not changed: {why}"))
        }
        (Refusal::Cooldown(why), _) => log_error_once(
            world,
            format_args!("a cooldown was not used or changed: {why}"),
        ),
        (Refusal::Link(why), _) => {
            log_error_once(world, format_args!("a link was not changed: {why}"))
        }
        (Refusal::Stat(why), _) => {
            log_error_once(world, format_args!("a stat was not changed: {why}"))
        }
        (why, _) => log_error_once(world, format_args!("an effect was not changed: {why}")),
    }
}

/// For a system param: queues what is left of an operation that it has done directly.
#[inline]
pub(super) fn queue_rest(
    commands: &mut Commands,
    (actor, operation): (Entity, Operation),
    rest: Result<Option<LeftToDo>, Refusal>,
) {
    match rest {
        Ok(left) => defer(commands, move |world| {
            Gate { world, actor }.follow_direct(left)
        }),
        Err(refusal) if is_mistake(refusal) => defer(commands, move |world| {
            log_refusal(world, actor, operation, refusal)
        }),
        Err(_) => {}
    }
}

fn stats_and_links(world: &World, id: Entity) -> Inputs<'_> {
    Inputs {
        id,
        links: world.get(id),
        actors: Some(world),
        ..Inputs::of_stats(world.get(id))
    }
}

impl Actors for World {
    fn inputs_of(&self, actor: Entity) -> Option<Inputs<'_>> {
        Some(stats_and_links(self, actor))
    }
}
