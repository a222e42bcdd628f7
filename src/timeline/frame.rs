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
        ChangedRows, Held, TimeScale, WithDisabled, disables, log_error_once, work_in_time_order,
    },
    cooldown::Cooldowns,
    effect::Effects,
    pool::Pools,
    stat::Stats,
    step::{ActorTime, FastPass, Frame, Step, TimedKind},
    time::{Span, TimeMode},
    timer::{Countdown, DelayedActions, PeriodicSpawner},
};

/// For each actor, time that `Time` is reporting late, and that ageing has counted already. The
/// next steps leave it out.
#[derive(Resource, Default)]
pub(crate) struct AlreadyAged(pub(crate) EntityHashMap<Span>);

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
    let state = &mut **state;
    work_in_time_order(world, |world| {
        settle_stats(world, &mut state.changed_stats, |_, _| {});
        state.frame.begin(length.into());
        state.assign_actor_times(world);
        state.fast_pass.find_walks(world, &mut state.frame);
        state.fast_pass.play(world, &state.frame);
        for (actor, span) in state.frame.take_walks() {
            walk(world, Step::new(actor, TimeMode::Played, span));
        }
    });
}

impl FrameState {
    fn assign_actor_times(&mut self, world: &mut World) {
        let frame = &mut self.frame;
        world
            .resource_mut::<AlreadyAged>()
            .0
            .retain(|&actor, aged| {
                frame.set_time(actor, ActorTime::Plays(frame.length() - *aged));
                *aged = *aged - frame.length();
                !aged.is_zero()
            });
        self.timed.update_archetypes(world);
        let held = world.component_id::<Held>();
        for archetype in (self.timed.matched_archetypes()).map(|id| &world.archetypes()[id]) {
            if held.is_some_and(|held| archetype.contains(held)) || disables(world, archetype) {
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
