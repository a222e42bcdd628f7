//! Where an actor's random stream comes from.

use bevy::{asset::uuid::Uuid, prelude::*};

use crate::engine::rule::{RandomStream, scramble};

/// Makes the rolls of new actors repeatable. Without this resource, each actor's rolls are different in
/// every game.
///
/// An actor's [`RandomStream`] then depends only on the seed and on its [`SaveKey`](crate::save::SaveKey).
/// Actors without a key get theirs in the order of their spawns. One that is restored keeps its own.
#[derive(Resource, Clone, Debug)]
pub struct RandomSeed {
    seed: u64,
    /// How many streams it has given to actors without a key.
    unkeyed: u64,
}

impl RandomSeed {
    /// Any number will do.
    pub fn new(seed: u64) -> Self {
        Self { seed, unkeyed: 0 }
    }

    /// The number that it was made from.
    pub fn get(&self) -> u64 {
        self.seed
    }
}

/// The stream for a new actor, which may have a key.
pub(crate) fn new_stream(seed: Option<&mut RandomSeed>, key: Option<&str>) -> RandomStream {
    RandomStream::new(match (seed, key) {
        (None, _) => Uuid::new_v4().as_u64_pair().1,
        (Some(seed), Some(key)) => (key.bytes()).fold(scramble(seed.seed), |mixed, byte| {
            scramble(mixed ^ u64::from(byte))
        }),
        (Some(seed), None) => {
            seed.unkeyed += 1;
            scramble(seed.seed).wrapping_sub(seed.unkeyed)
        }
    })
}
