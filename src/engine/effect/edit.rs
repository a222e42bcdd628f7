//! Changing an instance at the current instant, and reporting that at the end of the walk.

use std::mem;

use super::instance::{Instance, LOST_SOURCE, News};
use crate::definition::round_significant;
use crate::engine::{InstanceNews, Slot, Walk};
use crate::time::Span;

impl Walk<'_> {
    /// Brings a living instance up to the current instant, and changes it there.
    #[inline]
    pub(super) fn edit<R>(&mut self, slot: Slot, change: impl FnOnce(&mut Instance) -> R) -> R {
        self.stop_sums_of(slot);
        self.catch_up(slot);
        let instance = &mut self.actor.effects[slot];
        let had_time = instance.remaining != Some(Span::ZERO);
        let result = change(instance);
        if had_time && instance.remaining == Some(Span::ZERO) {
            let waiting = self.waiting(slot);
            self.engine.queues.current.cut_short.push_back(waiting);
        }
        self.touch(slot, News::Changed);
        self.schedule(slot);
        result
    }

    #[inline]
    pub(super) fn touch(&mut self, slot: Slot, news: News) {
        let instance = &mut self.actor.effects[slot];
        if instance.news == News::None {
            self.lists.touched.push(slot);
        }
        instance.news = instance.news.max(news);
    }

    /// Makes the actor's stats and markers agree with an instance that has changed or ended.
    #[inline]
    pub(super) fn propagate(&mut self, slot: Slot) {
        let instance = &self.actor.effects[slot];
        let Some(definition) = instance.definition() else {
            return;
        };
        self.step.is_retagged |= !definition.tags.is_empty();
        if let Some(stats) = self
            .actor
            .stats
            .as_mut()
            .filter(|_| !definition.modifiers.is_empty())
        {
            let in_force = instance
                .acting()
                .map_or(&[][..], |acting| &acting.modifiers);
            stats.set_effect_modifiers(in_force, instance.owner());
            self.step.changed.stats = true;
            self.follow_stats();
        }
    }

    /// Puts the instances that have news in the outbox, and sets their clock.
    #[inline]
    pub(in crate::engine) fn report_instances(&mut self) {
        if !self.lists.touched.is_empty() {
            self.report_where(|_| true);
            if self.actor.effects.has_waste() {
                self.actor.effects.compact();
            }
        }
        let effects = &mut self.actor.effects;
        if effects.is_due() {
            let now = effects.now();
            effects.restart(
                effects
                    .alive()
                    .map(|(_, instance)| now.until(instance.due))
                    .min(),
            );
        }
    }

    /// Makes room in the middle of a walk. The agenda must then be made again.
    pub(in crate::engine) fn drop_ended(&mut self) {
        self.report_where(Instance::is_ended);
        self.actor.effects.compact();
        let touched = self
            .actor
            .effects
            .slots_where(|instance| instance.news != News::None);
        self.lists.touched.extend(touched);
    }

    pub(super) fn report_where(&mut self, wanted: impl Fn(&Instance) -> bool) {
        let (lists, outbox) = (&mut *self.lists, &mut self.engine.outbox);
        let (actor, now) = (self.actor.id, self.actor.effects.now());
        lists.touched.sort_unstable();
        for slot in lists.touched.drain(..) {
            let instance = &mut self.actor.effects[slot];
            if !wanted(instance) {
                continue;
            }
            if let Some(ticked) = instance.ticks_at.take().and_then(|at| outbox.ticks_at(at)) {
                ticked.amount = round_significant(ticked.amount);
            }
            let news = mem::replace(&mut instance.news, News::None);
            if mem::take(&mut instance.is_untold) && instance.is_ended() {
                outbox.unused.push(instance.entity);
                continue;
            }
            // On a client, only the server knows whether a source is gone.
            if news >= News::Sourced && !instance.is_ended() && !self.actor.role.is_remote() {
                let others = [
                    (instance.source, instance.is_tied_to_source()),
                    (instance.target(), instance.tied_target().is_some()),
                ];
                for (other, is_tied) in others.into_iter().filter_map(|(other, is_tied)| {
                    Some((other.filter(|&other| other != LOST_SOURCE)?, is_tied))
                }) {
                    outbox.sources.push((other, actor));
                    if other != actor && is_tied {
                        outbox.tied.extend([other, actor]);
                    }
                }
            }
            if news >= News::Changed {
                let mut instance = instance.clone();
                instance.pass_to(now);
                let is_new = news == News::Started;
                outbox.instances.push(InstanceNews {
                    actor,
                    instance,
                    is_new,
                });
            }
        }
    }
}
