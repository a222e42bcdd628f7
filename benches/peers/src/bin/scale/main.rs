//! How bevy_buffs does with large loads, and how its costs grow.
//!
//! Arguments: the names of the parts to run, by default all.

mod checkpoints;
mod colony;
mod fight;
mod full_fight;
mod hits;
mod pets;
mod saves;
mod wall_clock;

use std::{env, process::ExitCode};

use bevy_buffs_bench::growth;

const PARTS: [(&str, fn()); 9] = [
    ("fight", fight::run),
    ("full_fight", full_fight::run),
    ("hits", hits::run),
    ("saves", saves::run),
    ("pets", pets::run),
    ("colony", colony::run),
    ("checkpoints", checkpoints::run),
    ("wall_clock", wall_clock::run),
    ("growth", growth::run),
];

fn main() -> ExitCode {
    let wanted = Vec::from_iter(env::args().skip(1));
    let names = PARTS.map(|(name, _)| name);
    if let Some(unknown) = wanted.iter().find(|it| !names.contains(&it.as_str())) {
        eprintln!("{unknown} is none of {names:?}");
        return ExitCode::FAILURE;
    }
    for (name, run) in PARTS {
        if wanted.is_empty() || wanted.iter().any(|it| it == name) {
            run();
        }
    }
    ExitCode::SUCCESS
}
