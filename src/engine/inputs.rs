//! What a formula reads.

use std::cell::RefCell;

use bevy::ecs::entity::Entity;
use smallvec::SmallVec;

use super::{by_id::Slot, members::Member, walk::Walk};
use crate::definition::{CauseValue, Formula, Key, LinkId, StatLink, State, Tags, Variable};
use crate::engine::{
    effect::{Instance, Instances, Status, known},
    link::Links,
    pool::Pools,
    rule::{Context, RandomStream},
    stat::{CapturedStats, Stats, TaggedStats, linked_value, stat_value},
};
use crate::time::{Rate, Span};

/// Through how many links the modifiers that need a hit's tags count.
const MOST_HOPS: u8 = 4;

#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub(crate) id: Entity,
    /// Without them, the stats are the definitions' own.
    pub(crate) stats: Option<&'a Stats>,
    pub(crate) effects: Option<&'a Instances>,
    pub(crate) pools: Option<&'a Pools>,
    pub(crate) links: Option<&'a Links>,
    pub(crate) actors: Option<&'a dyn Actors>,
    /// The stats of the source.
    pub(crate) captured: &'a CapturedStats,
    pub(crate) other: Option<Entity>,
    /// Those of the hit for which stats are read.
    pub(crate) tags: Tags,
    pub(crate) context: Option<&'a Context<'a>>,
    /// Without them, a roll gives its mean.
    pub(crate) dice: Option<&'a RefCell<RandomStream>>,
    /// An instance that is starting, and does not count yet.
    pub(crate) starting: Option<Slot>,
}

/// The actors that a formula can reach.
pub(crate) trait Actors {
    /// `None` unless it is ready.
    fn inputs_of(&self, actor: Entity) -> Option<Inputs<'_>>;
}

impl<'a> Inputs<'a> {
    /// Enough for a live formula.
    #[inline]
    pub(crate) fn of_stats(stats: Option<&'a Stats>) -> Self {
        Self {
            id: Entity::PLACEHOLDER,
            stats,
            effects: None,
            pools: None,
            links: None,
            actors: None,
            captured: CapturedStats::NONE,
            other: None,
            tags: Tags::NONE,
            context: None,
            dice: None,
            starting: None,
        }
    }

    #[inline]
    pub(crate) fn with_source(self, captured: &'a CapturedStats) -> Self {
        Self { captured, ..self }
    }

    #[inline]
    pub(crate) fn about(self, other: Option<Entity>) -> Self {
        Self { other, ..self }
    }

    #[inline]
    pub(super) fn within(self, context: &'a Context<'a>) -> Self {
        Self {
            captured: context.captured(),
            other: context.cause.other,
            tags: context.tags,
            context: Some(context),
            ..self
        }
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
        match variable {
            Variable::Stat(stat) => self.stat(stat, self.tags),
            Variable::Source(stat) => self.captured.value(stat),
            Variable::Linked(link, stat) if self.tags.is_empty() => {
                linked_value(self.stats, *link, stat)
            }
            _ => self.read_further(variable),
        }
    }

    fn read_further(&self, variable: &Variable) -> f64 {
        let other = || self.actor(self.other?);
        match *variable {
            Variable::Linked(link, ref stat) => {
                let tagged = self
                    .seen_with(self.tags)
                    .and_then(|all| all.linked(link, stat));
                tagged.unwrap_or(0.0)
            }
            Variable::State(None, state) => self.state(state, None),
            Variable::State(Some(link), state) => {
                self.end(link).map_or(0.0, |end| end.state(state, None))
            }
            Variable::Other(ref stat) => {
                other().map_or(stat.default_value, |other| other.stat(stat, self.tags))
            }
            Variable::OtherState(state) => {
                other().map_or(0.0, |other| other.state(state, Some(self.id)))
            }
            Variable::Cause(CauseValue::OtherIsSelf) => (self.other == Some(self.id)).into(),
            Variable::Cause(value) => self.context.map_or(0.0, |context| context.value(value)),
            Variable::Roll => self.dice.map_or(0.5, |dice| dice.borrow_mut().roll()),
            Variable::Stat(_) | Variable::Source(_) | Variable::Argument(_) => 0.0,
        }
    }

    #[inline]
    fn stat(&self, stat: &StatLink, tags: Tags) -> f64 {
        match tags.is_empty() || !self.stats.is_some_and(Stats::may_differ_for_hits) {
            true => stat_value(self.stats, stat),
            false => self
                .seen_with(tags)
                .map_or(stat.default_value, |all| all.value_of(stat)),
        }
    }

