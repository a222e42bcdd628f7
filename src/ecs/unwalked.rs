//! The frame of an actor for which nothing follows from what is due: ticks that only tell the game, and charges
//! that come back. Most actors that are due have no more, so they are not lent.

use bevy::prelude::*;

use super::{
    bridge::{Bridge, Simulated},
    clocks::Replica,
    effect::Effects,
    shares::Shares,
    spawn_order::SpawnOrder,
};
use crate::engine::{
    Share,
    cooldown::{Cooldowns, Holds},
    pool::Pools,
    stat::Stats,
};

type Parts = (
    &'static mut Simulated,
    Option<&'static mut Cooldowns>,
    Option<&'static Pools>,
    Option<&'static Stats>,
    Option<&'static Effects>,
    Option<&'static Holds>,
);

#[derive(FromWorld)]
pub(super) struct UnwalkedPass(QueryState<Parts, Without<Replica>>);

impl UnwalkedPass {
    /// `None` if the actor needs a walk. It must be alone, and the frame must have been charged to it.
    #[inline]
    pub(super) fn play(
        &mut self,
        bridge: &mut Bridge,
        shares: &Shares,
        (order, actor): (SpawnOrder, Entity),
    ) -> Option<()> {
        let Share::Runs(tempo) = shares.of(actor) else {
            return None;
        };
        let (mut own, cooldowns, pools, stats, list, holds) =
            self.0.get_mut(bridge.world, actor).ok()?;
        let (effects, cooldowns) = (
            &mut own.bypass_change_detection().0,
            cooldowns.filter(|all| all.0.is_due()),
        );
        let binding = effects.binding();
        let needs_walk = pools.is_some_and(|pools| pools.0.is_due())
            || holds.is_some_and(|holds| !holds.is_empty())
            || !binding.is_bound()
            || list.is_some_and(|list| !list.0.binding.matches(binding))
            || effects.needs_walk()
            || (cooldowns.as_ref())
                .is_some_and(|all| !all.0.binding().matches(binding) || all.needs_walk());
        if needs_walk {
            return None;
        }
        let (definitions, outbox) = (
            &bridge.runtime.definitions,
            &mut bridge.runtime.engine.outbox,
        );
        effects.tick_unwalked(
            actor,
            order.age(),
            |ago| tempo.before_end_of(shares.length, ago),
            outbox,
        );
        if let Some(mut all) = cooldowns
            && all
                .bypass_change_detection()
                .regain_unwalked(actor, stats, definitions, outbox)
        {
            all.set_changed();
        }
        Some(())
    }
}
