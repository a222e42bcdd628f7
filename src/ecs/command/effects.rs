//! The commands for effects.

use bevy::prelude::*;

use super::receiver::{Receiver, Request};
use crate::{
    definition::{Adjust, Tag},
    engine::{
        Operation,
        effect::{Apply, EffectSelector},
    },
    error::EffectError,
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
        self.perform(Request(Operation::Apply(apply.into())))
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
        self.perform(Request(Operation::Remove(which.into(), by.into())))
    }

    /// Changes the time or the stacks of every instance of an id, or of one instance.
    fn adjust_effect(
        &mut self,
        which: impl Into<EffectSelector>,
        adjust: Adjust,
    ) -> Self::Outcome<'_, usize, EffectError> {
        self.perform(Request(Operation::Adjust(which.into(), adjust, None)))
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
        self.perform(Request(Operation::Dispel(tag.into(), count, by.into())))
    }
}

impl EffectCommandsExt for EntityCommands<'_> {}

impl EffectCommandsExt for EntityWorldMut<'_> {}
