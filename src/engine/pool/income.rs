//! How fast a pool fills at today's rates.
//!
//! It is a mean, and no forecast: ticks count as a steady flow, and a rule by its `chance`. A converter that has run out
//! of an input goes as fast as that comes in.

use std::time::Duration;

use bevy::ecs::entity::{Entity, EntityIndexSet};
use bevy::platform::collections::HashMap;
use smallvec::SmallVec;

use super::set::Pools;
use crate::definition::{
    Action, Definitions, Direction, EffectId, LinkId, PoolAddress, PoolId, When, finite,
    round_significant,
};
use crate::engine::{
    Actors, Inputs,
    effect::Instance,
    rule::{Cause, Context, HitFacts, RuleOwner, RuleTurn},
};
use crate::time::Moment;

/// A pool's net rate, with where that comes from. [`Economy`](crate::pool::Economy) gives one.
///
/// Rates are for each second of the actors' clock, after any [`TimeScale`](crate::actor::TimeScale).
///
/// Its parts are:
///
/// - Its `regen`, also while that is delayed.
/// - The ticks of the actor's acting effects, of the actors that [link](crate::manual::pools#links) to it, and of
///   those that it links to. A tick that is a hit counts with its kind's `amount`, and before any rule.
/// - The `cost`, `Gain` and `Drain` of those effects' `Ticked` rules, if their `if` holds now. A `chance` and `random`
///   count by their mean. A rule with a `cooldown` is left out.
///
/// A converter or a transfer that has run out of an input counts as going as fast as that comes in. Otherwise the
/// rate does not look ahead: it is the same while the pool is full or empty, and a booster counts until it ends.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Income {
    /// The sum of the parts.
    pub per_second: f64,
    /// Regeneration first, then the actor's own effects, and then those of the others, oldest first.
    pub parts: Vec<IncomePart>,
}

/// What one source adds to a pool or takes from it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct IncomePart {
    /// Where it comes from.
    pub source: IncomeSource,
    /// It is negative for a drain or a cost.
    pub per_second: f64,
}

/// Where a part of an [`Income`] comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum IncomeSource {
    /// The pool's `regen`.
    Regen,
    /// An effect's ticks, with the costs, gains and drains of its `Ticked` rules.
    Ticks {
        /// The actor that has the effect.
        actor: Entity,
        /// The effect.
        effect: EffectId,
    },
}

pub(crate) trait Neighbours: Actors {
    /// The actors that link to this one, oldest first.
    fn followers(&self, end: Entity) -> Vec<Entity>;

    /// How fast an actor's time passes.
    fn speed(&self, actor: Entity) -> f64;
}

/// A pool of an actor.
type Place = (Entity, PoolId);

struct Flow {
    source: IncomeSource,
    per_second: f64,
    /// What each tick must be able to take.
    needs: Needs,
}

type Needs = SmallVec<[(Place, f64); 2]>;

pub(crate) struct Ledger<'a> {
    actors: &'a dyn Neighbours,
    definitions: &'a Definitions,
    /// For the pools that have run out, the share of the demand that comes in.
    supplies: HashMap<Place, f64>,
    depth: u8,
}

impl<'a> Ledger<'a> {
    /// A longer chain of empty pools counts as dry.
    const LONGEST_CHAIN: u8 = 32;

    pub(crate) fn new(actors: &'a dyn Neighbours, definitions: &'a Definitions) -> Self {
        Self {
            actors,
            definitions,
            supplies: HashMap::new(),
            depth: 0,
        }
    }

