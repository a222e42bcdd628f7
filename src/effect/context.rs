use std::{
    cmp::Reverse,
    collections::{BinaryHeap, VecDeque},
};

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use smallvec::SmallVec;

use super::{
    Apply, Effect, EffectTicked, Effects,
    instance::{relationship::instances, state::EffectState},
    status::marker::sync_markers,
};
use crate::{
    actor::{EventTime, Phase, announce},
    definition::{Definitions, EffectFilter, StatId, finite},
    stat::{Stats, factor},
    time::{Rate, Span, TimeMode},
};

pub(super) type Instances = SmallVec<[Entity; 8]>;

/// One actor's effects at one instant of a step. Every rule works through this, so a command, a
/// frame and an absence all obey the same ones.
///
/// The whole step has been burnt off each fuse already. An instance is brought up to the current
/// instant only when something touches it, so the work grows with the changes and not the time.
pub(crate) struct EffectContext<'w> {
    pub(crate) world: &'w mut World,
    pub(super) actor: Entity,
    pub(super) mode: TimeMode,
    /// The current instant, as the time from it to the end of the step.
    pub(super) before_end: Span,
    /// Earliest and then oldest first. An entry lapses if its instance changes.
    pub(super) expiries: BinaryHeap<(Span, Reverse<u64>, Entity)>,
    pub(super) follow_ups: VecDeque<Apply>,
    /// Gathered, so that each instance sends one event for the step.
    ticks: EntityHashMap<(EventTime, EffectTicked)>,
    pub(super) tags_changed: bool,
    /// Whether the game has been sent a tick, or the expiry of an effect that runs while away.
    pub(crate) paid_out: bool,
}

/// Whether a visit to an instance trips change detection.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Quiet,
    Change,
}

impl<'w> EffectContext<'w> {
    /// Does `work` from `before_end` of a step on, and then sends what has been gathered.
    pub(crate) fn during<R>(
        world: &'w mut World,
        actor: Entity,
        mode: TimeMode,
        before_end: Span,
        work: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let mut context = Self {
            world,
            actor,
            mode,
            before_end,
            expiries: BinaryHeap::new(),
            follow_ups: VecDeque::new(),
            ticks: EntityHashMap::new(),
            tags_changed: false,
            paid_out: false,
        };
        let result = work(&mut context);
        context.finish();
        result
    }

    /// Does `work` between steps, with no time passing.
    pub(crate) fn now<R>(
        world: &'w mut World,
        actor: Entity,
        work: impl FnOnce(&mut Self) -> R,
    ) -> R {
        Self::during(world, actor, TimeMode::Played, Span::ZERO, |context| {
            let result = work(context);
            if !context.expiries.is_empty() || !context.follow_ups.is_empty() {
                context.resolve(Span::ZERO);
            }
            result
        })
    }

    /// Burns the step off each fuse, as the frame's own pass does for played time.
    pub(crate) fn jump(&mut self) {
        for instance in self.all() {
            if let Some(mut effect) = self.world.get_mut::<Effect>(instance) {
                effect.catch_up(Span::ZERO, |_, _| {});
                if !self.mode.freezes(effect.state.offline()) {
                    effect.timer.charge(self.before_end);
                }
            }
        }
    }

    /// Brings every instance up to the end of the step.
    pub(crate) fn catch_up_all(&mut self) {
        for instance in self.all() {
            if self
                .world
                .get::<Effect>(instance)
                .is_some_and(|effect| effect.timer.is_due())
            {
                self.edit(instance, Access::Quiet, |_| {});
            }
        }
    }

    #[inline]
    fn finish(&mut self) {
        if !self.ticks.is_empty() {
            for instance in self.all() {
                self.send_ticks(instance);
            }
        }
        if self.tags_changed {
            sync_markers(self.world, self.actor);
        }
    }

    pub(super) fn event_time(&self, turn: Phase) -> EventTime {
        EventTime::new(self.before_end, turn)
    }

    /// The living instances that may fit a clue, oldest first.
    #[inline]
    pub(super) fn effects(
        &self,
        filter: EffectFilter,
    ) -> impl DoubleEndedIterator<Item = (Entity, &Effect)> {
        let list = self.world.get::<Effects>(self.actor).into_iter();
        let candidates = list.flat_map(move |list| list.0.candidates(filter));
        candidates.filter_map(|instance| Some((instance, self.world.get(instance)?)))
    }

