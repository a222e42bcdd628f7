//! A save file with its backup, looked after so that no file is ever lost to an overwrite.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use bevy::prelude::*;

use super::{Restore, SaveError, SaveFileReport, Snapshot, file::replace};

#[derive(Resource)]
pub(super) struct Slot {
    path: PathBuf,
    /// The file as this game last read or wrote it, which needs no second check.
    trusted: Option<Fingerprint>,
    /// Set if the file could not be restored at start. A new game must not take its place.
    locked: Option<SaveError>,
    pub(super) reports: Vec<SaveFileReport>,
}

type Fingerprint = (u64, SystemTime);

fn fingerprint(path: &Path) -> Option<Fingerprint> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

enum Found {
    Nothing,
    Good(Snapshot),
    /// A copy has been put aside.
    Refused,
}

impl Slot {
    pub(super) fn new(path: PathBuf) -> Self {
        Self {
            path,
            trusted: None,
            locked: None,
            reports: Vec::new(),
        }
    }

    fn backup(&self) -> PathBuf {
        self.path.with_added_extension("bak")
    }

    /// Restores the save, or else the one before it. With no file it is a new game, whatever
    /// backup is left.
    pub(super) fn load(&mut self, world: &mut World) {
        if let Err(error) = self.try_load(world) {
            self.locked = Some(error.clone());
            self.reports.push(SaveFileReport::Failed(error));
        }
    }

    fn try_load(&mut self, world: &mut World) -> Result<(), SaveError> {
        let (snapshot, report) = match self.inspect(&self.path.clone(), world)? {
            Found::Nothing => return Ok(()),
            Found::Good(snapshot) => {
                self.trusted = fingerprint(&self.path);
                (snapshot, SaveFileReport::Restored)
            }
            Found::Refused => {
                let Found::Good(snapshot) = self.inspect(&self.backup(), world)? else {
                    _ = fs::remove_file(self.backup());
                    return Ok(fs::remove_file(&self.path)?);
                };
                if let Err(error) = snapshot.write_file(&self.path) {
                    self.reports.push(SaveFileReport::Failed(error));
                }
                (snapshot, SaveFileReport::RestoredBackup)
            }
        };
        snapshot.restore(world, Restore::Aged)?;
        self.reports.push(report);
        Ok(())
    }

    pub(super) fn save(&mut self, world: &World) {
        let saved = self.try_save(world);
        (self.reports).push(saved.map_or_else(SaveFileReport::Failed, |()| SaveFileReport::Saved));
    }

    fn try_save(&mut self, world: &World) -> Result<(), SaveError> {
        self.locked.clone().map_or(Ok(()), Err)?;
        let text = Snapshot::capture(world)?.to_ron()?;
        let unchanged = self.trusted.is_some() && self.trusted == fingerprint(&self.path);
        if unchanged || matches!(self.inspect(&self.path.clone(), world)?, Found::Good(_)) {
            replace(&self.backup(), &fs::read(&self.path)?)?;
        }
        replace(&self.path, text.as_bytes())?;
        self.trusted = fingerprint(&self.path);
        Ok(())
    }

    fn inspect(&mut self, path: &Path, world: &World) -> Result<Found, SaveError> {
        let read = Snapshot::read_file(path);
        match read.and_then(|snapshot| snapshot.check(world).map(|()| snapshot)) {
            Ok(snapshot) => Ok(Found::Good(snapshot)),
            Err(SaveError::Io(error)) if error.kind() == io::ErrorKind::NotFound => {
                Ok(Found::Nothing)
            }
            Err(error @ (SaveError::Io(_) | SaveError::NoPlugin)) => Err(error),
            Err(error) => {
                let kept_as = set_aside(path)?;
                self.reports
                    .push(SaveFileReport::Refused { error, kept_as });
                Ok(Found::Refused)
            }
        }
    }
}

/// Copies: with the file moved away, a crash before its replacement would look like a new game.
fn set_aside(path: &Path) -> io::Result<PathBuf> {
    let mut number = 1_u64;
    loop {
        let aside = path.with_added_extension(format!("refused-{number}"));
        if !aside.try_exists()? {
            fs::copy(path, &aside)?;
            return fs::File::options()
                .write(true)
                .open(&aside)?
                .sync_all()
                .map(|()| aside);
        }
        number += 1;
    }
}
