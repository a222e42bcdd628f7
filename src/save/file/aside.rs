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
    /// A game that the player has replaced, and can bring back.
    Earlier,
    /// A game that can be brought back too. Nobody has asked for it, so it pushes out no `Earlier` one.
    Rescued,
    /// A file that could not be read.
    Refused,
}

impl Aside {
    fn prefix(self) -> &'static str {
        match self {
            Self::Earlier => "earlier-",
            Self::Rescued => "rescued-",
            Self::Refused => "refused-",
        }
    }

    /// The sort of a copy, and its number. A later one has a higher number, whatever its sort.
    pub(super) fn of(file: &Path) -> Option<(Self, u64)> {
        let extension = file.extension()?.to_str()?;
        let number =
            |sort: Self| Some((sort, extension.strip_prefix(sort.prefix())?.parse().ok()?));
        [Self::Earlier, Self::Rescued, Self::Refused]
            .into_iter()
            .find_map(number)
    }

    /// Has `write` make the next copy of a file, and only then drops the oldest if there are too many.
    pub(super) fn add(
        self,
        lock: &WriteLock,
        file: &Path,
        write: impl FnOnce(&Path) -> io::Result<()>,
    ) -> io::Result<PathBuf> {
        let mut copies = copies_of(file)?;
        let last = copies.last().map_or(0, |&(number, ..)| number);
        copies.retain(|&(_, sort, _)| sort == self);
        let new = file.with_added_extension(format!("{}{}", self.prefix(), last.saturating_add(1)));
        write(&new)?;
        for (.., oldest) in copies.iter().rev().skip(MOST_COPIES - 1) {
            // The new one is safe, and the next copy tries again.
            _ = lock.remove(oldest);
        }
        Ok(new)
    }

    /// Keeps `from` as a copy of `file`. One that could not be replaced comes here again at each save,
    /// and needs only one copy.
    pub(super) fn keep(self, lock: &WriteLock, file: &Path, from: &Path) -> io::Result<PathBuf> {
        let bytes = storage::read(from).ok();
        let is_same = |copy: &Path| bytes.is_some() && storage::read(copy).ok() == bytes;
        match (copies_of(file)?.into_iter()).find(|(_, sort, copy)| *sort == self && is_same(copy))
        {
            Some((.., copy)) => Ok(copy),
            None => self.add(lock, file, |copy| lock.copy(from, copy)),
        }
    }
}

/// Oldest first.
fn copies_of(file: &Path) -> io::Result<Vec<(u64, Aside, PathBuf)>> {
    let own = (siblings(file)?.into_iter()).filter(|it| it.with_extension("") == file);
    let numbered = |copy: PathBuf| Aside::of(&copy).map(|(sort, number)| (number, sort, copy));
    let mut copies = Vec::from_iter(own.filter_map(numbered));
    copies.sort_by_key(|&(number, ..)| number);
    Ok(copies)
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
    if Aside::of(&save).is_some() {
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
