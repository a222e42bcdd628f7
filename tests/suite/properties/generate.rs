//! Random definitions and scripts. Times are drawn from a coarse grid, so that things often fall
//! on the same instant.

use std::time::Duration;

use bevy_buffs::{
    definition::{
        Capture, CooldownDefinition, EffectDefinition, Expiry, Formula, HitDefinition, Lifetime,
        PoolId, Stacking, StatDefinition, Tags, TickDefinition,
    },
    prelude::*,
};
use proptest::{collection::vec, option, prelude::*, sample::select, test_runner::RngSeed};

use super::{
    pools::{PoolFields, pools},
    rules::{SIGNALS, actions_of, add_rules, gate, rules},
};

pub const STATS: [&str; 3] = ["s0", "s1", "s2"];
pub const EFFECTS: [&str; 6] = ["e0", "e1", "e2", "e3", "e4", "e5"];
pub const COOLDOWNS: [&str; 3] = ["c0", "c1", "c2"];
pub const POOLS: [&str; 3] = ["p0", "p1", "p2"];
/// The effects of levels.
pub const LEVELS: [&str; 2] = ["l0", "l1"];
pub const ACTORS: [&str; 3] = ["hero", "foe", "pet"];
/// A stat reads the first, so it may not form a circle.
pub const LINKS: [&str; 2] = ["owner", "ally"];
/// The first drains, and the second fills.
pub const HITS: [&str; 2] = ["h0", "h1"];
pub const TAGS: [&str; 3] = ["t0", "t1", "t2"];

pub const ALL_POLICIES: &[Offline] = &[Offline::Age, Offline::Freeze, Offline::Run, Offline::Drop];

pub fn config(cases: u32) -> ProptestConfig {
    let mut config = ProptestConfig {
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    if config.rng_seed == RngSeed::Random {
        (config.rng_seed, config.cases) = (RngSeed::Fixed(1), cases);
    }
    config
}

pub fn frames() -> impl Strategy<Value = Vec<Duration>> {
    let frame = prop_oneof![Just(250_000_000_u64), Just(1), 1..700_000_000_u64];
    vec(frame.prop_map(Duration::from_nanos), 0..4).prop_map(|mut frames| {
        frames.push(Duration::from_nanos(142_857_143));
        frames
    })
}

pub fn span() -> impl Strategy<Value = Duration> {
    prop_oneof![
        4 => (0..8_u64).prop_map(|halves| Duration::from_millis(500 * halves)),
        1 => (0..4_000_000_000_u64).prop_map(Duration::from_nanos),
    ]
}

pub fn period() -> impl Strategy<Value = Duration> {
    span().prop_map(|span| (span / 2).max(Duration::from_millis(125)))
}

pub fn stat() -> impl Strategy<Value = &'static str> {
    select(&STATS[..])
}

/// The name of a stat or a pool, which is sometimes that of a linked actor.
pub fn perhaps_linked(id: impl Strategy<Value = &'static str>) -> impl Strategy<Value = String> {
    (sometimes(select(&LINKS[..])), id).prop_map(|(link, id)| match link {
        Some(link) => format!("{link}.{id}"),
        None => id.to_owned(),
    })
}

pub fn any_pool() -> impl Strategy<Value = PoolId> {
    perhaps_linked(select(&POOLS[..])).prop_map(|id| id.as_str().into())
}

/// A live formula: a stat, or some arithmetic on one.
pub fn live() -> impl Strategy<Value = String> {
    const SHAPES: &[&str] = &[
        "$",
        "$",
        "2 - $",
        "$ / 3 + 0.5",
        "if($ > 0.9, 1.5, 0)",
        "curve($, 0, 0.5, 2, 2)",
    ];
    (select(SHAPES), perhaps_linked(stat())).prop_map(|(shape, stat)| shape.replace('$', &stat))
}

