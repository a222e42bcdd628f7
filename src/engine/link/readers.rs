//! Keeping up the copies that actors have of each other's stats: through links, and by `capture: Live`.
//!
//! A change lists its readers, and each then reads all that it copies. They take turns in a queue, and not
//! on the call stack, since a chain of links may be long.

use std::collections::VecDeque;

use bevy::ecs::entity::{Entity, EntityHashMap, EntityIndexSet};
use bevy::platform::collections::HashSet;

use crate::definition::{Capture, EffectDefinition, Key, LinkId};
use crate::engine::{
    Among, Inputs, Presence, Slot, Walk,
    effect::known,
    stat::{CapturedStats, value_at},
};
use crate::event::Age;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Outdated {
    Links,
    /// What it has captured from this source.
    Captures(Entity),
    /// It has been rebuilt.
    All,
}

/// What a walk knows of its actors' ties, beside what the host does.
#[derive(Default)]
pub(in crate::engine) struct Ties {
    readers: VecDeque<(Entity, Outdated)>,
    queued: HashSet<(Entity, Outdated)>,
    is_updating: bool,
    /// The links that this walk has set.
    followers: Vec<(Entity, LinkId, (Age, Entity))>,
    /// For each source whose changes matter within the walk: the actors that it has affected in that.
    affected: EntityHashMap<EntityIndexSet>,
}

impl Ties {
    fn outdate(&mut self, reader: Entity, what: Outdated) {
        if self.queued.insert((reader, what)) {
            self.readers.push_back((reader, what));
        }
    }

    pub(super) fn add_follower(&mut self, end: Entity, link: LinkId, follower: (Age, Entity)) {
        self.followers.push((end, link, follower));
    }

    pub(super) fn new_followers(
        &self,
        end: Entity,
        link: LinkId,
    ) -> impl Iterator<Item = (Age, Entity)> {
        self.followers
            .iter()
            .filter(move |new| (new.0, new.1) == (end, link))
            .map(|new| new.2)
    }

    #[inline]
    pub(in crate::engine) fn clear(&mut self) {
        self.followers.clear();
        if !self.affected.is_empty() {
            self.affected = EntityHashMap::new();
        }
    }
}

