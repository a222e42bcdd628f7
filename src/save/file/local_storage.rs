//! Save files as items of the browser's `localStorage`, by their paths. It has the functions of `disk`.
//!
//! Setting an item is atomic: if it does not fit, the old value stays.

use std::{
    io,
    path::{Component, Path, PathBuf},
    time::Duration,
};

use web_sys::{
    Storage,
    js_sys::{Date, Error},
    wasm_bindgen::{JsCast, JsValue},
};

use crate::{offline::WallTime, save::SaveError};

fn open() -> io::Result<Storage> {
    let storage = web_sys::window().map(|window| window.local_storage());
    let storage = storage.transpose().map_err(io_error)?.flatten();
    storage.ok_or_else(|| io::Error::new(io::ErrorKind::Unsupported, "there is no localStorage"))
}

fn io_error(thrown: JsValue) -> io::Error {
    let error = thrown.unchecked_into::<Error>();
    let kind = match &*String::from(error.name()) {
        "QuotaExceededError" => io::ErrorKind::StorageFull,
        "SecurityError" => io::ErrorKind::PermissionDenied,
        _ => io::ErrorKind::Other,
    };
    io::Error::new(kind, String::from(error.message()))
}

fn get(path: &Path) -> io::Result<Option<String>> {
    open()?.get_item(&path.to_string_lossy()).map_err(io_error)
}

fn text_of(path: &Path) -> io::Result<String> {
    get(path)?.ok_or_else(|| io::ErrorKind::NotFound.into())
}

/// The item that says when a file was written, in milliseconds since 1970.
fn time_of(path: &Path) -> PathBuf {
    path.with_added_extension("written")
}

pub(super) fn data_folder() -> io::Result<PathBuf> {
    Ok(PathBuf::new())
}

pub(super) fn absolute(path: &Path) -> io::Result<PathBuf> {
    Ok(path
        .components()
        .filter(|&part| part != Component::CurDir)
        .collect())
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>, SaveError> {
    Ok(text_of(path)?.into())
}

pub(super) fn read_start(path: &Path, most: usize) -> io::Result<Vec<u8>> {
    Ok(text_of(path)?.bytes().take(most).collect())
}

pub(super) fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let storage = open()?;
    let keys = (0..storage.length().map_err(io_error)?).filter_map(|at| storage.key(at).ok()?);
    Ok(keys
        .map(PathBuf::from)
        .filter(|path| path.parent() == Some(folder))
        .collect())
}

pub(super) fn exists(path: &Path) -> io::Result<bool> {
    Ok(get(path)?.is_some())
}

pub(super) fn written_at(path: &Path) -> Option<WallTime> {
    let millis = text_of(path)
        .and(text_of(&time_of(path)))
        .ok()?
        .parse()
        .ok()?;
    Some(WallTime::from_unix(Duration::from_millis(millis)))
}

/// A browser has no lock that a frame can wait for.
pub(super) struct WriteLock(Storage);

impl WriteLock {
    pub(super) fn acquire(_save: &Path) -> io::Result<Self> {
        open().map(Self)
    }

    pub(super) fn write(&self, path: &Path, text: &str) -> io::Result<()> {
        self.set(path, text)?;
        // The game is saved even if this does not fit.
        _ = self.set(&time_of(path), &Date::now().to_string());
        Ok(())
    }

    pub(super) fn copy(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.set(to, &text_of(from)?)?;
        _ = text_of(&time_of(from)).and_then(|time| self.set(&time_of(to), &time));
        Ok(())
    }

    pub(super) fn remove(&self, path: &Path) -> io::Result<()> {
        let remove = |item: &Path| self.0.remove_item(&item.to_string_lossy());
        remove(path)
            .and_then(|()| remove(&time_of(path)))
            .map_err(io_error)
    }

    pub(super) fn remove_all(self, files: &[PathBuf]) -> io::Result<()> {
        files.iter().try_for_each(|file| self.remove(file))
    }

    fn set(&self, path: &Path, text: &str) -> io::Result<()> {
        self.0
            .set_item(&path.to_string_lossy(), text)
            .map_err(io_error)
    }
}
