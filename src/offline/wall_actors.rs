//! How much the actors on the wall clock play in a frame.

use bevy::prelude::*;

use super::{CountedUntil, OfflineDecay, reading::ClockReading};
use crate::{
    actor::OnWallClock,
    ecs::{InMatch, Replica, WallSpans, reaction::Held},
};

type Actor = (
    Entity,
    Option<&'static OfflineDecay>,
    Has<Replica>,
    Option<&'static Held>,
);

#[derive(FromWorld)]
pub(crate) struct WallActors(QueryState<Actor, (With<OnWallClock>, Without<InMatch>)>);

impl WallActors {
    /// It must run before the actors get this frame's stamp. One that is about to be aged plays nothing,
    /// since its absence lasts until now.
    pub(super) fn find_spans(&mut self, world: &mut World, reading: &ClockReading) {
        world.resource_scope(|world, mut spans: Mut<WallSpans>| {
            spans.0.clear();
            for (actor, decay, is_replica, held) in self.0.iter(world) {
                // One that is busy plays it later.
                let is_stamped = decay.is_none_or(|it| it.stamp == reading.old_stamp);
                let has_run =
                    held.map_or(is_stamped, |held| *held == Held::Busy) && !reading.suspended;
                if has_run || is_replica && held.is_none() {
                    spans.0.push((
                        actor,
                        CountedUntil::limit(world, actor, reading.known, reading.elapsed).into(),
                    ));
                }
            }
        });
    }
}
