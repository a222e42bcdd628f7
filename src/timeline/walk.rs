//! One actor through one span, in order of events, so that a buff which ends partway stops
//! speeding things right there. Played frames, skips and absences all come through here.

use bevy::prelude::*;

use crate::{
    actor::{EventTime, announce},
    cooldown::{CooldownReady, Cooldowns},
    definition::Definitions,
    effect::EffectContext,
    stat::Stats,
    time::{Span, TimeMode},
    timer::{PeriodicSpawner, announce_spawns},
};

/// In a played frame, the frame's pass has burnt `span` off the actor's effects already.
/// Returns whether it paid out ticks or spawns.
pub(super) fn walk(world: &mut World, actor: Entity, span: Span, mode: TimeMode) -> bool {
    let mut paced = Paced::new(world, actor, mode);
    let effects_paid = EffectContext::during(world, actor, mode, span, |context| {
        if mode.is_jump() {
            context.jump();
        }
        if mode == TimeMode::Away {
            context.begin_absence();
            paced.run_cooldowns(context.world, Span::ZERO);
        }
        context.schedule_expiries();

        let mut before_end = span;
        while let Some(expiry) = context.next_expiry() {
            let stretch = before_end - expiry;
            // A recharge that starts at this very instant reads its scale after the ends there.
            let last_instant = stretch.min(Span::NANOSECOND);
            paced.run_spawner(context.world, stretch);
            paced.run_cooldowns(context.world, stretch - last_instant);
            context.resolve(expiry);
            paced.run_cooldowns(context.world, last_instant);
            before_end = expiry;
        }
        paced.run_spawner(context.world, before_end);
        paced.run_cooldowns(context.world, before_end);
        context.resolve(Span::ZERO);
        context.catch_up_all();

        if mode == TimeMode::Away {
            context.end_absence();
            paced.run_cooldowns(context.world, Span::ZERO);
        }
        context.paid_out
    });
    let spawned = paced.spawns > 0;
    paced.announce(world);
    effects_paid || spawned
}

/// The things of an actor that run at the pace of its stats, and what they have come to so far.
struct Paced {
    actor: Entity,
    mode: TimeMode,
    has_cooldowns: bool,
    ready: Vec<CooldownReady>,
    /// Present if the actor has a spawner.
    definitions: Option<Definitions>,
    spawns: u64,
}

impl Paced {
    fn new(world: &World, actor: Entity, mode: TimeMode) -> Self {
        let spawner = world.get::<PeriodicSpawner>(actor);
        Self {
            actor,
            mode,
            has_cooldowns: world.get(actor).is_some_and(Cooldowns::is_running),
            ready: Vec::new(),
            definitions: spawner.map(|_| world.resource::<Definitions>().clone()),
            spawns: 0,
        }
    }

    /// Runs them at the rates that they had, and then gives them those that the stats now say.
    fn run_cooldowns(&mut self, world: &mut World, span: Span) {
        if self.has_cooldowns
            && let Ok(mut actor) = world.get_entity_mut(self.actor)
            && let Ok((mut cooldowns, stats)) =
                actor.get_components_mut::<(&mut Cooldowns, Option<&Stats>)>()
        {
            let quiet = cooldowns.bypass_change_detection();
            let regained = quiet.pass(self.actor, span, self.mode, stats, &mut self.ready);
            if quiet.update_rates(stats) || regained || self.mode.is_jump() {
                cooldowns.set_changed();
            }
        }
    }

    fn run_spawner(&mut self, world: &mut World, span: Span) {
        if let Some(definitions) = &self.definitions
            && let Ok(mut actor) = world.get_entity_mut(self.actor)
            && let Ok((mut spawner, stats)) =
                actor.get_components_mut::<(&mut PeriodicSpawner, Option<&Stats>)>()
        {
            let quiet = spawner.bypass_change_detection();
            let due = quiet.pass(span, self.mode, stats, definitions);
            self.spawns = self.spawns.saturating_add(due);
            if self.mode.is_jump() {
                spawner.set_changed();
            }
        }
    }

    fn announce(self, world: &mut World) {
        if !self.ready.is_empty() {
            announce(world, EventTime::NOW, self.ready);
        }
        if self.spawns > 0
            && let Some(mut spawner) = world.get_mut::<PeriodicSpawner>(self.actor)
        {
            let due = (spawner.bypass_change_detection()).take(self.actor, self.spawns);
            announce_spawns(world, due);
        }
    }
}
