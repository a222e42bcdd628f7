//! `Pools` in a serialized world. A component has no version, and a positional format cannot gain a field. But
//! an enum can gain a variant, so what format 3 adds to a level is in a third `side`.

use serde::{Deserialize, Serialize};

use super::{v2, v3};
use crate::{
    definition::{EffectId, PoolAmount, PoolId},
    time::Rate,
};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Pools {
    /// Those that the game has given the actor, beside its kind's.
    pub(crate) own: Vec<PoolId>,
    pub(crate) pools: v2::PoolRecords<Level>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Level {
    effect: EffectId,
    side: Side,
    /// Zero in format 3.
    fraction: Rate,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
enum Side {
    AtMost,
    AtLeast,
    V3 {
        side: v2::Side,
        mark: PoolAmount,
        has_margin: bool,
    },
}

impl From<v3::Level> for Level {
    fn from(
        v3::Level {
            effect,
            side,
            mark,
            has_margin,
        }: v3::Level,
    ) -> Self {
        Self {
            effect,
            side: Side::V3 {
                side,
                mark,
                has_margin,
            },
            fraction: Rate::ZERO,
        }
    }
}

impl From<Level> for v3::Level {
    fn from(
        Level {
            effect,
            side,
            fraction,
        }: Level,
    ) -> Self {
        let side = match side {
            Side::AtMost => v2::Side::AtMost,
            Side::AtLeast => v2::Side::AtLeast,
            Side::V3 {
                side,
                mark,
                has_margin,
            } => {
                return Self {
                    effect,
                    side,
                    mark,
                    has_margin,
                };
            }
        };
        v2::Level {
            effect,
            side,
            fraction,
        }
        .into()
    }
}
