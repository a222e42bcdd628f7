//! Writing captures to a save file in the order given, on this thread or on one of its own.

use std::{
    io, iter, mem,
    sync::mpsc::{self, Receiver, Sender},
    thread,
};

use bevy::platform::cell::SyncCell;

use super::slot_file::{SaveJob, SlotFile};
use crate::save::SaveFileReport;

/// Where [`SaveFilePlugin`](crate::save::SaveFilePlugin) turns a capture into text and writes it.
///
/// `SaveFileReport::Saved` is sent when a save is on the disk. While the disk is busy, automatic saves wait, and
/// several waiting requests become one save.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WriteMode {
    /// On a thread of its own, so a frame pays only for the capture. Writes land in order. An exit,
    /// a suspension and a change of slot wait for the last one. The web has no threads, and blocks.
    Background,
    /// On the main thread: the file is written by the end of the frame.
    Blocking,
}

pub(super) struct Writer {
    target: Target,
    reports: Vec<SaveFileReport>,
}

enum Target {
    File(SlotFile),
    Thread {
        jobs: Sender<SaveJob>,
        /// One answer for each job.
        answers: SyncCell<Receiver<Vec<SaveFileReport>>>,
        unanswered: usize,
    },
}

impl Writer {
    pub(super) fn new(file: SlotFile, mode: WriteMode) -> io::Result<Self> {
        let target = match mode {
            WriteMode::Blocking => Target::File(file),
            WriteMode::Background if cfg!(target_family = "wasm") => Target::File(file),
            // Not a task: without `multi_threaded`, Bevy's pools run on the main thread.
            WriteMode::Background => {
                let ((jobs, inbox), (outbox, answers)) = (mpsc::channel(), mpsc::channel());
                let thread = thread::Builder::new().name("bevy_buffs save".into());
                thread.spawn(move || write_jobs(&file, &inbox, &outbox))?;
                Target::Thread {
                    jobs,
                    answers: SyncCell::new(answers),
                    unanswered: 0,
                }
            }
        };
        let reports = Vec::new();
        Ok(Self { target, reports })
    }

    pub(super) fn write(&mut self, job: SaveJob) {
        match &mut self.target {
            Target::File(file) => self.reports.extend(file.save(job)),
            Target::Thread {
                jobs, unanswered, ..
            } => match jobs.send(job) {
                Ok(()) => *unanswered += 1,
                Err(_) => self.reports.push(thread_stopped()),
            },
        }
    }

    pub(super) fn is_writing(&self) -> bool {
        matches!(self.target, Target::Thread { unanswered, .. } if unanswered > 0)
    }

    /// The reports of the writes that have finished.
    pub(super) fn poll(&mut self) -> Vec<SaveFileReport> {
        self.collect(|answers| match answers.try_recv() {
            Err(mpsc::TryRecvError::Empty) => None,
            answer => Some(answer.ok()),
        })
    }

    /// Waits for every write, and returns the reports.
    pub(super) fn wait(&mut self) -> Vec<SaveFileReport> {
        self.collect(|answers| Some(answers.recv().ok()))
    }

    /// `next` gives `None` if there is no answer yet, and `Some(None)` if there never will be.
    fn collect(
        &mut self,
        next: impl Fn(&Receiver<Vec<SaveFileReport>>) -> Option<Option<Vec<SaveFileReport>>>,
    ) -> Vec<SaveFileReport> {
        if let Target::Thread {
            answers,
            unanswered,
            ..
        } = &mut self.target
        {
            for answer in iter::from_fn(|| next(answers.get())).take(*unanswered) {
                *unanswered -= 1;
                (self.reports).extend(answer.unwrap_or_else(|| vec![thread_stopped()]));
            }
        }
        mem::take(&mut self.reports)
    }
}

/// An app that is dropped without a last frame still finishes what it has begun.
impl Drop for Writer {
    fn drop(&mut self) {
        self.wait().iter().for_each(SaveFileReport::log);
    }
}

fn write_jobs(file: &SlotFile, jobs: &Receiver<SaveJob>, answers: &Sender<Vec<SaveFileReport>>) {
    let mut next = None;
    while let Some(job) = next.take().or_else(|| jobs.recv().ok()) {
        next = jobs.try_recv().ok();
        // Requests that come faster than the disk must not pile up. The later one covers this one.
        _ = answers.send(if next.is_some() {
            Vec::new()
        } else {
            file.save(job)
        });
    }
}

fn thread_stopped() -> SaveFileReport {
    SaveFileReport::Failed(io::Error::other("the thread that writes it has stopped").into())
}
