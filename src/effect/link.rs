//! Joining effects to their definitions, actors and sources, after a load or a hot reload.

use bevy::prelude::*;

use super::{
    Bearer, Effect, EffectOf, Effects, EndReason,
    bearer::Visit,
    relationship::instances,
    roster::Roster,
    state::{LOST, Standing, State},
};
use crate::{
    actor::{MissingDefinition, is_source_gone, link_source, report_missing, warn_once},
    definition::{Clue, Definitions},
    stat::Stats,
    time::{Cycle, Rate, Span},
};

impl Bearer<'_> {
    /// Rebuilds all that is derived from the actor's effects. Its stats must be freshly bound.
    pub(crate) fn link(&mut self, definitions: &Definitions) {
        self.tags_changed = true;
        let own = self.own_instances();
        for &instance in &own {
            let missing = self.visit(instance, Visit::Change, |state| {
                bind(state, definitions);
                state.definition.is_none().then_some(state.id)
            });
            if let Some(id) = missing.flatten() {
                report_missing(self.world, MissingDefinition::Effect(id));
            }
        }
        self.relist(&own);
        self.grant_all();
        self.elect();
        self.retune();
    }

    /// Each of the actor's instances once, oldest first.
    fn own_instances(&mut self) -> Vec<Entity> {
        let own = |instance| self.world.get(instance).map(EffectOf::actor) == Some(self.actor);
        let mut list: Vec<_> = (self
            .effects(Clue::ANY)
            .filter(|&(instance, _)| own(instance)))
        .map(|(instance, effect)| (effect.state.serial, instance))
        .collect();
        if list.len() < instances(self.world, self.actor).len() {
            let fix = "an actor was loaded without the entities of its effects: give your save \
                       crate's marker component to `BuffsPlugin::inherit`";
            warn_once(self.world, fix);
        }
        list.sort_unstable();
        list.dedup();
        list.iter().map(|&(_, instance)| instance).collect()
    }

    fn relist(&mut self, instances: &[Entity]) {
        let mut roster = Roster::default();
        for &instance in instances {
            if let Some(state) = self.state(instance).filter(|state| !state.is_ended()) {
                roster.enlist(instance, state.sketch(), state.serial);
            }
        }
        if let Some(mut effects) = self.world.get_mut::<Effects>(self.actor) {
            effects.0 = roster;
        }
    }

    fn grant_all(&mut self) {
        let granted = |(instance, effect): (Entity, &Effect)| {
            let definition = effect.state.definition.as_ref()?;
            let grant = effect.state.grant(instance);
            (!definition.modifiers.is_empty()).then(|| (definition.clone(), grant))
        };
        let grants = Vec::from_iter(self.effects(Clue::ANY).filter_map(granted));
        if let Some(mut stats) = self.world.get_mut::<Stats>(self.actor) {
            for (definition, grant) in grants {
                stats.grant(&definition.modifiers, grant);
            }
            stats.recompute();
        }
    }

    /// Watches each source that lives. An instance whose source is gone ends, or does without.
    pub(crate) fn link_sources(&mut self) {
        let sourced = |(instance, effect): (Entity, &Effect)| {
            let tied = effect.definition().is_some_and(|d| d.ends_with_source);
            Some((instance, effect.state.source?, tied))
        };
        for (instance, source, tied) in Vec::from_iter(self.effects(Clue::ANY).filter_map(sourced))
        {
            if !is_source_gone(self.world, source) {
                link_source(self.world, source, self.actor);
            } else if tied {
                self.end(instance, EndReason::SourceGone);
            } else if source != LOST {
                self.visit(instance, Visit::Change, |state| state.source = Some(LOST));
            }
        }
    }

    /// Takes a despawned source off its instances without ending any, and returns them.
    pub(crate) fn lose_source(&mut self, source: Entity) -> Vec<Entity> {
        let found = self.find(Clue::ANY, |state| state.source == Some(source));
        for &instance in &found {
            self.visit(instance, Visit::Change, |state| state.source = Some(LOST));
        }
        found.into_vec()
    }

    /// Gives an instance the source that it was saved with, unless it has had another since.
    pub(crate) fn regain_source(&mut self, instance: Entity, source: Entity) {
        self.visit(instance, Visit::Change, |state| {
            if state.source == Some(LOST) {
                state.source = Some(source);
            }
        });
        link_source(self.world, source, self.actor);
    }
}

/// Keeps the remaining time and the tick's phase, as far as the definition allows.
pub(super) fn bind(state: &mut State, definitions: &Definitions) {
    state.look_up_definition(definitions);
    state.standing = Standing::Acting;
    if let Some(definition) = &state.definition {
        state.stacks = definition.clamp_stacks(state.stacks);
        state.tick = definition.period().map(|period| {
            let mut tick = state.tick.unwrap_or(Cycle::new(period, Rate::ONE));
            tick.left = tick.left.clamp(Span::NANOSECOND, period);
            tick
        });
    }
}
