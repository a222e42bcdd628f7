//! Which stats of its source an application captures: those that the effect reads, and those of every
//! effect to which it can hand them on.
//!
//! Rules can lead back to an earlier effect, so the lists grow until none changes. One that grows long
//! becomes the list of all stats that any effect reads, which keeps the work linear in the effects.

use std::{collections::VecDeque, mem, sync::Arc};

use bevy::platform::collections::HashMap;

use crate::definition::{
    Action, Capture, EffectDefinition, EffectId, HasFormulas, StatLink, Variable,
    check::graph::sort,
};

/// How many stats a list can have before it gets more than its own.
const LONGEST: usize = 32;

/// Sorted by index.
type Captures = Arc<[StatLink]>;

/// For each effect, its list, and whether it or an heir is tied to its source: it can act on that, or
/// follows its stats. The formulas must have been linked.
pub(super) fn find_captures(effects: &[EffectDefinition]) -> Vec<(Captures, bool)> {
    let places = HashMap::<_, usize>::from_iter(effects.iter().map(EffectDefinition::id).zip(0..));
    let leads_to = |effect| Vec::from_iter(heirs(effect).filter_map(|id| places.get(&id).copied()));
    let later = Vec::from_iter(effects.iter().map(leads_to));
    let mut earlier = vec![Vec::new(); effects.len()];
    for (at, heirs) in later.iter().enumerate() {
        heirs.iter().for_each(|&heir| earlier[heir].push(at));
    }

    let mut captures = Vec::from_iter(effects.iter().map(read_by));
    let all = sorted(captures.iter().flat_map(|own| own.iter()));
    let mut waiting = VecDeque::from(sort(&later).order);
    let mut is_waiting = vec![true; effects.len()];
    while let Some(at) = waiting.pop_front() {
        is_waiting[at] = false;
        for &cause in &earlier[at] {
            if let Some(more) = add_missing(&captures[cause], &captures[at], &all) {
                captures[cause] = more;
                if !mem::replace(&mut is_waiting[cause], true) {
                    waiting.push_back(cause);
                }
            }
        }
    }
    let mut is_tied = Vec::from_iter(effects.iter().map(is_tied_itself));
    let mut waiting = Vec::from_iter((0..effects.len()).filter(|&at| is_tied[at]));
    while let Some(at) = waiting.pop() {
        waiting.extend(
            earlier[at]
                .iter()
                .filter(|&&cause| !mem::replace(&mut is_tied[cause], true)),
        );
    }
    captures.into_iter().zip(is_tied).collect()
}

fn is_tied_itself(effect: &EffectDefinition) -> bool {
    let mut actions = effect.rules.iter().flat_map(|rule| &rule.actions);
    effect.capture == Capture::Live || actions.any(|action| matches!(action, Action::ToSource(_)))
}

/// The effects that get this one's captured stats.
fn heirs(effect: &EffectDefinition) -> impl Iterator<Item = EffectId> {
    let own = effect.rules.iter().filter(|rule| rule.when.is_own());
    let applied = own
        .flat_map(|rule| &rule.actions)
        .filter_map(Action::applied);
    applied.chain(effect.then)
}

fn read_by(effect: &EffectDefinition) -> Captures {
    let variables = effect.formulas().flat_map(|(.., it)| it.variables());
    sorted(variables.filter_map(|variable| match variable {
        Variable::Source(stat) => Some(stat),
        _ => None,
    }))
}

/// `None` if `own` has them all. It shares the other list where it adds nothing to that.
fn add_missing(own: &Captures, other: &Captures, all: &Captures) -> Option<Captures> {
    if own.len() == all.len() || other.is_empty() {
        return None;
    }
    if own.len().max(other.len()) >= LONGEST {
        return Some(all.clone());
    }
    match sorted(own.iter().chain(other.iter())) {
        both if both.len() == own.len() => None,
        both if both.len() == other.len() => Some(other.clone()),
        both => Some(both),
    }
}

fn sorted<'a>(stats: impl Iterator<Item = &'a StatLink>) -> Captures {
    let mut stats = Vec::from_iter(stats.copied());
    stats.sort_by_key(|stat| stat.index);
    stats.dedup();
    stats.into()
}
