//! A link with delay, jitter and loss.

use std::{collections::BTreeMap, time::Duration};

use bevy::prelude::*;
use bevy_replicon::{bytes::Bytes, prelude::*};
use rand_pcg::{
    Pcg32,
    rand_core::{Rng, SeedableRng},
};

#[derive(Clone, Copy, Debug)]
pub struct Quality {
    pub round_trip: Duration,
    /// The most that a packet is later than that, each way.
    pub jitter: Duration,
    pub percent_lost: u32,
}

/// One way of it.
pub struct Wire {
    pub quality: Quality,
    dice: Pcg32,
    /// By arrival, and then by when they were sent.
    on_its_way: BTreeMap<(Duration, usize), (usize, Bytes)>,
    /// For each ordered channel, when its latest message arrives.
    latest: BTreeMap<usize, Duration>,
    /// All that has been given to it, without what it has had to send again.
    pub bytes: usize,
}

impl Wire {
    pub fn new(quality: Quality, seed: u64) -> Self {
        Self {
            quality,
            dice: Pcg32::seed_from_u64(seed),
            on_its_way: default(),
            latest: default(),
            bytes: 0,
        }
    }

    /// What a reliable channel loses is sent again a round trip later, and holds up what follows.
    pub fn send(&mut self, now: Duration, channels: &[Channel], channel: usize, message: Bytes) {
        let Quality {
            round_trip,
            jitter,
            percent_lost,
        } = self.quality;
        self.bytes += message.len();
        let mut arrival = now + round_trip / 2 + jitter * (self.dice.next_u32() % 100) / 100;
        while self.dice.next_u32() % 100 < percent_lost {
            if channels[channel] == Channel::Unreliable {
                return;
            }
            arrival += round_trip + jitter;
        }
        if channels[channel] == Channel::Ordered {
            let latest = self.latest.entry(channel).or_default();
            arrival = arrival.max(*latest);
            *latest = arrival;
        }
        self.on_its_way
            .insert((arrival, self.bytes), (channel, message));
    }

    pub fn receive(&mut self, now: Duration) -> impl Iterator<Item = (usize, Bytes)> {
        self.on_its_way
            .extract_if(..=(now, usize::MAX), |_, _| true)
            .map(|(_, message)| message)
    }
}
