//! Telling the game of hits. The ticks of one instance in a step are summed, and past the step's allowance all are.

use bevy::ecs::entity::Entity;
use bevy::platform::collections::HashMap;

use crate::definition::{HitId, Tags, finite, round_finely};
use crate::engine::{Notice, Walk};
use crate::event::{HitLanded, PoolCause};

/// The places of one victim's sums in the outbox.
pub(in crate::engine) type HitSums = HashMap<(PoolCause, Option<Entity>, HitId, Tags), usize>;

impl Walk<'_> {
    #[inline]
    pub(super) fn tell_hit(&mut self, hit: HitLanded) {
        self.step.paid_out = true;
        let is_summed =
            self.engine.timeline.length.is_some() && matches!(hit.cause, PoolCause::Tick { .. });
        if !is_summed && self.may_emit() {
            return self.tell(hit);
        }
        let events = &mut self.engine.outbox.events;
        let place = *self
            .lists
            .hits
            .entry((hit.cause, hit.dealer, hit.kind, hit.tags))
            .or_insert(events.len());
        let Some((_, Notice::HitLanded(sum))) = events.get_mut(place) else {
            return self.tell(hit);
        };
        for (sum, more) in [
            (&mut sum.amount, hit.amount),
            (&mut sum.absorbed, hit.absorbed),
            (&mut sum.moved, hit.moved),
        ] {
            *sum = round_finely(finite(*sum + more));
        }
        (sum.count, sum.emptied) = (
            sum.count.saturating_add(hit.count),
            sum.emptied | hit.emptied,
        );
    }
}
