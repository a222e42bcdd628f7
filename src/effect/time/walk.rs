//! Effects in the walk. Their breakpoints are their expiries, ticks that fire rules, and some of the
//! ticks that move pools.
//!
//! Other ticks need none: an instance counts the ticks in its pending time whenever it is edited, which
//! is always before its stacks, magnitude, rate or status change.

use std::{cmp::Reverse, collections::BinaryHeap};

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{fast_pass::EffectPass, walked_ticks::WalkedTicks};
use crate::{
    actor::{EventTime, Held, Phase, announce, is_replica},
    definition::{Definitions, EffectDefinition, EffectFilter, Readers, finite, round_significant},
    effect::{
        Apply, Effect, EffectContext, EffectTicked, Effects,
        apply::resolve::Applier,
        context::{Access, Instances},
        instance::relationship::instances,
        status::marker::sync_markers,
    },
    stat::Stats,
    step::{Consequence, Step, Timed, TimedKind, TimerState},
    time::{Span, TimeMode},
};

#[derive(Default)]
pub(crate) struct EffectWalk {
    /// Earliest and then oldest first. An entry is ignored if its instance has changed since.
    pub(crate) expiries: BinaryHeap<(Span, Reverse<u64>, Entity)>,
    /// The instances that expire at the current instant, oldest first.
    pub(crate) expiring: Vec<Entity>,
    /// Summed, so that each instance sends one event for the step.
    ticks: EntityHashMap<(EventTime, EffectTicked)>,
    pub(crate) tags_changed: bool,
    /// Whether an instance whose ticks are walked has changed.
    pub(crate) tickers_changed: bool,
    pub(super) walked_ticks: WalkedTicks,
}

impl EffectWalk {
    #[inline]
    pub(crate) fn context<'a>(
        &'a mut self,
        world: &'a mut World,
        step: &'a mut Step,
    ) -> EffectContext<'a> {
        let walk = self;
        EffectContext { world, step, walk }
    }

    #[inline]
    pub(crate) fn next_expiry(&self) -> Option<Span> {
        self.expiries.peek().map(|&(at, ..)| at)
    }

    /// Whether `announce` has anything to do.
    #[inline]
    pub(crate) fn has_unannounced(&self) -> bool {
        !self.ticks.is_empty() || self.tags_changed
    }

    /// Notes who must hear that an instance has started, changed or ended.
    #[inline]
    pub(crate) fn note_change(&mut self, definition: &EffectDefinition) {
        self.tickers_changed |= definition.derived.walks_ticks;
    }

    pub(crate) fn schedule_expiry(&mut self, before_end: Span, serial: u64, instance: Entity) {
        self.expiries.push((before_end, Reverse(serial), instance));
    }
}

impl TimedKind for EffectWalk {
    type FastPass = EffectPass;

    const READERS: Readers = Readers::EFFECTS;

    fn reset(&mut self) {
        // Every field is named, so that a new one cannot pass from one actor to the next.
        let Self {
            expiries,
            expiring,
            ticks,
            tags_changed,
            tickers_changed,
            walked_ticks,
        } = self;
        expiries.clear();
        expiring.clear();
        ticks.clear();
        walked_ticks.clear();
        (*tags_changed, *tickers_changed) = default();
    }

    /// A played frame has been charged by the fast pass.
    fn begin(&mut self, world: &mut World, step: &mut Step) {
        if step.mode.is_jump() {
            for instance in Instances::from(instances(world, step.actor)) {
                if let Some(mut effect) = world.get_mut::<Effect>(instance) {
                    effect.charge_jump(step.before_end, step.mode);
                }
            }
        }
        if step.mode == TimeMode::Away {
            self.context(world, step).end_dropped();
        }
        let Some(list) = world.get::<Effects>(step.actor) else {
            return;
        };
        self.tickers_changed = list
            .0
            .candidates(EffectFilter::WALKS_TICKS)
            .next()
            .is_some();
        for &instance in list {
            // The timer is in the table, so this spares most instances a read of their state.
            if let Some(effect) = world.get::<Effect>(instance).filter(|it| it.is_due())
                && let Some(at) = effect.expiry()
            {
                self.schedule_expiry(at, effect.state.serial, instance);
            }
        }
    }

    fn freeze(&mut self, world: &mut World, step: &mut Step) {
        self.context(world, step).freeze();
    }

    fn plan(&mut self, world: &mut World, step: &mut Step) {
        self.context(world, step).plan_walked_ticks();
    }

    #[inline]
    fn next_breakpoint(&self) -> Option<Span> {
        self.next_expiry().max(self.walked_ticks.next_breakpoint)
    }

