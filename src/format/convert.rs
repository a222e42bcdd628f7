//! Conversions of the plain values that several components hold.

use super::v1;
use crate::{
    definition::Modifier,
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
    fn from(Modifier { stat, op, order }: Modifier) -> Self {
        Self { stat, op, order }
    }
}

impl From<v1::Modifier> for Modifier {
    fn from(v1::Modifier { stat, op, order }: v1::Modifier) -> Self {
        Self { stat, op, order }
    }
}
