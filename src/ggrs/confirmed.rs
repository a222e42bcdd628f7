//! Holding events back until their frames can no longer be rolled back.

use std::collections::VecDeque;

use bevy::{
    ecs::entity::{EntityHashMap, MapEntities},
    prelude::*,
};
use bevy_ggrs::{ConfirmedFrameCount, RollbackFrameCount};

use super::Playing;
use crate::{prelude::*, rule::EffectRepeated};

/// An event of a match whose frame can no longer be rolled back. It is a message and an event, and comes once, in
/// `PreUpdate`: for sounds, damage numbers and achievements. The event itself comes each time that its frame is played.
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::{ggrs::Confirmed, prelude::*}};
/// fn announce(hit: On<Confirmed<HitLanded>>) {
///     if hit.emptied {
///         info!("K.O. in frame {}", hit.frame);
///     }
/// }
/// ```
#[derive(Message, Event, Clone, Debug, PartialEq, Deref)]
#[non_exhaustive]
pub struct Confirmed<E: Confirmable> {
    /// The `RollbackFrameCount` in which it happened.
    pub frame: i32,
    /// The event.
    #[deref]
    pub event: E,
}

/// An event that can be [`Confirmed`]. Derive the traits, and mark each `Entity` field `#[entities]`.
pub trait Confirmable: Event + Clone + MapEntities {}

impl<E: Event + Clone + MapEntities> Confirmable for E {}

trait Waiting: Send + Sync {
    fn follow_moved(&mut self, moved: &mut EntityHashMap<Entity>);
    fn send(self: Box<Self>, world: &mut World, frame: i32);
}

impl<E: Confirmable> Waiting for E {
    fn follow_moved(&mut self, moved: &mut EntityHashMap<Entity>) {
        self.map_entities(moved);
    }

    fn send(self: Box<Self>, world: &mut World, frame: i32) {
        let confirmed = Confirmed {
            frame,
            event: *self,
        };
        world.write_message(confirmed.clone());
        world.trigger(confirmed);
    }
}

#[derive(Resource, Default)]
pub(super) struct Unconfirmed {
    /// In order, each with its frame.
    events: VecDeque<(i32, Box<dyn Waiting>)>,
    /// A session that saves sparsely plays even confirmed frames again.
    last_sent: i32,
}

impl Unconfirmed {
    pub(super) fn roll_back(&mut self, frame: i32, moved: &mut EntityHashMap<Entity>) {
        self.events.retain(|&(own, _)| own <= frame);
        if !moved.is_empty() {
            self.events
                .iter_mut()
                .for_each(|(_, event)| event.follow_moved(moved));
        }
    }
}

pub(super) fn register<E: Confirmable>(app: &mut App) {
    let note = |event: On<E>,
                playing: Option<Res<Playing>>,
                frame: Res<RollbackFrameCount>,
                mut all: ResMut<Unconfirmed>| {
        if playing.is_some() && frame.0 > all.last_sent {
            all.events
                .push_back((frame.0, Box::new(event.event().clone())));
        }
    };
    if !app.world().contains_resource::<Messages<Confirmed<E>>>() {
        app.init_resource::<Unconfirmed>()
            .add_message::<Confirmed<E>>()
            .add_observer(note);
    }
}

pub(super) fn register_own(app: &mut App) {
    register::<CooldownReady>(app);
    register::<CountdownFinished>(app);
    register::<EffectApplied>(app);
    register::<EffectEnded>(app);
    register::<EffectRefused>(app);
    register::<EffectRepeated>(app);
    register::<EffectTicked>(app);
    register::<Emitted>(app);
    register::<HeldCooldownUsed>(app);
    register::<HitLanded>(app);
    register::<PoolChanged>(app);
    register::<PoolEmptied>(app);
    register::<PoolFilled>(app);
    register::<Purchased>(app);
    register::<RuleFired>(app);
    register::<SpawnDue>(app);
    register::<StatChanged>(app);
    register::<TimeSkipped>(app);
}

/// The count of frames goes back when a session ends. What was not confirmed by then never is.
pub(super) fn send(world: &mut World) {
    let (current, confirmed) = (
        world.resource::<RollbackFrameCount>().0,
        world.resource::<ConfirmedFrameCount>().0,
    );
    let mut all = world.resource_mut::<Unconfirmed>();
    all.roll_back(current, &mut EntityHashMap::new());
    all.last_sent = confirmed.min(current);
    while let Some((frame, event)) = world
        .resource_mut::<Unconfirmed>()
        .events
        .pop_front_if(|&mut (frame, _)| frame <= confirmed)
    {
        event.send(world, frame);
    }
}
