//! The op of a piece of gear in a serialized world. As with `Pools`, what format 3 adds is a new variant.

use serde::{Deserialize, Serialize};

use crate::definition::{self, Tags};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Op {
    Flat(f64),
    PercentAdd(f64),
    PercentMult(f64),
    Override(f64),
    Tagged(Tags, definition::Op),
}

impl Op {
    pub(super) fn new(op: definition::Op, tags: Tags) -> Self {
        match op {
            _ if !tags.is_empty() => Self::Tagged(tags, op),
            definition::Op::Flat(value) => Self::Flat(value),
            definition::Op::PercentAdd(value) => Self::PercentAdd(value),
            definition::Op::PercentMult(value) => Self::PercentMult(value),
            definition::Op::Override(value) => Self::Override(value),
        }
    }

    pub(super) fn parts(&self) -> (definition::Op, Tags) {
        match *self {
            Self::Flat(value) => (definition::Op::Flat(value), Tags::NONE),
            Self::PercentAdd(value) => (definition::Op::PercentAdd(value), Tags::NONE),
            Self::PercentMult(value) => (definition::Op::PercentMult(value), Tags::NONE),
            Self::Override(value) => (definition::Op::Override(value), Tags::NONE),
            Self::Tagged(tags, op) => (op, tags),
        }
    }
}
