//! An entry of `hits`.

use super::{entry::entry, fields::schema};
use crate::definition::{Direction, Formula, HasFormulas, HitId, PoolId, Scope};

entry! {
    /// A kind of hit, such as damage or healing. Each `with_` method sets the RON field of the same name.
    HitDefinition(HitId) {
        /// The pool that it takes from, with that one's `spill`.
        maybe drains: PoolId => with_drains,
        /// The pool that it adds to.
        maybe fills: PoolId => with_fills,
        /// The formula that turns `hit.amount` into what lands. It is read on the victim, and `other` is the dealer.
        maybe_ref amount: Formula => with_amount,
        ..
    }
}

impl HitDefinition {
    /// A kind that has yet to be given one of `drains` and `fills`.
    pub fn new(id: impl Into<HitId>) -> Self {
        Self::named(id.into())
    }

    #[inline]
    pub(crate) fn pool(&self) -> Option<(PoolId, Direction)> {
        let drained = self.drains.map(|pool| (pool, Direction::Down));
        drained.or(self.fills.map(|pool| (pool, Direction::Up)))
    }
}

impl HasFormulas for HitDefinition {
    fn formulas(&self) -> impl Iterator<Item = (&'static str, Scope, &Formula)> {
        self.amount
            .iter()
            .map(|amount| ("amount", Scope::Hit, amount))
    }

    fn formulas_mut(&mut self) -> impl Iterator<Item = &mut Formula> {
        self.amount.iter_mut()
    }
}