    pub(in crate::engine) fn pools_of(&self, actor: Entity) -> Option<&'a Pools> {
        self.actors.inputs_of(actor)?.pools
    }

    pub(crate) fn income(&mut self, place: Place) -> Income {
        let mut parts = Vec::<IncomePart>::new();
        for flow in self.flows(place) {
            let per_second = flow.per_second * self.share(&flow, None);
            match parts.last_mut().filter(|last| last.source == flow.source) {
                Some(last) => last.per_second += per_second,
                None => parts.push(IncomePart {
                    source: flow.source,
                    per_second,
                }),
            }
        }
        let sum_of = |sign: f64| {
            round_significant(finite(
                parts
                    .iter()
                    .map(|part| (sign * part.per_second).max(0.0))
                    .sum(),
            ))
        };
        let per_second = round_significant(sum_of(1.0) - sum_of(-1.0));
        parts.retain(|part| part.per_second != 0.0);
        parts
            .iter_mut()
            .for_each(|part| part.per_second = round_significant(part.per_second));
        Income { per_second, parts }
    }

    /// `by_regen` is the exact time, for a pool that has nothing else.
    pub(crate) fn time_to_gain(
        &mut self,
        place: Place,
        amount: f64,
        by_regen: Option<Duration>,
    ) -> Option<Duration> {
        let (pool, income) = (
            self.pools_of(place.0)?.get(place.1).ok()?,
            self.income(place),
        );
        if self.actors.speed(place.0) == 1.0
            && income
                .parts
                .iter()
                .all(|part| part.source == IncomeSource::Regen)
        {
            return by_regen;
        }
        let fits = pool
            .max()
            .is_none_or(|max| round_significant(pool.value() + amount) <= round_significant(max));
        Duration::try_from_secs_f64(amount / income.per_second)
            .ok()
            .filter(|_| fits)
    }

    /// The share of its ticks for which a flow has what it needs.
    fn share(&mut self, flow: &Flow, but_for: Option<Place>) -> f64 {
        flow.needs
            .iter()
            .filter(|&&(place, _)| Some(place) != but_for)
            .map(|&(place, each)| self.supply(place, each))
            .fold(1.0, f64::min)
    }

    fn supply(&mut self, place: Place, each: f64) -> f64 {
        match self
            .pools_of(place.0)
            .and_then(|pools| pools.get(place.1).ok())
        {
            Some(pool) if pool.value() >= each => return 1.0,
            Some(_) if self.depth < Self::LONGEST_CHAIN => {}
            _ => return 0.0,
        }
        // A circle of empty pools brings nothing.
        if let Err(known) = self.supplies.try_insert(place, 0.0) {
            return *known.entry.get();
        }
        let (mut supply, mut demand) = (0.0, 0.0);
        self.depth += 1;
        for flow in self.flows(place) {
            match flow.per_second {
                rate @ 0.0.. => supply += rate * self.share(&flow, None),
                rate => demand -= rate * self.share(&flow, Some(place)),
            }
        }
        self.depth -= 1;
        let share = if supply > 0.0 {
            f64::min(supply / demand, 1.0)
        } else {
            0.0
        };
        self.supplies.insert(place, share);
        share
    }

    fn flows(&self, place @ (owner, pool): Place) -> Vec<Flow> {
        let Some((inputs, status)) = self
            .actors
            .inputs_of(owner)
            .and_then(|inputs| Some((inputs, inputs.pools?.get(pool).ok()?)))
        else {
            return Vec::new();
        };
        let mut flows = vec![Flow {
            source: IncomeSource::Regen,
            per_second: status.regen_per_second() * self.actors.speed(owner),
            needs: Needs::new(),
        }];
        let ends = inputs
            .links
            .into_iter()
            .flat_map(|links| links.iter())
            .map(|(_, end)| end);
        for actor in EntityIndexSet::from_iter(
            [owner]
                .into_iter()
                .chain(ends)
                .chain(self.actors.followers(owner)),
        ) {
            if let Some((inputs, effects)) = self
                .actors
                .inputs_of(actor)
                .and_then(|inputs| Some((inputs, inputs.effects?)))
            {
                for (_, instance) in effects.alive() {
                    let ticks = Ticks {
                        ledger: self,
                        inputs,
                        instance,
                        now: effects.now(),
                        place,
                    };
                    ticks.add_flows(&mut flows);
                }
            }
        }
        flows
    }
}

/// What the ticks of one instance do to one pool.
struct Ticks<'a> {
    ledger: &'a Ledger<'a>,
    inputs: Inputs<'a>,
    instance: &'a Instance,
    now: Moment,
    place: Place,
}

