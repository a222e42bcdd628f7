//! Each event as one line for a log, by id and without its actor.

use std::fmt;

use crate::{
    cooldown::CooldownReady,
    definition::{FullNumber, for_display},
    effect::{EffectApplied, EffectEnded, EffectRefused, EffectTicked},
    event::Purchased,
    hit::HitLanded,
    pool::{PoolChanged, PoolEmptied, PoolFilled},
    rule::{EffectRepeated, Emitted, RuleFired},
    stat::StatChanged,
};

impl fmt::Display for EffectApplied {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} applied, stacks {}", self.id, self.stacks)
    }
}

impl fmt::Display for EffectRefused {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} refused: {}", self.id, self.error)
    }
}

impl fmt::Display for EffectTicked {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{} ticks x{} for {}",
            self.id,
            self.count,
            FullNumber(self.amount)
        )
    }
}

impl fmt::Display for EffectEnded {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ended: {:?}", self.id, self.reason)
    }
}

impl fmt::Display for StatChanged {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [old, new] = [self.old, self.new].map(|it| shown(it, f));
        write!(f, "{} {old} -> {new}", self.id)
    }
}

impl fmt::Display for PoolChanged {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [amount, value] = [self.amount, self.value].map(|it| shown(it, f));
        write!(f, "{} {amount:+} -> {value}", self.id)
    }
}

impl fmt::Display for PoolEmptied {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} is empty", self.id)
    }
}

impl fmt::Display for PoolFilled {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} is full", self.id)
    }
}

impl fmt::Display for Purchased {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "bought {} x{}", self.id, self.count)
    }
}

impl fmt::Display for HitLanded {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [amount, absorbed] = [self.amount, self.absorbed].map(|it| shown(it, f));
        write!(f, "hit for {amount} {}", self.kind)?;
        self.tags.iter().try_for_each(|tag| write!(f, ", {tag}"))?;
        if self.count > 1 {
            write!(f, ", x{}", self.count)?;
        }
        if self.absorbed > 0.0 {
            write!(f, ", {absorbed} absorbed")?;
        }
        f.write_str(if self.emptied { ", a final blow" } else { "" })
    }
}

impl fmt::Display for CooldownReady {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ready, charges {}", self.id, self.charges)
    }
}

impl fmt::Display for RuleFired {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} fires x{}", self.rule, self.count)
    }
}

impl fmt::Display for EffectRepeated {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            id,
            instances,
            reapplied,
            refused,
            ..
        } = self;
        write!(
            f,
            "{id} came and went {instances} more times, was reapplied {reapplied} and refused {refused}"
        )
    }
}

impl fmt::Display for Emitted {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} emitted", self.id)
    }
}

/// `{:#}` rounds, for a narrow column.
fn shown(number: f64, f: &fmt::Formatter) -> FullNumber {
    FullNumber(if f.alternate() {
        for_display(number)
    } else {
        number
    })
}
