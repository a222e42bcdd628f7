//! Random rules. They cannot loop: an effect's own causes apply only later effects, and all that listens
//! to other effects or to uses waits for a cooldown that nothing resets.

use std::time::Duration;

use bevy_buffs::definition::{
    Action, Adjustment, CooldownDefinition, EffectDefinition, Rule, Tags, When,
};
use proptest::{collection::vec, option, prelude::*, sample::select};

use super::generate::{
    COOLDOWNS, EFFECTS, HITS, LINKS, TAGS, adjust, any_pool, once, or_source, sometimes, span, with,
};

pub const SIGNALS: [&str; 2] = ["g0", "g1"];
const GATE: &str = "gate";

pub fn gate() -> CooldownDefinition {
    CooldownDefinition::new(GATE, Duration::from_millis(750)).with_charges(2)
}

/// It applies only effects from `first` on.
fn action(first: usize, amount: BoxedStrategy<String>) -> BoxedStrategy<Action> {
    let [effect, tag, cooldown] = [&EFFECTS[..], &TAGS, &COOLDOWNS].map(|ids| move || select(ids));
    let apply = (
        first..=EFFECTS.len(),
        option::of((amount.clone(), amount.clone())),
    )
        .prop_map(|(index, numbers)| match (EFFECTS.get(index), numbers) {
            (None, _) => Action::Emit("emitted".into()),
            (Some(&id), None) => Action::Apply(id.into()),
            (Some(&id), Some((stacks, magnitude))) => {
                let apply = Action::apply_with(id, stacks, format!("min(2, {magnitude})"));
                if magnitude.len() % 3 == 0 {
                    apply.lasting("0.5 + abs(s0)")
                } else {
                    apply
                }
            }
        });
    prop_oneof![
        5 => apply,
        1 => effect().prop_map(|id| Action::Remove(id.into())),
        1 => (select(&[Action::Dispel, Action::DispelOne][..]), tag()).prop_map(|(act, tag)| act(tag.into())),
        1 => (effect(), amount.clone()).prop_map(|(id, stacks)| Action::Adjust(id.into(), Adjustment::RemoveStacks(stacks.into()))),
        3 => (select(&HITS[..]), amount.clone(), option::of(tag())).prop_map(|(kind, amount, tag)| Action::hit(kind, format!("random(0, {amount})"), Tags::from_iter(tag))),
        2 => (effect(), adjust()).prop_map(|(id, how)| Action::Adjust(id.into(), how.into())),
        3 => (select(&[Action::Gain, Action::Drain, Action::Set][..]), any_pool(), amount).prop_map(|(act, id, amount)| act(id, amount.into())),
        2 => (select(&[Action::Start, Action::Reset][..]), cooldown()).prop_map(|(act, id)| act(id.into())),
        1 => (cooldown(), span()).prop_map(|(id, by)| Action::Shorten(id.into(), by)),
    ]
    .boxed()
}

fn amount() -> BoxedStrategy<String> {
    let of_cause = select(
        &[
            "this.stacks",
            "this.magnitude",
            "1 + signal.amount",
            "min(2, this.remaining)",
            "other.s1",
            "min(2, other.pool.p0)",
            "other.stacks.e0",
        ][..],
    )
    .prop_map(String::from);
    prop_oneof![of_cause, or_source(once())].boxed()
}

type Aim = fn(Action) -> Action;

const AIMS: [Aim; 6] = [
    Action::to_other,
    Action::to_source,
    |it| it.to(LINKS[0]),
    |it| it.to(LINKS[1]),
    |it| it.to_each(LINKS[0]),
    |it| it.to_each(LINKS[1]),
];

fn perhaps_remote(
    action: BoxedStrategy<Action>,
    aims: &'static [Aim],
) -> BoxedStrategy<Vec<Action>> {
    let action =
        (action, option::of(select(aims))).prop_map(|(it, aim)| with(it, aim, |it, aim| aim(it)));
    vec(action, 1..3).boxed()
}

