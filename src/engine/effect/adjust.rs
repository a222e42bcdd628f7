//! Removing, dispelling and adjusting instances.

use bevy::ecs::entity::Entity;

use super::{instance::Instance, list::Slots, request::EffectSelector};
use crate::definition::{Adjust, Key, Tag};
use crate::engine::{Slot, Walk, pool::Pools};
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
            Self::Restart => instance.restart(left.and(instance.given_duration())),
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

    /// Lowers the magnitude of an instance that has absorbed something. With none left it is removed.
    pub(in crate::engine) fn use_up(&mut self, slot: Slot, left: f64, by: Option<Entity>) {
        if left != self.actor.effects[slot].magnitude {
            self.edit(slot, |instance| instance.magnitude = left);
        }
        if left == 0.0 {
            return self.end(slot, EndReason::Removed, by);
        }
        if self.actor.effects[slot]
            .definition()
            .is_some_and(|own| !own.modifiers.is_empty() || own.exclusive_strongest())
        {
            self.propagate(slot);
            self.reconsider(slot);
        }
    }

    /// Only its pool ends an instance that a level holds.
    pub(super) fn can_dispel(&self, instance: &Instance) -> bool {
        let may_be_held = instance.definition().is_some_and(|own| {
            own.derived.levels > 0
                && (instance.source.is_none() || !own.is_separate() && !own.per_source)
        });
        let is_held = || {
            self.actor
                .pools
                .iter()
                .flat_map(Pools::level_effects)
                .any(|id| id == instance.id())
        };
        instance.takes_part() && !(may_be_held && is_held())
    }

    pub(in crate::engine) fn dispel(
        &mut self,
        tag: Tag,
        newest: usize,
        by: Option<Entity>,
    ) -> usize {
        let found = self.actor.effects.find(Key::Tag(tag)).rev();
        let found = found.filter_map(|(slot, instance)| self.can_dispel(instance).then_some(slot));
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

#[cfg(test)]
mod tests {
    use crate::definition::Adjust;
    use crate::engine::rig::{Rig, time};
    use crate::engine::{Done, Operation};
    use crate::event::EndReason;
    use std::time::Duration;

    const BASICS: &str = r#"(
        stats: {"power": (base: 1000)},
        effects: {
            "ring": (duration: "permanent"),
            "fury": (duration: 10, modifiers: [(stat: "power", op: PercentAdd(0.18))], max_stacks: 2),
        },
    )"#;

    #[test]
    fn time_and_stacks_can_be_adjusted() {
        let mut rig = Rig::new(BASICS);
        rig.apply("hero", "fury");
        rig.apply("hero", "ring");
        let mut adjust = |id, adjust| {
            rig.adjust("hero", id, adjust);
            let effect = rig.effect("hero", id);
            (
                effect.remaining.map(Duration::from),
                effect.stacks,
                rig.stat("hero", "power"),
            )
        };
        assert_eq!(
            adjust("fury", Adjust::Lengthen(time("5"))),
            (Some(time("15")), 1, 1180.0)
        );
        assert_eq!(
            adjust("fury", Adjust::Shorten(time("7"))),
            (Some(time("8")), 1, 1180.0)
        );
        assert_eq!(
            adjust("fury", Adjust::AddStacks(5)),
            (Some(time("8")), 2, 1360.0)
        );
        assert_eq!(
            adjust("fury", Adjust::RemoveStacks(1)),
            (Some(time("8")), 1, 1180.0)
        );
        assert_eq!(adjust("ring", Adjust::Shorten(time("7"))).0, None);
        assert_eq!(
            adjust("ring", Adjust::SetRemaining(time("2").into())).0,
            Some(time("2"))
        );

        rig.adjust("hero", "fury", Adjust::SetStacks(0));
        rig.adjust("hero", "ring", Adjust::Shorten(time("1h")));
        assert_eq!(
            rig.ends(),
            [("fury", EndReason::Removed), ("ring", EndReason::Expired)]
        );
    }

    const TAGS: &str = r#"(
        stats: {"speed": (base: 100), "haste": (base: 1), "tenacity": (base: 1)},
        effects: {
            "root": (duration: 4, scale: "tenacity", modifiers: [(stat: "speed", op: Override(0))], tick: (every: 1), tags: ["stun", "bad"]),
            "poison": (duration: 8, tags: ["toxin", "bad"], stacking: Separate),
        },
    )"#;

    #[test]
    fn a_dispel_takes_all_or_the_newest() {
        let mut rig = Rig::new(TAGS);
        let dispel = |tag: &str, count| Operation::Dispel(tag.into(), count, None);
        let oldest = rig.apply("hero", "poison");
        rig.apply("hero", "root");
        rig.apply("hero", "poison");
        assert_eq!(rig.perform("hero", dispel("bad", 2)), Ok(Done::Count(2)));
        assert_eq!(rig.instances("hero"), [oldest]);
        rig.perform("hero", dispel("toxin", usize::MAX)).unwrap();
        assert!(rig.ids("hero").is_empty());
    }
}
