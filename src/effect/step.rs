//! One played step of one instance, where it touches no other. The rest is the `EffectContext`'s.

use bevy::prelude::*;

use super::{Effect, EffectEnded, EffectTicked, EndReason, Markers};
use crate::{
    actor::EventTime,
    definition::{EffectDefinition, Expiry},
    time::Span,
};

/// What an effect whose fuse has burnt down needs.
pub(crate) enum Due {
    Link,
    /// It ticks or ends, and nothing else comes of that.
    Alone,
    /// It ends, with a knock-on.
    Walk,
}

/// An end without a knock-on.
pub(crate) struct PlainEnd {
    pub(crate) before_end: Span,
    pub(crate) serial: u64,
    pub(crate) event: EffectEnded,
}

impl Effect {
    #[inline]
    pub(crate) fn due(&self, markers: Option<&Markers>) -> Due {
        let has_consequences = |definition: &EffectDefinition| {
            !definition.modifiers.is_empty()
                || definition.then.is_some()
                || definition.exclusive.is_some()
                || definition.expiry == Expiry::OneStack
                || definition.tick().is_some_and(|tick| tick.partial)
                || markers.is_some_and(|markers| markers.follow(definition))
        };
        if self.is_unbound() {
            Due::Link
        } else if self.expiry().is_some() && self.definition().is_some_and(has_consequences) {
            Due::Walk
        } else {
            Due::Alone
        }
    }

    /// Plays a step for which it is [`Due::Alone`].
    #[inline]
    pub(crate) fn step(
        &mut self,
        actor: Entity,
        instance: Entity,
    ) -> (Option<(EventTime, EffectTicked)>, Option<PlainEnd>) {
        let expiry = self.expiry();
        self.catch_up(Span::ZERO, |state, ticks| {
            let ticked = ticks.and_then(|ticks| ticks.event(state, actor, instance));
            let end = expiry.map(|before_end| PlainEnd {
                before_end,
                serial: state.serial,
                event: state.end(actor, instance, EndReason::Expired),
            });
            (ticked, end)
        })
    }

    /// Plays a step on a client: no ticks, and at zero it waits for the server's word.
    pub(crate) fn count_down_only(&mut self) {
        self.catch_up(Span::ZERO, |_, _| {});
    }

    /// Takes back what has been burnt since its state was last brought up to date.
    pub(crate) fn refund_pending_time(&mut self) {
        self.reschedule(Span::ZERO);
    }
}
