//! Decides what an application does, and then does it.
//!
//! 1. Check the request, its source and immunity, and read `if` and `magnitude`.
//! 2. Find the instance that it stacks on, or the `Separate` instances that it displaces.
//! 3. Find the instances that it `removes`, and check the actor's limit.
//! 4. End those, and then stack or start an instance.
//!
//! Steps 1 to 3 only read, so a refusal changes nothing.

use std::sync::Arc;

use bevy::ecs::entity::Entity;
use bevy::log::debug;
use smallvec::SmallVec;

use super::{
    instance::{LOST_SOURCE, is_awaited, known},
    list::Slots,
    request::Apply,
};
use crate::definition::{EffectDefinition, Key, Stacking, Tag};
use crate::engine::{Presence, Slot, Walk, stat::CapturedStats};
use crate::error::EffectError;
use crate::event::{EffectApplied, EndReason};
use crate::time::Span;

/// Whether an application has yet to pass `blocks` and `if`. That of a level never has to.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::engine) enum Checks {
    All,
    Passed,
}

/// An application that has been accepted.
pub(super) struct Accepted<'a> {
    pub(super) definition: &'a Arc<EffectDefinition>,
    /// With the magnitude that the definition has made of it.
    pub(super) apply: Apply,
    pub(super) captured: &'a CapturedStats,
}

type Ends = SmallVec<[(Slot, EndReason); 2]>;

