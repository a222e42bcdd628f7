//! Looking inside an absence or a skip, which passes in one step.
//!
//! The state from before it is taken through shorter spans in a game of its own. By the laws, each gives
//! the state at that point of the real one.

use std::{collections::BTreeMap, time::Duration};

use bevy_buffs::prelude::*;

use crate::{
    command::{Result, Skip},
    events::Happening,
    game::{Game, Outfits},
    history::{History, Life},
    options::Options,
};

const SAMPLES: u32 = 96;

pub struct Jump {
    kind: JumpKind,
    span: Duration,
    before: Snapshot,
    outfits: Outfits,
    clock: WallTime,
    /// Each actor that takes part, with its own time at the start.
    starts: BTreeMap<SaveKey, Duration>,
}

pub enum JumpKind {
    Absence,
    Skip(Skip, Vec<SaveKey>),
}

impl Jump {
    /// Call it before the jump.
    pub fn new(kind: JumpKind, span: Duration, game: &Game, history: &History) -> Result<Self> {
        let takes_part = |key: &SaveKey| match &kind {
            JumpKind::Absence => game.actors.contains_key(key),
            JumpKind::Skip(_, only) => only.contains(key),
        };
        let lives = history.actors.iter().filter(|(key, _)| takes_part(key));
        Ok(Self {
            starts: lives.map(|(key, life)| (key.clone(), life.now)).collect(),
            kind,
            span,
            before: Snapshot::capture(game.app.world())?,
            outfits: game.outfits(),
            clock: game.now,
        })
    }

    fn replay(&self, game: &mut Game, lives: &mut BTreeMap<SaveKey, Life>) -> Result {
        let mut ticks = BTreeMap::new();
        for sample in 1..=SAMPLES {
            let part = self.span / SAMPLES * sample;
            self.take_through(game, part)?;
            let mut counts = BTreeMap::<_, u64>::new();
            for (key, happening) in game.take_happenings() {
                if let Happening::Ticked(ticked) = happening {
                    *counts.entry((key, ticked.id)).or_default() += ticked.count;
                }
            }
            for (key, start) in &self.starts {
                let Some(life) = lives.get_mut(key) else {
                    continue;
                };
                let at = start.saturating_add(part);
                // The real run has the state at the end.
                if sample < SAMPLES {
                    life.sample(at, game.app.world(), game.actors[key]);
                }
                for (&id, effect) in &mut life.effects {
                    let of = (key.clone(), id);
                    effect
                        .ticked_at
                        .extend((counts.get(&of) > ticks.get(&of)).then_some(at));
                }
            }
            ticks = counts;
        }
        Ok(())
    }

    fn take_through(&self, game: &mut Game, part: Duration) -> Result {
        for (_, actor) in std::mem::take(&mut game.actors) {
            game.app.world_mut().despawn(actor);
        }
        game.restore(&self.before, &self.outfits)?;
        let JumpKind::Skip(how, actors) = &self.kind else {
            game.now = self.clock + part;
            game.frame(Duration::ZERO);
            return Ok(());
        };
        // So that the restore drops nothing.
        for &actor in game.actors.values() {
            game.app
                .world_mut()
                .entity_mut(actor)
                .insert(OfflineDecay::off());
        }
        game.now = self.clock;
        game.frame(Duration::ZERO);
        game.skip(*how, actors, part);
        Ok(())
    }
}

/// Adds to the history what went on inside these jumps.
pub fn replay_all(jumps: &[Jump], options: &Options, history: &mut History) -> Result {
    let Some(first) = jumps.first() else {
        return Ok(());
    };
    let mut game = Game::launch(&options.silent(), first.clock)?;
    jumps
        .iter()
        .try_for_each(|jump| jump.replay(&mut game, &mut history.actors))
}
