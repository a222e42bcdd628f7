//! The way of one hit: the dealer's rules, the kind's `amount`, the victim's rules, the pool, and then the rules
//! that hear of it. The walk is at the victim.

use bevy::ecs::entity::Entity;

use super::request::Hit;
use crate::definition::{
    Amount, Direction, Key, Stage, Tag, When, finite, round_finely, round_significant,
    without_noise,
};
use crate::engine::{
    InPlace, Member, Reach, Slot, Walk,
    effect::known,
    pool::Movement,
    rule::{Asker, Cause, Context, HitFacts, Passing},
};
use crate::error::HitError;
use crate::event::{HitLanded, PoolCause};

/// What a hit does next.
#[derive(Clone, Copy, PartialEq)]
enum Leg {
    Leave,
    Arrive,
    Land,
    BeHeard,
}

#[derive(Clone, Copy)]
pub(in crate::engine) struct Flight {
    victim: Entity,
    /// With its amount and its tags as they are by now.
    hit: Hit,
    cause: PoolCause,
    /// More than one only for the ticks of an actor whose rules rest.
    count: u64,
    next: Leg,
    absorbed: f64,
    moved: f64,
    emptied: bool,
}

impl Flight {
    #[inline]
    pub(in crate::engine) fn cause_for(&self, name: Tag) -> Option<Cause> {
        let other = if self.next == Leg::Arrive {
            Some(self.victim)
        } else {
            self.hit.dealer
        };
        self.names()
            .any(|own| own == name)
            .then(|| self.cause(other))
    }

    #[inline]
    fn names(&self) -> impl Iterator<Item = Tag> + use<> {
        let tags = self.hit.tags;
        (0..tags.len())
            .map(move |at| tags[at])
            .chain([Tag::of_hit(self.hit.kind)])
    }

    #[inline]
    fn cause(&self, other: Option<Entity>) -> Cause {
        let hit = HitFacts {
            tags: self.hit.tags,
            absorbed: self.absorbed,
            moved: self.moved,
            emptied: self.emptied,
        };
        Cause {
            amount: self.hit.amount,
            hit,
            ..Cause::about(other)
        }
    }

    fn event(&self) -> HitLanded {
        HitLanded {
            entity: self.victim,
            dealer: known(self.hit.dealer),
            kind: self.hit.kind,
            tags: self.hit.tags,
            cause: self.cause,
            count: self.count,
            amount: round_significant(self.hit.amount),
            absorbed: round_significant(self.absorbed),
            moved: self.moved,
            emptied: self.emptied,
        }
    }
}

