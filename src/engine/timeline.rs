//! What the actors of a walk share, and what the engine keeps from one walk to the next.

use super::{
    agenda::{Agenda, Turn},
    chain::Chain,
    instant::Queues,
    members::Members,
    outbox::Outbox,
    repeats::Allowance,
};
use crate::engine::{
    link::Ties,
    pool::Sums,
    rule::{Cause, Lineage, Lineages, Passages, RuleTurn},
};
use crate::event::{EventTime, Phase};
use crate::time::{Span, StepTime, TimeMode};

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// How many effects one actor may have.
    pub(crate) effects: usize,
    /// How many rules, levels and walked ticks one timeline may have in one step.
    pub(crate) step_work: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            effects: 16_384,
            step_work: 1_000_000_000,
        }
    }
}

#[derive(Default)]
pub(crate) struct Engine {
    pub(super) limits: Limits,
    /// One count for all actors, so that a new instance is newer than any other.
    newest_serial: u64,
    pub(super) allowance: Allowance,
    pub(super) timeline: Timeline,
    pub(super) members: Members,
    pub(super) agenda: Agenda,
    pub(super) queues: Queues,
    /// The rules of one cause, before they are sorted.
    pub(super) gathered: Vec<(Chain, RuleTurn, Cause)>,
    pub(super) passages: Passages,
    pub(super) lineages: Lineages,
    pub(super) sums: Sums,
    pub(super) ties: Ties,
    pub(crate) outbox: Outbox,
}

/// Where a walk is.
pub(super) struct Timeline {
    pub(super) mode: TimeMode,
    /// That of the step. `None` for an instant in which no time passes, as for a command.
    pub(super) length: Option<Span>,
    pub(super) now: StepTime,
    /// How far the current instant has come.
    pub(super) turn: Turn,
    /// The time of the events that consequences have now.
    pub(super) event_time: EventTime,
    pub(super) chain: Chain,
    pub(super) lineage: Lineage,
    /// Whether a level that only a new `max` has brought is left for later.
    pub(super) defers_levels: bool,
    /// In a purchase, how many uses have come before this one. Their events are summed.
    pub(super) earlier_uses: Option<u32>,
    pub(super) has_departures: bool,
    /// Whether a loop has been reported at this instant.
    pub(super) has_looped: bool,
    pub(super) work: u64,
    pub(super) breakpoints: u64,
    /// The count of breakpoints at which the host is next asked for more time.
    pub(super) next_ask: u64,
    /// How many instances have ended since waste was last shed.
    pub(super) ended: usize,
    pub(super) allowed_waste: usize,
    /// Where its events start in the outbox.
    pub(super) first_event: usize,
}

impl Default for Timeline {
    #[inline]
    fn default() -> Self {
        Self {
            mode: TimeMode::Played,
            length: None,
            now: StepTime::default(),
            turn: Turn::LATE,
            event_time: EventTime::NOW,
            chain: Chain::Runs,
            lineage: Lineage::default(),
            defers_levels: false,
            earlier_uses: None,
            has_departures: false,
            has_looped: false,
            work: 0,
            breakpoints: 0,
            next_ask: 0,
            ended: 0,
            allowed_waste: 0,
            first_event: 0,
        }
    }
}

impl Timeline {
    #[inline]
    pub(super) fn time_in(&self, phase: Phase) -> EventTime {
        EventTime::new(self.length.unwrap_or_default() - self.now.span(), phase)
    }
}

impl Engine {
    pub(crate) fn new(limits: Limits) -> Self {
        Self {
            limits,
            ..Self::default()
        }
    }

    /// Takes an unfinished walk out, with its outbox, and leaves an engine that is free for others.
    pub(crate) fn split_off(&mut self) -> Box<Self> {
        let free = Self {
            newest_serial: self.newest_serial,
            ..Self::new(self.limits)
        };
        let mut busy = Box::new(std::mem::replace(self, free));
        // Or each of many long absences would have a whole allowance.
        self.allowance = busy.allowance.split();
        busy
    }

    /// How much of an unfinished step is done, from 0 to 1.
    pub(crate) fn progress(&self) -> f64 {
        self.timeline
            .now
            .span()
            .share_of(self.timeline.length.unwrap_or_default())
    }

    /// For copies of another engine's actors. What it starts is newer than all that they have.
    pub(crate) fn for_copies(limits: Limits) -> Self {
        Self {
            newest_serial: 1 << 61,
            ..Self::new(limits)
        }
    }

    /// Ignores the absurd serials of an edited save, which would use up the count for everyone.
    pub(super) fn note_serial(&mut self, serial: u64) {
        if (self.newest_serial..1 << 62).contains(&serial) {
            self.newest_serial = serial;
        }
    }

