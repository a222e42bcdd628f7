//! Sending exact times again when a client's countdowns have drifted from the server's.
//!
//! Both sides assume that game time passes at the server's speed, which is sent when it changes. Each
//! sums how far its own `Time<Virtual>` strays from that. Past a tolerance, the server sends all times
//! again. While nothing strays, nothing is sent.

use std::time::Duration;

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};
use bevy_replicon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    actor::TimeScale,
    cooldown::Cooldowns,
    effect::{Effect, EffectOf, Effects},
    offline::{WallClock, WallTime},
    pool::Pools,
};

/// In seconds of game time.
const TOLERANCE: f64 = 0.25;
/// However often clients ask.
const LEAST_INTERVAL: Duration = Duration::from_millis(500);

/// Seconds of game time in a real one.
#[derive(Message, Resource, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct ServerSpeed(f64);

impl Default for ServerSpeed {
    fn default() -> Self {
        Self(1.0)
    }
}

#[derive(Message, Serialize, Deserialize)]
pub(super) struct TimesRequest;

pub(super) fn register(app: &mut App) {
    let forget = |mut speed: ResMut<ServerSpeed>| *speed = default();
    app.init_resource::<ServerSpeed>()
        .add_server_message::<ServerSpeed>(Channel::Ordered)
        // By default the ticks of a server stop with its `Time<Virtual>`.
        .make_message_independent::<ServerSpeed>()
        .add_client_message::<TimesRequest>(Channel::Unordered)
        .add_systems(OnExit(ClientState::Connected), forget);
}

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
    fn take_is_too_large(&mut self, speed: ServerSpeed) -> bool {
        let now = self.wall.now();
        let by_wall = now
            .zip(*self.last_frame)
            .and_then(|(now, last)| now.since(last));
        *self.last_frame = now;
        // `Time<Real>` stands still while some devices sleep.
        let slept = by_wall
            .unwrap_or_default()
            .saturating_sub(self.real.delta());
        *self.seconds += self.game.delta_secs_f64() - speed.0 * self.real.delta_secs_f64();
        let is_too_large = self.seconds.abs() > TOLERANCE || slept.as_secs_f64() > TOLERANCE;
        if is_too_large {
            *self.seconds = 0.0;
        }
        is_too_large
    }
}

pub(super) fn ask_for_times(
    mut drift: Drift,
    mut speed: ResMut<ServerSpeed>,
    mut news: MessageReader<ServerSpeed>,
    mut requests: MessageWriter<TimesRequest>,
) {
    if drift.take_is_too_large(*speed) {
        requests.write(TimesRequest);
    }
    if let Some(&new) = news.read().last() {
        *speed = new;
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
    mut speed: ResMut<ServerSpeed>,
    mut resend: Local<Resend>,
    mut requests: MessageReader<FromClient<TimesRequest>>,
    mut news: MessageWriter<ToClients<ServerSpeed>>,
    joined: Query<(), Added<AuthorizedClient>>,
    timed: Query<AnyOf<(&mut Effect, &mut Cooldowns, &mut Pools)>, With<Replicated>>,
) {
    let message = ServerSpeed(drift.game.effective_speed_f64());
    let is_new = speed.set_if_neq(message);
    if is_new || !joined.is_empty() {
        let targets = SendTargets::CLIENTS_ONLY;
        news.write(ToClients { targets, message });
    }
    resend.is_wanted |= is_new | drift.take_is_too_large(message) | (requests.read().count() > 0);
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

/// A client learns of a new [`TimeScale`] late, and of `Disabled` never. Nor is it told of either while
/// the actor is not replicated.
pub(super) fn resend_rescaled(
    rescaled: Query<
        Entity,
        (
            Or<(Changed<TimeScale>, Added<Replicated>)>,
            With<Replicated>,
        ),
    >,
    mut unscaled: RemovedComponents<TimeScale>,
    mut enabled: RemovedComponents<Disabled>,
    mut actors: Query<AnyOf<(&Effects, &mut Cooldowns, &mut Pools)>, With<Replicated>>,
    mut effects: Query<&mut Effect>,
) {
    for actor in rescaled.iter().chain(unscaled.read()).chain(enabled.read()) {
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

/// A new instance always arrives, while a change of its actor's speed or stats may be lost, and come
/// later. So one whose pace depends on those is sent once more, along with them.
pub(super) fn resend_new(
    mut effects: ParamSet<(
        Query<(Entity, &Effect, &EffectOf), Added<Replicated>>,
        Query<&mut Effect>,
    )>,
    scaled: Query<(), With<TimeScale>>,
    mut last_tick: Local<Vec<Entity>>,
) {
    for instance in last_tick.drain(..) {
        mark_changed(effects.p1().get_mut(instance).ok());
    }
    for (instance, effect, of) in &effects.p0() {
        if scaled.contains(of.0) || effect.definition().is_some_and(|it| it.rate.is_some()) {
            last_tick.push(instance);
        }
    }
}

fn mark_changed<C>(component: Option<Mut<C>>) {
    if let Some(mut component) = component {
        component.set_changed();
    }
}
