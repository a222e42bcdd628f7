//! One frame of played time. Most things only have a number counted down; an actor with a
//! knock-on is handed to the walk.

use bevy::{
    ecs::{
        entity_disabling::Disabled,
        system::{SystemParam, SystemState},
    },
    prelude::*,
};

use super::{
    AlreadyAged,
    buffers::FrameBuffers,
    settle::{ChangedStats, settle_stats},
    steps::{Step, Steps},
};
use crate::{
    actor::{Held, Replica, log_error_once, work_in_time_order},
    cooldown::Cooldowns,
    definition::Definitions,
    effect::{Due, Effect, EffectOf, Effects, Markers},
    stat::Stats,
    time::{Span, TimeMode, TimeScale},
    timer::{Countdown, DelayedActionOf, DelayedActions, PeriodicSpawner},
};

type Everywhere<'w, 's, D, F = ()> = Query<'w, 's, D, (F, Allow<Disabled>)>;

type OwnTime = (
    Entity,
    Option<&'static mut TimeScale>,
    Has<Held>,
    Has<Disabled>,
);
type HasOwnTime = Or<(With<TimeScale>, (IsStill, IsTimed))>;
type IsStill = Or<(With<Held>, With<Disabled>)>;
type IsTimed = Or<(
    With<Effects>,
    With<Cooldowns>,
    With<Countdown>,
    With<PeriodicSpawner>,
    With<DelayedActions>,
)>;
/// `Has<Disabled>` lets disabled entities in, where `Allow` would rule out contiguous iteration.
type Instance = (
    Entity,
    &'static mut Effect,
    &'static EffectOf,
    Has<Replica>,
    Has<Disabled>,
);
type Paced<C> = (Entity, &'static mut C, Option<&'static Stats>, Has<Replica>);
type Counting = (
    Entity,
    &'static mut Countdown,
    Option<&'static DelayedActionOf>,
);

#[derive(SystemParam)]
pub(crate) struct TickQueries<'w, 's> {
    definitions: Res<'w, Definitions>,
    already_aged: ResMut<'w, AlreadyAged>,
    own_times: Everywhere<'w, 's, OwnTime, HasOwnTime>,
    markers: Option<Res<'w, Markers>>,
    lists: Everywhere<'w, 's, &'static mut Effects>,
    effects: Query<'w, 's, Instance>,
    cooldowns: Everywhere<'w, 's, Paced<Cooldowns>>,
    spawners: Everywhere<'w, 's, Paced<PeriodicSpawner>, Without<Replica>>,
    countdowns: Everywhere<'w, 's, Counting, Without<Replica>>,
}

/// The system of `BuffSystems::Tick`. It is exclusive so that no command can land in the middle.
pub(crate) fn tick(
    world: &mut World,
    queries: &mut SystemState<TickQueries>,
    changed_stats: &mut ChangedStats,
    mut found: Local<FrameBuffers>,
) {
    let Some(frame) = world.get_resource::<Time>().map(Time::delta) else {
        return log_error_once(
            world,
            "no time passes: add `TimePlugin` or `MinimalPlugins`",
        );
    };
    work_in_time_order(world, |world| {
        settle_stats(world, changed_stats, |_, _| {});
        let Ok(mut queries) = queries.get_mut(world) else {
            return;
        };
        found.steps.begin(frame.into());
        queries.assign_actor_time(&mut found.steps);
        queries.charge_effects(&mut found);
        queries.step_effects(&mut found);
        queries.charge_cooldowns(&mut found);
        queries.run_spawners(&mut found);
        queries.run_countdowns(&mut found);
        found.act_on(world);
    });
}

impl TickQueries<'_, '_> {
    /// The pass over effects takes the same frame off them all. Those of an actor with a time of
    /// its own get the difference here, so that they need no flag that could go stale.
    fn assign_actor_time(&mut self, steps: &mut Steps) {
        self.already_aged.0.retain(|&actor, aged| {
            steps.set(actor, Step::Plays(steps.frame - *aged));
            *aged = *aged - steps.frame;
            !aged.is_zero()
        });
        for (actor, scale, held, disabled) in &mut self.own_times {
            let step = match scale
                .filter(|_| !held && !disabled)
                .zip(steps.of(actor).span())
            {
                Some((mut scale, span)) => {
                    Step::Plays(scale.bypass_change_detection().convert(span))
                }
                None => Step::Still,
            };
            steps.set(actor, step);
        }
        for (actor, step) in steps.exceptions() {
            for &instance in self.lists.get(actor).into_iter().flatten() {
                if let Ok((_, mut effect, ..)) = self.effects.get_mut(instance) {
                    let timer = &mut effect.bypass_change_detection().timer;
                    timer.refund(steps.frame);
                    timer.charge(step.span().unwrap_or_default());
                }
            }
        }
    }

