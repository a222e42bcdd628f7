//! The names in a formula, and where each may be used.

use std::fmt;

use crate::definition::{
    EffectId, LinkId, PoolId, StatId, StatIndex, Tag, registry::tables::BuildId,
};

/// A value that a formula reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Variable {
    Stat(StatLink),
    /// A stat of the effect's source, as it was captured.
    Source(StatLink),
    /// A stat of the actor at a link. Its index is that of the copy which the reading actor keeps.
    Linked(LinkId, StatLink),
    /// Of the actor itself, or of the one at a link.
    State(Option<LinkId>, State),
    Cause(CauseValue),
    /// One of the values that a game passes to a formula of its own.
    Argument(usize),
}

/// What can change while an actor's stats do not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum State {
    Pool(PoolId),
    Stacks(EffectId),
    Tag(Tag),
}

impl State {
    pub(super) fn with_prefix(prefix: &str, id: &str) -> Option<Self> {
        match prefix {
            "pool" => Some(Self::Pool(id.into())),
            "stacks" => Some(Self::Stacks(id.into())),
            "tag" => Some(Self::Tag(id.into())),
            _ => None,
        }
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Pool(id) => write!(f, "pool.{id}"),
            Self::Stacks(id) => write!(f, "stacks.{id}"),
            Self::Tag(tag) => write!(f, "tag.{tag}"),
        }
    }
}

/// What a rule reads as it was at its cause.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CauseValue {
    Stacks,
    Magnitude,
    SignalAmount,
}

/// A stat as a formula reads it: by index, with its id for an actor that has other definitions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct StatLink {
    pub(crate) id: StatId,
    pub(crate) index: StatIndex,
    /// The definitions that `index` is in, once it has been linked.
    pub(crate) build: Option<BuildId>,
    /// Its value for an actor without `Stats`.
    pub(crate) default_value: f64,
}

impl StatLink {
    pub(crate) fn link(&mut self, build: BuildId, index: StatIndex, default_value: f64) {
        (self.build, self.index, self.default_value) = (Some(build), index, default_value);
    }

    pub(super) fn unlinked(id: StatId) -> Self {
        Self {
            id,
            index: StatIndex(0),
            build: None,
            default_value: 0.0,
        }
    }
}

impl Variable {
    /// The words before a dot that no link can be named. The last three are kept for hits and payments.
    pub(crate) const PREFIXES: [&str; 11] = [
        "source", "pool", "stacks", "tag", "this", "signal", "other", "target", "hit", "paid",
        "tick",
    ];

    pub(super) fn with_prefix(prefix: &str, id: &str) -> Result<Self, String> {
        if let Some(state) = State::with_prefix(prefix, id) {
            return Ok(Self::State(None, state));
        }
        match (prefix, id) {
            ("source", _) => Ok(Self::Source(StatLink::unlinked(id.into()))),
            ("this", "stacks") => Ok(Self::Cause(CauseValue::Stacks)),
            ("this", "magnitude") => Ok(Self::Cause(CauseValue::Magnitude)),
            ("signal", "amount") => Ok(Self::Cause(CauseValue::SignalAmount)),
            ("other" | "target", _) => Err(format!(
                "a formula cannot read `{prefix}`: put it in an effect, and apply that with `ToOther`. There `{id}` is the target's stat, and `source.{id}` this actor's"
            )),
            ("this", _) => Err(format!("`this` has `stacks` and `magnitude`, not `{id}`")),
            ("signal", _) => Err(format!("`signal` has `amount`, not `{id}`")),
            _ => Ok(Self::Linked(prefix.into(), StatLink::unlinked(id.into()))),
        }
    }

    pub(crate) fn link(&self) -> Option<LinkId> {
        match *self {
            Self::Linked(link, _) => Some(link),
            Self::State(link, _) => link,
            _ => None,
        }
    }

    /// Its value for an actor with nothing but the definitions' own stats.
    pub(crate) fn default_value(&self) -> f64 {
        match self {
            Self::Stat(stat) | Self::Source(stat) => stat.default_value,
            Self::Linked(..) | Self::State(..) | Self::Cause(_) | Self::Argument(_) => 0.0,
        }
    }

    /// Whether it can change while the actor's stats do not.
    pub(crate) fn is_state(&self) -> bool {
        matches!(self, Self::State(..))
    }
}

impl fmt::Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Stat(stat) => stat.id.fmt(f),
            Self::Source(stat) => write!(f, "source.{}", stat.id),
            Self::Linked(link, stat) => write!(f, "{link}.{}", stat.id),
            Self::State(None, state) => state.fmt(f),
            Self::State(Some(link), state) => write!(f, "{link}.{state}"),
            Self::Cause(CauseValue::Stacks) => f.write_str("this.stacks"),
            Self::Cause(CauseValue::Magnitude) => f.write_str("this.magnitude"),
            Self::Cause(CauseValue::SignalAmount) => f.write_str("signal.amount"),
            Self::Argument(index) => write!(f, "argument {index}"),
        }
    }
}

/// Where a formula stands, which decides what it may read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scope {
    /// It follows the actor's stats.
    Live,
    LiveInEffect,
    /// It is read at one instant.
    Once,
    OnceInEffect,
    Rule,
    /// The `do` of a cooldown.
    Use,
    Game,
}

impl Scope {
    pub(crate) fn check(self, variable: &Variable) -> Result<(), String> {
        let why = match (self, variable) {
            (Self::Rule, _) => return Ok(()),
            (_, Variable::Cause(_)) => "only the rules of an effect have it",
            (Self::Live | Self::Once | Self::Use, Variable::Source(_)) => {
                "only an effect has a source"
            }
            (Self::Live | Self::LiveInEffect, _) if variable.is_state() => {
                "this field is live, and follows only stats; let an effect, or a level of a pool, modify a stat instead"
            }
            (Self::Game, _) if variable.is_state() || variable.link().is_some() => {
                "a game's formula reads only stats and its own arguments"
            }
            _ => return Ok(()),
        };
        Err(format!("`{variable}` cannot be read here: {why}"))
    }
}
