//! When the open slot is saved.

use std::time::Duration;

use bevy::{ecs::message::MessageCursor, prelude::*};
use bevy_window::AppLifecycle;

use super::{progress::Progress, report::send_reports, slot_file::SaveJob, writer::Writer};
use crate::{
    ecs::log_warning_once,
    offline::AwayReport,
    save::{
        KeyIndex, SaveError, SaveFileReport, SaveSlots, Snapshot, Unclaimed,
        capture::{Capture, Newcomers},
    },
};

/// Write `SaveRequest::default()` to have [`SaveFilePlugin`](crate::save::SaveFilePlugin) save at the end
/// of the frame.
#[derive(Message, Clone, Debug, Default)]
#[non_exhaustive]
pub struct SaveRequest;

#[derive(Clone, Copy, PartialEq)]
enum Cause {
    Request,
    Automatic,
}

/// Progress is saved this soon, unless the world is large.
const SHORTEST_WAIT: Duration = Duration::from_secs(3);
/// What each actor and effect of the last save adds to that wait, so that the disk is not kept busy.
const WAIT_PER_RECORD: Duration = Duration::from_micros(500);

#[derive(Resource, Default)]
pub(super) struct Autosave {
    interval: Option<Duration>,
    /// In real time, since the app started.
    last_saved: Duration,
    /// How many actors and effects the last save had.
    size: u32,
    has_unsaved_payout: bool,
    requests: MessageCursor<SaveRequest>,
    absences: MessageCursor<AwayReport>,
    exits: MessageCursor<AppExit>,
    lifecycle: MessageCursor<AppLifecycle>,
}

impl Autosave {
    pub(super) fn every(interval: Option<Duration>) -> Self {
        Self {
            interval,
            ..default()
        }
    }

    /// A request since the last call, or else an automatic save.
    fn take_cause(&mut self, world: &World) -> Cause {
        if any_unread(world, &mut self.requests, |_| true) {
            Cause::Request
        } else {
            Cause::Automatic
        }
    }

    /// Whether the process may end before there is another frame.
    fn take_is_last_frame(&mut self, world: &World) -> bool {
        use AppLifecycle::{Suspended, WillSuspend};
        let suspends = |state: &_| matches!(state, WillSuspend | Suspended);
        any_unread(world, &mut self.exits, |_| true)
            | any_unread(world, &mut self.lifecycle, suspends)
    }

    fn is_due(&mut self, world: &World) -> bool {
        self.has_unsaved_payout |= any_unread(world, &mut self.absences, |away| away.paid_out);
        let since = real_time(world).saturating_sub(self.last_saved);
        let has_progress = world.resource::<Progress>().is_unsaved
            && world.resource::<SaveSlots>().current().is_some()
            && since >= SHORTEST_WAIT.max(WAIT_PER_RECORD * self.size);
        self.has_unsaved_payout
            || self
                .interval
                .is_some_and(|interval| since >= interval || has_progress)
    }
}

/// Reads every message, so that none is seen twice.
fn any_unread<M: Message>(
    world: &World,
    cursor: &mut MessageCursor<M>,
    wanted: impl Fn(&M) -> bool,
) -> bool {
    let messages = world.get_resource::<Messages<M>>();
    messages.is_some_and(|all| cursor.read(all).filter(|&one| wanted(one)).count() > 0)
}

fn real_time(world: &World) -> Duration {
    (world.get_resource()).map_or(Duration::ZERO, Time::<Real>::elapsed)
}

pub(super) fn restart_interval(world: &mut World) {
    let now = real_time(world);
    let mut autosave = world.resource_mut::<Autosave>();
    (autosave.last_saved, autosave.has_unsaved_payout) = (now, false);
    world.resource_mut::<Progress>().note_saved();
}

fn with_autosave<T>(world: &mut World, ask: impl FnOnce(&mut Autosave, &World) -> T) -> T {
    world.resource_scope(|world, mut autosave: Mut<Autosave>| ask(&mut autosave, world))
}

/// Runs at the end of each frame.
pub(super) fn save_if_due(world: &mut World) {
    let mut reports = collect(world, Writer::poll);
    // An automatic save waits for the disk, so that captures do not pile up behind it.
    let is_writing = world.resource::<SaveSlots>().is_writing();
    let is_due = with_autosave(world, Autosave::is_due) && !is_writing;
    if with_autosave(world, Autosave::take_is_last_frame) {
        reports.extend(save_and_wait(world));
    } else {
        let cause = with_autosave(world, Autosave::take_cause);
        if is_due || cause == Cause::Request {
            reports.extend(save(world, cause));
            reports.extend(collect(world, Writer::poll));
        }
    }
    send_reports(world, reports);
    // An observer of those may have quit the game.
    save_if_last_frame(world);
}

