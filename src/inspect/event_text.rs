//! Each event as one line for a log, by id and without its actor.

use std::fmt;

use crate::{
    cooldown::CooldownReady,
    effect::{EffectApplied, EffectEnded, EffectRefused, EffectTicked},
    pool::{PoolChanged, PoolEmptied, PoolFilled},
    rule::{Emitted, RuleFired},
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
        write!(f, "{} ticks x{} for {}", self.id, self.count, self.amount)
    }
}

impl fmt::Display for EffectEnded {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ended: {:?}", self.id, self.reason)
    }
}

impl fmt::Display for StatChanged {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {} -> {}", self.id, self.old, self.new)
    }
}

impl fmt::Display for PoolChanged {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {:+} -> {}", self.id, self.amount, self.value)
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

impl fmt::Display for Emitted {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} emitted", self.id)
    }
}
