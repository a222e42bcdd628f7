//! Random definitions and scripts. Times are drawn from a coarse grid, so that things often fall
//! on the same instant.

use std::time::Duration;

use bevy_buffs::{
    CooldownDefinition, EffectDefinition, Expiry, Stacking, StatDefinition, TickDefinition,
    prelude::*,
};
use proptest::{collection::vec, option, prelude::*, sample::select};

pub const STATS: [&str; 3] = ["s0", "s1", "s2"];
pub const EFFECTS: [&str; 6] = ["e0", "e1", "e2", "e3", "e4", "e5"];
pub const COOLDOWNS: [&str; 2] = ["c0", "c1"];
pub const ACTORS: [&str; 2] = ["hero", "foe"];
const TAGS: [&str; 3] = ["t0", "t1", "t2"];

pub const ALL_POLICIES: &[Offline] = &[Offline::Age, Offline::Freeze, Offline::Run, Offline::Drop];

pub fn span() -> impl Strategy<Value = Duration> {
    prop_oneof![
        4 => (0..8_u64).prop_map(|halves| Duration::from_millis(500 * halves)),
        1 => (0..4_000_000_000_u64).prop_map(Duration::from_nanos),
    ]
}

fn period() -> impl Strategy<Value = Duration> {
    span().prop_map(|span| (span / 2).max(Duration::from_millis(125)))
}

fn stat() -> impl Strategy<Value = &'static str> {
    select(&STATS[..])
}

fn sometimes<T: std::fmt::Debug>(of: impl Strategy<Value = T>) -> impl Strategy<Value = Option<T>> {
    option::weighted(0.3, of)
}

/// Applies a builder method if there is a value for it.
fn with<B, T>(builder: B, value: Option<T>, method: impl FnOnce(B, T) -> B) -> B {
    match value {
        Some(value) => method(builder, value),
        None => builder,
    }
}

fn modifier() -> impl Strategy<Value = Modifier> {
    let ops = [Op::Flat, Op::PercentAdd, Op::PercentMult, Op::Override];
    let value = select(&[-1.0, -0.3, 0.1, 1.0 / 3.0, 0.5, 1.0][..]);
    (stat(), 0..4_usize, value, sometimes(0..500)).prop_map(move |(stat, op, value, order)| {
        with(
            Modifier::new(stat, ops[op](value)),
            order,
            Modifier::with_order,
        )
    })
}

fn tick() -> impl Strategy<Value = TickDefinition> {
    let flags = [(); 3].map(|()| sometimes(Just(())));
    (period(), option::of(stat()), flags).prop_map(|(every, rate, [on_apply, partial, restart])| {
        let tick = with(
            TickDefinition::every(every),
            rate,
            TickDefinition::with_rate,
        );
        let tick = with(tick, on_apply, |tick, ()| tick.with_on_apply());
        let tick = with(tick, partial, |tick, ()| tick.with_partial());
        with(tick, restart, |tick, ()| tick.with_restart())
    })
}

fn stacking() -> impl Strategy<Value = Stacking> {
    use Stacking::*;
    let cap = Duration::from_secs(5).into();
    select(vec![
        Refresh,
        Keep,
        Extend(cap),
        Pandemic(0.3),
        PerStack,
        Ignore,
        Separate,
    ])
}

