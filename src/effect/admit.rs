//! What an application meets: what refuses it, what it ends, and what it stacks on.

use std::{ptr, sync::Arc};

use bevy::prelude::*;

use super::{
    Apply, Bearer, Effect, EffectError, EffectRefused, Effects, EndReason,
    stack::Restack,
    state::{LOST, Standing, known},
};
use crate::{
    actor::{Turn, announce, is_alive, link_source, warn_once},
    definition::{Clue, Definitions, EffectDefinition, Stacking},
};

/// How many effects one actor may have.
#[derive(Resource, Clone, Copy)]
pub(crate) struct EffectLimit(pub(crate) usize);

impl Default for EffectLimit {
    fn default() -> Self {
        Self(16_384)
    }
}

/// Where an application that nothing refuses ends up.
enum Landing {
    On(Entity, Restack),
    /// With the actor's highest serial, if it has a list yet.
    New(Arc<EffectDefinition>, Option<u64>),
}

impl Bearer<'_> {
    /// Applies an effect, announces the outcome, and returns the instance.
    pub(super) fn apply(&mut self, apply: Apply) -> Result<Entity, EffectError> {
        self.try_apply(apply).inspect_err(|&error| {
            if error.is_mistake() {
                warn_once(self.world, format_args!("an effect was refused: {error}"));
            }
            let refused = EffectRefused {
                entity: self.actor,
                id: apply.id,
                source: known(apply.source),
                stacks: apply.stacks,
                magnitude: apply.magnitude,
                error,
            };
            announce(self.world, self.moment(Turn::After), [refused]);
        })
    }

    fn try_apply(&mut self, mut apply: Apply) -> Result<Entity, EffectError> {
        let definition = self.admit(&mut apply)?;
        let list = self.world.get::<Effects>(self.actor);
        let mut leaving = Vec::new();
        let mut target = None;
        if let Some(list) = list {
            if definition.is_separate() {
                leaving = self.displaced(list, definition, &apply);
            } else {
                let mut suspects = list.0.suspects(Clue::twin_of(definition));
                target = suspects.find(|&other| self.twin(other, definition, &apply).is_some());
            }
        }
        if target.is_some() && definition.stacking() == Stacking::Ignore {
            return Err(EffectError::AlreadyActive);
        }
        if !definition.removes.is_empty() {
            self.add_removed(&mut leaving, definition, target);
        }
        if target.is_none() {
            let EffectLimit(limit) = *self.world.resource();
            if list.map_or(0, |list| list.len()) - leaving.len() >= limit {
                return Err(EffectError::TooMany { limit });
            }
        }
        let landing = match target {
            Some(instance) => Landing::On(instance, Restack::new(definition, &apply)),
            None => Landing::New(definition.clone(), list.map(|list| list.0.newest)),
        };

        // Nothing can refuse it from here on.
        for (instance, reason) in leaving {
            self.end(instance, reason);
        }
        if let Some(source) = apply.source {
            link_source(self.world, source, self.actor);
        }
        Ok(match landing {
            Landing::On(instance, restack) => self.restack(instance, restack, &apply),
            Landing::New(definition, newest) => {
                let newest = newest.unwrap_or_else(|| self.begin_list());
                self.start(definition, &apply, newest)
            }
        })
    }

    /// Checks the application by itself, and against what blocks it.
    #[inline]
    fn admit(&self, apply: &mut Apply) -> Result<&Arc<EffectDefinition>, EffectError> {
        let definitions = self.world.resource::<Definitions>();
        let Some(definition) = definitions.shared_effect(apply.id) else {
            return Err(definitions.unknown_effect(apply.id).into());
        };
        EffectError::check_magnitude(apply.magnitude)?;
        if apply.stacks == 0 {
            return Err(EffectError::ZeroStacks);
        }
        if apply
            .source
            .is_some_and(|source| !is_alive(self.world, source))
        {
            if definition.ends_with_source {
                return Err(EffectError::SourceGone);
            }
            apply.source = Some(LOST);
        }
        if definition.blockable {
            for other in self
                .effects(Clue::BLOCKS)
                .filter_map(|(_, other)| other.state.acting())
            {
                if let Some(&tag) = other.blocks.iter().find(|t| definition.tags.contains(t)) {
                    let by = other.id();
                    return Err(EffectError::Blocked { by, tag });
                }
            }
        }
        Ok(definition)
    }

    /// The instance on an entity, if an application counts it as the same effect.
    #[inline]
    fn twin(
        &self,
        instance: Entity,
        definition: &EffectDefinition,
        apply: &Apply,
    ) -> Option<&Effect> {
        self.world.get::<Effect>(instance).filter(|other| {
            let same_definition = other
                .definition()
                .is_some_and(|own| ptr::eq(own, definition));
            (same_definition || other.id() == apply.id)
                && (!definition.per_source || other.state.source == apply.source)
        })
    }

    /// The `Separate` instances that must give way to a new one: those with least time left.
    fn displaced(
        &self,
        list: &Effects,
        definition: &EffectDefinition,
        apply: &Apply,
    ) -> Vec<(Entity, EndReason)> {
        let room = definition.max_stacks() as usize - 1;
        if list.len() <= room {
            return Vec::new();
        }
        let suspects = list.0.suspects(Clue::twin_of(definition));
        let twin = |other| Some((other, self.twin(other, definition, apply)?));
        let mut twins = Vec::from_iter(suspects.filter_map(twin));
        twins.sort_by_key(|(_, twin)| {
            let passed = twin.behind() - self.before_end;
            let left = twin.state.remaining.map(|left| left - passed);
            (left.is_none(), left)
        });
        twins.truncate(twins.len().saturating_sub(room));
        twins
            .iter()
            .map(|&(twin, _)| (twin, EndReason::Displaced))
            .collect()
    }

    /// An effect that removes one of its own tags spares the instance that it stacks on.
    fn add_removed(
        &self,
        leaving: &mut Vec<(Entity, EndReason)>,
        definition: &EffectDefinition,
        target: Option<Entity>,
    ) {
        let removed = self.find(Clue::any_tag(&definition.removes), |other| {
            other.standing != Standing::Aside
                && definition.removes.iter().any(|&tag| other.has_tag(tag))
        });
        leaving.retain(|(displaced, _)| !removed.contains(displaced));
        let removed = removed
            .into_iter()
            .filter(|&instance| Some(instance) != target);
        leaving.extend(removed.map(|instance| (instance, EndReason::Dispelled)));
    }
}
