//! Rules and actions as English text for players.

use std::time::Duration;

use crate::definition::{
    Action, Adjust, CauseValue, CooldownId, Definitions, EffectId, Formula, Lifetime, LinkId, Op,
    PoolAddress, PoolId, Rule, ShortNumber, StatId, State, Variable, When, for_display,
};

impl Definitions {
    /// A rule as text for players, with the `name` of each entry: "On hit: 20% chance to apply Burn to
    /// the target (every 3s at most)". [`Effect::describe_rules`](crate::effect::Effect::describe_rules) fills in
    /// an instance's numbers.
    pub fn describe_rule(&self, rule: &Rule) -> String {
        self.describe_rule_with(rule, &|_| None)
    }

    /// An action as text for players: "Apply Burn to the target".
    pub fn describe_action(&self, action: &Action) -> String {
        let mut text = Writer {
            all: self,
            known: &|_| None,
        }
        .action(action, None);
        text[..1].make_ascii_uppercase();
        text
    }

    /// The name of a pool, which may be that of the actor at a link.
    fn describe_pool(&self, id: PoolId) -> String {
        let PoolAddress { link, pool } = self.address(id);
        let name = self.pool(pool).map_or(pool.as_str(), |own| own.name());
        link.map_or(name.to_owned(), |link| describe_linked_pool(name, link))
    }

    /// A number, or a formula in words.
    #[cfg(feature = "ui")]
    pub(crate) fn describe_amount(&self, formula: &Formula) -> String {
        Writer {
            all: self,
            known: &|_| None,
        }
        .amount(formula)
    }

    /// A formula that reads only what is `known` is given as a number.
    pub(crate) fn describe_rule_with(
        &self,
        rule: &Rule,
        known: &dyn Fn(&Variable) -> Option<f64>,
    ) -> String {
        Writer { all: self, known }.rule(rule)
    }
}

struct Writer<'a> {
    all: &'a Definitions,
    known: &'a dyn Fn(&Variable) -> Option<f64>,
}