    pub(super) fn all(&self) -> Instances {
        instances(self.world, self.actor).into()
    }

    pub(super) fn find(
        &self,
        filter: EffectFilter,
        wanted: impl Fn(&EffectState) -> bool,
    ) -> Instances {
        let found = self
            .effects(filter)
            .filter(|(_, effect)| wanted(&effect.state));
        found.map(|(instance, _)| instance).collect()
    }

    pub(super) fn state(&self, instance: Entity) -> Option<&EffectState> {
        Some(&self.world.get::<Effect>(instance)?.state)
    }

    /// Brings a living instance up to the current instant, and edits it there.
    #[inline]
    pub(super) fn edit<R>(
        &mut self,
        instance: Entity,
        visit: Access,
        change: impl FnOnce(&mut EffectState) -> R,
    ) -> Option<R> {
        let mut effect = (self.world.get_mut::<Effect>(instance)).filter(|e| !e.is_ended())?;
        if visit == Access::Change {
            effect.set_changed();
        }
        let effect = effect.bypass_change_detection();
        let expiry = effect.expiry();
        let (ticked, result) = effect.catch_up(self.before_end, |state, ticks| {
            let paid = ticks.filter(|_| self.mode.emits_ticks(state.offline()));
            let paid = paid.and_then(|ticks| ticks.event(state, self.actor, instance));
            (paid, change(state))
        });
        if let Some(at) = effect.expiry().filter(|&at| Some(at) != expiry) {
            (self.expiries).push((at, Reverse(effect.state.serial), instance));
        }
        if let Some((at, ticked)) = ticked {
            self.gather(at, ticked);
        }
        Some(result)
    }

    pub(super) fn gather(&mut self, mut at: EventTime, mut ticked: EffectTicked) {
        if let Some((first, earlier)) = self.ticks.get(&ticked.instance) {
            at = *first;
            ticked.count = ticked.count.saturating_add(earlier.count);
            ticked.amount = finite(ticked.amount + earlier.amount);
        }
        self.ticks.insert(ticked.instance, (at, ticked));
        self.paid_out = true;
    }

    pub(super) fn send_ticks(&mut self, instance: Entity) {
        if let Some((at, ticked)) = self.ticks.remove(&instance) {
            announce(self.world, at, [ticked]);
        }
    }

    #[inline]
    pub(super) fn factor(&self, stat: Option<StatId>) -> Rate {
        if stat.is_none() {
            return Rate::ONE;
        }
        let definitions = self.world.resource::<Definitions>();
        factor(stat, self.world.get(self.actor), definitions)
    }

    /// Makes the actor's stats and markers agree with an instance that has changed.
    pub(super) fn propagate(&mut self, instance: Entity) {
        let Some(state) = self.state(instance) else {
            return;
        };
        let Some(definition) = &state.definition else {
            return;
        };
        let has_tags = !definition.tags.is_empty();
        let modifying = (!definition.modifiers.is_empty()).then(|| {
            let acting = state.acting().is_some();
            (definition.clone(), acting, state.owner(instance))
        });
        self.tags_changed |= has_tags;
        if let Some((definition, acting, owner)) = modifying
            && let Some(mut stats) = self.world.get_mut::<Stats>(self.actor)
        {
            stats.remove_effect_modifiers(instance);
            stats.add_effect_modifiers(if acting { &definition.modifiers } else { &[] }, owner);
            stats.recompute();
            if stats.take_tick_rates_changed() {
                self.update_rates();
            }
        }
    }

    /// Lets each ticking instance run at what its `rate` stat says, from this instant on.
    pub(crate) fn update_rates(&mut self) {
        let rate_changed = |(instance, effect): (Entity, &Effect)| {
            let rate = self.factor(effect.definition()?.tick_rate());
            (rate != effect.state.tick?.rate).then_some((instance, rate))
        };
        for (instance, rate) in Vec::from_iter(
            self.effects(EffectFilter::HAS_TICK_RATE)
                .filter_map(rate_changed),
        ) {
            self.edit(instance, Access::Change, |state| {
                state.tick.iter_mut().for_each(|tick| tick.rate = rate);
            });
        }
    }
}
