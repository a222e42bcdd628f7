//! Levels: when a pool enters and leaves them.
//!
//! A level is entered at its threshold. A gain, a drain or a cost leaves it as soon as the value is
//! outside. Regeneration and a new `max` must go a margin further, so that an effect which turns the
//! regeneration around cannot make its level flicker.

use std::sync::Arc;

use bevy::log::debug;
use smallvec::SmallVec;

use super::{set::Pools, state::PoolState};
use crate::definition::{Direction, EffectId, Ladder, Level, PoolAmount, PoolDefinition, Side};
use crate::engine::{Consequence, Role, Slot, Walk};
use crate::event::{EventTime, WorkCause};

#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub(super) level: Level,
    pub(super) is_entry: bool,
}

/// How far beyond its threshold a level is left.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Margin {
    None,
    /// Of `max`, or as far as empty or full.
    Hundredth,
}

/// The levels that a pool is in.
#[derive(Clone, Debug, Default)]
pub(super) struct Levels {
    /// For each rung of its definition's ladder.
    entered: SmallVec<[bool; 16]>,
    /// Those that a patch has taken away, or the game with the pool. It must leave them.
    lost: Vec<Level>,
    /// The values at which it next crosses one: for each `Margin`, and in that for each `Direction`.
    nearest: [[Option<PoolAmount>; 2]; 2],
}

/// The levels of one side, in the order in which a pool enters them.
#[derive(Clone, Copy)]
struct Rungs<'a> {
    levels: &'a [(Level, usize)],
    entered: &'a [bool],
    max: PoolAmount,
}

impl Level {
    /// Which way the value must move to cross it, and to where.
    fn crossed_at(
        self,
        is_entered: bool,
        max: PoolAmount,
        margin: Margin,
    ) -> Option<(Direction, PoolAmount)> {
        let threshold = self.threshold(max);
        let margin = match margin {
            Margin::None => PoolAmount::ZERO,
            Margin::Hundredth => PoolAmount(max.0 / 100),
        };
        match (self.side, is_entered) {
            _ if max.is_zero() => None,
            (Side::AtMost, false) => Some((Direction::Down, threshold)),
            (Side::AtLeast, false) => Some((Direction::Up, threshold)),
            (Side::AtMost, true) if threshold < PoolAmount::MAX => {
                let exit = (threshold + margin).min(max);
                Some((Direction::Up, exit.max(threshold + PoolAmount::BILLIONTH)))
            }
            (Side::AtLeast, true) if !threshold.is_zero() => Some((
                Direction::Down,
                threshold - margin.max(PoolAmount::BILLIONTH),
            )),
            // No value is outside it.
            (_, true) => None,
        }
    }
}

/// Zero if `value` is there or beyond.
#[inline]
fn distance(value: PoolAmount, direction: Direction, to: PoolAmount) -> PoolAmount {
    match direction {
        Direction::Up => to - value,
        Direction::Down => value - to,
    }
}

impl Rungs<'_> {
    /// Where the next one is entered, and where the deepest is left.
    fn next_crossings(self, margin: Margin) -> [Option<(Direction, PoolAmount)>; 2] {
        let entry = self.entered.iter().position(|&is_in| !is_in);
        let exit = self.entered.iter().rposition(|&is_in| is_in);
        [entry, exit].map(|rung| {
            self.levels[rung?]
                .0
                .crossed_at(self.entered[rung?], self.max, margin)
        })
    }

    /// Those that a value enters or leaves, each with its place as listed.
    fn crossed_by(
        self,
        value: PoolAmount,
        margin: Margin,
    ) -> impl Iterator<Item = (usize, Crossing)> {
        let is_reached = |level: Level, is_in| {
            let crossed = level.crossed_at(is_in, self.max, margin);
            crossed.is_some_and(|(way, at)| distance(value, way, at).is_zero())
        };
        let within = self
            .levels
            .partition_point(|&(level, _)| is_reached(level, false));
        let outside = self
            .levels
            .partition_point(|&(level, _)| !is_reached(level, true));
        let entries = (0..within).filter(move |&rung| !self.entered[rung]);
        let exits = (outside..self.levels.len()).filter(move |&rung| self.entered[rung]);
        entries.chain(exits).map(move |rung| {
            let (level, listed) = self.levels[rung];
            (
                listed,
                Crossing {
                    level,
                    is_entry: !self.entered[rung],
                },
            )
        })
    }
}

