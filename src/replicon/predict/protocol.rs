//! What a client and the server say to each other, and its limits.

use std::time::Duration;

use bevy::prelude::*;
use bevy_replicon::{
    postcard_utils::{from_buf, to_extend_mut},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::Rejection;

/// How long the server lets a request wait that has come too early.
pub(super) const GRACE: Duration = Duration::from_millis(100);
/// How many requests a client can have on their way.
pub(super) const MOST_PENDING: usize = 32;
/// How many the server takes from a client in a second.
pub(super) const RATE: u32 = 64;
/// Of a packet, with room for [`MOST_PENDING`] requests.
const MOST_BYTES: usize = 1200;

/// Its entities are the server's.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Request {
    /// It counts up from 1, for each connection.
    pub(super) number: u32,
    #[serde(with = "bevy_replicon::compact_entity")]
    pub(super) actor: Entity,
    /// The hash of its name. An id would be kept for the life of the process, whatever a client has made up.
    pub(super) cooldown: u64,
    pub(super) target: Option<Entity>,
    /// The milliseconds since its first copy was sent.
    pub(super) age: u16,
}

/// All that have no answer yet, oldest first. It is sent in each frame, so a lost one costs a frame and not a round trip.
#[derive(Message, Serialize, Deserialize)]
pub(in crate::replicon) struct Packet(pub(super) Vec<Request>);

#[derive(Message, Serialize, Deserialize)]
pub(in crate::replicon) struct Answer {
    pub(super) number: u32,
    pub(super) verdict: Result<(), Rejection>,
}

pub(super) fn register(app: &mut App) {
    app.add_client_message_with::<Packet>(
        Channel::Unreliable,
        |_, packet, bytes| Ok(to_extend_mut(packet, bytes)?),
        |_, bytes| match bytes.len() {
            ..=MOST_BYTES => Ok(from_buf(bytes)?),
            length => Err(format!(
                "a packet of requests has {length} bytes, and may have {MOST_BYTES}"
            )
            .into()),
        },
    )
    .add_server_message::<Answer>(Channel::Ordered)
    .make_message_independent::<Answer>();
}
