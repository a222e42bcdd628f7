use std::sync::Arc;

use bevy::prelude::*;

use super::list::ListEntry;
use crate::{
    definition::{EffectDefinition, EffectId, Tag, finite, round_significant},
    effect::EffectTicked,
    format::v3::Permanence,
    stat::{CapturedStats, ModifierOwner, Origin},
    time::{Carry, Cycle, Offline, Rate, Span, TimerLength},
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
    pub(crate) binding: Binding,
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
    /// Only an instance that has formulas pays for this.
    pub(crate) formulas: Option<Box<FormulaState>>,
    /// That of its definition. It is kept for when that is missing.
    pub(crate) offline: Offline,
    /// What its definition was when its time was last in line with that. Older saves do not say.
    pub(crate) defined_as: Option<Permanence>,
    pub(crate) status: Status,
    /// The game has replaced or removed its `EffectOf`, and that has yet to be handled.
    pub(crate) is_being_moved: bool,
    pub(crate) timer_length: TimerLength,
}

#[derive(Clone, Debug)]
pub(crate) enum Binding {
    Defined(Arc<EffectDefinition>),
    Undefined(EffectId),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct FormulaState {
    /// The stats of the source, from the latest application.
    pub(crate) captured: CapturedStats,
    /// The value of the tick's `amount`.
    pub(crate) tick_amount: f64,
    /// How fast the duration runs.
    pub(crate) rate: Rate,
    pub(crate) carry: Carry,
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
    #[inline]
    pub(crate) fn id(&self) -> EffectId {
        match &self.binding {
            Binding::Defined(definition) => definition.id(),
            Binding::Undefined(id) => *id,
        }
    }

    #[inline]
    pub(crate) fn definition(&self) -> Option<&Arc<EffectDefinition>> {
        match &self.binding {
            Binding::Defined(definition) => Some(definition),
            Binding::Undefined(_) => None,
        }
    }

    pub(crate) fn captured(&self) -> &CapturedStats {
        (self.formulas.as_ref()).map_or(CapturedStats::NONE, |formulas| &formulas.captured)
    }

    /// The time until its end at its rate. `None` if it is permanent, or stands still.
    #[inline]
    pub(crate) fn until_end(&self) -> Option<Span> {
        match &self.formulas {
            None => self.remaining,
            Some(formulas) => formulas.rate.time_for(self.remaining?, formulas.carry),
        }
    }

    /// Its remaining time once `span` has passed at its rate, with the carry that this leaves.
    #[inline]
    pub(crate) fn remaining_after(&self, span: Span) -> Option<(Span, Carry)> {
        let left = self.remaining?;
        let Some(&FormulaState {
            rate, mut carry, ..
        }) = self.formulas.as_deref()
        else {
            return Some((left - span, Carry::default()));
        };
        Some((
            left - Span::from_nanos(rate.convert(span, &mut carry)),
            carry,
        ))
    }

    /// Its remaining time, its carry and its tick, as [`pass`](Self::pass) would leave them.
    pub(crate) fn times_after(&self, span: Span) -> (Option<Span>, Carry, Option<Cycle>) {
        let lived = self.until_end().map_or(span, |left| left.min(span));
        let (remaining, carry) = self.remaining_after(lived).unzip();
        let mut tick = self.tick;
        if let Some((tick, period)) = tick.as_mut().zip(self.period()) {
            tick.run(lived, period);
        }
        let unchanged = self.formulas.as_ref().map(|it| it.carry);
        (remaining, carry.or(unchanged).unwrap_or_default(), tick)
    }

    /// Lets time pass, no further than the end, and returns how many ticks fell in it.
    #[inline(always)]
    pub(crate) fn pass(&mut self, span: Span) -> u64 {
        let lived = self.until_end().map_or(span, |left| left.min(span));
        if let Some((left, carry)) = self.remaining_after(lived) {
            self.remaining = Some(left);
            self.formulas.iter_mut().for_each(|it| it.carry = carry);
        }
        match (self.period(), &mut self.tick) {
            (Some(period), Some(tick)) => tick.run(lived, period),
            _ => 0,
        }
    }

    /// The time until its next tick or its end.
    #[inline(always)]
    pub(crate) fn until_due(&self) -> Option<Span> {
        match self.status {
            Status::Unbound => return Some(Span::ZERO),
            Status::Ended => return None,
            _ => {}
        }
        let tick = self.period().and(self.tick).and_then(|t| t.until_due());
        match (tick, self.until_end()) {
            (Some(tick), Some(end)) => Some(tick.min(end)),
            (tick, end) => tick.or(end),
        }
    }

    #[inline]
    pub(crate) fn period(&self) -> Option<Span> {
        self.definition()?.period()
    }

    /// Its definition, while it modifies, ticks and blocks.
    #[inline]
    pub(crate) fn acting(&self) -> Option<&EffectDefinition> {
        let definition = self.definition().map(Arc::as_ref);
        definition.filter(|_| self.status == Status::Acting)
    }

    pub(crate) fn is_ended(&self) -> bool {
        self.status == Status::Ended
    }

    pub(crate) fn has_tag(&self, tag: Tag) -> bool {
        let definition = self.definition();
        definition.is_some_and(|definition| definition.tags.contains(&tag))
    }

    #[inline]
    pub(crate) fn list_entry(&self) -> ListEntry {
        let derived = self
            .definition()
            .map(|it| (it.derived.mask, it.derived.interests));
        let (mask, interests) = derived.unwrap_or_default();
        ListEntry {
            source: self.source,
            mask,
            serial: self.serial,
            interests,
        }
    }

    pub(crate) fn known_source(&self) -> Option<Entity> {
        known(self.source)
    }

    pub(crate) fn owner(&self, instance: Entity) -> ModifierOwner {
        ModifierOwner {
            origin: Origin::Effect(instance),
            serial: self.serial,
            magnitude: self.magnitude,
            stacks: self.modifier_copies(),
        }
    }

    #[inline]
    pub(crate) fn modifier_copies(&self) -> u32 {
        let counts_once = self.definition().is_some_and(|it| !it.stack_modifiers());
        if counts_once { 1 } else { self.stacks }
    }

    /// What one tick is worth now.
    #[inline(always)]
    pub(crate) fn tick_worth(&self) -> Option<f64> {
        let amount = &self.definition()?.tick.as_ref()?.amount;
        let amount = (amount.as_number()).or_else(|| Some(self.formulas.as_ref()?.tick_amount))?;
        Some(round_significant(
            finite(amount * self.magnitude) * f64::from(self.stacks),
        ))
    }

    /// The event for `count` ticks, if it acts and has ticks.
    #[inline(always)]
    pub(crate) fn ticked(
        &self,
        actor: Entity,
        instance: Entity,
        count: u64,
    ) -> Option<EffectTicked> {
        self.acting().filter(|_| count > 0)?;
        let each = self.tick_worth()?;
        Some(EffectTicked {
            entity: actor,
            instance,
            id: self.id(),
            source: self.known_source(),
            stacks: self.stacks,
            magnitude: self.magnitude,
            count,
            amount: if count == 1 {
                each
            } else {
                round_significant(each * count as f64)
            },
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
