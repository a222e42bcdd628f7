//! The commands for all but effects.

use std::time::Duration;

use bevy::prelude::*;

use super::{
    perform::Equip,
    receiver::{Outfit, Receiver, Request},
};
use crate::{
    definition::{CooldownId, LinkId, Modifier, PoolId, StatId},
    engine::{
        Operation,
        cooldown::{CooldownOperation, Quantity, Use},
        pool::{PoolOperation, Transfer},
        rule::Signal,
    },
    error::{CooldownError, LinkError, PoolError, SignalError, SkipError, StatError},
    event::{Purchased, TimeSkipped},
    hit::{Hit, HitError, HitLanded},
    time::TimeMode,
};

/// Changes an actor's stats, pools, cooldowns and links, sends it signals, and skips its time.
/// [`EffectCommandsExt`](crate::effect::EffectCommandsExt) has its effects.
///
/// | On | A method | Its `Outcome<T, E>` |
/// |---|---|---|
/// | [`EntityCommands`] | Waits, in order, until the definitions have loaded and the actor is ready. It does nothing to an actor that is gone. A mistake is logged once | `&mut Self` |
/// | [`EntityWorldMut`] | Is done at once, or refused if the actor is not ready. Observers have run when it returns, unless one has called it | `Result<T, E>` |
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::prelude::*};
/// fn in_a_system(mut commands: Commands, hero: Entity) {
///     commands.entity(hero).gain_pool("gold", 5.0).use_cooldown("dash");
/// }
///
/// fn with_the_world(world: &mut World, hero: Entity) -> Result {
///     let gained = world.entity_mut(hero).gain_pool("gold", 5.0)?;
///     info!("{gained} gold fitted");
///     Ok(())
/// }
/// ```
///
/// For a result within an ordinary system, use [`PoolsMut`](crate::pool::PoolsMut) or
/// [`CooldownsMut`](crate::cooldown::CooldownsMut).
pub trait ActorCommandsExt: Receiver {
    /// Does [`Stats::set_base`](crate::stat::Stats::set_base) once the actor is ready, so a restore cannot undo it.
    fn set_base(&mut self, stat: impl Into<StatId>, base: f64) -> Self::Outcome<'_, (), StatError> {
        self.perform(Request(Operation::Base(stat.into(), Some(base))))
    }

    /// Does [`Stats::reset_base`](crate::stat::Stats::reset_base) in the same way.
    fn reset_base(&mut self, stat: impl Into<StatId>) -> Self::Outcome<'_, (), StatError> {
        self.perform(Request(Operation::Base(stat.into(), None)))
    }

    /// Does [`Stats::add_modifier`](crate::stat::Stats::add_modifier), and logs an error. It does not wait for
    /// the actor to be ready, so gear that is put on at spawn counts for the time away.
    fn add_modifier(&mut self, source: Entity, modifier: Modifier) -> &mut Self {
        self.equip(Outfit(Equip::AddModifier(source, modifier)))
    }

    /// Does [`Stats::remove_modifiers`](crate::stat::Stats::remove_modifiers). It does not wait either.
    fn remove_modifiers(&mut self, source: Entity) -> &mut Self {
        self.equip(Outfit(Equip::RemoveModifiers(source)))
    }

    /// Does [`PoolsMut::gain`](crate::pool::PoolsMut::gain).
    fn gain_pool(
        &mut self,
        id: impl Into<PoolId>,
        amount: impl Into<Transfer>,
    ) -> Self::Outcome<'_, f64, PoolError> {
        self.perform(Request(Operation::Pool(
            id.into(),
            PoolOperation::Gain,
            amount.into(),
        )))
    }

    /// Does [`PoolsMut::drain`](crate::pool::PoolsMut::drain).
    fn drain_pool(
        &mut self,
        id: impl Into<PoolId>,
        amount: impl Into<Transfer>,
    ) -> Self::Outcome<'_, f64, PoolError> {
        self.perform(Request(Operation::Pool(
            id.into(),
            PoolOperation::Drain,
            amount.into(),
        )))
    }

    /// Does [`PoolsMut::set`](crate::pool::PoolsMut::set).
    fn set_pool(
        &mut self,
        id: impl Into<PoolId>,
        value: impl Into<Transfer>,
    ) -> Self::Outcome<'_, f64, PoolError> {
        self.perform(Request(Operation::Pool(
            id.into(),
            PoolOperation::Set,
            value.into(),
        )))
    }

    /// Does [`PoolsMut::spend`](crate::pool::PoolsMut::spend).
    fn spend_pool(
        &mut self,
        id: impl Into<PoolId>,
        amount: impl Into<Transfer>,
    ) -> Self::Outcome<'_, (), PoolError> {
        self.perform(Request(Operation::Pool(
            id.into(),
            PoolOperation::Spend,
            amount.into(),
        )))
    }

    /// Deals the actor a [hit](crate::hit), and gives what came of it.
    fn hit(&mut self, hit: Hit) -> Self::Outcome<'_, HitLanded, HitError> {
        self.perform(Request(Operation::Hit(hit)))
    }

    /// Gives the actor a pool, and [`Pools`](crate::pool::Pools) if it has none. Like gear, it does not wait.
    fn add_pool(&mut self, id: impl Into<PoolId>) -> &mut Self {
        self.equip(Outfit(Equip::Pool(id.into(), true)))
    }

    /// Takes a pool away, unless the actor's kind has it. The pool leaves its levels, and keeps its
    /// value for when it is added again. It does not wait either.
    fn remove_pool(&mut self, id: impl Into<PoolId>) -> &mut Self {
        self.equip(Outfit(Equip::Pool(id.into(), false)))
    }

    /// Does [`CooldownsMut::try_use`](crate::cooldown::CooldownsMut::try_use).
    fn use_cooldown(&mut self, id: impl Into<CooldownId>) -> Self::Outcome<'_, (), CooldownError> {
        self.perform(Request(Operation::Cooldown(
            id.into(),
            CooldownOperation::Use(None),
        )))
    }

    /// Does [`CooldownsMut::try_use_on`](crate::cooldown::CooldownsMut::try_use_on).
    fn use_cooldown_on(
        &mut self,
        id: impl Into<CooldownId>,
        target: Entity,
    ) -> Self::Outcome<'_, (), CooldownError> {
        self.perform(Request(Operation::Cooldown(
            id.into(),
            CooldownOperation::Use(Some(target)),
        )))
    }

    /// Uses a cooldown several times, each at the price that those before it have left. It sends one
    /// [`Purchased`], and sums the other events: after the first use, applications are told in an
    /// [`EffectRepeated`](crate::rule::EffectRepeated). It is refused if none can be had, or an exact quantity cannot.
    ///
    /// ```
    /// # use {bevy::prelude::*, bevy_buffs::prelude::*};
    /// fn expand(mut commands: Commands, account: Entity) {
    ///     commands.entity(account).buy("mine", 10).buy("farm", Quantity::Most);
    /// }
    /// ```
    fn buy(
        &mut self,
        id: impl Into<CooldownId>,
        quantity: impl Into<Quantity>,
    ) -> Self::Outcome<'_, Purchased, CooldownError> {
        self.perform(Request(Operation::Buy(id.into(), quantity.into())))
    }

    /// Does [`CooldownsMut::start`](crate::cooldown::CooldownsMut::start).
    fn start_cooldown(
        &mut self,
        id: impl Into<CooldownId>,
    ) -> Self::Outcome<'_, (), CooldownError> {
        self.perform(Request(Operation::Cooldown(
            id.into(),
            CooldownOperation::Start,
        )))
    }

    /// Does [`CooldownsMut::reset`](crate::cooldown::CooldownsMut::reset).
    fn reset_cooldown(
        &mut self,
        id: impl Into<CooldownId>,
    ) -> Self::Outcome<'_, (), CooldownError> {
        self.perform(Request(Operation::Cooldown(
            id.into(),
            CooldownOperation::Reset,
        )))
    }

    /// Does [`CooldownsMut::shorten`](crate::cooldown::CooldownsMut::shorten).
    fn shorten_cooldown(
        &mut self,
        id: impl Into<CooldownId>,
        by: Duration,
    ) -> Self::Outcome<'_, (), CooldownError> {
        self.perform(Request(Operation::Cooldown(
            id.into(),
            CooldownOperation::Shorten(by),
        )))
    }

    /// Holds a cooldown down, as a player holds a button. From now on it is used at each instant at which
    /// it can be, with its costs and rules, and each use sends [`HeldCooldownUsed`](crate::cooldown::HeldCooldownUsed).
    /// The count is the same at any frame rate. Holding it again changes only the target.
    ///
    /// A hold is not saved, and uses nothing in an absence or in `age`.
    ///
    /// - A held cooldown with no duration and no cost would fire without end. The plugin releases it at the
    ///   [limit](crate::manual::architecture#limits-on-runaway-games) for one instant.
    /// - If its `if` or the formula of a `cost` reads a regenerating pool, the use can be late. The plugin waits until the
    ///   actor could pay the cost that it last computed, or until the end of the frame, and only then checks again.
    fn hold_cooldown(
        &mut self,
        id: impl Into<CooldownId>,
        target: impl Into<Option<Entity>>,
    ) -> Self::Outcome<'_, (), CooldownError> {
        let held = Use {
            id: id.into(),
            target: target.into(),
        };
        self.perform(Request(Operation::Hold(held)))
    }

    /// Ends a hold, if there is one.
    fn release_cooldown(
        &mut self,
        id: impl Into<CooldownId>,
    ) -> Self::Outcome<'_, (), CooldownError> {
        self.perform(Request(Operation::Release(id.into())))
    }

    /// Points one of the actor's [`Links`](crate::link::Links) at another entity, and fires its `Unlinked` and
    /// `Linked` rules. Pointing it where it points already does nothing.
    fn link(&mut self, link: impl Into<LinkId>, end: Entity) -> Self::Outcome<'_, (), LinkError> {
        self.perform(Request(Operation::Link(link.into(), Some(end))))
    }

    /// Clears a link, if it is set, and fires its `Unlinked` rules.
    fn unlink(&mut self, link: impl Into<LinkId>) -> Self::Outcome<'_, (), LinkError> {
        self.perform(Request(Operation::Link(link.into(), None)))
    }

    /// Fires the rules of the actor's acting effects that wait for this signal, oldest effect first.
    fn signal(&mut self, signal: impl Into<Signal>) -> Self::Outcome<'_, (), SignalError> {
        self.perform(Request(Operation::Signal(signal.into())))
    }

    /// Passes time without ticks, wraps or spawns: a rest, fast travel. It sends [`TimeSkipped`], and
    /// ignores [`TimeScale`](crate::actor::TimeScale), offline policies and the cap.
    /// [`SkipTogetherExt`](crate::time::SkipTogetherExt) does it for several actors that act on each other.
    fn age(&mut self, duration: Duration) -> Self::Outcome<'_, TimeSkipped, SkipError> {
        self.perform(Request(Operation::Skip(duration, TimeMode::Aged)))
    }

    /// As [`age`](Self::age), but as if the time were played: a turn.
    fn advance(&mut self, duration: Duration) -> Self::Outcome<'_, TimeSkipped, SkipError> {
        self.perform(Request(Operation::Skip(duration, TimeMode::Advanced)))
    }
}

impl ActorCommandsExt for EntityCommands<'_> {}

impl ActorCommandsExt for EntityWorldMut<'_> {}
