//! Starting a new instance.

use std::sync::Arc;

use bevy::prelude::*;

use super::{resolve::Accepted, stack::is_scaled_to_zero};
use crate::{
    actor::{Phase, announce, inherit_from, log_error_once},
    definition::{EffectDefinition, Lifetime, Modifier, Stacking},
    effect::{
        Apply, Effect, EffectApplied, EffectContext, Effects, EndReason,
        end::retire::AfterEnd,
        formulas::Inputs,
        instance::{
            data::spawn_with_data,
            state::{Binding, EffectState, Status, known},
        },
    },
    format::v3::Permanence,
    time::{Cycle, Rate, Span, TimerLength},
};

#[inline]
pub(crate) fn spawn_instance(world: &mut World, actor: Entity, effect: Effect) -> Entity {
    let instance = spawn_with_data(world, actor, effect);
    inherit_from(world, actor, instance);
    instance
}

impl EffectState {
    /// An acting instance, with no serial yet. `remaining` is the duration after its scale.
    #[inline]
    pub(crate) fn new(
        definition: &Arc<EffectDefinition>,
        apply: &Apply,
        inputs: Inputs,
        mut remaining: Option<Span>,
    ) -> Box<Self> {
        let stacks = definition.clamp_stacks(apply.stacks);
        if definition.stacking() == Stacking::PerStack {
            remaining = remaining.map(|each| each * stacks);
        }
        let mut state = Box::new(Self {
            binding: Binding::Defined(definition.clone()),
            source: apply.source,
            magnitude: apply.magnitude,
            stacks,
            serial: 0,
            remaining,
            total: remaining,
            own_duration: apply.duration.and_then(Lifetime::span),
            tick: (definition.period()).map(|period| Cycle::new(period, Rate::ONE)),
            formulas: None,
            offline: definition.offline,
            defined_as: Some(Permanence::of(definition)),
            status: Status::Acting,
            is_being_moved: false,
            timer_length: TimerLength::default(),
        });
        if definition.derived.has_formulas {
            state.set_captured(inputs.captured);
            state.set_live_values(inputs.live_values(definition));
        }
        state
    }
}

impl EffectContext<'_> {
    /// Bevy's own hook would add the first instance without a mask or a serial.
    pub(crate) fn insert_list(&mut self) {
        if let Ok(mut actor) = self.world.get_entity_mut(self.step.actor) {
            actor.insert(Effects::default());
        }
    }

    /// `earlier` is the duration that decided whether to displace others. Whether that was zero stands,
    /// so an application neither passes the cap, nor displaces one for nothing.
    #[inline]
    pub(crate) fn start(
        &mut self,
        accepted: &Accepted,
        serial: u64,
        earlier: Option<Span>,
    ) -> Entity {
        let (definition, apply, captured) =
            (accepted.definition, accepted.apply, &accepted.captured);
        let policy = definition.offline;
        let unscaled = apply.unscaled_duration(definition);
        let instant = unscaled.is_some_and(Span::is_zero);
        let dropped = self.step.mode.drops(policy);
        // Suppress first, so that the scale and the rate are read without the suppressed effect.
        let status = if self.step.mode.freezes(policy) && !instant {
            Status::Frozen
        } else {
            self.status_of_new(definition, apply.magnitude, instant || dropped)
        };
        let inputs = self.inputs(definition, captured);
        let scaled = inputs.scaled(definition, unscaled);
        let duration = earlier
            .filter(|it| it.is_zero() || scaled == Some(Span::ZERO))
            .or(scaled);
        let mut state = EffectState::new(definition, apply, inputs, duration);
        (state.status, state.serial) = (status, serial);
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
        let ticks = (on_apply || instant) && self.step.plays(policy);
        // One that is resisted, or dropped as it starts, fires no rules.
        let takes_hold =
            !is_scaled_to_zero(unscaled, duration) && at_once != Some(EndReason::Dropped);

        let stacks = state.stacks;

        let effect = Effect::new(state, pending);
        let expiry = effect.expiry();
        let instance = spawn_instance(self.world, self.step.actor, effect);

        trace!(
            "{}: \"{}\" started as {instance}, {status:?}",
            self.step.actor, apply.id
        );
        let now = self.step.event_time(Phase::Consequences);
        announce(self.world, now, self.applied(instance, apply, stacks));
        if at_once.is_none() {
            if let Some(at) = expiry {
                self.walk.schedule_expiry(at, serial, instance);
            }
            self.walk.tags_changed |= !definition.tags.is_empty();
            self.walk.note_change(definition);
            if !definition.modifiers.is_empty() {
                self.add_modifiers(instance, &definition.modifiers);
            }
        }
        if definition.derived.causes_rules_on_apply && takes_hold {
            self.queue_applied(instance);
        }
        // After its modifiers, so that this tick's amount is read as later ones are.
        if ticks
            && let Some(ticked) =
                (self.state(instance)).and_then(|it| it.ticked(self.step.actor, instance, 1))
        {
            self.step.note_ticks(ticked.id, ticked.count, ticked.amount);
            self.move_pools_once(now, &ticked);
            self.queue_ticked(instance, u64::from(takes_hold));
            announce(self.world, now, ticked);
        }
        if let Some(reason) = at_once {
            let after = self.end_unqueued(instance, reason, None);
            self.queue_after_end(AfterEnd {
                owner: after.owner.filter(|_| takes_hold),
                ..after
            });
        }
        instance
    }

    #[inline(always)]
    pub(crate) fn applied(&self, instance: Entity, apply: &Apply, stacks: u32) -> EffectApplied {
        EffectApplied {
            entity: self.step.actor,
            instance,
            id: apply.id,
            source: known(apply.source),
            stacks,
            magnitude: apply.magnitude,
            reapplied: false,
            late: self.step.before_end.into(),
        }
    }

    fn add_modifiers(&mut self, instance: Entity, modifiers: &[Modifier]) {
        // An observer of its spawn may have ended it.
        let Some(state) = self.state(instance) else {
            return;
        };
        let in_force = state.acting().map_or(&[][..], |_| modifiers);
        if !self.set_modifiers(instance, in_force, state.owner(instance)) {
            let fix = "an effect's modifiers do nothing: add `Stats::default()` to the actor";
            log_error_once(self.world, fix);
        }
    }
}
