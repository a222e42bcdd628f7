use std::{mem, path::PathBuf, time::Duration};

use bevy::{
    app::MainScheduleOrder,
    ecs::{schedule::ScheduleLabel, system::SystemParam},
    prelude::*,
};

use super::{SaveError, slot::Slot};
use crate::offline::AwayReport;

/// Keeps a [`Snapshot`](crate::Snapshot) in a file: restores it at start, and saves on exit, each
/// minute, on a [`SaveRequest`], and straight after an absence, so that a payout is not paid twice.
///
/// The file is replaced atomically, and the save before it is kept as `<file>.bak`. A file that is
/// refused is never overwritten: it is kept as `<file>.refused-1` and the backup is used.
/// [`SaveFileReport`] tells the game. There is no such plugin on the web.
#[derive(Clone, Debug)]
pub struct SaveFilePlugin {
    path: PathBuf,
    interval: Option<Duration>,
}

impl SaveFilePlugin {
    /// A relative path starts at the working directory.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            interval: Some(Duration::from_mins(1)),
        }
    }

    /// Sets the real time between automatic saves. `None` turns them off.
    #[must_use]
    pub fn interval(mut self, interval: impl Into<Option<Duration>>) -> Self {
        self.interval = interval.into();
        self
    }
}

/// Write `SaveRequest::default()` to have [`SaveFilePlugin`] save at the end of the frame.
#[derive(Message, Clone, Debug, Default)]
#[non_exhaustive]
pub struct SaveRequest;

/// What [`SaveFilePlugin`] has done. Refusals and failures are also logged.
#[derive(Message, Event, Clone, Debug)]
#[non_exhaustive]
pub enum SaveFileReport {
    /// The save was restored.
    Restored,
    /// The save was refused, and the one before it was restored.
    RestoredBackup,
    /// The game was saved.
    Saved,
    /// A file was refused, and kept aside.
    #[non_exhaustive]
    Refused {
        /// Why.
        error: SaveError,
        /// Where it is now.
        kept_as: PathBuf,
    },
    /// Reading or writing failed, and the last good save is as it was. If the file could not be
    /// read at start, every save of this run fails too, so as not to replace it.
    Failed(SaveError),
}

/// Runs after `Last`, so that it sees an `AppExit` from any system.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct SaveGame;

impl Plugin for SaveFilePlugin {
    fn build(&self, app: &mut App) {
        let mut order = app.world_mut().resource_mut::<MainScheduleOrder>();
        order.insert_after(Last, SaveGame);
        app.insert_resource(Slot::new(self.path.clone()))
            .add_message::<SaveRequest>()
            .add_message::<SaveFileReport>()
            .add_message::<AwayReport>()
            .add_systems(PostStartup, load)
            .add_systems(SaveGame, save.run_if(save_is_due(self.interval)));
    }
}

fn load(world: &mut World) {
    with_slot(world, |world, slot| slot.load(world));
}

fn save(world: &mut World) {
    with_slot(world, |world, slot| slot.save(world));
}

fn with_slot(world: &mut World, task: impl FnOnce(&mut World, &mut Slot)) {
    let reports = world.resource_scope(|world, mut slot: Mut<Slot>| {
        task(world, &mut slot);
        mem::take(&mut slot.reports)
    });
    for report in reports {
        match &report {
            SaveFileReport::Failed(error) => error!("the game is not being saved: {error}"),
            SaveFileReport::Refused { error, kept_as } => {
                error!("{error}; the file is kept as {}", kept_as.display());
            }
            _ => {}
        }
        world.write_message(report.clone());
        world.trigger(report);
    }
}

#[derive(SystemParam)]
struct Occasions<'w, 's> {
    exits: MessageReader<'w, 's, AppExit>,
    requests: MessageReader<'w, 's, SaveRequest>,
    absences: MessageReader<'w, 's, AwayReport>,
    time: Option<Res<'w, Time<Real>>>,
}

fn save_is_due(interval: Option<Duration>) -> impl FnMut(Occasions) -> bool {
    let mut last_saved = Duration::ZERO;
    move |mut occasions| {
        let now = occasions
            .time
            .map(|time| time.elapsed())
            .unwrap_or_default();
        let aged = (occasions.absences.read()).filter(|report| !report.applied.is_zero());
        let asked =
            aged.count() + occasions.exits.read().count() + occasions.requests.read().count();
        let due =
            asked > 0 || interval.is_some_and(|every| now.saturating_sub(last_saved) >= every);
        if due {
            last_saved = now;
        }
        due
    }
}
