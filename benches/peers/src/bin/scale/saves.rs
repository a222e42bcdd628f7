//! Saving the mixed fight, and restoring and ageing it.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_buffs::prelude::*;
use bevy_buffs_bench::*;

use crate::fight::{FIGHT, afflict, populate};

pub const START: WallTime = WallTime::from_unix(Duration::from_secs(1_800_000_000));

fn keyed_app(now: WallTime, then: fn(&mut EntityCommands)) -> App {
    let mut app = app(buffs(FIGHT));
    app.insert_resource(WallClock::manual(now))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
    populate(&mut app, ACTORS, |actor, number| {
        then(actor.insert((
            SaveKey::new(format!("actor {number}")),
            OfflineDecay::uncapped(),
        )));
    });
    app
}

pub fn run() {
    let mut old = keyed_app(START, afflict);
    old.update();
    let snapshot = Snapshot::capture(old.world()).unwrap();
    let text = snapshot.to_ron().unwrap();
    let milliseconds =
        |sample: &mut dyn FnMut() -> f64| median((0..7).map(|_| sample()).collect()) / 1e6;
    let restore_after = |away: Duration| {
        milliseconds(&mut || {
            let mut app = keyed_app(START + away, |_| {});
            let restoring = nanos(|| {
                snapshot.restore(app.world_mut(), Restore::Aged).unwrap();
                app.update();
            });
            assert_eq!(
                count::<Effect>(&mut app),
                ACTORS,
                "only the permanent ones are left"
            );
            restoring
        })
    };
    let capture = milliseconds(&mut || {
        nanos(|| assert_eq!(Snapshot::capture(old.world()).unwrap().keys().len(), ACTORS))
    });
    let write =
        milliseconds(&mut || nanos(|| assert_eq!(snapshot.to_ron().unwrap().len(), text.len())));
    let read = milliseconds(&mut || {
        nanos(|| assert_eq!(Snapshot::from_ron(&text).unwrap().keys().len(), ACTORS))
    });
    let (day, decade) = (
        restore_after(Duration::from_hours(24)),
        restore_after(Duration::from_hours(87_660)),
    );
    println!("{THINGS} effects");
    println!(
        "  capture {capture:.0} ms, restore and age by a day {day:.0} ms: {:.0} ms together",
        capture + day
    );
    println!(
        "  restore and age by ten years {decade:.0} ms: {:.2}x a day",
        decade / day
    );
    println!(
        "  to RON {write:.0} ms, from RON {read:.0} ms, {:.1} MB",
        text.len() as f64 / 1e6
    );
}
