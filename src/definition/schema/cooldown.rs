use std::{iter, time::Duration};

use super::{entry::entry, lifetime::WrittenTime, set::Pairs};
use crate::{
    definition::{
        Action, CooldownId, Formula, HasFormulas, Lifetime, PoolId, ResetSchedule, Resets, Scope,
        StatId, Tag, Variable, round_significant,
    },
    time::{Offline, Span},
};

entry! {
    /// A cooldown. Each `with_` method sets the RON field of the same name.
    CooldownDefinition(CooldownId) {
        #[serde(default)]
        duration: WrittenTime,
        charges: Option<Formula>,
        scale: Option<Formula>,
        rate: Option<Formula>,
        #[serde(default)]
        offline: Offline,
        #[serde(default)]
        shares: Vec<CooldownId>,
        #[serde(default)]
        tags: Vec<Tag>,
        #[serde(default)]
        blocked_by: Vec<Tag>,
        #[serde(default)]
        cost: Pairs<PoolId, Formula>,
        resets: Option<Resets>,
        #[serde(skip)]
        schedule: Option<ResetSchedule>,
        #[serde(rename = "do", default)]
        actions: Vec<Action>,
        /// Whether a use has a `do`, or some rule that waits for it.
        #[serde(skip)]
        has_consequences: bool,
    }
}

impl CooldownDefinition {
    /// A cooldown with one charge.
    pub fn new(id: impl Into<CooldownId>, duration: Duration) -> Self {
        let duration = Lifetime::Timed(duration).into();
        let blank = Self::blank(id.into());
        Self { duration, ..blank }
    }

    /// Sets the number of charges. They come back one at a time.
    #[must_use]
    pub fn with_charges(self, charges: u32) -> Self {
        self.with_charges_formula(f64::from(charges))
    }

    /// Sets the number of charges as a live formula, which is rounded down, to at least 1.
    #[must_use]
    pub fn with_charges_formula(mut self, charges: impl Into<Formula>) -> Self {
        self.charges = Some(charges.into());
        self
    }

    /// Names the stat that multiplies the duration as each recharge starts.
    #[must_use]
    pub fn with_scale(self, stat: impl Into<StatId>) -> Self {
        self.with_scale_formula(stat.into())
    }

    /// Sets the formula that multiplies the duration as each recharge starts.
    #[must_use]
    pub fn with_scale_formula(mut self, scale: impl Into<Formula>) -> Self {
        self.scale = Some(scale.into());
        self
    }

    /// Names the stat that sets how fast it recharges.
    #[must_use]
    pub fn with_rate(self, stat: impl Into<StatId>) -> Self {
        self.with_rate_formula(stat.into())
    }

    /// Sets the formula that sets how fast it recharges.
    #[must_use]
    pub fn with_rate_formula(mut self, rate: impl Into<Formula>) -> Self {
        self.rate = Some(rate.into());
        self
    }

    /// Sets what happens while the game is closed: [`Offline::Age`] or [`Offline::Freeze`].
    #[must_use]
    pub fn with_offline(mut self, offline: Offline) -> Self {
        self.offline = offline;
        self
    }

    /// Adds a cooldown that must be ready too, and is spent with this one.
    #[must_use]
    pub fn with_shares(mut self, cooldown: impl Into<CooldownId>) -> Self {
        self.shares.push(cooldown.into());
        self
    }

    /// Adds a tag. Where a rule names a cooldown, a tag stands for all that have it.
    #[must_use]
    pub fn with_tag(mut self, tag: impl Into<Tag>) -> Self {
        self.tags.push(tag.into());
        self
    }

    /// Refuses a use while an acting effect has this tag.
    #[must_use]
    pub fn with_blocked_by(mut self, tag: impl Into<Tag>) -> Self {
        self.blocked_by.push(tag.into());
        self
    }

    /// Makes each use take an amount from a pool. The formula is read at the use.
    #[must_use]
    pub fn with_cost(mut self, pool: impl Into<PoolId>, cost: impl Into<Formula>) -> Self {
        self.cost.0.push((pool.into(), cost.into()));
        self
    }

