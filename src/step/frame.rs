use bevy::{ecs::entity::EntityHashMap, prelude::*};

use crate::time::Span;

/// How much of the current frame each actor plays, and how.
#[derive(Default)]
pub(crate) struct Frame {
    length: Span,
    /// That of every actor that is no exception.
    usual: ActorTime,
    exceptions: EntityHashMap<ActorTime>,
    /// A bit for each entity index in `exceptions`, which spares most actors the hash look-up.
    excepted: Vec<u64>,
    /// The actors to walk, each with the serial of what asked for that.
    walks: Vec<(u64, Entity)>,
}

#[derive(Clone, Copy, Default)]
pub(crate) enum ActorTime {
    /// Held, disabled, or on the other clock.
    #[default]
    Stopped,
    Plays(Span),
    /// It has a breakpoint in the frame, so the fast pass leaves it to the walk.
    Walks(Span),
}

impl ActorTime {
    /// What a fast pass has to play.
    pub(crate) fn played(self) -> Span {
        match self {
            Self::Plays(span) => span,
            Self::Stopped | Self::Walks(_) => Span::ZERO,
        }
    }

    pub(crate) fn span(self) -> Option<Span> {
        match self {
            Self::Stopped => None,
            Self::Plays(span) | Self::Walks(span) => Some(span),
        }
    }
}

impl Frame {
    pub(crate) fn begin(&mut self, usual: ActorTime) {
        (self.length, self.usual) = (usual.span().unwrap_or_default(), usual);
        self.exceptions.clear();
        self.excepted.clear();
    }

    pub(crate) fn length(&self) -> Span {
        self.length
    }

    #[inline]
    pub(crate) fn time_of(&self, actor: Entity) -> ActorTime {
        self.own_time_of(actor).unwrap_or(self.usual)
    }

    #[inline]
    pub(crate) fn own_time_of(&self, actor: Entity) -> Option<ActorTime> {
        let (word, bit) = bit_of(actor);
        let excepted = self.excepted.get(word).filter(|&bits| bits & bit != 0);
        excepted.and_then(|_| self.exceptions.get(&actor).copied())
    }

    pub(crate) fn set_time(&mut self, actor: Entity, time: ActorTime) {
        let (word, bit) = bit_of(actor);
        if self.excepted.len() <= word {
            self.excepted.resize(word + 1, 0);
        }
        self.excepted[word] |= bit;
        self.exceptions.insert(actor, time);
    }

    pub(crate) fn exceptions(&self) -> impl Iterator<Item = (Entity, ActorTime)> {
        self.exceptions.iter().map(|(&actor, &time)| (actor, time))
    }

    /// Actors are walked in the order of the lowest `serial` that was given for each.
    pub(crate) fn request_walk(&mut self, actor: Entity, serial: u64) {
        if let Some(span) = self.time_of(actor).span() {
            self.set_time(actor, ActorTime::Walks(span));
            self.walks.push((serial, actor));
        }
    }

    pub(crate) fn has_walks(&self) -> bool {
        !self.walks.is_empty()
    }

    /// Gives each actor that is to be walked once, with its time.
    pub(crate) fn take_walks(&mut self) -> impl Iterator<Item = (Entity, Span)> {
        self.walks.sort_unstable_by_key(|&(serial, _)| serial);
        let walks = self.walks.drain(..);
        walks.filter_map(|(_, actor)| Some((actor, self.exceptions.remove(&actor)?.span()?)))
    }
}

/// Indexes wrap, so that the bits stay few. Two actors may then share one.
#[inline]
fn bit_of(actor: Entity) -> (usize, u64) {
    let index = actor.index_u32() as usize % (1 << 18);
    (index / 64, 1 << (index % 64))
}
