//! What lets one method serve both `EntityCommands` and `EntityWorldMut`.

use bevy::prelude::*;

use super::{perform::Equip, skip::AT_ONCE};
use crate::{
    ecs::reaction::{Gate, Task, defer, deliver, submit},
    engine::{Done, Operation, Refusal},
    error::{
        CooldownError, EffectError, HitError, LinkError, PoolError, SignalError, SkipError,
        StatError,
    },
    event::{HitLanded, Purchased, TimeSkipped},
};

/// Hides the operation from the public signature.
pub struct Request(pub(super) Operation);

/// As [`Request`], for a change that does not wait until the actor is ready.
pub struct Outfit(pub(super) Equip);

/// What an operation has come to, before it has its method's types.
pub struct Reply(pub(super) Result<Done, Refusal>);

/// The `Result` of a method.
pub trait Answer {
    fn of(reply: Reply) -> Self;
}

macro_rules! answers {
    ($($refusal:ident($error:ty) { $($value:ty: $done:pat => $taken:expr),* })*) => {$($(
        impl Answer for Result<$value, $error> {
            #[inline]
            fn of(Reply(reply): Reply) -> Self {
                match reply {
                    Ok($done) => Ok($taken),
                    Err(Refusal::$refusal(error)) => Err(error),
                    Err(Refusal::Unavailable(error)) => Err(error.into()),
                    other => unreachable!("an operation has one type of result, and not {other:?}"),
                }
            }
        }
    )*)*};
}

answers! {
    Effect(EffectError) { Entity: Done::Instance(instance) => instance, usize: Done::Count(count) => count }
    Pool(PoolError) { f64: Done::Amount(amount) => amount, (): Done::Amount(_) => () }
    Hit(HitError) { HitLanded: Done::Hit(landed) => landed }
    Cooldown(CooldownError) { (): Done::Nothing => (), Purchased: Done::Bought(bought) => *bought }
    Stat(StatError) { (): Done::Nothing => () }
    Link(LinkError) { (): Done::Nothing => () }
    Signal(SignalError) { (): Done::Nothing => () }
    Skip(SkipError) { TimeSkipped: Done::Skipped(skipped) => *skipped }
}

/// An actor to give commands to. It cannot be named outside this crate.
pub trait Receiver {
    /// `&mut Self` on [`EntityCommands`], and `Result<T, E>` on [`EntityWorldMut`].
    type Outcome<'a, T, E>
    where
        Self: 'a;

    /// Queues the operation, or else does it at once.
    #[doc(hidden)]
    fn perform<T, E>(&mut self, request: Request) -> Self::Outcome<'_, T, E>
    where
        Result<T, E>: Answer;

    #[doc(hidden)]
    fn equip(&mut self, change: Outfit) -> &mut Self;
}

impl Receiver for EntityCommands<'_> {
    type Outcome<'a, T, E>
        = &'a mut Self
    where
        Self: 'a;

    #[inline]
    fn perform<T, E>(&mut self, Request(operation): Request) -> &mut Self
    where
        Result<T, E>: Answer,
    {
        let actor = self.id();
        defer(self.commands_mut(), move |world| {
            submit(world, actor, Task::Operation(operation))
        });
        self
    }

    fn equip(&mut self, Outfit(change): Outfit) -> &mut Self {
        let actor = self.id();
        defer(self.commands_mut(), move |world| {
            Gate { world, actor }.equip(change)
        });
        self
    }
}

impl Receiver for EntityWorldMut<'_> {
    type Outcome<'a, T, E>
        = Result<T, E>
    where
        Self: 'a;

    fn perform<T, E>(&mut self, Request(operation): Request) -> Result<T, E>
    where
        Result<T, E>: Answer,
    {
        let actor = self.id();
        Answer::of(Reply(self.world_scope(|world| {
            let mut gate = Gate { world, actor };
            gate.check()?;
            let done = gate.perform(operation, AT_ONCE);
            deliver(world);
            done
        })))
    }

    fn equip(&mut self, Outfit(change): Outfit) -> &mut Self {
        let actor = self.id();
        self.world_scope(|world| Gate { world, actor }.equip(change));
        self
    }
}
