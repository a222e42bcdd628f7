//! Saving when the page is hidden or closed.
//!
//! A hidden page runs no frame, and the browser's event cannot reach the `World`. So a recent capture is
//! kept ready, and the event writes that.

use std::{
    mem,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use bevy::prelude::*;
use web_sys::wasm_bindgen::{JsCast, closure::Closure};
use web_time::Instant;

use super::{
    autosave::{capture, save_if_due},
    report::send_reports,
    slot_file::{SaveJob, SlotFile},
};
use crate::{
    save::{SaveFileReport, SaveSchedule, SaveSlots, capture::Newcomers},
    time::BuffSystems,
};

/// After a capture, the next waits this many times as long as it took.
const WAIT_PER_COST: u32 = 50;

#[derive(Default)]
struct LastSave {
    ready: Option<(SlotFile, SaveJob)>,
    /// For the next frame, if there is one.
    reports: Vec<SaveFileReport>,
}

#[derive(Resource, Default)]
struct Shared(Arc<Mutex<LastSave>>);

fn lock(save: &Mutex<LastSave>) -> MutexGuard<'_, LastSave> {
    save.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn register(app: &mut App) {
    let Some(window) = web_sys::window() else {
        return;
    };
    let shared = Shared::default();
    let weak = Arc::downgrade(&shared.0);
    // When the page is shown again, the capture has already been taken.
    let write = Closure::<dyn Fn()>::new(move || {
        if let Some(save) = weak.upgrade() {
            let mut save = lock(&save);
            if let Some((file, job)) = save.ready.take() {
                save.reports.extend(file.save(job));
            }
        }
    });
    let write = write.into_js_value();
    for event in ["visibilitychange", "pagehide"] {
        _ = window.add_event_listener_with_callback(event, write.unchecked_ref());
    }
    let keep_ready = keep_capture_ready
        .in_set(BuffSystems::Save)
        .after(save_if_due);
    app.insert_resource(shared)
        .add_systems(SaveSchedule, keep_ready);
}

fn keep_capture_ready(world: &mut World, mut next: Local<Option<Instant>>) {
    let reports = mem::take(&mut lock(&world.resource::<Shared>().0).reports);
    send_reports(world, reports);
    let (slots, start) = (world.resource_ref::<SaveSlots>(), Instant::now());
    let mut save = lock(&world.resource::<Shared>().0);
    // A capture must not outlive its slot, or replace a later save. Either changes `SaveSlots`.
    if !slots.is_changed() && save.ready.is_some() && next.is_some_and(|next| start < next) {
        return;
    }
    let open = slots.open.as_ref().filter(|open| open.file.was_readable());
    save.ready = open.and_then(|open| {
        Some((
            open.file.clone(),
            capture(world, Newcomers::Count, &mut Vec::new())?,
        ))
    });
    *next = Some(start + start.elapsed() * WAIT_PER_COST);
}
