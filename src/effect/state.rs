use std::sync::Arc;

use bevy::prelude::*;

use super::{EffectEnded, EffectTicked, EndReason};
use crate::{
    definition::{EffectDefinition, EffectId, Sketch, Tag, finite},
    stat::{Grant, Origin},
    time::{Cycle, FuseLength, Offline, Span},
};

/// Stands for a source that is gone. Unlike no source at all, that matters to `ends_with_source`.
pub(crate) const LOST: Entity = Entity::PLACEHOLDER;

#[inline]
pub(super) fn known(source: Option<Entity>) -> Option<Entity> {
    source.filter(|&source| source != LOST)
}

/// Everything about an instance, as of the moment its fuse was lit. `None` for a time is for ever.
#[derive(Clone, Debug)]
pub(super) struct State {
    pub(super) id: EffectId,
    pub(super) definition: Option<Arc<EffectDefinition>>,
    pub(super) source: Option<Entity>,
    pub(super) magnitude: f64,
    pub(super) stacks: u32,
    /// Rises with each instance and each piece of gear of one actor.
    pub(super) serial: u64,
    pub(super) remaining: Option<Span>,
    pub(super) total: Option<Span>,
    /// The latest application's own duration, if it gave one.
    pub(super) own_duration: Option<Span>,
    pub(super) tick: Option<Cycle>,
    pub(super) standing: Standing,
    pub(super) fuse_length: FuseLength,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    /// Loaded or cloned, and not yet joined to its definition and its actor.
    Unlinked,
    Acting,
    Suppressed,
    /// Frozen for an absence.
    Aside,
    /// Its event is with the reaper.
    Ended,
}

impl State {
    /// Lets time pass, no further than the end, and returns how many ticks fell in it.
    #[inline]
    pub(super) fn pass(&mut self, span: Span) -> u64 {
        let lived = self.remaining.map_or(span, |left| left.min(span));
        self.remaining = self.remaining.map(|left| left - lived);
        match (self.period(), &mut self.tick) {
            (Some(period), Some(tick)) => tick.run(lived, period),
            _ => 0,
        }
    }

    /// The time until its next tick or its end.
    #[inline]
    pub(super) fn until_due(&self) -> Option<Span> {
        match self.standing {
            Standing::Unlinked => return Some(Span::ZERO),
            Standing::Ended => return None,
            _ => {}
        }
        let tick = self.period().and(self.tick).and_then(|t| t.until_due());
        match (tick, self.remaining) {
            (Some(tick), Some(end)) => Some(tick.min(end)),
            (tick, end) => tick.or(end),
        }
    }

    #[inline]
    pub(super) fn period(&self) -> Option<Span> {
        self.definition.as_ref()?.period()
    }

    /// Its definition, while it modifies, ticks and blocks.
    #[inline]
    pub(super) fn acting(&self) -> Option<&EffectDefinition> {
        let definition = self.definition.as_deref();
        definition.filter(|_| self.standing == Standing::Acting)
    }

    pub(super) fn is_ended(&self) -> bool {
        self.standing == Standing::Ended
    }

    /// Stops it acting, and returns the one event for its end.
    #[inline]
    pub(super) fn end(
        &mut self,
        actor: Entity,
        instance: Entity,
        reason: EndReason,
    ) -> EffectEnded {
        self.standing = Standing::Ended;
        EffectEnded {
            entity: actor,
            instance,
            id: self.id,
            source: self.known_source(),
            stacks: self.stacks,
            magnitude: self.magnitude,
            reason,
        }
    }

    pub(super) fn has_tag(&self, tag: Tag) -> bool {
        let definition = self.definition.as_ref();
        definition.is_some_and(|definition| definition.tags.contains(&tag))
    }

    #[inline]
    pub(super) fn sketch(&self) -> Sketch {
        let definition = self.definition.as_ref();
        definition.map(|found| found.sketch).unwrap_or_default()
    }

    pub(super) fn offline(&self) -> Offline {
        let definition = self.definition.as_ref();
        definition.map_or(Offline::Age, |definition| definition.offline)
    }

    pub(super) fn known_source(&self) -> Option<Entity> {
        known(self.source)
    }

    pub(super) fn grant(&self, instance: Entity) -> Grant {
        Grant {
            origin: Origin::Effect(instance),
            serial: self.serial,
            magnitude: self.magnitude,
            stacks: self.stacks,
        }
    }

    /// The event for `count` ticks, if it acts and has ticks.
    #[inline]
    pub(super) fn ticked(
        &self,
        actor: Entity,
        instance: Entity,
        count: u64,
    ) -> Option<EffectTicked> {
        let tick = self.acting().filter(|_| count > 0)?.tick.as_ref()?;
        let each = finite(tick.amount * self.magnitude) * f64::from(self.stacks);
        Some(EffectTicked {
            entity: actor,
            instance,
            id: self.id,
            source: self.known_source(),
            stacks: self.stacks,
            magnitude: self.magnitude,
            count,
            amount: finite(each * count as f64),
        })
    }

    /// The share of a period that a `partial` tick would be worth now.
    pub(super) fn partial_share(&self) -> Option<f64> {
        let tick = self.acting()?.tick.as_ref().filter(|tick| tick.partial)?;
        let period = tick.span()?;
        let passed = period - self.tick?.left;
        (!passed.is_zero()).then(|| passed.share_of(period))
    }

    /// Sets the remaining time, and stretches the total where it must.
    pub(super) fn set_remaining(&mut self, remaining: Option<Span>) {
        self.total = remaining.map(|left| self.total.map_or(left, |total| total.max(left)));
        self.remaining = remaining;
    }

    /// Sets the remaining time, as a full bar.
    pub(super) fn restart(&mut self, remaining: Option<Span>) {
        self.total = remaining;
        self.remaining = remaining;
    }
}
