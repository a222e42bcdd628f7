//! Server-owned actors on `bevy_replicon`, behind the feature `replicon`.
//!
//! Add [`BuffsRepliconPlugin`] on both sides, and put `Replicated` on an actor.
//! [Multiplayer](crate::manual::multiplayer) says what a client sees.
//!
//! ```
//! use bevy_buffs::replicon::{BuffsRepliconPlugin, Forward};
//!
//! let plugin = BuffsRepliconPlugin::new().forward([Forward::Applied, Forward::Ended]);
//! ```

mod drift;
mod forward;
mod pace;
mod predict;
mod receive;
mod sight;
mod ties;
mod unconfirmed;
mod visibility;
mod wire;

use bevy::prelude::*;
use bevy_replicon::{
    prelude::*,
    server::{server_tick::ServerTick, visibility::registry::FilterRegistry},
};

use crate::{
    actor::{ActorKind, OnWallClock, TimeScale},
    cooldown::{Cooldowns, LatestReset, UsedResets},
    ecs::Replica,
    effect::EffectOf,
    pool::Pools,
    save::{OnLoss, inherit},
    time::BuffSystems,
};

pub use crate::ecs::Predicted;
pub use forward::Forward;
pub use predict::{
    PredictCommandsExt, PredictedBy, Rejection, UseAccepted, UseRejected, UseRequested,
};

/// Replicates the effects, stats, cooldowns, pools, links, kind, [`TimeScale`] and [`OnWallClock`] of each
/// actor that has `Replicated`. A client sees an actor's effects exactly while it sees the actor.
///
/// Add it on the server and on every client, after `RepliconPlugins`, and give them the same
/// definitions. A client counts down by itself, so data is sent only when something changes. Unless
/// an actor is [`PredictedBy`] it, it ticks and ends nothing, fires no rules, and refuses each change.
#[derive(Clone, Debug, Default)]
pub struct BuffsRepliconPlugin {
    forwarded: Vec<Forward>,
}

impl BuffsRepliconPlugin {
    /// The plugin, which forwards no events.
    pub fn new() -> Self {
        Self::default()
    }

    /// Has the server send these events to the clients that see the actor. There they are triggered and
    /// written as messages, in their order. The instances that they started are there by then, but a
    /// stat, a pool or a stack count may arrive later.
    #[must_use]
    pub fn forward(mut self, events: impl IntoIterator<Item = Forward>) -> Self {
        self.forwarded.extend(events);
        self
    }
}

impl Plugin for BuffsRepliconPlugin {
    fn build(&self, app: &mut App) {
        // Without `Replicated`, the end of an effect would never be sent. It is hidden instead.
        inherit::<Replicated>(app, OnLoss::Keep);
        wire::register(app);
        app.register_required_components::<Remote, Replica>()
            .replicate::<EffectOf>()
            .replicate_with(unconfirmed::noted::<Cooldowns>())
            .replicate_with(unconfirmed::noted::<Pools>())
            .replicate::<ActorKind>()
            .replicate_with(unconfirmed::noted::<TimeScale>())
            .replicate::<OnWallClock>()
            .replicate::<LatestReset>()
            .replicate::<UsedResets>()
            .replicate::<ties::Tie>()
            .replicate::<ties::TieOf>()
            .add_client_message::<drift::TimesRequest>(Channel::Unordered);
        pace::register(app);
        forward::register(app, &self.forwarded);
        predict::register(app);
        add_client_systems(app);
        // An app that can only be a client has no filters.
        if app.world().contains_resource::<FilterRegistry>() {
            add_server_systems(app);
        }
    }

    fn finish(&self, app: &mut App) {
        ties::make_table(app.world_mut());
    }
}

fn add_client_systems(app: &mut App) {
    use BuffSystems::{Age, Receive, Restore, Tick, TickWallClock};
    let connected = in_state(ClientState::Connected);
    let receive = (
        receive::take_authority,
        ties::follow_ties,
        receive::note_effects,
        (pace::receive_speed, drift::ask_for_times)
            .chain()
            .run_if(connected.clone()),
    );
    let bind = (predict::follow_reports, receive::bind_actors).chain();
    app.add_systems(
        PreUpdate,
        (
            receive
                .chain()
                .in_set(Receive)
                .after(ClientSystems::Receive)
                .before(Restore),
            bind.after(Restore).before(Age),
            pace::follow_pace
                .run_if(connected.clone())
                .after(Age)
                .before(TickWallClock),
            // By then what has arrived is bound to its definitions, so observers can read it.
            (forward::deliver_events, predict::read_answers)
                .chain()
                .after(TickWallClock)
                .before(BuffSystems::Ready)
                .before(Tick),
        ),
    )
    .add_systems(
        PostUpdate,
        predict::send_requests
            .run_if(connected)
            .before(ClientSystems::Send),
    );
}

fn add_server_systems(app: &mut App) {
    let running = in_state(ServerState::Running);
    let each_tick = (
        unconfirmed::resend_unconfirmed,
        ties::spawn_ties,
        visibility::follow_actors,
        ties::hide_ties,
        predict::send_reports,
        forward::send_events,
    );
    let send = (
        pace::send_speed,
        pace::mark_stopped,
        drift::resend_all,
        drift::resend_rescaled,
        each_tick
            .chain()
            .run_if(resource_exists_and_changed::<ServerTick>),
    );
    app.init_resource::<sight::Bits>()
        .init_resource::<sight::Masks>()
        .add_observer(visibility::reveal_end)
        .add_systems(
            PostUpdate,
            (
                predict::serve_requests
                    .after(BuffSystems::Reap)
                    .before(BuffSystems::AnnounceStats),
                send.chain()
                    .in_set(BuffSystems::Send)
                    .after(BuffSystems::Inherit)
                    .after(ServerSystems::IncrementTick)
                    .before(ServerSystems::Send),
            )
                .run_if(running),
        );
}
