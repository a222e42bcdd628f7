use bevy::prelude::*;

use super::Operation;
use crate::{
    actor::{operate, sealed::Sealed},
    definition::{Adjust, Tag},
    effect::{Applier, Apply, EffectContext, EffectError, EffectSelector},
    timeline::edit_effects,
};

/// Operations on an actor's effects, as commands.
///
/// They wait, in order, until the definitions have loaded and the actor is ready. One for an actor
/// that has been despawned does nothing. Mistakes such as a misspelt id are logged once.
pub trait EffectCommandsExt: Sealed {
    /// Applies an effect. [`EffectApplied`](crate::EffectApplied) or
    /// [`EffectRefused`](crate::EffectRefused) tells the outcome.
    fn apply_effect(&mut self, apply: impl Into<Apply>) -> &mut Self;

    /// Ends every instance of an id, or one instance. No follow-up starts.
    fn remove_effect(&mut self, which: impl Into<EffectSelector>) -> &mut Self;

    /// Changes the time or the stacks of every instance of an id, or of one instance.
    fn adjust_effect(&mut self, which: impl Into<EffectSelector>, adjust: Adjust) -> &mut Self;

    /// Ends the `count` newest effects that have this tag, suppressed ones included.
    fn dispel_newest(&mut self, tag: impl Into<Tag>, count: usize) -> &mut Self;

    /// As [`remove_effect`](Self::remove_effect), and [`EffectEnded`](crate::EffectEnded) says who did it.
    fn remove_effect_by(&mut self, which: impl Into<EffectSelector>, by: Entity) -> &mut Self;

    /// As [`dispel_newest`](Self::dispel_newest), and [`EffectEnded`](crate::EffectEnded) says who did it.
    fn dispel_newest_by(&mut self, tag: impl Into<Tag>, count: usize, by: Entity) -> &mut Self;

    /// Ends every effect that has this tag.
    fn dispel(&mut self, tag: impl Into<Tag>) -> &mut Self {
        self.dispel_newest(tag, usize::MAX)
    }
}

impl EffectCommandsExt for EntityCommands<'_> {
    fn apply_effect(&mut self, apply: impl Into<Apply>) -> &mut Self {
        Operation::Apply(apply.into()).submit(self)
    }

    fn remove_effect(&mut self, which: impl Into<EffectSelector>) -> &mut Self {
        Operation::Remove(which.into(), None).submit(self)
    }

    fn adjust_effect(&mut self, which: impl Into<EffectSelector>, adjust: Adjust) -> &mut Self {
        Operation::Adjust(which.into(), adjust).submit(self)
    }

    fn remove_effect_by(&mut self, which: impl Into<EffectSelector>, by: Entity) -> &mut Self {
        Operation::Remove(which.into(), Some(by)).submit(self)
    }

    fn dispel_newest_by(&mut self, tag: impl Into<Tag>, count: usize, by: Entity) -> &mut Self {
        Operation::Dispel(tag.into(), count, Some(by)).submit(self)
    }

    fn dispel_newest(&mut self, tag: impl Into<Tag>, count: usize) -> &mut Self {
        Operation::Dispel(tag.into(), count, None).submit(self)
    }
}

/// The operations of [`EffectCommandsExt`], done at once and with their results.
///
/// Observers have run by the time one returns, unless it is called from inside another's.
pub trait EffectWorldExt: Sealed {
    /// Applies an effect, and returns the entity of its instance.
    ///
    /// # Errors
    ///
    /// With what refused it.
    fn apply_effect(&mut self, apply: impl Into<Apply>) -> Result<Entity, EffectError>;

    /// Ends every instance of an id, or one instance, and returns how many there were.
    ///
    /// # Errors
    ///
    /// If the id is not defined, or the actor is unavailable.
    fn remove_effect(&mut self, which: impl Into<EffectSelector>) -> Result<usize, EffectError>;

    /// Changes the time or the stacks of instances, and returns how many there were.
    ///
    /// # Errors
    ///
    /// If the id is not defined, or the actor is unavailable.
    fn adjust_effect(
        &mut self,
        which: impl Into<EffectSelector>,
        adjust: Adjust,
    ) -> Result<usize, EffectError>;

    /// Ends the `count` newest effects that have this tag, and returns how many there were.
    ///
    /// # Errors
    ///
    /// If the actor is unavailable.
    fn dispel_newest(&mut self, tag: impl Into<Tag>, count: usize) -> Result<usize, EffectError>;

    /// As [`remove_effect`](Self::remove_effect), and [`EffectEnded`](crate::EffectEnded) says who did it.
    ///
    /// # Errors
    ///
    /// As for that.
    fn remove_effect_by(
        &mut self,
        which: impl Into<EffectSelector>,
        by: Entity,
    ) -> Result<usize, EffectError>;

    /// As [`dispel_newest`](Self::dispel_newest), and [`EffectEnded`](crate::EffectEnded) says who did it.
    ///
    /// # Errors
    ///
    /// As for that.
    fn dispel_newest_by(
        &mut self,
        tag: impl Into<Tag>,
        count: usize,
        by: Entity,
    ) -> Result<usize, EffectError>;

    /// Ends every effect that has this tag, and returns how many there were.
    ///
    /// # Errors
    ///
    /// If the actor is unavailable.
    fn dispel(&mut self, tag: impl Into<Tag>) -> Result<usize, EffectError> {
        self.dispel_newest(tag, usize::MAX)
    }
}

impl EffectWorldExt for EntityWorldMut<'_> {
    fn apply_effect(&mut self, apply: impl Into<Apply>) -> Result<Entity, EffectError> {
        at_once(self, |context| context.apply(Applier::Game, apply.into()))
    }

    fn remove_effect(&mut self, which: impl Into<EffectSelector>) -> Result<usize, EffectError> {
        at_once(self, |context| context.remove(which.into(), None))
    }

    fn adjust_effect(
        &mut self,
        which: impl Into<EffectSelector>,
        adjust: Adjust,
    ) -> Result<usize, EffectError> {
        at_once(self, |context| context.adjust(which.into(), adjust, None))
    }

    fn remove_effect_by(
        &mut self,
        which: impl Into<EffectSelector>,
        by: Entity,
    ) -> Result<usize, EffectError> {
        at_once(self, |context| context.remove(which.into(), Some(by)))
    }

    fn dispel_newest_by(
        &mut self,
        tag: impl Into<Tag>,
        count: usize,
        by: Entity,
    ) -> Result<usize, EffectError> {
        at_once(self, |context| {
            Ok(context.dispel(tag.into(), count, Some(by)))
        })
    }

    fn dispel_newest(&mut self, tag: impl Into<Tag>, count: usize) -> Result<usize, EffectError> {
        at_once(self, |context| Ok(context.dispel(tag.into(), count, None)))
    }
}

fn at_once<T>(
    actor: &mut EntityWorldMut,
    operation: impl FnOnce(&mut EffectContext) -> Result<T, EffectError>,
) -> Result<T, EffectError> {
    operate(actor, |world, actor| edit_effects(world, actor, operation))
}