impl Walk<'_> {
    /// Notes that an instance has got its source.
    #[inline]
    pub(in crate::engine) fn note_source(&mut self, slot: Slot) {
        let instance = &self.actor.effects[slot];
        if let Some(source) = known(instance.source)
            && (instance.is_live() || self.engine.timeline.has_departures)
        {
            self.engine
                .ties
                .affected
                .entry(source)
                .or_default()
                .insert(self.actor.id);
        }
    }

    /// The other actors that may have an effect or gear from this one, or a link to it.
    pub(in crate::engine) fn affected(&self, among: Among) -> Vec<Entity> {
        let mut all = self.host.affected(self.actor.id, among);
        all.extend(
            self.engine
                .ties
                .affected
                .get(&self.actor.id)
                .into_iter()
                .flatten(),
        );
        all.retain(|&other| other != self.actor.id);
        all
    }

    /// A stat has changed that others read through these links, or that they capture.
    #[inline]
    pub(in crate::engine) fn tell_readers(&mut self, links: &[LinkId], is_captured: bool) {
        for &link in links {
            for follower in self.followers(link) {
                self.engine.ties.outdate(follower, Outdated::Links);
            }
        }
        if is_captured && !self.actor.role.is_remote() {
            let source = self.actor.id;
            for holder in self.affected(Among::Tied).into_iter().chain([source]) {
                self.engine.ties.outdate(holder, Outdated::Captures(source));
            }
        }
    }

    /// The actor reads all that it copies afresh, and so do those that copy from it.
    pub(in crate::engine) fn renew_ties(&mut self) {
        let has_live = self
            .actor
            .effects
            .alive()
            .any(|(_, instance)| instance.is_live());
        if has_live || !self.actor.links.ends.is_empty() {
            self.engine.ties.outdate(self.actor.id, Outdated::All);
        }
        let definitions = self.definitions;
        let is_read = |&link: &LinkId| {
            definitions
                .read_link(link)
                .is_some_and(|read| !read.stats.is_empty())
        };
        self.tell_readers(
            &Vec::from_iter(definitions.links().filter(is_read)),
            definitions.has_live_captures(),
        );
        self.update_readers();
    }

    #[inline]
    pub(in crate::engine) fn update_readers(&mut self) {
        if !self.engine.ties.readers.is_empty() && !self.engine.ties.is_updating {
            self.update_each_reader();
        }
    }

    fn update_each_reader(&mut self) {
        self.engine.ties.is_updating = true;
        while let Some((reader, what)) = self.engine.ties.readers.pop_front() {
            self.engine.ties.queued.remove(&(reader, what));
            if let Some(member) = self.join(reader) {
                self.on(member, |walk| walk.update(what));
            }
        }
        self.engine.ties.is_updating = false;
    }

    fn update(&mut self, what: Outdated) {
        match what {
            Outdated::Links => self.read_links(),
            Outdated::Captures(source) => self
                .actor
                .effects
                .slots(Key::Source(source))
                .into_iter()
                .for_each(|slot| self.recapture(slot)),
            Outdated::All => {
                self.mute_circles();
                self.read_links();
                (0..self.actor.effects.len()).for_each(|slot| self.recapture(slot));
            }
        }
        self.wake_holds();
    }

    /// A patch, a load or a spawn can close a circle that nobody could refuse. The link stays, and reads 0.
    fn mute_circles(&mut self) {
        for (link, end) in self.actor.links.clone().iter() {
            let checked = self.check_circle(link, end);
            self.actor
                .stats
                .iter_mut()
                .for_each(|stats| stats.set_muted(link, checked.is_err()));
            if let Err(why) = checked {
                self.engine
                    .outbox
                    .complain(format_args!("the stats of a link are not read: {why}"));
            }
        }
    }

    pub(super) fn read_links(&mut self) {
        let definitions = self.definitions;
        for (link, end) in self.actor.links.ends.clone() {
            let read = definitions
                .read_link(link)
                .map_or(&[][..], |read| &read.stats);
            let is_read = !read.is_empty()
                && self
                    .actor
                    .stats
                    .as_ref()
                    .is_some_and(|own| !own.is_muted(link));
            let end = end.filter(|&end| is_read && self.presence(end) == Presence::Here);
            // One that cannot be had now tells its readers when it is free.
            let Some(member) = end.map_or(Some(None), |end| self.join(end).map(Some)) else {
                continue;
            };
            // A client gets these from the server, which sees every end.
            let is_remote = self.actor.role.is_remote();
            for &(stat, copy) in read
                .iter()
                .filter(|&&(_, copy)| !is_remote || !definitions.node(copy).is_followed())
            {
                let value = member.map_or(0.0, |member| {
                    value_at(self.actor_at(member).stats.as_ref(), stat, definitions)
                });
                self.step.changed.stats |= self
                    .actor
                    .stats
                    .as_mut()
                    .is_some_and(|own| own.set_copy(copy, value, definitions));
            }
        }
        self.actor.stats.iter_mut().for_each(|own| own.recompute());
        self.follow_stats();
    }

    /// What an effect with `capture: Live` reads from this source now.
    pub(in crate::engine) fn live_capture(
        &mut self,
        definition: &EffectDefinition,
        source: Option<Entity>,
    ) -> Option<CapturedStats> {
        let source = source.filter(|&source| {
            definition.capture == Capture::Live && self.presence(source) == Presence::Here
        })?;
        let member = self.join(source)?;
        Some(CapturedStats::of(
            Inputs::of_stats(self.actor_at(member).stats.as_ref()),
            definition,
        ))
    }

    fn recapture(&mut self, slot: Slot) {
        let instance = &self.actor.effects[slot];
        let is_live = instance.is_live() && !instance.is_ended() && !self.actor.role.is_remote();
        if let Some(definition) = instance.definition().filter(|_| is_live).cloned()
            && let Some(captured) = self.live_capture(&definition, instance.source)
        {
            self.replace_captured(slot, &captured);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::rig::at_any_rate;

    #[test]
    fn a_live_capture_follows_its_source_and_keeps_the_last_values() {
        const ROT: &str = r#"(
            stats: {"power": (base: 10)},
            effects: {
                "rot": (duration: 10, capture: Live, tick: (every: 1, amount: "source.power")),
                "surge": (duration: 2.5, modifiers: [(stat: "power", op: Flat(90))]),
            },
        )"#;
        at_any_rate(ROT, |rig| {
            rig.apply_from("foe", "rot", "mage");
            rig.apply("mage", "surge");
            rig.play("5");
            rig.set_base("mage", "power", 7.0);
            rig.despawn("mage");
            rig.play("5");
            assert_eq!(rig.ticks("foe", "rot"), (10, 265.0));
        });
    }
}
