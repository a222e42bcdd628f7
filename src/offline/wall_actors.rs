//! How much the actors on the wall clock play in a frame.

use bevy::prelude::*;

use super::{CountedUntil, OfflineDecay, reading::ClockReading};
use crate::{
    actor::OnWallClock,
    ecs::{Replica, WallSpans, reaction::Held},
};

type Actor = (Entity, Option<&'static OfflineDecay>, Has<Replica>);

#[derive(FromWorld)]
pub(crate) struct WallActors(QueryState<Actor, (With<OnWallClock>, Without<Held>)>);

impl WallActors {
    /// It must run before the actors get this frame's stamp. One that is about to be aged plays nothing,
    /// since its absence lasts until now.
    pub(super) fn find_spans(&mut self, world: &mut World, reading: &ClockReading) {
        world.resource_scope(|world, mut spans: Mut<WallSpans>| {
            spans.0.clear();
            for (actor, decay, is_replica) in self.0.iter(world) {
                let has_run =
                    decay.is_none_or(|it| it.stamp == reading.old_stamp) && !reading.suspended;
                if has_run || is_replica {
                    spans.0.push((
                        actor,
                        CountedUntil::limit(world, actor, reading.known, reading.elapsed).into(),
                    ));
                }
            }
        });
    }
}
