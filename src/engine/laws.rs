//! The laws of the simulation, over random definitions and scripts. The generators are shared with
//! `tests/suite/properties`, which holds a real `App` to the laws that a game sees.

#[expect(dead_code, reason = "a few of its parts are only for the suite")]
#[path = "../../tests/suite/properties/generate.rs"]
mod generate;
#[path = "../../tests/suite/properties/pools.rs"]
mod pools;
#[path = "../../tests/suite/properties/rules.rs"]
mod rules;

use std::{collections::BTreeMap, time::Duration};

use generate::{
    ACTORS, ALL_POLICIES, Act, COOLDOWNS, EFFECTS, POOLS, Rules, STATS, Script, config,
    definitions, definitions_with, frames, held_cooldown, script, span,
};
use pools::PoolFields;
use proptest::prelude::*;

use super::{
    Operation,
    cooldown::{CooldownOperation, Use},
    effect::Apply,
    pool::PoolOperation,
    rig::{Rig, time},
};
use crate::definition::{DefinitionSet, Definitions};
use crate::event::{
    CooldownReady, EffectApplied, EffectEnded, EffectRefused, Emitted, HeldCooldownUsed, HitLanded,
    PoolChanged, PoolEmptied, PoolFilled, RuleFired, SpawnDue, WorkLimitReached,
};
use crate::time::{Offline, Rate, TimeMode};

impl Rig {
    /// Two that each play all their time in one frame, until they are given others.
    fn twins(set: DefinitionSet) -> [Self; 2] {
        let definitions = Definitions::check([set]).unwrap();
        [(); 2].map(|()| {
            let mut rig = Self::of(definitions.clone());
            rig.frames = vec![Duration::MAX];
            ACTORS.iter().for_each(|name| _ = rig.id(name));
            rig
        })
    }

    fn twins_after(set: DefinitionSet, script: &Script) -> [Self; 2] {
        let mut twins = Self::twins(set);
        for rig in &mut twins {
            rig.follow(script);
            // A skip and an absence have no speeds.
            ACTORS
                .iter()
                .for_each(|name| rig.actor(name).speed = Rate::ONE);
        }
        twins
    }

    fn follow(&mut self, script: &Script) {
        let pool = |id: &str, how, amount: f64| Operation::Pool(id.into(), how, amount.into());
        let cooldown = |id: &str, how| Operation::Cooldown(id.into(), how);
        for &(name, ref act) in script {
            let operation = match *act {
                Act::Apply(apply, by) => Operation::Apply(apply.source(by.map(|by| self.id(by)))),
                Act::Remove(id) => Operation::Remove(id.into(), None),
                Act::Adjust(id, how) => Operation::Adjust(id.into(), how, None),
                Act::Dispel(tag, count) => Operation::Dispel(tag.into(), count, None),
                Act::Base(id, base) => Operation::Base(id.into(), Some(base)),
                Act::Start(id) => cooldown(id, CooldownOperation::Start),
                Act::Reset(id) => cooldown(id, CooldownOperation::Reset),
                Act::Shorten(id, by) => cooldown(id, CooldownOperation::Shorten(by)),
                Act::Use(id, on) => cooldown(id, CooldownOperation::Use(Some(self.id(on)))),
                Act::Signal(signal, other) => Operation::Signal(signal.other(self.id(other))),
                Act::Hit(hit, dealer) => Operation::Hit(hit.dealer(dealer.map(|by| self.id(by)))),
                Act::Gain(id, amount) => pool(id, PoolOperation::Gain, amount),
                Act::Drain(id, amount) => pool(id, PoolOperation::Drain, amount),
                Act::Set(id, value) => pool(id, PoolOperation::Set, value),
                Act::Link(link, end) => Operation::Link(link.into(), end.map(|end| self.id(end))),
                Act::Age(span) => {
                    self.skip(&[name], span, TimeMode::Aged);
                    continue;
                }
                Act::Advance(span) => {
                    self.advance(name, span);
                    continue;
                }
                Act::Speed(factor) => {
                    self.actor(name).speed = Rate::new(factor);
                    continue;
                }
                Act::Play(span) => {
                    self.play_for(span);
                    continue;
                }
                Act::Spawner(ref spawner) => {
                    self.actor(name).spawner = Some(spawner.clone());
                    continue;
                }
                // The ECS side owns the countdowns.
                Act::Countdown(_) | Act::Delay(..) => continue,
            };
            _ = self.perform(name, operation);
        }
    }

