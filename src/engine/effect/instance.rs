//! One instance of an effect, and how time passes for it.

use std::{num::NonZeroU32, ops::Range, sync::Arc};

use bevy::ecs::entity::Entity;

use crate::definition::{
    Basin, Capture, EffectDefinition, EffectId, Stacking, Tag, finite, round_significant,
};
use crate::engine::stat::{CapturedStats, ModifierOwner, Origin};
use crate::event::PoolCause;
use crate::format::v3::Permanence;
use crate::time::{Carry, Cycle, Moment, Offline, Rate, Span};

/// A source that is gone. It ends an effect with `ends_with_source`, which having no source does
/// not.
pub(crate) const LOST_SOURCE: Entity = Entity::PLACEHOLDER;

/// The lowest bits are those of the highest indexes, which no game reaches. 1 is the placeholder.
const STAND_INS: Range<u64> = 2..1 << 28;

/// An id that no entity has. It stands for a saved key, as a source or as the end of a link, while no entity
/// has that key.
pub(crate) fn stand_in(number: usize) -> Entity {
    Entity::from_bits(STAND_INS.start + number as u64)
}

#[inline]
pub(crate) fn is_awaited(entity: Entity) -> bool {
    STAND_INS.contains(&entity.to_bits())
}

/// Without what is lost or awaited.
#[inline]
pub(crate) fn known(source: Option<Entity>) -> Option<Entity> {
    source.filter(|&source| source != LOST_SOURCE && !is_awaited(source))
}

/// A time of `None` is permanent.
#[derive(Clone, Debug)]
pub(crate) struct Instance {
    pub(crate) entity: Entity,
    pub(super) definition: Defined,
    pub(crate) source: Option<Entity>,
    pub(crate) magnitude: f64,
    pub(crate) stacks: u32,
    /// Higher than that of each older instance, and each older piece of gear of its actor.
    pub(crate) serial: u64,
    pub(super) remaining: Option<Span>,
    pub(crate) total: Option<Span>,
    pub(super) tick: Option<Cycle>,
    /// Only an instance that has formulas, a target or a duration of its own pays for this.
    pub(super) formulas: Option<Box<FormulaState>>,
    /// That of its definition. It is kept for when that is missing.
    pub(crate) offline: Offline,
    /// What its definition was when its time was last in line with that. Older saves do not say.
    pub(super) defined_as: Option<Permanence>,
    pub(crate) status: Status,
    /// When `remaining` and `tick` were as they are.
    pub(crate) as_of: Moment,
    /// Its next tick or its end.
    pub(super) due: Moment,
    pub(super) news: News,
    /// Whether the game is told of it only if it outlasts the step.
    pub(super) is_untold: bool,
    /// Where its event of ticks is in the outbox, plus one. Those of a step are summed there.
    pub(super) ticks_at: Option<NonZeroU32>,
}

#[derive(Clone, Debug)]
pub(super) enum Defined {
    Yes(Arc<EffectDefinition>),
    /// With the name alone, which is smaller than an id.
    No(&'static str),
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
    /// The time that the latest application gave for one stack, if that had a `scale`.
    pub(crate) scaled_duration: Option<Span>,
    /// The latest application's own duration, if it gave one.
    pub(crate) own_duration: Option<Span>,
    pub(crate) target: Option<Entity>,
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

/// What the current walk has done to an instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum News {
    None,
    /// Its copy counts that by itself.
    Ticked,
    Changed,
    /// Its source or its target is new too, or must be watched again.
    Sourced,
    Started,
}

impl Instance {
    /// An unbound one, with no time and no entity.
    pub(super) fn blank(definition: Defined) -> Self {
        Self {
            entity: Entity::PLACEHOLDER,
            definition,
            source: None,
            magnitude: 1.0,
            stacks: 1,
            serial: 0,
            remaining: None,
            total: None,
            tick: None,
            formulas: None,
            offline: Offline::Age,
            defined_as: None,
            status: Status::Unbound,
            as_of: Moment::default(),
            due: Moment::default(),
            news: News::None,
            is_untold: false,
            ticks_at: None,
        }
    }

