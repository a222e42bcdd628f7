use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    definition::{EffectDefinition, EffectId, EffectMask, Tag, finite},
    effect::EffectTicked,
    stat::{ModifierOwner, Origin},
    time::{Cycle, Offline, Span, TimerLength},
};

/// A source that is gone. It ends an effect with `ends_with_source`, which having no source does
/// not.
pub(crate) const LOST_SOURCE: Entity = Entity::PLACEHOLDER;

#[inline]
pub(crate) fn known(source: Option<Entity>) -> Option<Entity> {
    source.filter(|&source| source != LOST_SOURCE)
}

/// The state of an instance, without the pending time of its timer. A time of `None` is permanent.
#[derive(Clone, Debug)]
pub(crate) struct EffectState {
    pub(crate) id: EffectId,
    pub(crate) definition: Option<Arc<EffectDefinition>>,
    pub(crate) source: Option<Entity>,
    pub(crate) magnitude: f64,
    pub(crate) stacks: u32,
    /// Higher than that of each older instance, and each older piece of gear of its actor.
    pub(crate) serial: u64,
    pub(crate) remaining: Option<Span>,
    pub(crate) total: Option<Span>,
    /// The latest application's own duration, if it gave one.
    pub(crate) own_duration: Option<Span>,
    pub(crate) tick: Option<Cycle>,
    pub(crate) status: Status,
    /// The game has replaced or removed its `EffectOf`, and that has yet to be handled.
    pub(crate) is_being_moved: bool,
    pub(crate) timer_length: TimerLength,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    /// Loaded or cloned, and not yet bound to its definition and its actor.
    Unbound,
    Acting,
    Suppressed,
    /// Frozen for an absence.
    Frozen,
    /// Waiting for the reaper.
    Ended,
}

impl EffectState {
    /// Lets time pass, no further than the end, and returns how many ticks fell in it.
    #[inline]
    pub(crate) fn pass(&mut self, span: Span) -> u64 {
        let lived = self.remaining.map_or(span, |left| left.min(span));
        self.remaining = self.remaining.map(|left| left - lived);
        match (self.period(), &mut self.tick) {
            (Some(period), Some(tick)) => tick.run(lived, period),
            _ => 0,
        }
    }

    /// The time until its next tick or its end.
    #[inline]
    pub(crate) fn until_due(&self) -> Option<Span> {
        match self.status {
            Status::Unbound => return Some(Span::ZERO),
            Status::Ended => return None,
            _ => {}
        }
        let tick = self.period().and(self.tick).and_then(|t| t.until_due());
        match (tick, self.remaining) {
            (Some(tick), Some(end)) => Some(tick.min(end)),
            (tick, end) => tick.or(end),
        }
    }

    #[inline]
    pub(crate) fn period(&self) -> Option<Span> {
        self.definition.as_ref()?.period()
    }

    /// Its definition, while it modifies, ticks and blocks.
    #[inline]
    pub(crate) fn acting(&self) -> Option<&EffectDefinition> {
        let definition = self.definition.as_deref();
        definition.filter(|_| self.status == Status::Acting)
    }

    pub(crate) fn is_ended(&self) -> bool {
        self.status == Status::Ended
    }

    pub(crate) fn has_tag(&self, tag: Tag) -> bool {
        let definition = self.definition.as_ref();
        definition.is_some_and(|definition| definition.tags.contains(&tag))
    }

    #[inline]
    pub(crate) fn mask(&self) -> EffectMask {
        let definition = self.definition.as_ref();
        definition
            .map(|found| found.derived.mask)
            .unwrap_or_default()
    }

    pub(crate) fn offline(&self) -> Offline {
        let definition = self.definition.as_ref();
        definition.map_or(Offline::Age, |definition| definition.offline)
    }

    pub(crate) fn known_source(&self) -> Option<Entity> {
        known(self.source)
    }

    pub(crate) fn owner(&self, instance: Entity) -> ModifierOwner {
        ModifierOwner {
            origin: Origin::Effect(instance),
            serial: self.serial,
            magnitude: self.magnitude,
            stacks: self.stacks,
        }
    }

    /// The event for `count` ticks, if it acts and has ticks.
    #[inline]
    pub(crate) fn ticked(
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
    pub(crate) fn partial_share(&self) -> Option<f64> {
        let tick = self.acting()?.tick.as_ref().filter(|tick| tick.partial)?;
        let period = tick.span()?;
        let passed = period - self.tick?.left;
        (!passed.is_zero()).then(|| passed.share_of(period))
    }

    /// Sets the remaining time, and stretches the total where it must.
    pub(crate) fn set_remaining(&mut self, remaining: Option<Span>) {
        self.total = remaining.map(|left| self.total.map_or(left, |total| total.max(left)));
        self.remaining = remaining;
    }

    /// Sets the remaining time, as a full bar.
    pub(crate) fn restart(&mut self, remaining: Option<Span>) {
        self.total = remaining;
        self.remaining = remaining;
    }
}
