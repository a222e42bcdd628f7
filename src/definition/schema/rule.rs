//! A rule, and its causes.

use std::fmt;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{fields::schema, set::Pairs};
use crate::definition::{
    Action, CooldownId, EffectId, Formula, HasFormulas, LinkId, Part, PoolId, Scope, SignalId, Tag,
    Variable,
};

schema! {
    /// When this happens to an effect or its actor, do that.
    ///
    /// A rule checks its `if`, then that its `cooldown` could be used and its `cost` paid, and then rolls
    /// its `chance`. If all pass, it uses the cooldown, pays, and does its actions in order. If not, it does
    /// those of its `else`.
    Rule {
        /// What must be true for it to fire: the RON field `if`.
        maybe_ref condition as "if": Formula => with_condition,
        /// The cooldown that must be usable, and that it uses.
        maybe cooldown: CooldownId => with_cooldown,
        /// How likely it is to fire, from 0 to 1.
        maybe_ref chance: Formula => with_chance,
        /// What it does: the RON field `do`.
        list actions as "do": Action => with_action,
        /// What it does if a check fails: the RON field `else`.
        list otherwise as "else": Action => with_otherwise,
        /// Its place among the rules of one cause: low first.
        value order: i32 => with_order,
        ..
        when: When = When::Applied,
        #[serde(default)]
        cost: Pairs<PoolId, Formula>,
        /// Whether it could move a pool or reach another actor, which only a chain that runs may do.
        #[serde(skip)]
        needs_play: bool,
    }
}

/// What a [`Rule`] waits for. All but the first four need its instance to be acting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[non_exhaustive]
pub enum When {
    /// Each application of its effect that takes hold, new or again.
    Applied,
    /// Each tick of its effect that is not dropped.
    Ticked,
    /// The time of its effect runs out.
    Expired,
    /// Its effect ends, unless a snapshot replaces it or its actor is despawned.
    Ended,
    /// The game sends the actor this [`Signal`](crate::rule::Signal).
    Signal(SignalId),
    /// The actor uses this cooldown, or one with this tag. Sharing it does not count.
    Used(CooldownId),
    /// Another instance with this tag is applied to the actor. The other entity is its source.
    Received(Tag),
    /// Another instance with this tag ends.
    Lost(Tag),
    /// The actor's link is pointed at an actor, which is the other entity. A load does not count.
    Linked(LinkId),
    /// The actor's link is cleared or pointed elsewhere. The other entity is its old end, if that is there.
    Unlinked(LinkId),
    /// An effect with this tag is about to be applied to the actor. The other entity is its source.
    Receiving(Tag),
    /// The actor deals a hit of this kind or with this tag, before the kind's `amount` is read. The other entity is
    /// the victim.
    Dealing(Tag),
    /// Such a hit is about to land on the actor. The other entity is the dealer.
    Taking(Tag),
    /// Such a hit of the actor's has landed.
    Dealt(Tag),
    /// Such a hit has landed on the actor.
    Took(Tag),
}

/// Where rules run in place, on something that is on its way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stage {
    Receiving,
    Dealing,
    Taking,
}

/// Names a rule, or the `do` of a cooldown. It prints as `rule 2 of "chill"`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect, Serialize, Deserialize,
)]
#[reflect(opaque, Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub enum RuleId {
    /// A rule of an effect.
    #[non_exhaustive]
    Effect {
        /// The effect.
        id: EffectId,
        /// Its place in [`EffectDefinition::rules`](crate::definition::EffectDefinition::rules), from 0.
        index: usize,
    },
    /// The `do` of this cooldown.
    Cooldown(CooldownId),
}

impl Rule {
    /// A rule that always fires, and does nothing.
    pub fn new(when: When) -> Self {
        Self {
            when,
            ..Self::blank()
        }
    }

    /// Makes it take an amount from a pool, and fire only if that is there.
    #[must_use]
    pub fn with_cost(mut self, pool: impl Into<PoolId>, cost: impl Into<Formula>) -> Self {
        self.cost.0.push((pool.into(), cost.into()));
        self
    }

    /// What it takes from each pool, without the cost of its cooldown.
    pub fn cost(&self) -> impl Iterator<Item = (PoolId, &Formula)> {
        self.cost.0.iter().map(|(id, cost)| (*id, cost))
    }

    /// Those of its `do` and of its `else`.
    pub(crate) fn all_actions(&self) -> impl Iterator<Item = &Action> {
        self.actions.iter().chain(&self.otherwise)
    }

    /// Whether it reads the other entity of its cause, or acts on that.
    pub(crate) fn needs_other(&self) -> bool {
        self.all_actions()
            .any(|action| matches!(action, Action::ToOther(_)))
            || self
                .formulas()
                .flat_map(|(.., formula)| formula.variables())
                .any(Variable::is_of_other)
    }

    /// What it waits for.
    pub fn when(&self) -> When {
        self.when
    }
}

impl When {
    /// Whether it happens to the rule's own instance, whose source then stands behind the actions.
    pub(crate) fn is_own(self) -> bool {
        matches!(
            self,
            Self::Applied | Self::Ticked | Self::Expired | Self::Ended
        )
    }

    /// If it runs in place, with what it names.
    #[inline]
    pub(crate) fn stage(self) -> Option<(Stage, Tag)> {
        match self {
            Self::Receiving(tag) => Some((Stage::Receiving, tag)),
            Self::Dealing(name) => Some((Stage::Dealing, name)),
            Self::Taking(name) => Some((Stage::Taking, name)),
            _ => None,
        }
    }

    /// The kind or tag of the hits that it answers.
    #[inline]
    pub(crate) fn hit(self) -> Option<Tag> {
        match self {
            Self::Dealing(name) | Self::Taking(name) | Self::Dealt(name) | Self::Took(name) => {
                Some(name)
            }
            _ => None,
        }
    }
}

impl HasFormulas for Rule {
    fn formulas(&self) -> impl Iterator<Item = (&'static str, Scope, &Formula)> {
        let checks = (self.condition.iter().map(|it| ("on: if", it)))
            .chain(self.cost().map(|(_, cost)| ("on: cost", cost)))
            .chain(self.chance.iter().map(|it| ("on: chance", it)));
        let actions = [("on: do", &self.actions), ("on: else", &self.otherwise)]
            .into_iter()
            .flat_map(|(field, actions)| {
                actions
                    .iter()
                    .flat_map(Action::formulas)
                    .map(move |it| (field, it))
            });
        let scope = |part| Scope::Rule(self.when, part);
        checks
            .map(move |(field, it)| (field, scope(Part::Check), it))
            .chain(actions.map(move |(field, it)| (field, scope(Part::Action), it)))
    }

    fn formulas_mut(&mut self) -> impl Iterator<Item = &mut Formula> {
        let actions = self
            .actions
            .iter_mut()
            .chain(&mut self.otherwise)
            .flat_map(Action::formulas_mut);
        self.condition
            .iter_mut()
            .chain(self.cost.0.iter_mut().map(|(_, cost)| cost))
            .chain(&mut self.chance)
            .chain(actions)
    }
}

impl fmt::Display for RuleId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Effect { id, index } => write!(f, "rule {} of \"{id}\"", index + 1),
            Self::Cooldown(id) => write!(f, "the `do` of \"{id}\""),
        }
    }
}
