//! Ticks that move pools or fire rules.
//!
//! An instance counts its own ticks late, when it is next edited. But a pool or a rule must get each at
//! its own instant. So a walk keeps a copy of the cycle of each such instance, and stops at their ticks,
//! except where a pool says that they may be summed. The copies are made again when an instance changes.

use std::mem;

use bevy::prelude::*;
use smallvec::SmallVec;

use crate::{
    actor::{EventTime, Phase},
    definition::{
        Direction, EffectFilter, EffectId, PoolAmount, TickDefinition, round_significant,
    },
    effect::{Effect, EffectContext, EffectTicked},
    pool::{Movement, PoolCause, Pools, TickFlow, edit_pools},
    step::{WorkCause, count_work},
    time::{Cycle, Span},
};

#[derive(Default)]
pub(crate) struct WalkedTicks {
    /// Oldest first.
    tickers: Vec<Ticker>,
    pub(super) next_breakpoint: Option<Span>,
    /// Whether the ticks that are `due` have yet to be resolved.
    pub(super) has_advanced: bool,
}

struct Ticker {
    flows: SmallVec<[TickFlow; 2]>,
    has_rules: bool,
    id: EffectId,
    instance: Entity,
    serial: u64,
    source: Option<Entity>,
    /// As it is at the current instant.
    cycle: Cycle,
    period: Span,
    /// The ticks since the last breakpoint.
    due: u64,
}

impl WalkedTicks {
    pub(super) fn clear(&mut self) {
        self.tickers.clear();
        (self.next_breakpoint, self.has_advanced) = (None, false);
    }

    pub(super) fn advance(&mut self, span: Span) {
        (self.next_breakpoint, self.has_advanced) = (None, !self.tickers.is_empty());
        for ticker in &mut self.tickers {
            ticker.due = ticker.cycle.run(span, ticker.period);
        }
    }
}

impl EffectContext<'_> {
    /// Finds the next tick that the walk must stop at.
    #[inline]
    pub(super) fn plan_walked_ticks(&mut self) {
        if mem::take(&mut self.walk.tickers_changed) {
            self.copy_tickers();
        }
        let ticks = &mut self.walk.walked_ticks;
        let will_tick = |it: &Ticker| {
            it.cycle
                .until_due()
                .is_some_and(|wait| wait <= self.step.before_end)
        };
        if self.step.work.is_stopped || !ticks.tickers.iter().any(will_tick) {
            return;
        }
        let flows = ticks.tickers.iter().flat_map(|it| &it.flows);
        let summable = self
            .world
            .get::<Pools>(self.step.actor)
            .map(|pools| pools.summable_times(flows));
        let waits = ticks.tickers.iter().filter_map(|ticker| {
            let of_pools = ticker
                .flows
                .iter()
                .filter_map(|flow| summable.as_ref()?.of(flow));
            let each_counts = ticker.has_rules || self.step.walks_all_ticks;
            let summed_for = of_pools.chain(each_counts.then_some(Span::ZERO)).min()?;
            Some(summed_for.max(ticker.cycle.until_due()?))
        });
        let soonest = waits.min().filter(|&wait| wait <= self.step.before_end);
        ticks.next_breakpoint = soonest.map(|wait| self.step.before_end - wait);
    }

    fn copy_tickers(&mut self) {
        self.walk.walked_ticks.clear();
        let mut tickers = mem::take(&mut self.walk.walked_ticks.tickers);
        let of_instance = |(instance, effect): (Entity, &Effect)| {
            let state = &effect.state;
            let definition = state
                .acting()
                .filter(|it| self.step.mode.emits_ticks(it.offline))?;
            let (tick, period) = (definition.tick.as_ref()?, definition.period()?);
            let (.., cycle) = state.times_after(effect.pending_time() - self.step.before_end);
            let (cycle, worth) = (cycle?, PoolAmount::new(state.tick_worth()?));
            let ticks_per_nanosecond = cycle.rate.factor() / period.nanos() as f64;
            let flow = |(pool, direction)| TickFlow {
                pool,
                direction,
                worth,
                ticks_per_nanosecond,
            };
            Some(Ticker {
                flows: tick
                    .pools()
                    .filter(|_| !worth.is_zero())
                    .map(flow)
                    .collect(),
                has_rules: definition.derived.has_tick_rules,
                id: state.id(),
                instance,
                serial: state.serial,
                source: state.known_source(),
                cycle,
                period,
                due: 0,
            })
        };
        tickers.extend(
            self.effects(EffectFilter::WALKS_TICKS)
                .filter_map(of_instance),
        );
        self.walk.walked_ticks.tickers = tickers;
    }

    /// Gives the pools and the rules the whole ticks that have come since the last breakpoint.
    pub(super) fn resolve_ticks(&mut self) {
        self.walk.walked_ticks.has_advanced = false;
        let tickers = mem::take(&mut self.walk.walked_ticks.tickers);
        for ticker in tickers.iter().filter(|it| it.due > 0) {
            let Ticker {
                id,
                instance,
                source,
                serial,
                due,
                ..
            } = *ticker;
            for flow in &ticker.flows {
                let movement = Movement {
                    pool: flow.pool,
                    direction: flow.direction,
                    amount: flow.worth.times(due),
                    source,
                    cause: PoolCause::Tick { id, instance },
                    at: self.step.event_time(Phase::Ticks).with_serial(serial),
                };
                edit_pools(self.world, self.step.actor, |mut pools| {
                    _ = pools.apply(movement)
                });
                count_work(self.world, self.step, WorkCause::Ticks(id));
            }
            if ticker.has_rules {
                self.queue_ticked(instance, due);
            }
        }
        self.walk.walked_ticks.tickers = tickers;
    }

    /// Gives the pools a tick that is not on the period: one on applying, or a partial one.
    pub(crate) fn move_pools_once(&mut self, at: EventTime, ticked: &EffectTicked) {
        let &EffectTicked {
            id,
            instance,
            source,
            ..
        } = ticked;
        let tick = self
            .state(instance)
            .and_then(|it| it.definition()?.tick.as_ref());
        let cause = PoolCause::Tick { id, instance };
        for (pool, direction) in tick.map(TickDefinition::pools).into_iter().flatten() {
            edit_pools(self.world, self.step.actor, |mut pools| {
                // A tick's worth is rounded. One that was computed from all that the pool holds takes it.
                let all = pools.value(pool);
                let is_all =
                    direction == Direction::Down && round_significant(all) == ticked.amount;
                let amount = pools.amount_in(pool, if is_all { all } else { ticked.amount });
                pools.apply(Movement {
                    pool,
                    direction,
                    amount,
                    source,
                    cause,
                    at,
                });
            });
            self.step.affects_other_kinds = true;
        }
    }
}
