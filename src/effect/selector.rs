//! Choosing among an actor's instances.

use bevy::prelude::*;

use super::{
    Effect, EffectContext, EffectError, EffectOf,
    context::Instances,
    instance::{relationship::instances, state::Status},
};
use crate::definition::{Definitions, EffectFilter, EffectId};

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

    pub(super) fn id(self) -> Option<EffectId> {
        match self {
            Self::Id(id) | Self::FromSource { id, .. } => Some(id),
            Self::Instance(_) => None,
        }
    }

    pub(super) fn matches(self, instance: Entity, effect: &Effect) -> bool {
        match self {
            Self::Id(id) => effect.id() == id,
            Self::Instance(wanted) => instance == wanted,
            Self::FromSource { id, source } => effect.id() == id && effect.source() == Some(source),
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

impl EffectContext<'_> {
    /// Rules do not see frozen instances, and nothing else runs while there are any.
    pub(super) fn select(&self, selector: EffectSelector) -> Result<Instances, EffectError> {
        match selector {
            EffectSelector::Instance(instance) => {
                let actor = self.step.actor;
                let own = match self.state(instance).map(|state| state.status) {
                    Some(Status::Unbound) | None => {
                        instances(self.world, actor).contains(&instance)
                    }
                    Some(status) => {
                        status != Status::Ended
                            && self.world.get(instance) == Some(&EffectOf(actor))
                    }
                };
                Ok(own.then_some(instance).into_iter().collect())
            }
            EffectSelector::Id(id) | EffectSelector::FromSource { id, .. } => {
                let definitions = self.world.resource::<Definitions>();
                let definition = definitions.effect(id);
                let filter = definition.map_or(EffectFilter::ANY, EffectFilter::same_id);
                let wanted = |(instance, effect): (Entity, &Effect)| {
                    (selector.matches(instance, effect) && effect.state.status != Status::Frozen)
                        .then_some(instance)
                };
                let found: Instances = match selector {
                    EffectSelector::FromSource { source, .. } => self
                        .effects_from(source, filter)
                        .filter_map(wanted)
                        .collect(),
                    _ => self.effects(filter).filter_map(wanted).collect(),
                };
                if found.is_empty() && definition.is_none() {
                    return Err(definitions.unknown_effect(id).into());
                }
                Ok(found)
            }
        }
    }
}
