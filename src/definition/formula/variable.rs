//! The names in a formula, and where each may be used.

use std::fmt;

use crate::definition::{
    EffectId, LinkId, PoolId, StatId, StatIndex, Tag, When, registry::tables::BuildId,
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
    /// A stat of the other entity of the cause.
    Other(StatLink),
    OtherState(State),
    Cause(CauseValue),
    /// The next number of the actor's random stream, from 0 to 1.
    Roll,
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
    Remaining,
    /// What this rule has absorbed so far.
    Absorbed,
    SignalAmount,
    TickAmount,
    Paid(PoolId),
    OtherIsSelf,
    HitAmount,
    HitTag(Tag),
    HitAbsorbed,
    HitMoved,
    HitEmptied,
}

impl CauseValue {
    /// Those that have no id in them.
    const NAMES: [(&str, &str, Self); 11] = [
        ("this", "stacks", Self::Stacks),
        ("this", "magnitude", Self::Magnitude),
        ("this", "remaining", Self::Remaining),
        ("this", "absorbed", Self::Absorbed),
        ("signal", "amount", Self::SignalAmount),
        ("tick", "amount", Self::TickAmount),
        ("other", "is_self", Self::OtherIsSelf),
        ("hit", "amount", Self::HitAmount),
        ("hit", "absorbed", Self::HitAbsorbed),
        ("hit", "moved", Self::HitMoved),
        ("hit", "emptied", Self::HitEmptied),
    ];
}

