//! Decides what an application does, and then does it.
//!
//! 1. Check the request, its source and immunity, and read `if` and `magnitude`.
//! 2. Find the instance that it stacks on, or the `Separate` instances that it displaces.
//! 3. Find the instances that it `removes`, and check the actor's limit.
//! 4. End those, and then stack or start an instance.
//!
//! Steps 1 to 3 only read the world, so a refusal changes nothing.

use std::{ptr, sync::Arc};

use bevy::prelude::*;

use super::stack::is_scaled_to_zero;
use crate::{
    actor::{Phase, announce, is_alive, log_error_once, watch_source},
    definition::{Definitions, EffectDefinition, EffectFilter, Stacking},
    effect::{
        Apply, Effect, EffectContext, EffectError, EffectLimit, Effects, EndReason, LOST_SOURCE,
        NewInstances,
        instance::state::{Status, known},
    },
    stat::{CapturedStats, Stats},
    time::Span,
};

/// Who applies an effect.
#[derive(Clone, Copy)]
pub(crate) enum Applier<'a> {
    Game,
    /// A follow-up or a rule. What was captured stands in for the stats that the source has now.
    Captured(&'a CapturedStats),
    /// A level of a pool, which nothing `blocks`.
    Level,
}

/// An application that has been accepted.
pub(crate) struct Accepted<'a> {
    pub(crate) definition: &'a Arc<EffectDefinition>,
    /// With the magnitude that the definition has made of it.
    pub(crate) apply: &'a Apply,
    pub(crate) captured: CapturedStats,
}