    /// The stats as a hit with these tags sees them, with those that they read through links.
    #[inline]
    pub(super) fn seen_with(&self, tags: Tags) -> Option<TaggedStats<'a>> {
        self.tagged(tags, if tags.is_empty() { 0 } else { MOST_HOPS })
    }

    fn tagged(&self, tags: Tags, hops: u8) -> Option<TaggedStats<'a>> {
        let (stats, mut copies) = (self.stats?, SmallVec::new());
        for (link, _) in self
            .links
            .into_iter()
            .flat_map(Links::iter)
            .filter(|_| hops > 0)
        {
            let read = stats.read_through(link);
            if let Some(theirs) = (!read.is_empty())
                .then(|| self.end(link)?.tagged(tags, hops - 1))
                .flatten()
            {
                copies.extend(
                    read.iter()
                        .filter_map(|&(stat, copy)| Some((copy, theirs.changed(stat)?))),
                );
            }
        }
        stats.tagged(tags, copies)
    }

    #[inline]
    pub(super) fn end(&self, link: LinkId) -> Option<Inputs<'a>> {
        self.actor(self.links?.end(link)?)
    }

    #[inline]
    fn actor(&self, id: Entity) -> Option<Inputs<'a>> {
        if id == self.id {
            Some(*self)
        } else {
            self.actors?.inputs_of(id)
        }
    }

    /// Of a `per_source` effect, a `reader` counts only its own instance.
    #[inline]
    fn state(&self, state: State, reader: Option<Entity>) -> f64 {
        let counts = |instance: &&Instance| {
            reader.is_none()
                || instance.source == reader
                || instance.definition().is_none_or(|own| !own.per_source)
        };
        match state {
            State::Pool(id) => self.pools.map_or(0.0, |pools| pools.value(id)),
            State::Stacks(id) => self
                .seen(Key::Id(id))
                .filter(counts)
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
    /// Makes the pools that these formulas read exact, and borrows the actors at their links, and the other one.
    #[inline]
    pub(super) fn prepare_to_read<'f>(
        &mut self,
        formulas: impl IntoIterator<Item = &'f Formula>,
        other: Option<Entity>,
    ) {
        if other.is_some() || self.engine.sums.is_summing() || self.definitions.has_links() {
            for variable in formulas.into_iter().flat_map(Formula::variables) {
                match *variable {
                    Variable::State(link, state) => self.prepare_state(link, state),
                    Variable::OtherState(state) => self.prepare_state_of(known(other), state),
                    Variable::Other(_) => _ = known(other).map(|other| self.join(other)),
                    _ => {}
                }
            }
        }
    }

    /// Borrows the actors whose stats those of this one and the other read, for a hit with tags.
    #[inline]
    pub(super) fn prepare_for_tags(&mut self, other: Option<Entity>) {
        if self.definitions.has_links() {
            for member in [
                Some(self.member),
                other.and_then(|other| self.member_of(other)),
            ]
            .into_iter()
            .flatten()
            {
                self.join_read_ends(member, MOST_HOPS);
            }
        }
    }

    fn join_read_ends(&mut self, member: Member, hops: u8) {
        let actor = self.actor_at(member);
        let is_read = |link| {
            hops > 0
                && actor
                    .stats
                    .as_ref()
                    .is_some_and(|own| !own.read_through(link).is_empty())
        };
        for end in SmallVec::<[_; 4]>::from_iter(
            actor
                .links
                .iter()
                .filter_map(|(link, end)| is_read(link).then_some(end)),
        ) {
            if let Some(end) = self.join(end) {
                self.join_read_ends(end, hops - 1);
            }
        }
    }

    pub(super) fn prepare_state(&mut self, link: Option<LinkId>, state: State) {
        self.prepare_state_of(
            link.map_or(Some(self.actor.id), |link| self.actor.links.get(link)),
            state,
        );
    }

    fn prepare_state_of(&mut self, actor: Option<Entity>, state: State) {
        if let Some(member) = actor.and_then(|actor| self.join(actor)) {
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
        self.inputs_at(self.member)
    }

    #[inline]
    fn inputs_at(&self, member: Member) -> Inputs<'_> {
        let actor = if member == self.member {
            &self.actor
        } else {
            self.actor_at(member)
        };
        Inputs {
            id: actor.id,
            effects: Some(&actor.effects),
            pools: actor.pools.as_ref(),
            links: Some(&actor.links),
            actors: Some(self),
            ..Inputs::of_stats(actor.stats.as_ref())
        }
    }
}

impl Actors for Walk<'_> {
    fn inputs_of(&self, actor: Entity) -> Option<Inputs<'_>> {
        let member = self.member_of(actor).filter(|&member| {
            (self.is_available(member) || self.is_predicted()) && !self.step_at(member).is_gone
        })?;
        Some(self.inputs_at(member))
    }
}
