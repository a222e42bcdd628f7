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
mod receive;
mod visibility;

use bevy::prelude::*;
use bevy_replicon::{
    prelude::*, server::server_tick::ServerTick,
    shared::replication::registry::receive_fns::default_remove,
};

use crate::{
    actor::{ActorKind, OnWallClock, TimeScale},
    cooldown::{Cooldowns, LatestReset, UsedResets},
    ecs::Replica,
    effect::{Effect, EffectOf},
    link::Links,
    pool::Pools,
    save::{OnLoss, inherit},
    stat::Stats,
    time::BuffSystems,
};

pub use forward::Forward;

/// Replicates the effects, stats, cooldowns, pools, links, kind, [`TimeScale`] and [`OnWallClock`] of each
/// actor that has `Replicated`. A client sees an actor's effects exactly while it sees the actor.
///
/// Add it on the server and on every client, after `RepliconPlugins`, and give them the same
/// definitions. A client counts down by itself, so data is sent only when something changes. It
/// never ticks, ends or ages what it receives, fires no rules, and refuses to change it.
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
        app.register_required_components::<Remote, Replica>()
            .replicate::<Effect>()
            .set_receive_fns::<Effect>(receive::write_effect, default_remove::<Effect>)
            .replicate::<EffectOf>()
            .replicate::<Cooldowns>()
            .replicate::<Pools>()
            .replicate::<Links>()
            .replicate::<ActorKind>()
            .replicate::<TimeScale>()
            .replicate::<OnWallClock>()
            .replicate::<LatestReset>()
            .replicate::<UsedResets>()
            .replicate_with(RuleFns::<Stats>::default().with_in_place(receive::update_stats));
        drift::register(app);
        forward::register(app, &self.forwarded);
        visibility::register(app);

        let on_client = (
            receive::note_updates,
            receive::take_authority,
            drift::ask_for_times.run_if(in_state(ClientState::Connected)),
        );
        let each_tick = (
            drift::resend_new,
            visibility::follow_actors,
            forward::send_events,
        )
            .chain()
            .run_if(resource_exists_and_changed::<ServerTick>);
        let on_server = (drift::resend_all, drift::resend_rescaled, each_tick);
        app.add_systems(
            PreUpdate,
            (
                (on_client.chain().in_set(BuffSystems::Receive))
                    .after(ClientSystems::Receive)
                    .before(BuffSystems::Restore),
                // By then what has arrived is bound to its definitions, so observers can read it.
                (forward::deliver_events.after(BuffSystems::Age)).before(BuffSystems::Tick),
            ),
        )
        .add_systems(
            PostUpdate,
            (on_server.chain().in_set(BuffSystems::Send))
                .run_if(in_state(ServerState::Running))
                .after(BuffSystems::Inherit)
                .after(ServerSystems::IncrementTick)
                .before(ServerSystems::Send),
        );
    }
}
