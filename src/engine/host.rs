//! What the engine needs from whoever owns the actors.

use bevy::ecs::entity::Entity;

use super::{
    actor::{Actor, ChangedParts},
    rebuild::Rebuild,
};
use crate::definition::LinkId;
use crate::engine::rule::RandomStream;
use crate::event::Age;
use crate::time::Tempo;

pub(crate) trait Host {
    /// Moves an actor's state into `actor`. `None` if it is gone, or cannot be had now.
    fn lend(&mut self, id: Entity, actor: &mut Actor) -> Option<Loan>;

    fn take_back(&mut self, actor: &mut Actor, changed: ChangedParts);

    fn presence(&self, entity: Entity) -> Presence;

    /// The actors whose link points to `end`, as they were before the walk.
    fn followers(&self, end: Entity, link: LinkId) -> Vec<(Age, Entity)>;

    /// The actors that may have had something from `source` before the walk, oldest first.
    fn affected(&self, source: Entity, among: Among) -> Vec<Entity>;

    /// An id for an instance that is about to start.
    fn new_entity(&mut self) -> Entity;

    /// For an actor that rolls, and has no stream yet.
    fn new_stream(&mut self) -> RandomStream;

    /// Whether a step that has had this many breakpoints must leave the rest for later.
    fn is_out_of_time(&self, breakpoints: u64) -> bool;
}

#[derive(Default)]
pub(crate) struct Loan {
    /// Present if its caches must be made again.
    pub(crate) rebuild: Option<Box<Rebuild>>,
    pub(crate) share: Share,
}

/// An actor's part in a step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Share {
    /// It has none, and gets what reaches it at once.
    #[default]
    Outside,
    /// It returns from an absence, but nothing happens to it by that.
    Still,
    Runs(Tempo),
    /// Its countdown despawns it when its time is over.
    RunsOut(Tempo),
}

impl Share {
    #[inline]
    pub(crate) fn tempo(self) -> Option<Tempo> {
        match self {
            Self::Outside | Self::Still => None,
            Self::Runs(tempo) | Self::RunsOut(tempo) => Some(tempo),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Presence {
    Here,
    /// It stands for a saved key that no entity has now.
    Awaited,
    Gone,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Among {
    All,
    /// Only those that always share its timeline.
    Tied,
}
