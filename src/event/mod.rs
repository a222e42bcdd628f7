//! What the game is told: plain data, which the engine fills in and the ECS side sends.

mod actor;
mod cooldown;
mod effect;
mod hit;
mod order;
mod pool;
mod report;
mod rule;
mod timer;

pub use actor::{LoopStopped, MissingDefinition, StatChanged};
pub use cooldown::{CooldownReady, HeldCooldownUsed, Purchased};
pub use effect::{EffectApplied, EffectEnded, EffectRefused, EffectTicked, EndReason};
pub use hit::HitLanded;
pub(crate) use order::{Age, EventTime, Phase};
pub use pool::{PoolCause, PoolChanged, PoolEmptied, PoolFilled};
pub use report::{Outcome, Payout, PoolReport, TimeChange, TimeSkipped, Timed};
pub use rule::{EffectRepeated, Emitted, RuleFired, WorkCause, WorkLimitReached};
pub use timer::{CountdownFinished, SpawnDue};
