//! What is worked out once about each effect, when the definitions are built.

use std::sync::Arc;

use bevy::platform::collections::HashSet;

use super::{captures::find_captures, rule_index::RuleIndex};
use crate::definition::{
    CooldownDefinition, EffectDefinition, EffectMask, Expiry, HasFormulas, Interests, Scope,
    StatLink, Tag, TickDefinition, Variable, When, check::validate::Orders,
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Derived {
    /// Whether it or a follow-up has a formula to read. Others are applied without reading stats.
    pub(crate) has_formulas: bool,
    pub(crate) has_live_formulas: bool,
    /// The stats of its source that it, or whatever it can lead to, may read. Sorted by index.
    pub(crate) captures: Arc<[StatLink]>,
    pub(crate) suppression: Suppression,
    /// Whether some cooldown is blocked by it, or has a formula that reads it.
    pub(crate) is_read_by_cooldowns: bool,
    /// Whether its ticks move a pool or fire a rule. Each of those needs the walk.
    pub(crate) walks_ticks: bool,
    pub(crate) has_tick_rules: bool,
    /// Whether a rule of its own, or of another effect, waits for its application.
    pub(crate) causes_rules_on_apply: bool,
    pub(crate) causes_rules_on_end: bool,
    /// What its rules wait for on its actor.
    pub(crate) interests: Interests,
    /// Whether some effect blocks one of its tags. Others need not look for a blocker.
    pub(crate) blockable: bool,
    pub(crate) mask: EffectMask,
    pub(crate) walk_at_expiry: WalkAtExpiry,
}

/// What has a say in whether an effect acts, or what it has a say in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Suppression {
    #[default]
    None,
    /// Only its exclusive group.
    ByRank,
    /// `suppresses` or `requires`. Lower places are decided first, and a group has one place.
    ByTags(u32),
}

/// Whether an instance's expiry has consequences, so that the fast pass must leave it to the walk.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum WalkAtExpiry {
    Never,
    /// If the game has bound a marker to one of its tags.
    IfMarked,
    #[default]
    Always,
}

/// The formulas must have been linked.
pub(super) fn derive_all(
    effects: &mut [EffectDefinition],
    cooldowns: &[CooldownDefinition],
    rules: &RuleIndex,
    orders: &Orders,
) {
    let blocked = HashSet::<_>::from_iter(effects.iter().flat_map(|it| &it.blocks).copied());
    let (mut read_tags, mut read_ids) = (HashSet::<Tag>::new(), HashSet::new());
    read_tags.extend(cooldowns.iter().flat_map(|it| &it.blocked_by));
    let formulas = cooldowns.iter().flat_map(HasFormulas::formulas);
    // A `do` reads the effects themselves.
    let formulas = formulas.filter(|&(_, scope, _)| scope != Scope::Use);
    for variable in formulas.flat_map(|(.., formula)| formula.variables()) {
        match *variable {
            Variable::Tag(tag) => _ = read_tags.insert(tag),
            Variable::Stacks(id) => _ = read_ids.insert(id),
            _ => {}
        }
    }
    let captures = find_captures(effects);
    for (at, (effect, captures)) in effects.iter_mut().zip(captures).enumerate() {
        let is_awaited = |when: fn(Tag) -> When| {
            effect
                .tags
                .iter()
                .any(|&tag| rules.awaited.contains(&when(tag)))
        };
        let has_rule = |wanted: fn(When) -> bool| effect.rules.iter().any(|rule| wanted(rule.when));
        let has_tick_rules = has_rule(|when| when == When::Ticked);
        let has_any_tag = |tags: &HashSet<Tag>| effect.tags.iter().any(|it| tags.contains(it));
        let has_live_formulas = (effect.rate.as_ref().or(effect.tick_rate()))
            .or(effect.live_tick_amount())
            .is_some();
        let read_once = [&effect.condition, &effect.magnitude, &effect.scale];
        effect.derived = Derived {
            has_formulas: has_live_formulas
                || read_once.iter().any(|it| it.is_some())
                || !captures.is_empty(),
            has_live_formulas,
            captures,
            suppression: orders.suppression[at],
            is_read_by_cooldowns: read_ids.contains(&effect.id()) || has_any_tag(&read_tags),
            walks_ticks: has_tick_rules || effect.tick.iter().any(|it| it.pools().next().is_some()),
            has_tick_rules,
            causes_rules_on_apply: has_rule(|when| when == When::Applied)
                || is_awaited(When::Received),
            causes_rules_on_end: has_rule(|when| matches!(when, When::Expired | When::Ended))
                || is_awaited(When::Lost),
            interests: Interests::of(
                effect
                    .rules
                    .iter()
                    .map(|rule| rule.when)
                    .filter(|when| !when.is_own()),
            ),
            blockable: has_any_tag(&blocked),
            ..Derived::default()
        };
        effect.derived.mask = EffectMask::of(effect);
        effect.derived.walk_at_expiry = WalkAtExpiry::of(effect);
    }
}

impl WalkAtExpiry {
    /// Every field is named, so that a new one does not compile until it has been decided here.
    fn of(effect: &EffectDefinition) -> Self {
        let EffectDefinition {
            modifiers,
            tick,
            expiry,
            tags,
            then,
            derived,
            // In `derived.suppression`.
            exclusive: _,
            suppresses: _,
            requires: _,
            // In `derived.causes_rules_on_end` and `derived.walks_ticks`.
            rules: _,
            // The walk follows changes to it, and the timer runs at it.
            rate: _,
            // Read when an effect is applied.
            duration: _,
            condition: _,
            magnitude: _,
            scale: _,
            stack_modifiers: _,
            stacking: _,
            max_stacks: _,
            per_source: _,
            blocks: _,
            removes: _,
            // Not read while played time passes.
            ends_with_source: _,
            offline: _,
            id: _,
            name: _,
            description: _,
            icon: _,
            formerly: _,
            data: _,
            hidden: _,
        } = effect;
        let ticks_at_expiry = |tick: &TickDefinition| {
            let TickDefinition {
                partial,
                every: _,
                amount: _,
                rate: _,
                on_apply: _,
                restart: _,
                // In `derived.walks_ticks`.
                fills: _,
                drains: _,
            } = tick;
            *partial
        };
        let starts_again = match expiry {
            Expiry::Clear => false,
            Expiry::OneStack => true,
        };
        let affects_others = !modifiers.is_empty()
            || then.is_some()
            || derived.suppression != Suppression::None
            || derived.is_read_by_cooldowns
            || derived.causes_rules_on_end
            || derived.walks_ticks;
        if affects_others || starts_again || tick.as_ref().is_some_and(ticks_at_expiry) {
            Self::Always
        } else if tags.is_empty() {
            Self::Never
        } else {
            Self::IfMarked
        }
    }
}