    #[inline]
    pub(super) fn next_serial(&mut self, actors_newest: u64) -> u64 {
        let serial = self.newest_serial.max(actors_newest).saturating_add(1);
        self.note_serial(serial);
        serial
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::rig::{Rig, at_any_rate, time};
    use crate::event::{PoolChanged, WorkLimitReached};
    use crate::time::Rate;

    /// Runs a test in play at several frame rates, and then in an absence.
    fn played_or_away(definitions: &str, span: &str, set_up: fn(&mut Rig), check: fn(&mut Rig)) {
        at_any_rate(definitions, |rig| {
            set_up(rig);
            rig.play(span);
            check(rig);
        });
        let mut rig = Rig::new(definitions);
        set_up(&mut rig);
        rig.away(span);
        check(&mut rig);
    }

    const WORKS: &str = r#"(
        links: ["owner"],
        stats: {"boost": (base: 1)},
        pools: {"ore": (max: 5, start: 0), "bars": (), "gold": ()},
        effects: {
            "mine": (duration: "permanent", offline: Run, tick: (every: 1, fills: "owner.ore")),
            "smelt": (duration: "permanent", offline: Run, tick: (every: 2), on: [
                (when: Ticked, cost: {"owner.ore": 3}, do: [Gain("owner.bars", 1)]),
            ]),
            "mint": (duration: "permanent", offline: Run, tick: (every: 1, amount: "owner.boost", fills: "owner.gold")),
            "tithe": (duration: "permanent", offline: Run, tick: (every: 1), on: [(when: Ticked, do: [ToSource(Gain("gold", 2))])]),
            "double": (duration: 20.5, modifiers: [(stat: "boost", op: PercentMult(1))]),
        },
    )"#;

    fn build(rig: &mut Rig, name: &'static str, effect: &str) {
        rig.link(name, "owner", "store");
        rig.apply(name, effect);
    }

    #[test]
    fn a_mine_a_store_and_a_smelter_make_the_same_played_or_away() {
        played_or_away(
            WORKS,
            "60",
            |rig| {
                build(rig, "pit", "mine");
                build(rig, "forge", "smelt")
            },
            |rig| {
                assert_eq!(
                    (rig.pool("store", "bars"), rig.pool("store", "ore")),
                    (20.0, 0.0)
                )
            },
        );
    }

    #[test]
    fn a_booster_on_another_actor_ends_at_its_instant() {
        played_or_away(
            WORKS,
            "60",
            |rig| {
                build(rig, "bank", "mint");
                rig.apply("store", "double");
            },
            |rig| assert_eq!(rig.pool("store", "gold"), 80.0),
        );
    }

    #[test]
    fn colonists_share_a_store_and_the_older_eats_first() {
        const LARDER: &str = r#"(
            links: ["store"],
            pools: {"meals": (start: 3), "belly": (max: 10, regen: -1, offline: Run, levels: [(at_most: 0, effect: "hungry")])},
            effects: {"hungry": (duration: "permanent", on: [(when: Applied, cost: {"store.meals": 1}, do: [Gain("belly", 10)])])},
        )"#;
        played_or_away(
            LARDER,
            "24",
            |rig| {
                ["zed", "abe"]
                    .into_iter()
                    .for_each(|name| rig.link(name, "store", "larder"))
            },
            |rig| {
                assert_eq!(
                    (
                        rig.pool("zed", "belly"),
                        rig.ids("abe"),
                        rig.pool("larder", "meals")
                    ),
                    (6.0, vec!["hungry"], 0.0)
                )
            },
        );
    }

    #[test]
    fn a_year_of_ticks_into_another_actor_is_summed() {
        let mut rig = Rig::new(WORKS);
        rig.limits().step_work = 100;
        ["north", "south"]
            .into_iter()
            .for_each(|name| build(&mut rig, name, "mint"));
        rig.apply("store", "double");
        rig.away("365d");
        assert_eq!(rig.pool("store", "gold"), 2.0 * (31_536_000.0 + 20.0));
        assert_eq!(
            (
                rig.take::<PoolChanged>().len(),
                rig.take::<WorkLimitReached>()
            ),
            (2, vec![])
        );
    }

    #[test]
    fn a_rules_payments_to_another_actor_are_one_event() {
        let mut rig = Rig::new(WORKS);
        rig.apply_from("serf", "tithe", "lord");
        rig.away("1h");
        let paid = Vec::from_iter(
            rig.take::<PoolChanged>()
                .iter()
                .map(|it| (it.entity, it.amount)),
        );
        assert_eq!(paid, [(rig.id("lord"), 7200.0)]);
    }

    #[test]
    fn each_actor_is_away_up_to_its_own_cap_and_what_acts_then_goes_on_acting() {
        let mut rig = Rig::new(WORKS);
        ["north", "south"]
            .into_iter()
            .for_each(|name| build(&mut rig, name, "mint"));
        rig.apply("store", "double");
        (rig.actor("north").cap, rig.actor("store").cap) = (Some(time("5")), Some(time("10")));
        rig.away("100");
        assert_eq!(
            (rig.pool("store", "gold"), rig.remaining("store", "double")),
            (210.0, time("10.5"))
        );
    }

    #[test]
    fn actors_at_different_speeds_meet_at_the_exact_instant() {
        const FUSE: &str = r#"(effects: {"fuse": (duration: 0.6, on: [(when: Expired, do: [ToSource(Apply("deaf"))])]), "deaf": (duration: 10)})"#;
        at_any_rate(FUSE, |rig| {
            (rig.actor("bomb").speed, rig.actor("hero").speed) = (Rate::new(2.0), Rate::new(0.5));
            rig.apply_from("bomb", "fuse", "hero");
            rig.play("1");
            assert_eq!(rig.remaining("hero", "deaf"), time("9.65"));
        });
    }
}
