//! Binding instances to their definitions, and rebuilding the list, modifiers and suppression.

use std::mem;

use bevy::prelude::*;

use crate::{
    actor::{MissingDefinition, log_error_once, report_missing},
    definition::{Definitions, EffectFilter},
    effect::{
        Effect, EffectContext, EffectOf, Effects, NewInstances,
        context::Access,
        instance::{
            data::{DataComponents, refresh_data, remove_saved_data},
            list::EffectList,
            relationship::instances,
            state::{EffectState, Status},
        },
    },
    stat::Stats,
    time::{Cycle, Rate, Span},
};

impl EffectContext<'_> {
    /// Rebuilds all that is derived from the actor's effects. Its stats must be freshly bound.
    pub(crate) fn rebuild(&mut self, definitions: &Definitions) {
        self.walk.tags_changed = true;
        let own = self.own_instances();
        let mut loaded = Vec::new();
        for &instance in &own {
            let missing = self.edit(instance, Access::Change, |state| {
                loaded.extend((state.status == Status::Unbound).then_some(instance));
                bind(state, definitions);
                state.definition().is_none().then_some(state.id())
            });
            if let Some(id) = missing.flatten() {
                report_missing(self.world, MissingDefinition::Effect(id));
            }
        }
        self.rebuild_list(&own);
        self.add_all_modifiers();
        self.update_suppression();
        self.update_live_values();
        if !self.world.contains_resource::<DataComponents>() {
            return;
        }
        for instance in loaded {
            remove_saved_data(self.world, instance);
        }
        for instance in own {
            refresh_data(self.world, instance);
        }
    }

    /// Each of the actor's instances once, oldest first.
    fn own_instances(&mut self) -> Vec<Entity> {
        let own = |instance| self.world.get(instance).map(EffectOf::actor) == Some(self.step.actor);
        let mut list: Vec<_> = (self
            .effects(EffectFilter::ANY)
            .filter(|&(instance, _)| own(instance)))
        .map(|(instance, effect)| (effect.state.serial, instance))
        .collect();
        if list.len() < instances(self.world, self.step.actor).len() {
            let fix = "an actor was loaded without the entities of its effects: give your save \
                       crate's marker component to `BuffsPlugin::inherit`";
            log_error_once(self.world, fix);
        }
        list.sort_unstable();
        list.dedup();
        list.iter().map(|&(_, instance)| instance).collect()
    }

    fn rebuild_list(&mut self, instances: &[Entity]) {
        let mut list = EffectList::default();
        for &instance in instances {
            if let Some(state) = self.state(instance).filter(|state| !state.is_ended()) {
                list.push_instance(instance, state.list_entry());
            }
        }
        (self.world.resource::<NewInstances>()).note_serial(list.newest);
        if let Some(mut effects) = self.world.get_mut::<Effects>(self.step.actor) {
            list.built = mem::take(&mut effects.0.built);
            effects.0 = list;
        }
    }

    fn add_all_modifiers(&mut self) {
        let modifying = |(instance, effect): (Entity, &Effect)| {
            let definition = effect.state.definition()?;
            let owner = effect.state.owner(instance);
            (!definition.modifiers.is_empty()).then(|| (definition.clone(), owner))
        };
        let owners = Vec::from_iter(self.effects(EffectFilter::ANY).filter_map(modifying));
        if let Some(mut stats) = self.world.get_mut::<Stats>(self.step.actor) {
            for (definition, owner) in owners {
                stats.add_effect_modifiers(&definition.modifiers, owner);
            }
            stats.recompute();
        }
    }
}

/// Keeps the remaining time and the tick's phase, as far as the definition allows.
pub(crate) fn bind(state: &mut EffectState, definitions: &Definitions) {
    state.look_up_definition(definitions);
    state.status = Status::Acting;
    state.follow_permanence();
    let limits = (state.definition()).map(|it| (it.clamp_stacks(state.stacks), it.period()));
    if let Some((stacks, period)) = limits {
        state.stacks = stacks;
        state.tick = period.map(|period| {
            let mut tick = state.tick.unwrap_or(Cycle::new(period, Rate::ONE));
            tick.left = tick.left.clamp(Span::NANOSECOND, period);
            tick
        });
    }
    if let Some(formulas) = &mut state.formulas {
        formulas.captured.rename(definitions);
    }
    state.reset_live_values();
}
