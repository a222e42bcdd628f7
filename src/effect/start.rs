//! Starting a new instance.

use std::{cmp::Reverse, sync::Arc};

use bevy::prelude::*;

use super::{
    Apply, Bearer, Effect, EffectApplied, EffectOf, Effects, EndReason,
    state::{Standing, State, known},
};
use crate::{
    actor::{Turn, announce, inherit_from, warn_once},
    definition::{EffectDefinition, Lifetime, Stacking, StatId},
    stat::Stats,
    time::{Cycle, FuseLength, Span},
};

pub(crate) fn spawn_instance(world: &mut World, actor: Entity, effect: Effect) -> Entity {
    let instance = world.spawn((effect, EffectOf(actor))).id();
    inherit_from(world, actor, instance);
    instance
}

impl Bearer<'_> {
    /// Gives the actor its list, and returns the serial to count on from. Bevy's own hook would
    /// start it without a sketch or a serial.
    pub(super) fn begin_list(&mut self) -> u64 {
        if let Ok(mut actor) = self.world.get_entity_mut(self.actor) {
            actor.insert(Effects::default());
        }
        0
    }

    /// A duration as it would start now.
    #[inline]
    pub(super) fn scaled(&self, unscaled: Option<Span>, scale: Option<StatId>) -> Option<Span> {
        unscaled.map(|span| self.factor(scale).scale(span))
    }

    pub(super) fn start(
        &mut self,
        definition: Arc<EffectDefinition>,
        apply: &Apply,
        newest: u64,
    ) -> Entity {
        let policy = definition.offline;
        let unscaled = apply.unscaled_duration(&definition);
        let instant = unscaled.is_some_and(Span::is_zero);
        let dropped = self.passage.drops(policy);
        // First, so that it reads its scale and rate without the effect that it suppresses.
        let standing = if self.passage.freezes(policy) && !instant {
            Standing::Aside
        } else {
            self.challenge(&definition, instant || dropped)
        };
        let state = self.new_state(&definition, apply, standing, newest);
        let at_once = if state.remaining.is_some_and(Span::is_zero) {
            Some(self.expired())
        } else {
            dropped.then_some(EndReason::Dropped)
        };
        let behind = if standing == Standing::Aside {
            Span::ZERO
        } else {
            self.before_end
        };
        let on_apply = definition.tick.as_ref().is_some_and(|tick| tick.on_apply);
        let ticks = on_apply || instant;
        let first_tick = state.ticked(self.actor, Entity::PLACEHOLDER, ticks.into());
        let (stacks, serial) = (state.stacks, state.serial);

        let effect = Effect::new(state, behind);
        let expiry = effect.expiry();
        let instance = spawn_instance(self.world, self.actor, effect);

        let moment = self.moment(Turn::After);
        announce(self.world, moment, [self.applied(instance, apply, stacks)]);
        if let Some(mut ticked) = first_tick.filter(|_| self.passage.pays(policy)) {
            ticked.instance = instance;
            self.paid_out = true;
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

    fn new_state(
        &self,
        definition: &Arc<EffectDefinition>,
        apply: &Apply,
        standing: Standing,
        mut newest: u64,
    ) -> State {
        let stacks = definition.clamp_stacks(apply.stacks);
        let mut remaining = self.scaled(apply.unscaled_duration(definition), definition.scale);
        if definition.stacking() == Stacking::PerStack {
            remaining = remaining.map(|each| each * stacks);
        }
        if !definition.modifiers.is_empty() {
            newest = newest.max(self.world.get(self.actor).map_or(0, Stats::newest_serial));
        }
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
            standing,
            fuse_length: FuseLength::default(),
        }
    }

    pub(super) fn applied(&self, instance: Entity, apply: &Apply, stacks: u32) -> EffectApplied {
        EffectApplied {
            entity: self.actor,
            instance,
            id: apply.id,
            source: known(apply.source),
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
