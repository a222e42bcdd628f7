//! One frame of all cooldowns. Each actor has one timer, for its soonest charge.

use bevy::prelude::*;

use super::{CooldownReady, Cooldowns, component::DueCharges, hold::Holds, inputs::Inputs};
use crate::{
    actor::{
        EventTime, MissingDefinition, Replica, SpawnOrder, announce_all, is_replica, report_missing,
    },
    definition::{CooldownDefinition, CooldownId, Definitions},
    stat::Stats,
    step::{ActorTime, FastPass, Frame},
    time::{Span, TimeMode, charge_table},
};

type Actor = (
    &'static mut Cooldowns,
    Option<&'static Stats>,
    Has<Replica>,
    Option<&'static SpawnOrder>,
);

#[derive(FromWorld)]
pub(crate) struct CooldownPass {
    timers: QueryState<(Entity, &'static mut Cooldowns)>,
    actors: QueryState<Actor>,
    holding: QueryState<(Entity, &'static SpawnOrder), (With<Holds>, Without<Replica>)>,
    due_rows: Vec<usize>,
    /// The actors whose timers would run out in this frame. It has not been charged to them.
    due: Vec<Entity>,
    ready: Vec<(Option<SpawnOrder>, CooldownReady)>,
    missing: Vec<CooldownId>,
}

impl FastPass for CooldownPass {
    fn find_walks(&mut self, world: &mut World, frame: &mut Frame) {
        for (actor, order) in self.holding.iter(world) {
            frame.request_walk(actor, SpawnOrder::walk_order(Some(order)));
        }
        // A scale that reads more than stats must be read at its own instant.
        if !world.resource::<Definitions>().cooldown_scales_read_state() {
            return;
        }
        for (actor, cooldowns) in self.timers.iter(world) {
            if let ActorTime::Plays(span) = frame.time_of(actor)
                && cooldowns.timer.is_due_within(span)
                && let Some(wait) =
                    cooldowns.until_scale_is_read(CooldownDefinition::scale_reads_state)
                && wait <= span
                && !is_replica(world, actor)
            {
                frame.request_walk(actor, SpawnOrder::walk_order(world.get(actor)));
            }
        }
    }

    fn play(&mut self, world: &mut World, frame: &Frame) {
        let mut timers = self.timers.query_mut(&mut *world);
        // All are charged alike, which is fastest, so the exceptions are corrected beforehand.
        for (actor, time) in frame.exceptions() {
            if let Ok((_, mut cooldowns)) = timers.get_mut(actor) {
                let timer = &mut cooldowns.bypass_change_detection().timer;
                timer.charge_own_time(frame.length(), time.played());
            }
        }
        for (actors, mut all) in timers.contiguous_iter_mut().into_iter().flatten() {
            let all = all.bypass_change_detection();
            charge_table(all, |it| &mut it.timer, frame.length(), &mut self.due_rows);
            for &row in &self.due_rows {
                all[row].timer.refund(frame.time_of(actors[row]).played());
                self.due.push(actors[row]);
            }
        }
        if !self.due.is_empty() {
            self.play_due(world, frame);
        }
    }
}

impl CooldownPass {
    #[inline(never)]
    fn play_due(&mut self, world: &mut World, frame: &Frame) {
        let definitions = world.resource::<Definitions>().share();
        let mut actors = self.actors.query_mut(&mut *world);
        for actor in self.due.drain(..) {
            let Ok((mut cooldowns, stats, is_replica, order)) = actors.get_mut(actor) else {
                continue;
            };
            // An actor whose scale reads more than stats has been left to the walk.
            let inputs = Inputs::of_stats(stats);
            // It is due between frames only if it was assigned or loaded in place, which runs no hook.
            if cooldowns.timer.is_due() && !(is_replica && cooldowns.is_bound()) {
                if definitions.is_loaded() {
                    self.missing
                        .extend(cooldowns.bind(&definitions, inputs.stats));
                } else if !is_replica {
                    // Only a client counts meanwhile, since the server's time goes on.
                    continue;
                }
            }
            let ActorTime::Plays(span) = frame.time_of(actor) else {
                continue;
            };
            cooldowns.bypass_change_detection().timer.charge(span);
            // A client waits at zero for the server.
            if cooldowns.timer.is_due() && !is_replica {
                regain(cooldowns, actor, inputs, |ready| {
                    self.ready.push((order.copied(), ready));
                });
            }
        }
        (self.ready).sort_unstable_by_key(|(order, ready)| (*order, ready.id));
        let ready = self.ready.drain(..).map(|(_, ready)| ready);
        announce_all(world, EventTime::NOW, ready);
        for id in self.missing.drain(..) {
            report_missing(world, MissingDefinition::Cooldown(id));
        }
    }
}

fn regain(
    mut cooldowns: Mut<Cooldowns>,
    actor: Entity,
    inputs: Inputs,
    mut ready: impl FnMut(CooldownReady),
) {
    let (quiet, mut due) = (cooldowns.bypass_change_detection(), DueCharges::new());
    quiet.run_down(Span::ZERO, TimeMode::Played, &mut due);
    for &(id, overrun) in &due {
        let count = quiet.regain_one(id) + quiet.restart(id, overrun, inputs);
        (quiet.ready(actor, id, count, inputs.stats).into_iter()).for_each(&mut ready);
    }
    quiet.reschedule();
    if !due.is_empty() {
        cooldowns.set_changed();
    }
}
