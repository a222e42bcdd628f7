//! One frame of all pools. Each actor has one timer, for the next level or end that regeneration
//! reaches. An actor whose timer runs out is walked.

use bevy::prelude::*;

use super::{Pools, bind_pools};
use crate::{
    actor::{SpawnOrder, is_replica},
    step::{ActorTime, FastPass, Frame},
    time::charge_table,
};

#[derive(FromWorld)]
pub(crate) struct PoolPass {
    timers: QueryState<(Entity, &'static mut Pools)>,
    due_rows: Vec<usize>,
    due: Vec<Entity>,
}

impl FastPass for PoolPass {
    /// It charges the frame too, so that it passes over the actors only once.
    fn find_walks(&mut self, world: &mut World, frame: &mut Frame) {
        let mut timers = self.timers.query_mut(&mut *world);
        if timers.is_empty() {
            return;
        }
        // All are charged alike, which is fastest, so the exceptions are corrected beforehand.
        for (actor, time) in frame.exceptions() {
            if let Ok((_, mut pools)) = timers.get_mut(actor) {
                let timer = &mut pools.bypass_change_detection().timer;
                timer.charge_own_time(frame.length(), time.span().unwrap_or_default());
            }
        }
        for (actors, mut all) in timers.contiguous_iter_mut().into_iter().flatten() {
            let all = all.bypass_change_detection();
            charge_table(
                all,
                |pools| &mut pools.timer,
                frame.length(),
                &mut self.due_rows,
            );
            for &row in &self.due_rows {
                if let Some(span) = frame.time_of(actors[row]).span() {
                    all[row].timer.refund(span);
                    self.due.push(actors[row]);
                }
            }
        }
        for actor in self.due.drain(..) {
            if !world.get(actor).is_some_and(Pools::is_bound) {
                bind_pools(world, actor);
            }
            let span = frame.time_of(actor).span().unwrap_or_default();
            let is_replica = is_replica(world, actor);
            // No time passes for them until the definitions have loaded.
            let Some(mut pools) = world.get_mut::<Pools>(actor).filter(|it| it.is_bound()) else {
                continue;
            };
            pools.bypass_change_detection().timer.charge(span);
            // A client only counts, and leaves the levels to the server.
            if !is_replica {
                frame.request_walk(actor, SpawnOrder::walk_order(world.get(actor)));
            }
        }
    }

    /// Gives the frame back to the actors that are walked.
    fn play(&mut self, world: &mut World, frame: &Frame) {
        let mut timers = self.timers.query_mut(world);
        if timers.is_empty() {
            return;
        }
        for (actor, time) in frame.exceptions() {
            if let ActorTime::Walks(span) = time
                && let Ok((_, mut pools)) = timers.get_mut(actor)
                && pools.is_bound()
            {
                pools.bypass_change_detection().timer.refund(span);
            }
        }
    }
}
