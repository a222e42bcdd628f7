use bevy::{ecs::entity::EntityHashMap, prelude::*};

use crate::time::Span;

/// For each actor, time that `Time` is reporting late, and that ageing has counted already. The
/// next steps leave it out.
#[derive(Resource, Default)]
pub(crate) struct AlreadyAged(pub(crate) EntityHashMap<Span>);

/// How much of this frame each actor plays.
#[derive(Default)]
pub(super) struct Steps {
    pub(super) frame: Span,
    /// Only the actors that do not simply play the frame.
    own: EntityHashMap<Step>,
}

#[derive(Clone, Copy)]
pub(super) enum Step {
    /// Held or disabled.
    Still,
    Plays(Span),
    /// An effect ends within it with a knock-on, so the actor is walked through it in order.
    Walks(Span),
}

impl Step {
    pub(super) fn span(self) -> Option<Span> {
        match self {
            Self::Still => None,
            Self::Plays(span) | Self::Walks(span) => Some(span),
        }
    }
}

impl Steps {
    pub(super) fn begin(&mut self, frame: Span) {
        self.frame = frame;
        self.own.clear();
    }

    /// The actors that do not simply play the frame.
    pub(super) fn exceptions(&self) -> impl Iterator<Item = (Entity, Step)> {
        self.own.iter().map(|(&actor, &step)| (actor, step))
    }

    pub(super) fn set(&mut self, actor: Entity, step: Step) {
        self.own.insert(actor, step);
    }

    #[inline]
    pub(super) fn of(&self, actor: Entity) -> Step {
        let own = self.own.get(&actor).copied();
        own.unwrap_or(Step::Plays(self.frame))
    }
}
