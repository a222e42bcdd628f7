//! Opening, closing and deleting slots.

use bevy::prelude::*;

use super::{
    autosave::{restart_interval, save_and_close},
    backup::{Cause, SaveFile, SaveJob},
    report::send_reports,
    reset::reset_keyed_state,
    slots::OpenSlot,
    storage,
    writer::Writer,
};
use crate::{
    actor::{after_reactions, log_error_once, sealed::Sealed},
    effect::NewInstances,
    save::{
        KeyIndex, Restore, SaveError, SaveFileReport, SaveSlot, SaveSlots, Snapshot, record::Scope,
    },
};

/// Changes which save file the game uses, on [`Commands`] or on a [`World`]. It needs
/// [`SaveFilePlugin`](crate::SaveFilePlugin), and a [`SaveFileReport`] tells each outcome.
///
/// No state passes from one slot to the next. When a slot is closed or opened, all that waits in
/// [`Unclaimed`](crate::Unclaimed) is dropped. A keyed entity that is still there goes back to how
/// it was spawned. It is held until the next frame's state transitions are over, and if it is still
/// there, gets another [`ActorReady`](crate::ActorReady): `restored` if the next slot has state for
/// it, and new if not.
///
/// From an observer of this crate's events, the change waits until all of them have been delivered.
pub trait SaveSlotsExt: Sealed {
    /// Closes the open slot, and restores this one. If it has no file, the game is new.
    fn open_slot(&mut self, slot: impl Into<SaveSlot>) -> &mut Self;

    /// Closes the open slot, and opens this one empty. The save that it had becomes its backup,
    /// until the next save.
    fn start_new_game(&mut self, slot: impl Into<SaveSlot>) -> &mut Self;

    /// Saves the open slot, waits for the disk, and leaves none open. With none open it does nothing.
    fn close_slot(&mut self) -> &mut Self;

    /// Deletes a slot's save and its backup. If it is the open one, it is closed without a save.
    fn delete_slot(&mut self, slot: impl Into<SaveSlot>) -> &mut Self;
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
            let (mut file, _) = take_file(world, &slot)?;
            reports.extend(file.save(SaveJob {
                snapshot: Snapshot::new(Scope::World, Vec::new())?,
                cause: Cause::Request,
                shared_keys: Vec::new(),
            }));
            begin_writing(world, slot, file)
        })
    }

    fn close_slot(&mut self) -> &mut Self {
        operate(self, |world, reports| {
            if save_and_close(world, reports) {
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
            if let Some(mut open) = slots.open.take_if(|open| open.path == path) {
                reports.extend(open.writer.wait());
                reset_keyed_state(world);
            }
            take_file(world, &slot)?.0.delete()?;
            reports.push(SaveFileReport::Deleted);
            Ok(())
        })
    }
}

impl SaveSlotsExt for Commands<'_, '_> {
    fn open_slot(&mut self, slot: impl Into<SaveSlot>) -> &mut Self {
        let slot = slot.into();
        self.queue(move |world: &mut World| _ = world.open_slot(slot));
        self
    }

    fn start_new_game(&mut self, slot: impl Into<SaveSlot>) -> &mut Self {
        let slot = slot.into();
        self.queue(move |world: &mut World| _ = world.start_new_game(slot));
        self
    }

    fn close_slot(&mut self) -> &mut Self {
        self.queue(|world: &mut World| _ = world.close_slot());
        self
    }

    fn delete_slot(&mut self, slot: impl Into<SaveSlot>) -> &mut Self {
        let slot = slot.into();
        self.queue(move |world: &mut World| _ = world.delete_slot(slot));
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
    save_and_close(world, reports);
    reset_keyed_state(world);
}

fn load(
    world: &mut World,
    slot: SaveSlot,
    reports: &mut Vec<SaveFileReport>,
) -> Result<(), SaveError> {
    let (mut file, unwritten) = take_file(world, &slot)?;
    let snapshot = match unwritten {
        Some(job) => {
            reports.push(SaveFileReport::Restored);
            Some(job.snapshot)
        }
        None => file.load(reports),
    };
    if let Some(snapshot) = snapshot {
        snapshot.restore_checked(world, Restore::Aged);
        let shared = world.resource::<KeyIndex>().shared().into_iter();
        reports.extend(shared.map(|key| SaveFileReport::Incomplete(SaveError::DuplicateKey(key))));
    }
    begin_writing(world, slot, file)
}

/// A slot's file, and its last capture if that could not be written.
fn take_file(world: &mut World, slot: &SaveSlot) -> Result<(SaveFile, Option<SaveJob>), SaveError> {
    let mut slots = world.resource_mut::<SaveSlots>();
    let path = slots.path(slot)?;
    let unwritten = slots.unwritten.remove(&path);
    Ok((
        SaveFile::new(path, world.resource::<NewInstances>().limit),
        unwritten,
    ))
}

fn begin_writing(world: &mut World, slot: SaveSlot, file: SaveFile) -> Result<(), SaveError> {
    restart_interval(world);
    let mut slots = world.resource_mut::<SaveSlots>();
    slots.open = Some(OpenSlot {
        path: slots.path(&slot)?,
        slot,
        was_readable: file.was_readable(),
        writer: Writer::new(file, slots.mode)?,
    });
    Ok(())
}
