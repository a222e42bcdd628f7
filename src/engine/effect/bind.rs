//! Binding instances to their definitions, and deciding their statuses and modifiers afresh.

use std::mem;

use bevy::ecs::entity::{Entity, EntityHashSet};

use super::{
    instance::{Defined, Instance, News, Status},
    list::InstanceList,
};
use crate::definition::{Definitions, Modifier};
use crate::engine::{InstanceNews, Walk, stat::ModifierOwner};
use crate::event::{EndReason, MissingDefinition};
use crate::time::{Cycle, Rate, Span};

impl Instance {
    pub(crate) fn look_up_definition(&mut self, definitions: &Definitions) {
        let id = definitions.current_effect(self.id());
        let found = definitions.shared_effect(id).cloned();
        self.offline = found.as_ref().map_or(self.offline, |found| found.offline);
        self.definition = found.map_or(Defined::No(id.as_str()), Defined::Yes);
    }

    /// For one of a snapshot, whose entity has yet to be spawned.
    pub(crate) fn with_new_entity(self, entity: Entity) -> Self {
        Self {
            entity,
            news: News::Started,
            ..self
        }
    }

    /// Keeps the remaining time and the tick's phase, as far as the definition allows.
    fn bind(&mut self, definitions: &Definitions) {
        self.look_up_definition(definitions);
        self.status = Status::Acting;
        self.follow_permanence();
        let limits = self
            .definition()
            .map(|own| (own.clamp_stacks(self.stacks), own.period()));
        if let Some((stacks, period)) = limits {
            self.stacks = stacks;
            self.tick = period.map(|period| {
                let mut tick = self.tick.unwrap_or(Cycle::new(period, Rate::ONE));
                tick.left = tick.left.clamp(Span::NANOSECOND, period);
                tick
            });
        }
        if let Some(formulas) = &mut self.formulas {
            formulas.captured.rename(definitions);
        }
    }
}

impl InstanceList {
    /// Binds the instances of one actor, and gives each its status.
    pub(crate) fn bound(mut instances: Vec<Instance>, definitions: &Definitions) -> Self {
        instances
            .iter_mut()
            .for_each(|instance| instance.bind(definitions));
        let mut list = Self::from(instances);
        list.wrong_statuses()
            .into_iter()
            .for_each(|slot| list[slot].flip());
        list
    }

    pub(crate) fn modifiers(&self) -> impl Iterator<Item = (&[Modifier], ModifierOwner)> {
        self.iter()
            .filter_map(|instance| Some((instance.acting()?.modifiers(), instance.owner())))
    }
}

impl Walk<'_> {
    /// The actor's stats must be freshly bound, and so have no modifier of an effect.
    pub(in crate::engine) fn bind_instances(
        &mut self,
        kept: &EntityHashSet,
        adopted: Vec<Instance>,
    ) {
        let (actor, now) = (self.actor.id, self.actor.effects.now());
        let overwritten = EntityHashSet::from_iter(adopted.iter().map(|instance| instance.entity));
        let mut instances = adopted;
        instances
            .iter_mut()
            .for_each(|instance| instance.as_of = now);
        for mut instance in self.actor.effects.take() {
            instance.pass_to(now);
            if kept.contains(&instance.entity) {
                instances.push(instance);
            } else if !instance.is_ended() && !overwritten.contains(&instance.entity) {
                instance.status = Status::Ended;
                self.tell(instance.ended(actor, EndReason::Removed));
                (self.engine.outbox.instances).push(InstanceNews {
                    actor,
                    instance,
                    is_new: false,
                });
            }
        }
        *self.actor.effects = InstanceList::bound(instances, self.definitions);
        if let Some(stats) = &mut self.actor.stats {
            stats.add_effect_modifiers(self.actor.effects.modifiers());
        }
        self.step.is_retagged = true;
        for slot in 0..self.actor.effects.len() {
            let instance = &mut self.actor.effects[slot];
            instance.set_live_values(instance.read_live_values(self.actor.stats.as_ref()));
            let outbox = &mut self.engine.outbox;
            if instance.definition().is_none() {
                outbox
                    .missing
                    .push(MissingDefinition::Effect(instance.id()));
            }
            self.engine.note_serial(instance.serial);
            let news = mem::replace(&mut instance.news, News::None);
            self.touch(slot, news.max(News::Sourced));
            self.schedule(slot);
        }
    }
}
