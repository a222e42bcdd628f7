//! What a formula reads.

use bevy::ecs::entity::Entity;

use super::{by_id::Slot, walk::Walk};
use crate::definition::{CauseValue, Formula, Key, LinkId, State, Variable};
use crate::engine::{
    effect::{Instance, Instances, Status},
    pool::Pools,
    rule::RuleTurn,
    stat::{CapturedStats, Stats, linked_value, stat_value},
};
use crate::time::{Rate, Span};

#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    /// Without them, the stats are the definitions' own.
    pub(crate) stats: Option<&'a Stats>,
    pub(crate) effects: Option<&'a Instances>,
    pub(crate) pools: Option<&'a Pools>,
    pub(crate) links: Option<&'a dyn LinkEnds>,
    /// The stats of the source.
    pub(crate) captured: &'a CapturedStats,
    pub(crate) turn: Option<&'a RuleTurn>,
    /// An instance that is starting, and does not count yet.
    pub(crate) starting: Option<Slot>,
}

/// The actors at an actor's links.
pub(crate) trait LinkEnds {
    /// `None` unless the link points to an actor that is ready.
    fn end(&self, link: LinkId) -> Option<LinkEnd<'_>>;
}

pub(crate) struct LinkEnd<'a> {
    /// `None` if the link points to the actor itself.
    pub(crate) other: Option<Entity>,
    pub(crate) effects: Option<&'a Instances>,
    pub(crate) pools: Option<&'a Pools>,
}

impl<'a> Inputs<'a> {
    /// Enough for a live formula.
    #[inline]
    pub(crate) fn of_stats(stats: Option<&'a Stats>) -> Self {
        Self {
            stats,
            effects: None,
            pools: None,
            links: None,
            captured: CapturedStats::NONE,
            turn: None,
            starting: None,
        }
    }

    #[inline]
    pub(crate) fn with_source(self, captured: &'a CapturedStats) -> Self {
        Self { captured, ..self }
    }

    #[inline]
    pub(super) fn value(&self, formula: &Formula) -> f64 {
        formula.evaluate(|variable| self.read(variable))
    }

    /// A factor on time. With no formula it is 1.
    #[inline]
    pub(super) fn rate(&self, formula: Option<&Formula>) -> Rate {
        formula.map_or(Rate::ONE, |formula| Rate::new(self.value(formula)))
    }

    /// A duration as it would start now.
    #[inline]
    pub(super) fn scaled(&self, span: Span, scale: Option<&Formula>) -> Span {
        scale.map_or(span, |scale| span.scaled(self.value(scale)))
    }

    #[inline]
    pub(super) fn read(&self, variable: &Variable) -> f64 {
        match (variable, self.turn) {
            (Variable::Stat(stat), _) => stat_value(self.stats, stat),
            (Variable::Source(stat), _) => self.captured.value(stat),
            (Variable::Linked(link, stat), _) => linked_value(self.stats, *link, stat),
            (&Variable::State(None, state), _) => self.state(state),
            (&Variable::State(Some(link), state), _) => {
                self.end(link)
                    .map_or(0.0, |LinkEnd { effects, pools, .. }| {
                        Inputs {
                            effects,
                            pools,
                            ..Inputs::of_stats(None)
                        }
                        .state(state)
                    })
            }
            (Variable::Cause(CauseValue::Stacks), Some(turn)) => turn.owner.stacks.into(),
            (Variable::Cause(CauseValue::Magnitude), Some(turn)) => turn.owner.magnitude,
            (Variable::Cause(CauseValue::SignalAmount), Some(turn)) => turn.payload.amount,
            (Variable::Cause(_) | Variable::Argument(_), _) => 0.0,
        }
    }

    #[inline]
    pub(super) fn end(&self, link: LinkId) -> Option<LinkEnd<'a>> {
        self.links?.end(link)
    }

    #[inline]
    fn state(&self, state: State) -> f64 {
        match state {
            State::Pool(id) => self.pools.map_or(0.0, |pools| pools.value(id)),
            State::Stacks(id) => self
                .seen(Key::Id(id))
                .map(|instance| f64::from(instance.stacks))
                .sum(),
            State::Tag(tag) => self
                .seen(Key::Tag(tag))
                .any(|instance| instance.status == Status::Acting)
                .into(),
        }
    }

    /// Frozen instances are not seen.
    fn seen(&self, key: Key) -> impl Iterator<Item = &Instance> {
        let found = self.effects.into_iter().flat_map(move |all| all.find(key));
        found.filter_map(|(slot, instance)| {
            (Some(slot) != self.starting && instance.status != Status::Frozen).then_some(instance)
        })
    }
}

impl Walk<'_> {
    /// Makes the pools that these formulas read exact, and borrows the actors at their links.
    #[inline]
    pub(super) fn prepare_to_read<'f>(&mut self, formulas: impl IntoIterator<Item = &'f Formula>) {
        if self.engine.sums.is_summing() || self.definitions.has_links() {
            for variable in formulas.into_iter().flat_map(Formula::variables) {
                if let &Variable::State(link, state) = variable {
                    self.prepare_state(link, state);
                }
            }
        }
    }

    pub(super) fn prepare_state(&mut self, link: Option<LinkId>, state: State) {
        let member = match link.map(|link| self.actor.links.get(link)) {
            None => Some(self.member),
            Some(end) => end.and_then(|end| self.join(end)),
        };
        if let Some(member) = member {
            self.on(member, |walk| {
                if let State::Pool(id) = state {
                    walk.catch_up_pool_named(id);
                }
            });
        }
    }

    /// For a formula that is read once, [`prepare_to_read`](Self::prepare_to_read) must come first.
    #[inline]
    pub(super) fn inputs(&self) -> Inputs<'_> {
        Inputs {
            effects: Some(&self.actor.effects),
            links: Some(self),
            pools: self.actor.pools.as_ref(),
            ..Inputs::of_stats(self.actor.stats.as_ref())
        }
    }
}
