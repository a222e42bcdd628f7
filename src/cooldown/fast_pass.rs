//! One frame of all cooldowns. Each actor has one timer, for its soonest charge.

use bevy::prelude::*;

use super::{CooldownReady, Cooldowns, component::DueCharges};
use crate::{
    actor::{EventTime, MissingDefinition, Replica, SpawnOrder, announce, report_missing},
    definition::{CooldownId, Definitions},
    stat::Stats,
    step::{ActorTime, FastPass, Frame},
    time::{Span, TimeMode},
};

type Actor = (
    Entity,
    &'static mut Cooldowns,
    Option<&'static Stats>,
    Has<Replica>,
);

#[derive(FromWorld)]
pub(crate) struct CooldownPass {
    actors: QueryState<Actor>,
    ready: Vec<CooldownReady>,
    missing: Vec<CooldownId>,
}

impl FastPass for CooldownPass {
    fn play(&mut self, world: &mut World, frame: &Frame) {
        let definitions = world.resource::<Definitions>().clone();
        for (actor, mut cooldowns, stats, is_replica) in self.actors.iter_mut(world) {
            // An assignment, or a load that overwrites a component in place, runs no hook.
            if !cooldowns.is_bound() {
                if !definitions.is_loaded() {
                    continue;
                }
                self.missing.extend(cooldowns.bind(&definitions, stats));
            }
            let ActorTime::Plays(span) = frame.time_of(actor) else {
                continue;
            };
            let quiet = cooldowns.bypass_change_detection();
            quiet.timer.charge(span);
            // A client waits at zero for the server.
            if quiet.timer.is_due() && !is_replica && regain(quiet, actor, stats, &mut self.ready) {
                cooldowns.set_changed();
            }
        }
        if !self.ready.is_empty() {
            let order = |it: &CooldownReady| (world.get::<SpawnOrder>(it.entity).copied(), it.id);
            self.ready.sort_unstable_by_key(order);
            announce(world, EventTime::NOW, self.ready.drain(..));
        }
        for id in self.missing.drain(..) {
            report_missing(world, MissingDefinition::Cooldown(id));
        }
    }
}

/// Returns whether any charge came back.
fn regain(
    cooldowns: &mut Cooldowns,
    actor: Entity,
    stats: Option<&Stats>,
    ready: &mut Vec<CooldownReady>,
) -> bool {
    let mut due = DueCharges::new();
    cooldowns.run_down(Span::ZERO, TimeMode::Played, &mut due);
    for &(id, overrun) in &due {
        let count = cooldowns.regain_one(id) + cooldowns.restart(id, overrun, stats);
        ready.extend(cooldowns.ready(actor, id, count));
    }
    cooldowns.reschedule();
    !due.is_empty()
}
