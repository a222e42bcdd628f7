//! How much of a frame each actor plays.

use bevy::{
    ecs::{
        entity::EntityHashMap,
        query::{IterQueryData, QueryFilter},
    },
    prelude::*,
};
use smallvec::SmallVec;

use super::{
    backlog::Backlog,
    bridge::Simulated,
    clocks::{InMatch, OnWallClock, TimeScale},
    disabled::{disables, is_disabled},
};
use crate::{
    ecs::{
        reaction::Held,
        timer::{DelayedActionOf, DelayedActions},
    },
    engine::{
        Share,
        timer::{Countdown, PeriodicSpawner},
    },
    time::{Clocked, Span, Tempo},
};

/// For each actor, time that `Time` is reporting late, and that ageing has counted already. The
/// next steps leave it out.
#[derive(Resource, Default)]
pub(crate) struct AlreadyAged(pub(crate) EntityHashMap<Span>);

/// What each actor on the wall clock has to play in this frame.
#[derive(Resource, Default)]
pub(crate) struct WallSpans(pub(crate) Vec<(Entity, Span)>);

impl WallSpans {
    pub(super) fn actors(&self) -> SmallVec<[Entity; 8]> {
        self.0.iter().map(|&(actor, _)| actor).collect()
    }
}

/// Visits the rows of these entities, or else every row.
#[inline]
pub(super) fn visit<D: IterQueryData, F: QueryFilter>(
    mut query: Query<D, F>,
    few: Option<impl IntoIterator<Item = Entity>>,
    mut task: impl FnMut(D::Item<'_, '_>),
) {
    match few {
        None => query.iter_mut().for_each(task),
        Some(few) => few
            .into_iter()
            .for_each(|entity| _ = query.get_mut(entity).map(&mut task)),
    }
}

/// An actor has none if it is held, disabled, or on the other clock. All shares end with the frame.
#[derive(Default)]
pub(super) struct Shares {
    /// That of the step: the longest that any actor plays, before its time scale.
    pub(super) length: Span,
    usual: Share,
    pub(super) exceptions: EntityHashMap<Share>,
}

impl Shares {
    #[inline]
    pub(super) fn of(&self, actor: Entity) -> Share {
        self.exceptions.get(&actor).copied().unwrap_or(self.usual)
    }

    /// All that may play, if the usual actor stands still. A frame of the wall clock then costs what these do.
    pub(super) fn few(&self) -> Option<impl Iterator<Item = Entity>> {
        (self.usual == Share::Outside).then(|| self.exceptions.keys().copied())
    }

    /// What is charged to every clock alike.
    pub(super) fn usual_span(&self) -> Span {
        self.usual.tempo().unwrap_or_default().length
    }

    /// Whether an entity stands still whatever its owner does.
    #[inline]
    pub(super) fn stops(&self, entity: Entity) -> bool {
        self.exceptions.get(&entity) == Some(&Share::Outside)
    }

    /// Makes up for the usual span on a clock that plays only its own time.
    pub(super) fn correct<T>(&self, clock: &mut Clocked<T>, own: Share) {
        clock.refund(self.usual_span());
        clock.charge(own.tempo().unwrap_or_default().length);
    }

    fn give(&mut self, actor: Entity, span: Span) {
        self.length = self.length.max(span);
        self.exceptions
            .insert(actor, Share::Runs(Tempo::plain(span)));
    }
}

type IsTimed = Or<(
    With<Simulated>,
    With<Countdown>,
    With<PeriodicSpawner>,
    With<DelayedActions>,
)>;

/// Which clock a frame is of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Clock {
    Game(Span),
    Wall,
    #[cfg(feature = "ggrs")]
    Match(Span),
}

impl Clock {
    /// What passes for all that are on it. On the wall clock, each has its own.
    fn length(self) -> Option<Span> {
        match self {
            Self::Game(length) => Some(length),
            Self::Wall => None,
            #[cfg(feature = "ggrs")]
            Self::Match(length) => Some(length),
        }
    }

