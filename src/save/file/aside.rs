//! The files beside a save: their names, and the numbered copies of what has had to make way.

use std::{
    io,
    path::{Path, PathBuf},
};

use super::storage::{self, WriteLock};

/// How many copies of one sort a file has. The oldest makes way. A browser has little room.
const MOST_COPIES: usize = if cfg!(target_family = "wasm") { 3 } else { 10 };

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aside {
    /// A game that can be brought back.
    Earlier,
    /// A file that could not be read.
    Refused,
}

impl Aside {
    fn prefix(self) -> &'static str {
        match self {
            Self::Earlier => "earlier-",
            Self::Refused => "refused-",
        }
    }

    /// The number of a copy of this sort. A later one has a higher number.
    pub(super) fn number(self, file: &Path) -> Option<u64> {
        let extension = file.extension()?.to_str()?;
        extension.strip_prefix(self.prefix())?.parse().ok()
    }

    /// Oldest first.
    fn copies_of(self, file: &Path) -> io::Result<Vec<PathBuf>> {
        let mut copies = siblings(file)?;
        copies.retain(|it| self.number(it).is_some() && it.with_extension("") == file);
        copies.sort_by_key(|it| self.number(it));
        Ok(copies)
    }

    /// Has `write` make the next copy of a file, and only then drops the oldest if there are too many.
    pub(super) fn add(
        self,
        lock: &WriteLock,
        file: &Path,
        write: impl FnOnce(&Path) -> io::Result<()>,
    ) -> io::Result<PathBuf> {
        let copies = self.copies_of(file)?;
        let last = copies.last().and_then(|it| self.number(it)).unwrap_or(0);
        let new = file.with_added_extension(format!("{}{}", self.prefix(), last.saturating_add(1)));
        write(&new)?;
        for oldest in copies.iter().rev().skip(MOST_COPIES - 1) {
            // The new one is safe, and the next copy tries again.
            _ = lock.remove(oldest);
        }
        Ok(new)
    }

    /// Keeps `from` as a copy of `file`. One that could not be replaced comes here again at each save,
    /// and needs only one copy.
    pub(super) fn keep(self, lock: &WriteLock, file: &Path, from: &Path) -> io::Result<PathBuf> {
        let bytes = storage::read(from).ok();
        let is_same = |copy: &PathBuf| bytes.is_some() && storage::read(copy).ok() == bytes;
        match self.copies_of(file)?.into_iter().find(is_same) {
            Some(copy) => Ok(copy),
            None => self.add(lock, file, |copy| lock.copy(from, copy)),
        }
    }
}

pub(super) fn backup_of(save: &Path) -> PathBuf {
    save.with_added_extension("bak")
}

/// The save that a file belongs to: itself, unless it has the name of a draft, a lock or a copy.
pub(super) fn save_of(file: &Path) -> PathBuf {
    let mut save = file.to_owned();
    let is_named = |file: &Path, names: &[&str]| {
        names
            .iter()
            .any(|&it| file.extension() == Some(it.as_ref()))
    };
    if is_named(&save, &["tmp", "written", "lock"]) {
        save.set_extension("");
    }
    if Aside::Earlier
        .number(&save)
        .or(Aside::Refused.number(&save))
        .is_some()
    {
        save.set_extension("");
    }
    if is_named(&save, &["bak"]) {
        save.set_extension("");
    }
    save
}

/// The files in the same folder.
pub(super) fn siblings(file: &Path) -> io::Result<Vec<PathBuf>> {
    storage::files_in(file.parent().unwrap_or(file))
}
