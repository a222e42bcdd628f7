//! Which effect an operation is for.

use std::sync::Arc;

use bevy::ecs::entity::Entity;

use super::instance::{Instance, known};
use crate::definition::{Definitions, EffectDefinition, EffectId, Lifetime};
use crate::error::EffectError;
use crate::event::EffectRefused;
use crate::time::Span;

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
#[non_exhaustive]
pub struct Apply {
    /// The effect.
    pub id: EffectId,
    /// Who applies it.
    pub source: Option<Entity>,
    /// The other entity of its own rules.
    pub target: Option<Entity>,
    /// The factor on its ticks and modifiers.
    pub magnitude: f64,
    /// The duration that stands in for the definition's.
    pub duration: Option<Lifetime>,
    /// How many stacks it gives.
    pub stacks: u32,
}

impl Apply {
    /// One stack, at magnitude 1, from no source.
    pub fn new(id: impl Into<EffectId>) -> Self {
        Self {
            id: id.into(),
            source: None,
            target: None,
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

    /// Says whom `ToOther` reaches in its `Applied`, `Ticked`, `Expired` and `Ended` rules, as for a cast.
    pub fn target(mut self, target: impl Into<Option<Entity>>) -> Self {
        self.target = target.into();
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

/// Which of an actor's effects an operation is for. An id, a `&str` or an entity converts into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EffectSelector {
    /// Every instance of this effect.
    Id(EffectId),
    /// The one instance on this entity.
    Instance(Entity),
    /// Every instance of an effect that this entity applied last. See [`from_source`](Self::from_source).
    #[non_exhaustive]
    FromSource {
        /// The effect.
        id: EffectId,
        /// The source.
        source: Entity,
    },
}

impl EffectSelector {
    /// Selects the instances of an effect that have this source.
    pub fn from_source(id: impl Into<EffectId>, source: Entity) -> Self {
        let id = id.into();
        Self::FromSource { id, source }
    }

    pub(crate) fn id(self) -> Option<EffectId> {
        match self {
            Self::Id(id) | Self::FromSource { id, .. } => Some(id),
            Self::Instance(_) => None,
        }
    }

    pub(crate) fn matches(self, entity: Entity, instance: &Instance) -> bool {
        match self {
            Self::Id(id) => instance.id() == id,
            Self::Instance(wanted) => entity == wanted,
            Self::FromSource { id, source } => {
                instance.id() == id && known(instance.source) == Some(source)
            }
        }
    }
}

impl<I: Into<EffectId>> From<I> for EffectSelector {
    fn from(id: I) -> Self {
        Self::Id(id.into())
    }
}

impl From<Entity> for EffectSelector {
    fn from(instance: Entity) -> Self {
        Self::Instance(instance)
    }
}
