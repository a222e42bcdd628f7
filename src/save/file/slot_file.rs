//! One slot's save, with its backup. It needs no `World`, so that another thread can write it.
//!
//! A save overwrites only the game that it continues, whose last file becomes the backup. Where two
//! games meet in one slot, one of them becomes an earlier game beside it: the one that was there if the
//! player has asked for that, and otherwise this one. A file that cannot be read is copied aside too.

use std::{
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use super::{
    aside::{Aside, backup_of, save_of, siblings},
    fingerprint::Fingerprint,
    progress::Revision,
    storage::{self, WriteLock},
};
use crate::{
    engine::Limits,
    save::{SaveError, SaveFileReport, SaveKey, Snapshot},
};

/// Its clones share what it knows of the file.
#[derive(Clone)]
pub(super) struct SlotFile {
    pub(super) path: PathBuf,
    limit: Limits,
    claim: Arc<Mutex<Claim>>,
}

/// What the game that is being played may do to the slot.
enum Claim {
    /// It may overwrite the file that it last read or wrote, if there was one.
    Continues(Option<(Fingerprint, Revision)>),
    /// The player has chosen it over whatever is there.
    Replaces,
    /// Another game has the slot. This is the file that it last wrote instead.
    Beside(Option<(PathBuf, Fingerprint)>),
    /// Nothing is known of the file, so nothing is written.
    Unreadable(SaveError),
}

/// A capture on its way to the file.
#[derive(Clone)]
pub(super) struct SaveJob {
    pub(super) snapshot: Snapshot,
    /// Keys that several entities have. They keep the records that the file has for them.
    pub(super) shared_keys: Vec<SaveKey>,
    pub(super) revision: Revision,
}

enum Found {
    Nothing,
    Good(Snapshot, Fingerprint),
    /// It has this format, which a later build can read.
    Newer(u32),
    Refused(SaveError),
}

impl SlotFile {
    pub(super) fn new(path: PathBuf, limit: Limits) -> Self {
        let claim = Arc::new(Mutex::new(Claim::Continues(None)));
        Self { path, limit, claim }
    }

    fn claim(&self) -> MutexGuard<'_, Claim> {
        self.claim.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn was_readable(&self) -> bool {
        !matches!(*self.claim(), Claim::Unreadable(_))
    }

    /// Lets the next save take the slot from whatever is there.
    pub(super) fn take_over(&self) {
        *self.claim() = Claim::Replaces;
    }

    /// Reads the save, or else the one before it. With no file it is a new game, whatever backup
    /// is left.
    pub(super) fn load(
        &self,
        now: Revision,
        reports: &mut Vec<SaveFileReport>,
    ) -> Option<Snapshot> {
        let (claim, snapshot) = self.try_load(now, reports).unwrap_or_else(|error| {
            reports.push(SaveFileReport::Failed(error.clone()));
            (Claim::Unreadable(error), None)
        });
        *self.claim() = claim;
        snapshot
    }

    fn try_load(
        &self,
        now: Revision,
        reports: &mut Vec<SaveFileReport>,
    ) -> Result<(Claim, Option<Snapshot>), SaveError> {
        let backup = backup_of(&self.path);
        let kept = match self.read(&self.path)? {
            Found::Nothing => return Ok((Claim::Continues(None), None)),
            Found::Good(snapshot, seen) => {
                reports.push(SaveFileReport::Restored);
                return Ok((Claim::Continues(Some((seen, now))), Some(snapshot)));
            }
            Found::Newer(format) => {
                reports.push(left_in_place(&self.path, format));
                let snapshot = self.read(&backup)?.good();
                reports.extend(snapshot.is_some().then_some(SaveFileReport::RestoredBackup));
                return Ok((Claim::Beside(None), snapshot));
            }
            Found::Refused(error) => {
                refuse(WriteLock::acquire(&self.path), &self.path, error, reports)
            }
        };
        let lock = match self.read(&backup)? {
            Found::Good(snapshot, seen) => {
                // On a full or read-only disk the repair fails, and the player still gets the game.
                let failure = kept.and_then(|lock| lock.copy(&backup, &self.path)).err();
                reports.extend(failure.map(|error| SaveFileReport::Failed(error.into())));
                reports.push(SaveFileReport::RestoredBackup);
                return Ok((Claim::Continues(Some((seen, now))), Some(snapshot)));
            }
            Found::Newer(format) => {
                reports.push(left_in_place(&backup, format));
                return Ok((Claim::Beside(None), None));
            }
            Found::Refused(error) => refuse(kept, &backup, error, reports)?,
            Found::Nothing => kept?,
        };
        lock.remove(&backup)?;
        lock.remove(&self.path)?;
        Ok((Claim::Continues(None), None))
    }

    pub(super) fn save(&self, job: SaveJob) -> Vec<SaveFileReport> {
        let mut reports = Vec::new();
        let outcome = self.try_save(&mut self.claim(), job, &mut reports);
        reports.push(outcome.unwrap_or_else(SaveFileReport::Failed));
        reports
    }

    fn try_save(
        &self,
        claim: &mut Claim,
        job: SaveJob,
        reports: &mut Vec<SaveFileReport>,
    ) -> Result<SaveFileReport, SaveError> {
        if let Claim::Unreadable(error) = claim {
            return Err(error.clone());
        }
        let mut lock = WriteLock::acquire(&self.path)?;
        let revision = job.revision;
        let snapshot = self.complete(claim, job)?;
        let text = match *claim {
            Claim::Continues(Some((seen, at))) if at == revision => {
                seen.pass_on(&snapshot.to_ron()?)
            }
            _ => snapshot.to_ron()?,
        };
        let written = Fingerprint::of(text.as_bytes());
        if !matches!(claim, Claim::Beside(_)) {
            lock = self.make_room(claim, lock, &snapshot, reports)?;
        }
        let Claim::Beside(last) = claim else {
            lock.write(&self.path, &text)?;
            *claim = Claim::Continues(Some((written, revision)));
            return Ok(SaveFileReport::Saved);
        };
        let kept_as = match last.clone().filter(|(path, seen)| seen.is_at(path)) {
            Some((path, _)) => lock.write(&path, &text).map(|()| path)?,
            None => Aside::Rescued.add(&lock, &self.path, |path| lock.write(path, &text))?,
        };
        *last = Some((kept_as.clone(), written));
        Ok(SaveFileReport::SavedBeside { kept_as })
    }

    /// Makes what is in the slot safe from the next write, or else gives the slot up.
    fn make_room(
        &self,
        claim: &mut Claim,
        mut lock: WriteLock,
        next: &Snapshot,
        reports: &mut Vec<SaveFileReport>,
    ) -> Result<WriteLock, SaveError> {
        let (path, backup) = (&self.path, &backup_of(&self.path));
        let seen = match claim {
            Claim::Continues(seen) => seen.map(|(seen, _)| seen),
            _ => None,
        };
        // A save with no key continues nothing, and may come of a scene that was cleared for a menu.
        let had_actors = || {
            self.read(path)
                .map(|found| found.good().is_none_or(|last| last.has_actors()))
        };
        if seen.is_some_and(|seen| seen.is_at(path)) && (next.has_actors() || !had_actors()?) {
            lock.copy(path, backup)?;
            return Ok(lock);
        }
        let found = self.read(path)?;
        let is_another_game = match found {
            Found::Good(_, fingerprint) => seen != Some(fingerprint),
            Found::Newer(_) => true,
            Found::Nothing | Found::Refused(_) => false,
        };
        if is_another_game && !matches!(claim, Claim::Replaces) {
            *claim = Claim::Beside(None);
            return Ok(lock);
        }
        if let Found::Good(..) | Found::Newer(_) = found {
            // Where room is short, the copy aside matters more than the backup.
            lock.remove(backup)?;
            let sort = match claim {
                Claim::Replaces => Aside::Earlier,
                _ => Aside::Rescued,
            };
            lock = self.keep(lock, path, found, sort, reports)?;
            _ = lock.copy(path, backup);
            return Ok(lock);
        }
        lock = self.keep(lock, path, found, Aside::Rescued, reports)?;
        if seen.is_none() {
            lock = self.keep(lock, backup, self.read(backup)?, Aside::Rescued, reports)?;
            lock.remove(backup)?;
        }
        Ok(lock)
    }

    /// Copies a file aside, unless there is nothing in it.
    fn keep(
        &self,
        lock: WriteLock,
        file: &Path,
        found: Found,
        sort: Aside,
        reports: &mut Vec<SaveFileReport>,
    ) -> io::Result<WriteLock> {
        match found {
            Found::Nothing => Ok(lock),
            Found::Good(snapshot, _) if !snapshot.has_actors() && snapshot.resources.is_empty() => {
                Ok(lock)
            }
            Found::Good(..) | Found::Newer(_) => sort.keep(&lock, &self.path, file).map(|_| lock),
            Found::Refused(error) => refuse(Ok(lock), file, error, reports),
        }
    }

    /// Adds the last saved records of the keys that could not be captured.
    fn complete(&self, claim: &Claim, job: SaveJob) -> Result<Snapshot, SaveError> {
        if job.shared_keys.is_empty() {
            return Ok(job.snapshot);
        }
        let last = match claim {
            Claim::Beside(Some((path, _))) => path,
            _ => &self.path,
        };
        let found = match self.read(last)? {
            Found::Refused(_) => self.read(&backup_of(last))?,
            found => found,
        };
        let mut previous = found.good().map(|save| save.actors).unwrap_or_default();
        previous.retain(|actor| job.shared_keys.binary_search(&actor.key).is_ok());
        Snapshot {
            actors: [job.snapshot.actors, previous].concat(),
            ..job.snapshot
        }
        .sorted()
    }

    /// Deletes the save and all that is beside it.
    pub(super) fn delete(&self) -> io::Result<()> {
        let own_files = || {
            let mut files = siblings(&self.path)?;
            files.retain(|file| *file == self.path || save_of(file) == self.path);
            // The save goes last, so that a crash leaves no backup without it.
            files.sort_by_key(|file| *file == self.path);
            Ok::<_, io::Error>(files)
        };
        if own_files()?.is_empty() {
            return Ok(());
        }
        WriteLock::acquire(&self.path)?.remove_all(&own_files()?)
    }

    /// Reads an earlier game, or any other file, with the checks that a save gets.
    pub(super) fn read_checked(&self, bytes: &[u8]) -> Result<Snapshot, SaveError> {
        let snapshot = Snapshot::from_bytes(bytes)?;
        snapshot.check(self.limit).map(|()| snapshot)
    }

    fn read(&self, path: &Path) -> Result<Found, SaveError> {
        let read = storage::read(path).and_then(|bytes| {
            Ok(Found::Good(
                self.read_checked(&bytes)?,
                Fingerprint::of(&bytes),
            ))
        });
        read.or_else(|error| match error {
            SaveError::Io(error) if error.kind() == io::ErrorKind::NotFound => Ok(Found::Nothing),
            SaveError::Io(_) => Err(error),
            SaveError::NewerFormat(format) => Ok(Found::Newer(format)),
            _ => Ok(Found::Refused(error)),
        })
    }
}

impl Found {
    fn good(self) -> Option<Snapshot> {
        match self {
            Self::Good(snapshot, _) => Some(snapshot),
            _ => None,
        }
    }
}

fn left_in_place(path: &Path, format: u32) -> SaveFileReport {
    SaveFileReport::Refused {
        error: SaveError::NewerFormat(format),
        kept_as: path.to_owned(),
    }
}

/// Reports a refused file, and hands the lock back once it has been copied. It is not moved: a
/// crash before its replacement would then look like a new game.
fn refuse(
    lock: io::Result<WriteLock>,
    path: &Path,
    error: SaveError,
    reports: &mut Vec<SaveFileReport>,
) -> io::Result<WriteLock> {
    let mut kept_as = path.to_owned();
    let lock = lock.and_then(|lock| {
        kept_as = Aside::Refused.keep(&lock, path, path)?;
        Ok(lock)
    });
    reports.push(SaveFileReport::Refused { error, kept_as });
    lock
}
