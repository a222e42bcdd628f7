//! Telling whether a file still holds the progress that a running game last read or wrote.

use std::{
    hash::{DefaultHasher, Hasher},
    path::Path,
};

use super::storage;

/// By contents, since tools that sync a folder change the times of its files.
///
/// A save that brings no progress has the fingerprint of the one before it. So a second copy of the
/// game that only idles takes the slot from nobody.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Fingerprint(u64);

/// Opens a comment that has the difference between a file's fingerprint and the hash of the rest.
const MARK: &str = "// continues ";

impl Fingerprint {
    pub(super) fn of(bytes: &[u8]) -> Self {
        let (difference, rest) = split_mark(bytes).unwrap_or((0, bytes));
        Self(hash(rest) ^ difference)
    }

    pub(super) fn is_at(self, path: &Path) -> bool {
        storage::read(path).is_ok_and(|bytes| Self::of(&bytes) == self)
    }

    /// The text, marked so that it has this fingerprint until it is edited.
    pub(super) fn pass_on(self, text: &str) -> String {
        format!("{MARK}{:016x}\n{text}", self.0 ^ hash(text.as_bytes()))
    }
}

fn split_mark(bytes: &[u8]) -> Option<(u64, &[u8])> {
    let (digits, rest) = bytes.strip_prefix(MARK.as_bytes())?.split_at_checked(16)?;
    let difference = u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?;
    Some((difference, rest.strip_prefix(b"\n")?))
}

fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}
