//! What a rule or a cooldown's `do` can do.

use std::time::Duration;

use serde::Deserialize;

use super::lifetime::read_duration;
use crate::definition::{
    Adjustment, CooldownId, EffectId, EmittedId, Formula, HitId, LinkId, PoolId, Tag, Tags,
    TimeFormula,
};

/// Something that a [`Rule`](crate::definition::Rule) or the use of a cooldown does.
///
/// The name of a cooldown also stands for every cooldown that has it as a tag. A pool such as `"owner.ore"`
/// is that of the actor at a link.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Action {
    /// Applies one stack of an effect, at magnitude 1.
    Apply(EffectId),
    /// Applies an effect. See [`apply_with`](Self::apply_with).
    #[non_exhaustive]
    ApplyWith {
        /// The effect.
        effect: EffectId,
        /// Rounded down. Below 1, nothing is applied.
        #[serde(default = "one")]
        stacks: Formula,
        /// Below zero it counts as zero.
        #[serde(default = "one")]
        magnitude: Formula,
        /// It stands in for the effect's own. See [`lasting`](Self::lasting).
        duration: Option<TimeFormula>,
    },
    /// Ends every instance of an effect. Of the rule's own effect, it ends this instance alone.
    Remove(EffectId),
    /// Ends every effect that has a tag.
    Dispel(Tag),
    /// Ends the newest of those.
    DispelOne(Tag),
    /// Changes the instances that [`Remove`](Self::Remove) would end.
    Adjust(EffectId, Adjustment),
    /// Adds to a pool. Below zero counts as zero.
    Gain(PoolId, Formula),
    /// Takes from a pool, and from those that it spills to. Below zero counts as zero.
    Drain(PoolId, Formula),
    /// Sets what a pool holds, as far as it can, with no `spill` and no `delay`.
    Set(PoolId, Formula),
    /// Deals a [hit](crate::hit). See [`hit`](Self::hit).
    #[non_exhaustive]
    Hit {
        /// Its kind.
        kind: HitId,
        /// Its amount, before any rule or the kind's formula.
        amount: Formula,
        /// Its tags.
        #[serde(default)]
        tags: Tags,
    },
    /// In `Dealing` and `Taking`: gives the hit another amount.
    SetHit(Formula),
    /// In `Dealing` and `Taking`: gives the hit one more tag.
    TagHit(Tag),
    /// In `Taking`: lowers the hit and this instance's magnitude by the lesser of them. At 0 the instance is removed.
    Absorb,
    /// The same, by this much at most.
    AbsorbUpTo(Formula),
    /// In `Receiving`: turns the application down.
    Refuse,
    /// Starts a cooldown without a use.
    Start(CooldownId),
    /// Gives a cooldown every charge back.
    Reset(CooldownId),
    /// Takes time off a cooldown.
    Shorten(
        CooldownId,
        #[serde(deserialize_with = "read_duration")] Duration,
    ),
    /// Sends the game an [`Emitted`](crate::rule::Emitted).
    Emit(EmittedId),
    /// Does it to the other entity of the cause, if there is one.
    ToOther(Box<Action>),
    /// Does it to the source of the effect, if there is one.
    ToSource(Box<Action>),
    /// Does it to the actor that this link points to, if there is one.
    To(LinkId, Box<Action>),
    /// Does it to each actor whose link of this name points to this one, oldest first.
    ToEach(LinkId, Box<Action>),
}

fn one() -> Formula {
    1.0.into()
}

impl Action {
    /// Applies an effect with these stacks, at this magnitude.
    pub fn apply_with(
        effect: impl Into<EffectId>,
        stacks: impl Into<Formula>,
        magnitude: impl Into<Formula>,
    ) -> Self {
        Self::ApplyWith {
            effect: effect.into(),
            stacks: stacks.into(),
            magnitude: magnitude.into(),
            duration: None,
        }
    }

    /// This application, with a duration that stands in for the effect's own. Any other action stays as it is.
    #[must_use]
    pub fn lasting(self, time: impl Into<TimeFormula>) -> Self {
        match self {
            Self::Apply(effect) => Self::apply_with(effect, 1, 1).lasting(time),
            Self::ApplyWith {
                effect,
                stacks,
                magnitude,
                ..
            } => Self::ApplyWith {
                effect,
                stacks,
                magnitude,
                duration: Some(time.into()),
            },
            other => other,
        }
    }

