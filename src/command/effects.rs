use bevy::prelude::*;

use super::{
    Operation,
    receiver::{Queued, Receiver},
};
use crate::{
    definition::{Adjust, Tag},
    effect::{Applier, Apply, EffectContext, EffectError, EffectSelector},
    timeline::edit_effects,
};

/// Applies, changes and ends an actor's effects.
///
/// Each method works in two ways, as those of [`ActorCommandsExt`](crate::actor::ActorCommandsExt) do: as a
/// command that waits for the actor, or at once and with a `Result`. A count says how many instances
/// there were.
pub trait EffectCommandsExt: Receiver {
    /// Applies an effect, and gives the entity of its instance. [`EffectApplied`](crate::effect::EffectApplied)
    /// or [`EffectRefused`](crate::effect::EffectRefused) tells the outcome too.
    fn apply_effect(&mut self, apply: impl Into<Apply>) -> Self::Outcome<'_, Entity, EffectError> {
        let apply = apply.into();
        edit(self, Operation::Apply(apply), |it| {
            it.apply(Applier::Game, apply)
        })
    }

    /// Ends every instance of an id, or one instance. No follow-up starts.
    fn remove_effect(
        &mut self,
        which: impl Into<EffectSelector>,
    ) -> Self::Outcome<'_, usize, EffectError> {
        self.remove_effect_by(which, None)
    }

    /// As [`remove_effect`](Self::remove_effect), and [`EffectEnded`](crate::effect::EffectEnded) says who did it.
    fn remove_effect_by(
        &mut self,
        which: impl Into<EffectSelector>,
        by: impl Into<Option<Entity>>,
    ) -> Self::Outcome<'_, usize, EffectError> {
        let (which, by) = (which.into(), by.into());
        edit(self, Operation::Remove(which, by), |it| {
            it.remove(which, by)
        })
    }

    /// Changes the time or the stacks of every instance of an id, or of one instance.
    fn adjust_effect(
        &mut self,
        which: impl Into<EffectSelector>,
        adjust: Adjust,
    ) -> Self::Outcome<'_, usize, EffectError> {
        let which = which.into();
        edit(self, Operation::Adjust(which, adjust), |it| {
            it.adjust(which, adjust, None)
        })
    }

    /// Ends every effect that has this tag, suppressed ones included.
    fn dispel(&mut self, tag: impl Into<Tag>) -> Self::Outcome<'_, usize, EffectError> {
        self.dispel_newest(tag, usize::MAX)
    }

    /// Ends the `count` newest of those.
    fn dispel_newest(
        &mut self,
        tag: impl Into<Tag>,
        count: usize,
    ) -> Self::Outcome<'_, usize, EffectError> {
        self.dispel_newest_by(tag, count, None)
    }

    /// As [`dispel_newest`](Self::dispel_newest), and [`EffectEnded`](crate::effect::EffectEnded) says who did it.
    fn dispel_newest_by(
        &mut self,
        tag: impl Into<Tag>,
        count: usize,
        by: impl Into<Option<Entity>>,
    ) -> Self::Outcome<'_, usize, EffectError> {
        let (tag, by) = (tag.into(), by.into());
        edit(self, Operation::Dispel(tag, count, by), |it| {
            Ok(it.dispel(tag, count, by))
        })
    }
}

impl EffectCommandsExt for EntityCommands<'_> {}
impl EffectCommandsExt for EntityWorldMut<'_> {}

#[inline]
fn edit<A: Receiver + ?Sized, T>(
    actor: &mut A,
    queued: Operation,
    at_once: impl FnOnce(&mut EffectContext) -> Result<T, EffectError>,
) -> A::Outcome<'_, T, EffectError> {
    actor.perform(Queued(queued), |world, actor| {
        edit_effects(world, actor, at_once)
    })
}
