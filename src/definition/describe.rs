//! Rules, actions and modifiers as English text for players.

use std::time::Duration;

use crate::definition::{
    Action, Adjustment, CauseValue, CooldownId, Definitions, EffectId, EmittedId, Formula, HitId,
    Lifetime, LinkId, Modifier, Op, PoolAddress, PoolId, Rule, ShortNumber, SignalId, StatId,
    State, Tag, Tags, TimeFormula, Variable, When, for_display,
};

/// Something that the definitions name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Entry {
    /// A stat.
    Stat(StatId),
    /// An effect.
    Effect(EffectId),
    /// A cooldown.
    Cooldown(CooldownId),
    /// A pool.
    Pool(PoolId),
    /// A kind of hit.
    Hit(HitId),
    /// A tag. This and the rest have no `name`, and go by their id, with a space for each `_`.
    Tag(Tag),
    /// A link.
    Link(LinkId),
    /// A signal.
    Signal(SignalId),
    /// What a rule emits.
    Emitted(EmittedId),
}

impl Definitions {
    /// A rule as text for players, with the `name` of each entry: "On hit: 20% chance to apply Burn to
    /// the target (every 3s at most)". [`Effect::describe_rules`](crate::effect::Effect::describe_rules) fills in
    /// an instance's numbers.
    pub fn describe_rule(&self, rule: &Rule) -> String {
        Writer::new(self).rule(rule)
    }

    /// An action as text for players: "Apply Burn to the target".
    pub fn describe_action(&self, action: &Action) -> String {
        Writer::new(self).sentence(action)
    }

    /// Its `name` or its id, and its `description`.
    pub(crate) fn texts(&self, entry: Entry) -> (&str, Option<&str>) {
        macro_rules! of {
            ($section:ident, $id:ident) => {
                self.$section($id)
                    .map_or(($id.as_str(), None), |it| (it.name(), it.description()))
            };
        }
        match entry {
            Entry::Stat(id) => of!(stat, id),
            Entry::Effect(id) => of!(effect, id),
            Entry::Cooldown(id) => of!(cooldown, id),
            Entry::Pool(id) => of!(pool, id),
            Entry::Hit(id) => of!(hit, id),
            Entry::Tag(id) => (id.as_str(), None),
            Entry::Link(id) => (id.as_str(), None),
            Entry::Signal(id) => (id.as_str(), None),
            Entry::Emitted(id) => (id.as_str(), None),
        }
    }

