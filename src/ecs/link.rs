//! Keeping the other end of each link true.

use std::collections::BTreeSet;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{
    bridge::{Bridge, Simulated},
    clocks::{OnWallClock, is_replica},
    kind::ActorKind,
    log::log_warning_once,
    source::Tied,
};
use crate::{
    definition::LinkId,
    ecs::reaction::{Task, defer, submit},
    engine::link::Links,
};

/// The actors whose [`Links`] point to this entity. It gets this with the first, and keeps it when empty.
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::prelude::*};
/// fn count_buildings(account: Single<&LinkedBy>) {
///     info!("{} buildings", account.iter("owner").count());
/// }
/// ```
#[derive(Component, Debug, Default)]
#[component(clone_behavior = Ignore)]
#[require(Tied)]
pub struct LinkedBy(BTreeSet<(LinkId, u64)>);

impl LinkedBy {
    /// Those whose link of this name points here, in no particular order.
    pub fn iter(&self, link: impl Into<LinkId>) -> impl Iterator<Item = Entity> {
        let link = link.into();
        self.0
            .range((link, 0)..=(link, u64::MAX))
            .map(|&(_, actor)| Entity::from_bits(actor))
    }
}

/// The hook for the insertion of `Links`.
pub(super) fn index_links(
    mut world: DeferredWorld,
    HookContext { entity: actor, .. }: HookContext,
) {
    let Some(links) = world.get::<Links>(actor) else {
        return;
    };
    let is_own = world
        .get::<Simulated>(actor)
        .is_some_and(|own| links.binding.matches(own.0.binding()));
    let links = links.clone();
    if !is_own {
        unbind(&mut world, actor);
    }
    defer(&mut world.commands(), move |world| {
        for (link, end) in links.iter() {
            if let Ok(mut end) = world.get_entity_mut(end) {
                end.entry::<LinkedBy>()
                    .or_default()
                    .get_mut()
                    .0
                    .insert((link, actor.to_bits()));
            }
            if world.get::<OnWallClock>(end).is_some() != world.get::<OnWallClock>(actor).is_some()
                && links.is_new | is_own
            {
                let fix = "what passes between them can be a frame early or late: give `OnWallClock` to both or to neither";
                log_warning_once(
                    world,
                    format_args!("\"{link}\" links actors on two clocks, so {fix}"),
                );
            }
        }
        if links.is_new && !is_own && !is_replica(world, actor) {
            submit(
                world,
                actor,
                Task::job(|bridge, actor| bridge.announce_links(actor)),
            );
        }
    });
}

/// The hook for their removal or replacement.
pub(super) fn unindex_links(
    mut world: DeferredWorld,
    HookContext { entity: actor, .. }: HookContext,
) {
    let Some(links) = world.get::<Links>(actor).cloned() else {
        return;
    };
    // Queued, to keep its order with the insertion.
    defer(&mut world.commands(), move |world| {
        for (link, end) in links.iter() {
            world
                .get_mut::<LinkedBy>(end)
                .into_iter()
                .for_each(|mut all| _ = all.0.remove(&(link, actor.to_bits())));
        }
    });
}

pub(super) fn follow_removed_links(mut world: DeferredWorld, context: HookContext) {
    unbind(&mut world, context.entity);
}

fn unbind(world: &mut DeferredWorld, actor: Entity) {
    world
        .get_mut::<Simulated>(actor)
        .into_iter()
        .for_each(|mut own| own.0.unbind());
}

impl Bridge<'_> {
    /// Fires the rules for the links that an actor was spawned with, once it has the effects of its kind.
    pub(super) fn announce_links(&mut self, actor: Entity) {
        let is_new = self
            .world
            .get::<Links>(actor)
            .is_some_and(|links| links.is_new);
        if is_new
            && self
                .world
                .get::<ActorKind>(actor)
                .is_none_or(|kind| kind.is_started)
        {
            self.walk(actor, |walk| walk.announce_links());
        }
    }
}
