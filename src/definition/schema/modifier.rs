//! A change to a stat.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::definition::{StatId, Tags, finite, number::sum, round_significant};
use crate::format::v1;

/// What a [`Modifier`] does to its stat. Percentages are fractions: 0.2 is 20%.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Op {
    /// Adds. Default order 100.
    Flat(f64),
    /// Those of one order are summed, then applied once. Default order 200.
    PercentAdd(f64),
    /// Multiplies by one plus the value. Default order 300.
    PercentMult(f64),
    /// Sets the stat; the newest wins. Default order 400.
    Override(f64),
}

/// An [`Op`] without its value. Modifiers of equal order apply in this sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum OpKind {
    Flat,
    PercentAdd,
    PercentMult,
    Override,
}

/// What becomes of a percent factor below zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PercentFloor {
    /// It turns the stat's sign.
    None,
    /// It counts as zero, on a stat that cannot be negative. Otherwise two would cancel.
    Zero,
}

impl PercentFloor {
    pub(crate) fn for_min(min: Option<f64>) -> Self {
        if min >= Some(0.0) {
            Self::Zero
        } else {
            Self::None
        }
    }

    #[inline]
    pub(crate) fn apply(self, factor: f64) -> f64 {
        match self {
            Self::None => factor,
            Self::Zero => factor.max(0.0),
        }
    }
}

impl Op {
    pub(crate) fn split(self) -> (OpKind, f64) {
        match self {
            Self::Flat(value) => (OpKind::Flat, value),
            Self::PercentAdd(value) => (OpKind::PercentAdd, value),
            Self::PercentMult(value) => (OpKind::PercentMult, value),
            Self::Override(value) => (OpKind::Override, value),
        }
    }

    /// The combined value of `stacks` copies at a magnitude: an amount, a fraction, a factor or an
    /// override.
    pub(crate) fn weight(self, magnitude: f64, stacks: u32, floor: PercentFloor) -> f64 {
        let copies = f64::from(stacks);
        finite(match self {
            Self::Flat(value) | Self::PercentAdd(value) => value * magnitude * copies,
            Self::PercentMult(value) => libm::pow(floor.apply(sum(1.0, value * magnitude)), copies),
            Self::Override(value) => value,
        })
    }
}

impl OpKind {
    /// The single op of this kind that has this [`weight`](Op::weight).
    pub(crate) fn with_weight(self, weight: f64) -> Op {
        match self {
            Self::Flat => Op::Flat(round_significant(weight)),
            Self::PercentAdd => Op::PercentAdd(round_significant(weight)),
            Self::PercentMult => Op::PercentMult(round_significant(weight - 1.0)),
            Self::Override => Op::Override(weight),
        }
    }
}

/// Prints `+10`, `+20%`, `x1.2` or `= 0`.
impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Flat(value) => write!(f, "{:+}", round_significant(value)),
            Self::PercentAdd(value) => write!(f, "{:+}%", round_significant(value * 100.0)),
            Self::PercentMult(value) => write!(f, "x{}", round_significant(1.0 + value)),
            Self::Override(value) => write!(f, "= {}", round_significant(value)),
        }
    }
}

/// A change to one stat, from an effect or from the game's own gear and talents.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Modifier {
    pub(crate) stat: StatId,
    pub(crate) op: Op,
    pub(crate) order: Option<i32>,
    pub(crate) tags: Tags,
}

/// A [`Modifier`] as text. A positional format has no room for `tags`, and gets the form that gear is saved in.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, remote = "Modifier", rename = "Modifier")]
struct WrittenModifier {
    stat: StatId,
    op: Op,
    order: Option<i32>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    tags: Tags,
}

impl Serialize for Modifier {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => WrittenModifier::serialize(self, serializer),
            false => v1::Modifier::from(*self).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Modifier {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        match input.is_human_readable() {
            true => WrittenModifier::deserialize(input),
            false => v1::Modifier::deserialize(input).map(Into::into),
        }
    }
}

impl Modifier {
    /// A modifier at its op's default order.
    pub fn new(stat: impl Into<StatId>, op: Op) -> Self {
        Self {
            stat: stat.into(),
            op,
            order: None,
            tags: Tags::NONE,
        }
    }

    /// Lets it count only for a [hit](crate::hit) that has all these tags.
    #[must_use]
    pub fn with_tags(mut self, tags: impl Into<Tags>) -> Self {
        self.tags = tags.into();
        self
    }

    /// The tags that a hit must have for it to count. With none, it always counts.
    pub fn tags(&self) -> Tags {
        self.tags
    }

    /// Sets when it applies: lower orders come first.
    #[must_use]
    pub fn with_order(mut self, order: i32) -> Self {
        self.order = Some(order);
        self
    }

    /// The stat that it changes.
    pub fn stat(&self) -> StatId {
        self.stat
    }

    /// What it does.
    pub fn op(&self) -> Op {
        self.op
    }

    /// When it applies.
    pub fn order(&self) -> i32 {
        self.order.unwrap_or(match self.op {
            Op::Flat(_) => 100,
            Op::PercentAdd(_) => 200,
            Op::PercentMult(_) => 300,
            Op::Override(_) => 400,
        })
    }
}
