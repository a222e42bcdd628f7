//! Opening, closing and deleting slots.

use bevy::prelude::*;

use super::{
    autosave::{restart_interval, save_and_close},
    progress::Progress,
    report::send_reports,
    reset::reset_keyed_state,
    slot_file::{SaveJob, SlotFile},
    slots::OpenSlot,
    storage::{self, WriteLock},
    writer::Writer,
};
use crate::{
    ecs::{
        EngineLimits, log_error_once,
        reaction::{after_reactions, defer},
    },
    save::{
        EarlierGame, KeyIndex, Restore, SaveError, SaveFileReport, SaveKey, SaveSlot, SaveSlots,
        Snapshot, capture::Newcomers, keep::forget_key, record::Scope, respawn::spawn_saved,
    },
    sealed::Sealed,
};

/// Changes which save file the game uses, on [`Commands`] or on a [`World`]. It needs
/// [`SaveFilePlugin`](crate::save::SaveFilePlugin), and a [`SaveFileReport`] tells each outcome.
///
/// No state passes from one slot to the next. When a slot is closed or opened, all that waits in
/// [`Unclaimed`](crate::save::Unclaimed) is dropped, and registered resources go back to how `Startup` left
/// them. A keyed entity that is still there goes back to how
/// it was spawned. It is held until the next frame's state transitions are over, and if it is still
/// there, gets another [`ActorReady`](crate::offline::ActorReady): `restored` if the next slot has state for
/// it, and new if not.
///
/// From an observer of this crate's events, the change waits until all of them have been delivered.
pub trait SaveSlotsExt: Sealed {
    /// Closes the open slot, and restores this one. If it has no file, the game is new.
    fn open_slot(&mut self, slot: impl Into<SaveSlot>) -> &mut Self;

    /// Closes the open slot, and opens this one empty. The game that it had becomes an
    /// [`EarlierGame`].
    fn start_new_game(&mut self, slot: impl Into<SaveSlot>) -> &mut Self;

    /// Closes the open slot, and opens that of an earlier game with that game in it. The game that the
    /// slot had becomes an earlier one in turn. If the file cannot be read, nothing changes.
    fn bring_back(&mut self, game: &EarlierGame) -> &mut Self;

    /// Saves the open slot, waits for the disk, and leaves none open. With none open it does nothing.
    fn close_slot(&mut self) -> &mut Self;

    /// Deletes a slot's save, its earlier games and all else that is beside it. If it is the open one,
    /// it is closed without a save.
    fn delete_slot(&mut self, slot: impl Into<SaveSlot>) -> &mut Self;

    /// Forgets a key for good, so that the next entity to have it is new. State that was kept for it is
    /// dropped. An entity that has it loses it, and plays on unsaved. This needs no `SaveFilePlugin`.
    fn forget_key(&mut self, key: impl Into<SaveKey>) -> &mut Self;

    /// Spawns an entity for each key that has state and no entity, oldest first: with this bundle, its kind, its own
    /// pools, its links and its [registered components](crate::BuffsAppExt::register_saved_component). It also gets
    /// the `OnWallClock` and the cap that it had, though an `OfflineDecay` in the bundle comes first. The rest of
    /// its state follows as for any keyed entity. When the slot is closed, those that are still there are despawned.
    ///
    /// Call it after spawning the keys that the game spawns itself. It needs no `SaveFilePlugin`.
    ///
    /// ```
    /// # use {bevy::prelude::*, bevy_buffs::prelude::*};
    /// fn resume(mut commands: Commands) {
    ///     commands.open_slot("slot-1.ron").spawn_saved(Name::new("colonist"));
    /// }
    /// ```
    fn spawn_saved(&mut self, bundle: impl Bundle + Clone) -> &mut Self;
}

impl SaveSlotsExt for World {
    fn open_slot(&mut self, slot: impl Into<SaveSlot>) -> &mut Self {
        let slot = slot.into();
        operate(self, |world, reports| {
            leave_slot(world, reports);
            load(world, slot, reports)
        })
    }