impl fmt::Display for CauseValue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Paid(pool) => write!(f, "paid.{pool}"),
            Self::HitTag(tag) => write!(f, "hit.tag.{tag}"),
            _ => Self::NAMES
                .iter()
                .filter(|(.., value)| value == self)
                .try_for_each(|(prefix, name, _)| write!(f, "{prefix}.{name}")),
        }
    }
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
    /// The words before a dot that no link can be named.
    pub(crate) const PREFIXES: [&str; 11] = [
        "source", "pool", "stacks", "tag", "this", "signal", "other", "target", "hit", "paid",
        "tick",
    ];

    pub(super) fn with_prefix(prefix: &str, id: &str) -> Result<Self, String> {
        if let Some(state) = State::with_prefix(prefix, id) {
            return Ok(Self::State(None, state));
        }
        let known = || CauseValue::NAMES.iter().filter(|(own, ..)| *own == prefix);
        if let Some(&(.., value)) = known().find(|(_, name, _)| *name == id) {
            return Ok(Self::Cause(value));
        }
        match prefix {
            "source" => Ok(Self::Source(StatLink::unlinked(id.into()))),
            "other" => Ok(Self::Other(StatLink::unlinked(id.into()))),
            "paid" => Ok(Self::Cause(CauseValue::Paid(id.into()))),
            "target" => Err(format!(
                "the target is called `other`: write `other.{id}` in a rule or a use. In an effect's own fields, a plain `{id}` is its bearer's"
            )),
            "this" | "signal" | "tick" | "hit" => {
                let tags = (prefix == "hit").then_some("tag.x");
                let names =
                    Vec::from_iter(known().map(|(_, name, _)| *name).chain(tags)).join("`, `");
                Err(format!("`{prefix}` has `{names}`, not `{id}`"))
            }
            _ => Ok(Self::Linked(prefix.into(), StatLink::unlinked(id.into()))),
        }
    }

    /// For a stat that does not exist: the name that has only lost its prefix, if there is one that can be read here.
    pub(crate) fn meant(&self, is_pool: bool, can_read: impl Fn(&Self) -> bool) -> Option<String> {
        let (whose, id) = match self {
            Self::Stat(stat) => (String::new(), stat.id.as_str()),
            Self::Other(stat) => ("other.".to_owned(), stat.id.as_str()),
            Self::Linked(link, stat) => (format!("{link}."), stat.id.as_str()),
            _ => return None,
        };
        if is_pool && can_read(&Self::State(None, State::Pool(id.into()))) {
            return Some(format!("{whose}pool.{id}"));
        }
        let names = CauseValue::NAMES.iter().filter(|&&(prefix, name, value)| {
            whose.is_empty()
                && (name == id || (prefix, name) == (id, "amount"))
                && can_read(&Self::Cause(value))
        });
        // Any rule can read `signal.amount`, so the others come first.
        names
            .min_by_key(|(prefix, ..)| *prefix == "signal")
            .map(|(prefix, name, _)| format!("{prefix}.{name}"))
    }

    /// A name with two dots, such as `owner.pool.ore`.
    pub(super) fn with_prefixes(first: &str, second: &str, id: &str) -> Result<Self, String> {
        match (first, State::with_prefix(second, id)) {
            ("hit", Some(State::Tag(tag))) => Ok(Self::Cause(CauseValue::HitTag(tag))),
            ("other", Some(state)) => Ok(Self::OtherState(state)),
            ("target", _) => Self::with_prefix(first, &format!("{second}.{id}")),
            ("hit", None) if second == "tags" => Err(format!("write `hit.tag.{id}`")),
            _ if Self::PREFIXES.contains(&first) && first != "other" => Err(format!(
                "`{first}.{second}` takes no second dot; an id that has a dot goes in single quotes"
            )),
            (_, Some(state)) => Ok(Self::State(Some(first.into()), state)),
            (_, None) => Err(format!(
                "a second dot follows `pool`, `stacks` or `tag`, not `{second}`; an id that has a dot goes in single quotes"
            )),
        }
    }

    #[inline]
    pub(crate) fn is_of_other(&self) -> bool {
        matches!(self, Self::Other(_) | Self::OtherState(_))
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
            Self::Stat(stat) | Self::Source(stat) | Self::Other(stat) => stat.default_value,
            _ => 0.0,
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
            Self::Other(stat) => write!(f, "other.{}", stat.id),
            Self::OtherState(state) => write!(f, "other.{state}"),
            Self::Cause(value) => value.fmt(f),
            Self::Roll => f.write_str("random"),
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
    Rule(When, Part),
    /// A cooldown's `if` and `cost`, or its `do`.
    Use(Part),
    /// The `amount` of a kind of hit.
    Hit,
    Game,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Part {
    Check,
    Action,
}

impl Scope {
    pub(crate) fn check(self, variable: &Variable) -> Result<(), String> {
        let (when, part) = match self {
            Self::Rule(when, part) => (Some(when), Some(part)),
            Self::Use(part) => (None, Some(part)),
            _ => (None, None),
        };
        let has_landed = matches!(when, Some(When::Dealt(_) | When::Took(_)));
        let is_taking = matches!(when, Some(When::Taking(_)));
        let (is_allowed, why) = match variable {
            Variable::Source(_) => (
                !matches!(self, Self::Live | Self::Once | Self::Use(_) | Self::Hit),
                "only an effect has a source",
            ),
            Variable::State(..) | Variable::Linked(..) if self == Self::Game => (
                false,
                "a game's formula reads only stats and its own arguments",
            ),
            Variable::State(..) => (
                !matches!(self, Self::Live | Self::LiveInEffect),
                "this field is live, and follows only stats; let an effect, or a level of a pool, modify a stat instead",
            ),
            Variable::Other(_)
            | Variable::OtherState(_)
            | Variable::Cause(CauseValue::OtherIsSelf) => (
                part.is_some() || self == Self::Hit,
                "only a rule, a use and a hit have another actor. In an effect, a plain name is the target's stat, and `source.` gives the caster's",
            ),
            Variable::Roll => (
                part == Some(Part::Action),
                "only an action rolls; a rule has `chance`",
            ),
            Variable::Cause(CauseValue::Paid(_)) => (
                part == Some(Part::Action) || matches!(when, Some(When::Used(_))),
                "only a `do` and a `Used` rule come after a payment",
            ),
            Variable::Cause(CauseValue::HitAmount | CauseValue::HitTag(_)) => (
                self == Self::Hit || when.and_then(When::hit).is_some(),
                "only a kind of hit, and `Dealing`, `Taking`, `Dealt` and `Took` rules have a hit",
            ),
            Variable::Cause(CauseValue::HitAbsorbed) => (
                has_landed || is_taking,
                "only `Taking`, `Dealt` and `Took` rules have it",
            ),
            Variable::Cause(CauseValue::HitMoved | CauseValue::HitEmptied) => (
                has_landed,
                "only `Dealt` and `Took` rules come after the hit has landed",
            ),
            Variable::Cause(CauseValue::Absorbed) => (is_taking, "only a `Taking` rule absorbs"),
            Variable::Cause(CauseValue::TickAmount) => (
                when == Some(When::Ticked),
                "only a `Ticked` rule has a tick",
            ),
            Variable::Cause(_) => (when.is_some(), "only the rules of an effect have it"),
            Variable::Stat(_) | Variable::Linked(..) | Variable::Argument(_) => return Ok(()),
        };
        is_allowed
            .then_some(())
            .ok_or_else(|| format!("`{variable}` cannot be read here: {why}"))
    }
}
