//! The random numbers that `chance` and `random` are rolled with.

use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::engine::Walk;
use crate::format::v2;

/// Where an actor is in its own sequence of rolls. It is saved, so loading a game does not roll again.
///
/// Every actor gets one if some rule has a `chance`, or some action a `random`. Insert one to choose that actor's
/// seed. The generator is PCG32, and gives the same rolls on every platform.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "v2::RandomStream", into = "v2::RandomStream")]
pub struct RandomStream(u64);

impl RandomStream {
    /// The start of the sequence for this seed.
    pub fn new(seed: u64) -> Self {
        Self(scramble(seed))
    }

    /// A number from 0 up to, but not, 1.
    pub(in crate::engine) fn roll(&mut self) -> f64 {
        let mut generator = Pcg32::from_state(self.0, 0);
        let drawn = generator.next_u32();
        self.0 = generator.state();
        f64::from(drawn) / (f64::from(u32::MAX) + 1.0)
    }
}

pub(crate) fn scramble(number: u64) -> u64 {
    Pcg32::seed_from_u64(number).next_u64()
}

impl Walk<'_> {
    /// What is certain or impossible takes no number from the stream.
    pub(super) fn roll(&mut self, chance: f64) -> bool {
        if chance <= 0.0 || chance >= 1.0 {
            return chance >= 1.0;
        }
        if self.is_predicted() {
            self.step.has_guessed = true;
            return false;
        }
        self.stream().roll() < chance
    }

    pub(super) fn stream(&mut self) -> &mut RandomStream {
        self.step.changed.random = true;
        self.actor
            .random
            .get_or_insert_with(|| self.host.new_stream())
    }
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

#[cfg(test)]
mod tests {
    use crate::engine::rig::Rig;
    use crate::engine::rule::Signal;

    #[test]
    fn a_chance_fires_its_share_and_what_is_certain_takes_no_roll() {
        let mut rig = Rig::new(
            r#"(effects: {"luck": (duration: 9, on: [(when: Signal("roll"), chance: "signal.amount", do: [Emit("hit")])])})"#,
        );
        rig.apply("hero", "luck");
        let start = rig.actor("hero").random.clone();
        let mut hits = |chance| {
            (0..1000).for_each(|_| rig.signal("hero", Signal::new("roll").amount(chance)));
            (rig.emitted().len(), rig.actor("hero").random == start)
        };
        assert_eq!([hits(0.0), hits(1.0)], [(0, true), (1000, true)]);
        assert!(matches!(hits(0.25), (200..300, false)));
    }
}