    #[inline]
    pub(crate) fn id(&self) -> EffectId {
        match &self.definition {
            Defined::Yes(definition) => definition.id(),
            Defined::No(name) => EffectId::new(name),
        }
    }

    #[inline]
    pub(crate) fn definition(&self) -> Option<&Arc<EffectDefinition>> {
        match &self.definition {
            Defined::Yes(definition) => Some(definition),
            Defined::No(_) => None,
        }
    }

    pub(crate) fn captured(&self) -> &CapturedStats {
        (self.formulas.as_ref()).map_or(CapturedStats::NONE, |formulas| &formulas.captured)
    }

    /// It may be a stand-in.
    #[inline]
    pub(crate) fn target(&self) -> Option<Entity> {
        self.formulas.as_ref()?.target
    }

    #[inline]
    pub(crate) fn set_target(&mut self, target: Option<Entity>) {
        if target != self.target() {
            self.formulas.get_or_insert_default().target = target;
        }
    }

    #[inline]
    pub(super) fn own_duration(&self) -> Option<Span> {
        self.formulas.as_ref()?.own_duration
    }

    #[inline]
    pub(super) fn set_own_duration(&mut self, duration: Option<Span>) {
        if duration != self.own_duration() {
            self.formulas.get_or_insert_default().own_duration = duration;
        }
    }

    /// Its target, if the two must share a timeline.
    pub(in crate::engine) fn tied_target(&self) -> Option<Entity> {
        self.target().filter(|_| {
            self.definition()
                .is_some_and(|own| own.derived.is_tied_to_target)
        })
    }

    /// The time that its latest application gave for one stack. `None` is permanent.
    pub(super) fn given_duration(&self) -> Option<Span> {
        let scaled = self.formulas.as_ref().and_then(|own| own.scaled_duration);
        scaled
            .or(self.own_duration())
            .or_else(|| self.definition()?.duration.span())
    }

    #[inline]
    pub(super) fn set_given_duration(
        &mut self,
        definition: &EffectDefinition,
        duration: Option<Span>,
    ) {
        if definition.scale.is_some() || self.formulas.is_some() {
            self.formulas.get_or_insert_default().scaled_duration =
                duration.filter(|_| definition.scale.is_some());
        }
    }

    /// What its ticks move pools as.
    #[inline]
    pub(in crate::engine) fn tick_cause(&self) -> PoolCause {
        PoolCause::Tick {
            id: self.id(),
            instance: if self.is_untold {
                Entity::PLACEHOLDER
            } else {
                self.entity
            },
        }
    }