impl PoolState {
    fn sides(&self) -> impl Iterator<Item = Rungs<'_>> {
        let both = self
            .definition
            .iter()
            .zip(&self.levels)
            .map(|(definition, own)| {
                let Ladder { rungs, low } = &definition.ladder;
                [0..*low, *low..rungs.len()].map(|side| Rungs {
                    levels: &rungs[side.clone()],
                    entered: &own.entered[side],
                    max: self.max.unwrap_or_default(),
                })
            });
        both.flatten()
    }

    pub(super) fn entered_levels(&self) -> impl Iterator<Item = Level> {
        let rungs = self
            .sides()
            .flat_map(|side| side.levels.iter().zip(side.entered));
        let entered = rungs.filter_map(|(&(level, _), &is_in)| is_in.then_some(level));
        entered.chain(self.levels.iter().flat_map(|own| own.lost.iter().copied()))
    }

    /// Gives it a definition, and puts it in these levels of that. One that a patch has only moved counts.
    pub(super) fn set_levels(
        &mut self,
        definition: Option<Arc<PoolDefinition>>,
        mut lost: Vec<Level>,
    ) {
        let ladder = definition
            .as_ref()
            .map(|own| &own.ladder)
            .filter(|own| !own.rungs.is_empty());
        let mut entered = SmallVec::<[bool; 16]>::new();
        if let Some(ladder) = ladder {
            entered.resize(ladder.rungs.len(), false);
            lost.retain(|&level| {
                ladder
                    .position(level)
                    .inspect(|&rung| entered[rung] = true)
                    .is_none()
            });
            lost.retain(|old| {
                let moved = ladder.rungs.iter().enumerate().filter(|&(rung, (new, _))| {
                    (new.effect, new.side) == (old.effect, old.side) && !entered[rung]
                });
                let first = moved.min_by_key(|(_, (_, listed))| *listed);
                first.inspect(|&(rung, _)| entered[rung] = true).is_none()
            });
        }
        let has_any = entered.len() + lost.len() > 0;
        self.levels = has_any.then(|| {
            Box::new(Levels {
                entered,
                lost,
                ..Levels::default()
            })
        });
        self.definition = definition;
        self.find_nearest_levels();
    }

    /// It must follow each change to `max` or to the entered levels.
    pub(super) fn find_nearest_levels(&mut self) {
        let nearest = [Margin::None, Margin::Hundredth].map(|margin| {
            let crossings = self
                .sides()
                .flat_map(|side| side.next_crossings(margin))
                .flatten();
            crossings.fold([None; 2], |[up, down], (direction, at)| match direction {
                Direction::Up => [Some(up.map_or(at, |up| at.min(up))), down],
                Direction::Down => [up, down.max(Some(at))],
            })
        });
        self.levels.iter_mut().for_each(|own| own.nearest = nearest);
    }

    /// How far `value` is from the next level that lies that way.
    #[inline]
    pub(super) fn distance_to_level(
        &self,
        value: PoolAmount,
        way: Direction,
        margin: Margin,
    ) -> Option<PoolAmount> {
        let at = self.levels.as_ref()?.nearest[margin as usize][way as usize]?;
        Some(distance(value, way, at))
    }

    #[inline]
    pub(super) fn is_at_level(&self, value: PoolAmount, margin: Margin) -> bool {
        let is_there = |way| {
            self.distance_to_level(value, way, margin)
                .is_some_and(PoolAmount::is_zero)
        };
        is_there(Direction::Up) || is_there(Direction::Down)
    }

    fn margin(&self) -> Margin {
        if self.was_moved {
            Margin::None
        } else {
            Margin::Hundredth
        }
    }

    /// Whether it must enter or leave a level now.
    #[inline]
    pub(super) fn must_cross(&self) -> bool {
        self.levels.as_ref().is_some_and(|own| {
            !own.lost.is_empty()
                || self
                    .unfrozen()
                    .is_some_and(|status| self.is_at_level(status.value, self.margin()))
        })
    }

    fn crossings(&self, margin: Margin) -> impl Iterator<Item = (usize, Crossing)> {
        let value = self.unfrozen().map(|status| status.value).into_iter();
        value.flat_map(move |value| {
            self.sides()
                .flat_map(move |side| side.crossed_by(value, margin))
        })
    }

    /// Whether its value is outside a level that it is still in.
    pub(super) fn has_left_a_level(&self) -> bool {
        self.crossings(Margin::None)
            .any(|(_, crossing)| !crossing.is_entry)
    }

    /// Of the levels that it must enter or leave now, the first as listed.
    pub(super) fn crossing(&self) -> Option<Crossing> {
        let first = self
            .crossings(self.margin())
            .min_by_key(|&(listed, _)| listed);
        let lost = || {
            Some(Crossing {
                level: *self.levels.as_ref()?.lost.first()?,
                is_entry: false,
            })
        };
        first.map(|(_, crossing)| crossing).or_else(lost)
    }

    fn cross(&mut self, Crossing { level, is_entry }: Crossing) {
        let rung = self
            .definition
            .as_ref()
            .and_then(|own| own.ladder.position(level));
        match (&mut self.levels, rung) {
            (Some(own), Some(rung)) => own.entered[rung] = is_entry,
            (Some(own), None) => own.lost.retain(|&lost| lost != level),
            (None, _) => {}
        }
        self.find_nearest_levels();
    }
}