impl Writer<'_> {
    fn rule(&self, rule: &Rule) -> String {
        let mut text = match rule.when {
            When::Applied => "When applied".to_owned(),
            When::Ticked => "Each tick".to_owned(),
            When::Expired => "When it runs out".to_owned(),
            When::Ended => "When it ends".to_owned(),
            When::Signal(id) => format!("On {}", spaced(id)),
            When::Used(id) => format!("On using {}", self.cooldown(id)),
            When::Received(tag) => format!("On receiving any {} effect", spaced(tag)),
            When::Lost(tag) => format!("On losing any {} effect", spaced(tag)),
            When::Linked(link) => format!("On getting a new {}", spaced(link)),
            When::Unlinked(link) => format!("On losing its {}", spaced(link)),
        };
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
        let used = rule.cooldown.filter(|_| wait.is_none());
        let mut steps = Vec::from_iter(used.map(|id| format!("use {}", self.cooldown(id))));
        steps.extend(
            rule.cost().map(|(id, cost)| {
                format!("pay {} {}", self.amount(cost), self.all.describe_pool(id))
            }),
        );
        steps.extend(rule.actions.iter().map(|action| self.action(action, None)));
        text += &match &steps[..] {
            [] => "do nothing".to_owned(),
            [only] => only.clone(),
            [first @ .., last] => format!("{} and {last}", first.join(", ")),
        };
        text.extend(wait.map(|wait| format!(" (every {} at most)", describe_time(wait))));
        text
    }

    /// `whom` is who it is done to, if that is not the actor.
    fn action(&self, action: &Action, whom: Option<&str>) -> String {
        let (text, preposition) = match action {
            Action::ToOther(inner) => return self.action(inner, Some("the target")),
            Action::ToSource(inner) => return self.action(inner, Some("the source")),
            Action::To(link, inner) => {
                return self.action(inner, Some(&format!("the {}", spaced(link))));
            }
            Action::ToEach(link, inner) => {
                return self.action(
                    inner,
                    Some(&format!("all that have it as their {}", spaced(link))),
                );
            }
            Action::Gain(id, _) | Action::Drain(id, _)
                if let PoolAddress {
                    link: Some(link),
                    pool,
                } = self.all.address(*id) =>
            {
                let mut own = action.clone();
                if let Action::Gain(id, _) | Action::Drain(id, _) = &mut own {
                    *id = pool;
                }
                let of = whom.map_or(String::new(), |whom| format!(" of {whom}"));
                return self.action(&own, Some(&format!("the {}{of}", spaced(link))));
            }
            Action::Apply(id) => (format!("apply {}", self.effect(*id)), "to"),
            Action::ApplyWith {
                effect,
                stacks,
                magnitude,
            } => {
                let mut text = format!("apply {}", self.effect(*effect));
                if self.value(stacks) != Some(1.0) {
                    text += &format!(" x{}", self.amount(stacks));
                }
                if self.value(magnitude) != Some(1.0) {
                    text += &format!(" at magnitude {}", self.amount(magnitude));
                }
                (text, "to")
            }
            Action::Remove(id) => (format!("remove {}", self.effect(*id)), "from"),
            Action::Dispel(tag) => (format!("remove all {} effects", spaced(tag)), "from"),
            Action::Adjust(id, adjust) => (adjustment(self.effect(*id), *adjust), "on"),
            Action::Gain(id, amount) => {
                let verb = whom.map_or("gain", |_| "give");
                (
                    format!("{verb} {} {}", self.amount(amount), self.pool(*id)),
                    "to",
                )
            }
            Action::Drain(id, amount) => {
                let verb = whom.map_or("lose", |_| "take");
                (
                    format!("{verb} {} {}", self.amount(amount), self.pool(*id)),
                    "from",
                )
            }
            Action::Start(id) => (format!("put {} on cooldown", self.cooldown(*id)), "for"),
            Action::Reset(id) => (format!("reset {}", self.cooldown(*id)), "for"),
            Action::Shorten(id, by) => (
                format!("take {} off {}", describe_time(*by), self.cooldown(*id)),
                "for",
            ),
            Action::Emit(id) => (format!("cause {}", spaced(id)), "on"),
        };
        match whom {
            Some(whom) => format!("{text} {preposition} {whom}"),
            None => text,
        }
    }

    fn value(&self, formula: &Formula) -> Option<f64> {
        let is_known = formula.variables().all(|it| (self.known)(it).is_some());
        is_known.then(|| formula.evaluate(|it| (self.known)(it).unwrap_or_default()))
    }

    fn amount(&self, formula: &Formula) -> String {
        match self.value(formula) {
            Some(value) => ShortNumber(value.max(0.0)).to_string(),
            None => format!("({})", self.words(formula)),
        }
    }

    fn words(&self, formula: &Formula) -> String {
        formula.in_words(&|variable| match *variable {
            Variable::Stat(stat) => self.stat(stat.id).to_owned(),
            Variable::Source(stat) => format!("the source's {}", self.stat(stat.id)),
            Variable::Linked(link, stat) => {
                format!("the {}'s {}", spaced(link), self.stat(stat.id))
            }
            Variable::State(link, state) => {
                let own = match state {
                    State::Pool(id) => self.pool(id).to_owned(),
                    State::Stacks(id) => format!("the stack count of {}", self.effect(id)),
                    State::Tag(tag) => spaced(tag),
                };
                link.map_or(own.clone(), |link| format!("{own} on the {}", spaced(link)))
            }
            Variable::Cause(CauseValue::Stacks) => "its stack count".to_owned(),
            Variable::Cause(CauseValue::Magnitude) => "its magnitude".to_owned(),
            Variable::Cause(CauseValue::SignalAmount) | Variable::Argument(_) => {
                "the amount".to_owned()
            }
        })
    }

    fn stat(&self, id: StatId) -> &str {
        self.all.stat(id).map_or(id.as_str(), |it| it.name())
    }

    fn effect(&self, id: EffectId) -> &str {
        self.all.effect(id).map_or(id.as_str(), |it| it.name())
    }

    fn pool(&self, id: PoolId) -> &str {
        self.all.pool(id).map_or(id.as_str(), |it| it.name())
    }

    fn cooldown(&self, id: CooldownId) -> String {
        let name = self.all.cooldown(id).map(|it| it.name().to_owned());
        name.unwrap_or_else(|| format!("any {} ability", spaced(id)))
    }
}

fn adjustment(effect: &str, adjust: Adjust) -> String {
    let stacks = |count| format!("{count} {}", if count == 1 { "stack" } else { "stacks" });
    match adjust {
        Adjust::Lengthen(by) => format!("lengthen {effect} by {}", describe_time(by)),
        Adjust::Shorten(by) => format!("shorten {effect} by {}", describe_time(by)),
        Adjust::SetRemaining(Lifetime::Timed(left)) => {
            format!("make {effect} last {}", describe_time(left))
        }
        Adjust::SetRemaining(Lifetime::Permanent) => format!("make {effect} permanent"),
        Adjust::AddStacks(count) => format!("add {} of {effect}", stacks(count)),
        Adjust::RemoveStacks(count) => format!("remove {} of {effect}", stacks(count)),
        Adjust::SetStacks(count) => format!("set {effect} to {}", stacks(count)),
    }
}

pub(crate) fn describe_time(duration: Duration) -> String {
    match duration.as_secs() {
        ..60 => format!("{}s", for_display(duration.as_secs_f64())),
        whole => humantime::format_duration(Duration::from_secs(whole)).to_string(),
    }
}

pub(crate) fn describe_linked_pool(name: &str, link: LinkId) -> String {
    format!("{name} of the {}", spaced(link))
}

/// Signals and tags have no `name`.
fn spaced(id: impl AsRef<str>) -> String {
    id.as_ref().replace('_', " ")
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