pub fn or_source(formula: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    (formula, sometimes(stat())).prop_map(|(formula, stat)| match stat {
        Some(stat) => format!("({formula}) * source.{stat}"),
        None => formula,
    })
}

/// A formula that is read once.
pub fn once() -> impl Strategy<Value = String> {
    prop_oneof![
        3 => live(),
        1 => select(&POOLS[..]).prop_map(|id| format!("min(2, pool.{id} / 8)")),
        1 => select(&["min(2, ally.pool.p0 / 8)", "1 - owner.tag.t0 / 2"][..]).prop_map(String::from),
        1 => select(&TAGS[..]).prop_map(|tag| format!("1 - tag.{tag} / 2")),
        1 => select(&EFFECTS[..]).prop_map(|id| format!("1 + stacks.{id} / 2")),
    ]
}

fn condition() -> impl Strategy<Value = String> {
    or_source(once()).prop_map(|value| format!("{value} >= 0.6"))
}

pub fn sometimes<T: std::fmt::Debug>(
    of: impl Strategy<Value = T>,
) -> impl Strategy<Value = Option<T>> {
    option::weighted(0.3, of)
}

/// Applies a builder method if there is a value for it.
pub fn with<B, T>(builder: B, value: Option<T>, method: impl FnOnce(B, T) -> B) -> B {
    match value {
        Some(value) => method(builder, value),
        None => builder,
    }
}

fn modifier() -> impl Strategy<Value = Modifier> {
    let ops = [Op::Flat, Op::PercentAdd, Op::PercentMult, Op::Override];
    let value = select(&[-1.0, -0.3, 0.1, 1.0 / 3.0, 0.5, 1.0][..]);
    (
        stat(),
        0..4_usize,
        value,
        sometimes(0..500),
        sometimes(select(&TAGS[..])),
    )
        .prop_map(move |(stat, op, value, order, tag)| {
            with(
                Modifier::new(stat, ops[op](value)).with_tags(Tags::from_iter(tag)),
                order,
                Modifier::with_order,
            )
        })
}

