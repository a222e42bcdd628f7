//! Reading and atomically replacing files. On the web, `local_storage` has the same functions.

use std::{
    fs::{self, File, Permissions},
    io::{self, Read},
    path::{self, Path, PathBuf},
    thread,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};

use crate::{
    offline::WallTime,
    save::{SaveError, Snapshot, snapshot::MAX_SAVE_SIZE},
};

impl Snapshot {
    /// Reads a save file, in UTF-8 or UTF-16.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, and those of [`from_ron`](Self::from_ron).
    pub fn read_file(path: impl AsRef<Path>) -> Result<Self, SaveError> {
        Self::from_bytes(&read(path.as_ref())?)
    }

    /// Writes a save file, and its folder if need be. The file is replaced atomically: a crash or a
    /// full disk leaves the old one. Writers take turns by `<file>.lock`, an empty file that stays.
    ///
    /// # Errors
    ///
    /// If the file cannot be written, or would be over 256 MiB.
    pub fn write_file(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        let (path, text) = (path.as_ref(), self.to_ron()?);
        Ok(WriteLock::acquire(path)?.write(path, &text)?)
    }
}

pub(super) fn data_folder() -> io::Result<PathBuf> {
    let advise = |error| io::Error::other(format!("{error}: use `SaveFilePlugin::in_folder`"));
    Ok(choose_native_strategy().map_err(advise)?.data_dir())
}

pub(super) fn absolute(path: &Path) -> io::Result<PathBuf> {
    path::absolute(path)
}

/// It reads no file that is over the limit for a save.
pub(super) fn read(path: &Path) -> Result<Vec<u8>, SaveError> {
    let length = fs::metadata(path).map_err(naming(path))?.len();
    if length > MAX_SAVE_SIZE as u64 {
        return Err(SaveError::TooLarge);
    }
    // A device or a pipe has no length to go by.
    let bytes = read_start(path, MAX_SAVE_SIZE + 1)?;
    (bytes.len() <= MAX_SAVE_SIZE)
        .then_some(bytes)
        .ok_or(SaveError::TooLarge)
}

pub(super) fn read_start(path: &Path, most: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(most as u64).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(naming(path))
}

pub(super) fn exists(path: &Path) -> io::Result<bool> {
    path.try_exists()
}

/// A folder that is not there has none.
pub(super) fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.map_err(naming(folder))?,
    };
    let paths = entries.flatten().map(|entry| entry.path());
    Ok(paths.filter(|path| path.is_file()).collect())
}

pub(super) fn written_at(path: &Path) -> Option<WallTime> {
    let since_epoch = modified(path)?.duration_since(UNIX_EPOCH);
    Some(WallTime::from_unix(since_epoch.unwrap_or_default()))
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).ok()?.modified().ok()
}

/// The right to write one save and its copies. Other processes and threads wait until it is dropped.
pub(super) struct WriteLock {
    file: Option<File>,
    path: PathBuf,
    /// Those of the save, which its copies get too.
    permissions: Option<Permissions>,
}

impl WriteLock {
    pub(super) fn acquire(save: &Path) -> io::Result<Self> {
        let save = follow_links(save)?;
        let folder = save.parent().unwrap_or(&save);
        fs::create_dir_all(folder).map_err(naming(folder))?;
        let path = save.with_added_extension("lock");
        // A game must still save if another user owns this file, or the system has no locks, as with
        // Android and some network drives.
        let file = File::create(&path).or_else(|_| File::open(&path)).ok();
        Ok(Self {
            file: file.filter(|file| file.lock().is_ok()),
            path,
            permissions: fs::metadata(save).ok().map(|save| save.permissions()),
        })
    }

    pub(super) fn write(&self, path: &Path, text: &str) -> io::Result<()> {
        self.replace(path, text.as_bytes(), None)
    }

    /// The copy keeps the time at which the original was written.
    pub(super) fn copy(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.replace(to, File::open(from).map_err(naming(from))?, modified(from))
    }

    /// Writes a draft beside `path`, and renames it.
    fn replace(
        &self,
        path: &Path,
        mut contents: impl Read,
        time: Option<SystemTime>,
    ) -> io::Result<()> {
        let path = follow_links(path)?;
        let draft = path.with_added_extension("tmp");
        // One that a crash has left may be read-only.
        _ = fs::remove_file(&draft);
        let written = File::create(&draft).and_then(|mut file| {
            // Not every file system has permissions, or lets a time be set.
            _ = self
                .permissions
                .clone()
                .map(|same| file.set_permissions(same));
            io::copy(&mut contents, &mut file)?;
            _ = time.map(|time| file.set_modified(time));
            file.sync_all()
        });
        let rename = |()| retry(|| fs::rename(&draft, &path)).map_err(naming(&path));
        if let Err(error) = written.map_err(naming(&draft)).and_then(rename) {
            _ = fs::remove_file(&draft);
            return Err(error);
        }
        // Makes the rename survive a power cut. Not every system lets a folder be opened.
        _ = File::open(path.parent().unwrap_or(&path)).and_then(|folder| folder.sync_all());
        Ok(())
    }

    /// Removes a file if it is there, and leaves a link to it in place.
    pub(super) fn remove(&self, path: &Path) -> io::Result<()> {
        let file = follow_links(path)?;
        let remove = || match fs::remove_file(&file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        };
        retry(remove).map_err(naming(path))
    }

    /// Removes these files, and the lock's own.
    pub(super) fn remove_all(mut self, files: &[PathBuf]) -> io::Result<()> {
        let mut others = files.iter().filter(|&file| *file != self.path);
        others.try_for_each(|file| self.remove(file))?;
        // Windows removes no file that is open.
        self.file = None;
        _ = fs::remove_file(&self.path);
        Ok(())
    }
}

/// On Windows a file cannot be replaced while a virus scanner reads it. This waits a third of a second
/// at most.
fn retry(attempt: impl Fn() -> io::Result<()>) -> io::Result<()> {
    for millis in [5, 10, 20, 40, 80, 160] {
        if attempt().is_ok() {
            return Ok(());
        }
        thread::sleep(Duration::from_millis(millis));
    }
    attempt()
}

/// The system's errors do not say which file they are about.
fn naming(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

/// The file that a path leads to. Unlike with `fs::canonicalize`, it need not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path = path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else {
            return Ok(path);
        };
        path.pop();
        path.push(target);
    }
    Err(naming(&path)(io::Error::other(
        "its symbolic links form a cycle",
    )))
}