    /// Deals a hit of this kind, with this amount and these tags.
    pub fn hit(kind: impl Into<HitId>, amount: impl Into<Formula>, tags: impl Into<Tags>) -> Self {
        Self::Hit {
            kind: kind.into(),
            amount: amount.into(),
            tags: tags.into(),
        }
    }

    /// This action, done to the other entity of the cause.
    #[must_use]
    pub fn to_other(self) -> Self {
        Self::ToOther(self.into())
    }

    /// This action, done to the source of the effect.
    #[must_use]
    pub fn to_source(self) -> Self {
        Self::ToSource(self.into())
    }

    /// This action, done to the actor that a link points to.
    #[must_use]
    pub fn to(self, link: impl Into<LinkId>) -> Self {
        Self::To(link.into(), self.into())
    }

    /// This action, done to each actor whose link points to this one.
    #[must_use]
    pub fn to_each(self, link: impl Into<LinkId>) -> Self {
        Self::ToEach(link.into(), self.into())
    }

    /// What it does to another actor.
    pub(crate) fn inner(&self) -> Option<&Self> {
        match self {
            Self::ToOther(inner)
            | Self::ToSource(inner)
            | Self::To(_, inner)
            | Self::ToEach(_, inner) => Some(inner),
            _ => None,
        }
    }

    /// What is done, whoever it is done to.
    pub(crate) fn innermost(&self) -> &Self {
        self.inner().map_or(self, Self::innermost)
    }

    pub(crate) fn pool(&self) -> Option<PoolId> {
        match *self.innermost() {
            Self::Gain(id, _) | Self::Drain(id, _) | Self::Set(id, _) => Some(id),
            _ => None,
        }
    }

    /// The effect that it applies to the actor itself.
    pub(crate) fn applied(&self) -> Option<EffectId> {
        match *self {
            Self::Apply(effect) | Self::ApplyWith { effect, .. } => Some(effect),
            _ => None,
        }
    }

    /// Whether it can move a pool or reach another actor, which ageing must not do.
    pub(crate) fn needs_play(&self) -> bool {
        match self {
            Self::Gain(..)
            | Self::Drain(..)
            | Self::Set(..)
            | Self::Hit { .. }
            | Self::ToOther(_)
            | Self::ToSource(_)
            | Self::To(..)
            | Self::ToEach(..) => true,
            Self::Apply(_)
            | Self::ApplyWith { .. }
            | Self::Remove(_)
            | Self::Dispel(_)
            | Self::DispelOne(_)
            | Self::SetHit(_)
            | Self::TagHit(_)
            | Self::Absorb
            | Self::AbsorbUpTo(_)
            | Self::Refuse
            | Self::Adjust(..)
            | Self::Start(_)
            | Self::Reset(_)
            | Self::Shorten(..)
            | Self::Emit(_) => false,
        }
    }

    pub(crate) fn formulas(&self) -> impl Iterator<Item = &Formula> {
        let formulas = match self.innermost() {
            Self::ApplyWith {
                stacks,
                magnitude,
                duration,
                ..
            } => [
                Some(stacks),
                Some(magnitude),
                duration.as_ref().and_then(TimeFormula::formula),
            ],
            Self::Adjust(_, how) => [how.formula(), None, None],
            Self::Gain(_, amount)
            | Self::Drain(_, amount)
            | Self::Set(_, amount)
            | Self::Hit { amount, .. }
            | Self::SetHit(amount)
            | Self::AbsorbUpTo(amount) => [Some(amount), None, None],
            _ => [None; 3],
        };
        formulas.into_iter().flatten()
    }

    pub(crate) fn formulas_mut(&mut self) -> impl Iterator<Item = &mut Formula> {
        let formulas = match self {
            Self::ToOther(inner)
            | Self::ToSource(inner)
            | Self::To(_, inner)
            | Self::ToEach(_, inner) => return inner.formulas_mut(),
            Self::ApplyWith {
                stacks,
                magnitude,
                duration,
                ..
            } => [
                Some(stacks),
                Some(magnitude),
                duration.as_mut().and_then(TimeFormula::formula_mut),
            ],
            Self::Adjust(_, how) => [how.formula_mut(), None, None],
            Self::Gain(_, amount)
            | Self::Drain(_, amount)
            | Self::Set(_, amount)
            | Self::Hit { amount, .. }
            | Self::SetHit(amount)
            | Self::AbsorbUpTo(amount) => [Some(amount), None, None],
            _ => [None, None, None],
        };
        formulas.into_iter().flatten()
    }
}
