//! Removing, dispelling and adjusting instances.

use bevy::ecs::entity::Entity;

use super::{instance::Instance, list::Slots, request::EffectSelector};
use crate::definition::{Adjust, Key, Tag};
use crate::engine::Walk;
use crate::error::EffectError;
use crate::event::EndReason;

impl Adjust {
    /// Changes the time, and returns the stacks that it should have.
    fn apply_to(self, instance: &mut Instance) -> u32 {
        let left = instance.remaining;
        match self {
            Self::Lengthen(more) => instance.set_remaining(left.map(|left| left + more.into())),
            Self::Shorten(less) => instance.set_remaining(left.map(|left| left - less.into())),
            Self::SetRemaining(remaining) => instance.set_remaining(remaining.span()),
            Self::AddStacks(more) => return instance.stacks.saturating_add(more),
            Self::RemoveStacks(less) => return instance.stacks.saturating_sub(less),
            Self::SetStacks(stacks) => return stacks,
        }
        instance.stacks
    }
}

impl Walk<'_> {
    /// Rules do not see frozen instances, and nothing else runs while there are any.
    fn select(&self, which: EffectSelector) -> Result<Slots, EffectError> {
        let key = match which {
            EffectSelector::Id(id) => Key::Id(id),
            EffectSelector::Instance(entity) => Key::Instance(entity),
            EffectSelector::FromSource { source, .. } => Key::Source(source),
        };
        let found =
            Slots::from_iter(self.actor.effects.find(key).filter_map(|(slot, instance)| {
                (which.matches(instance.entity, instance) && instance.takes_part()).then_some(slot)
            }));
        match which
            .id()
            .filter(|&id| found.is_empty() && self.definitions.effect(id).is_none())
        {
            Some(id) => Err(self.definitions.unknown_effect(id).into()),
            None => Ok(found),
        }
    }

    pub(crate) fn remove(
        &mut self,
        which: EffectSelector,
        by: Option<Entity>,
    ) -> Result<usize, EffectError> {
        let found = self.select(which)?;
        found
            .iter()
            .for_each(|&slot| self.end(slot, EndReason::Removed, by));
        Ok(found.len())
    }

    pub(in crate::engine) fn dispel(
        &mut self,
        tag: Tag,
        newest: usize,
        by: Option<Entity>,
    ) -> usize {
        let found = self.actor.effects.find(Key::Tag(tag)).rev();
        let found = found.filter_map(|(slot, instance)| instance.takes_part().then_some(slot));
        let found = Slots::from_iter(found.take(newest));
        if let Some(unknown) = found
            .is_empty()
            .then(|| self.definitions.unknown_tag(tag))
            .flatten()
        {
            self.engine
                .outbox
                .complain(format_args!("nothing was dispelled: {unknown}"));
        }
        found
            .iter()
            .rev()
            .for_each(|&slot| self.end(slot, EndReason::Dispelled, by));
        found.len()
    }

    pub(in crate::engine) fn adjust(
        &mut self,
        which: EffectSelector,
        adjust: Adjust,
        by: Option<Entity>,
    ) -> Result<usize, EffectError> {
        let found = self.select(which)?;
        for &slot in &found {
            let stacks = self.edit(slot, |instance| {
                let wanted = adjust.apply_to(instance);
                if wanted > 0 {
                    instance.stacks = instance
                        .definition()
                        .map_or(wanted, |own| own.clamp_stacks(wanted));
                }
                wanted
            });
            match stacks {
                0 => self.end(slot, EndReason::Removed, by),
                _ => self.propagate(slot),
            }
        }
        Ok(found.len())
    }
}