pub fn rules(index: usize) -> BoxedStrategy<Vec<Rule>> {
    let own = select(
        &[
            When::Applied,
            When::Ticked,
            When::Ticked,
            When::Expired,
            When::Ended,
        ][..],
    );
    let listening = prop_oneof![
        (select(&[When::Received, When::Lost][..]), select(&TAGS[..]))
            .prop_map(|(when, tag)| when(tag.into())),
        select(&COOLDOWNS[..]).prop_map(|id| When::Used(id.into())),
        (
            select(&[When::Linked, When::Unlinked][..]),
            select(&LINKS[..])
        )
            .prop_map(|(when, link)| when(link.into())),
    ];
    let signal = select(&SIGNALS[..]).prop_map(|id| When::Signal(id.into()));
    let any_action = || action(0, amount());
    let name = || select(vec![HITS[0], HITS[0], HITS[1], TAGS[0]]).prop_map(Into::into);
    let heard =
        (select(&[When::Dealt, When::Took][..]), name()).prop_map(|(when, name)| when(name));
    let changes = [
        Action::SetHit("hit.amount * s1".into()),
        Action::TagHit(TAGS[0].into()),
        Action::Absorb,
        Action::AbsorbUpTo(0.25.into()),
    ];
    let in_place = prop_oneof![
        (
            name().prop_map(When::Dealing),
            select(changes[..2].to_vec())
        ),
        (name().prop_map(When::Taking), select(changes.to_vec())),
        (
            select(&TAGS[..]).prop_map(|tag| When::Receiving(tag.into())),
            Just(Action::Refuse)
        ),
    ];
    let in_place = (in_place, option::of(perhaps_remote(any_action(), &AIMS))).prop_map(
        |((when, first), more)| {
            (
                when,
                more.as_ref().map(|_| GATE),
                [first]
                    .into_iter()
                    .chain(more.into_iter().flatten())
                    .collect(),
            )
        },
    );
    let core = prop_oneof![
        3 => (own, sometimes(Just(COOLDOWNS[2])), perhaps_remote(action(index + 1, amount()), &AIMS)),
        2 => (listening, Just(Some(GATE)), perhaps_remote(any_action(), &AIMS)),
        1 => (signal, sometimes(select(&COOLDOWNS[..])), perhaps_remote(any_action(), &AIMS)),
        2 => (heard, Just(Some(GATE)), perhaps_remote(any_action(), &AIMS)),
        3 => in_place,
    ];
    let chance = prop_oneof![
        Just("0.5".to_owned()),
        amount().prop_map(|it| format!("({it}) / 2"))
    ];
    let cost = sometimes((any_pool(), select(&[0.3, 2.0][..])));
    let rule = (
        core,
        sometimes(amount()),
        option::of(chance),
        cost,
        -1..2,
        sometimes(any_pool()),
    )
        .prop_map(
            |((when, cooldown, actions), condition, chance, cost, order, otherwise)| {
                let rule = actions
                    .into_iter()
                    .fold(Rule::new(when).with_order(order), Rule::with_action);
                let rule = with(
                    rule,
                    otherwise.filter(|_| cooldown.is_none() && when == When::Ticked),
                    |rule, pool| rule.with_otherwise(Action::Gain(pool, "tick.amount".into())),
                );
                let rule = with(rule, cost, |rule, (pool, cost)| rule.with_cost(pool, cost));
                let rule = with(
                    rule,
                    condition.map(|it| format!("{it} >= 0.9")),
                    Rule::with_condition,
                );
                with(
                    with(rule, cooldown, Rule::with_cooldown),
                    chance,
                    Rule::with_chance,
                )
            },
        );
    vec(rule.boxed(), 0..3).boxed()
}

pub fn add_rules(effect: EffectDefinition, mut rules: Vec<Rule>) -> EffectDefinition {
    rules.retain(|rule| rule.when() != When::Ticked || effect.tick().is_some());
    rules.into_iter().fold(effect, EffectDefinition::with_rule)
}

/// The `do` of a cooldown. The last one, which an effect's own causes use, applies nothing.
pub fn actions_of(cooldown: &str) -> BoxedStrategy<Vec<Action>> {
    if cooldown == COOLDOWNS[2] {
        return vec(action(EFFECTS.len(), once().boxed()), 0..2).boxed();
    }
    prop_oneof![
        Just(Vec::new()),
        perhaps_remote(
            action(0, prop_oneof![once(), Just("paid.p0".to_owned())].boxed()),
            &[Action::to_other]
        )
    ]
    .boxed()
}