impl Walk<'_> {
    /// Applies an effect, tells the outcome, and returns the instance. `captured` are the stats of its source.
    #[inline]
    pub(in crate::engine) fn apply(
        &mut self,
        apply: Apply,
        captured: &CapturedStats,
        checks: Checks,
    ) -> Result<Entity, EffectError> {
        self.try_apply(apply, captured, checks)
            .map_err(|error| self.refuse(apply, error))
    }

    /// All that comes before `Receiving` rules. It returns an instance that has been toggled off.
    pub(super) fn screen(
        &mut self,
        mut apply: Apply,
        captured: &CapturedStats,
    ) -> Result<Option<Entity>, EffectError> {
        let given = apply;
        let mut screen = || {
            let definition = apply.check(self.definitions)?;
            if let Some(toggled) = self.toggle_off(definition, &apply) {
                return Ok(Some(toggled));
            }
            self.check_apply(definition, &mut apply, captured, Checks::All)?;
            match definition.stacking() == Stacking::Ignore
                && self.same_effects(definition, &apply).next().is_some()
            {
                true => Err(EffectError::AlreadyActive),
                false => Ok(None),
            }
        };
        screen().map_err(|error| self.refuse(given, error))
    }

    #[inline]
    fn toggle_off(&mut self, definition: &EffectDefinition, apply: &Apply) -> Option<Entity> {
        (definition.stacking() == Stacking::Toggle).then_some(())?;
        let slot = self.same_effects(definition, apply).next()?;
        self.end(slot, EndReason::Removed, known(apply.source));
        Some(self.actor.effects[slot].entity)
    }

    /// Step 1, without the magnitude. It returns the stats of the source, if they are read live.
    #[inline]
    fn check_apply(
        &mut self,
        definition: &EffectDefinition,
        apply: &mut Apply,
        captured: &CapturedStats,
        checks: Checks,
    ) -> Result<Option<CapturedStats>, EffectError> {
        if apply
            .source
            .is_some_and(|source| self.presence(source) != Presence::Here)
        {
            if definition.ends_with_source {
                return Err(EffectError::SourceGone);
            }
            apply.source = apply
                .source
                .filter(|&source| is_awaited(source))
                .or(Some(LOST_SOURCE));
        }
        apply
            .target
            .take_if(|&mut target| self.presence(target) == Presence::Gone);
        if checks == Checks::All && !definition.derived.blockable_tags.is_empty() {
            self.check_immunity(definition)?;
        }
        if !definition.derived.has_formulas {
            return Ok(None);
        }
        let live = self.live_capture(definition, apply.source);
        let read_once = [
            &definition.condition,
            &definition.magnitude,
            &definition.scale,
        ];
        self.prepare_to_read(read_once.into_iter().flatten(), None);
        let inputs = self.inputs().with_source(live.as_ref().unwrap_or(captured));
        match checks == Checks::All
            && definition
                .condition
                .iter()
                .any(|condition| inputs.value(condition) == 0.0)
        {
            true => Err(EffectError::ConditionFalse),
            false => Ok(live),
        }
    }

    #[cold]
    pub(super) fn refuse(&mut self, apply: Apply, error: EffectError) -> EffectError {
        let (actor, id, outbox) = (self.actor.id, apply.id, &mut self.engine.outbox);
        debug!("{actor}: \"{id}\" was refused: {error}");
        match error {
            // Without the value, which could differ each time. The event has it.
            EffectError::InvalidMagnitude(_) => {
                let fix = "its magnitude must be finite and not negative";
                outbox.complain(format_args!("\"{id}\" was refused: {fix}"));
            }
            _ if error.is_mistake() => {
                outbox.complain(format_args!("an effect was refused: {error}"))
            }
            _ => {}
        }
        match self.may_tell() {
            true => self.tell(apply.refused(actor, error)),
            false => self.repeats().of(id).refused += 1,
        }
        error
    }

    #[inline]
    fn try_apply(
        &mut self,
        mut apply: Apply,
        captured: &CapturedStats,
        checks: Checks,
    ) -> Result<Entity, EffectError> {
        let definition = apply.check(self.definitions)?;
        if let Some(toggled) = self.toggle_off(definition, &apply) {
            return Ok(toggled);
        }
        let live = self.check_apply(definition, &mut apply, captured, checks)?;
        let captured = if definition.derived.captures.is_empty() {
            CapturedStats::NONE
        } else {
            live.as_ref().unwrap_or(captured)
        };
        if definition.magnitude.is_some() {
            apply.magnitude = self
                .inputs()
                .with_source(captured)
                .magnitude(definition, apply.magnitude);
        }
        let (target, mut ends) = match definition.is_separate() {
            true => (None, self.displaced(definition, &apply)),
            false => (self.same_effects(definition, &apply).next(), Ends::new()),
        };
        if target.is_some() && definition.stacking() == Stacking::Ignore {
            return Err(EffectError::AlreadyActive);
        }
        if !definition.removes.is_empty() {
            self.add_removed(&mut ends, definition, target);
        }
        let limit = self.engine.limits.effects;
        if target.is_none() && self.actor.effects.living() - ends.len() >= limit {
            return Err(EffectError::TooMany { limit });
        }

        // Nothing can refuse it from here on.
        let accepted = Accepted {
            definition,
            apply,
            captured,
        };
        let duration = if ends.is_empty() {
            None
        } else {
            self.make_room(ends, &accepted)
        };
        Ok(match target {
            Some(slot) => self.restack(slot, &accepted),
            None => self.start(&accepted, duration),
        })
    }

    /// The oldest acting effect that blocks one of its tags refuses it.
    fn check_immunity(&self, definition: &EffectDefinition) -> Result<(), EffectError> {
        let tags = &definition.derived.blockable_tags;
        let oldest = |&tag: &Tag| {
            let mut blockers = self.actor.effects.find(Key::Blocks(tag));
            blockers.find_map(|(slot, blocker)| Some((slot, blocker.acting()?)))
        };
        let blocker = tags.iter().filter_map(oldest).min_by_key(|&(slot, _)| slot);
        let refusal = blocker.and_then(|(_, by)| {
            let tag = *by.blocks.iter().find(|tag| tags.contains(tag))?;
            Some(EffectError::Blocked { by: by.id(), tag })
        });
        refusal.map_or(Ok(()), Err)
    }

    /// Each instance that an application counts as the same effect, oldest first.
    #[inline]
    fn same_effects(
        &self,
        definition: &EffectDefinition,
        apply: &Apply,
    ) -> impl Iterator<Item = Slot> {
        let (id, source, per_source) = (apply.id, apply.source, definition.per_source);
        let key = source
            .filter(|_| per_source)
            .map_or(Key::Id(id), Key::Source);
        self.actor
            .effects
            .find(key)
            .filter_map(move |(slot, other)| {
                (!per_source || other.id() == id && other.source == source).then_some(slot)
            })
    }

    /// The `Separate` instances that a new one replaces: those with the least time left.
    fn displaced(&self, definition: &EffectDefinition, apply: &Apply) -> Ends {
        let (effects, room) = (&self.actor.effects, definition.max_stacks() as usize - 1);
        if effects.living() <= room {
            return Ends::new();
        }
        let mut same = Slots::from_iter(self.same_effects(definition, apply));
        same.sort_by_key(|&slot| {
            let left = effects[slot].remaining_at(effects.now());
            (left.is_none(), left)
        });
        same.truncate(same.len().saturating_sub(room));
        same.into_iter()
            .map(|slot| (slot, EndReason::Displaced))
            .collect()
    }

    /// Adds the instances that the effect `removes`, except the one that it stacks on.
    fn add_removed(&self, ends: &mut Ends, definition: &EffectDefinition, target: Option<Slot>) {
        let effects = &self.actor.effects;
        let mut removed = effects.slots_of_any(definition.removes.iter().copied().map(Key::Tag));
        removed.retain(|&mut slot| self.can_dispel(&effects[slot]) && Some(slot) != target);
        ends.retain(|(displaced, _)| !removed.contains(displaced));
        ends.extend(removed.into_iter().map(|slot| (slot, EndReason::Dispelled)));
    }

    /// Ends what an application removes and displaces. One that is scaled to zero displaces nothing,
    /// so its scale is read in between, and then the duration that it gave is returned.
    fn make_room(&mut self, mut ends: Ends, accepted: &Accepted) -> Option<Span> {
        let &Accepted {
            definition,
            apply,
            captured,
        } = accepted;
        let (by, mut duration) = (known(apply.source), None);
        if definition.scale.is_some() {
            let displaced = ends.partition_point(|&(_, reason)| reason == EndReason::Displaced);
            for (slot, reason) in ends.drain(displaced..) {
                self.end(slot, reason, by);
            }
            let unscaled = apply
                .unscaled_duration(definition)
                .filter(|_| displaced > 0);
            duration = (self.inputs().with_source(captured)).duration(definition, unscaled);
            if is_scaled_to_zero(unscaled, duration) {
                ends.clear();
            }
        }
        for (slot, reason) in ends {
            self.end(slot, reason, by);
        }
        duration
    }

    #[inline]
    pub(super) fn tell_applied(
        &mut self,
        slot: Slot,
        source: Option<Entity>,
        reapplied: bool,
    ) -> Entity {
        let instance = &self.actor.effects[slot];
        let applied = EffectApplied {
            entity: self.actor.id,
            instance: instance.entity,
            id: instance.id(),
            source: known(source),
            stacks: instance.stacks,
            magnitude: instance.magnitude,
            reapplied,
            late: self.step.before_end.into(),
        };
        match (reapplied, instance.is_untold) {
            (false, false) => self.tell(applied),
            (false, true) => self.withhold(applied),
            (true, false) if self.may_tell() => self.tell(applied),
            (true, _) => self.repeats().of(applied.id).reapplied += 1,
        }
        self.actor.effects[slot].entity
    }
}