    fn advance(&mut self, _: &mut World, _: &mut Step, span: Span) {
        self.walked_ticks.advance(span);
    }

    #[inline(always)]
    fn resolve(&mut self, world: &mut World, step: &mut Step, phase: Phase) {
        match phase {
            Phase::Ticks => {
                if self.walked_ticks.has_advanced {
                    self.context(world, step).resolve_ticks();
                }
                if self.next_expiry() >= Some(step.before_end) {
                    self.context(world, step).find_expiring();
                }
            }
            Phase::Restarts if !step.before_end.is_zero() => {
                self.context(world, step).plan_walked_ticks()
            }
            Phase::PartialTicks if !self.expiring.is_empty() => {
                self.context(world, step).tick_expiring()
            }
            Phase::Ends if !self.expiring.is_empty() => self.context(world, step).expire(),
            _ => {}
        }
    }

    /// A refusal is announced, and there is no caller to return it to.
    fn carry_out(&mut self, world: &mut World, step: &mut Step, consequence: &Consequence) {
        let mut context = self.context(world, step);
        match *consequence {
            Consequence::FollowUp {
                id,
                source,
                magnitude,
                ref captured,
            } => {
                let definition = context.world.resource::<Definitions>().effect(id);
                let inherits = definition.is_none_or(|it| it.magnitude.is_none());
                let apply =
                    Apply::new(id)
                        .source(source)
                        .magnitude(if inherits { magnitude } else { 1.0 });
                _ = context.apply(Applier::Captured(captured), apply);
            }
            Consequence::EnterLevel(id) => _ = context.apply(Applier::Level, Apply::new(id)),
            Consequence::LeaveLevel(id) => _ = context.remove(id.into(), None),
            Consequence::Rule(_) | Consequence::Used(_) | Consequence::Do(_) => {}
        }
    }

    fn end(&mut self, world: &mut World, step: &mut Step) {
        let mut context = self.context(world, step);
        for instance in context.all() {
            if context.world.get(instance).is_some_and(Effect::is_due) {
                context.edit(instance, Access::Quiet, |_| {});
            }
        }
        if context.step.mode == TimeMode::Away {
            context.unfreeze();
        }
    }

    #[inline]
    fn announce(&mut self, world: &mut World, step: &mut Step) {
        if !self.ticks.is_empty() {
            let mut context = self.context(world, step);
            for instance in context.all() {
                context.send_ticks(instance);
            }
        }
        if self.tags_changed {
            sync_markers(world, step.actor);
        }
    }

    fn follow_stats(&mut self, world: &mut World, step: &mut Step) {
        if let Some(mut stats) = world.get_mut::<Stats>(step.actor) {
            step.affects_other_kinds |= stats.has_changed_for(Readers::POOLS);
            if (stats.bypass_change_detection()).take_changed_for(Readers::EFFECTS) {
                self.context(world, step).update_live_values();
            }
        }
    }

    fn rebuild(&mut self, world: &mut World, step: &mut Step, definitions: &Definitions) {
        let is_replica = is_replica(world, step.actor);
        // A source that a restore cannot find was lost while the player was away.
        step.ages_all = world.get::<Held>(step.actor).is_some();
        let mut context = self.context(world, step);
        context.rebuild(definitions);
        if !is_replica {
            context.check_sources();
        }
    }

    fn report(world: &World, actor: Entity, timers: &mut Vec<TimerState>) {
        for &instance in instances(world, actor) {
            timers.extend(world.get::<Effect>(instance).map(|effect| {
                let id = effect.id();
                let what = Timed::Effect { id, instance };
                TimerState {
                    count: effect.stacks(),
                    ..TimerState::new(what, effect.remaining(), effect.state.offline)
                }
            }));
        }
    }
}

impl EffectContext<'_> {
    pub(crate) fn gather_ticks(&mut self, mut at: EventTime, mut ticked: EffectTicked) {
        if let Some((first, earlier)) = self.walk.ticks.get(&ticked.instance) {
            at = *first;
            ticked.count = ticked.count.saturating_add(earlier.count);
            ticked.amount = finite(ticked.amount + earlier.amount);
        }
        self.walk.ticks.insert(ticked.instance, (at, ticked));
    }

    pub(crate) fn send_ticks(&mut self, instance: Entity) {
        if let Some((at, mut ticked)) = self.walk.ticks.remove(&instance) {
            ticked.amount = round_significant(ticked.amount);
            self.step.note_ticks(ticked.id, ticked.count, ticked.amount);
            announce(self.world, at, ticked);
        }
    }
}
