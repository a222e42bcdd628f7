//! What ticks do to pools: their own actor's, or those of the actors at its links.

use super::instance::known;
use crate::definition::{Amount, Direction, PoolId, round_finely, round_significant};
use crate::engine::{
    Author, Operation, Reach, Slot, Walk,
    pool::{Movement, PoolOperation, Transfer},
};
use crate::event::EventTime;

/// The pools of an instance's ticks. With both, a tick fills by what it has taken.
#[derive(Clone, Copy, Default)]
pub(in crate::engine) struct TickEnds {
    pub(in crate::engine) drains: Option<(Reach, PoolId)>,
    pub(in crate::engine) fills: Option<(Reach, PoolId)>,
}

#[derive(Clone, Copy)]
pub(super) enum Worth {
    /// That of a whole tick, with how many there are.
    Whole(f64, u64),
    /// That of an immediate or a partial one.
    Once(f64),
}

impl Walk<'_> {
    /// It has neither if a link is missing, if there is no telling what a transfer would take, or if that would go into a
    /// frozen pool.
    #[inline]
    pub(in crate::engine) fn tick_ends(&mut self, slot: Slot) -> TickEnds {
        let Some(own) = self.actor.effects[slot].definition() else {
            return TickEnds::default();
        };
        let (drains, fills) = (own.derived.drains, own.derived.fills);
        let drains = drains.map(|end| (self.reach_link(end.link), end.pool));
        let fills = fills.map(|end| (self.reach_link(end.link), end.pool));
        match (drains, fills) {
            (Some((Reach::Nowhere, _)), _)
            | (_, Some((Reach::Nowhere, _)))
            | (Some((Reach::Later(_), _)), Some(_)) => TickEnds::default(),
            (Some(_), Some((Reach::Here(member), pool)))
                if self
                    .actor_at(member)
                    .pools
                    .as_ref()
                    .is_some_and(|pools| pools.is_frozen(pool)) =>
            {
                TickEnds::default()
            }
            _ => TickEnds { drains, fills },
        }
    }

    pub(super) fn move_tick_pools(&mut self, slot: Slot, worth: Worth, at: EventTime) {
        let TickEnds { drains, fills } = self.tick_ends(slot);
        let instance = &self.actor.effects[slot];
        let (source, cause) = (known(instance.source), instance.tick_cause());
        let (mut taken, magnitude) = (None, instance.magnitude);
        for (end, direction) in [(drains, Direction::Down), (fills, Direction::Up)] {
            let Some((reach, pool)) = end else { continue };
            let amount = taken
                .take()
                .unwrap_or_else(|| self.amount_of(worth, magnitude, (reach, pool), direction));
            if let Reach::Here(member) = reach {
                let movement = Movement {
                    pool,
                    direction,
                    amount,
                    source,
                    cause,
                    at,
                };
                taken = Some(self.on(member, |walk| walk.move_pool(movement)));
            } else {
                let how = if direction == Direction::Up {
                    PoolOperation::Gain
                } else {
                    PoolOperation::Drain
                };
                let operation =
                    Operation::Pool(pool, how, Transfer::new(amount.to_f64()).source(source));
                self.perform_on(reach, operation, &Author::default());
            }
        }
    }

    #[inline]
    fn amount_of(
        &mut self,
        worth: Worth,
        magnitude: f64,
        (reach, pool): (Reach, PoolId),
        direction: Direction,
    ) -> Amount {
        match (worth, reach) {
            (Worth::Whole(each, count), _) => Amount::new(each).times(count),
            // A tick's worth is rounded. One whose magnitude is all that the pool holds takes it.
            (Worth::Once(worth), Reach::Here(member))
                if direction == Direction::Down && round_significant(magnitude) == worth =>
            {
                self.on(member, |walk| {
                    walk.actor.pools.as_ref().map_or(Amount::ZERO, |pools| {
                        let all = pools.value(pool);
                        pools.amount_in(
                            pool,
                            if round_finely(all) == round_finely(magnitude) {
                                all
                            } else {
                                worth
                            },
                        )
                    })
                })
            }
            (Worth::Once(worth), _) => Amount::new(worth),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::rig::Rig;

    const FURNACES: &str = r#"(
        links: ["store"],
        pools: {"sand": (start: 30.5), "glass": (), "ice": (offline: Freeze)},
        effects: {
            "furnace": (duration: "permanent", offline: Run, tick: (every: 10, drains: "sand", fills: "glass")),
            "chill": (duration: "permanent", offline: Run, tick: (every: 10, drains: "sand", fills: "ice")),
            "export": (duration: "permanent", offline: Run, tick: (every: 10, drains: "sand", fills: "store.glass")),
        },
    )"#;

    #[test]
    fn a_transfer_fills_by_what_it_took() {
        let mut rig = Rig::new(FURNACES);
        rig.apply("hut", "furnace");
        rig.away("1h");
        assert_eq!(
            [rig.pool("hut", "sand"), rig.pool("hut", "glass")],
            [0.0, 30.5]
        );
    }

    #[test]
    fn with_a_link_missing_or_a_pool_frozen_it_moves_nothing() {
        let mut rig = Rig::new(FURNACES);
        rig.apply_all("hut", &["chill", "export"]);
        rig.away("1h");
        assert_eq!(rig.pool("hut", "sand"), 30.5);
        rig.link("hut", "store", "barn");
        rig.away("1h");
        assert_eq!(rig.pool("barn", "glass"), 30.5);
    }
}
