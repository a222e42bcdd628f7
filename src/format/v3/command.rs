//! Commands that wait, in format 3.

use serde::{Deserialize, Serialize};

use crate::{
    definition::{
        CooldownId, EffectId, EmittedId, HitId, LinkId, PoolId, SignalId, StatId, Tag, Tags,
    },
    format::v1::SourceRecord,
    time::Span,
};

/// A command that was waiting for its actor to be ready, or what another actor owes this one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CommandRecord<Key> {
    /// A restore by the same process knows by this that the command is waiting still.
    pub(crate) ticket: u32,
    pub(crate) command: Command<Key>,
    /// Its source, its target, or who it is done by.
    pub(crate) other: SourceRecord<Key>,
    /// What it is an action of.
    pub(crate) rule: Option<Rule>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Rule {
    Effect(EffectId, u32),
    Cooldown(CooldownId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Command<Key> {
    Apply {
        id: EffectId,
        stacks: u32,
        magnitude: f64,
        duration: Option<Span>,
        is_permanent: bool,
        target: SourceRecord<Key>,
    },
    Hit(HitId, f64, Tags),
    Remove(Selector<Key>),
    Adjust(Selector<Key>, Adjustment),
    Dispel(Tag, u32),
    Gain(PoolId, f64),
    Drain(PoolId, f64),
    Set(PoolId, f64),
    Spend(PoolId, f64),
    Use(CooldownId),
    Buy(CooldownId, Quantity),
    Start(CooldownId),
    Reset(CooldownId),
    Shorten(CooldownId, Span),
    Signal(SignalId, f64),
    Age(Span),
    Advance(Span),
    SetBase(StatId, f64),
    ResetBase(StatId),
    Link(LinkId),
    /// With the other entity of its cause.
    Emit(EmittedId, SourceRecord<Key>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Selector<Key> {
    Id(EffectId),
    Serial(u64),
    FromSource(EffectId, Key),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Adjustment {
    Lengthen(Span),
    Shorten(Span),
    SetRemaining(Span),
    MakePermanent,
    Restart,
    AddStacks(u32),
    RemoveStacks(u32),
    SetStacks(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Quantity {
    Exactly(u32),
    UpTo(u32),
}
