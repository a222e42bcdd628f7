//! Entering and leaving levels in a walk. Those that one move crosses act as listed, each judged at its turn.

use bevy::log::debug;
use smallvec::SmallVec;

use super::{
    levels::Margin,
    set::Pools,
    state::{Mover, PoolState},
};
use crate::definition::EffectId;
use crate::engine::{
    Slot, Walk,
    effect::{Apply, Checks},
    stat::CapturedStats,
};
use crate::event::WorkCause;

/// Some levels of one pool, whose turn has yet to come.
#[derive(Clone, Copy)]
pub(in crate::engine) struct LevelCheck(Slot, Which);

#[derive(Clone, Copy)]
enum Which {
    All,
    Rung(usize),
    /// One of those that are no longer defined.
    Lost,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Crossing {
    Enters,
    Leaves,
}

impl PoolState {
    /// The effect of the level, if the pool must cross it now.
    fn judge(&self, which: Which) -> Option<EffectId> {
        match which {
            Which::Rung(rung) => Some(
                self.ladder()?
                    .get_index(self.crossed([rung].into_iter()).next()?)?
                    .0
                    .effect,
            ),
            Which::All | Which::Lost => Some(self.levels.as_ref()?.lost.first()?.0.effect),
        }
    }

    fn cross(&mut self, which: Which) -> Option<Crossing> {
        let margin = if self.has_drifted() {
            Margin::Holds
        } else {
            Margin::None
        };
        let levels = self.levels.as_mut()?;
        let Which::Rung(rung) = which else {
            levels.lost.remove(0);
            return Some(Crossing::Leaves);
        };
        let own = &mut levels.rungs[rung];
        (own.entered, own.max_without_effect) = (own.entered.xor(Some(margin)), None);
        let crossing = own.entered.map_or(Crossing::Leaves, |_| Crossing::Enters);
        self.find_threshold(rung);
        Some(crossing)
    }
}

impl Walk<'_> {
    /// Checks the levels, though no pool has moved.
    pub(crate) fn check_levels(&mut self) {
        self.step.has_planned_pools = true;
        self.plan_pools();
    }

    /// The same, if a new `max` has brought a pool to one.
    pub(crate) fn check_resized_levels(&mut self) {
        let is_resized = |walk: &Self| walk.actor.pools.as_ref().is_some_and(Pools::has_resized);
        self.each_member(|walk| {
            if is_resized(walk) {
                walk.check_levels();
            }
        });
    }

    pub(in crate::engine) fn check_resized(&mut self, slot: Slot) {
        if !self.engine.timeline.defers_levels {
            self.queue_levels(slot);
        }
    }

    /// They act before anything else does.
    pub(super) fn queue_levels(&mut self, slot: Slot) {
        // An actor that may yet be restored enters no level.
        if self.is_available(self.member) {
            let check = self.waiting(LevelCheck(slot, Which::All));
            self.engine.queues.current.levels.push_back(check);
        }
    }

    pub(in crate::engine) fn check_level(&mut self, LevelCheck(slot, which): LevelCheck) {
        match which {
            Which::All => self.list_crossings(slot),
            Which::Rung(_) | Which::Lost => _ = self.cross_level(slot, which),
        }
    }

    /// After the last of them it is asked again, since a crossing may change `max`.
    fn list_crossings(&mut self, slot: Slot) {
        let rests = self.step.work.is_stopped;
        let crossings = self.edit_pool(slot, |state, _| {
            let (rungs, lost) = state
                .levels
                .as_ref()
                .map_or((0, 0), |own| (own.rungs.len(), own.lost.len()));
            let all = state
                .crossed(0..rungs)
                .map(Which::Rung)
                .chain((0..lost).map(|_| Which::Lost));
            let all = SmallVec::<[_; 4]>::from_iter(all.filter(|_| !rests));
            if all.is_empty() {
                state.find_nearest_levels();
            }
            all
        });
        if crossings.is_empty() {
            return self.plan_rescheduled_pools(|_, _| {});
        }
        for which in crossings.into_iter().chain([Which::All]).rev() {
            let check = self.waiting(LevelCheck(slot, which));
            self.engine.queues.current.levels.push_front(check);
        }
    }