impl Pools {
    /// The effects of the levels that it is in.
    pub(crate) fn level_effects(&self) -> impl Iterator<Item = EffectId> {
        self.0
            .states
            .iter()
            .flat_map(PoolState::entered_levels)
            .map(|level| level.effect)
    }
}

impl Walk<'_> {
    /// Checks the levels, though no pool has moved.
    pub(crate) fn check_levels(&mut self) {
        self.step.checks_levels = true;
    }

    /// Crosses one level of a pool. Its consequences come before the next.
    pub(in crate::engine) fn cross_level(&mut self, slot: Slot) {
        self.catch_up_pool(slot);
        let Some(pools) = &mut self.actor.pools else {
            return;
        };
        let (now, state) = (pools.0.now(), &mut pools.0.states[slot]);
        let (pool, crossing) = (state.id, state.crossing().filter(|_| state.as_of == now));
        let Some(crossing) = crossing else {
            return self.regenerate(slot);
        };
        if self.step.length.is_none() {
            // An actor that may yet be restored enters no level.
            if self.actor.role == Role::Held {
                return;
            }
            self.report_pools();
        }
        let effect = crossing.level.effect;
        if self.count_work(WorkCause::Level { pool, effect })
            && let Some(pools) = &mut self.actor.pools
        {
            let verb = if crossing.is_entry {
                "enters"
            } else {
                "leaves"
            };
            debug!(
                "{}: \"{pool}\" {verb} the level of \"{effect}\"",
                self.actor.id
            );
            pools.edit(slot, EventTime::NOW, |state, _| state.cross(crossing));
            self.step.changed.pools = true;
            let is_lost = || {
                pools.0.states[slot]
                    .definition
                    .iter()
                    .all(|own| own.ladder.position(crossing.level).is_none())
            };
            let is_shared = || {
                self.definitions
                    .effect(effect)
                    .is_some_and(|own| own.derived.has_several_levels)
            };
            let queue = &mut self.engine.lists.consequences;
            if crossing.is_entry {
                queue.push_back(Consequence::EnterLevel(effect));
            } else if !(is_shared() || is_lost())
                || pools.level_effects().all(|held| held != effect)
            {
                queue.push_back(Consequence::LeaveLevel(effect));
            }
            self.plan_moved_pools();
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
    fn any_gain_or_drain_leaves_it_at_once_and_a_new_max_has_the_margin() {
        let mut rig = Rig::new(AIR);
        rig.drain("hero", "air", 2.0);
        rig.set_base("hero", "lungs", 99.0);
        assert_eq!(air(&mut rig), (30.0, 1));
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
                stats: {"top": (base: 2)},
                pools: {"heat": (max: "top", start: 1, levels: [(at_least: 1, effect: "swell")])},
                effects: {
                    "swell": (duration: "permanent", modifiers: [(stat: "top", op: Flat(2))]),
                    "potion": (duration: 5),
                },
            )"#,
        );
        rig.apply("hero", "potion");
        rig.gain("hero", "heat", 1.0);
        let stopped = rig.take::<WorkLimitReached>();
        assert!(
            matches!(stopped[..], [WorkLimitReached { cause: WorkCause::Level { pool, .. }, .. }] if pool == "heat")
        );
        rig.step(time("2"));
        assert_eq!(rig.remaining("hero", "potion"), time("3"));
    }

    #[test]
    fn a_new_max_has_the_margin_while_another_level_is_due() {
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
}