prop_compose! {
    fn effect(index: usize, policies: &'static [Offline])(
        duration in option::weighted(0.85, span()),
        (scale, modifiers, tick) in (sometimes(stat()), vec(modifier(), 0..3), option::weighted(0.7, tick())),
        (stacking, stacks, expiry) in (stacking(), 1..4_u32, select(&[Expiry::Clear, Expiry::OneStack][..])),
        [per_source, tied] in [(); 2].map(|()| sometimes(Just(()))),
        [tag, blocks, removes] in [0.7, 0.2, 0.2].map(|often| option::weighted(often, select(&TAGS[..]))),
        rank in sometimes(0..2),
        then in option::of(1..3_usize),
        offline in select(policies),
    ) -> EffectDefinition {
        type E = EffectDefinition;
        let effect = E::new(EFFECTS[index], duration.map_or(Lifetime::Permanent, Lifetime::Timed))
            .with_stacking(stacking)
            .with_max_stacks(stacks)
            .with_expiry(expiry)
            .with_offline(offline);
        let effect = modifiers.into_iter().fold(effect, E::with_modifier);
        let effect = with(with(effect, scale, E::with_scale), tick, E::with_tick);
        let effect = with(effect, per_source, |effect, ()| effect.with_per_source());
        let effect = with(effect, tied, |effect, ()| effect.with_ends_with_source());
        let effect = with(with(effect, tag, E::with_tag), blocks, E::with_blocks);
        let effect = with(effect, removes, E::with_removes);
        let effect = with(effect, rank, |effect, rank| effect.with_exclusive("group", rank));
        with(effect, then.and_then(|ahead| EFFECTS.get(index + ahead).copied()), E::with_then)
    }
}

prop_compose! {
    fn cooldown(id: &'static str)(
        (duration, charges) in (span(), 1..4_u32),
        (scale, rate) in (option::of(stat()), option::of(stat())),
        offline in select(&[Offline::Age, Offline::Freeze][..]),
    ) -> CooldownDefinition {
        type C = CooldownDefinition;
        let cooldown = C::new(id, duration).with_charges(charges).with_offline(offline);
        with(with(cooldown, scale, C::with_scale), rate, C::with_rate)
    }
}

pub fn definitions(policies: &'static [Offline]) -> impl Strategy<Value = DefinitionSet> {
    let effects = Vec::from_iter((0..EFFECTS.len()).map(|index| effect(index, policies)));
    (effects, COOLDOWNS.map(cooldown)).prop_map(|(effects, cooldowns)| {
        let set = DefinitionSet::new("random")
            .with_stat(StatDefinition::new("s0", 1.0).with_max(5.0))
            .with_stat(
                StatDefinition::new("s1", 0.4)
                    .with_from("s0", 0.7)
                    .with_max(5.0),
            )
            .with_stat(
                StatDefinition::new("s2", 0.1)
                    .with_from("s0", 0.3)
                    .with_from("s1", 0.3)
                    .with_max(5.0),
            );
        let set = effects.into_iter().fold(set, DefinitionSet::with_effect);
        cooldowns
            .into_iter()
            .fold(set, DefinitionSet::with_cooldown)
    })
}

#[derive(Clone, Debug)]
pub enum Act {
    Apply(Apply, Option<&'static str>),
    Remove(&'static str),
    Dispel(&'static str),
    Use(&'static str),
    Speed(f64),
    Timers(Duration, &'static str, Offline),
    Play(Duration),
    Age(Duration),
    Advance(Duration),
}

pub type Script = Vec<(&'static str, Act)>;

pub fn script(policies: &'static [Offline]) -> impl Strategy<Value = Script> {
    let apply = (
        select(&EFFECTS[..]),
        1..3_u32,
        select(&[1.0, 0.5][..]),
        option::of(select(&ACTORS[..])),
    );
    let act = prop_oneof![
        12 => apply.prop_map(|(id, stacks, magnitude, source)| {
            Act::Apply(Apply::new(id).stacks(stacks).magnitude(magnitude), source)
        }),
        1 => select(&EFFECTS[..]).prop_map(Act::Remove),
        1 => select(&TAGS[..]).prop_map(Act::Dispel),
        4 => select(&COOLDOWNS[..]).prop_map(Act::Use),
        1 => select(&[0.0, 1.0 / 3.0, 1.0, 2.5][..]).prop_map(Act::Speed),
        1 => (period(), stat(), select(policies)).prop_map(|(every, rate, policy)| Act::Timers(every, rate, policy)),
        5 => span().prop_map(|span| Act::Play(span / 2)),
        1 => span().prop_map(Act::Age),
        1 => span().prop_map(Act::Advance),
    ];
    vec(
        (prop_oneof![3 => Just("hero"), 1 => Just("foe")], act),
        4..24,
    )
}