    fn cross_level(&mut self, slot: Slot, which: Which) -> Option<()> {
        let effect = self.edit_pool(slot, |state, _| state.judge(which))?;
        let state = &self.actor.pools.as_ref()?.0.states[slot];
        let (pool, max) = (state.id, state.max.clone());
        let chain = self.chain_through(
            state
                .definition
                .as_ref()
                .map(|own| own.offline)
                .unwrap_or_default(),
        );
        if self.engine.timeline.length.is_none() {
            self.report_pools();
        }
        self.count_work(WorkCause::Level { pool, effect })
            .then_some(())?;
        let crossing = self.edit_pool(slot, |state, _| state.cross(which))?;
        debug!(
            "{}: \"{pool}\" {crossing:?} the level of \"{effect}\"",
            self.actor.id
        );
        self.step.changed.pools = true;
        self.engine.queues.open();
        self.engine.timeline.chain = chain;
        // A refused application has its own event.
        match crossing {
            Crossing::Enters => {
                _ = self.apply(Apply::new(effect), CapturedStats::NONE, Checks::Passed)
            }
            Crossing::Leaves if self.has_level_of(effect, which) => {}
            Crossing::Leaves => _ = self.remove(effect.into(), None),
        }
        self.follow_stats();
        self.edit_pool(slot, |state, _| {
            if state.max != max {
                state.commit_shown();
                state.mover = Mover::Other;
            }
        });
        self.wake_holds();
        Some(())
    }

    /// Whether another level holds the effect of one that has been left.
    fn has_level_of(&self, effect: EffectId, left: Which) -> bool {
        let is_shared = matches!(left, Which::Lost)
            || self
                .definitions
                .effect(effect)
                .is_some_and(|own| own.derived.levels > 1);
        is_shared
            && self
                .actor
                .pools
                .iter()
                .flat_map(|pools| pools.level_effects())
                .any(|held| held == effect)
    }

    /// Finds the `max` that each pool would have without the effect of a level that it is in.
    pub(in crate::engine) fn judge_without_level_effects(&mut self) {
        let mut changes = Vec::new();
        for (slot, state) in self
            .actor
            .pools
            .iter()
            .flat_map(|pools| pools.0.states.iter().enumerate())
        {
            let rungs = state
                .ladder()
                .into_iter()
                .flatten()
                .zip(state.levels.iter().flat_map(|own| &own.rungs));
            for (at, ((level, _), own)) in rungs
                .enumerate()
                .filter(|(_, ((_, rung), own))| rung.changes_max && own.entered.is_some())
            {
                let stats = self
                    .actor
                    .stats
                    .as_ref()
                    .map(|stats| self.actor.effects.stats_without(level.effect, stats));
                let max = state.max_by(stats.as_ref());
                changes.extend((max != own.max_without_effect).then_some((slot, at, max)));
            }
        }
        for (slot, rung, max) in changes {
            self.edit_pool(slot, |state, _| {
                state
                    .levels
                    .iter_mut()
                    .for_each(|own| own.rungs[rung].max_without_effect.clone_from(&max));
                state.find_thresholds();
            });
            self.plan_resized_pools();
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::rig::{Rig, at_any_rate, time};
    use crate::event::{EndReason, WorkCause, WorkLimitReached};

    const AIR: &str = r#"(
        stats: {"flow": (base: -1), "lungs": (base: 100)},
        pools: {"air": (max: "lungs", start: 32, regen: "flow", levels: [(at_most: 0.3, effect: "gasp")])},
        effects: {"gasp": (duration: "permanent", modifiers: [(stat: "flow", op: Flat(3))])},
    )"#;

    #[test]
    fn regeneration_leaves_a_level_only_beyond_a_margin() {
        at_any_rate(AIR, |rig| {
            assert_eq!(air(rig), (32.0, 0));
            rig.play("2.25");
            assert_eq!(air(rig), (30.5, 1));
            rig.away("0");
            assert_eq!(air(rig), (30.5, 1));
            rig.play("0.5");
            assert_eq!(air(rig), (30.75, 0));
        });
    }

    #[test]
    fn any_other_move_leaves_it_at_once_and_so_does_a_new_max() {
        let mut rig = Rig::new(AIR);
        rig.drain("hero", "air", 2.0);
        assert_eq!(air(&mut rig), (30.0, 1));
        rig.set_base("hero", "lungs", 99.0);
        assert_eq!(air(&mut rig), (30.0, 0));
        rig.drain("hero", "air", 0.01);
        assert_eq!(air(&mut rig), (29.99, 0));
        rig.set_base("hero", "lungs", 100.0);
        assert_eq!(air(&mut rig), (29.99, 1));
        rig.set_base("hero", "lungs", 0.0);
        assert_eq!(air(&mut rig), (0.0, 1));
        rig.set_base("hero", "lungs", 90.0);
        assert_eq!(air(&mut rig), (29.99, 0));
    }

    #[test]
    fn a_pool_may_start_at_a_level_and_a_load_does_not_enter_it_again() {
        let mut rig = Rig::new(
            r#"(pools: {"rage": (max: 10, levels: [(at_least: 1, effect: "roar")])}, effects: {"roar": (duration: 0, tick: ())})"#,
        );
        rig.id("hero");
        assert_eq!(rig.ticks("hero", "roar").0, 1);
        rig.away("1");
        assert_eq!(rig.ticks("hero", "roar").0, 1);
        rig.drain("hero", "rage", 0.01);
        rig.gain("hero", "rage", 5.0);
        assert_eq!(rig.ticks("hero", "roar").0, 2);
    }

    const NEEDS: &str = r#"(
        pools: {"food": (max: 9, levels: [(at_most: 0, effect: "weak")]), "water": (max: 9, levels: [(at_most: 0, effect: "weak")])},
        effects: {"weak": (duration: "permanent", tags: ["debuff"]), "ward": (duration: 9, blocks: ["debuff"])},
    )"#;

