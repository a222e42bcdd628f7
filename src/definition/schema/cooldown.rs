//! An entry of `cooldowns`.

use std::{iter, time::Duration};

use super::{entry::entry, fields::schema, lifetime::WrittenTime, set::Pairs};
use crate::{
    definition::{
        Action, CooldownId, Formula, HasFormulas, Lifetime, Part, PoolId, ResetSchedule, Resets,
        Scope, Tag, Variable, round_significant,
    },
    time::{Offline, Span},
};

entry! {
    /// A cooldown. Each `with_` method sets the RON field of the same name.
    CooldownDefinition(CooldownId) {
        /// What must be true for a use: the RON field `if`.
        maybe_ref condition as "if": Formula => with_condition,
        /// The live formula for the number of charges, which is rounded down, to at least 1.
        maybe_ref charges: Formula => with_charges,
        /// The formula that multiplies the duration as each recharge starts.
        maybe_ref scale: Formula => with_scale,
        /// The live formula for how fast it recharges.
        maybe_ref rate: Formula => with_rate,
        /// What happens while the game is closed: [`Offline::Age`] or [`Offline::Freeze`].
        value offline: Offline => with_offline,
        /// The cooldowns that must be ready too, and are spent with this one.
        list shares: CooldownId => with_shares,
        /// Its tags. Where a rule names a cooldown, a tag stands for all that have it.
        list tags: Tag => with_tag,
        /// The tags of the effects that refuse a use.
        list blocked_by: Tag => with_blocked_by,
        /// When the wall clock gives all its charges back. Its duration must then be zero.
        maybe_ref resets: Resets => with_resets,
        /// What each use does: the RON field `do`.
        list actions as "do": Action => with_action,
        ..
        #[serde(default)]
        duration: WrittenTime,
        #[serde(default)]
        cost: Pairs<PoolId, Formula>,
        #[serde(skip)]
        schedule: Option<ResetSchedule>,
        /// Whether a use has a `do`, or some rule that waits for it.
        #[serde(skip)]
        has_consequences: bool,
    }
}

impl CooldownDefinition {
    /// A cooldown with one charge.
    pub fn new(id: impl Into<CooldownId>, duration: Duration) -> Self {
        let duration = Lifetime::Timed(duration).into();
        let blank = Self::named(id.into());
        Self { duration, ..blank }
    }

    /// Makes each use take an amount from a pool. The formula is read at the use.
    #[must_use]
    pub fn with_cost(mut self, pool: impl Into<PoolId>, cost: impl Into<Formula>) -> Self {
        self.cost.0.push((pool.into(), cost.into()));
        self
    }

    /// What rules may call it: its id, and its tags.
    pub(crate) fn names(&self) -> impl Iterator<Item = CooldownId> {
        iter::once(self.id()).chain(self.tags.iter().copied().map(CooldownId::of_tag))
    }

    /// What a use takes from each pool, without the costs of those that it shares.
    pub fn cost(&self) -> impl Iterator<Item = (PoolId, &Formula)> {
        self.cost.0.iter().map(|(id, cost)| (*id, cost))
    }

    /// How long one charge takes to come back, before any scale or rate.
    pub fn duration(&self) -> Duration {
        self.span().into()
    }

    /// With the definitions' own stats.
    pub(crate) fn default_charges(&self) -> u32 {
        self.charges_for(Variable::default_value)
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

    pub(crate) fn span(&self) -> Span {
        self.duration.span().unwrap_or_default()
    }
}

impl HasFormulas for CooldownDefinition {
    fn formulas(&self) -> impl Iterator<Item = (&'static str, Scope, &Formula)> {
        let fields = [
            ("if", Scope::Use(Part::Check), &self.condition),
            ("charges", Scope::Live, &self.charges),
            ("scale", Scope::Once, &self.scale),
            ("rate", Scope::Live, &self.rate),
        ];
        let costs = self
            .cost
            .0
            .iter()
            .map(|(_, it)| ("cost", Scope::Use(Part::Check), it));
        (fields.into_iter())
            .filter_map(|(field, scope, it)| Some((field, scope, it.as_ref()?)))
            .chain(costs)
            .chain(
                self.actions
                    .iter()
                    .flat_map(Action::formulas)
                    .map(|it| ("do", Scope::Use(Part::Action), it)),
            )
    }

    fn formulas_mut(&mut self) -> impl Iterator<Item = &mut Formula> {
        [
            &mut self.condition,
            &mut self.charges,
            &mut self.scale,
            &mut self.rate,
        ]
        .into_iter()
        .flatten()
        .chain(self.cost.0.iter_mut().map(|(_, cost)| cost))
        .chain(self.actions.iter_mut().flat_map(Action::formulas_mut))
    }
}
