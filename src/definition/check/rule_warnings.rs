//! Rules that are legal, but can never fire, or do more than was meant.

use bevy::platform::collections::{HashMap, HashSet};

use super::{near::NearNames, validate::Check};
use crate::definition::{
    Action, Adjustment, CauseValue, Definitions, EffectDefinition, EffectId, Formula, HasFormulas,
    HitDefinition, Lifetime, Rule, RuleId, SignalId, Tag, Variable, When, schema::entry::Entry,
};
use crate::time::Span;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Dealer,
    Victim,
}

/// What all the definitions do together.
#[derive(Default)]
pub(super) struct Usage {
    /// The effects to which an action gives another duration.
    retimed: HashSet<EffectId>,
    /// The tags that the definitions give to hits. The game can give others.
    hit_tags: HashSet<Tag>,
    /// Those, and the kinds.
    hit_names: NearNames<Tag>,
    /// Of the rules that have been checked so far.
    signals: NearNames<SignalId>,
    /// The same, by what each answers and what it deals.
    procs: HashMap<(Side, Tag, Tag), RuleId>,
}

impl Usage {
    pub(super) fn of(all: &Definitions) -> Self {
        let mut usage = Self::default();
        let of_rules = all
            .effects()
            .flat_map(|effect| &effect.rules)
            .flat_map(Rule::all_actions);
        for action in of_rules.chain(all.cooldowns().flat_map(|own| &own.actions)) {
            match *action.innermost() {
                Action::ApplyWith {
                    effect,
                    duration: Some(_),
                    ..
                }
                | Action::Adjust(effect, Adjustment::SetRemaining(_)) => {
                    _ = usage.retimed.insert(effect)
                }
                Action::Hit { tags, .. } => usage.hit_tags.extend(tags.iter().copied()),
                Action::TagHit(tag) => _ = usage.hit_tags.insert(tag),
                _ => {}
            }
        }
        usage
            .hit_tags
            .extend(all.effects().flat_map(|effect| &effect.tags).copied());
        let mut names = Vec::from_iter(
            usage
                .hit_tags
                .iter()
                .copied()
                .chain(all.hits().map(|kind| Tag::of_hit(kind.id()))),
        );
        names.sort_unstable();
        names.into_iter().for_each(|name| usage.hit_names.add(name));
        usage
    }
}

impl Check<'_, EffectDefinition> {
    pub(super) fn warn_of_rules(&mut self, all: &Definitions, usage: &mut Usage) {
        let effect = self.entry;
        for ((number, rule), id) in (1..).zip(&effect.rules).zip(effect.rule_ids()) {
            let field = |name: &str| format!("on: rule {number}: {name}");
            self.warn_of_cause(&field("when"), rule, all, usage);
            self.warn_of_actions(all, &field("do"), &rule.actions);
            self.warn_of_actions(all, &field("else"), &rule.otherwise);
            self.warn_of_procs(&field("do"), (id, rule), usage);
            let has_check = rule.condition.is_some()
                || rule.cooldown.is_some()
                || rule.chance.is_some()
                || !rule.cost.0.is_empty();
            self.require(
                has_check || rule.otherwise.is_empty(),
                &field("else: the rule has no check that could fail, so this never runs"),
            );
        }
        for (number, modifier) in (1..).zip(&effect.modifiers) {
            for &tag in modifier.tags.iter() {
                self.warn_of_hit_tag(
                    &format!("modifiers: modifier {number}: tags"),
                    tag,
                    all,
                    usage,
                );
            }
        }
        self.warn_of_hit_tags_in_formulas(all, usage);
    }

    fn warn_of_cause(&mut self, field: &str, rule: &Rule, all: &Definitions, usage: &mut Usage) {
        let (effect, when) = (self.entry, rule.when);
        let keeps_duration = !usage.retimed.contains(&effect.id());
        if when == When::Expired && effect.duration() == Lifetime::Permanent && keeps_duration {
            self.fail(format_args!("{field}: the effect is permanent, so `Expired` never comes: give it a `duration`, or use `Ended`"));
        } else if !when.is_own() && effect.duration.span() == Some(Span::ZERO) && keeps_duration {
            self.fail(format_args!("{field}: the effect is instant, so it is gone before any `{when:?}`: give it a `duration`, or use `Applied`"));
        }
        match (when, when.hit()) {
            (When::Receiving(tag) | When::Received(tag) | When::Lost(tag), _) => {
                self.warn_of_tags(all, field, [tag])
            }
            (When::Signal(id), _) => {
                if let Some(near) = usage.signals.near(id) {
                    self.fail(format_args!("{field}: \"{id}\" differs by one letter from \"{near}\", which another rule waits for: check the spelling"));
                }
                usage.signals.add(id);
            }
            (_, Some(_)) if all.hits().len() == 0 => self.fail(format_args!(
                "{field}: there is no kind of hit: add one to `hits`"
            )),
            (_, Some(name)) if all.hit(name.as_str()).is_none() => {
                self.warn_of_hit_tag(field, name, all, usage)
            }
            _ => {}
        }
        if matches!(when, When::Lost(_)) && rule.needs_other() {
            self.fail(format_args!("{field}: `Lost` has no other entity, so `ToOther` and `other.` find nobody: `ToSource` reaches who applied \"{}\"", effect.id()));
        }
        let mut variables = rule.formulas().flat_map(|(.., it)| it.variables());
        if !matches!(when, When::Signal(_))
            && variables.any(|it| *it == Variable::Cause(CauseValue::SignalAmount))
        {
            self.fail(format_args!("{field}: this is no signal, so `signal.amount` is 0: `this.magnitude` is that of the effect"));
        }
    }

    /// A rule never answers its own hit, but two rules answer each other's.
    fn warn_of_procs(&mut self, field: &str, (id, rule): (RuleId, &Rule), usage: &mut Usage) {
        let (side, answered) = match rule.when {
            When::Dealing(name) | When::Dealt(name) => (Side::Dealer, name),
            When::Taking(name) | When::Took(name) => (Side::Victim, name),
            _ => return,
        };
        let hits = rule
            .all_actions()
            .filter(|action| side == Side::Dealer || action.inner().is_none());
        let dealt = Vec::from_iter(
            hits.filter_map(|action| match action.innermost() {
                Action::Hit { kind, tags, .. } => {
                    Some(tags.iter().copied().chain([Tag::of_hit(*kind)]))
                }
                _ => None,
            })
            .flatten(),
        );
        if let Some(other) = dealt
            .iter()
            .find_map(|&name| usage.procs.get(&(side, name, answered)))
        {
            self.fail(format_args!(
                "{field}: this and {other} each deal a hit that the other answers, so on one actor they multiply: let them wait for a tag that these hits lack"
            ));
        }
        dealt
            .into_iter()
            .for_each(|name| _ = usage.procs.entry((side, answered, name)).or_insert(id));
    }
}

