//! An actor's stamp, and its cap on an absence.

use std::time::Duration;

use bevy::{
    ecs::{
        entity::{ComponentCloneCtx, MapEntities, SourceComponent},
        lifecycle::HookContext,
        world::DeferredWorld,
    },
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::WallTime;
use crate::{
    ecs::{InMatch, SpawnOrder, TimeScale, is_replica, reaction::Held},
    engine::Share,
    format::v1::{self, Mode},
    time::Tempo,
};

/// Ages an entity by the time that it was not running: after a load by any save system, or after
/// the process was suspended. [`SaveKey`](crate::save::SaveKey) requires it.
///
/// It holds the moment at which the entity was last seen running, and a cap on one absence: 24
/// hours by default. The entity gets an [`ActorReady`](crate::offline::ActorReady) once it takes commands.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[component(on_add = hold, on_remove = release, map_entities, clone_behavior = Custom(clone_decay))]
#[reflect(opaque, Component, Clone, Debug, Default, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[serde(from = "v1::OfflineDecay", into = "v1::OfflineDecay")]
#[require(SpawnOrder)]
pub struct OfflineDecay {
    pub(crate) stamp: Stamp,
    pub(super) mode: Mode,
    /// What the latest `ActorReady` said. It is not saved.
    pub(crate) was_restored: bool,
    /// Where its state is from, until it has been aged.
    pub(crate) origin: Provenance,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Provenance {
    Own,
    /// Another save system has written it, with a stamp.
    Loaded,
    /// It is the clone of a running actor.
    Cloned,
    /// It was running, and its absence has yet to be applied.
    Suspended,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Stamp {
    /// It has never run.
    #[default]
    New,
    /// It has run, but there is no moment to age it from.
    Unknown,
    At(WallTime),
}

impl Default for OfflineDecay {
    fn default() -> Self {
        Self::capped(Duration::from_hours(24))
    }
}

impl OfflineDecay {
    /// Its part in an absence of this length.
    pub(crate) fn share_of(&self, away: Duration, scale: Option<&TimeScale>) -> Share {
        let is_in_stasis = scale.is_some_and(|scale| scale.factor() == 0.0);
        let applied = if is_in_stasis {
            Duration::ZERO
        } else {
            away.min(self.cap().unwrap_or(away))
        };
        if self.mode == Mode::Off {
            Share::Still
        } else {
            Share::Runs(Tempo::plain(applied.into()))
        }
    }

    /// One absence ages it by at most `cap`.
    pub fn capped(cap: Duration) -> Self {
        Self::new(Mode::Capped(cap))
    }

    /// Any absence counts in full.
    pub fn uncapped() -> Self {
        Self::new(Mode::Uncapped)
    }

    /// Everything comes back exactly as saved, even what has `offline: Drop`.
    pub fn off() -> Self {
        Self::new(Mode::Off)
    }

    pub(crate) fn new(mode: Mode) -> Self {
        Self {
            stamp: Stamp::New,
            mode,
            was_restored: false,
            origin: Provenance::Own,
        }
    }

    /// The most that one absence ages it by: zero when off, `None` when uncapped.
    pub fn cap(&self) -> Option<Duration> {
        match self.mode {
            Mode::Off => Some(Duration::ZERO),
            Mode::Capped(cap) => Some(cap),
            Mode::Uncapped => None,
        }
    }

    /// `None` for the default, which a save leaves to the release that opens it.
    pub(crate) fn chosen_mode(&self) -> Option<Mode> {
        (self.mode != Self::default().mode).then_some(self.mode)
    }

    /// Changes the cap and keeps the stamp, which inserting a new component would lose.
    pub fn set_cap(&mut self, cap: Option<Duration>) {
        self.mode = cap.map_or(Mode::Uncapped, Mode::Capped);
    }

    /// When it was last seen running, if the clock knew the time.
    pub fn last_seen(&self) -> Option<WallTime> {
        match self.stamp {
            Stamp::At(moment) => Some(moment),
            Stamp::New | Stamp::Unknown => None,
        }
    }
}

/// Every load maps entities, so this is where it is marked as loaded.
impl MapEntities for OfflineDecay {
    fn map_entities<M: EntityMapper>(&mut self, _: &mut M) {
        self.origin = if self.stamp == Stamp::New {
            Provenance::Own
        } else {
            Provenance::Loaded
        };
    }
}

impl From<OfflineDecay> for v1::OfflineDecay {
    fn from(OfflineDecay { stamp, mode, .. }: OfflineDecay) -> Self {
        let stamp = match stamp {
            Stamp::New => v1::Stamp::New,
            Stamp::Unknown => v1::Stamp::Unknown,
            Stamp::At(time) => v1::Stamp::At(time.to_unix()),
        };
        Self { stamp, mode }
    }
}

impl From<v1::OfflineDecay> for OfflineDecay {
    fn from(v1::OfflineDecay { stamp, mode }: v1::OfflineDecay) -> Self {
        let stamp = match stamp {
            v1::Stamp::New => Stamp::New,
            v1::Stamp::Unknown => Stamp::Unknown,
            v1::Stamp::At(time) => Stamp::At(WallTime::from_unix(time)),
        };
        Self {
            stamp,
            ..Self::new(mode)
        }
    }
}

fn clone_decay(source: &SourceComponent, context: &mut ComponentCloneCtx) {
    if let Some(decay) = source.read::<OfflineDecay>() {
        context.write_target_component(decay.clone());
        let (original, clone) = (context.source(), context.target());
        context.queue_deferred(move |world, _| {
            if world.get::<Held>(original).is_none() {
                // The component has yet to be written.
                let mut commands = world.commands();
                (commands.entity(clone).entry::<OfflineDecay>())
                    .and_modify(|mut decay| decay.origin = Provenance::Cloned);
            }
        });
    }
}

/// A hook cannot tell a new entity from one that is partly loaded, so both wait for
/// `BuffSystems::Age`.
fn hold(mut world: DeferredWorld, context: HookContext) {
    // A client ages nothing, and nor does a match.
    if !is_replica(&world, context.entity) && world.get::<InMatch>(context.entity).is_none() {
        (world.commands().entity(context.entity)).try_insert_if_new(Held::Ageing);
    }
}

fn release(mut world: DeferredWorld, context: HookContext) {
    world.commands().entity(context.entity).try_remove::<Held>();
}