    fn start_new_game(&mut self, slot: impl Into<SaveSlot>) -> &mut Self {
        let slot = slot.into();
        operate(self, |world, reports| {
            leave_slot(world, reports);
            replace_game(world, slot, Snapshot::empty(Scope::World), reports)
        })
    }

    fn bring_back(&mut self, game: &EarlierGame) -> &mut Self {
        let EarlierGame { slot, path, .. } = game.clone();
        operate(self, move |world, reports| {
            let file = file_of(world, &slot)?;
            let read = || file.read_checked(&storage::read(&path)?);
            let before = read()?;
            leave_slot(world, reports);
            // It may be where the open game was being saved.
            let snapshot = read().unwrap_or(before);
            replace_game(world, slot, snapshot.clone(), reports)?;
            if matches!(reports.last(), Some(SaveFileReport::Saved)) {
                _ = WriteLock::acquire(&file.path).and_then(|lock| lock.remove(&path));
            }
            reports.push(SaveFileReport::Restored);
            restore(world, &snapshot, reports);
            Ok(())
        })
    }

    fn close_slot(&mut self) -> &mut Self {
        operate(self, |world, reports| {
            if save_and_close(world, Newcomers::Count, reports) {
                reset_keyed_state(world);
            }
            Ok(())
        })
    }

    fn delete_slot(&mut self, slot: impl Into<SaveSlot>) -> &mut Self {
        let slot = slot.into();
        operate(self, move |world, reports| {
            let mut slots = world.resource_mut::<SaveSlots>();
            let path = slots.path(&slot)?;
            if let Some(mut open) = slots.open.take_if(|open| open.file.path == path) {
                reports.extend(open.writer.wait());
                reset_keyed_state(world);
            }
            world.resource_mut::<SaveSlots>().unwritten.remove(&path);
            file_of(world, &slot)?.delete()?;
            reports.push(SaveFileReport::Deleted);
            Ok(())
        })
    }

    fn forget_key(&mut self, key: impl Into<SaveKey>) -> &mut Self {
        match self.contains_resource::<KeyIndex>() {
            true => forget_key(self, &key.into()),
            false => log_error_once(self, SaveError::NoPlugin),
        }
        self
    }

    fn spawn_saved(&mut self, bundle: impl Bundle + Clone) -> &mut Self {
        match self.contains_resource::<KeyIndex>() {
            // In order with a change of slot.
            true => after_reactions(self, move |world| spawn_saved(world, bundle)),
            false => log_error_once(self, SaveError::NoPlugin),
        }
        self
    }
}

impl SaveSlotsExt for Commands<'_, '_> {
    fn open_slot(&mut self, slot: impl Into<SaveSlot>) -> &mut Self {
        let slot = slot.into();
        defer(self, move |world| _ = world.open_slot(slot));
        self
    }

    fn start_new_game(&mut self, slot: impl Into<SaveSlot>) -> &mut Self {
        let slot = slot.into();
        defer(self, move |world| _ = world.start_new_game(slot));
        self
    }

    fn close_slot(&mut self) -> &mut Self {
        defer(self, |world| _ = world.close_slot());
        self
    }

    fn delete_slot(&mut self, slot: impl Into<SaveSlot>) -> &mut Self {
        let slot = slot.into();
        defer(self, move |world| _ = world.delete_slot(slot));
        self
    }

    fn bring_back(&mut self, game: &EarlierGame) -> &mut Self {
        let game = game.clone();
        defer(self, move |world| _ = world.bring_back(&game));
        self
    }

    fn forget_key(&mut self, key: impl Into<SaveKey>) -> &mut Self {
        let key = key.into();
        defer(self, move |world| _ = world.forget_key(key));
        self
    }

    fn spawn_saved(&mut self, bundle: impl Bundle + Clone) -> &mut Self {
        defer(self, move |world| _ = world.spawn_saved(bundle));
        self
    }
}

