//! Random pools, with the effects of their levels.

use std::time::Duration;

use bevy_buffs::{
    definition::{
        EffectDefinition, Formula, Lifetime, PoolDefinition, PoolLevel, Resize, TickDefinition,
    },
    prelude::*,
};
use proptest::{collection::vec, option, prelude::*, sample::select};

use super::generate::{LEVELS, POOLS, live, period, sometimes, span, with};

#[derive(Clone, Copy, PartialEq)]
pub enum PoolFields {
    All,
    /// No `runs_for`, and each `max` is a number. Those depend on where an absence starts and ends.
    Steady,
}

/// No `max` reads the stat that these modify, so levels cannot loop at one instant.
fn level_effect(
    id: &'static str,
    policies: &'static [Offline],
) -> impl Strategy<Value = EffectDefinition> {
    let duration = sometimes(span()).prop_map(|it| it.map_or(Lifetime::Permanent, Lifetime::Timed));
    let tick = option::of((period(), select(&POOLS[..])));
    (duration, select(&[-1.0, 1.5][..]), tick, select(policies)).prop_map(
        move |(duration, bonus, tick, policy)| {
            let effect = EffectDefinition::new(id, duration)
                .with_modifier(Modifier::new("s2", Op::Flat(bonus)))
                .with_offline(if policy == Offline::Run {
                    policy
                } else {
                    Offline::Age
                });
            with(effect, tick, |effect, (every, pool)| {
                effect.with_tick(TickDefinition::every(every).with_fills(pool))
            })
        },
    )
}

fn level() -> impl Strategy<Value = PoolLevel> {
    (
        any::<bool>(),
        select(&[0.0, 0.3, 0.5, 1.0][..]),
        sometimes(Just(0.2)),
        select(&LEVELS[..]),
    )
        .prop_map(|(is_low, share, band, id)| {
            let (level, until) = match is_low {
                true => (PoolLevel::at_most(share, id), band.map(|by| share + by)),
                false => (PoolLevel::at_least(share, id), band.map(|by| share - by)),
            };
            with(
                level,
                until.filter(|it| (0.0..=1.0).contains(it)),
                PoolLevel::with_until,
            )
        })
}

prop_compose! {
    fn pool(index: usize, policies: &'static [Offline], fields: PoolFields)(
        (size, max_stat) in (option::weighted(0.85, select(&[4.0, 10.0, 60.0][..])), option::of(select(&["s0", "s1"][..]))),
        start in option::of(select(&[0.0, 3.0, 20.0][..])),
        regen in option::weighted(0.8, (select(&["", "-", "1 - "][..]), live())),
        per in select(&[1000, 300, 7000][..]).prop_map(Duration::from_millis),
        (delay, runs_for) in (sometimes(span()), sometimes(span())),
        [overfill, spills] in [(); 2].map(|()| sometimes(Just(()))),
        resize in option::of(select(&[Resize::Ratio, Resize::Shift][..])),
        (levels, policy) in (vec(level(), 0..3), select(policies)),
    ) -> PoolDefinition {
        type P = PoolDefinition;
        let max = size.map(|size| match max_stat.filter(|_| fields == PoolFields::All) {
            Some(stat) => Formula::from(format!("{size} * {stat}")),
            None => size.into(),
        });
        let pool = P::new(POOLS[index]).with_per(per).with_offline(if policy == Offline::Drop { Offline::Age } else { policy });
        let pool = levels.into_iter().fold(pool, P::with_level);
        let pool = with(with(pool, max, P::with_max), start, P::with_start);
        let pool = with(pool, regen.map(|(sign, regen)| format!("{sign}({regen})")), P::with_regen);
        // With `Run` alone, an absence is compared with play.
        let runs_for = runs_for.filter(|_| fields == PoolFields::All && policies.len() > 1);
        let pool = with(with(pool, delay, P::with_delay), runs_for, P::with_runs_for);
        let pool = with(pool, overfill, |pool, ()| pool.with_overfill());
        let pool = with(pool, resize, P::with_resize);
        with(pool, spills.and(POOLS.get(index + 1).copied()), P::with_spill)
    }
}

pub fn pools(
    policies: &'static [Offline],
    fields: PoolFields,
) -> impl Strategy<Value = DefinitionSet> {
    let pools = [0, 1, 2].map(|index| pool(index, policies, fields).boxed());
    (pools, LEVELS.map(|id| level_effect(id, policies))).prop_map(|(pools, effects)| {
        let set = pools
            .into_iter()
            .fold(DefinitionSet::new("random"), DefinitionSet::with_pool);
        effects.into_iter().fold(set, DefinitionSet::with_effect)
    })
}
