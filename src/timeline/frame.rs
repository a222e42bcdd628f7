//! One frame of played time.
//!
//! Each kind plays the frame for all actors at once, in its fast pass. That is exact for an actor
//! whose stats do not change within the frame. The few that have a breakpoint are walked instead.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{
    settle::settle_stats,
    walk::{AllKinds, walk},
};
use crate::{
    actor::{
        ChangedRows, Held, OnWallClock, TimeScale, WithDisabled, disables, log_error_once,
        work_in_time_order,
    },
    cooldown::Cooldowns,
    effect::Effects,
    pool::Pools,
    stat::Stats,
    step::{ActorTime, FastPass, Frame, Step, TimedKind},
    time::{Span, TimeMode},
    timer::{Countdown, DelayedActionOf, DelayedActions, PeriodicSpawner},
};

/// For each actor, time that `Time` is reporting late, and that ageing has counted already. The
/// next steps leave it out.
#[derive(Resource, Default)]
pub(crate) struct AlreadyAged(pub(crate) EntityHashMap<Span>);

/// What each actor on the wall clock has to play in this frame.
#[derive(Resource, Default)]
pub(crate) struct WallSpans(pub(crate) Vec<(Entity, Span)>);

type IsTimed = Or<(
    With<Effects>,
    With<Cooldowns>,
    With<Pools>,
    With<Countdown>,
    With<PeriodicSpawner>,
    With<DelayedActions>,
)>;

#[derive(FromWorld)]
pub(crate) struct FrameState {
    frame: Frame,
    kinds: AllKinds,
    changed_stats: ChangedRows<Stats>,
    timed: QueryState<(), IsTimed>,
    scales: QueryState<(Entity, &'static mut TimeScale)>,
    fast_pass: <AllKinds as TimedKind>::FastPass,
}

/// The system of `BuffSystems::Tick`. It is exclusive so that no command runs in the middle.
pub(crate) fn tick(world: &mut World, mut state: Local<WithDisabled<FrameState>>) {
    let Some(length) = world.get_resource::<Time>().map(Time::delta) else {
        let fix = "no time passes: add `TimePlugin` or `MinimalPlugins`";
        return log_error_once(world, fix);
    };
    let frame = &mut state.frame;
    frame.begin(ActorTime::Plays(length.into()));
    (world.resource_mut::<AlreadyAged>().0).retain(|&actor, aged| {
        frame.set_time(actor, ActorTime::Plays(frame.length() - *aged));
        *aged = *aged - frame.length();
        !aged.is_zero()
    });
    state.play(world, Clock::Game);
}

/// The system of `BuffSystems::TickWallClock`. It is a frame in which all other actors stand still.
pub(crate) fn tick_wall_clock(world: &mut World, mut state: Local<WithDisabled<FrameState>>) {
    if !world.resource::<WallSpans>().0.is_empty() {
        state.frame.begin(ActorTime::Stopped);
        for (actor, span) in world.resource_mut::<WallSpans>().0.drain(..) {
            state.frame.set_time(actor, ActorTime::Plays(span));
        }
        state.play(world, Clock::Wall);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Clock {
    Game,
    Wall,
}

impl FrameState {
    fn play(&mut self, world: &mut World, clock: Clock) {
        work_in_time_order(world, |world| {
            settle_stats(world, &mut self.changed_stats, |_, _| {});
            self.stop_and_scale(world, clock);
            self.fast_pass.find_walks(world, &mut self.frame);
            self.fast_pass.play(world, &self.frame);
            for (actor, span) in self.frame.take_walks() {
                walk(
                    world,
                    Step::new(actor, TimeMode::Played, span),
                    &mut self.kinds,
                );
            }
        });
    }

    fn stop_and_scale(&mut self, world: &mut World, clock: Clock) {
        let frame = &mut self.frame;
        self.timed.update_archetypes(world);
        let held = world.component_id::<Held>();
        let (on_wall_clock, owned) = (
            world.component_id::<OnWallClock>(),
            world.component_id::<DelayedActionOf>(),
        );
        for archetype in (self.timed.matched_archetypes()).map(|id| &world.archetypes()[id]) {
            let has = |component: Option<_>| component.is_some_and(|id| archetype.contains(id));
            let is_on_other_clock = clock == Clock::Game && has(on_wall_clock) && !has(owned);
            if has(held) || is_on_other_clock || disables(world, archetype) {
                for entity in archetype.entities() {
                    frame.set_time(entity.id(), ActorTime::Stopped);
                }
            }
        }
        for (actor, mut scale) in self.scales.iter_mut(world) {
            if let ActorTime::Plays(span) = frame.time_of(actor) {
                let own = scale.bypass_change_detection().convert(span);
                frame.set_time(actor, ActorTime::Plays(own));
            }
        }
    }
}
