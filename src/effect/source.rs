//! The sources of an actor's instances, as they are despawned and come back.

use bevy::prelude::*;

use super::{
    Effect, EffectContext, Effects, EndReason, LOST_SOURCE,
    context::{Access, Instances},
};
use crate::{
    actor::{is_source_gone, watch_source},
    definition::EffectFilter,
};

impl EffectContext<'_> {
    /// The living instances that have this source and may match a filter, oldest first.
    pub(super) fn effects_from(
        &self,
        source: Entity,
        filter: EffectFilter,
    ) -> impl Iterator<Item = (Entity, &Effect)> {
        let list = self.world.get::<Effects>(self.step.actor).into_iter();
        list.flat_map(move |list| list.0.candidates_from(source, filter))
            .filter_map(|instance| Some((instance, self.world.get::<Effect>(instance)?)))
            .filter(move |(_, effect)| effect.state.source == Some(source))
    }

    fn instances_from(&self, source: Entity) -> Instances {
        let found = self.effects_from(source, EffectFilter::ANY);
        found.map(|(instance, _)| instance).collect()
    }

    /// Watches each source that exists. An instance whose source is gone ends, or loses its source.
    pub(crate) fn check_sources(&mut self) {
        for instance in self.find(EffectFilter::ANY, |state| state.source.is_some()) {
            self.check_source_of(instance);
        }
    }

    /// As [`check_sources`](Self::check_sources), for these alone.
    pub(crate) fn check_some_sources(&mut self, sources: &[Entity]) {
        let mut found =
            Instances::from_iter(sources.iter().flat_map(|&it| self.instances_from(it)));
        found.sort_by_key(|&instance| self.state(instance).map(|state| state.serial));
        for instance in found {
            self.check_source_of(instance);
        }
    }

    fn check_source_of(&mut self, instance: Entity) {
        let Some((source, state)) = self.state(instance).and_then(|it| Some((it.source?, it)))
        else {
            return;
        };
        if !is_source_gone(self.world, source) {
            watch_source(self.world, source, self.step.actor);
        } else if state.definition().is_some_and(|it| it.ends_with_source) {
            self.end(instance, EndReason::SourceGone);
        } else if source != LOST_SOURCE {
            self.set_source(instance, LOST_SOURCE);
        }
    }

    /// Takes a despawned source off its instances without ending any, and returns them.
    pub(crate) fn lose_source(&mut self, source: Entity) -> Vec<Entity> {
        let found = self.instances_from(source);
        for &instance in &found {
            self.set_source(instance, LOST_SOURCE);
        }
        found.into_vec()
    }

    /// Gives an instance the source that it was saved with, unless it has had another since.
    pub(crate) fn regain_source(&mut self, instance: Entity, source: Entity) {
        if self
            .state(instance)
            .is_some_and(|it| it.source == Some(LOST_SOURCE))
        {
            self.set_source(instance, source);
        }
        watch_source(self.world, source, self.step.actor);
    }

    fn set_source(&mut self, instance: Entity, source: Entity) {
        self.edit(instance, Access::Change, |state| {
            state.source = Some(source)
        });
        self.index_source(instance, Some(source));
    }

    /// It must follow each change to the source of a bound instance.
    pub(super) fn index_source(&mut self, instance: Entity, source: Option<Entity>) {
        if let Some(mut list) = self.world.get_mut::<Effects>(self.step.actor) {
            list.bypass_change_detection()
                .0
                .set_source(instance, source);
        }
    }
}