    pub(crate) fn name(&self, entry: Entry) -> String {
        match (entry, self.texts(entry).0) {
            (Entry::Tag(_) | Entry::Link(_) | Entry::Signal(_) | Entry::Emitted(_), id) => {
                id.replace('_', " ")
            }
            (_, name) => name.to_owned(),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Writer<'a> {
    pub(crate) all: &'a Definitions,
    /// A formula that reads only what is known is given as a number.
    pub(crate) known: &'a dyn Fn(&Variable) -> Option<f64>,
    pub(crate) translate: &'a dyn Fn(Entry) -> Option<String>,
    /// What the other entity of the cause is called.
    pub(crate) other: &'static str,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(all: &'a Definitions) -> Self {
        Self {
            all,
            known: &|_| None,
            translate: &|_| None,
            other: "the target",
        }
    }

    fn name(&self, entry: Entry) -> String {
        (self.translate)(entry).unwrap_or_else(|| self.all.name(entry))
    }

    pub(crate) fn modifier(&self, modifier: &Modifier) -> String {
        modifier.op.describe(&self.modified(modifier))
    }

    /// "Damage for fire spell hits".
    pub(crate) fn modified(&self, modifier: &Modifier) -> String {
        let stat = self.name(Entry::Stat(modifier.stat));
        match modifier.tags.is_empty() {
            true => stat,
            false => format!("{stat} for {}hits", self.adjectives(modifier.tags)),
        }
    }

    /// "fire Damage".
    pub(crate) fn hit(&self, kind: HitId, tags: Tags) -> String {
        self.adjectives(tags) + &self.name(Entry::Hit(kind))
    }

    fn adjectives(&self, tags: Tags) -> String {
        tags.iter()
            .map(|&tag| self.name(Entry::Tag(tag)) + " ")
            .collect()
    }

    pub(crate) fn rule(mut self, rule: &Rule) -> String {
        self.other = match rule.when {
            When::Taking(_) | When::Took(_) => "the dealer",
            When::Receiving(_) | When::Received(_) => "its caster",
            _ => self.other,
        };
        let mut text = self.cause(rule.when);
        if let Some(condition) = &rule.condition {
            text += &format!(", if {}", self.words(condition));
        }
        text += ": ";
        if let Some(chance) = &rule.chance {
            text += &match self.value(chance) {
                Some(share) => {
                    format!("{}% chance to ", for_display(share.clamp(0.0, 1.0) * 100.0))
                }
                None => format!("a chance of {} to ", self.words(chance)),
            };
        }
        // A cooldown that is only a wait has no name that players know.
        let cooldown = rule.cooldown.and_then(|id| self.all.cooldown(id));
        let wait = cooldown.filter(|it| {
            it.actions.is_empty() && it.cost.0.is_empty() && it.default_charges() == 1
        });
        let wait = wait.map(|it| it.duration()).filter(|it| !it.is_zero());
        let used = rule
            .cooldown
            .filter(|_| wait.is_none())
            .map(|id| format!("use {}", self.cooldown(id)));
        let paid = rule
            .cost()
            .map(|(id, cost)| format!("pay {} {}", self.amount(cost), self.pool_at_link(id)));
        text += &self.steps(used.into_iter().chain(paid).collect(), &rule.actions);
        text.extend(wait.map(|wait| format!(" (every {} at most)", describe_time(wait))));
        if !rule.otherwise.is_empty() {
            text += &format!("; otherwise {}", self.steps(Vec::new(), &rule.otherwise));
        }
        text
    }

    fn cause(&self, when: When) -> String {
        let tag = |tag| self.name(Entry::Tag(tag));
        let hit = |name: Tag| match self.all.hit(name.as_str()) {
            Some(kind) => self.name(Entry::Hit(kind.id())),
            None => format!("any {} hit", tag(name)),
        };
        match when {
            When::Applied => "When applied".to_owned(),
            When::Ticked => "Each tick".to_owned(),
            When::Expired => "When it runs out".to_owned(),
            When::Ended => "When it ends".to_owned(),
            When::Signal(id) => format!("On {}", self.name(Entry::Signal(id))),
            When::Used(id) => format!("On using {}", self.cooldown(id)),
            When::Receiving(it) => format!("Before receiving any {} effect", tag(it)),
            When::Received(it) => format!("On receiving any {} effect", tag(it)),
            When::Lost(it) => format!("On losing any {} effect", tag(it)),
            When::Linked(link) => format!("On getting a new {}", self.name(Entry::Link(link))),
            When::Unlinked(link) => format!("On losing its {}", self.name(Entry::Link(link))),
            When::Dealing(name) => format!("When dealing {}", hit(name)),
            When::Taking(name) => format!("When taking {}", hit(name)),
            When::Dealt(name) => format!("After dealing {}", hit(name)),
            When::Took(name) => format!("After taking {}", hit(name)),
        }
    }

    fn steps(&self, mut steps: Vec<String>, actions: &[Action]) -> String {
        steps.extend(actions.iter().map(|action| self.action(action, None)));
        match &steps[..] {
            [] => "do nothing".to_owned(),
            [only] => only.clone(),
            [first @ .., last] => format!("{} and {last}", first.join(", ")),
        }
    }

    pub(crate) fn sentence(&self, action: &Action) -> String {
        let mut text = self.action(action, None);
        text[..1].make_ascii_uppercase();
        text
    }

    /// `whom` is who it is done to, if that is not the actor.
    fn action(&self, action: &Action, whom: Option<&str>) -> String {
        let (effect, link) = (
            |&id| self.name(Entry::Effect(id)),
            |&id| self.name(Entry::Link(id)),
        );
        let of_pool =
            |amount, &id| format!("{} {}", self.amount(amount), self.name(Entry::Pool(id)));
        let (text, preposition) = match action {
            Action::ToOther(inner) => return self.action(inner, Some(self.other)),
            Action::ToSource(inner) => return self.action(inner, Some("the source")),
            Action::To(id, inner) => return self.action(inner, Some(&format!("the {}", link(id)))),
            Action::ToEach(id, inner) => {
                return self.action(
                    inner,
                    Some(&format!("all that have it as their {}", link(id))),
                );
            }
            _ if let Some(PoolAddress {
                link: Some(end),
                pool,
            }) = action.pool().map(|id| self.all.address(id)) =>
            {
                let mut own = action.clone();
                if let Action::Gain(id, _) | Action::Drain(id, _) | Action::Set(id, _) = &mut own {
                    *id = pool;
                }
                let of = whom.map_or(String::new(), |whom| format!(" of {whom}"));
                return self.action(
                    &own,
                    Some(&format!("the {}{of}", self.name(Entry::Link(end)))),
                );
            }
            Action::Apply(id) => (format!("apply {}", effect(id)), "to"),
            Action::ApplyWith {
                effect: id,
                stacks,
                magnitude,
                duration,
            } => {
                let mut text = format!("apply {}", effect(id));
                if self.value(stacks) != Some(1.0) {
                    text += &format!(" x{}", self.amount(stacks));
                }
                if self.value(magnitude) != Some(1.0) {
                    text += &format!(" at magnitude {}", self.amount(magnitude));
                }
                text.extend(
                    duration
                        .as_ref()
                        .map(|time| format!(" for {}", self.time(time))),
                );
                (text, "to")
            }
            Action::Remove(id) => (format!("remove {}", effect(id)), "from"),
            Action::Dispel(tag) => (
                format!("remove all {} effects", self.name(Entry::Tag(*tag))),
                "from",
            ),
            Action::DispelOne(tag) => (
                format!("remove the newest {} effect", self.name(Entry::Tag(*tag))),
                "from",
            ),
            Action::Adjust(id, how) => (self.adjustment(&effect(id), how), "on"),
            Action::Gain(id, amount) => (
                format!(
                    "{} {}",
                    whom.map_or("gain", |_| "give"),
                    of_pool(amount, id)
                ),
                "to",
            ),
            Action::Drain(id, amount) => (
                format!(
                    "{} {}",
                    whom.map_or("lose", |_| "take"),
                    of_pool(amount, id)
                ),
                "from",
            ),
            Action::Set(id, amount) => (
                format!(
                    "set {} to {}",
                    self.name(Entry::Pool(*id)),
                    self.amount(amount)
                ),
                "for",
            ),
            Action::Hit { kind, amount, tags } => {
                let fills = self.all.hit(*kind).is_some_and(|own| own.fills.is_some());
                let verb = if fills {
                    whom.map_or("receive", |_| "give")
                } else {
                    whom.map_or("take", |_| "deal")
                };
                (
                    format!("{verb} {} {}", self.amount(amount), self.hit(*kind, *tags)),
                    "to",
                )
            }
            Action::SetHit(amount) => return format!("make it {}", self.amount(amount)),
            Action::TagHit(tag) => return format!("mark it as {}", self.name(Entry::Tag(*tag))),
            Action::Absorb => {
                return match (self.known)(&Variable::Cause(CauseValue::Magnitude)) {
                    Some(left) => format!("absorb it ({} left)", ShortNumber(left)),
                    None => "absorb it".to_owned(),
                };
            }
            Action::AbsorbUpTo(most) => return format!("absorb up to {}", self.amount(most)),
            Action::Refuse => return "refuse it".to_owned(),
            Action::Start(id) => (format!("put {} on cooldown", self.cooldown(*id)), "for"),
            Action::Reset(id) => (format!("reset {}", self.cooldown(*id)), "for"),
            Action::Shorten(id, by) => (
                format!("take {} off {}", describe_time(*by), self.cooldown(*id)),
                "for",
            ),
            Action::Emit(id) => (format!("cause {}", self.name(Entry::Emitted(*id))), "on"),
        };
        match whom {
            Some(whom) => format!("{text} {preposition} {whom}"),
            None => text,
        }
    }

    fn adjustment(&self, effect: &str, how: &Adjustment) -> String {
        let stacks = |count| {
            format!(
                "{} {}",
                self.amount(count),
                if self.value(count) == Some(1.0) {
                    "stack"
                } else {
                    "stacks"
                }
            )
        };
        match how {
            Adjustment::Lengthen(by) => format!("lengthen {effect} by {}", self.time(by)),
            Adjustment::Shorten(by) => format!("shorten {effect} by {}", self.time(by)),
            Adjustment::SetRemaining(TimeFormula::Fixed(Lifetime::Permanent)) => {
                format!("make {effect} permanent")
            }
            Adjustment::SetRemaining(left) => format!("make {effect} last {}", self.time(left)),
            Adjustment::Restart => format!("restart {effect}"),
            Adjustment::AddStacks(count) => format!("add {} of {effect}", stacks(count)),
            Adjustment::RemoveStacks(count) => format!("remove {} of {effect}", stacks(count)),
            Adjustment::SetStacks(count) => format!("set {effect} to {}", stacks(count)),
        }
    }

    fn time(&self, time: &TimeFormula) -> String {
        match time {
            TimeFormula::Fixed(Lifetime::Timed(time)) => describe_time(*time),
            TimeFormula::Fixed(Lifetime::Permanent) => "good".to_owned(),
            TimeFormula::Seconds(seconds) => format!("{} seconds", self.amount(seconds)),
        }
    }

    fn value(&self, formula: &Formula) -> Option<f64> {
        let is_known = formula.variables().all(|it| (self.known)(it).is_some());
        is_known.then(|| formula.evaluate(|it| (self.known)(it).unwrap_or_default()))
    }

    /// A number, or a formula in words.
    pub(crate) fn amount(&self, formula: &Formula) -> String {
        match self.value(formula) {
            Some(value) => ShortNumber(value.max(0.0)).to_string(),
            None => format!("({})", self.words(formula)),
        }
    }

    pub(crate) fn words(&self, formula: &Formula) -> String {
        let (stat, link) = (
            |id| self.name(Entry::Stat(id)),
            |id| self.name(Entry::Link(id)),
        );
        formula.in_words(&|variable| match *variable {
            Variable::Stat(it) => stat(it.id),
            Variable::Source(it) => format!("the source's {}", stat(it.id)),
            Variable::Other(it) => format!("{}'s {}", self.other, stat(it.id)),
            Variable::Linked(id, it) => format!("the {}'s {}", link(id), stat(it.id)),
            Variable::State(None, state) => self.state(state),
            Variable::State(Some(id), state) => {
                format!("{} on the {}", self.state(state), link(id))
            }
            Variable::OtherState(state) => format!("{} on {}", self.state(state), self.other),
            Variable::Cause(value) => self.of_cause(value),
            Variable::Roll | Variable::Argument(_) => "the amount".to_owned(),
        })
    }

    fn state(&self, state: State) -> String {
        match state {
            State::Pool(id) => self.name(Entry::Pool(id)),
            State::Stacks(id) => format!("the stack count of {}", self.name(Entry::Effect(id))),
            State::Tag(tag) => self.name(Entry::Tag(tag)),
        }
    }

    fn of_cause(&self, value: CauseValue) -> String {
        match value {
            CauseValue::Paid(pool) => return format!("the {} paid", self.name(Entry::Pool(pool))),
            CauseValue::HitTag(tag) => return format!("the hit is {}", self.name(Entry::Tag(tag))),
            CauseValue::OtherIsSelf => return format!("{} is itself", self.other),
            CauseValue::Stacks => "its stack count",
            CauseValue::Magnitude => "its magnitude",
            CauseValue::Remaining => "its time left",
            CauseValue::Absorbed => "what it absorbed",
            CauseValue::SignalAmount | CauseValue::HitAmount => "the amount",
            CauseValue::TickAmount => "the tick's amount",
            CauseValue::HitAbsorbed => "what was absorbed",
            CauseValue::HitMoved => "what landed",
            CauseValue::HitEmptied => "it was a final blow",
        }
        .to_owned()
    }

    fn pool_at_link(&self, id: PoolId) -> String {
        let PoolAddress { link, pool } = self.all.address(id);
        let name = self.name(Entry::Pool(pool));
        link.map(|link| describe_linked_pool(&name, &self.name(Entry::Link(link))))
            .unwrap_or(name)
    }

    fn cooldown(&self, id: CooldownId) -> String {
        match self.all.cooldown(id) {
            Some(_) => self.name(Entry::Cooldown(id)),
            None => format!("any {} ability", self.name(Entry::Tag(id.as_str().into()))),
        }
    }
}

pub(crate) fn describe_time(duration: Duration) -> String {
    match duration.as_secs() {
        ..60 => format!("{}s", for_display(duration.as_secs_f64())),
        whole => humantime::format_duration(Duration::from_secs(whole)).to_string(),
    }
}

pub(crate) fn describe_linked_pool(name: &str, link: &str) -> String {
    format!("{name} of the {link}")
}

impl Op {
    /// With the name of its stat: "+10 Strength".
    pub(crate) fn describe(self, stat: &str) -> String {
        match self {
            Self::Override(_) => format!("{stat} {self}"),
            _ => format!("{self} {stat}"),
        }
    }
}
