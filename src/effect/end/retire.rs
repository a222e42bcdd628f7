//! The one way in which an instance ends, whatever the cause.
//!
//! 1. `EffectState::end` marks it, and it stops acting.
//! 2. `retire` takes it off its actor's list and stats, and queues it for the reaper.
//! 3. `EffectContext::after_end` updates rates, markers and suppression. The fast pass skips this,
//!    since it only ends instances that have none of them.

use bevy::{
    log::{Level, tracing::enabled},
    prelude::*,
};

use super::reaper::reap;
use crate::{
    actor::{EventTime, Phase, ReactionQueue},
    definition::{EffectFilter, EffectId, Suppression},
    effect::{
        EffectContext, EffectEnded, Effects, EndReason,
        context::Access,
        instance::state::{EffectState, Status},
    },
    stat::Stats,
    step::{Consequence, RuleOwner, TimedKind},
    time::{Offline, Span},
};

/// An instance that has been marked as ended, with what its actor has yet to undo.
#[derive(Clone, Copy)]
pub(crate) struct Ended {
    actor: Entity,
    pub(super) instance: Entity,
    id: EffectId,
    source: Option<Entity>,
    stacks: u32,
    magnitude: f64,
    pub(super) undo: Undo,
}

/// The rest of an `EffectEnded`. Instances that end together share it, which keeps a large batch small.
#[derive(Clone, Copy)]
pub(crate) struct EndCause {
    pub(crate) reason: EndReason,
    pub(crate) by: Option<Entity>,
    pub(crate) late: Span,
}

impl Ended {
    #[inline]
    pub(super) fn event(&self, cause: EndCause) -> EffectEnded {
        EffectEnded {
            entity: self.actor,
            instance: self.instance,
            id: self.id,
            source: self.source,
            stacks: self.stacks,
            magnitude: self.magnitude,
            reason: cause.reason,
            ended_by: cause.by,
            late: cause.late.into(),
        }
    }
}

/// What an instance was doing to its actor when it ended.
#[derive(Clone, Copy)]
pub(crate) struct Undo {
    modifiers: bool,
    tags: bool,
    suppression: bool,
}

/// What an end has yet to add to the queue of consequences.
pub(crate) struct AfterEnd {
    pub(crate) follow_up: Option<Consequence>,
    /// What the instance was, if some rule waits for its end.
    pub(crate) owner: Option<RuleOwner>,
    pub(crate) reason: EndReason,
}

impl EffectState {
    #[inline(always)]
    pub(crate) fn end(&mut self, actor: Entity, instance: Entity) -> Ended {
        debug_assert!(!self.is_ended(), "each instance ends once");
        // One that a load has overwritten in place is unbound, and may still be acting on its actor.
        let (acting, unbound) = (self.acting(), self.status == Status::Unbound);
        let undo = Undo {
            modifiers: unbound || acting.is_some_and(|it| !it.modifiers.is_empty()),
            tags: unbound || acting.is_some_and(|it| !it.tags.is_empty()),
            suppression: unbound
                || acting.is_some_and(|it| it.derived.suppression != Suppression::None),
        };
        self.status = Status::Ended;
        Ended {
            actor,
            instance,
            id: self.id(),
            source: self.known_source(),
            stacks: self.stacks,
            magnitude: self.magnitude,
            undo,
        }
    }
}

/// Takes instances off the lists and the stats of their actors.
#[inline]
pub(crate) fn remove_from_actors(world: &mut World, ends: &[Ended]) {
    for own in ends.chunk_by(|a, b| a.actor == b.actor) {
        let Ok(mut actor) = world.get_entity_mut(own[0].actor) else {
            continue;
        };
        if let Some(mut list) = actor.get_mut::<Effects>() {
            list.0.remove_each(own.iter().map(|it| it.instance));
        }
        if own.iter().any(|ended| ended.undo.modifiers)
            && let Some(mut stats) = actor.get_mut::<Stats>()
        {
            (own.iter()).for_each(|it| stats.remove_effect_modifiers(it.instance));
            stats.recompute();
        }
    }
}

