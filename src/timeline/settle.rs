//! Handling changes to `Stats`. A game may edit them directly, so only change detection sees every
//! edit.

use std::mem;

use bevy::{ecs::change_detection::Tick, prelude::*};

use super::{follow_edits, rebuild::previews_saved_state, rebuild_actor, walk::AllKinds};
use crate::{
    actor::{
        ActorEdited, ChangedRows, EventTime, Held, ReactionQueue, Replica, announce_all, deliver,
        submit, work,
    },
    definition::Readers,
    stat::{StatChanged, Stats, check_gear_sources, collect_changes},
    step::{ConsequencesPending, Step, TimedKind},
};

/// The tick up to which all changes to `Stats` have been settled and announced. Three systems look for
/// changes in each frame, and with this they do not each visit the same actors.
#[derive(Resource, Default)]
pub(crate) struct AnnouncedUntil(Tick);

/// Sends `StatChanged` for the net change of each stat.
pub(crate) fn announce_stats(world: &mut World, mut changed: Local<ChangedRows<Stats>>) {
    let mut events = Vec::new();
    // What this system and its observers change has the current tick, and is looked at again.
    let until = Tick::new(world.change_tick().get().wrapping_sub(1));
    work(world, |world| {
        settle_stats(world, &mut changed, |world, actor| {
            let Some(mut stats) = world.get_mut::<Stats>(actor) else {
                return;
            };
            if !stats.restored {
                collect_changes(actor, stats.bypass_change_detection(), &mut events);
            } else if world.get::<Held>(actor).is_none() {
                // A restore is announced once, when the actor has been aged.
                take_restored_changes(world, actor, &mut events);
            }
        });
    });
    world.resource_mut::<AnnouncedUntil>().0 = until;
    if !events.is_empty() {
        announce_all(world, EventTime::NOW, events);
    }
    deliver(world);
}

/// Collects what a restore has changed in an actor's stats, before the game changes more.
pub(crate) fn take_restored_changes(
    world: &mut World,
    actor: Entity,
    events: &mut Vec<StatChanged>,
) {
    if let Some(mut stats) = world.get_mut::<Stats>(actor).filter(|stats| stats.restored) {
        collect_changes(actor, stats.bypass_change_detection(), events);
    }
}

pub(super) fn settle_stats(
    world: &mut World,
    changed: &mut ChangedRows<Stats>,
    mut then: impl FnMut(&mut World, Entity),
) {
    let mut actors = Vec::new();
    changed.for_each(world, world.resource::<AnnouncedUntil>().0, |row| {
        let stats = row.value;
        let is_unsettled = stats.has_changed_for(Readers::ALL)
            || stats.has_new_gear()
            || !stats.built.is_current(row.version);
        if is_unsettled || stats.has_unannounced_changes() {
            actors.push((row.order, row.entity, is_unsettled));
        }
    });
    actors.sort_unstable_by_key(|&(order, ..)| order);
    for (_, actor, is_unsettled) in actors {
        if is_unsettled {
            settle(world, actor);
        }
        then(world, actor);
    }
}

/// Brings an actor's gear and rates in line with its stats.
pub(super) fn settle(world: &mut World, actor: Entity) {
    let Ok(entity) = world.get_entity(actor) else {
        return;
    };
    let Some(stats) = entity.get::<Stats>() else {
        return;
    };
    if stats.restored && previews_saved_state(entity) {
        return;
    }
    if !stats.built.is_current::<Stats>(entity.get()) {
        return rebuild_actor(world, actor);
    }
    if stats.has_new_gear() && !entity.contains::<Replica>() {
        check_gear_sources(world, actor);
        return settle(world, actor);
    }
    let changed = stats.changed_readers();
    if changed != Readers::NONE {
        let (mut kinds, mut step) = (AllKinds::default(), Step::instant(actor));
        kinds.follow_stats_for(world, &mut step, changed);
        kinds.announce(world, &mut step);
    }
}

pub(crate) fn follow_edited_actor(edited: On<ActorEdited>, mut commands: Commands) {
    fn follow(world: &mut World, actor: Entity) {
        work(world, |world| follow_edits(world, actor, None));
    }
    let actor = edited.entity;
    commands.queue(move |world: &mut World| {
        let mut queue = world.resource_mut::<ReactionQueue>();
        if queue.is_working() {
            // The actor may be in the middle of a walk.
            queue.visit(actor, EventTime::NOW, follow);
        } else {
            follow(world, actor);
            deliver(world);
        }
    });
}

pub(crate) fn carry_out_pending(mut pending: On<ConsequencesPending>, mut commands: Commands) {
    let consequences = mem::take(&mut pending.consequences);
    submit(&mut commands.entity(pending.entity), |world, actor| {
        follow_edits(world, actor, consequences)
    });
}
