//! The random numbers that `chance` is rolled with.

use bevy::{asset::uuid::Uuid, prelude::*};
use rand_pcg::{
    Pcg32,
    rand_core::{Rng, SeedableRng},
};
use serde::{Deserialize, Serialize};

use crate::format::v2;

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

/// Where an actor is in its own sequence of rolls. It is saved, so loading a game does not roll again.
///
/// Every actor gets one if some rule has a `chance`. Insert one to choose that actor's seed. The
/// generator is PCG32, and gives the same rolls on every platform.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
// A clone gets a stream of its own. With `Ignore`, loading a world would pass over it too.
#[component(clone_behavior = Custom(|_, _| {}))]
#[reflect(opaque, Component, Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[serde(from = "v2::RandomStream", into = "v2::RandomStream")]
pub struct RandomStream(u64);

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

impl RandomStream {
    /// The start of the sequence for this seed.
    pub fn new(seed: u64) -> Self {
        Self(scramble(seed))
    }

    /// A number from 0 up to, but not, 1.
    fn roll(&mut self) -> f64 {
        let mut generator = Pcg32::from_state(self.0, 0);
        let drawn = generator.next_u32();
        self.0 = generator.state();
        f64::from(drawn) / (f64::from(u32::MAX) + 1.0)
    }
}

fn scramble(number: u64) -> u64 {
    Pcg32::seed_from_u64(number).next_u64()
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

/// What is certain or impossible takes no number from the stream.
pub(super) fn roll(world: &mut World, actor: Entity, chance: f64) -> bool {
    if chance <= 0.0 || chance >= 1.0 {
        return chance >= 1.0;
    }
    // An actor that rolls in the frame of its spawn has none yet.
    if world.get::<RandomStream>(actor).is_none() {
        let stream = new_stream(world.get_resource_mut().map(Mut::into_inner), None);
        _ = world
            .get_entity_mut(actor)
            .map(|mut actor| _ = actor.insert(stream));
    }
    world
        .get_mut::<RandomStream>(actor)
        .is_some_and(|mut stream| stream.roll() < chance)
}

impl From<RandomStream> for v2::RandomStream {
    fn from(RandomStream(state): RandomStream) -> Self {
        Self {
            high: (state >> 32) as u32,
            low: state as u32,
        }
    }
}

impl From<v2::RandomStream> for RandomStream {
    fn from(v2::RandomStream { high, low }: v2::RandomStream) -> Self {
        Self(u64::from(high) << 32 | u64::from(low))
    }
}
