//! One frame of played time.
//!
//! Each kind plays the frame for all actors at once, in its fast pass. That is exact for an actor
//! whose stats do not change within the frame. The few that have a breakpoint are walked instead.

use bevy::{
    ecs::{entity::EntityHashMap, entity_disabling::Disabled},
    prelude::*,
};

use super::{
    settle::{ChangedStats, settle_stats},
    walk::{AllKinds, walk},
};
use crate::{
    actor::{Held, TimeScale, log_error_once, work_in_time_order},
    cooldown::Cooldowns,
    effect::Effects,
    step::{ActorTime, FastPass, Frame, Step, TimedKind},
    time::{Span, TimeMode},
    timer::{Countdown, DelayedActions, PeriodicSpawner},
};

/// For each actor, time that `Time` is reporting late, and that ageing has counted already. The
/// next steps leave it out.
#[derive(Resource, Default)]
pub(crate) struct AlreadyAged(pub(crate) EntityHashMap<Span>);

type OwnTime = (
    Entity,
    Option<&'static mut TimeScale>,
    Has<Held>,
    Has<Disabled>,
);
type HasOwnTime = Or<(With<TimeScale>, (IsStopped, IsTimed))>;
type IsStopped = Or<(With<Held>, With<Disabled>)>;
type IsTimed = Or<(
    With<Effects>,
    With<Cooldowns>,
    With<Countdown>,
    With<PeriodicSpawner>,
    With<DelayedActions>,
)>;

#[derive(FromWorld)]
pub(crate) struct FrameState {
    frame: Frame,
    changed_stats: ChangedStats,
    own_times: QueryState<OwnTime, (HasOwnTime, Allow<Disabled>)>,
    fast_pass: <AllKinds as TimedKind>::FastPass,
}

/// The system of `BuffSystems::Tick`. It is exclusive so that no command runs in the middle.
pub(crate) fn tick(world: &mut World, mut state: Local<FrameState>) {
    let Some(length) = world.get_resource::<Time>().map(Time::delta) else {
        let fix = "no time passes: add `TimePlugin` or `MinimalPlugins`";
        return log_error_once(world, fix);
    };
    let state = &mut *state;
    work_in_time_order(world, |world| {
        settle_stats(world, &mut state.changed_stats, |_, _| {});
        state.frame.begin(length.into());
        state.assign_actor_times(world);
        state.fast_pass.find_walks(world, &mut state.frame);
        state.fast_pass.play(world, &state.frame);
        for &mut (actor, span) in state.frame.walks() {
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
        for (actor, scale, held, disabled) in self.own_times.iter_mut(world) {
            let scale = scale.filter(|_| !held && !disabled);
            let time = match scale.zip(frame.time_of(actor).span()) {
                Some((mut scale, span)) => {
                    ActorTime::Plays(scale.bypass_change_detection().convert(span))
                }
                None => ActorTime::Stopped,
            };
            frame.set_time(actor, time);
        }
    }
}
