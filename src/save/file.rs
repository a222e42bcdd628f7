use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::Path,
};

use super::{SaveError, Snapshot, snapshot::MAX_SAVE_SIZE};
use crate::definition::decode;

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
    /// full disk leaves the old one.
    ///
    /// # Errors
    ///
    /// If the file cannot be written, or would be over 256 MiB.
    pub fn write_file(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        Ok(replace(path.as_ref(), self.to_ron()?.as_bytes())?)
    }
}

pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Through a link, it is the file that is replaced and not the link.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let draft = path.with_added_extension("tmp");
    let written = File::create(&draft).and_then(|mut file| {
        file.write_all(bytes)?;
        file.sync_all()
    });
    if let Err(error) = written.and_then(|()| fs::rename(&draft, &path)) {
        _ = fs::remove_file(&draft);
        return Err(error);
    }
    // Makes the rename survive a power cut. Not every system lets a folder be opened.
    _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}