    /// The state, and the events since the last call that no cutting of time may change.
    fn outcome(&mut self) -> Vec<String> {
        self.step(Duration::ZERO);
        assert_eq!(self.take::<WorkLimitReached>(), []);
        let mut sums = BTreeMap::<_, u64>::new();
        macro_rules! sum {
            ($($event:ident: |$it:ident| $what:expr => $count:expr;)*) => {$(
                for $it in self.take::<$event>() {
                    *sums.entry(($it.entity, stringify!($event), $what)).or_default() += $count;
                }
            )*};
        }
        let billionths = |amount: f64| (amount.abs() * 1e9).round() as u64;
        sum! {
            EffectApplied: |it| it.id.as_str() => 1;
            EffectRefused: |it| it.id.as_str() => 1;
            CooldownReady: |it| it.id.as_str() => u64::from(it.count);
            HeldCooldownUsed: |it| it.id.as_str() => 1;
            PoolEmptied: |it| it.id.as_str() => it.count;
            PoolFilled: |it| it.id.as_str() => it.count;
            PoolChanged: |it| it.id.as_str() => billionths(it.amount) + 3 * billionths(it.excess);
            HitLanded: |it| it.kind.as_str() => it.count;
            Emitted: |it| it.id.as_str() => it.count;
            RuleFired: |it| "" => it.count;
            SpawnDue: |it| "" => it.count;
        }
        let mut ends = self.take::<EffectEnded>();
        ends.sort_by_key(|end| end.entity);
        let ends = Vec::from_iter(ends.iter().map(|end| (end.entity, end.id, end.reason)));
        let mut facts = vec![format!("{ends:?}"), format!("{sums:?}")];
        for name in ACTORS {
            for it in self.effects(name) {
                let now = it.as_of;
                let times = (
                    it.remaining_at(now),
                    it.until_end(now),
                    it.total,
                    it.until_tick(now),
                );
                let worth = (
                    it.stacks,
                    it.magnitude,
                    it.tick_worth(),
                    STATS.map(|stat| it.captured().get(stat.into())),
                );
                facts.push(format!(
                    "{name} {} {:?} {:?} {times:?} {worth:?}",
                    it.id(),
                    it.status,
                    (it.source, it.target())
                ));
            }
            // Totals are sums of floats in different groupings, so they agree only nearly.
            let ticks = EFFECTS
                .map(|id| self.ticks(name, id))
                .map(|(count, total)| (count, (total * 1e5 + 0.123).round()));
            let stats = STATS.map(|stat| self.stat(name, stat));
            let cooldowns = COOLDOWNS.map(|id| self.status(name, id));
            let pools = POOLS.map(|id| self.pool_status(name, id));
            let own = self.actor(name);
            facts.push(format!("{name} {ticks:?} {stats:?} {cooldowns:?}"));
            facts.push(format!(
                "{name} {pools:?} {:?} {:?}",
                own.random, own.spawner
            ));
        }
        facts
    }
}

proptest! {
    #![proptest_config(config(80))]

    #[test]
    fn any_cutting_into_frames_gives_the_same_outcome(
        set in definitions(ALL_POLICIES), held in proptest::option::of(held_cooldown()),
        script in script(ALL_POLICIES), frames in frames(),
    ) {
        let is_held = held.is_some();
        let mut twins = Rig::twins(held.into_iter().fold(set, DefinitionSet::with_cooldown));
        twins[1].frames = frames;
        let [whole, cut] = twins.map(|mut rig| {
            if is_held {
                rig.perform("hero", Operation::Hold(Use { id: "held".into(), target: None })).unwrap();
            }
            rig.follow(&script);
            let before = rig.outcome();
            rig.play("6");
            (before, rig.outcome())
        });
        prop_assert_eq!(whole, cut);
    }

    #[test]
    fn an_actor_made_again_from_its_saved_form_plays_on_the_same(
        set in definitions(ALL_POLICIES), before in script(ALL_POLICIES), after in script(ALL_POLICIES),
    ) {
        let [mut plain, mut reloaded] = Rig::twins_after(set, &before);
        reloaded.reload(None);
        prop_assert_eq!(plain.outcome(), reloaded.outcome());
        plain.follow(&after);
        reloaded.follow(&after);
        prop_assert_eq!(plain.outcome(), reloaded.outcome());
    }

    #[test]
    fn two_absences_equal_their_sum(
        set in definitions_with(ALL_POLICIES, PoolFields::Steady, Rules::Some), script in script(ALL_POLICIES),
        a in span(), b in span(),
    ) {
        let [mut once, mut twice] = Rig::twins_after(set, &script);
        once.reload(Some(a + b));
        twice.reload(Some(a));
        twice.reload(Some(b));
        prop_assert_eq!(once.outcome(), twice.outcome());
    }

    #[test]
    fn running_while_away_is_as_if_played(
        set in definitions(&[Offline::Run]), script in script(&[Offline::Run]), gap in span(),
    ) {
        let [mut played, mut away] = Rig::twins_after(set, &script);
        played.play_for(gap * 2);
        away.reload(Some(gap * 2));
        let facts = |rig: &mut Rig| rig.outcome().join("\n").replace("AgedOut", "Expired");
        prop_assert_eq!(facts(&mut played), facts(&mut away));
    }

    #[test]
    fn advancing_is_as_if_played(
        set in definitions(ALL_POLICIES), script in script(ALL_POLICIES), skip in span(),
    ) {
        let [mut played, mut skipped] = Rig::twins_after(set, &script);
        played.play_for(skip * 2);
        skipped.stage.is_impatient = true;
        skipped.skip(&ACTORS, skip * 2, TimeMode::Advanced);
        prop_assert_eq!(played.outcome(), skipped.outcome());
    }

    #[test]
    fn under_default_policies_no_absence_lowers_a_pool_whose_max_stays(
        set in definitions_with(&[Offline::Age], PoolFields::Steady, Rules::Some), script in script(&[Offline::Age]), gap in span(),
    ) {
        let [mut stayed, mut away] = Rig::twins_after(set, &script);
        away.reload(Some(gap * 100));
        for id in POOLS {
            let [before, after] = [&mut stayed, &mut away].map(|rig| rig.pool_status("hero", id).exact_value());
            prop_assert!(before <= after, "{id}: {before} to {after}");
        }
    }

    /// A quarter of a second holds few ticks, so this compares summing with walking.
    #[test]
    fn summing_ticks_is_exact(set in definitions(&[Offline::Run]), mut script in script(&[Offline::Run])) {
        let actors = ACTORS.iter().copied().cycle();
        script.extend(actors.zip(EFFECTS).map(|(name, id)| (name, Act::Apply(Apply::new(id).duration(time("25")), None))));
        let [mut summed, mut walked] = Rig::twins(set);
        [&mut summed, &mut walked].into_iter().for_each(|rig| rig.follow(&script));
        summed.play("30");
        (0..120).for_each(|_| walked.play("0.25"));
        prop_assert_eq!(summed.outcome(), walked.outcome());
    }
}
