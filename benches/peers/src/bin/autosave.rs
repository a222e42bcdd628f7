//! What a save of 10,000 effects costs the frame, written on the main thread and in the background.

use std::{env, fs, process};

use bevy::prelude::*;
use bevy_buffs::{prelude::*, save::WriteMode};
use bevy_buffs_bench::*;

const SAVED_ACTORS: usize = 10_000 / PER_ACTOR;

fn main() -> Result {
    let folder = env::temp_dir().join(format!("bevy_buffs_autosave_{}", process::id()));
    let mut games = [WriteMode::Blocking, WriteMode::Background].map(|mode| {
        let saves = SaveFilePlugin::in_folder(&folder).open(format!("{mode:?}.ron"));
        (game(saves.write_mode(mode)), Vec::new())
    });
    for _ in 0..31 {
        for (app, samples) in &mut games {
            app.world_mut().write_message(SaveRequest::default());
            samples.push(nanos(|| app.update()));
            while app.world().resource::<SaveSlots>().is_writing() {
                app.update();
            }
        }
    }
    for file in ["Blocking.ron", "Background.ron"] {
        let saved = Snapshot::read_file(folder.join(file))?;
        assert_eq!(saved.keys().len(), SAVED_ACTORS);
    }
    let [blocking, background] = games.map(|(_, samples)| median(samples) / 1e6);
    println!(
        "the frame of a save: {blocking:.1} ms blocking, {background:.1} ms in the background, {:.1}x",
        blocking / background
    );
    Ok(fs::remove_dir_all(folder)?)
}

fn game(saves: SaveFilePlugin) -> App {
    let effects = five("effects", r#"(duration: "1d", tick: (every: 1))"#);
    let mut app = app((buffs(&effects), saves.interval(None)));
    let mut commands = app.world_mut().commands();
    for number in 0..SAVED_ACTORS {
        let mut actor = commands.spawn((SaveKey::new(format!("actor {number}")), Stats::default()));
        NAMES.iter().for_each(|&name| _ = actor.apply_effect(name));
    }
    app.world_mut().flush();
    app.update();
    assert_eq!(count::<Effect>(&mut app), SAVED_ACTORS * PER_ACTOR);
    app
}
