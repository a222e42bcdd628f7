//! Which stats of its source an application captures: those that the effect reads, and those of every
//! effect to which it can hand them on.
//!
//! Rules can lead back to an earlier effect, so the lists grow until none changes. One that grows long
//! becomes the list of all stats that any effect reads, which keeps the work linear in the effects.

use std::{collections::VecDeque, mem, sync::Arc};

use bevy::platform::collections::{HashMap, HashSet};

use crate::definition::{
    Action, Capture, EffectDefinition, EffectId, HasFormulas, Rule, StatLink, Tags, Variable, When,
    check::graph::sort,
};

/// How many stats a list can have before it gets more than its own.
const LONGEST: usize = 32;

/// Sorted by index.
type Captures = Arc<[StatLink]>;

/// What an effect, or any heir of it, has to do with other actors.
pub(super) struct Reaches {
    pub(super) captures: Captures,
    pub(super) heirs_tags: Box<[Tags]>,
    /// It can act on its source or in its name, or follows its stats.
    pub(super) source: bool,
    pub(super) target: bool,
}

/// The formulas must have been linked.
pub(super) fn find_reaches(effects: &[EffectDefinition]) -> Vec<Reaches> {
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
    let with_heirs = |is_so: &dyn Fn(&EffectDefinition) -> bool| {
        let mut found = Vec::from_iter(effects.iter().map(is_so));
        let mut waiting = Vec::from_iter((0..effects.len()).filter(|&at| found[at]));
        while let Some(at) = waiting.pop() {
            waiting.extend(
                earlier[at]
                    .iter()
                    .filter(|&&cause| !mem::replace(&mut found[cause], true)),
            );
        }
        found
    };
    let rules = effects
        .iter()
        .flat_map(|effect| &effect.rules)
        .filter(|rule| rule.needs_other());
    let answered = HashSet::<_>::from_iter(rules.filter_map(|rule| match rule.when {
        When::Receiving(tag) | When::Received(tag) => Some(tag),
        _ => None,
    }));
    let sources = with_heirs(&|effect| {
        reaches_source(effect) || effect.tags.iter().any(|tag| answered.contains(tag))
    });
    let targets = with_heirs(&|effect| {
        effect
            .rules
            .iter()
            .any(|rule| rule.when.is_own() && (rule.needs_other() || rule.cooldown.is_some()))
    });
    let all = captures
        .into_iter()
        .zip(heirs_tags(effects, &earlier))
        .zip(sources)
        .zip(targets);
    all.map(|(((captures, heirs_tags), source), target)| Reaches {
        captures,
        heirs_tags: heirs_tags.into(),
        source,
        target,
    })
    .collect()
}

/// For each effect, the different tags of its heirs that read the source.
fn heirs_tags(effects: &[EffectDefinition], earlier: &[Vec<usize>]) -> Vec<Vec<Tags>> {
    let mut found = vec![Vec::new(); effects.len()];
    for (at, reader) in effects
        .iter()
        .enumerate()
        .filter(|(_, effect)| !read_by(effect).is_empty())
    {
        let (tags, mut waiting) = (Tags::from_iter(reader.tags.iter().copied()), vec![at]);
        while let Some(heir) = waiting.pop() {
            for &cause in &earlier[heir] {
                if found[cause].len() < LONGEST && !found[cause].contains(&tags) {
                    found[cause].push(tags);
                    waiting.push(cause);
                }
            }
        }
    }
    found
}

fn reaches_source(effect: &EffectDefinition) -> bool {
    let mut actions = effect.rules.iter().flat_map(Rule::all_actions);
    effect.capture == Capture::Live
        || effect.tick.as_ref().is_some_and(|tick| tick.hit.is_some())
        || actions.any(|action| matches!(action, Action::ToSource(_) | Action::Hit { .. }))
}

/// The effects that get this one's captured stats, and its target.
fn heirs(effect: &EffectDefinition) -> impl Iterator<Item = EffectId> {
    let own = effect.rules.iter().filter(|rule| rule.when.is_own());
    let applied = own.flat_map(Rule::all_actions).filter_map(Action::applied);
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
