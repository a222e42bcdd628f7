//! Applying an effect: what refuses it, what it ends, and how it stacks.

use std::{cmp::Reverse, sync::Arc};

use bevy::prelude::*;

use super::{
    Apply, Bearer, Effect, EffectApplied, EffectError, EffectOf, EffectRefused, EndReason,
    bearer::{Instances, Visit},
    relationship::instances,
    state::{Standing, State},
};
use crate::{
    actor::{Turn, announce, inherit_from, is_alive, link_source, warn_once},
    definition::{Definitions, EffectDefinition, Lifetime, Stacking},
    stat::Stats,
    time::{Cycle, FuseLength, Rate, Span},
};

/// How many effects one actor may have.
#[derive(Resource, Clone, Copy)]
pub(crate) struct EffectLimit(pub(crate) usize);

impl Default for EffectLimit {
    fn default() -> Self {
        Self(16_384)
    }
}

impl Bearer<'_> {
    /// Applies an effect, announces the outcome, and returns the instance.
    pub(super) fn apply(&mut self, apply: Apply) -> Result<Entity, EffectError> {
        self.try_apply(apply).inspect_err(|&reason| {
            if reason.is_mistake() {
                warn_once(self.world, format_args!("an effect was refused: {reason}"));
            }
            let refused = EffectRefused {
                entity: self.actor,
                id: apply.id,
                source: apply.source,
                stacks: apply.stacks,
                magnitude: apply.magnitude,
                reason,
            };
            announce(self.world, self.moment(Turn::After), [refused]);
        })
    }

    fn try_apply(&mut self, mut apply: Apply) -> Result<Entity, EffectError> {
        let definition = self.admit(&mut apply)?;
        let (target, displaced) = self.meet_twins(&definition, &apply)?;
        let removed = self.removed_by(&definition, target);
        if target.is_none() {
            let twice = displaced.iter().filter(|d| removed.contains(d)).count();
            let leaving = removed.len() + displaced.len() - twice;
            let EffectLimit(limit) = *self.world.resource();
            if instances(self.world, self.actor).len() - leaving >= limit {
                return Err(EffectError::TooMany(limit));
            }
        }

        // Nothing can refuse it from here on.
        for instance in removed {
            self.end(instance, EndReason::Dispelled);
        }
        for instance in displaced {
            self.end(instance, EndReason::Displaced);
        }
        if let Some(source) = apply.source {
            link_source(self.world, source, self.actor);
        }
        Ok(match target {
            Some(instance) => self.restack(instance, &definition, &apply),
            None => self.start(definition, &apply),
        })
    }

    /// Checks the application by itself, and against what blocks it.
    fn admit(&self, apply: &mut Apply) -> Result<Arc<EffectDefinition>, EffectError> {
        let definitions = self.world.resource::<Definitions>();
        let Some(definition) = definitions.shared_effect(apply.id) else {
            return Err(definitions.unknown_effect(apply.id).into());
        };
        EffectError::check_magnitude(apply.magnitude)?;
        if apply.stacks == 0 {
            return Err(EffectError::ZeroStacks);
        }
        let gone = apply
            .source
            .take_if(|source| !is_alive(self.world, *source));
        if gone.is_some() && definition.ends_with_source {
            return Err(EffectError::SourceGone);
        }
        if definition.blockable {
            for other in self.effects().filter_map(|(_, other)| other.state.acting()) {
                if let Some(&tag) = other.blocks.iter().find(|t| definition.tags.contains(t)) {
                    let by = other.id();
                    return Err(EffectError::Blocked { by, tag });
                }
            }
        }
        Ok(definition.clone())
    }

    /// The instance to stack on, or else those that must give way to a new one.
    fn meet_twins(
        &self,
        definition: &EffectDefinition,
        apply: &Apply,
    ) -> Result<(Option<Entity>, Instances), EffectError> {
        let mut twins = self.effects().filter(|(_, other)| {
            other.id() == apply.id && (!definition.per_source || other.source() == apply.source)
        });
        if !definition.is_separate() {
            let target = twins.next().map(|(instance, _)| instance);
            if target.is_some() && definition.stacking() == Stacking::Ignore {
                return Err(EffectError::AlreadyActive);
            }
            return Ok((target, Instances::new()));
        }
        let room = definition.max_stacks() as usize - 1;
        if instances(self.world, self.actor).len() <= room {
            return Ok((None, Instances::new()));
        }
        let left = |effect: &Effect| {
            let passed = effect.behind() - self.before_end;
            effect.state.remaining.map(|left| left - passed)
        };
        let mut twins = Vec::from_iter(twins.map(|(instance, twin)| (left(twin), instance)));
        twins.sort_by_key(|&(left, _)| (left.is_none(), left));
        twins.truncate(twins.len().saturating_sub(room));
        Ok((None, twins.iter().map(|&(_, instance)| instance).collect()))
    }

    /// An effect that removes one of its own tags spares the instance that it stacks on.
    fn removed_by(&self, definition: &EffectDefinition, target: Option<Entity>) -> Instances {
        if definition.removes.is_empty() {
            return Instances::new();
        }
        let mut removed = self.find(|other| {
            other.standing != Standing::Aside
                && definition.removes.iter().any(|&tag| other.has_tag(tag))
        });
        removed.retain(|instance| Some(*instance) != target);
        removed
    }

    /// One duration as it would start now, from an application's own or else the definition's.
    pub(super) fn one_duration(
        &self,
        definition: &EffectDefinition,
        own: Option<Lifetime>,
    ) -> Option<Span> {
        let unscaled = own.map_or(definition.duration.span(), Lifetime::span)?;
        Some(self.factor(definition.scale).scale(unscaled))
    }

    fn restack(
        &mut self,
        instance: Entity,
        definition: &EffectDefinition,
        apply: &Apply,
    ) -> Entity {
        let duration = self.one_duration(definition, apply.duration);
        let outcome = self.visit(instance, Visit::Change, |state| {
            let before = (state.stacks, state.magnitude);
            state.stacks = definition.clamp_stacks(state.stacks.saturating_add(apply.stacks));
            state.magnitude = apply.magnitude;
            state.source = apply.source;
            state.own_duration = apply.duration.and_then(Lifetime::span);
            stack_time(state, definition.stacking(), duration);
            if let Some(tick) = definition.tick.as_ref().filter(|tick| tick.restart) {
                state.tick = (state.tick.zip(tick.span())).map(|(old, p)| Cycle::new(p, old.rate));
            }
            (state.stacks, before != (state.stacks, state.magnitude))
        });
        if let Some((stacks, modifiers_changed)) = outcome {
            if modifiers_changed {
                self.propagate(instance);
            }
            let applied = EffectApplied {
                reapplied: true,
                ..self.applied(instance, apply, stacks)
            };
            announce(self.world, self.moment(Turn::After), [applied]);
        }
        instance
    }

    fn start(&mut self, definition: Arc<EffectDefinition>, apply: &Apply) -> Entity {
        let mut state = self.new_state(&definition, apply);
        let policy = definition.offline;
        let unscaled = (apply.duration).map_or(definition.duration.span(), Lifetime::span);
        let at_once = if state.remaining.is_some_and(Span::is_zero) {
            Some(self.expired())
        } else {
            self.passage.drops(policy).then_some(EndReason::Dropped)
        };
        let champion = definition
            .exclusive
            .and_then(|own| self.champion(own.group));
        let mut behind = self.before_end;
        if at_once.is_none() && self.passage.freezes(policy) {
            state.standing = Standing::Aside;
            behind = Span::ZERO;
        } else if let Some(((champion, rank), own)) = champion.zip(definition.exclusive) {
            if rank > own.rank {
                state.standing = Standing::Suppressed;
            } else if at_once.is_none() {
                self.set_standing(champion, Standing::Suppressed);
            }
        }
        let on_apply = definition.tick.as_ref().is_some_and(|tick| tick.on_apply);
        let ticks = on_apply || unscaled.is_some_and(Span::is_zero);
        let first_tick = state.ticked(self.actor, Entity::PLACEHOLDER, ticks.into());
        let (stacks, serial) = (state.stacks, state.serial);

        let effect = Effect::new(state, behind);
        let expiry = effect.expiry();
        let instance = self.world.spawn((effect, EffectOf(self.actor))).id();
        inherit_from(self.world, self.actor, instance);

        let moment = self.moment(Turn::After);
        announce(self.world, moment, [self.applied(instance, apply, stacks)]);
        if let Some(mut ticked) = first_tick.filter(|_| self.passage.pays(policy)) {
            ticked.instance = instance;
            announce(self.world, moment, [ticked]);
        }
        if let Some(reason) = at_once {
            self.end(instance, reason);
            return instance;
        }
        self.expiries
            .extend(expiry.map(|at| (at, Reverse(serial), instance)));
        self.tags_changed |= !definition.tags.is_empty();
        if !definition.modifiers.is_empty() {
            self.propagate(instance);
            self.warn_without_stats();
        }
        instance
    }

    fn new_state(&self, definition: &Arc<EffectDefinition>, apply: &Apply) -> State {
        let stacks = definition.clamp_stacks(apply.stacks);
        let mut remaining = self.one_duration(definition, apply.duration);
        if definition.stacking() == Stacking::PerStack {
            remaining = remaining.map(|each| each * stacks);
        }
        let newest_effect = self
            .effects()
            .next_back()
            .map(|(_, last)| last.state.serial);
        let newest_modifier = self.world.get(self.actor).map(Stats::newest_serial);
        let newest = newest_effect.max(newest_modifier).unwrap_or(0);
        let rate = self.factor(definition.tick_rate());
        State {
            id: definition.id(),
            definition: Some(definition.clone()),
            source: apply.source,
            magnitude: apply.magnitude,
            stacks,
            serial: newest.saturating_add(1),
            remaining,
            total: remaining,
            own_duration: apply.duration.and_then(Lifetime::span),
            tick: definition.period().map(|period| Cycle::new(period, rate)),
            standing: Standing::Acting,
            fuse_length: FuseLength::default(),
        }
    }

    fn applied(&self, instance: Entity, apply: &Apply, stacks: u32) -> EffectApplied {
        EffectApplied {
            entity: self.actor,
            instance,
            id: apply.id,
            source: apply.source,
            stacks,
            magnitude: apply.magnitude,
            reapplied: false,
        }
    }

    fn warn_without_stats(&mut self) {
        let actor = self.world.get_entity(self.actor);
        if actor.is_ok_and(|actor| !actor.contains::<Stats>()) {
            let fix = "an effect's modifiers do nothing: add `Stats::default()` to the actor";
            warn_once(self.world, fix);
        }
    }
}

/// What reapplying does to the remaining time. `None` is for ever.
fn stack_time(state: &mut State, stacking: Stacking, duration: Option<Span>) {
    let left = state.remaining;
    let shorter = |a: Option<Span>, b: Option<Span>| a.into_iter().chain(b).min();
    match stacking {
        Stacking::Refresh => state.restart(duration),
        Stacking::PerStack => state.restart(duration.map(|each| each * state.stacks)),
        Stacking::Pandemic(fraction) => state.restart(duration.map(|duration| {
            let most = Rate::new(fraction).scale(duration);
            duration + left.map_or(most, |left| left.min(most))
        })),
        Stacking::Extend(max) => {
            let sum = left.zip(duration).map(|(left, more)| left + more);
            let capped = shorter(sum, max.span());
            state.set_remaining(left.zip(capped).map(|(left, capped)| left.max(capped)));
        }
        Stacking::Keep | Stacking::Ignore | Stacking::Separate => {}
    }
}