impl Walk<'_> {
    /// It sets out as soon as the work at hand has returned.
    #[inline]
    pub(in crate::engine) fn send_hit(
        &mut self,
        hit: Hit,
        cause: PoolCause,
        asker: Asker,
    ) -> Result<(), HitError> {
        if self.definitions.hit(hit.kind).is_none() {
            return Err(self.definitions.unknown_hit(hit.kind).into());
        }
        if !(0.0..=f64::MAX).contains(&hit.amount) {
            return Err(HitError::InvalidAmount(hit.amount));
        }
        self.actor.pools.as_ref().ok_or(HitError::NoPools)?;
        self.launch(hit, cause, 1, asker);
        Ok(())
    }

    /// For an instance whose ticks are hits. `worth` is that of each.
    #[inline]
    pub(in crate::engine) fn hit_by_ticks(&mut self, slot: Slot, worth: f64, count: u64) {
        let instance = &self.actor.effects[slot];
        if let Some(own) = instance
            .definition()
            .map(|own| &own.derived)
            .filter(|_| self.actor.pools.is_some())
            && let Some(kind) = own.hit
        {
            let hit = Hit {
                kind,
                amount: worth.max(0.0),
                tags: own.tags,
                dealer: instance.source,
            };
            self.launch(hit, instance.tick_cause(), count, Asker::Nobody);
        }
    }

    #[inline]
    fn launch(&mut self, hit: Hit, cause: PoolCause, count: u64, asker: Asker) {
        let flight = Flight {
            victim: self.actor.id,
            hit,
            cause,
            count,
            next: Leg::Leave,
            absorbed: 0.0,
            moved: 0.0,
            emptied: false,
        };
        self.interrupt(InPlace::Start(Passing::Hit(flight), asker));
    }

    #[inline]
    fn flight(&mut self) -> Option<&mut Flight> {
        match self.engine.passages.innermost()? {
            Passing::Hit(flight) => Some(flight),
            Passing::Application(_) => None,
        }
    }

    /// The dealer, if any rule of it could hear of a hit.
    #[inline]
    fn hearing_dealer(&mut self, hit: &Hit) -> Option<Member> {
        match self.reach(known(hit.dealer).filter(|_| self.definitions.hears_dealers())?) {
            Reach::Here(dealer) => Some(dealer),
            Reach::Later(_) | Reach::Nowhere => None,
        }
    }

    /// Does the next leg of the innermost hit, and returns whether it has done them all.
    pub(in crate::engine) fn fly_on(&mut self) -> bool {
        let Some(&mut mut flight) = self.flight() else {
            return true;
        };
        flight.next = match flight.next {
            // Its dealer's rules are not known.
            Leg::Leave if self.is_predicted() && flight.hit.dealer != Some(flight.victim) => {
                self.engine.passages.drop_innermost();
                Leg::Arrive
            }
            Leg::Leave => {
                if let Some(dealer) = self.hearing_dealer(&flight.hit) {
                    self.on(dealer, |walk| walk.call_rules(Stage::Dealing));
                }
                Leg::Arrive
            }
            Leg::Arrive => {
                if let Some(amount) = self
                    .definitions
                    .hit(flight.hit.kind)
                    .and_then(|kind| kind.amount.as_ref())
                {
                    let cause = flight.cause(flight.hit.dealer);
                    flight.hit.amount = self.read_in(amount, &Context::new(None, &cause)).max(0.0);
                    if self.take_has_guessed() {
                        self.engine.passages.drop_innermost();
                    }
                }
                self.call_rules(Stage::Taking);
                Leg::Land
            }
            Leg::Land => {
                self.land(&mut flight);
                self.tell_hit(flight.event());
                Leg::BeHeard
            }
            Leg::BeHeard => return true,
        };
        self.flight().into_iter().for_each(|own| *own = flight);
        false
    }

    fn land(&mut self, flight: &mut Flight) -> Option<()> {
        flight.hit.amount = finite(flight.hit.amount * flight.count as f64);
        let (pool, direction) = self.definitions.hit(flight.hit.kind)?.pool()?;
        self.catch_up_pool_named(pool);
        let pools = self.actor.pools.as_ref()?;
        let (amount, last) = match direction {
            Direction::Down => (
                pools.amount_in(pool, flight.hit.amount),
                pools
                    .last_of_spill(pool)
                    .filter(|&last| !pools.is_empty(last)),
            ),
            Direction::Up => (Amount::new(flight.hit.amount), None),
        };
        let (source, at) = (known(flight.hit.dealer), self.engine.timeline.event_time);
        flight.moved = self
            .move_pool(Movement {
                pool,
                direction,
                amount,
                source,
                cause: flight.cause,
                at,
            })
            .to_f64();
        flight.emptied = self.actor.pools.as_ref()?.is_empty(last?);
        Some(())
    }

    /// Once its levels have acted.
    pub(in crate::engine) fn finish_hit(&mut self, flight: &Flight) -> HitLanded {
        if let Some(dealer) = self.hearing_dealer(&flight.hit) {
            self.on(dealer, |walk| {
                walk.queue_listeners(
                    flight.names().map(When::Dealt),
                    &flight.cause(Some(flight.victim)),
                )
            });
        }
        self.queue_listeners(
            flight.names().map(When::Took),
            &flight.cause(flight.hit.dealer),
        );
        flight.event()
    }

    pub(in crate::engine) fn set_hit(&mut self, amount: f64) {
        self.flight()
            .into_iter()
            .for_each(|flight| flight.hit.amount = amount.max(0.0));
    }

    pub(in crate::engine) fn tag_hit(&mut self, tag: Tag) {
        self.flight()
            .into_iter()
            .for_each(|flight| flight.hit.tags = flight.hit.tags.with(tag));
    }

    /// Lowers the hit and an instance's magnitude, and returns by how much.
    pub(in crate::engine) fn absorb(&mut self, instance: Entity, most: f64) -> f64 {
        let found = self
            .actor
            .effects
            .find(Key::Instance(instance))
            .next()
            .map(|(slot, own)| (slot, own.magnitude));
        let Some(((slot, magnitude), flight)) = found.zip(self.flight()) else {
            return 0.0;
        };
        let taken = flight.hit.amount.min(magnitude).min(most);
        let less = |whole: f64| without_noise(whole - taken, whole + taken);
        (flight.hit.amount, flight.absorbed) =
            (less(flight.hit.amount), finite(flight.absorbed + taken));
        // Or a shield of 100 would outlast three hits of a third each.
        let left = Some(less(magnitude))
            .filter(|&left| left >= taken * 1e-9)
            .map_or(0.0, round_finely);
        let dealer = known(flight.hit.dealer);
        self.use_up(slot, left, dealer);
        taken
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::hit::Hit;
    use crate::engine::rig::{Rig, at_any_rate};
    use crate::event::{HitLanded, WorkLimitReached};

    const FIGHT: &str = r#"(
        links: ["next"],
        stats: {"power": (base: 1), "armor": (base: 0)},
        pools: {
            "health": (max: 100, offline: Run, levels: [(at_most: 0, effect: "dead")]),
            "block": (spill: "health"),
            "mana": (max: 30, levels: [(at_most: 0, effect: "dazed")]),
            "rage": (),
        },
        hits: {"damage": (drains: "block", amount: "hit.amount * other.power - armor"), "heal": (fills: "health")},
        effects: {
            "dead": (duration: "permanent", tags: ["dead"], removes: ["passive"], on: [(when: Taking("heal"), do: [SetHit(0)])]),
            "dazed": (duration: "permanent", tags: ["dazed"]),
            "keen": (duration: 9, on: [
                (when: Dealing("melee"), do: [SetHit("2 * hit.amount"), TagHit("crit")]),
                (when: Dealing("crit"), do: [SetHit("hit.amount + 1")]),
                (when: Dealt("damage"), if: "hit.tag.crit", do: [Gain("rage", "hit.amount")]),
            ]),
            "ward": (duration: 3.5, magnitude: 40, per_source: true, on: [(when: Taking("damage"), do: [Absorb])]),
            "mirror": (duration: 9, magnitude: 16, on: [
                (when: Taking("damage"), do: [AbsorbUpTo("hit.amount / 2"), ToOther(Hit(kind: "damage", amount: "this.absorbed"))]),
            ]),
            "veil": (duration: 9, on: [
                (when: Taking("damage"), order: 1, if: "tag.dazed", do: [SetHit("2 * hit.amount")]),
                (when: Taking("damage"), do: [SetHit("hit.amount - pool.mana"), Drain("mana", "hit.amount")]),
            ]),
            "thorns": (duration: 9, stacking: Separate, tags: ["passive"], on: [(when: Took("damage"), do: [ToOther(Hit(kind: "damage", amount: 3))])]),
            "vampire": (duration: 9, on: [
                (when: Dealt("damage"), do: [Hit(kind: "heal", amount: "hit.moved / 2")]),
                (when: Dealt("damage"), if: "hit.emptied", do: [Emit("kill")]),
            ]),
            "lash": (duration: 1, tick: (every: 0.05, hit: "damage")),
            "fire": (duration: 5, offline: Run, tick: (every: 1, amount: 10, hit: "damage")),
            "jolt": (duration: 0, tick: (hit: "damage"), on: [(when: Ticked, do: [Emit("ticked")]), (when: Expired, do: [Emit("expired")])]),
            "wary": (duration: 9, on: [(when: Took("damage"), do: [Emit("took")])]),
            "sleep": (duration: 9, on: [(when: Took("damage"), do: [Remove("sleep")])]),
            "fuse": (duration: 9, on: [(when: Received("dead"), do: [To("next", Hit(kind: "damage", amount: 100))])]),
        },
        cooldowns: {"sap": (do: [Hit(kind: "damage", amount: 1), Apply("sleep")])},
    )"#;

    fn strike(rig: &mut Rig, victim: &'static str, amount: f64, dealer: &'static str) -> HitLanded {
        let dealer = rig.id(dealer);
        rig.hit(
            victim,
            Hit::new("damage", amount).dealer(dealer).tags(["melee"]),
        )
    }

    #[test]
    fn the_dealers_rules_come_before_the_kinds_amount_and_the_victims_after_it() {
        let mut rig = Rig::new(FIGHT);
        rig.apply("hero", "keen");
        rig.set_base("hero", "power", 3.0);
        rig.set_base("ogre", "armor", 8.0);
        rig.apply("ogre", "ward");
        rig.gain("ogre", "block", 5.0);
        let hit = strike(&mut rig, "ogre", 10.0, "hero");
        assert_eq!(
            (hit.amount, hit.absorbed, hit.moved, hit.tags),
            (15.0, 40.0, 15.0, ["crit", "melee"].into())
        );
        assert_eq!(
            (
                rig.pool("ogre", "health"),
                rig.pool("hero", "rage"),
                rig.take()
            ),
            (90.0, 15.0, vec![hit])
        );
    }

    #[test]
    fn each_casters_shield_ends_when_it_is_used_up_the_older_first() {
        let mut rig = Rig::new(FIGHT);
        ["ann", "bob"]
            .into_iter()
            .for_each(|caster| _ = rig.apply_from("hero", "ward", caster));
        strike(&mut rig, "hero", 50.0, "ogre");
        let left = rig.effect("hero", "ward");
        assert_eq!(
            (left.source, left.magnitude, rig.ids("hero").len()),
            (Some(rig.id("bob")), 30.0, 1)
        );
        (0..9).for_each(|_| _ = strike(&mut rig, "hero", 30.0 / 9.0, "ogre"));
        assert_eq!(
            (rig.ids("hero"), rig.pool("hero", "health")),
            (vec![], 100.0)
        );
    }

    #[test]
    fn a_level_that_one_rule_brings_acts_before_the_next_by_their_order() {
        let mut rig = Rig::new(FIGHT);
        rig.apply("hero", "veil");
        assert_eq!(
            [20.0, 25.0].map(|amount| strike(&mut rig, "hero", amount, "ogre").moved),
            [0.0, 30.0]
        );
    }

    #[test]
    fn a_hit_in_a_rule_that_runs_in_place_lands_first_and_two_mirrors_come_to_an_end() {
        let mut rig = Rig::new(FIGHT);
        ["hero", "ogre"]
            .into_iter()
            .for_each(|name| _ = rig.apply(name, "mirror"));
        strike(&mut rig, "hero", 20.0, "ogre");
        assert_eq!(
            Vec::from_iter(rig.take::<HitLanded>().iter().map(|hit| hit.moved)),
            [5.0, 5.0, 10.0]
        );
    }

    #[test]
    fn thorns_answer_each_tick_at_any_frame_rate_and_never_their_own_hit() {
        at_any_rate(FIGHT, |rig| {
            rig.apply("hero", "thorns");
            rig.apply_from("hero", "lash", "foe");
            rig.play("1");
            assert_eq!(
                ["hero", "foe"].map(|name| rig.pool(name, "health")),
                [80.0, 40.0]
            );
            rig.apply_all("ogre", &["thorns"; 2]);
            strike(rig, "hero", 10.0, "ogre");
            assert_eq!(
                ["hero", "ogre"].map(|name| rig.pool(name, "health")),
                [64.0, 97.0]
            );
        });
    }

    #[test]
    fn a_death_comes_before_those_who_hear_of_the_hit_and_is_told_once() {
        let mut rig = Rig::new(FIGHT);
        rig.apply("hero", "vampire");
        rig.drain("hero", "health", 90.0);
        rig.apply("foe", "thorns");
        (0..2).for_each(|_| _ = strike(&mut rig, "foe", 500.0, "hero"));
        assert_eq!(
            (rig.pool("hero", "health"), rig.emitted()),
            (60.0, vec!["kill"])
        );
        assert_eq!(rig.hit("foe", Hit::new("heal", 9.0)).moved, 0.0);
    }

    #[test]
    fn who_hears_of_a_hit_is_decided_as_it_lands_and_a_ticks_rules_come_after_them() {
        let mut rig = Rig::new(FIGHT);
        rig.try_use("hero", "sap").unwrap();
        assert_eq!(rig.ids("hero"), ["sleep"]);
        rig.apply_all("hero", &["wary", "jolt"]);
        assert_eq!(
            (rig.emitted(), rig.ids("hero")),
            (vec!["took", "ticked", "expired"], vec!["wary"])
        );
    }

    #[test]
    fn while_away_a_shield_that_ages_stops_a_fire_that_runs_and_its_ticks_are_one_event() {
        let mut rig = Rig::new(FIGHT);
        rig.apply_all("hero", &["ward", "fire", "lash"]);
        rig.away("1m");
        let hits = Vec::from_iter(
            rig.take::<HitLanded>()
                .iter()
                .map(|hit| (hit.count, hit.absorbed, hit.moved)),
        );
        assert_eq!(hits, [(5, 30.0, 20.0)]);
    }

    #[test]
    fn one_death_may_lead_to_thousands() {
        let mut rig = Rig::new(FIGHT);
        let names = Vec::from_iter((0..1500).map(|number| &*number.to_string().leak()));
        for pair in names.windows(2) {
            rig.link(pair[0], "next", pair[1]);
            rig.apply(pair[0], "fuse");
        }
        rig.hit(names[0], Hit::new("damage", 100.0));
        assert_eq!(
            (
                rig.pool(names[1499], "health"),
                rig.take::<WorkLimitReached>()
            ),
            (0.0, vec![])
        );
    }
}
