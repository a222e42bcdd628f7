//! The latest events of each actor. They are kept from the start, since a fault is looked into after it
//! has happened.

use std::{collections::VecDeque, fmt::Display, time::Duration};

use bevy::prelude::*;

use crate::{
    cooldown::CooldownReady,
    definition::describe_time,
    effect::{EffectApplied, EffectEnded, EffectRefused, EffectTicked},
    event::Purchased,
    hit::HitLanded,
    offline::AwayReport,
    pool::{PoolChanged, PoolEmptied, PoolFilled},
    rule::{Emitted, RuleFired},
    stat::StatChanged,
};

/// Oldest first, each with the game's time.
#[derive(Component, Default)]
#[component(storage = "SparseSet", clone_behavior = Ignore)]
pub(super) struct EventLog(pub(super) VecDeque<(Duration, String)>);

#[derive(Resource)]
struct KeepsEventLog;

/// Does nothing a second time.
pub(crate) fn keep_event_log(app: &mut App) {
    if app.world().contains_resource::<KeepsEventLog>() {
        return;
    }
    app.insert_resource(KeepsEventLog)
        .add_observer(note::<EffectApplied>)
        .add_observer(note::<EffectRefused>)
        .add_observer(note::<EffectTicked>)
        .add_observer(note::<EffectEnded>)
        .add_observer(note::<StatChanged>)
        .add_observer(note::<PoolChanged>)
        .add_observer(note::<PoolEmptied>)
        .add_observer(note::<PoolFilled>)
        .add_observer(note::<CooldownReady>)
        .add_observer(note::<Purchased>)
        .add_observer(note::<HitLanded>)
        .add_observer(note::<RuleFired>)
        .add_observer(note::<Emitted>)
        .add_observer(|away: On<AwayReport>, commands: Commands| {
            add_line(
                commands,
                away.entity,
                format!("away for {}", describe_time(away.away)),
            );
        });
}

fn note<E: EntityEvent + Display>(event: On<E>, commands: Commands) {
    add_line(
        commands,
        event.event_target(),
        format!("{:#}", event.event()),
    );
}

fn add_line(mut commands: Commands, actor: Entity, line: String) {
    const LINES: usize = 16;
    commands.queue(move |world: &mut World| {
        let now = world
            .get_resource::<Time<Virtual>>()
            .map(Time::elapsed)
            .unwrap_or_default();
        if let Ok(mut actor) = world.get_entity_mut(actor) {
            let mut log = actor.entry::<EventLog>().or_default().into_mut();
            if log.0.len() == LINES {
                log.0.pop_front();
            }
            log.0.push_back((now, line));
        }
    });
}