/// Fixes the folder's place, and opens the slot that the plugin was given. Nothing is reset, since
/// nothing has been played.
pub(super) fn open_first_slot(world: &mut World) {
    let mut slots = world.resource_mut::<SaveSlots>();
    slots.folder = (slots.folder.clone()).and_then(|folder| Ok(storage::absolute(&folder)?));
    if let Some(slot) = slots.first.take() {
        operate(world, |world, reports| load(world, slot, reports));
    }
}

/// Waits for the events of the slot that is open to be delivered, so that none reaches the next.
/// Sends the reports when the operation is over, so that their observers may start another.
fn operate<F>(world: &mut World, operation: F) -> &mut World
where
    F: FnOnce(&mut World, &mut Vec<SaveFileReport>) -> Result<(), SaveError>,
    F: Send + Sync + 'static,
{
    if !world.contains_resource::<SaveSlots>() {
        log_error_once(world, "there are no save slots: add `SaveFilePlugin`");
        return world;
    }
    after_reactions(world, |world| {
        let mut reports = Vec::new();
        let result = match world.get_resource::<KeyIndex>() {
            Some(_) => operation(world, &mut reports),
            None => Err(SaveError::NoPlugin),
        };
        reports.extend(result.err().map(SaveFileReport::Failed));
        send_reports(world, reports);
    });
    world
}

fn leave_slot(world: &mut World, reports: &mut Vec<SaveFileReport>) {
    world.resource_mut::<SaveSlots>().first = None;
    save_and_close(world, Newcomers::AreLeftOut, reports);
    reset_keyed_state(world);
}

fn load(
    world: &mut World,
    slot: SaveSlot,
    reports: &mut Vec<SaveFileReport>,
) -> Result<(), SaveError> {
    let new = file_of(world, &slot)?;
    let revision = world.resource::<Progress>().revision();
    let (file, snapshot) = match world
        .resource_mut::<SaveSlots>()
        .unwritten
        .remove(&new.path)
    {
        Some((file, job)) => {
            reports.push(SaveFileReport::Restored);
            (file, Some(job.snapshot))
        }
        None => (new.clone(), new.load(revision, reports)),
    };
    if let Some(snapshot) = snapshot {
        restore(world, &snapshot, reports);
    }
    begin_writing(world, slot, file)
}

fn restore(world: &mut World, snapshot: &Snapshot, reports: &mut Vec<SaveFileReport>) {
    snapshot.restore_checked(world, Restore::Aged);
    let shared = world.resource::<KeyIndex>().shared().into_iter();
    reports.extend(shared.map(|key| SaveFileReport::Incomplete(SaveError::DuplicateKey(key))));
}

/// Opens a slot with another game than the one that it has.
fn replace_game(
    world: &mut World,
    slot: SaveSlot,
    snapshot: Snapshot,
    reports: &mut Vec<SaveFileReport>,
) -> Result<(), SaveError> {
    let file = file_of(world, &slot)?;
    // The last chance to keep all of the game that makes way.
    if let Some((old, job)) = world
        .resource_mut::<SaveSlots>()
        .unwritten
        .remove(&file.path)
    {
        reports.extend(old.save(job));
    }
    file.take_over();
    reports.extend(file.save(SaveJob {
        snapshot,
        shared_keys: Vec::new(),
        revision: world.resource::<Progress>().revision(),
    }));
    begin_writing(world, slot, file)
}

fn file_of(world: &World, slot: &SaveSlot) -> Result<SlotFile, SaveError> {
    let path = world.resource::<SaveSlots>().path(slot)?;
    Ok(SlotFile::new(path, world.resource::<EngineLimits>().0))
}

fn begin_writing(world: &mut World, slot: SaveSlot, file: SlotFile) -> Result<(), SaveError> {
    restart_interval(world);
    let mut slots = world.resource_mut::<SaveSlots>();
    let writer = Writer::new(file.clone(), slots.mode)?;
    slots.open = Some(OpenSlot { slot, file, writer });
    Ok(())
}
