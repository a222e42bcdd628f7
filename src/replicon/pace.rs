//! Counting down on a client as fast as the server does.

use bevy::prelude::*;
use bevy_replicon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    actor::OnWallClock,
    ecs::{AlreadyAged, QueryAll, Replica, Simulated, WallSpans, is_disabled, reaction::Held},
    time::Span,
};

/// Seconds of game time in a real one.
#[derive(Message, Resource, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct ServerSpeed(pub(super) f64);

impl Default for ServerSpeed {
    fn default() -> Self {
        Self(1.0)
    }
}

/// On an actor whose time stands still on the server, since it is disabled or not ready.
#[derive(Component, Serialize, Deserialize)]
#[component(clone_behavior = Ignore)]
pub(super) struct Stopped;

pub(super) fn register(app: &mut App) {
    let forget = |mut speed: ResMut<ServerSpeed>| *speed = default();
    app.init_resource::<ServerSpeed>()
        .add_server_message::<ServerSpeed>(Channel::Ordered)
        // By default the ticks of a server stop with its `Time<Virtual>`.
        .make_message_independent::<ServerSpeed>()
        .replicate::<Stopped>()
        .add_systems(OnExit(ClientState::Connected), forget);
}

/// The speed that the game has chosen for this frame. Bevy 0.20 lowers the effective one in a frame that it cuts short.
pub(super) fn speed_of(time: &Time<Virtual>) -> f64 {
    if time.delta() < time.max_delta() {
        time.effective_speed_f64()
    } else {
        time.relative_speed_f64()
    }
}

pub(super) fn send_speed(
    time: Res<Time<Virtual>>,
    mut speed: ResMut<ServerSpeed>,
    joined: Query<(), Added<AuthorizedClient>>,
    mut news: MessageWriter<ToClients<ServerSpeed>>,
) {
    let message = ServerSpeed(speed_of(&time));
    if speed.set_if_neq(message) || !joined.is_empty() {
        news.write(ToClients {
            targets: SendTargets::CLIENTS_ONLY,
            message,
        });
    }
}

pub(super) fn receive_speed(mut speed: ResMut<ServerSpeed>, mut news: MessageReader<ServerSpeed>) {
    if let Some(&new) = news.read().last() {
        *speed = new;
    }
}

pub(super) fn mark_stopped(
    world: &mut World,
    mut actors: QueryAll<(Entity, Has<Held>, Has<Stopped>), (With<Replicated>, With<Simulated>)>,
) {
    let wrong = actors
        .iter(world)
        .filter(|&(actor, is_held, is_marked)| is_marked != (is_held || is_disabled(world, actor)));
    for (actor, _, is_marked) in Vec::from_iter(wrong) {
        match is_marked {
            true => world.entity_mut(actor).remove::<Stopped>(),
            false => world.entity_mut(actor).insert(Stopped),
        };
    }
}

/// Where the server's pace is not the client's, an actor sits out the client's frame and plays the server's.
pub(super) fn follow_pace(
    (real, game, speed): (Res<Time<Real>>, Res<Time<Virtual>>, Res<ServerSpeed>),
    stopped: Query<Entity, (With<Replica>, With<Stopped>)>,
    on_game_clock: Query<Entity, (With<Replica>, With<Simulated>, Without<OnWallClock>)>,
    (mut left_out, mut spans): (ResMut<AlreadyAged>, ResMut<WallSpans>),
) {
    let mut sit_out = |actor| {
        let span = left_out.0.entry(actor).or_default();
        *span = *span + game.delta().into();
    };
    if speed.0 == speed_of(&game) {
        on_game_clock.iter_many(stopped).for_each(sit_out);
    } else {
        let span = Span::from(real.delta()).scaled(speed.0);
        on_game_clock.iter().for_each(&mut sit_out);
        spans
            .0
            .extend(on_game_clock.iter().map(|actor| (actor, span)));
    }
    spans.0.retain(|&(actor, _)| !stopped.contains(actor));
}
