//! Setting, clearing and following links.

use std::mem;

use bevy::ecs::entity::{Entity, EntityHashSet};

use crate::definition::{LinkId, When};
use crate::engine::{
    Among, Presence, Reach, Walk,
    effect::{is_awaited, known},
};
use crate::error::LinkError;
use crate::event::MissingDefinition;

/// How many actors the stats of one may depend on.
const MOST_ABOVE: usize = 1024;

impl Walk<'_> {
    pub(in crate::engine) fn link(
        &mut self,
        link: LinkId,
        end: Option<Entity>,
    ) -> Result<(), LinkError> {
        if self.definitions.read_link(link).is_none() {
            return Err(self.definitions.unknown_link(link).into());
        }
        let old = self.actor.links.end(link);
        if let Some(end) = end.filter(|&end| Some(end) != old) {
            if self.presence(end) == Presence::Gone {
                return Err(LinkError::EndGone(link));
            }
            self.check_circle(link, end)?;
        }
        if end != old {
            self.point(link, end);
            if old.is_some() {
                self.queue_about(When::Unlinked(link), old);
            }
            if end.is_some() {
                self.queue_about(When::Linked(link), end);
            }
        }
        Ok(())
    }

    fn point(&mut self, link: LinkId, end: Option<Entity>) {
        self.actor.links.set(link, end);
        self.step.changed.links = true;
        if let Some(end) = end {
            self.engine.outbox.sources.push((end, self.actor.id));
            self.engine
                .ties
                .add_follower(end, link, (self.actor.age, self.actor.id));
        }
        self.actor
            .stats
            .iter_mut()
            .for_each(|stats| stats.set_muted(link, false));
        self.read_links();
    }

    /// Searches the actors whose stats this one's would depend on.
    pub(super) fn check_circle(&mut self, link: LinkId, end: Entity) -> Result<(), LinkError> {
        let definitions = self.definitions;
        let feeds_stats = |link| {
            definitions
                .read_link(link)
                .is_some_and(|read| read.feeds_stats)
        };
        let (mut waiting, mut seen) = (
            Vec::from_iter(feeds_stats(link).then_some(end)),
            EntityHashSet::new(),
        );
        while let Some(next) = waiting.pop() {
            if next == self.actor.id {
                return Err(LinkError::Circle(link));
            }
            if seen.insert(next)
                && let Some(member) = self.join(next)
            {
                let links = self.actor_at(member).links.iter();
                waiting.extend(links.filter_map(|(link, end)| feeds_stats(link).then_some(end)));
            }
            if seen.len() > MOST_ABOVE {
                return Err(LinkError::TooDeep(link));
            }
        }
        Ok(())
    }

    /// Fires the `Linked` rules of the links that the actor was spawned with.
    pub(crate) fn announce_links(&mut self) {
        if mem::take(&mut self.actor.links.is_new) {
            self.step.changed.links = true;
            for (link, end) in self.actor.links.clone().iter() {
                self.queue_about(When::Linked(link), Some(end));
            }
        }
    }

    /// After a rebuild. A link to what is gone is cleared, and fires no rule.
    pub(in crate::engine) fn bind_links(&mut self, gone: &[Entity]) {
        let (actor, outbox) = (self.actor.id, &mut self.engine.outbox);
        for (link, end) in &mut self.actor.links.ends {
            if !self.actor.role.is_remote() {
                self.step.changed.links |= end
                    .take_if(|end| gone.contains(end) && !is_awaited(*end))
                    .is_some();
                outbox.sources.extend(end.map(|end| (end, actor)));
            }
            if end.is_some() && self.definitions.read_link(*link).is_none() {
                outbox.missing.push(MissingDefinition::Link(*link));
            }
        }
        self.renew_ties();
    }

    /// Points the links that end at `old` to `new`. With `None` that end is gone for good.
    pub(in crate::engine) fn replace_link_end(&mut self, old: Entity, new: Option<Entity>) {
        for (link, _) in self
            .actor
            .links
            .ends
            .clone()
            .into_iter()
            .filter(|&(_, end)| end == Some(old))
        {
            self.point(link, new);
            if new.is_none() {
                self.queue_about(When::Unlinked(link), None);
            }
        }
    }

    /// With no link, that is the actor itself.
    #[inline]
    pub(in crate::engine) fn reach_link(&mut self, link: Option<LinkId>) -> Reach {
        match link.map(|link| self.actor.links.end(link)) {
            None => Reach::Here(self.member),
            Some(end) => end.map_or(Reach::Nowhere, |end| self.reach(end)),
        }
    }

    /// The actors whose link points to this one, oldest first.
    pub(in crate::engine) fn followers(&mut self, link: LinkId) -> Vec<Entity> {
        let (id, members) = (self.actor.id, &*self);
        let mut all = self.host.followers(id, link);
        all.extend(self.engine.ties.new_followers(id, link));
        all.sort_unstable();
        all.dedup();
        let has_left = |actor| {
            members
                .member_of(actor)
                .is_some_and(|member| members.actor_at(member).links.end(link) != Some(id))
        };
        all.into_iter()
            .filter_map(|(_, actor)| (!has_left(actor)).then_some(actor))
            .collect()
    }

    /// Borrows all that the actor can reach, or be reached by.
    pub(in crate::engine) fn join_all_tied(&mut self) {
        let instances = self.actor.effects.alive().map(|(_, instance)| instance);
        let tied = instances.filter(|instance| instance.is_tied_to_source());
        let mut all = Vec::from_iter(tied.filter_map(|instance| known(instance.source)));
        all.extend(
            self.actor
                .effects
                .alive()
                .filter_map(|(_, instance)| known(instance.tied_target())),
        );
        all.extend(self.actor.links.iter().map(|(_, end)| end));
        all.extend(self.host.affected(self.actor.id, Among::Tied));
        all.into_iter().for_each(|actor| _ = self.join(actor));
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::{Operation, Refusal, rig::Rig};
    use crate::error::{CooldownError, LinkError};

    const PACK: &str = r#"(
        links: ["owner", "pet"],
        stats: {"power": (base: 1, formula: "owner.power"), "morale": (base: 10)},
        pools: {"gold": (start: 25), "energy": (max: 10)},
        effects: {
            "rage": (duration: 5, if: "owner.pool.gold >= 20", modifiers: [(stat: "power", op: Flat(10))]),
            "cheered": (duration: "permanent", per_source: true, modifiers: [(stat: "morale", op: Flat(4))]),
            "banner": (duration: "permanent", on: [
                (when: Linked("owner"), do: [ToOther(Apply("cheered"))]),
                (when: Unlinked("owner"), do: [ToOther(Remove("cheered")), Emit("left")]),
            ]),
        },
        cooldowns: {
            "upgrade": (cost: {"owner.gold": 10, "energy": 3}),
            "tribute": (do: [To("pet", Gain("owner.gold", 1))]),
            "howl": (do: [ToEach("owner", Apply("rage"))]),
        },
    )"#;

    #[test]
    fn a_stat_follows_a_chain_of_links_and_reads_zero_where_it_ends() {
        let mut rig = Rig::new(PACK);
        rig.link("wolf", "owner", "hunter");
        rig.link("flea", "owner", "wolf");
        rig.apply("wolf", "rage");
        assert_eq!(rig.stat("flea", "power"), 13.0);
        rig.away("5");
        assert_eq!(rig.stat("flea", "power"), 3.0);
        rig.despawn("hunter");
        assert_eq!(rig.stat("flea", "power"), 2.0);
    }

    #[test]
    fn only_a_link_that_stats_read_may_not_close_a_circle() {
        let mut rig = Rig::new(PACK);
        rig.link("wolf", "owner", "hunter");
        rig.link("hunter", "pet", "wolf");
        for end in ["wolf", "hunter"] {
            let link = Operation::Link("owner".into(), Some(rig.id(end)));
            assert!(matches!(
                rig.perform("hunter", link),
                Err(Refusal::Link(LinkError::Circle(_)))
            ));
        }
        assert_eq!(rig.stat("wolf", "power"), 2.0);
    }

    #[test]
    fn a_cost_at_a_link_is_all_or_nothing() {
        let mut rig = Rig::new(PACK);
        assert_eq!(
            rig.try_use("hut", "upgrade"),
            Err(CooldownError::LacksLink("owner".into()))
        );
        rig.link("hut", "owner", "lord");
        assert_eq!(
            [(); 3].map(|()| rig.try_use("hut", "upgrade").is_ok()),
            [true, true, false]
        );
        assert_eq!(
            [
                rig.pool("lord", "gold"),
                rig.pool("hut", "energy"),
                rig.pool("hut", "gold")
            ],
            [5.0, 4.0, 25.0]
        );
    }

    #[test]
    fn a_link_inside_an_action_is_that_of_the_actor_that_it_is_done_to() {
        let mut rig = Rig::new(PACK);
        rig.link("keeper", "pet", "wolf");
        rig.link("keeper", "owner", "king");
        rig.link("wolf", "owner", "hunter");
        rig.try_use("keeper", "tribute").unwrap();
        assert_eq!(
            [rig.pool("hunter", "gold"), rig.pool("king", "gold")],
            [26.0, 25.0]
        );
    }

    #[test]
    fn to_each_reaches_those_that_point_here_now() {
        let mut rig = Rig::new(PACK);
        ["a", "b", "c"]
            .into_iter()
            .for_each(|name| rig.link(name, "owner", "hunter"));
        rig.link("b", "owner", "poacher");
        rig.try_use("hunter", "howl").unwrap();
        assert_eq!(["a", "b", "c"].map(|name| rig.ids(name).len()), [1, 0, 1]);
    }

    #[test]
    fn a_banner_takes_only_its_own_cheer_along_and_a_load_fires_no_rule() {
        let mut rig = Rig::new(PACK);
        for bearer in ["one", "two"] {
            rig.apply(bearer, "banner");
            rig.link(bearer, "owner", "north");
        }
        rig.away("1");
        assert_eq!((rig.stat("north", "morale"), rig.emitted()), (18.0, vec![]));
        rig.link("one", "owner", "south");
        assert_eq!(
            ["north", "south"].map(|army| rig.stat(army, "morale")),
            [14.0; 2]
        );
        rig.despawn("north");
        assert_eq!(rig.emitted(), ["left"; 2]);
    }
}
