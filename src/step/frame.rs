use bevy::{ecs::entity::EntityHashMap, prelude::*};

use crate::time::Span;

/// How much of the current frame each actor plays, and how.
#[derive(Default)]
pub(crate) struct Frame {
    length: Span,
    /// Only the actors that do not play the whole frame in the fast pass.
    exceptions: EntityHashMap<ActorTime>,
    walks: Vec<(Entity, Span)>,
}

#[derive(Clone, Copy)]
pub(crate) enum ActorTime {
    /// Held or disabled.
    Stopped,
    Plays(Span),
    /// It has a breakpoint in the frame, so the fast pass leaves it to the walk.
    Walks(Span),
}

impl ActorTime {
    pub(crate) fn span(self) -> Option<Span> {
        match self {
            Self::Stopped => None,
            Self::Plays(span) | Self::Walks(span) => Some(span),
        }
    }
}

impl Frame {
    pub(crate) fn begin(&mut self, length: Span) {
        self.length = length;
        self.exceptions.clear();
        self.walks.clear();
    }

    pub(crate) fn length(&self) -> Span {
        self.length
    }

    #[inline]
    pub(crate) fn time_of(&self, actor: Entity) -> ActorTime {
        let own = self.exceptions.get(&actor).copied();
        own.unwrap_or(ActorTime::Plays(self.length))
    }

    pub(crate) fn set_time(&mut self, actor: Entity, time: ActorTime) {
        self.exceptions.insert(actor, time);
    }

    pub(crate) fn exceptions(&self) -> impl Iterator<Item = (Entity, ActorTime)> {
        self.exceptions.iter().map(|(&actor, &time)| (actor, time))
    }

    pub(crate) fn request_walk(&mut self, actor: Entity) {
        if let ActorTime::Plays(span) = self.time_of(actor) {
            self.set_time(actor, ActorTime::Walks(span));
            self.walks.push((actor, span));
        }
    }

    pub(crate) fn has_walks(&self) -> bool {
        !self.walks.is_empty()
    }

    pub(crate) fn walks(&mut self) -> &mut [(Entity, Span)] {
        &mut self.walks
    }
}