impl Check<'_, HitDefinition> {
    pub(super) fn warn_of_hit(&mut self, all: &Definitions, usage: &Usage) {
        self.warn_of_hit_tags_in_formulas(all, usage);
        let reads_it = |amount: &Formula| {
            amount
                .variables()
                .any(|it| *it == Variable::Cause(CauseValue::HitAmount))
        };
        self.require(self.entry.amount.as_ref().is_none_or(reads_it), "amount: it does not read `hit.amount`, so neither a hit's own amount nor a crit counts");
    }
}

impl<E: Entry> Check<'_, E> {
    pub(super) fn warn_of_actions(&mut self, all: &Definitions, field: &str, actions: &[Action]) {
        for action in actions {
            match action.innermost() {
                Action::Dispel(tag) | Action::DispelOne(tag) => {
                    self.warn_of_tags(all, field, [*tag])
                }
                Action::ApplyWith { effect, stacks, .. } => {
                    let stacks = stacks.as_number().map_or(0, |stacks| stacks as u32);
                    if let Some(most) = all
                        .effect(*effect)
                        .map(|own| own.clamp_stacks(stacks))
                        .filter(|&most| most < stacks)
                    {
                        self.fail(format_args!("{field}: stacks: this gives {stacks}, and \"{effect}\" can have {most}: raise its `max_stacks`"));
                    }
                }
                _ => {}
            }
        }
    }

    fn warn_of_hit_tags_in_formulas(&mut self, all: &Definitions, usage: &Usage) {
        for (field, _, formula) in self.entry.formulas() {
            for variable in formula.variables() {
                if let Variable::Cause(CauseValue::HitTag(tag)) = *variable {
                    self.warn_of_hit_tag(field, tag, all, usage);
                }
            }
        }
    }

    /// The game can give a hit any tag, so an unknown one is suspect only beside a known name.
    fn warn_of_hit_tag(&mut self, field: &str, tag: Tag, all: &Definitions, usage: &Usage) {
        if usage.hit_tags.contains(&tag) {
            return;
        }
        if all.hit(tag.as_str()).is_some() {
            self.fail(format_args!("{field}: \"{tag}\" is a kind of hit, and a kind is no tag: let the kind's `amount` read a stat of its own"));
        } else if all.pool(tag.as_str()).is_some() {
            self.fail(format_args!("{field}: \"{tag}\" is a pool, and no hit in the definitions has that tag: name a kind of hit"));
        } else if let Some(near) = usage.hit_names.near(tag) {
            self.fail(format_args!(
                "{field}: no hit in the definitions has \"{tag}\"; the nearest is \"{near}\""
            ));
        }
    }
}