    /// Burns every fuse, and finds the actors that need a walk: a walk does all their effects.
    fn charge_effects(&mut self, found: &mut FrameBuffers) {
        let frame = found.steps.frame;
        let markers = self.markers.as_deref();
        let tables = self.effects.contiguous_iter_mut().into_iter().flatten();
        for (instances, mut effects, actors, replicas, _) in tables {
            let effects = effects.bypass_change_detection();
            found.due_rows.clear();
            for (row, effect) in effects.iter_mut().enumerate() {
                effect.timer.charge(frame);
                if effect.timer.is_due() {
                    found.due_rows.push(row);
                }
            }
            for &row in &found.due_rows {
                let (effect, actor) = (&mut effects[row], actors[row].actor());
                match (effect.due(markers), found.steps.of(actor)) {
                    _ if replicas => effect.count_down_only(),
                    (Due::Link, _) => {
                        effect.refund_pending_time();
                        found.unbound_effects.push(instances[row]);
                    }
                    (Due::Alone, Step::Plays(_)) => found.due.push(instances[row]),
                    (Due::Walk, Step::Plays(span)) => {
                        found.steps.set(actor, Step::Walks(span));
                        found.walks.push((actor, span));
                    }
                    (_, Step::Still | Step::Walks(_)) => {}
                }
            }
        }
    }

    fn step_effects(&mut self, found: &mut FrameBuffers) {
        for instance in found.due.drain(..) {
            if let Ok((_, mut effect, of, ..)) = self.effects.get_mut(instance)
                && let Step::Plays(_) = found.steps.of(of.actor())
            {
                let (ticked, end) = effect.bypass_change_detection().step(of.actor(), instance);
                found.ticks.extend(ticked);
                if let Some(end) = end {
                    effect.set_changed();
                    if let Ok(mut list) = self.lists.get_mut(of.actor()) {
                        list.detach(instance);
                    }
                    found.ends.push(end);
                }
            }
        }
    }

    fn charge_cooldowns(&mut self, found: &mut FrameBuffers) {
        for (actor, mut cooldowns, stats, replica) in &mut self.cooldowns {
            let Step::Plays(span) = found.steps.of(actor) else {
                continue;
            };
            let quiet = cooldowns.bypass_change_detection();
            quiet.timer.charge(span);
            if replica || !quiet.timer.is_due() {
                continue;
            }
            if !quiet.is_built() {
                quiet.refund_pending_time();
                found.unbound_cooldowns.push(actor);
            } else if quiet.pass(actor, Span::ZERO, TimeMode::Played, stats, &mut found.ready) {
                cooldowns.set_changed();
            }
        }
    }

    fn run_spawners(&mut self, found: &mut FrameBuffers) {
        for (entity, mut spawner, stats, _) in &mut self.spawners {
            (found.missing_rates).extend(spawner.missing_rate(&self.definitions));
            if let Step::Plays(span) = found.steps.of(entity) {
                let spawner = spawner.bypass_change_detection();
                let due = spawner.pass(span, TimeMode::Played, stats, &self.definitions);
                if due > 0 {
                    found.spawns.push(spawner.take(entity, due));
                }
            }
        }
    }

    fn run_countdowns(&mut self, found: &mut FrameBuffers) {
        for (entity, mut countdown, of) in &mut self.countdowns {
            let own = found.steps.of(entity).span();
            let span = of.map_or(own, |of| own.and(found.steps.of(of.owner()).span()));
            let quiet = countdown.bypass_change_detection();
            if let Some(finish) = span.and_then(|span| quiet.pass(span, TimeMode::Played)) {
                found.finishes.push((entity, finish));
                if countdown.is_finished() {
                    countdown.set_changed();
                }
            }
        }
    }
}