    fn is_match(self) -> bool {
        !matches!(self, Self::Game(_) | Self::Wall)
    }
}

#[derive(FromWorld)]
pub(super) struct SharePass {
    timed: QueryState<(), IsTimed>,
    scales: QueryState<(Entity, &'static mut TimeScale)>,
}

impl SharePass {
    pub(super) fn run(&mut self, world: &mut World, clock: Clock, shares: &mut Shares) {
        shares.exceptions.clear();
        (shares.length, shares.usual) = (Span::ZERO, Share::Outside);
        if let Some(length) = clock.length() {
            (shares.length, shares.usual) = (length, Share::Runs(Tempo::plain(length)));
        }
        if let Clock::Game(length) = clock {
            world
                .resource_mut::<AlreadyAged>()
                .0
                .retain(|&actor, aged| {
                    shares.give(actor, length - *aged);
                    *aged = *aged - length;
                    !aged.is_zero()
                });
        } else if clock == Clock::Wall {
            world
                .resource_mut::<WallSpans>()
                .0
                .drain(..)
                .for_each(|(actor, span)| shares.give(actor, span));
        }
        if !clock.is_match() && !world.resource::<Backlog>().missed.is_empty() {
            make_up_for_missed(world, clock, shares);
        }
        self.stop(world, clock, shares);
        let length = shares.length;
        for share in shares.exceptions.values_mut().chain([&mut shares.usual]) {
            if let Share::Runs(tempo) = share {
                *tempo = tempo.starting(length - tempo.length);
            }
        }
        let few = shares.few().map(SmallVec::<[_; 8]>::from_iter);
        visit(self.scales.query_mut(world), few, |(actor, mut scale)| {
            if let Some(tempo) = shares.of(actor).tempo() {
                shares.exceptions.insert(
                    actor,
                    Share::Runs(scale.bypass_change_detection().scale(tempo)),
                );
            }
        });
    }

    fn stop(&mut self, world: &World, clock: Clock, shares: &mut Shares) {
        self.timed.update_archetypes(world);
        let (held, in_match) = (
            world.component_id::<Held>(),
            world.component_id::<InMatch>(),
        );
        let (on_wall_clock, owned) = (
            world.component_id::<OnWallClock>(),
            world.component_id::<DelayedActionOf>(),
        );
        for archetype in self
            .timed
            .matched_archetypes()
            .map(|id| &world.archetypes()[id])
        {
            let has = |component: Option<_>| component.is_some_and(|id| archetype.contains(id));
            let is_on_other_clock = !has(owned)
                && match clock {
                    Clock::Game(_) => has(on_wall_clock) || has(in_match),
                    Clock::Wall => false,
                    #[cfg(feature = "ggrs")]
                    Clock::Match(_) => !has(in_match),
                };
            if has(held) || is_on_other_clock || disables(world, archetype) {
                shares.exceptions.extend(
                    archetype
                        .entities()
                        .iter()
                        .map(|entity| (entity.id(), Share::Outside)),
                );
            }
        }
    }
}

/// An actor whose step goes on over frames misses those. It plays them all in the first frame after.
fn make_up_for_missed(world: &mut World, clock: Clock, shares: &mut Shares) {
    world.resource_scope(|world, mut backlog: Mut<Backlog>| {
        backlog.missed.retain(|&actor, missed| {
            let Ok(entity) = world.get_entity(actor) else {
                return false;
            };
            let is_due = entity.contains::<OnWallClock>() == (clock == Clock::Wall)
                && !is_disabled(world, actor);
            let Some(tempo) = shares.of(actor).tempo().filter(|_| is_due) else {
                return true;
            };
            *missed = *missed + tempo.length;
            if !entity.contains::<Held>() {
                shares.give(actor, *missed);
            }
            entity.contains::<Held>()
        });
    });
}