/// For an exit that comes after [`save_if_due`].
pub(super) fn save_if_last_frame(world: &mut World) {
    if with_autosave(world, Autosave::take_is_last_frame) {
        let reports = save_and_wait(world);
        send_reports(world, reports);
    }
}

fn save_and_wait(world: &mut World) -> Vec<SaveFileReport> {
    let cause = with_autosave(world, Autosave::take_cause);
    let mut reports = save(world, cause);
    reports.extend(collect(world, Writer::wait));
    reports
}

/// Saves the open slot and takes it out. Returns whether there was one.
pub(super) fn save_and_close(
    world: &mut World,
    newcomers: Newcomers,
    reports: &mut Vec<SaveFileReport>,
) -> bool {
    let Some(mut open) = world.resource_mut::<SaveSlots>().open.take() else {
        return false;
    };
    // This save answers any request.
    let cause = with_autosave(world, Autosave::take_cause);
    world.resource_mut::<Progress>().is_unsaved |= cause == Cause::Request;
    if let Some(job) = capture(world, newcomers, reports) {
        open.writer.write(job.clone());
        reports.extend(open.writer.wait());
        if open.file.was_readable() && has_failed(reports) {
            (world.resource_mut::<SaveSlots>().unwritten)
                .insert(open.file.path.clone(), (open.file, job));
        }
    }
    true
}

fn has_failed(reports: &[SaveFileReport]) -> bool {
    matches!(reports.last(), Some(SaveFileReport::Failed(_)))
}

fn retry_unwritten(world: &mut World, reports: &mut Vec<SaveFileReport>) {
    world
        .resource_mut::<SaveSlots>()
        .unwritten
        .retain(|_, (file, job)| {
            reports.extend(file.save(job.clone()));
            has_failed(reports)
        });
}

fn collect(world: &mut World, how: fn(&mut Writer) -> Vec<SaveFileReport>) -> Vec<SaveFileReport> {
    let mut slots = world.resource_mut::<SaveSlots>();
    let reports = slots.bypass_change_detection().writer().map(how);
    let reports = reports.unwrap_or_default();
    if !reports.is_empty() {
        slots.set_changed();
    }
    reports
}

/// Hands a capture to the writer of the open slot.
fn save(world: &mut World, cause: Cause) -> Vec<SaveFileReport> {
    // The game may know of progress that is none of ours.
    world.resource_mut::<Progress>().is_unsaved |= cause == Cause::Request;
    restart_interval(world);
    let mut reports = Vec::new();
    retry_unwritten(world, &mut reports);
    if world.resource::<SaveSlots>().current().is_none() {
        let keys = world.get_resource::<KeyIndex>();
        if cause == Cause::Request {
            reports.push(SaveFileReport::Failed(SaveError::NoSlot));
        } else if keys.is_some_and(|keys| keys.entities().next().is_some()) {
            let warning = format_args!("the game is not being saved: {}", SaveError::NoSlot);
            log_warning_once(world, warning);
        }
    } else if let Some(job) = capture(world, Newcomers::Count, &mut reports) {
        let size: usize = job
            .snapshot
            .actors
            .iter()
            .map(|it| 1 + it.effects.len())
            .sum();
        world.resource_mut::<Autosave>().size = size.try_into().unwrap_or(u32::MAX);
        if let Some(writer) = world.resource_mut::<SaveSlots>().writer() {
            writer.write(job);
        }
    }
    reports
}

pub(super) fn capture(
    world: &World,
    newcomers: Newcomers,
    reports: &mut Vec<SaveFileReport>,
) -> Option<SaveJob> {
    let job = Capture::new(world).and_then(|mut capture| {
        let mut shared_keys = world.resource::<KeyIndex>().shared();
        shared_keys.retain(|key| !world.resource::<Unclaimed>().has(key));
        let snapshot = Snapshot::of_world(&mut capture, newcomers)?;
        reports.extend((capture.log_faults().into_iter()).map(SaveFileReport::Incomplete));
        Ok(SaveJob {
            snapshot,
            shared_keys,
            revision: world.resource::<Progress>().revision(),
        })
    });
    job.map_err(|error| reports.push(SaveFileReport::Failed(error)))
        .ok()
}
