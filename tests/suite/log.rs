//! What the library logs, for each test's own thread.

use std::{cell::RefCell, io, sync::Once};

use bevy::log::{Level, tracing_subscriber};

thread_local! {
    /// `None` while no test asks for it.
    static LOG: RefCell<Option<Vec<u8>>> = const { RefCell::new(None) };
}

struct ThreadLog;

impl io::Write for ThreadLog {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        LOG.with_borrow_mut(|log| log.as_mut().map_or(Ok(bytes.len()), |log| log.write(bytes)))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The lines that are logged while `work` runs, each starting with its level.
pub fn logged(work: impl FnOnce()) -> Vec<String> {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let format = tracing_subscriber::fmt().with_ansi(false).without_time();
        let format = format.with_target(false).with_max_level(Level::TRACE);
        format.with_writer(|| ThreadLog).init();
    });
    LOG.set(Some(Vec::new()));
    work();
    let text = String::from_utf8(LOG.take().unwrap()).unwrap();
    text.lines().map(|line| line.trim().to_owned()).collect()
}

/// Only the warnings and errors.
pub fn complaints(work: impl FnOnce()) -> Vec<String> {
    let mut lines = logged(work);
    lines.retain(|line| line.starts_with("WARN") || line.starts_with("ERROR"));
    lines
}
