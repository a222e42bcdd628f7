//! The sources of an actor's instances, as they go and come back.

use bevy::ecs::entity::Entity;

use super::instance::{LOST_SOURCE, News, known};
use crate::definition::Key;
use crate::engine::{Slot, Walk};
use crate::event::EndReason;

impl Walk<'_> {
    /// The instances of sources that are gone end, or lose their source.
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
            } else {
                self.set_source(slot, Some(LOST_SOURCE));
            }
        }
    }

    /// Takes a source that may come back off its instances without ending any, and returns them.
    pub(crate) fn await_source(&mut self, source: Entity) -> Vec<Entity> {
        let slots = self.actor.effects.slots(Key::Source(source));
        slots
            .iter()
            .for_each(|&slot| self.set_source(slot, Some(LOST_SOURCE)));
        slots
            .iter()
            .map(|&slot| self.actor.effects[slot].entity)
            .collect()
    }

    /// Gives an instance the source that it was saved with, unless it has had another since.
    pub(crate) fn regain_source(&mut self, instance: Entity, source: Entity) {
        for slot in self.actor.effects.slots(Key::Instance(instance)) {
            if self.actor.effects[slot].source == Some(LOST_SOURCE) {
                self.set_source(slot, Some(source));
            }
        }
    }

    #[inline]
    pub(super) fn set_source(&mut self, slot: Slot, source: Option<Entity>) {
        if self.actor.effects[slot].source != source {
            self.actor.effects.set_source(slot, source);
            self.touch(slot, News::Changed);
            self.engine
                .outbox
                .sources
                .extend(known(source).map(|source| (source, self.actor.id)));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::effect::LOST_SOURCE;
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
        let [beam, burn] = ["beam", "burn"].map(|id| rig.apply_from("hero", id, "imp"));
        let (imp, orc) = (rig.id("imp"), rig.id("orc"));
        assert_eq!(
            rig.walk("hero", |walk| walk.await_source(imp)),
            [beam, burn]
        );
        assert_eq!(rig.effect("hero", "beam").source, Some(LOST_SOURCE));
        rig.apply_from("hero", "burn", "orc");
        for instance in [beam, burn] {
            rig.walk("hero", |walk| walk.regain_source(instance, imp));
        }
        assert_eq!(
            ["beam", "burn"].map(|id| rig.effect("hero", id).source),
            [Some(imp), Some(orc)]
        );
    }
}