    /// Whether it waits for its turn in a queue, and so stands still.
    #[inline]
    pub(crate) fn is_queued(&self) -> bool {
        self.status == Status::Suppressed
            && self.definition().is_some_and(|own| own.exclusive_queue())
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

    /// The share of a period that a last tick is worth, now that its time or that of a stack has run out.
    ///
    /// A `scale` and a `rate` are rounded apart, so a hasted channel's last tick misses its end by a few nanoseconds.
    /// One that is so near, on either side, is the last. Zero means that it has just come.
    pub(super) fn last_share(&self) -> Option<f64> {
        let (tick, cycle) = (self.acting()?.tick.as_ref()?, self.tick?);
        let stacks = if self.acting()?.stacking() == Stacking::PerStack {
            self.stacks
        } else {
            1
        };
        let given = self.given_duration().unwrap_or_default() * stacks;
        let (period, slack) = (tick.span()?, Span::from(given.nanos() / 100_000_000));
        let is_near = |span: Span| {
            span.is_zero()
                || Cycle::new(span, cycle.rate)
                    .until_due()
                    .is_some_and(|time| time <= slack)
        };
        match period - cycle.left {
            Span::ZERO => None,
            passed if is_near(passed) => Some(0.0),
            _ if is_near(cycle.left) => Some(1.0),
            passed => (tick.partial && !self.loses_one_stack()).then(|| passed.share_of(period)),
        }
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

    /// Whether it is neither frozen nor ended, and so takes part in the game.
    #[inline]
    pub(in crate::engine) fn takes_part(&self) -> bool {
        matches!(self.status, Status::Acting | Status::Suppressed)
    }

    /// Whether it follows the stats of its source.
    #[inline]
    pub(in crate::engine) fn is_live(&self) -> bool {
        self.definition()
            .is_some_and(|own| own.capture == Capture::Live)
    }

    #[inline]
    pub(in crate::engine) fn is_tied_to_source(&self) -> bool {
        self.definition()
            .is_some_and(|own| own.derived.is_tied_to_source)
    }

    #[inline]
    pub(in crate::engine) fn basin(&self) -> Option<Basin> {
        self.definition()?.derived.basin
    }

    pub(in crate::engine) fn owner(&self) -> ModifierOwner {
        ModifierOwner {
            origin: Origin::Effect(self.entity),
            serial: self.serial,
            magnitude: self.magnitude,
            stacks: self.modifier_copies(),
        }
    }

    /// The time that has passed for it since `as_of`.
    #[inline]
    fn pending(&self, now: Moment) -> Span {
        match self.status {
            Status::Frozen | Status::Ended => Span::ZERO,
            _ if self.is_queued() => Span::ZERO,
            _ => now.since(self.as_of),
        }
    }

    /// The time until its end at its rate. `None` if it is permanent or queued, or its rate is zero.
    #[inline]
    pub(crate) fn until_end(&self, now: Moment) -> Option<Span> {
        self.time_needed(now)
            .filter(|left| left.is_zero() || !self.is_queued())
    }

    /// The same, from when it has its turn in a queue.
    #[inline]
    pub(crate) fn time_needed(&self, now: Moment) -> Option<Span> {
        let left = match &self.formulas {
            None => self.remaining?,
            Some(formulas) => formulas.rate.time_for(self.remaining?, formulas.carry)?,
        };
        Some(left - self.pending(now))
    }

    /// No tick may have come since `as_of`.
    #[inline]
    pub(in crate::engine) fn until_tick(&self, now: Moment) -> Option<Span> {
        Some(self.tick.filter(|_| !self.is_queued())?.until_due()? - self.pending(now))
    }

    /// Before any rate.
    pub(crate) fn remaining_at(&self, now: Moment) -> Option<Span> {
        let (rate, mut carry) = (self.formulas.as_ref())
            .map_or_else(Default::default, |formulas| (formulas.rate, formulas.carry));
        Some(self.remaining? - Span::from_nanos(rate.convert(self.pending(now), &mut carry)))
    }

    /// The time between its ticks at their current rate.
    pub(crate) fn tick_period(&self) -> Option<Span> {
        Cycle::new(self.period()?, self.tick?.rate).until_due()
    }

    /// Lets time pass, no further than its end. Returns how many ticks fell in it, and how long ago the
    /// first one was.
    #[inline]
    pub(crate) fn pass_to(&mut self, now: Moment) -> Option<(u64, Span)> {
        let pending = self.pending(now);
        self.as_of = now;
        if pending.is_zero() {
            return None;
        }
        let lived = self
            .until_end(now)
            .map_or(pending, |left| left.min(pending));
        if let Some(left) = &mut self.remaining {
            let own = self
                .formulas
                .as_deref_mut()
                .map(|own| own.rate.convert(lived, &mut own.carry));
            *left = *left - own.map_or(lived, Span::from_nanos);
        }
        let (period, before) = (self.period()?, self.tick?);
        let count = self.tick.as_mut()?.run(lived, period);
        (count > 0).then(|| (count, pending - before.until_due().unwrap_or_default()))
    }
}