impl Ticks<'_> {
    fn add_flows(&self, flows: &mut Vec<Flow>) -> Option<()> {
        let (definition, worth) = (
            self.instance.acting()?,
            self.instance.tick_worth()?.max(0.0),
        );
        let source = IncomeSource::Ticks {
            actor: self.inputs.id,
            effect: definition.id(),
        };
        let frequency =
            self.instance.ticks_per_nanosecond() * 1e9 * self.ledger.actors.speed(self.inputs.id);
        let mut add = |each: f64, needs: &Needs| {
            flows.extend((each != 0.0).then(|| Flow {
                source,
                per_second: finite(each * frequency),
                needs: needs.clone(),
            }));
        };
        let ends = [definition.derived.drains, definition.derived.fills]
            .map(|end| end.map(|end| self.find(end)));
        if !ends.contains(&Some(None)) {
            let [drains, fills] = ends.map(Option::flatten);
            let needs =
                Needs::from_iter(drains.filter(|_| fills.is_some()).map(|from| (from, worth)));
            add(-worth * self.counts(drains), &needs);
            add(worth * self.counts(fills), &needs);
        }
        add(self.by_hits(worth).unwrap_or(0.0), &Needs::new());
        let rules = definition
            .rules
            .iter()
            .enumerate()
            .filter(|(_, rule)| rule.when == When::Ticked && rule.cooldown.is_none());
        for (index, rule) in rules {
            let turn = RuleTurn {
                owner: RuleOwner::of(self.instance, self.now)?,
                index,
            };
            let cause = Cause {
                amount: worth,
                ..Cause::about(self.instance.target())
            };
            let context = Context::new(Some(&turn), &cause);
            let read = |formula| self.inputs.within(&context).value(formula);
            let costs = rule.cost.0.iter().map(|(id, cost)| {
                Some((
                    self.find(self.ledger.definitions.address(*id))?,
                    read(cost).max(0.0),
                ))
            });
            let Some(needs) = costs.collect::<Option<Needs>>().filter(|_| {
                rule.condition
                    .iter()
                    .all(|condition| read(condition) != 0.0)
            }) else {
                continue;
            };
            let chance = rule
                .chance
                .as_ref()
                .map_or(1.0, |chance| read(chance).clamp(0.0, 1.0));
            needs
                .iter()
                .for_each(|&(from, each)| add(-chance * each * self.counts(Some(from)), &needs));
            let paid = cause
                .paid
                .and(needs.iter().map(|&((_, pool), each)| (pool, each)));
            let cause = Cause {
                paid,
                ..cause.clone()
            };
            let context = Context::new(Some(&turn), &cause);
            let read = |formula| self.inputs.within(&context).value(formula);
            for action in &rule.actions {
                match action.innermost() {
                    Action::Gain(id, amount) if self.reaches(action, *id) => {
                        add(chance * read(amount).max(0.0), &needs)
                    }
                    Action::Drain(id, amount) if self.reaches(action, *id) => {
                        add(-chance * read(amount).max(0.0), &needs)
                    }
                    _ => {}
                }
            }
        }
        Some(())
    }

    /// After the kind's `amount`, and before any rule.
    fn by_hits(&self, worth: f64) -> Option<f64> {
        let derived = &self.instance.definition()?.derived;
        let kind = self.ledger.definitions.hit(derived.hit?)?;
        let (_, direction) = kind
            .pool()
            .filter(|&(pool, _)| (self.inputs.id, pool) == self.place)?;
        let cause = Cause {
            amount: worth,
            hit: HitFacts {
                tags: derived.tags,
                ..HitFacts::default()
            },
            ..Cause::about(self.instance.source)
        };
        let amount = kind.amount.as_ref().map_or(worth, |amount| {
            self.inputs
                .within(&Context::new(None, &cause))
                .value(amount)
                .max(0.0)
        });
        Some(if direction == Direction::Up {
            amount
        } else {
            -amount
        })
    }

    fn counts(&self, place: Option<Place>) -> f64 {
        (place == Some(self.place)).into()
    }

    fn end(&self, actor: Entity, link: LinkId) -> Option<Entity> {
        self.ledger.actors.inputs_of(actor)?.links?.end(link)
    }

    fn find(&self, address: PoolAddress) -> Option<Place> {
        self.find_on(self.inputs.id, address)
    }

    fn find_on(&self, actor: Entity, PoolAddress { link, pool }: PoolAddress) -> Option<Place> {
        Some((
            link.map_or(Some(actor), |link| self.end(actor, link))?,
            pool,
        ))
    }

    /// Whether an action on this pool is done to the one in question.
    fn reaches(&self, action: &Action, pool: PoolId) -> bool {
        let (own, owner) = (self.inputs.id, self.place.0);
        let target = match *action {
            Action::To(link, _) => self.end(own, link),
            Action::ToEach(link, _) => Some(owner).filter(|_| self.end(owner, link) == Some(own)),
            Action::ToSource(_) => self.instance.source,
            Action::ToOther(_) => self.instance.target(),
            _ => Some(own),
        };
        target.and_then(|target| self.find_on(target, self.ledger.definitions.address(pool)))
            == Some(self.place)
    }
}