    #[test]
    fn a_levels_effect_is_not_blocked_and_lasts_while_any_level_holds_it() {
        let mut rig = Rig::new(NEEDS);
        rig.apply("hero", "ward");
        rig.drain("hero", "food", 9.0);
        rig.drain("hero", "water", 9.0);
        rig.gain("hero", "food", 1.0);
        assert_eq!(rig.ids("hero"), ["ward", "weak"]);
        rig.gain("hero", "water", 1.0);
        assert_eq!(rig.ends(), [("weak", EndReason::Removed)]);
    }

    #[test]
    fn a_level_that_undoes_itself_for_ever_is_stopped_and_named() {
        let mut rig = Rig::new(
            r#"(
                pools: {"heat": (max: 2, start: 1, levels: [(at_least: 1, effect: "swell")])},
                effects: {
                    "swell": (duration: "permanent", on: [(when: Applied, do: [Drain("heat", 1)]), (when: Ended, do: [Gain("heat", 1)])]),
                    "potion": (duration: 5),
                },
            )"#,
        );
        rig.apply("hero", "potion");
        rig.gain("hero", "heat", 1.0);
        let stopped = rig.take::<WorkLimitReached>();
        assert!(
            matches!(stopped[..], [WorkLimitReached { cause: WorkCause::Level { pool, .. }, .. }] if pool == "heat"),
            "{stopped:?}"
        );
        rig.step(time("2"));
        assert_eq!(rig.remaining("hero", "potion"), time("3"));
    }

    #[test]
    fn levels_that_one_move_crosses_are_each_judged_at_their_turn() {
        let mut rig = Rig::new(
            r#"(
                stats: {"top": (base: 100)},
                pools: {"health": (max: "top", levels: [(at_most: 0.5, effect: "frail"), (at_most: 0.5, effect: "pale")])},
                effects: {"frail": (duration: 9, modifiers: [(stat: "top", op: Flat(-1))]), "pale": (duration: 9)},
            )"#,
        );
        rig.drain("hero", "health", 50.0);
        assert_eq!((rig.ids("hero"), rig.ends()), (vec!["frail"], vec![]));
    }

    #[test]
    fn a_gain_leaves_a_level_although_the_max_changes_at_the_same_instant() {
        for change in ["-0.25", "0.25"] {
            let mut rig = Rig::new(&format!(
                r#"(
                    stats: {{"top": (base: 1000)}},
                    pools: {{"health": (max: "top", levels: [(at_most: 0, effect: "dead")])}},
                    effects: {{"dead": (duration: "permanent"), "revived": (duration: 5, modifiers: [(stat: "top", op: PercentMult({change}))])}},
                    cooldowns: {{"revive": (do: [Gain("health", 1), Apply("revived")])}},
                )"#
            ));
            rig.drain("hero", "health", 1000.0);
            rig.try_use("hero", "revive").unwrap();
            assert_eq!(rig.ids("hero"), ["revived"]);
        }
    }

    fn air(rig: &mut Rig) -> (f64, usize) {
        (rig.pool("hero", "air"), rig.ids("hero").len())
    }

    const MORTAL: &str = r#"(
        stats: {"top": (base: 100), "flow": (base: 0)},
        pools: {
            "health": (max: "top", levels: [(at_most: 0.3, effect: "maimed"), (at_most: 0, effect: "dead")]),
            "stamina": (max: 1000, regen: 1, levels: [(at_most: 0.4, effect: "tired")]),
            "rest": (max: 100, regen: "flow", levels: [(at_most: 0.2, until: 0.9, effect: "asleep")]),
            "gold": (levels: [(at_least: 500, effect: "rich")]),
        },
        effects: {
            "maimed": (duration: "permanent", modifiers: [(stat: "top", op: PercentMult(-0.5))]),
            "dead": (duration: "permanent", removes: ["healing"]),
            "tired": (duration: "permanent", tags: ["debuff"]),
            "asleep": (duration: "permanent", modifiers: [(stat: "flow", op: Flat(2))]),
            "rich": (duration: "permanent"),
            "poison": (duration: 5, tick: (every: 1, amount: 100, drains: "health")),
            "mend": (duration: 5, tags: ["healing"], tick: (every: 1, amount: 10, fills: "health")),
            "cleanse": (duration: 0, removes: ["debuff"]),
        },
        cooldowns: {"purge": (do: [Dispel("debuff"), Apply("cleanse")])},
    )"#;

    #[test]
    fn a_heal_at_the_same_instant_does_not_undo_a_death() {
        at_any_rate(MORTAL, |rig| {
            rig.apply_all("hero", &["poison", "mend"]);
            rig.play("1");
            assert_eq!(
                (rig.pool("hero", "health"), rig.ids("hero")),
                (0.0, vec!["poison", "maimed", "dead"])
            );
        });
    }

    #[test]
    fn no_dispel_ends_a_level_and_regeneration_leaves_it_at_its_mark() {
        at_any_rate(MORTAL, |rig| {
            rig.drain("hero", "stamina", 602.0);
            rig.try_use("hero", "purge").unwrap();
            rig.play("2");
            assert_eq!(rig.ids("hero"), ["tired"]);
            rig.play("1ns");
            assert_eq!(rig.ids("hero"), [""; 0]);
        });
    }

    #[test]
    fn a_level_is_judged_on_the_max_that_it_would_have_without_its_effect() {
        let mut rig = Rig::new(MORTAL);
        rig.drain("hero", "health", 72.0);
        rig.drain("hero", "health", 1.0);
        assert_eq!((rig.stat("hero", "top"), rig.ends()), (50.0, vec![]));
        rig.gain("hero", "health", 4.0);
        assert_eq!(
            (rig.stat("hero", "top"), rig.pool("hero", "health")),
            (100.0, 31.0)
        );
    }

    #[test]
    fn with_until_a_level_is_left_only_there_whatever_moves_the_pool() {
        at_any_rate(MORTAL, |rig| {
            rig.drain("hero", "rest", 80.0);
            rig.gain("hero", "rest", 60.0);
            assert_eq!(rig.ids("hero"), ["asleep"]);
            rig.play("8");
            assert_eq!((rig.pool("hero", "rest"), rig.ids("hero")), (90.0, vec![]));
        });
    }

    #[test]
    fn without_a_max_a_levels_number_is_an_amount() {
        let mut rig = Rig::new(MORTAL);
        rig.gain("hero", "gold", 499.5);
        assert_eq!(rig.ids("hero"), [""; 0]);
        rig.gain("hero", "gold", 0.5);
        assert_eq!(rig.ids("hero"), ["rich"]);
    }

    #[test]
    fn that_also_holds_if_its_effect_changes_the_max_through_another() {
        for (wounded, other) in [
            (
                r#"suppresses: ["vigor"]"#,
                r#"tags: ["vigor"], modifiers: [(stat: "top", op: Flat(0.5))]"#,
            ),
            (
                r#"exclusive: (group: "body", rank: 1)"#,
                r#"exclusive: (group: "body"), modifiers: [(stat: "top", op: Flat(0.5))]"#,
            ),
            (
                r#"tags: ["wound"]"#,
                r#"requires: ["wound"], modifiers: [(stat: "top", op: Flat(-0.5))]"#,
            ),
        ] {
            let mut rig = Rig::new(&format!(
                r#"(
                stats: {{"top": (base: 1)}},
                pools: {{"health": (max: "100 * top", levels: [(at_most: 0.5, effect: "wounded")])}},
                effects: {{"wounded": (duration: "permanent", {wounded}), "other": (duration: "permanent", {other})}},
            )"#
            ));
            rig.apply("hero", "other");
            let half = rig.pool_status("hero", "health").max().unwrap() / 2.0;
            let now = rig.pool("hero", "health");
            rig.drain("hero", "health", now - half + 1.0);
            rig.play("1");
            assert_eq!(
                (rig.ids("hero"), rig.ends()),
                (vec!["other", "wounded"], vec![]),
                "{wounded}"
            );
        }
    }
}
