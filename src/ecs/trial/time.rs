//! Passing time in a trial.

use std::time::Duration;

use bevy::{ecs::entity::EntityIndexSet, prelude::*};

use super::Trial;
use crate::{
    ecs::command::SkipTogetherExt,
    engine::{Among, Host, Progress, Share, effect::known, timer::Countdown},
    error::{SkipError, Unavailable},
    event::TimeSkipped,
    sealed::Sealed,
    time::{Span, Tempo, TimeMode},
};

impl Trial<'_> {
    /// Lets the game be closed for this long. The actor is away, with all that it is tied to by links, sources and
    /// targets, each up to its own cap. Those that have no [`OfflineDecay`](crate::offline::OfflineDecay) stand still.
    ///
    /// # Errors
    ///
    /// If the actor is gone or not ready. Also if it takes more than a few seconds of work, which undoes the whole trial.
    pub fn away(&mut self, actor: Entity, time: Duration) -> Result<(), SkipError> {
        self.be_away(actor, time).map(drop)
    }

    /// Returns how much of the time counts.
    pub(super) fn be_away(&mut self, actor: Entity, time: Duration) -> Result<Span, SkipError> {
        self.check(actor)?;
        let company = self.company(actor);
        let share = |actor| {
            let (_, scale, decay) = self
                .copies
                .world
                .timers
                .get(actor)
                .ok()
                .filter(|_| self.check(actor).is_ok())?;
            Some((actor, decay?.share_of(time, scale)))
        };
        let shares = Vec::from_iter(company.into_iter().filter_map(share));
        let first_frame = shares
            .iter()
            .map(|&(actor, _)| (actor, Share::Runs(Tempo::plain(Span::ZERO))))
            .collect();
        // Nobody holds a button down in a closed game.
        self.copies
            .actors
            .values_mut()
            .for_each(|copy| copy.holds = None);
        let length = self.pass(TimeMode::Away, shares)?;
        // It crosses the levels that the end of the absence has brought.
        self.pass(TimeMode::Played, first_frame).and(Ok(length))
    }

    fn company(&mut self, first: Entity) -> EntityIndexSet {
        let (mut all, mut next) = (EntityIndexSet::from_iter([first]), 0);
        while let Some(&actor) = all.get_index(next) {
            next += 1;
            self.walk(actor, |_| ());
            let copies = &self.copies;
            let followers = copies
                .world
                .definitions
                .links()
                .flat_map(|link| copies.followers(actor, link));
            let is_despawned = copies
                .world
                .timers
                .get(actor)
                .is_ok_and(|(countdown, ..)| countdown.is_some_and(Countdown::despawns));
            all.extend(followers.map(|(_, follower)| follower));
            all.extend(copies.affected(
                actor,
                if is_despawned {
                    Among::All
                } else {
                    Among::Tied
                },
            ));
            if let Some(copy) = copies.actors.get(&actor) {
                all.extend(copy.links.iter().map(|(_, end)| end));
                all.extend(
                    copy.effects
                        .alive()
                        .flat_map(|(_, instance)| [instance.source, instance.target()])
                        .filter_map(known),
                );
            }
        }
        all
    }

    pub(in crate::ecs) fn skip(
        &mut self,
        actors: impl IntoIterator<Item = Entity>,
        time: Duration,
        mode: TimeMode,
    ) -> Result<Vec<TimeSkipped>, SkipError> {
        let share = |actor| {
            self.check(actor)?;
            self.copies
                .world
                .timers
                .get(actor)
                .or(Err(SkipError::Disabled))?;
            Ok::<_, SkipError>((actor, Share::Runs(Tempo::plain(time.into()))))
        };
        let (shares, earlier) = (
            actors.into_iter().map(share).collect::<Result<_, _>>()?,
            self.events::<TimeSkipped>().count(),
        );
        self.pass(mode, shares)?;
        Ok(self.events().skip(earlier).cloned().collect())
    }

    pub(super) fn pass(
        &mut self,
        mode: TimeMode,
        mut shares: Vec<(Entity, Share)>,
    ) -> Result<Span, SkipError> {
        let world = self.copies.world;
        shares.sort_by_cached_key(|&(actor, _)| world.surroundings.age(actor));
        let length = shares
            .iter()
            .filter_map(|(_, share)| Some(share.tempo()?.length))
            .max()
            .unwrap_or_default();
        let actors = Vec::from_iter(shares.iter().map(|&(actor, _)| actor));
        let Some(&first) = actors.first() else {
            return Ok(length);
        };
        self.copies.shares = shares.into_iter().collect();
        self.engine.renew_allowance();
        let mut walk = self
            .engine
            .walk(&world.definitions, &mut self.copies, first)
            .ok_or(Unavailable::Despawned)?;
        walk.begin(mode, length, &actors);
        if walk.run() == Progress::Unfinished {
            drop(walk);
            *self = world.begin();
            return Err(SkipError::Unfinished);
        }
        walk.finish();
        self.copies.shares.clear();
        self.empty_outbox();
        Ok(length)
    }
}

impl Sealed for Trial<'_> {}

impl SkipTogetherExt for Trial<'_> {
    type Outcome = Result<Vec<TimeSkipped>, SkipError>;

    fn age_together(
        &mut self,
        actors: impl IntoIterator<Item = Entity>,
        duration: Duration,
    ) -> Self::Outcome {
        self.skip(actors, duration, TimeMode::Aged)
    }

    fn advance_together(
        &mut self,
        actors: impl IntoIterator<Item = Entity>,
        duration: Duration,
    ) -> Self::Outcome {
        self.skip(actors, duration, TimeMode::Advanced)
    }
}