impl EffectContext<'_> {
    /// Applies an effect, announces the outcome, and returns the instance.
    pub(crate) fn apply(&mut self, applier: Applier, apply: Apply) -> Result<Entity, EffectError> {
        let definitions = self.world.resource::<Definitions>().share();
        self.apply_with(&definitions, applier, apply)
    }

    /// As [`apply`](Self::apply), for a caller that has the definitions at hand.
    #[inline]
    pub(crate) fn apply_with(
        &mut self,
        definitions: &Definitions,
        applier: Applier,
        apply: Apply,
    ) -> Result<Entity, EffectError> {
        let result = self.try_apply(definitions, applier, &apply);
        if let Err(error) = &result {
            self.refuse(apply, *error);
        }
        result
    }

    #[cold]
    fn refuse(&mut self, apply: Apply, error: EffectError) {
        let (actor, id) = (self.step.actor, apply.id);
        debug!("{actor}: \"{id}\" was refused: {error}");
        match error {
            // Without the value, which could differ each time. The event has it.
            EffectError::InvalidMagnitude(_) => {
                let fix = "its magnitude must be finite and not negative";
                log_error_once(self.world, format_args!("\"{id}\" was refused: {fix}"));
            }
            _ if error.is_mistake() => {
                log_error_once(self.world, format_args!("an effect was refused: {error}"));
            }
            _ => {}
        }
        let now = self.step.event_time(Phase::Consequences);
        announce(self.world, now, apply.refused(actor, error));
    }

    #[inline(always)]
    fn try_apply(
        &mut self,
        definitions: &Definitions,
        applier: Applier,
        given: &Apply,
    ) -> Result<Entity, EffectError> {
        let definition = given.check(definitions)?;
        let mut apply = *given;
        self.check_applied_source(definition, &mut apply)?;
        if !matches!(applier, Applier::Level) {
            self.check_immunity(definition)?;
        }
        let captured = if definition.derived.has_formulas {
            self.read_application(definition, &mut apply, applier)?
        } else {
            CapturedStats::default()
        };
        let list = self.world.get::<Effects>(self.step.actor);
        let mut to_end = Vec::new();
        let mut target = None;
        if let Some(list) = list {
            if definition.is_separate() {
                to_end = self.displaced(list, definition, &apply);
            } else if definition.per_source {
                target = self
                    .same_effects(list, definition, &apply)
                    .next()
                    .map(|it| it.0);
            } else {
                // The usual case, without what makes `same_effects` slower.
                for other in list.0.candidates(EffectFilter::same_id(definition)) {
                    if self.matching_instance(other, definition, &apply).is_some() {
                        target = Some(other);
                        break;
                    }
                }
            }
        }
        if target.is_some() && definition.stacking() == Stacking::Ignore {
            return Err(EffectError::AlreadyActive);
        }
        if !definition.removes.is_empty() {
            self.add_removed(&mut to_end, definition, target);
        }
        let serial = match target {
            Some(_) => 0,
            None => self.reserve_instance(definition, list, to_end.len())?,
        };
        let has_list = list.is_some();

        // Nothing can refuse it from here on.
        let accepted = Accepted {
            definition,
            apply: &apply,
            captured,
        };
        let duration = if to_end.is_empty() {
            None
        } else {
            self.make_room(to_end, &accepted)
        };
        if let Some(source) = apply.source {
            watch_source(self.world, source, self.step.actor);
        }
        if let Some(instance) = target {
            self.restack(instance, &accepted);
            return Ok(instance);
        }
        if !has_list {
            self.insert_list();
        }
        Ok(self.start(&accepted, serial, duration))
    }

    /// Checks the actor's limit, and returns a serial above those of its effects and its gear.
    #[inline]
    fn reserve_instance(
        &self,
        definition: &EffectDefinition,
        list: Option<&Effects>,
        ending: usize,
    ) -> Result<u64, EffectError> {
        let new_instances = self.world.resource::<NewInstances>();
        let EffectLimit(limit) = new_instances.limit;
        let (count, mut newest) = list.map_or((0, 0), |list| (list.len(), list.0.newest));
        if count - ending >= limit {
            return Err(EffectError::TooMany { limit });
        }
        if !definition.modifiers.is_empty() {
            let stats = self.world.get(self.step.actor);
            newest = newest.max(stats.map_or(0, Stats::newest_serial));
        }
        Ok(new_instances.next_serial(newest))
    }

    /// A source that is gone refuses an effect that would end with it.
    #[inline]
    fn check_applied_source(
        &self,
        definition: &EffectDefinition,
        apply: &mut Apply,
    ) -> Result<(), EffectError> {
        if (apply.source).is_some_and(|source| !is_alive(self.world, source)) {
            if definition.ends_with_source {
                return Err(EffectError::SourceGone);
            }
            apply.source = Some(LOST_SOURCE);
        }
        Ok(())
    }

    /// The instance on an entity, if an application counts it as the same effect.
    #[inline(always)]
    fn matching_instance(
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

    /// Each instance that an application counts as the same effect, oldest first.
    fn same_effects(
        &self,
        list: &Effects,
        definition: &EffectDefinition,
        apply: &Apply,
    ) -> impl Iterator<Item = (Entity, &Effect)> {
        let filter = EffectFilter::same_id(definition);
        let source = apply.source.filter(|_| definition.per_source);
        let own = source.map(|source| list.0.candidates_from(source, filter));
        let all = own.is_none().then(|| list.0.candidates(filter));
        (own.into_iter().flatten().chain(all.into_iter().flatten())).filter_map(move |other| {
            Some((other, self.matching_instance(other, definition, apply)?))
        })
    }

    /// The `Separate` instances that a new one replaces: those with the least time left.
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
        let mut matches = Vec::from_iter(self.same_effects(list, definition, apply));
        matches.sort_by_key(|(_, matching)| {
            let passed = matching.pending_time() - self.step.before_end;
            let left = matching.state.remaining_after(passed).map(|(left, _)| left);
            (left.is_none(), left)
        });
        matches.truncate(matches.len().saturating_sub(room));
        matches
            .iter()
            .map(|&(matching, _)| (matching, EndReason::Displaced))
            .collect()
    }

    /// Ends what an application removes and displaces. One that is scaled to zero displaces nothing,
    /// so its scale is read in between, and then the duration that it gave is returned.
    fn make_room(
        &mut self,
        mut to_end: Vec<(Entity, EndReason)>,
        accepted: &Accepted,
    ) -> Option<Span> {
        let Accepted {
            definition,
            apply,
            captured,
        } = accepted;
        let mut duration = None;
        if definition.scale.is_some() {
            for (instance, reason) in to_end.extract_if(.., |it| it.1 != EndReason::Displaced) {
                self.end_by(instance, reason, known(apply.source));
            }
            let unscaled = apply
                .unscaled_duration(definition)
                .filter(|_| !to_end.is_empty());
            duration = self
                .inputs(definition, captured)
                .scaled(definition, unscaled);
            if is_scaled_to_zero(unscaled, duration) {
                to_end.clear();
            }
        }
        for (instance, reason) in to_end {
            self.end_by(instance, reason, known(apply.source));
        }
        duration
    }

    /// Adds the instances that the effect `removes`, except the one that it stacks on.
    fn add_removed(
        &self,
        to_end: &mut Vec<(Entity, EndReason)>,
        definition: &EffectDefinition,
        target: Option<Entity>,
    ) {
        let removed = self.find(EffectFilter::any_tag(&definition.removes), |other| {
            other.status != Status::Frozen
                && definition.removes.iter().any(|&tag| other.has_tag(tag))
        });
        to_end.retain(|(displaced, _)| !removed.contains(displaced));
        let removed = removed
            .into_iter()
            .filter(|&instance| Some(instance) != target);
        to_end.extend(removed.map(|instance| (instance, EndReason::Dispelled)));
    }
}
