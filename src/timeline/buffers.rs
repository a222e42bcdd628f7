use bevy::prelude::*;

use super::{steps::Steps, walk::walk};
use crate::{
    actor::{EventTime, MissingDefinition, Phase, announce, announce_each, report_missing},
    cooldown::{CooldownReady, bind_cooldowns},
    definition::StatId,
    effect::{EffectTicked, PlainEnd, Unbound, reap},
    time::{Span, TimeMode},
    timer::{Finish, SpawnDue, announce_spawns, finish},
};

/// What a frame found. Kept between frames, so that a frame allocates nothing.
#[derive(Default)]
pub(crate) struct FrameBuffers {
    pub(super) steps: Steps,
    pub(super) due_rows: Vec<usize>,
    pub(super) due: Vec<Entity>,
    pub(super) unbound_effects: Vec<Entity>,
    pub(super) unbound_cooldowns: Vec<Entity>,
    pub(super) walks: Vec<(Entity, Span)>,
    pub(super) ticks: Vec<(EventTime, EffectTicked)>,
    pub(super) ends: Vec<PlainEnd>,
    pub(super) ready: Vec<CooldownReady>,
    pub(super) finishes: Vec<(Entity, Finish)>,
    pub(super) spawns: Vec<SpawnDue>,
    pub(super) missing_rates: Vec<StatId>,
}

impl FrameBuffers {
    pub(super) fn act_on(&mut self, world: &mut World) {
        if !self.ticks.is_empty() {
            announce_each(world, &self.ticks);
            self.ticks.clear();
        }
        let order = |end: &PlainEnd| (end.before_end, end.event.entity.index(), end.serial);
        self.ends.sort_unstable_by_key(order);
        for together in self.ends.chunk_by(|a, b| a.before_end == b.before_end) {
            let events = Vec::from_iter(together.iter().map(|end| end.event.clone()));
            let at = EventTime::new(together[0].before_end, Phase::END);
            reap(&mut world.resource_mut(), at, events);
        }
        self.ends.clear();
        for (actor, span) in self.walks.drain(..) {
            walk(world, actor, span, TimeMode::Played);
        }
        if !self.ready.is_empty() {
            announce(world, EventTime::NOW, self.ready.drain(..));
        }
        for due in self.spawns.drain(..) {
            announce_spawns(world, due);
        }
        for (entity, finished) in self.finishes.drain(..) {
            finish(world, entity, finished);
        }
        // A load that overwrites a component in place runs no hook, and is first noticed here.
        if !self.unbound_effects.is_empty() {
            (world.resource_mut::<Unbound>().instances).extend(self.unbound_effects.drain(..));
        }
        for actor in self.unbound_cooldowns.drain(..) {
            bind_cooldowns(world, actor);
        }
        for stat in self.missing_rates.drain(..) {
            report_missing(world, MissingDefinition::Stat(stat));
        }
    }
}
