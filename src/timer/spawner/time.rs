//! How time passes for spawners. They read a rate and change no stat, so they need no breakpoints
//! of their own.

use bevy::prelude::*;

use super::spawns::announce_spawns;
use crate::{
    actor::{MissingDefinition, Replica, SpawnOrder, report_missing},
    definition::{CheckedDefinitions, Definitions, StatId},
    stat::Stats,
    step::{ActorTime, FastPass, Frame, Step, Timed, TimedKind, TimerState},
    time::{Span, TimeMode},
    timer::{PeriodicSpawner, SpawnDue, SpawnerPaused},
};

#[derive(Default)]
pub(crate) struct SpawnerWalk {
    /// Present if the actor has a spawner.
    definitions: Option<CheckedDefinitions>,
    due: u64,
}

impl TimedKind for SpawnerWalk {
    type FastPass = SpawnerPass;

    fn begin(&mut self, world: &mut World, step: &mut Step) {
        let spawner = world.get::<PeriodicSpawner>(step.actor);
        let spawner = spawner.filter(|_| world.get::<SpawnerPaused>(step.actor).is_none());
        self.definitions = spawner.map(|_| world.resource::<Definitions>().share());
    }

    fn advance(&mut self, world: &mut World, step: &mut Step, span: Span) {
        if let Some(definitions) = &self.definitions
            && let Ok(mut actor) = world.get_entity_mut(step.actor)
            && let Ok((mut spawner, stats)) =
                actor.get_components_mut::<(&mut PeriodicSpawner, Option<&Stats>)>()
        {
            let quiet = spawner.bypass_change_detection();
            let due = quiet.pass(span, step.mode, stats, definitions);
            self.due = self.due.saturating_add(due);
            if step.mode.is_jump() {
                spawner.set_changed();
            }
        }
    }

    fn end(&mut self, world: &mut World, step: &mut Step) {
        if self.due > 0
            && let Some(mut spawner) = world.get_mut::<PeriodicSpawner>(step.actor)
        {
            let due = (spawner.bypass_change_detection()).take(step.actor, self.due);
            step.paid_out = true;
            announce_spawns(world, due);
        }
    }

    fn report(world: &World, actor: Entity, timers: &mut Vec<TimerState>) {
        let spawner = world.get::<PeriodicSpawner>(actor);
        timers.extend(
            spawner
                .filter(|it| !it.is_finished())
                .map(|spawner| TimerState {
                    repeats: world.get::<SpawnerPaused>(actor).is_none(),
                    ..TimerState::new(Timed::Spawner, Some(spawner.remaining()), spawner.offline)
                }),
        );
    }
}

type Spawner = (Entity, &'static mut PeriodicSpawner, Option<&'static Stats>);

#[derive(FromWorld)]
pub(crate) struct SpawnerPass {
    spawners: QueryState<Spawner, (Without<Replica>, Without<SpawnerPaused>)>,
    due: Vec<SpawnDue>,
    missing_rates: Vec<StatId>,
}

impl FastPass for SpawnerPass {
    fn play(&mut self, world: &mut World, frame: &Frame) {
        let definitions = world.resource::<Definitions>().share();
        for (entity, mut spawner, stats) in self.spawners.iter_mut(world) {
            (self.missing_rates).extend(spawner.missing_rate(&definitions));
            if let ActorTime::Plays(span) = frame.time_of(entity) {
                let spawner = spawner.bypass_change_detection();
                let due = spawner.pass(span, TimeMode::Played, stats, &definitions);
                self.due
                    .extend((due > 0).then(|| spawner.take(entity, due)));
            }
        }
        (self.due).sort_unstable_by_key(|due| world.get::<SpawnOrder>(due.entity).copied());
        for due in self.due.drain(..) {
            announce_spawns(world, due);
        }
        for stat in self.missing_rates.drain(..) {
            report_missing(world, MissingDefinition::Stat(stat));
        }
    }
}
