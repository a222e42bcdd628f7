//! Sending exact times again when a client's countdowns have drifted from the server's.
//!
//! Each side sums how far its `Time<Virtual>` strays from real time at its speed, as it does in a long frame. Past a
//! tolerance, the server sends all times again. While nothing strays, nothing is sent.

use std::time::Duration;

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};
use bevy_replicon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    pace::{ServerSpeed, Stopped, speed_of},
    predict::Report,
};
use crate::{
    actor::TimeScale,
    cooldown::Cooldowns,
    definition::DefinitionsChanged,
    effect::{Effect, Effects},
    offline::{WallClock, WallTime},
    pool::Pools,
};

/// In seconds of game time.
const TOLERANCE: f64 = 0.25;
/// However often clients ask.
const LEAST_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Message, Serialize, Deserialize)]
pub(super) struct TimesRequest;

#[derive(SystemParam)]
pub(super) struct Drift<'w, 's> {
    real: Res<'w, Time<Real>>,
    game: Res<'w, Time<Virtual>>,
    wall: Res<'w, WallClock>,
    last_frame: Local<'s, Option<WallTime>>,
    seconds: Local<'s, f64>,
}

impl Drift<'_, '_> {
    /// Adds this frame. If the sum is past the tolerance, it says so and starts over.
    fn take_is_too_large(&mut self) -> bool {
        let now = self.wall.now();
        let by_wall = now
            .zip(*self.last_frame)
            .and_then(|(now, last)| now.since(last));
        *self.last_frame = now;
        // `Time<Real>` stands still while some devices sleep.
        let slept = by_wall
            .unwrap_or_default()
            .saturating_sub(self.real.delta());
        *self.seconds +=
            self.game.delta_secs_f64() - speed_of(&self.game) * self.real.delta_secs_f64();
        let is_too_large = self.seconds.abs() > TOLERANCE || slept.as_secs_f64() > TOLERANCE;
        if is_too_large {
            *self.seconds = 0.0;
        }
        is_too_large
    }
}

/// A report may have waited long for the definitions.
pub(super) fn ask_for_times(
    mut drift: Drift,
    mut loads: MessageReader<DefinitionsChanged>,
    reports: Query<(), With<Report>>,
    mut requests: MessageWriter<TimesRequest>,
) {
    if drift.take_is_too_large() | (loads.read().count() > 0 && !reports.is_empty()) {
        requests.write(TimesRequest);
    }
}

/// A resend that is wanted, and when the last one was, in real time.
#[derive(Default)]
pub(super) struct Resend {
    is_wanted: bool,
    last: Option<Duration>,
}

pub(super) fn resend_all(
    mut drift: Drift,
    speed: Res<ServerSpeed>,
    mut resend: Local<Resend>,
    mut requests: MessageReader<FromClient<TimesRequest>>,
    timed: Query<AnyOf<(&mut Effect, &mut Cooldowns, &mut Pools)>, With<Replicated>>,
) {
    resend.is_wanted |=
        speed.is_changed() | drift.take_is_too_large() | (requests.read().count() > 0);
    let now = drift.real.elapsed();
    if resend.is_wanted && resend.last.is_none_or(|last| now - last >= LEAST_INTERVAL) {
        (resend.is_wanted, resend.last) = (false, Some(now));
        for (effect, cooldowns, pools) in timed {
            mark_changed(effect);
            mark_changed(cooldowns);
            mark_changed(pools);
        }
    }
}

/// A client learns late that an actor has another [`TimeScale`], or has stopped. Nor is it told of either while the actor
/// is not replicated.
pub(super) fn resend_rescaled(
    rescaled: Query<
        Entity,
        (
            Or<(Changed<TimeScale>, Added<Stopped>, Added<Replicated>)>,
            With<Replicated>,
            Allow<Disabled>,
        ),
    >,
    mut unscaled: RemovedComponents<TimeScale>,
    mut started: RemovedComponents<Stopped>,
    mut actors: Query<
        AnyOf<(&Effects, &mut Cooldowns, &mut Pools)>,
        (With<Replicated>, Allow<Disabled>),
    >,
    mut effects: Query<&mut Effect>,
) {
    for actor in rescaled.iter().chain(unscaled.read()).chain(started.read()) {
        let Ok((instances, cooldowns, pools)) = actors.get_mut(actor) else {
            continue;
        };
        mark_changed(cooldowns);
        mark_changed(pools);
        for &instance in instances.into_iter().flatten() {
            mark_changed(effects.get_mut(instance).ok());
        }
    }
}

pub(super) fn mark_changed<C>(component: Option<Mut<C>>) {
    if let Some(mut component) = component {
        component.set_changed();
    }
}
