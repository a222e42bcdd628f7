//! Starting a new instance.

use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    actor::{Phase, announce, inherit_from, log_error_once},
    definition::{EffectDefinition, Lifetime, Stacking, StatId},
    effect::{
        Apply, Effect, EffectApplied, EffectContext, Effects, EndReason,
        instance::{
            data::spawn_with_data,
            state::{EffectState, Status, known},
        },
    },
    stat::Stats,
    time::{Cycle, Span, TimerLength},
};

pub(crate) fn spawn_instance(world: &mut World, actor: Entity, effect: Effect) -> Entity {
    let instance = spawn_with_data(world, actor, effect);
    inherit_from(world, actor, instance);
    instance
}

impl EffectContext<'_> {
    /// Bevy's own hook would add the first instance without a mask or a serial.
    pub(crate) fn insert_list(&mut self) {
        if let Ok(mut actor) = self.world.get_entity_mut(self.step.actor) {
            actor.insert(Effects::default());
        }
    }

    /// A duration as it would start now.
    #[inline]
    pub(crate) fn scaled(&self, unscaled: Option<Span>, scale: Option<StatId>) -> Option<Span> {
        unscaled.map(|span| self.factor(scale).scale(span))
    }

    pub(crate) fn start(
        &mut self,
        definition: Arc<EffectDefinition>,
        apply: &Apply,
        serial: u64,
    ) -> Entity {
        let policy = definition.offline;
        let unscaled = apply.unscaled_duration(&definition);
        let instant = unscaled.is_some_and(Span::is_zero);
        let dropped = self.step.mode.drops(policy);
        // Suppress first, so that the scale and the rate are read without the suppressed effect.
        let status = if self.step.mode.freezes(policy) && !instant {
            Status::Frozen
        } else {
            self.status_in_group(&definition, instant || dropped)
        };
        let state = self.new_state(&definition, apply, status, serial);
        let at_once = if state.remaining.is_some_and(Span::is_zero) {
            Some(self.expired())
        } else {
            dropped.then_some(EndReason::Dropped)
        };
        let pending = if status == Status::Frozen {
            Span::ZERO
        } else {
            self.step.before_end
        };
        let on_apply = definition.tick.as_ref().is_some_and(|tick| tick.on_apply);
        let ticks = on_apply || instant;
        let first_tick = state.ticked(self.step.actor, Entity::PLACEHOLDER, ticks.into());
        let stacks = state.stacks;

        let effect = Effect::new(state, pending);
        let expiry = effect.expiry();
        let instance = spawn_instance(self.world, self.step.actor, effect);

        trace!(
            "{}: \"{}\" started as {instance}, {status:?}",
            self.step.actor, apply.id
        );
        let now = self.step.event_time(Phase::Consequences);
        announce(self.world, now, [self.applied(instance, apply, stacks)]);
        if let Some(mut ticked) = first_tick.filter(|_| self.step.mode.emits_ticks(policy)) {
            ticked.instance = instance;
            self.step.paid_out = true;
            announce(self.world, now, [ticked]);
        }
        if let Some(reason) = at_once {
            self.end(instance, reason);
            return instance;
        }
        if let Some(at) = expiry {
            self.walk.schedule_expiry(at, serial, instance);
        }
        self.walk.tags_changed |= !definition.tags.is_empty();
        if !definition.modifiers.is_empty() {
            self.propagate(instance);
            self.warn_without_stats();
        }
        instance
    }

    fn new_state(
        &self,
        definition: &Arc<EffectDefinition>,
        apply: &Apply,
        status: Status,
        serial: u64,
    ) -> EffectState {
        let stacks = definition.clamp_stacks(apply.stacks);
        let mut remaining = self.scaled(apply.unscaled_duration(definition), definition.scale);
        if definition.stacking() == Stacking::PerStack {
            remaining = remaining.map(|each| each * stacks);
        }
        let rate = self.factor(definition.tick_rate());
        EffectState {
            id: definition.id(),
            definition: Some(definition.clone()),
            source: apply.source,
            magnitude: apply.magnitude,
            stacks,
            serial,
            remaining,
            total: remaining,
            own_duration: apply.duration.and_then(Lifetime::span),
            tick: definition.period().map(|period| Cycle::new(period, rate)),
            status,
            is_being_moved: false,
            timer_length: TimerLength::default(),
        }
    }

    pub(crate) fn applied(&self, instance: Entity, apply: &Apply, stacks: u32) -> EffectApplied {
        EffectApplied {
            entity: self.step.actor,
            instance,
            id: apply.id,
            source: known(apply.source),
            stacks,
            magnitude: apply.magnitude,
            reapplied: false,
        }
    }

    fn warn_without_stats(&mut self) {
        let actor = self.world.get_entity(self.step.actor);
        if actor.is_ok_and(|actor| !actor.contains::<Stats>()) {
            let fix = "an effect's modifiers do nothing: add `Stats::default()` to the actor";
            log_error_once(self.world, fix);
        }
    }
}
