//! What one actor on the wall clock costs a crowd that is on the game's.

use bevy_buffs::prelude::*;
use bevy_buffs_bench::*;

use crate::fight::{afflict, populate};

pub fn run() {
    let mut crowds = [false, true].map(|has_one| {
        let mut app = app(buffs(&five("effects", r#"(duration: "1h")"#)));
        populate(&mut app, ACTORS, |actor, number| {
            afflict(actor.insert_if(OnWallClock, || has_one && number == 0));
        });
        assert_eq!(count::<OnWallClock>(&mut app), usize::from(has_one));
        (app, Vec::new())
    });
    // In turn, so that a busy spell of the machine slows both alike.
    for _ in 0..15 {
        for (app, samples) in &mut crowds {
            samples.push(frame_nanos(app));
        }
    }
    let [without, with] = crowds.map(|(_, samples)| median(samples));
    println!(
        "a quiet frame with {THINGS} effects: {:.3} ms, and {:.2}x that with one actor on the wall clock",
        without / 1e6,
        with / without
    );
}
