//! Conversions of the plain values that several components hold.

use super::{v1, v3, world_gear};
use crate::{
    definition::{Adjust, Lifetime, Modifier, RuleId},
    time::{Cycle, Rate},
};

impl From<Cycle> for v1::Cycle {
    fn from(Cycle { left, carry, .. }: Cycle) -> Self {
        Self { left, carry }
    }
}

impl From<v1::Cycle> for Cycle {
    fn from(v1::Cycle { left, carry }: v1::Cycle) -> Self {
        let rate = Rate::ONE;
        Self { left, carry, rate }
    }
}

impl From<Modifier> for v1::Modifier {
    fn from(
        Modifier {
            stat,
            op,
            order,
            tags,
        }: Modifier,
    ) -> Self {
        Self {
            stat,
            op: world_gear::Op::new(op, tags),
            order,
        }
    }
}

impl From<v1::Modifier> for Modifier {
    fn from(v1::Modifier { stat, op, order }: v1::Modifier) -> Self {
        let (op, tags) = op.parts();
        Self {
            stat,
            op,
            order,
            tags,
        }
    }
}

impl From<Adjust> for v3::Adjustment {
    fn from(live: Adjust) -> Self {
        match live {
            Adjust::Lengthen(time) => Self::Lengthen(time.into()),
            Adjust::Shorten(time) => Self::Shorten(time.into()),
            Adjust::SetRemaining(time) => {
                time.span().map_or(Self::MakePermanent, Self::SetRemaining)
            }
            Adjust::Restart => Self::Restart,
            Adjust::AddStacks(stacks) => Self::AddStacks(stacks),
            Adjust::RemoveStacks(stacks) => Self::RemoveStacks(stacks),
            Adjust::SetStacks(stacks) => Self::SetStacks(stacks),
        }
    }
}

impl From<v3::Adjustment> for Adjust {
    fn from(saved: v3::Adjustment) -> Self {
        match saved {
            v3::Adjustment::Lengthen(time) => Self::Lengthen(time.into()),
            v3::Adjustment::Shorten(time) => Self::Shorten(time.into()),
            v3::Adjustment::SetRemaining(time) => Self::SetRemaining(Lifetime::Timed(time.into())),
            v3::Adjustment::MakePermanent => Self::SetRemaining(Lifetime::Permanent),
            v3::Adjustment::Restart => Self::Restart,
            v3::Adjustment::AddStacks(stacks) => Self::AddStacks(stacks),
            v3::Adjustment::RemoveStacks(stacks) => Self::RemoveStacks(stacks),
            v3::Adjustment::SetStacks(stacks) => Self::SetStacks(stacks),
        }
    }
}

impl From<RuleId> for v3::Rule {
    fn from(live: RuleId) -> Self {
        match live {
            RuleId::Effect { id, index } => Self::Effect(id, index as u32),
            RuleId::Cooldown(id) => Self::Cooldown(id),
        }
    }
}

impl From<v3::Rule> for RuleId {
    fn from(saved: v3::Rule) -> Self {
        match saved {
            v3::Rule::Effect(id, index) => Self::Effect {
                id,
                index: index as usize,
            },
            v3::Rule::Cooldown(id) => Self::Cooldown(id),
        }
    }
}
