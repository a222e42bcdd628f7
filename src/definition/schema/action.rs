use std::time::Duration;

use serde::Deserialize;

use super::lifetime::read_duration;
use crate::definition::{Adjust, CooldownId, EffectId, EmittedId, Formula, PoolId, Tag};

/// Something that a [`Rule`](crate::definition::Rule) or the use of a cooldown does.
///
/// The name of a cooldown also stands for every cooldown that has it as a tag.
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
    },
    /// Ends every instance of an effect. Of the rule's own effect, it ends this instance alone.
    Remove(EffectId),
    /// Ends every effect that has a tag.
    Dispel(Tag),
    /// Changes the instances that [`Remove`](Self::Remove) would end.
    Adjust(EffectId, Adjust),
    /// Adds to a pool. Below zero counts as zero.
    Gain(PoolId, Formula),
    /// Takes from a pool, and from those that it spills to. Below zero counts as zero.
    Drain(PoolId, Formula),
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
    /// Does it to the other entity of the signal or the use, if there is one.
    ToOther(Box<Action>),
    /// Does it to the source of the effect, if there is one.
    ToSource(Box<Action>),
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
        }
    }

    /// This action, done to the other entity of the signal or the use.
    #[must_use]
    pub fn to_other(self) -> Self {
        Self::ToOther(self.into())
    }

    /// This action, done to the source of the effect.
    #[must_use]
    pub fn to_source(self) -> Self {
        Self::ToSource(self.into())
    }

    /// What is done, whoever it is done to.
    pub(crate) fn innermost(&self) -> &Self {
        match self {
            Self::ToOther(inner) | Self::ToSource(inner) => inner.innermost(),
            own => own,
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
            Self::Gain(..) | Self::Drain(..) | Self::ToOther(_) | Self::ToSource(_) => true,
            Self::Apply(_)
            | Self::ApplyWith { .. }
            | Self::Remove(_)
            | Self::Dispel(_)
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
                stacks, magnitude, ..
            } => [Some(stacks), Some(magnitude)],
            Self::Gain(_, amount) | Self::Drain(_, amount) => [Some(amount), None],
            _ => [None, None],
        };
        formulas.into_iter().flatten()
    }

    pub(crate) fn formulas_mut(&mut self) -> impl Iterator<Item = &mut Formula> {
        let formulas = match self {
            Self::ToOther(inner) | Self::ToSource(inner) => return inner.formulas_mut(),
            Self::ApplyWith {
                stacks, magnitude, ..
            } => [Some(stacks), Some(magnitude)],
            Self::Gain(_, amount) | Self::Drain(_, amount) => [Some(amount), None],
            _ => [None, None],
        };
        formulas.into_iter().flatten()
    }
}
