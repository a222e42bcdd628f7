//! The sources and targets of an actor's instances, as they go and come back.

use bevy::ecs::entity::Entity;

use super::instance::{LOST_SOURCE, News, is_awaited};
use crate::definition::Key;
use crate::engine::{Slot, Walk};
use crate::event::EndReason;

impl Walk<'_> {
    /// The instances of sources that are gone end, or lose their source, and links to them are cleared. A
    /// source that is awaited stays on all that does not end with it.
    pub(crate) fn lose_sources(&mut self, gone: &[Entity]) {
        for slot in self
            .actor
            .effects
            .slots_of_any(gone.iter().copied().map(Key::Source))
        {
            if self.actor.effects[slot]
                .definition()
                .is_some_and(|own| own.ends_with_source)
            {
                self.end(slot, EndReason::SourceGone, None);
            } else if !self.actor.effects[slot].source.is_some_and(is_awaited) {
                self.set_source(slot, Some(LOST_SOURCE));
            }
        }
        let targets = gone
            .iter()
            .filter(|&&target| !is_awaited(target))
            .copied()
            .map(Key::Target);
        self.actor
            .effects
            .slots_of_any(targets)
            .into_iter()
            .for_each(|slot| self.set_target(slot, None));
        if !self.actor.links.ends.is_empty() {
            gone.iter()
                .filter(|&&end| !is_awaited(end))
                .for_each(|&end| self.replace_link_end(end, None));
        }
    }

    pub(in crate::engine) fn lose_gear(&mut self, sources: &[Entity]) {
        for &source in sources {
            if let Some(stats) = self
                .actor
                .stats
                .as_mut()
                .filter(|stats| stats.has_gear_from(source))
            {
                stats.remove_modifiers(source);
                self.step.changed.stats = true;
            }
        }
        self.follow_stats();
    }

    /// A keyed actor has left or come back, so its instances and the links to it get another id for it.
    pub(crate) fn replace_source(&mut self, old: Entity, new: Entity) {
        for slot in self.actor.effects.slots(Key::Source(old)) {
            self.set_source(slot, Some(new));
        }
        let new = Some(new).filter(|&new| new != LOST_SOURCE);
        self.actor
            .effects
            .slots(Key::Target(old))
            .into_iter()
            .for_each(|slot| self.set_target(slot, new));
        self.replace_link_end(old, new);
        self.renew_ties();
    }

    #[inline]
    pub(super) fn set_target(&mut self, slot: Slot, target: Option<Entity>) {
        if self.actor.effects[slot].target() != target {
            self.actor
                .effects
                .rekey(slot, |instance| instance.set_target(target));
            self.touch(slot, News::Sourced);
        }
    }

    #[inline]
    pub(super) fn set_source(&mut self, slot: Slot, source: Option<Entity>) {
        if self.actor.effects[slot].source != source {
            self.actor
                .effects
                .rekey(slot, |instance| instance.source = source);
            self.touch(slot, News::Sourced);
            self.note_source(slot);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::effect::stand_in;
    use crate::engine::rig::Rig;

    #[test]
    fn a_tied_follow_up_does_not_start_once_its_source_is_gone() {
        let mut rig = Rig::new(
            r#"(effects: {"charge": (duration: 2, then: "beam"), "beam": (duration: 9, ends_with_source: true)})"#,
        );
        rig.apply_from("hero", "charge", "imp");
        rig.apply("foe", "charge");
        rig.despawn("imp");
        rig.away("1");
        rig.play("1");
        assert_eq!((rig.ids("hero"), rig.ids("foe")), (vec![], vec!["beam"]));
    }

    #[test]
    fn an_instance_waits_for_its_source_and_gets_it_back_unless_it_has_had_another() {
        let mut rig = Rig::new(
            r#"(effects: {"beam": (duration: 9, ends_with_source: true), "burn": (duration: 9)})"#,
        );
        rig.apply_from("hero", "beam", "imp");
        rig.apply_from("hero", "burn", "imp");
        let (imp, orc, awaited) = (rig.id("imp"), rig.id("orc"), stand_in(0));
        rig.walk("hero", |walk| walk.replace_source(imp, awaited));
        assert_eq!(rig.effect("hero", "beam").source, Some(awaited));
        rig.apply_from("hero", "burn", "orc");
        rig.walk("hero", |walk| walk.replace_source(awaited, imp));
        assert_eq!(
            ["beam", "burn"].map(|id| rig.effect("hero", id).source),
            [Some(imp), Some(orc)]
        );
    }
}
