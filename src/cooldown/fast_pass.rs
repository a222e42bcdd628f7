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
    Option<&'static SpawnOrder>,
);

#[derive(FromWorld)]
pub(crate) struct CooldownPass {
    actors: QueryState<Actor>,
    ready: Vec<(Option<SpawnOrder>, CooldownReady)>,
    missing: Vec<CooldownId>,
}

impl FastPass for CooldownPass {
    fn play(&mut self, world: &mut World, frame: &Frame) {
        let definitions = world.resource::<Definitions>().clone();
        // `for_each` is measurably faster than `for` here.
        (self.actors.iter_mut(world)).for_each(
            |(actor, mut cooldowns, stats, is_replica, order)| {
                // It is due between frames only if it was assigned or loaded in place, which runs no hook.
                if cooldowns.timer.is_due() && !(is_replica && cooldowns.is_bound()) {
                    if definitions.is_loaded() {
                        self.missing.extend(cooldowns.bind(&definitions, stats));
                    } else if !is_replica {
                        // Only a client counts meanwhile, since the server's time goes on.
                        return;
                    }
                }
                let ActorTime::Plays(span) = frame.time_of(actor) else {
                    return;
                };
                let quiet = cooldowns.bypass_change_detection();
                quiet.timer.charge(span);
                // A client waits at zero for the server.
                if quiet.timer.is_due()
                    && !is_replica
                    && regain(quiet, actor, stats, |ready| {
                        self.ready.push((order.copied(), ready))
                    })
                {
                    cooldowns.set_changed();
                }
            },
        );
        if !self.ready.is_empty() {
            (self.ready).sort_unstable_by_key(|(order, ready)| (*order, ready.id));
            announce(
                world,
                EventTime::NOW,
                self.ready.drain(..).map(|(_, ready)| ready),
            );
        }
        for id in self.missing.drain(..) {
            report_missing(world, MissingDefinition::Cooldown(id));
        }
    }
}

/// Returns whether any charge came back.
#[inline(never)]
fn regain(
    cooldowns: &mut Cooldowns,
    actor: Entity,
    stats: Option<&Stats>,
    mut ready: impl FnMut(CooldownReady),
) -> bool {
    let mut due = DueCharges::new();
    cooldowns.run_down(Span::ZERO, TimeMode::Played, &mut due);
    for &(id, overrun) in &due {
        let count = cooldowns.regain_one(id) + cooldowns.restart(id, overrun, stats);
        (cooldowns.ready(actor, id, count).into_iter()).for_each(&mut ready);
    }
    cooldowns.reschedule();
    !due.is_empty()
}
