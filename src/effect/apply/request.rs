use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    definition::{Definitions, EffectDefinition, EffectId, Lifetime},
    effect::{EffectError, EffectRefused, instance::state::known},
    time::Span,
};

/// One application of an effect. An id or a `&str` converts into a plain one.
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::prelude::*};
/// # fn bite(mut commands: Commands, hero: Entity, spider: Entity) {
/// commands.entity(hero).apply_effect(Apply::new("poison").source(spider).magnitude(1.5));
/// # }
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Apply {
    pub(crate) id: EffectId,
    pub(crate) source: Option<Entity>,
    pub(crate) magnitude: f64,
    pub(crate) duration: Option<Lifetime>,
    pub(crate) stacks: u32,
}

impl Apply {
    /// One stack, at magnitude 1, from no source.
    pub fn new(id: impl Into<EffectId>) -> Self {
        Self {
            id: id.into(),
            source: None,
            magnitude: 1.0,
            duration: None,
            stacks: 1,
        }
    }

    /// Says who applies it.
    pub fn source(mut self, source: impl Into<Option<Entity>>) -> Self {
        self.source = source.into();
        self
    }

    /// Multiplies its ticks and its modifiers' values, except `Override`.
    pub fn magnitude(mut self, magnitude: f64) -> Self {
        self.magnitude = magnitude;
        self
    }

    /// Stands in for the definition's `duration`. Its `scale` and `stacking` still apply.
    pub fn duration(mut self, duration: impl Into<Lifetime>) -> Self {
        self.duration = Some(duration.into());
        self
    }

    /// Gives this many stacks in place of one, up to `max_stacks`.
    pub fn stacks(mut self, stacks: u32) -> Self {
        self.stacks = stacks;
        self
    }

    /// The effect.
    pub fn id(&self) -> EffectId {
        self.id
    }

    /// Who applies it.
    pub fn get_source(&self) -> Option<Entity> {
        self.source
    }

    /// The factor on its ticks and modifiers.
    pub fn get_magnitude(&self) -> f64 {
        self.magnitude
    }

    /// The duration that stands in for the definition's, if one was given.
    pub fn get_duration(&self) -> Option<Lifetime> {
        self.duration
    }

    /// How many stacks it gives.
    pub fn get_stacks(&self) -> u32 {
        self.stacks
    }

    /// Checks what needs no actor, and returns the definition.
    #[inline]
    pub(crate) fn check<'a>(
        &self,
        definitions: &'a Definitions,
    ) -> Result<&'a Arc<EffectDefinition>, EffectError> {
        let Some(definition) = definitions.shared_effect(self.id) else {
            return Err(definitions.unknown_effect(self.id).into());
        };
        EffectError::check_magnitude(self.magnitude)?;
        if self.stacks == 0 {
            return Err(EffectError::ZeroStacks);
        }
        Ok(definition)
    }

    pub(crate) fn refused(self, actor: Entity, error: EffectError) -> EffectRefused {
        EffectRefused {
            entity: actor,
            id: self.id,
            source: known(self.source),
            stacks: self.stacks,
            magnitude: self.magnitude,
            error,
        }
    }

    #[inline]
    pub(crate) fn unscaled_duration(&self, definition: &EffectDefinition) -> Option<Span> {
        self.duration
            .map_or(definition.duration.span(), Lifetime::span)
    }
}

impl<I: Into<EffectId>> From<I> for Apply {
    fn from(id: I) -> Self {
        Self::new(id)
    }
}
