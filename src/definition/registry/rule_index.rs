//! What is worked out once about all the rules together.

use bevy::platform::collections::{HashMap, HashSet};

use crate::definition::{
    Action, CauseValue, CooldownDefinition, CooldownId, EffectDefinition, HasFormulas, SignalId,
    Variable, When, check::near::NearNames,
};

#[derive(Default)]
pub(super) struct RuleIndex {
    /// For each id and each tag of cooldowns, those that it stands for.
    pub(super) cooldowns: HashMap<CooldownId, Vec<CooldownId>>,
    /// All that some rule waits for.
    pub(super) awaited: HashSet<When>,
    pub(super) signals: NearNames<SignalId>,
    /// Whether some rule has a `chance`, or some action rolls.
    pub(super) has_chance: bool,
    pub(super) reads_paid: bool,
    /// Whether some rule waits for a hit of its own actor's.
    pub(super) hears_dealers: bool,
}

impl RuleIndex {
    /// It also fills in what each rule and each cooldown keeps of this.
    pub(super) fn new(
        effects: &mut [EffectDefinition],
        cooldowns: &mut [CooldownDefinition],
    ) -> Self {
        let mut index = Self::default();
        let has_cost = |it: &&CooldownDefinition| !it.cost.0.is_empty();
        let with_cost =
            HashSet::<_>::from_iter(cooldowns.iter().filter(has_cost).map(|it| it.id()));
        let mut needing_play = HashSet::new();
        for cooldown in &*cooldowns {
            if has_cost(&cooldown)
                || cooldown.shares.iter().any(|id| with_cost.contains(id))
                || cooldown.actions.iter().any(Action::needs_play)
            {
                needing_play.extend(cooldown.names());
            }
            for name in cooldown.names() {
                let named = index.cooldowns.entry(name).or_default();
                if named.last() != Some(&cooldown.id()) {
                    named.push(cooldown.id());
                }
            }
        }
        for rule in effects.iter_mut().flat_map(|effect| &mut effect.rules) {
            rule.needs_play = !rule.cost.0.is_empty()
                || rule.all_actions().any(Action::needs_play)
                || rule
                    .cooldown
                    .is_some_and(|name| needing_play.contains(&name));
            index.awaited.insert(rule.when);
            index.has_chance |= rule.chance.is_some();
            index.hears_dealers |= matches!(rule.when, When::Dealing(_) | When::Dealt(_));
            if let When::Signal(id) = rule.when {
                index.signals.add(id);
            }
        }
        let formulas = effects
            .iter()
            .flat_map(HasFormulas::formulas)
            .chain(cooldowns.iter().flat_map(HasFormulas::formulas));
        for variable in formulas.flat_map(|(.., formula)| formula.variables()) {
            index.has_chance |= *variable == Variable::Roll;
            index.reads_paid |= matches!(variable, Variable::Cause(CauseValue::Paid(_)));
        }
        for cooldown in cooldowns {
            let is_awaited = cooldown
                .names()
                .any(|name| index.awaited.contains(&When::Used(name)));
            cooldown.has_consequences = is_awaited || !cooldown.actions.is_empty();
        }
        index
    }
}