/// Unlike an instant effect, such an application has been resisted.
pub(super) fn is_scaled_to_zero(unscaled: Option<Span>, scaled: Option<Span>) -> bool {
    scaled == Some(Span::ZERO) && scaled != unscaled
}

#[cfg(test)]
mod tests {
    use crate::definition::Lifetime;
    use crate::engine::effect::Apply;
    use crate::engine::rig::{Rig, time};
    use crate::error::EffectError;
    use crate::event::{EffectRefused, EndReason};

    const BASICS: &str = r#"(
        stats: {"power": (base: 1000)},
        effects: {
            "shield": (duration: 10, stacking: Ignore),
            "charm": (duration: 10, stacking: Separate, max_stacks: 2),
        },
    )"#;

    #[test]
    fn ignore_refuses_and_keeps_the_first() {
        let mut rig = Rig::new(BASICS);
        rig.apply("hero", "shield");
        rig.play("4");
        assert_eq!(
            rig.try_apply("hero", "shield"),
            Err(EffectError::AlreadyActive)
        );
        assert_eq!(
            rig.take::<EffectRefused>()[0].error,
            EffectError::AlreadyActive
        );
        assert_eq!(rig.remaining("hero", "shield"), time("6"));
    }

    #[test]
    fn at_the_cap_the_separate_instance_with_least_time_gives_way() {
        let mut rig = Rig::new(BASICS);
        let long = rig.apply("hero", Apply::new("charm").duration(Lifetime::Permanent));
        rig.apply("hero", "charm");
        let newest = rig.apply("hero", "charm");
        assert_eq!(rig.instances("hero"), [long, newest]);
        assert_eq!(rig.ends(), [("charm", EndReason::Displaced)]);
    }

    const TAGS: &str = r#"(
        stats: {"speed": (base: 100), "haste": (base: 1), "tenacity": (base: 1)},
        effects: {
            "poison": (duration: 8, tags: ["toxin", "bad"], stacking: Separate),
            "antidote": (duration: 5, removes: ["toxin"], blocks: ["toxin"]),
            "pie": (duration: 9, tags: ["food"], removes: ["food"], max_stacks: 2),
            "soup": (duration: 9, tags: ["food"], removes: ["food"]),
        },
    )"#;

    #[test]
    fn an_antidote_cures_and_protects_and_says_so() {
        let mut rig = Rig::new(TAGS);
        rig.apply("hero", "poison");
        rig.apply("hero", "antidote");
        assert_eq!(rig.ends(), [("poison", EndReason::Dispelled)]);
        rig.try_apply("hero", "poison").unwrap_err();
        let refused = rig.take::<EffectRefused>().remove(0).error;
        assert!(
            matches!(refused, EffectError::Blocked { by, tag, .. } if by == "antidote" && tag == "toxin")
        );
        rig.play("5");
        rig.apply("hero", "poison");
    }

    #[test]
    fn an_effect_that_removes_its_own_tag_still_stacks() {
        let mut rig = Rig::new(TAGS);
        for id in ["soup", "pie", "pie"] {
            rig.apply("hero", id);
        }
        assert_eq!(
            (rig.ids("hero"), rig.effect("hero", "pie").stacks),
            (vec!["pie"], 2)
        );
    }
}