fn tick() -> impl Strategy<Value = TickDefinition> {
    let flags = [(); 3].map(|()| sometimes(Just(())));
    let amount = prop_oneof![
        select(&[1.0, 2.5, -0.3][..]).prop_map(Formula::from),
        or_source(live()).prop_map(Formula::from),
    ];
    (
        period(),
        amount,
        option::of(or_source(live())),
        flags,
        [(); 2].map(|()| sometimes(any_pool())),
        option::of(select(&HITS[..])),
    )
        .prop_map(|(every, amount, rate, flags, [fills, drains], hit)| {
            let [on_apply, partial, restart] = flags;
            let tick = with(
                TickDefinition::every(every).with_amount(amount),
                rate,
                TickDefinition::with_rate,
            );
            let tick = with(
                with(tick, fills, TickDefinition::with_fills),
                drains,
                TickDefinition::with_drains,
            );
            let tick = with(
                tick,
                hit.filter(|_| fills.or(drains).is_none()),
                TickDefinition::with_hit,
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
        Longest,
        Toggle,
    ])
}

prop_compose! {
    fn effect(index: usize, policies: &'static [Offline])(
        duration in option::weighted(0.85, span()),
        (scale, modifiers, tick) in (sometimes(or_source(once())), vec(modifier(), 0..3), option::weighted(0.7, tick().boxed())),
        (stacking, stacks, expiry) in (stacking(), 1..4_u32, select(&[Expiry::Clear, Expiry::OneStack][..])),
        [per_source, tied, counts_once, strongest, is_live] in [(); 5].map(|()| sometimes(Just(()))),
        [tag, blocks, removes] in [0.7, 0.2, 0.2].map(|often| option::weighted(often, select(&TAGS[..]))),
        [suppresses, requires] in [0.2, 0.1].map(|often| option::weighted(often, select(&TAGS[..]))),
        (condition, magnitude, rate) in (option::weighted(0.15, condition()), sometimes(or_source(once())), sometimes(or_source(live()))),
        group in sometimes((select(&["g0", "g0", "g1", "queue"][..]), 0..2)),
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
        let effect = with(effect, is_live, |effect, ()| effect.with_capture(Capture::Live));
        let effect = with(effect, tied, |effect, ()| effect.with_ends_with_source());
        let effect = with(with(effect, tag, E::with_tag), blocks, E::with_blocks);
        let effect = with(effect, removes, E::with_removes);
        let effect = with(with(effect, suppresses, E::with_suppresses), requires, E::with_requires);
        let effect = with(with(effect, condition, E::with_condition), magnitude, E::with_magnitude);
        let effect = with(effect, rate, E::with_rate).with_stack_modifiers(counts_once.is_none());
        let effect = with(effect, group, |effect, (group, rank)| match strongest {
            _ if group == "queue" => effect.with_exclusive_queue(group, rank),
            Some(()) => effect.with_exclusive_strongest(group, rank),
            None => effect.with_exclusive(group, rank),
        });
        with(effect, then.and_then(|ahead| EFFECTS.get(index + ahead).copied()), E::with_then)
    }
}

prop_compose! {
    fn cooldown(id: &'static str, policies: &'static [Offline])(
        (duration, charges) in (span(), 1..4_u32),
        (scale, rate, extra) in (option::of(once()), option::of(live()), sometimes(stat())),
        offline in select(policies),
        shares in sometimes(Just(COOLDOWNS[0])),
        condition in option::weighted(0.15, select(&["other.s0 >= 1", "other.pool.p0 > 1", "not other.is_self"][..])),
        (cost, blocked_by) in (sometimes((any_pool(), once())), option::weighted(0.15, select(&TAGS[..]))),
    ) -> CooldownDefinition {
        type C = CooldownDefinition;
        // Ageing is all that running means for a cooldown.
        let offline = if offline == Offline::Freeze { offline } else { Offline::Age };
        let cooldown = C::new(id, duration).with_charges(charges).with_offline(offline);
        let cooldown = with(cooldown, cost, |it, (pool, cost)| it.with_cost(pool, cost));
        let cooldown = with(cooldown, condition.filter(|_| id != COOLDOWNS[0]), C::with_condition);
        let cooldown = with(cooldown, blocked_by, C::with_blocked_by);
        let cooldown = with(cooldown, shares.filter(|&shared| shared != id), C::with_shares);
        let cooldown = with(cooldown, extra.map(|stat| format!("{charges} + {stat}")), C::with_charges);
        with(with(cooldown, scale, C::with_scale), rate, C::with_rate)
    }
}

pub fn definitions(policies: &'static [Offline]) -> impl Strategy<Value = DefinitionSet> {
    definitions_with(policies, PoolFields::All, Rules::Some)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Rules {
    None,
    Some,
}

pub fn definitions_with(
    policies: &'static [Offline],
    fields: PoolFields,
    with_rules: Rules,
) -> impl Strategy<Value = DefinitionSet> {
    // Boxed, or their trees overflow the stack of a debug build.
    let effects = Vec::from_iter((0..EFFECTS.len()).map(|index| {
        let effect = effect(index, policies).boxed();
        match with_rules {
            Rules::None => effect,
            Rules::Some => (effect, rules(index))
                .prop_map(|(effect, rules)| add_rules(effect, rules))
                .boxed(),
        }
    }));
    let cooldowns = COOLDOWNS.map(|id| {
        let cooldown = cooldown(id, policies).boxed();
        let add = |(it, actions): (_, Vec<_>)| {
            actions
                .into_iter()
                .fold(it, CooldownDefinition::with_action)
        };
        match with_rules {
            Rules::None => cooldown,
            Rules::Some => (cooldown, actions_of(id)).prop_map(add).boxed(),
        }
    });
    (
        pools(policies, fields).boxed(),
        effects,
        cooldowns,
        sometimes(Just(0.25)),
    )
        .prop_map(|(set, effects, cooldowns, min)| {
            let first = StatDefinition::new("s0", 1.0).with_max(5.0);
            let set = LINKS
                .into_iter()
                .fold(set, DefinitionSet::with_link)
                .with_cooldown(gate())
                .with_hit(
                    HitDefinition::new(HITS[0])
                        .with_drains(POOLS[0])
                        .with_amount("hit.amount * other.s1 / (1 + abs(s2))"),
                )
                .with_hit(HitDefinition::new(HITS[1]).with_fills(POOLS[1]))
                .with_stat(with(first, min, StatDefinition::with_min))
                .with_stat(
                    StatDefinition::new("s1", 0.4)
                        .with_from("s0", 0.7)
                        .with_formula("0.25 * owner.s1")
                        .with_max(5.0),
                )
                .with_stat(
                    StatDefinition::new("s2", 0.1)
                        .with_from("s0", 0.3)
                        .with_formula("0.3 * sqrt(s1)")
                        .with_max(5.0),
                );
            let set = effects.into_iter().fold(set, DefinitionSet::with_effect);
            cooldowns
                .into_iter()
                .fold(set, DefinitionSet::with_cooldown)
        })
        .prop_filter("a circle of suppression", |set| {
            let error = Definitions::check([set.clone()]).err();
            !error.is_some_and(|it| it.to_string().contains("suppresses and requires"))
        })
}

#[derive(Clone, Debug)]
pub enum Act {
    Apply(Apply, Option<&'static str>),
    Adjust(&'static str, Adjust),
    Remove(&'static str),
    Dispel(&'static str, usize),
    Base(&'static str, f64),
    /// With its target.
    Use(&'static str, &'static str),
    Signal(Signal, &'static str),
    /// With its dealer.
    Hit(Hit, Option<&'static str>),
    Start(&'static str),
    Reset(&'static str),
    Shorten(&'static str, Duration),
    Gain(&'static str, f64),
    Drain(&'static str, f64),
    Set(&'static str, f64),
    /// With its new end, if it is not cleared.
    Link(&'static str, Option<&'static str>),
    Speed(f64),
    Spawner(PeriodicSpawner),
    Countdown(Countdown),
    Delay(Duration, Offline),
    Play(Duration),
    Age(Duration),
    Advance(Duration),
}

pub type Script = Vec<(&'static str, Act)>;

fn lifetime() -> impl Strategy<Value = Lifetime> {
    prop_oneof![6 => span().prop_map(Lifetime::Timed), 1 => Just(Lifetime::Permanent)]
}

pub fn adjust() -> impl Strategy<Value = Adjust> {
    prop_oneof![
        span().prop_map(Adjust::Lengthen),
        span().prop_map(Adjust::Shorten),
        lifetime().prop_map(Adjust::SetRemaining),
        Just(Adjust::Restart),
        (0..3_u32).prop_map(Adjust::AddStacks),
        (0..3_u32).prop_map(Adjust::RemoveStacks),
        (0..4_u32).prop_map(Adjust::SetStacks),
    ]
}

prop_compose! {
    fn apply()(
        (id, stacks, magnitude) in (select(&EFFECTS[..]), 1..3_u32, select(&[1.0, 0.5][..])),
        (duration, source) in (option::weighted(0.15, lifetime()), option::of(select(&ACTORS[..]))),
    ) -> Act {
        let apply = Apply::new(id).stacks(stacks).magnitude(magnitude);
        Act::Apply(with(apply, duration, Apply::duration), source)
    }
}

/// A spawner has no burst here: that is a limit on one step, and so depends on the steps.
fn timer(policies: &'static [Offline]) -> impl Strategy<Value = Act> {
    let spawner = (
        period(),
        option::of(stat()),
        option::of(1..12_u64),
        select(policies),
    );
    let spawner = spawner.prop_map(|(every, rate, total, policy)| {
        let spawner = PeriodicSpawner::every(every).unwrap().with_offline(policy);
        let spawner = with(spawner, rate, PeriodicSpawner::with_rate);
        Act::Spawner(with(spawner, total, PeriodicSpawner::with_total))
    });
    let countdown = prop_oneof![
        span().prop_map(Countdown::once),
        period().prop_map(|every| Countdown::looping(every).unwrap()),
    ];
    prop_oneof![
        spawner,
        (countdown, select(policies))
            .prop_map(|(it, policy)| Act::Countdown(it.with_offline(policy))),
        (span(), select(policies)).prop_map(|(delay, policy)| Act::Delay(delay, policy)),
    ]
}

pub fn script(policies: &'static [Offline]) -> impl Strategy<Value = Script> {
    let [effect, tag, cooldown] = [&EFFECTS[..], &TAGS, &COOLDOWNS].map(|ids| move || select(ids));
    let act = prop_oneof![
        24 => apply(),
        5 => (effect(), adjust()).prop_map(|(id, adjust)| Act::Adjust(id, adjust)),
        2 => effect().prop_map(Act::Remove),
        2 => (tag(), 1..4_usize).prop_map(|(tag, newest)| Act::Dispel(tag, newest)),
        3 => (stat(), select(&[0.0, 0.5, 2.0][..])).prop_map(|(id, base)| Act::Base(id, base)),
        10 => (cooldown(), select(&ACTORS[..])).prop_map(|(id, target)| Act::Use(id, target)),
        6 => (select(&SIGNALS[..]), select(&[0.0, 1.5][..]), select(&ACTORS[..]))
            .prop_map(|(id, amount, other)| Act::Signal(Signal::new(id).amount(amount), other)),
        5 => (select(&HITS[..]), option::of(tag()), option::of(select(&ACTORS[..])))
            .prop_map(|(kind, tag, dealer)| Act::Hit(Hit::new(kind, 1.5).tags(Tags::from_iter(tag)), dealer)),
        2 => cooldown().prop_map(Act::Start),
        1 => cooldown().prop_map(Act::Reset),
        1 => (cooldown(), span()).prop_map(|(id, by)| Act::Shorten(id, by)),
        2 => select(&[0.0, 1.0 / 3.0, 1.0, 2.5][..]).prop_map(Act::Speed),
        6 => (select(&[Act::Gain, Act::Drain, Act::Drain, Act::Set][..]), select(&POOLS[..]), select(&[0.0, 0.05, 3.0, 50.0][..]))
            .prop_map(|(act, id, amount)| act(id, amount)),
        10 => (select(&LINKS[..]), option::weighted(0.85, select(&ACTORS[..]))).prop_map(|(link, end)| Act::Link(link, end)),
        5 => timer(policies),
        10 => span().prop_map(|span| Act::Play(span / 2)),
        2 => span().prop_map(Act::Age),
        2 => span().prop_map(Act::Advance),
    ];
    vec(
        (
            prop_oneof![3 => Just("hero"), 2 => Just("foe"), 1 => Just("pet")],
            act,
        ),
        4..40,
    )
}

/// A cooldown to hold down. It always takes time, and its cost is a number.
pub fn held_cooldown() -> impl Strategy<Value = CooldownDefinition> {
    let cost = option::of((select(&POOLS[..]), select(&[0.3, 2.0][..])));
    (
        period(),
        1..3_u32,
        option::of(once()),
        option::of(live()),
        cost,
        sometimes(select(&TAGS[..])),
    )
        .prop_map(|(duration, charges, scale, rate, cost, blocked_by)| {
            type C = CooldownDefinition;
            let held = with(
                C::new("held", duration).with_charges(charges),
                rate,
                C::with_rate,
            );
            let held = with(
                held,
                scale.map(|it| format!("max(0.5, {it})")),
                C::with_scale,
            );
            let held = with(held, cost, |it, (pool, cost)| it.with_cost(pool, cost));
            with(held, blocked_by, C::with_blocked_by)
        })
}