    /// Gives all its charges back at instants of the wall clock. Its duration must be zero.
    #[must_use]
    pub fn with_resets(mut self, resets: Resets) -> Self {
        self.resets = Some(resets);
        self
    }

    /// When the wall clock gives its charges back.
    pub fn resets(&self) -> Option<&Resets> {
        self.resets.as_ref()
    }

    /// Adds an action that each use does.
    #[must_use]
    pub fn with_action(mut self, action: Action) -> Self {
        self.actions.push(action);
        self
    }

    /// What each use does: the RON field `do`.
    pub fn actions(&self) -> &[Action] {
        &self.actions
    }

    /// What rules may call it: its id, and its tags.
    pub(crate) fn names(&self) -> impl Iterator<Item = CooldownId> {
        iter::once(self.id()).chain(self.tags.iter().map(|tag| CooldownId::new(tag.as_str())))
    }

    /// Its tags.
    pub fn tags(&self) -> &[Tag] {
        &self.tags
    }

    /// The tags of the effects that refuse a use.
    pub fn blocked_by(&self) -> &[Tag] {
        &self.blocked_by
    }

    /// What a use takes from each pool, without the costs of those that it shares.
    pub fn cost(&self) -> impl Iterator<Item = (PoolId, &Formula)> {
        self.cost.0.iter().map(|(id, cost)| (*id, cost))
    }

    /// How long one charge takes to come back, before any scale or rate.
    pub fn duration(&self) -> Duration {
        self.span().into()
    }

    /// The number of charges when full. A formula is read with the definitions' own stats.
    pub fn charges(&self) -> u32 {
        self.charges_for(Variable::default_value)
    }

    /// The number of charges when full, as it was written.
    pub fn charges_formula(&self) -> Option<&Formula> {
        self.charges.as_ref()
    }

    #[inline]
    pub(crate) fn charges_for(&self, read: impl Fn(&Variable) -> f64) -> u32 {
        let whole = |charges: &Formula| round_significant(charges.evaluate(read)) as u32;
        self.charges.as_ref().map_or(1, whole).max(1)
    }

    /// Whether its number of charges follows stats.
    pub(crate) fn has_live_charges(&self) -> bool {
        (self.charges.iter()).any(|it| it.stats().next().is_some())
    }

    /// Whether its `scale` reads more than stats, and so can change at any instant of a frame.
    pub(crate) fn scale_reads_state(&self) -> bool {
        (self.scale.iter().flat_map(Formula::variables)).any(Variable::is_state)
    }

    /// The cooldowns that must be ready too.
    pub fn shares(&self) -> &[CooldownId] {
        &self.shares
    }

    /// The formula that multiplies the duration as each recharge starts.
    pub fn scale(&self) -> Option<&Formula> {
        self.scale.as_ref()
    }

    /// The formula that sets how fast it recharges.
    pub fn rate(&self) -> Option<&Formula> {
        self.rate.as_ref()
    }

    /// What happens to it while the game is closed.
    pub fn offline(&self) -> Offline {
        self.offline
    }

    pub(crate) fn span(&self) -> Span {
        self.duration.span().unwrap_or_default()
    }
}

impl HasFormulas for CooldownDefinition {
    fn formulas(&self) -> impl Iterator<Item = (&'static str, Scope, &Formula)> {
        let fields = [
            ("charges", Scope::Live, &self.charges),
            ("scale", Scope::Once, &self.scale),
            ("rate", Scope::Live, &self.rate),
        ];
        let costs = self.cost.0.iter().map(|(_, it)| ("cost", Scope::Once, it));
        (fields.into_iter())
            .filter_map(|(field, scope, it)| Some((field, scope, it.as_ref()?)))
            .chain(costs)
            .chain(
                self.actions
                    .iter()
                    .flat_map(Action::formulas)
                    .map(|it| ("do", Scope::Use, it)),
            )
    }

    fn formulas_mut(&mut self) -> impl Iterator<Item = &mut Formula> {
        [&mut self.charges, &mut self.scale, &mut self.rate]
            .into_iter()
            .flatten()
            .chain(self.cost.0.iter_mut().map(|(_, cost)| cost))
            .chain(self.actions.iter_mut().flat_map(Action::formulas_mut))
    }
}
