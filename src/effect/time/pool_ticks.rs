//! Ticks that fill and drain pools.
//!
//! An instance counts its own ticks late, when it is next edited. But a pool must get each at its own
//! instant. So a walk keeps a copy of the cycle of each such instance, and stops at their ticks, except
//! where the pool says that they may be summed. The copies are made again when an instance changes.

use std::mem;

use bevy::prelude::*;

use crate::{
    actor::{EventTime, Phase},
    definition::{
        Direction, EffectFilter, EffectId, PoolAmount, TickDefinition, round_significant,
    },
    effect::{Effect, EffectContext, EffectTicked},
    pool::{Movement, PoolCause, Pools, TickFlow, edit_pools},
    step::{RunawayCause, count_work},
    time::{Cycle, Span},
};

/// It exists only in the walk of an actor that has had such ticks.
#[derive(Default)]
pub(crate) struct PoolTicks {
    /// Oldest first.
    tickers: Vec<Ticker>,
    pub(super) next_breakpoint: Option<Span>,
}

struct Ticker {
    flow: TickFlow,
    id: EffectId,
    instance: Entity,
    serial: u64,
    source: Option<Entity>,
    /// As it is at the current instant.
    cycle: Cycle,
    period: Span,
    /// The ticks that the pool has yet to get.
    due: u64,
}

impl PoolTicks {
    pub(super) fn advance(&mut self, span: Span) {
        self.next_breakpoint = None;
        for ticker in &mut self.tickers {
            ticker.due = ticker.cycle.run(span, ticker.period);
        }
    }
}

impl EffectContext<'_> {
    /// Finds the next tick that the walk must stop at.
    #[inline]
    pub(super) fn plan_pool_ticks(&mut self) {
        if mem::take(&mut self.walk.tickers_changed) {
            self.copy_tickers();
        }
        if let Some(ticks) = self
            .walk
            .pool_ticks
            .as_mut()
            .filter(|_| !self.step.work.is_stopped)
            && let Some(pools) = self.world.get::<Pools>(self.step.actor)
        {
            let summable = pools.summable_times(ticks.tickers.iter().map(|it| &it.flow));
            let waits = (ticks.tickers.iter())
                .filter_map(|it| Some(summable.of(&it.flow)?.max(it.cycle.until_due()?)));
            let soonest = waits.min().filter(|&wait| wait <= self.step.before_end);
            ticks.next_breakpoint = soonest.map(|wait| self.step.before_end - wait);
        }
    }

    fn copy_tickers(&mut self) {
        let of_instance = |(instance, effect): (Entity, &Effect)| {
            let state = &effect.state;
            let tick = state
                .acting()
                .filter(|it| self.step.mode.emits_ticks(it.offline))?
                .tick
                .as_ref()?;
            let (period, cycle) = (
                tick.span()?,
                state
                    .times_after(effect.pending_time() - self.step.before_end)
                    .2?,
            );
            let worth = Some(PoolAmount::new(state.tick_worth()?)).filter(|it| !it.is_zero())?;
            let ticks_per_nanosecond = cycle.rate.factor() / period.nanos() as f64;
            let (id, serial, source) = (state.id(), state.serial, state.known_source());
            Some(tick.pools().map(move |(pool, direction)| {
                let flow = TickFlow {
                    pool,
                    direction,
                    worth,
                    ticks_per_nanosecond,
                };
                Ticker {
                    flow,
                    id,
                    instance,
                    serial,
                    source,
                    cycle,
                    period,
                    due: 0,
                }
            }))
        };
        let tickers = Vec::from_iter(
            self.effects(EffectFilter::MOVES_POOLS)
                .filter_map(of_instance)
                .flatten(),
        );
        self.walk.pool_ticks = (!tickers.is_empty()).then(|| {
            Box::new(PoolTicks {
                tickers,
                next_breakpoint: None,
            })
        });
    }

    /// Gives the pools the whole ticks that have come since the last breakpoint.
    #[inline]
    pub(super) fn move_pools(&mut self) {
        let Some(ticks) = &mut self.walk.pool_ticks else {
            return;
        };
        for ticker in ticks.tickers.iter_mut().filter(|it| it.due > 0) {
            let Ticker {
                flow,
                id,
                instance,
                source,
                ..
            } = *ticker;
            let movement = Movement {
                pool: flow.pool,
                direction: flow.direction,
                amount: flow.worth.times(mem::take(&mut ticker.due)),
                source,
                cause: PoolCause::Tick { id, instance },
                at: self
                    .step
                    .event_time(Phase::Ticks)
                    .with_serial(ticker.serial),
            };
            edit_pools(self.world, self.step.actor, |mut pools| {
                _ = pools.apply(movement)
            });
            count_work(self.world, self.step, RunawayCause::Ticks(id));
        }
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
