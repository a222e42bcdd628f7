//! Reading and atomically replacing files. On the web, `local_storage` has the same functions.

use std::{
    fs::{self, File, Permissions},
    io::{self, Read},
    path::{self, Path, PathBuf},
    time::{SystemTime, UNIX_EPOCH},
};

use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};

use crate::{
    definition::decode,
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
        let file = File::open(path)?;
        let mut bytes = Vec::new();
        if file.metadata()?.len() <= MAX_SAVE_SIZE as u64 {
            // A device or a pipe has no length to go by.
            file.take(MAX_SAVE_SIZE as u64 + 1)
                .read_to_end(&mut bytes)?;
            if bytes.len() <= MAX_SAVE_SIZE {
                return Self::from_ron(&decode(&bytes).map_err(SaveError::Malformed)?);
            }
        }
        Err(SaveError::TooLarge)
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

pub(super) fn read(path: &Path) -> Result<Snapshot, SaveError> {
    Snapshot::read_file(path)
}

pub(super) fn exists(path: &Path) -> io::Result<bool> {
    path.try_exists()
}

pub(super) fn written_at(path: &Path) -> Option<WallTime> {
    let since_epoch = fingerprint(path)?.1.duration_since(UNIX_EPOCH);
    Some(WallTime::from_unix(since_epoch.unwrap_or_default()))
}

pub(super) fn are_equal(one: &Path, other: &Path) -> io::Result<bool> {
    Ok(
        fs::metadata(one)?.len() == fs::metadata(other)?.len()
            && fs::read(one)? == fs::read(other)?,
    )
}

/// It changes when the file does.
pub(super) type Fingerprint = (u64, SystemTime);

pub(super) fn fingerprint(path: &Path) -> Option<Fingerprint> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// The right to write one save and its copies. Other processes and threads wait until it is dropped.
pub(super) struct WriteLock {
    _file: File,
    /// Those of the save, which its copies get too.
    permissions: Option<Permissions>,
}

impl WriteLock {
    pub(super) fn acquire(save: &Path) -> io::Result<Self> {
        let save = follow_links(save)?;
        fs::create_dir_all(save.parent().unwrap_or(&save))?;
        let file = File::create(save.with_added_extension("lock"))?;
        // Android and some network drives have no locks, and must still be able to save.
        _ = file.lock();
        Ok(Self {
            _file: file,
            permissions: fs::metadata(save).ok().map(|save| save.permissions()),
        })
    }

    pub(super) fn write(&self, path: &Path, text: &str) -> io::Result<()> {
        self.replace(path, text.as_bytes())
    }

    pub(super) fn copy(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.replace(to, File::open(from)?)
    }

    /// Writes a draft beside `path`, and renames it.
    fn replace(&self, path: &Path, mut contents: impl Read) -> io::Result<()> {
        let path = follow_links(path)?;
        let draft = path.with_added_extension("tmp");
        // One that a crash has left may be read-only.
        _ = fs::remove_file(&draft);
        let written = File::create(&draft).and_then(|mut file| {
            if let Some(permissions) = &self.permissions {
                // Not every file system has permissions.
                _ = file.set_permissions(permissions.clone());
            }
            io::copy(&mut contents, &mut file)?;
            file.sync_all()
        });
        if let Err(error) = written.and_then(|()| fs::rename(&draft, &path)) {
            _ = fs::remove_file(&draft);
            return Err(error);
        }
        // Makes the rename survive a power cut. Not every system lets a folder be opened.
        _ = File::open(path.parent().unwrap_or(&path)).and_then(|folder| folder.sync_all());
        Ok(())
    }

    /// Removes a file if it is there, and leaves a link to it in place.
    pub(super) fn remove(&self, path: &Path) -> io::Result<()> {
        match fs::remove_file(follow_links(path)?) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => Ok(()),
        }
    }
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
    Err(io::Error::other("its symbolic links form a cycle"))
}
