//! Prediction of a client's own uses.
//!
//! The client makes a use at once, and sends a numbered request until the server has answered it. In place of the usual
//! updates, it gets a report of its whole actor, with the number of the last request that has been handled. It replays
//! its later uses on that, and so runs ahead of the server by the time that a request takes to get there.

mod client;
mod protocol;
mod replay;
mod report;
mod server;

use bevy::prelude::*;
use bevy_replicon::prelude::*;
use serde::{Deserialize, Serialize};
use thiserror::Error;

pub use client::PredictCommandsExt;
pub(super) use client::{read_answers, send_requests};
pub(super) use replay::{Prediction, follow_reports};
pub(super) use report::{Report, send_reports};
pub(super) use server::serve_requests;

use crate::{
    cooldown::CooldownError,
    definition::CooldownId,
    ecs::{Inheritance, Predicted, Replica},
};

/// On the server's actor: the entity of the connected client that may [use its cooldowns](PredictCommandsExt). That
/// client's copy gets [`Predicted`].
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct PredictedBy(pub Entity);

/// On the server: a client has asked for a use on an actor of its own. An observer can [`refuse`](Self::refuse)
/// it. While a request waits for its cooldown, this comes again in each frame.
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::replicon::*};
/// fn check_range(mut request: On<UseRequested>, places: Query<&Transform>) {
///     if let Some(Ok([own, other])) = request.target.map(|target| places.get_many([request.entity, target]))
///         && own.translation.distance(other.translation) > 30.0
///     {
///         request.refuse("out of range");
///     }
/// }
/// ```
#[derive(EntityEvent, Clone, Debug)]
pub struct UseRequested {
    /// The actor.
    pub entity: Entity,
    /// The client.
    pub client: Entity,
    /// The cooldown.
    pub id: CooldownId,
    /// Its target, which the client can see.
    pub target: Option<Entity>,
    refusal: Option<String>,
}

impl UseRequested {
    /// The client gets the reason in [`Rejection::Game`].
    pub fn refuse(&mut self, reason: impl Into<String>) {
        self.refusal = Some(reason.into());
    }
}

/// On the server: a use of `predict_use` has been made. It is a message too.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct UseAccepted {
    /// The actor.
    pub entity: Entity,
    /// The cooldown.
    pub id: CooldownId,
    /// Its target.
    pub target: Option<Entity>,
}

/// On a client: the server has refused a predicted use, which has been undone by now. It is a message too.
#[derive(Message, EntityEvent, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct UseRejected {
    /// The actor.
    pub entity: Entity,
    /// The cooldown.
    pub id: CooldownId,
    /// Its target.
    pub target: Option<Entity>,
    /// Why.
    pub reason: Rejection,
}

/// Why the server has refused a use.
#[derive(Clone, Debug, Error, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Rejection {
    /// As it would for a use of its own.
    #[error(transparent)]
    Cooldown(#[from] CooldownError),
    /// The actor is gone, or is not [`PredictedBy`] this client.
    #[error("the actor is not this client's")]
    NotOwner,
    /// The server's definitions lack the cooldown.
    #[error("the server has no such cooldown")]
    Unknown,
    /// The target is gone or hidden from the client. Or the reason lies in an effect or an actor that is hidden.
    #[error("the use depends on something that this client does not see")]
    Unseen,
    /// An observer of [`UseRequested`] has refused it, for this reason.
    #[error("{0}")]
    Game(String),
}

pub(super) fn register(app: &mut App) {
    protocol::register(app);
    let forget = |mut requests: ResMut<client::Requests>| *requests = default();
    app.replicate::<Report>()
        .init_resource::<client::Requests>()
        .add_message::<UseAccepted>()
        .add_message::<UseRejected>()
        .add_systems(OnExit(ClientState::Connected), forget);
    // So that an instance which the client has started ends as quietly as one of the server's.
    app.world_mut()
        .get_resource_or_init::<Inheritance>()
        .0
        .push(|owned, actor| {
            if owned.contains::<crate::effect::Effect>()
                && owned.world().get::<Predicted>(actor).is_some()
            {
                owned.insert(Replica);
            }
        });
}
