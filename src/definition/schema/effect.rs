use std::iter;

use serde::Deserialize;

use super::{entry::entry, lifetime::WrittenTime, stacking::WrittenStacking};
use crate::{
    definition::{
        EffectId, Expiry, Formula, HasFormulas, Lifetime, Modifier, Rule, RuleId, Scope, Stacking,
        StatId, Tag, TickDefinition, registry::derived::Derived,
    },
    time::{Offline, Span},
};

entry! {
    /// A buff or debuff. Each `with_` method sets the RON field of the same name.
    EffectDefinition(EffectId) {
        duration: WrittenTime,
        #[serde(rename = "if")]
        condition: Option<Formula>,
        magnitude: Option<Formula>,
        scale: Option<Formula>,
        rate: Option<Formula>,
        #[serde(default)]
        modifiers: Vec<Modifier>,
        stack_modifiers: Option<bool>,
        tick: Option<TickDefinition>,
        #[serde(default)]
        stacking: WrittenStacking,
        max_stacks: Option<u32>,
        #[serde(default)]
        expiry: Expiry,
        #[serde(default)]
        per_source: bool,
        #[serde(default)]
        ends_with_source: bool,
        #[serde(default)]
        tags: Vec<Tag>,
        #[serde(default)]
        blocks: Vec<Tag>,
        #[serde(default)]
        removes: Vec<Tag>,
        #[serde(default)]
        suppresses: Vec<Tag>,
        #[serde(default)]
        requires: Vec<Tag>,
        exclusive: Option<Exclusive>,
        then: Option<EffectId>,
        #[serde(default)]
        on: Vec<Rule>,
        #[serde(default)]
        offline: Offline,
        #[serde(default)]
        hidden: bool,
        #[serde(skip)]
        derived: Derived,
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Exclusive {
    pub(crate) group: Tag,
    #[serde(default)]
    pub(crate) rank: i32,
    #[serde(default)]
    pub(crate) strongest: bool,
}

impl EffectDefinition {
    /// An effect that only lasts.
    pub fn new(id: impl Into<EffectId>, duration: impl Into<Lifetime>) -> Self {
        let duration = duration.into().into();
        let blank = Self::blank(id.into());
        Self { duration, ..blank }
    }

    /// Names the stat that multiplies the duration when it starts.
    #[must_use]
    pub fn with_scale(self, stat: impl Into<StatId>) -> Self {
        self.with_scale_formula(stat.into())
    }

    /// Sets the formula that multiplies the duration when it starts.
    #[must_use]
    pub fn with_scale_formula(mut self, scale: impl Into<Formula>) -> Self {
        self.scale = Some(scale.into());
        self
    }

    /// Refuses an application unless this formula is true.
    #[must_use]
    pub fn with_condition(mut self, condition: impl Into<Formula>) -> Self {
        self.condition = Some(condition.into());
        self
    }

    /// Sets the formula that multiplies each application's magnitude.
    #[must_use]
    pub fn with_magnitude(mut self, magnitude: impl Into<Formula>) -> Self {
        self.magnitude = Some(magnitude.into());
        self
    }

    /// Sets the live formula for how fast its duration runs.
    #[must_use]
    pub fn with_rate(mut self, rate: impl Into<Formula>) -> Self {
        self.rate = Some(rate.into());
        self
    }

    /// Adds a modifier. Each stack is another copy of it.
    #[must_use]
    pub fn with_modifier(mut self, modifier: Modifier) -> Self {
        self.modifiers.push(modifier);
        self
    }

    /// Sets whether each stack is another copy of its modifiers, as it is by default.
    #[must_use]
    pub fn with_stack_modifiers(mut self, stack_modifiers: bool) -> Self {
        self.stack_modifiers = Some(stack_modifiers);
        self
    }

    /// Makes it tick.
    #[must_use]
    pub fn with_tick(mut self, tick: TickDefinition) -> Self {
        self.tick = Some(tick);
        self
    }

    /// Sets what applying it again does.
    #[must_use]
    pub fn with_stacking(mut self, stacking: Stacking) -> Self {
        self.stacking = stacking.into();
        self
    }

    /// Caps the stacks, or with [`Stacking::Separate`] the instances.
    #[must_use]
    pub fn with_max_stacks(mut self, max: u32) -> Self {
        self.max_stacks = Some(max);
        self
    }

    /// Sets what it does when its time runs out.
    #[must_use]
    pub fn with_expiry(mut self, expiry: Expiry) -> Self {
        self.expiry = expiry;
        self
    }

    /// Lets each source stack on an instance of its own.
    #[must_use]
    pub fn with_per_source(mut self) -> Self {
        self.per_source = true;
        self
    }

    /// Ends it when its source is despawned, or cannot be found on a restore.
    #[must_use]
    pub fn with_ends_with_source(mut self) -> Self {
        self.ends_with_source = true;
        self
    }

    /// Adds a tag.
    #[must_use]
    pub fn with_tag(mut self, tag: impl Into<Tag>) -> Self {
        self.tags.push(tag.into());
        self
    }

    /// Refuses effects with this tag while it acts.
    #[must_use]
    pub fn with_blocks(mut self, tag: impl Into<Tag>) -> Self {
        self.blocks.push(tag.into());
        self
    }

    /// Ends effects with this tag as it is applied.
    #[must_use]
    pub fn with_removes(mut self, tag: impl Into<Tag>) -> Self {
        self.removes.push(tag.into());
        self
    }

    /// Puts it in a group of which only the highest rank acts, the newest on a tie.
    #[must_use]
    pub fn with_exclusive(mut self, group: impl Into<Tag>, rank: i32) -> Self {
        let group = group.into();
        self.exclusive = Some(Exclusive {
            group,
            rank,
            strongest: false,
        });
        self
    }

    /// As [`with_exclusive`](Self::with_exclusive), but on equal rank the greater magnitude acts.
    #[must_use]
    pub fn with_exclusive_strongest(mut self, group: impl Into<Tag>, rank: i32) -> Self {
        let group = group.into();
        self.exclusive = Some(Exclusive {
            group,
            rank,
            strongest: true,
        });
        self
    }

    /// Suppresses effects with this tag while it acts.
    #[must_use]
    pub fn with_suppresses(mut self, tag: impl Into<Tag>) -> Self {
        self.suppresses.push(tag.into());
        self
    }

    /// Suppresses it unless an acting effect has this tag.
    #[must_use]
    pub fn with_requires(mut self, tag: impl Into<Tag>) -> Self {
        self.requires.push(tag.into());
        self
    }

    /// Keeps it off the buff bar.
    #[must_use]
    pub fn with_hidden(mut self) -> Self {
        self.hidden = true;
        self
    }

    /// Names the effect that is applied at the instant this one expires.
    #[must_use]
    pub fn with_then(mut self, effect: impl Into<EffectId>) -> Self {
        self.then = Some(effect.into());
        self
    }

    /// Adds a rule to the RON field `on`.
    #[must_use]
    pub fn with_rule(mut self, rule: Rule) -> Self {
        self.on.push(rule);
        self
    }

    /// Sets what happens to it while the game is closed.
    #[must_use]
    pub fn with_offline(mut self, offline: Offline) -> Self {
        self.offline = offline;
        self
    }

    /// How long it lasts, before any scale.
    pub fn duration(&self) -> Lifetime {
        self.duration.lifetime()
    }

    /// The modifiers of one stack.
    pub fn modifiers(&self) -> &[Modifier] {
        &self.modifiers
    }

    /// How it ticks.
    pub fn tick(&self) -> Option<&TickDefinition> {
        self.tick.as_ref()
    }

    /// What applying it again does.
    #[inline(always)]
    pub fn stacking(&self) -> Stacking {
        (&self.stacking).into()
    }

    /// The cap on stacks, or with [`Stacking::Separate`] on instances.
    pub fn max_stacks(&self) -> u32 {
        let default = if self.is_separate() { u32::MAX } else { 1 };
        self.max_stacks.unwrap_or(default)
    }

    /// Its tags.
    pub fn tags(&self) -> &[Tag] {
        &self.tags
    }

    /// What happens to it while the game is closed.
    pub fn offline(&self) -> Offline {
        self.offline
    }

    /// The formula that multiplies the duration when it starts.
    pub fn scale(&self) -> Option<&Formula> {
        self.scale.as_ref()
    }

    /// What must be true for it to be applied: the RON field `if`.
    pub fn condition(&self) -> Option<&Formula> {
        self.condition.as_ref()
    }

    /// The formula that multiplies each application's magnitude.
    pub fn magnitude(&self) -> Option<&Formula> {
        self.magnitude.as_ref()
    }

    /// The formula for how fast its duration runs.
    pub fn rate(&self) -> Option<&Formula> {
        self.rate.as_ref()
    }

    /// Whether each stack is another copy of its modifiers.
    pub fn stack_modifiers(&self) -> bool {
        self.stack_modifiers.unwrap_or(true)
    }

    /// Whether the buff bar leaves it out.
    pub fn hidden(&self) -> bool {
        self.hidden
    }

    /// What it does when its time runs out.
    pub fn expiry(&self) -> Expiry {
        self.expiry
    }

    /// Whether each source stacks on an instance of its own.
    pub fn per_source(&self) -> bool {
        self.per_source
    }

    /// Whether it ends when its source is gone.
    pub fn ends_with_source(&self) -> bool {
        self.ends_with_source
    }

    /// The tags that it refuses while it acts.
    pub fn blocks(&self) -> &[Tag] {
        &self.blocks
    }

    /// The tags that it ends as it is applied.
    pub fn removes(&self) -> &[Tag] {
        &self.removes
    }

    /// The tags of the effects that it suppresses while it acts.
    pub fn suppresses(&self) -> &[Tag] {
        &self.suppresses
    }

    /// The tags that acting effects must have, or it is suppressed.
    pub fn requires(&self) -> &[Tag] {
        &self.requires
    }

    /// Whether its magnitude counts on a tie of rank in its exclusive group.
    pub fn exclusive_strongest(&self) -> bool {
        self.exclusive.is_some_and(|exclusive| exclusive.strongest)
    }

    /// Its exclusive group.
    pub fn exclusive_group(&self) -> Option<Tag> {
        self.exclusive.map(|exclusive| exclusive.group)
    }

    /// Its rank in its exclusive group.
    pub fn exclusive_rank(&self) -> Option<i32> {
        self.exclusive.map(|exclusive| exclusive.rank)
    }

    /// The effect that is applied at the instant this one expires.
    pub fn then(&self) -> Option<EffectId> {
        self.then
    }

    /// Its rules: the RON field `on`.
    pub fn rules(&self) -> &[Rule] {
        &self.on
    }

    /// The ids by which events name its rules, in the same order.
    pub fn rule_ids(&self) -> impl Iterator<Item = RuleId> {
        (0..self.on.len()).map(|index| RuleId::Effect {
            id: self.id(),
            index,
        })
    }

    pub(crate) fn is_separate(&self) -> bool {
        matches!(self.stacking, WrittenStacking::Separate)
    }

    /// The nearest number of stacks that one instance can have.
    #[inline]
    pub(crate) fn clamp_stacks(&self, stacks: u32) -> u32 {
        if self.is_separate() {
            stacks
        } else {
            stacks.min(self.max_stacks())
        }
    }

    #[inline]
    pub(crate) fn period(&self) -> Option<Span> {
        self.tick.as_ref()?.span()
    }

    #[inline]
    pub(crate) fn tick_rate(&self) -> Option<&Formula> {
        self.tick.as_ref()?.rate.as_ref()
    }

    /// Its tick's `amount`, unless that is a plain number.
    #[inline]
    pub(crate) fn live_tick_amount(&self) -> Option<&Formula> {
        Some(&self.tick.as_ref()?.amount).filter(|amount| amount.as_number().is_none())
    }
}

impl HasFormulas for EffectDefinition {
    fn formulas(&self) -> impl Iterator<Item = (&'static str, Scope, &Formula)> {
        let amount = self.tick.as_ref().map(|tick| &tick.amount);
        let fields = [
            ("if", Scope::OnceInEffect, self.condition.as_ref()),
            ("magnitude", Scope::OnceInEffect, self.magnitude.as_ref()),
            ("scale", Scope::OnceInEffect, self.scale.as_ref()),
            ("rate", Scope::LiveInEffect, self.rate.as_ref()),
            ("tick: amount", Scope::LiveInEffect, amount),
            ("tick: rate", Scope::LiveInEffect, self.tick_rate()),
        ];
        (fields.into_iter())
            .filter_map(|(field, scope, it)| Some((field, scope, it?)))
            .chain(self.on.iter().flat_map(Rule::formulas))
    }

    fn formulas_mut(&mut self) -> impl Iterator<Item = &mut Formula> {
        let own = [
            &mut self.condition,
            &mut self.magnitude,
            &mut self.scale,
            &mut self.rate,
        ];
        let of_tick =
            (self.tick.iter_mut()).flat_map(|it| iter::once(&mut it.amount).chain(&mut it.rate));
        let of_rules = self.on.iter_mut().flat_map(Rule::formulas_mut);
        own.into_iter().flatten().chain(of_tick).chain(of_rules)
    }
}
