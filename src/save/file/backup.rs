//! One save file with its backup. It needs no `World`, so that another thread can write it.
//!
//! A file is overwritten only when its contents are safe elsewhere: a good one is first copied to
//! `.bak`, and a refused one to `.refused-N`.

use std::{
    io,
    path::{Path, PathBuf},
};

use bevy::prelude::*;

use super::storage::{self, Fingerprint, WriteLock, fingerprint};
use crate::{
    effect::EffectLimit,
    save::{SaveError, SaveFileReport, SaveKey, Snapshot, record::Scope},
};

pub(super) struct SaveFile {
    path: PathBuf,
    limit: EffectLimit,
    /// The file as this game last read or wrote it, which needs no second check.
    trusted: Option<Fingerprint>,
    /// Set if the file could not be read at first. A new game must not take its place.
    unreadable: Option<SaveError>,
}

/// A capture on its way to the file.
#[derive(Clone)]
pub(super) struct SaveJob {
    pub(super) snapshot: Snapshot,
    pub(super) cause: Cause,
    /// Keys that several entities have. They keep the records that the file has for them.
    pub(super) shared_keys: Vec<SaveKey>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cause {
    Request,
    /// It never replaces a save that has keys by one that has none.
    Automatic,
}

enum Found {
    Nothing,
    Good(Snapshot),
    Refused(SaveError),
}

impl SaveFile {
    pub(super) fn new(path: PathBuf, limit: EffectLimit) -> Self {
        Self {
            path,
            limit,
            trusted: None,
            unreadable: None,
        }
    }

    pub(super) fn was_readable(&self) -> bool {
        self.unreadable.is_none()
    }

    fn backup(&self) -> PathBuf {
        self.path.with_added_extension("bak")
    }

    /// Reads the save, or else the one before it. With no file it is a new game, whatever backup
    /// is left.
    pub(super) fn load(&mut self, reports: &mut Vec<SaveFileReport>) -> Option<Snapshot> {
        self.try_load(reports).unwrap_or_else(|error| {
            self.unreadable = Some(error.clone());
            reports.push(SaveFileReport::Failed(error));
            None
        })
    }

    fn try_load(
        &mut self,
        reports: &mut Vec<SaveFileReport>,
    ) -> Result<Option<Snapshot>, SaveError> {
        let seen = fingerprint(&self.path);
        let error = match self.read(&self.path)? {
            Found::Nothing => return Ok(None),
            Found::Good(snapshot) => {
                self.trusted = seen;
                reports.push(SaveFileReport::Restored);
                return Ok(Some(snapshot));
            }
            Found::Refused(error) => error,
        };
        let kept = set_aside(WriteLock::acquire(&self.path), &self.path, error, reports);
        let lock = match self.read(&self.backup())? {
            Found::Good(snapshot) => {
                // On a full or read-only disk the repair fails, and the player still gets the game.
                let repair = |lock: WriteLock| lock.copy(&self.backup(), &self.path);
                let failure = kept.and_then(repair).err();
                reports.extend(failure.map(|error| SaveFileReport::Failed(error.into())));
                reports.push(SaveFileReport::RestoredBackup);
                return Ok(Some(snapshot));
            }
            Found::Refused(error) => set_aside(kept, &self.backup(), error, reports)?,
            Found::Nothing => kept?,
        };
        self.remove(&lock)?;
        Ok(None)
    }

    pub(super) fn save(&mut self, job: SaveJob) -> Vec<SaveFileReport> {
        let mut reports = Vec::new();
        if let Err(error) = self.try_save(job, &mut reports) {
            reports.push(SaveFileReport::Failed(error));
        }
        reports
    }

    fn try_save(
        &mut self,
        mut job: SaveJob,
        reports: &mut Vec<SaveFileReport>,
    ) -> Result<(), SaveError> {
        self.unreadable.clone().map_or(Ok(()), Err)?;
        let mut lock = WriteLock::acquire(&self.path)?;
        if job.snapshot.actors.is_empty() || !job.shared_keys.is_empty() {
            let previous = self.last_good()?.map(|save| save.actors);
            let mut previous = previous.unwrap_or_default();
            let had_keys = !previous.is_empty();
            previous.retain(|actor| job.shared_keys.binary_search(&actor.key).is_ok());
            job.snapshot = Snapshot::new(Scope::World, [job.snapshot.actors, previous].concat())?;
            if had_keys && job.snapshot.actors.is_empty() && job.cause == Cause::Automatic {
                debug!("{} is kept: no key is left to save", self.path.display());
                return Ok(());
            }
        }
        let text = job.snapshot.to_ron()?;
        let is_good = self.trusted.is_some() && self.trusted == fingerprint(&self.path)
            || match self.read(&self.path)? {
                Found::Good(_) => true,
                Found::Nothing => false,
                Found::Refused(error) => {
                    lock = set_aside(Ok(lock), &self.path, error, reports)?;
                    false
                }
            };
        if is_good {
            lock.copy(&self.path, &self.backup())?;
        }
        lock.write(&self.path, &text)?;
        self.trusted = fingerprint(&self.path);
        reports.push(SaveFileReport::Saved);
        Ok(())
    }

    /// Deletes the save and its backup. Refused copies stay.
    pub(super) fn delete(&self) -> io::Result<()> {
        if !storage::exists(&self.path)? && !storage::exists(&self.backup())? {
            return Ok(());
        }
        self.remove(&WriteLock::acquire(&self.path)?)
    }

    fn remove(&self, lock: &WriteLock) -> io::Result<()> {
        lock.remove(&self.backup())?;
        lock.remove(&self.path)
    }

    /// What a load would restore.
    fn last_good(&self) -> Result<Option<Snapshot>, SaveError> {
        let found = match self.read(&self.path)? {
            Found::Refused(_) => self.read(&self.backup())?,
            found => found,
        };
        Ok(match found {
            Found::Good(snapshot) => Some(snapshot),
            Found::Nothing | Found::Refused(_) => None,
        })
    }

    fn read(&self, path: &Path) -> Result<Found, SaveError> {
        let read = storage::read(path);
        match read.and_then(|snapshot| snapshot.check(self.limit).map(|()| snapshot)) {
            Ok(snapshot) => Ok(Found::Good(snapshot)),
            Err(SaveError::Io(error)) if error.kind() == io::ErrorKind::NotFound => {
                Ok(Found::Nothing)
            }
            Err(error @ SaveError::Io(_)) => Err(error),
            Err(error) => Ok(Found::Refused(error)),
        }
    }
}

/// Reports a refused file, and hands the lock back once it has been copied. It is not moved: a
/// crash before its replacement would then look like a new game.
fn set_aside(
    lock: io::Result<WriteLock>,
    path: &Path,
    error: SaveError,
    reports: &mut Vec<SaveFileReport>,
) -> io::Result<WriteLock> {
    let mut kept_as = path.to_owned();
    let lock = lock.and_then(|lock| {
        kept_as = copy_aside(&lock, path)?;
        Ok(lock)
    });
    reports.push(SaveFileReport::Refused { error, kept_as });
    lock
}

/// A file that could not be replaced is refused at each launch, and needs only one copy.
fn copy_aside(lock: &WriteLock, path: &Path) -> io::Result<PathBuf> {
    let mut number = 1_u64;
    loop {
        let aside = path.with_added_extension(format!("refused-{number}"));
        if !storage::exists(&aside)? {
            return lock.copy(path, &aside).map(|()| aside);
        }
        if storage::are_equal(&aside, path)? {
            return Ok(aside);
        }
        number += 1;
    }
}
