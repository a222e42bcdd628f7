//! An entry of `effects`.

use std::iter;

use serde::Deserialize;

use super::{entry::entry, fields::schema, lifetime::WrittenTime, stacking::WrittenStacking};
use crate::{
    definition::{
        EffectId, Expiry, Formula, HasFormulas, Lifetime, Modifier, Rule, RuleId, Scope, Stacking,
        Tag, TickDefinition, registry::derived::Derived,
    },
    time::{Offline, Span},
};

entry! {
    /// A buff or debuff. Each `with_` method sets the RON field of the same name.
    EffectDefinition(EffectId) {
        /// What must be true for it to be applied: the RON field `if`.
        maybe_ref condition as "if": Formula => with_condition,
        /// The formula that multiplies each application's magnitude.
        maybe_ref magnitude: Formula => with_magnitude,
        /// The formula that multiplies the duration when it starts.
        maybe_ref scale: Formula => with_scale,
        /// The live formula for how fast its duration runs.
        maybe_ref rate: Formula => with_rate,
        /// The modifiers of one stack.
        list modifiers: Modifier => with_modifier,
        /// How it ticks.
        maybe_ref tick: TickDefinition => with_tick,
        /// What it does when its time runs out.
        value expiry: Expiry => with_expiry,
        /// Whether each source stacks on an instance of its own.
        flag per_source: bool => with_per_source,
        /// Whether it ends when its source is despawned, or cannot be found on a restore.
        flag ends_with_source: bool => with_ends_with_source,
        /// When it reads the stats of its source.
        value capture: Capture => with_capture,
        /// Its tags.
        list tags: Tag => with_tag,
        /// The tags that it refuses while it acts.
        list blocks: Tag => with_blocks,
        /// The tags that it ends as it is applied.
        list removes: Tag => with_removes,
        /// The tags of the effects that it suppresses while it acts.
        list suppresses: Tag => with_suppresses,
        /// The tags that acting effects must have, or it is suppressed.
        list requires: Tag => with_requires,
        /// The effect that is applied at the instant this one expires.
        maybe then: EffectId => with_then,
        /// Its rules: the RON field `on`.
        list rules as "on": Rule => with_rule,
        /// What happens to it while the game is closed.
        value offline: Offline => with_offline,
        /// Whether the buff bar leaves it out.
        flag hidden: bool => with_hidden,
        ..
        duration: WrittenTime,
        stack_modifiers: Option<bool>,
        #[serde(default)]
        stacking: WrittenStacking,
        max_stacks: Option<u32>,
        exclusive: Option<Exclusive>,
        #[serde(skip)]
        derived: Derived,
    }
}

/// When an effect reads the `source.` stats of its formulas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[non_exhaustive]
pub enum Capture {
    /// At each application.
    #[default]
    Once,
    /// Whenever they change. It keeps their last values when the source is gone.
    Live,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Exclusive {
    pub(crate) group: Tag,
    #[serde(default)]
    pub(crate) rank: i32,
    #[serde(default)]
    pub(crate) strongest: bool,
    #[serde(default)]
    pub(crate) queue: bool,
}

impl EffectDefinition {
    /// An effect that only lasts.
    pub fn new(id: impl Into<EffectId>, duration: impl Into<Lifetime>) -> Self {
        let duration = duration.into().into();
        let blank = Self::named(id.into());
        Self { duration, ..blank }
    }

    /// Sets whether each stack is another copy of its modifiers, as it is by default.
    #[must_use]
    pub fn with_stack_modifiers(mut self, stack_modifiers: bool) -> Self {
        self.stack_modifiers = Some(stack_modifiers);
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

    /// Puts it in a group of which only the highest rank acts, the newest on a tie.
    #[must_use]
    pub fn with_exclusive(mut self, group: impl Into<Tag>, rank: i32) -> Self {
        let group = group.into();
        self.exclusive = Some(Exclusive {
            group,
            rank,
            strongest: false,
            queue: false,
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
            queue: false,
        });
        self
    }

    /// As [`with_exclusive`](Self::with_exclusive), but on equal rank the oldest acts, and the others stand still.
    #[must_use]
    pub fn with_exclusive_queue(mut self, group: impl Into<Tag>, rank: i32) -> Self {
        self.exclusive = Some(Exclusive {
            group: group.into(),
            rank,
            strongest: false,
            queue: true,
        });
        self
    }

    /// How long it lasts, before any scale.
    pub fn duration(&self) -> Lifetime {
        self.duration.lifetime()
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

    /// Whether each stack is another copy of its modifiers.
    pub fn stack_modifiers(&self) -> bool {
        self.stack_modifiers.unwrap_or(true)
    }

    /// Whether its magnitude counts on a tie of rank in its exclusive group.
    pub fn exclusive_strongest(&self) -> bool {
        self.exclusive.is_some_and(|exclusive| exclusive.strongest)
    }

    /// Whether its exclusive group is a queue.
    #[inline]
    pub fn exclusive_queue(&self) -> bool {
        self.exclusive.is_some_and(|exclusive| exclusive.queue)
    }

    /// Its exclusive group.
    pub fn exclusive_group(&self) -> Option<Tag> {
        self.exclusive.map(|exclusive| exclusive.group)
    }

    /// Its rank in its exclusive group.
    pub fn exclusive_rank(&self) -> Option<i32> {
        self.exclusive.map(|exclusive| exclusive.rank)
    }

    /// The ids by which events name its rules, in the same order.
    pub fn rule_ids(&self) -> impl Iterator<Item = RuleId> {
        (0..self.rules.len()).map(|index| RuleId::Effect {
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
            .chain(self.rules.iter().flat_map(Rule::formulas))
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
        let of_rules = self.rules.iter_mut().flat_map(Rule::formulas_mut);
        own.into_iter().flatten().chain(of_tick).chain(of_rules)
    }
}
