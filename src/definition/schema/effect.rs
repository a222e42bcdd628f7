use serde::Deserialize;

use super::{entry::entry, lifetime::WrittenTime, stacking::WrittenStacking};
use crate::{
    definition::{
        EffectId, Expiry, Lifetime, Modifier, Stacking, StatId, Tag, TickDefinition,
        registry::derived::Derived,
    },
    time::{Offline, Span},
};

entry! {
    /// A buff or debuff. Each `with_` method sets the RON field of the same name.
    EffectDefinition(EffectId) {
        duration: WrittenTime,
        scale: Option<StatId>,
        #[serde(default)]
        modifiers: Vec<Modifier>,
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
        exclusive: Option<Exclusive>,
        then: Option<EffectId>,
        #[serde(default)]
        offline: Offline,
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
    pub fn with_scale(mut self, stat: impl Into<StatId>) -> Self {
        self.scale = Some(stat.into());
        self
    }

    /// Adds a modifier. Each stack is another copy of it.
    #[must_use]
    pub fn with_modifier(mut self, modifier: Modifier) -> Self {
        self.modifiers.push(modifier);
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
        self.exclusive = Some(Exclusive { group, rank });
        self
    }

    /// Names the effect that is applied at the instant this one expires.
    #[must_use]
    pub fn with_then(mut self, effect: impl Into<EffectId>) -> Self {
        self.then = Some(effect.into());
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
    #[inline]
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

    /// The stat that multiplies the duration when it starts.
    pub fn scale(&self) -> Option<StatId> {
        self.scale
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

    pub(crate) fn is_separate(&self) -> bool {
        matches!(self.stacking, WrittenStacking::Separate)
    }

    /// The nearest number of stacks that one instance can have.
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

    pub(crate) fn tick_rate(&self) -> Option<StatId> {
        self.tick.as_ref()?.rate
    }
}