/// Takes instances that ended at one instant off their actors, and queues them for the reaper.
pub(crate) fn retire(
    world: &mut World,
    at: EventTime,
    cause: EndCause,
    ends: impl AsRef<[Ended]> + Send + Sync + 'static,
) {
    for ended in ends.as_ref().iter().take_while(|_| enabled!(Level::DEBUG)) {
        let (actor, id, instance) = (ended.actor, ended.id, ended.instance);
        debug!(
            "{actor}: \"{id}\" ({instance}) has ended: {:?}",
            cause.reason
        );
    }
    remove_from_actors(world, ends.as_ref());
    if let Some(mut queue) = world.get_resource_mut::<ReactionQueue>() {
        queue.run(at, move |world| reap(world, cause, ends.as_ref()));
    }
}

impl EffectContext<'_> {
    pub(crate) fn end(&mut self, instance: Entity, reason: EndReason) {
        self.end_by(instance, reason, None);
    }

    pub(crate) fn end_by(&mut self, instance: Entity, reason: EndReason, by: Option<Entity>) {
        let after = self.end_unqueued(instance, reason, by);
        self.queue_after_end(after);
    }

    #[inline]
    pub(crate) fn queue_after_end(
        &mut self,
        AfterEnd {
            follow_up,
            owner,
            reason,
        }: AfterEnd,
    ) {
        self.step.consequences.extend(follow_up);
        owner
            .iter()
            .for_each(|owner| self.queue_ended(owner, reason));
    }

    pub(crate) fn end_unqueued(
        &mut self,
        instance: Entity,
        reason: EndReason,
        by: Option<Entity>,
    ) -> AfterEnd {
        let (actor, expired) = (self.step.actor, reason == self.expired());
        let mut at = self.step.event_time(Phase::Consequences);
        let end_of_time = self.step.event_time(Phase::Ends);
        let is_in_queue = self.step.is_in_queue;
        let ended = self.edit(instance, Access::Change, |state| {
            // One that ends as it starts, or by a consequence, must not be reported before its cause.
            if expired && !is_in_queue && !state.total.is_some_and(Span::is_zero) {
                at = end_of_time.with_serial(state.serial);
            }
            let then = state.definition().and_then(|found| found.then);
            let follow_up = then.filter(|_| expired).map(|id| Consequence::FollowUp {
                id,
                source: state.source,
                magnitude: state.magnitude,
                captured: state.captured().clone(),
            });
            let pays_out = expired && state.offline == Offline::Run;
            let owner = state.before_end(instance);
            (state.end(actor, instance), follow_up, pays_out, owner)
        });
        let Some((ended, follow_up, pays_out, owner)) = ended else {
            return AfterEnd {
                follow_up: None,
                owner: None,
                reason,
            };
        };
        self.step.paid_out |= pays_out;
        self.send_ticks(instance);
        let late = self.step.before_end;
        retire(self.world, at, EndCause { reason, by, late }, [ended]);
        self.after_end(ended.undo);
        AfterEnd {
            follow_up,
            owner,
            reason,
        }
    }

    pub(crate) fn after_end(&mut self, undo: Undo) {
        self.walk.tags_changed |= undo.tags;
        if undo.modifiers {
            self.walk.follow_stats(self.world, self.step);
        }
        if undo.suppression {
            self.update_suppression();
        }
    }

    pub(crate) fn end_where(&mut self, reason: EndReason, wanted: impl Fn(&EffectState) -> bool) {
        for instance in self.find(EffectFilter::ANY, wanted) {
            self.end(instance, reason);
        }
    }

    /// Ends every instance, before those of a snapshot are restored.
    pub(crate) fn replace_all(&mut self) {
        self.end_where(EndReason::Replaced, |_| true);
    }
}
