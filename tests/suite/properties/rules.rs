//! Random rules. They cannot loop: an effect's own causes apply only later effects, and all that listens
//! to other effects or to uses waits for a cooldown that nothing resets.

use std::time::Duration;

use bevy_buffs::definition::{Action, CooldownDefinition, EffectDefinition, Rule, When};
use proptest::{collection::vec, option, prelude::*, sample::select};

use super::generate::{
    COOLDOWNS, EFFECTS, LINKS, TAGS, adjust, any_pool, once, or_source, sometimes, span, with,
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
                Action::apply_with(id, stacks, format!("min(2, {magnitude})"))
            }
        });
    prop_oneof![
        5 => apply,
        1 => effect().prop_map(|id| Action::Remove(id.into())),
        1 => tag().prop_map(|tag| Action::Dispel(tag.into())),
        2 => (effect(), adjust()).prop_map(|(id, how)| Action::Adjust(id.into(), how)),
        3 => (select(&[Action::Gain, Action::Drain][..]), any_pool(), amount).prop_map(|(act, id, amount)| act(id, amount.into())),
        2 => (select(&[Action::Start, Action::Reset][..]), cooldown()).prop_map(|(act, id)| act(id.into())),
        1 => (cooldown(), span()).prop_map(|(id, by)| Action::Shorten(id.into(), by)),
    ]
    .boxed()
}

fn amount() -> BoxedStrategy<String> {
    let of_cause =
        select(&["this.stacks", "this.magnitude", "1 + signal.amount"][..]).prop_map(String::from);
    prop_oneof![of_cause, or_source(once())].boxed()
}

type Aim = fn(Action) -> Action;

/// Those that need no `other`.
const AIMS: [Aim; 5] = [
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
    let to_either = prop_oneof![
        perhaps_remote(any_action(), &[Action::to_other]),
        perhaps_remote(any_action(), &AIMS)
    ];
    let core = prop_oneof![
        3 => (own, sometimes(Just(COOLDOWNS[2])), perhaps_remote(action(index + 1, amount()), &AIMS)),
        2 => (listening, Just(Some(GATE)), perhaps_remote(any_action(), &AIMS)),
        1 => (signal, sometimes(select(&COOLDOWNS[..])), to_either),
    ];
    let chance = prop_oneof![
        Just("0.5".to_owned()),
        amount().prop_map(|it| format!("({it}) / 2"))
    ];
    let cost = sometimes((any_pool(), select(&[0.3, 2.0][..])));
    let rule = (core, sometimes(amount()), option::of(chance), cost).prop_map(
        |((when, cooldown, actions), condition, chance, cost)| {
            let rule = actions.into_iter().fold(Rule::new(when), Rule::with_action);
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
        perhaps_remote(action(0, once().boxed()), &[Action::to_other])
    ]
    .boxed()
}
