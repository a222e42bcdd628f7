//! Try definitions without a game. See `docs/sandbox.md` for the commands.
//!
//! ```sh
//! cargo run --example sandbox -- [--fps N] [--seed N] [--json] FILE...
//! ```

mod command;
mod events;
mod sandbox;
mod show;

use std::{env, io, path::PathBuf, process::ExitCode, time::Duration};

use bevy_buffs::RandomSeed;
use command::Command;
use sandbox::Sandbox;

const USAGE: &str = "usage: sandbox [--fps N] [--seed N] [--json] FILE...
commands, on standard input:
  apply ACTOR EFFECT [SOURCE] [magnitude=M] [stacks=N] [duration=TIME]
  signal ACTOR NAME [OTHER] [amount=N]
  base ACTOR STAT VALUE         remove ACTOR EFFECT   dispel ACTOR TAG
  use ACTOR COOLDOWN [OTHER]    despawn ACTOR         speed ACTOR FACTOR
  spawn ACTOR KIND              gain ACTOR POOL N     drain ACTOR POOL N
  play TIME                     age ACTOR TIME        advance ACTOR TIME
  away TIME                     suspend TIME          show ACTOR
  save FILE                     load FILE
  pause TIME                    wall ACTOR";

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Table,
    Json,
}

struct Options {
    frame: Duration,
    format: Format,
    seed: RandomSeed,
    files: Vec<PathBuf>,
}

fn main() -> ExitCode {
    if env::args_os().any(|argument| argument == "--help" || argument == "-h") {
        println!("{USAGE}");
        return ExitCode::SUCCESS;
    }
    let options = match options() {
        Ok(options) => options,
        Err(error) => {
            eprintln!("{error}\n{USAGE}");
            return ExitCode::from(2);
        }
    };
    match Sandbox::start(options) {
        Ok(sandbox) => obey(sandbox),
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn options() -> Result<Options, String> {
    let mut options = Options {
        frame: Duration::from_secs(1) / 60,
        format: Format::Table,
        seed: RandomSeed::new(0),
        files: Vec::new(),
    };
    let mut arguments = env::args_os().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.to_str() {
            Some("--json") => options.format = Format::Json,
            Some("--fps") => {
                let fps = arguments
                    .next()
                    .and_then(|n| n.to_str()?.parse::<f64>().ok());
                let fps = fps.filter(|fps| (0.01..=1e6).contains(fps));
                let fps = fps.ok_or("--fps takes a number from 0.01 to 1000000")?;
                options.frame = Duration::from_secs_f64(fps.recip());
            }
            Some("--seed") => {
                let seed = arguments.next().and_then(|n| n.to_str()?.parse().ok());
                options.seed = RandomSeed::new(seed.ok_or("--seed takes a whole number, from 0")?);
            }
            Some(flag) if flag.starts_with("--") => return Err(format!("no option {flag}")),
            _ => options.files.push(argument.into()),
        }
    }
    if options.files.is_empty() {
        return Err("name at least one definition file".into());
    }
    Ok(options)
}

/// A bad line is reported and skipped, so that a typing mistake does not end the experiment.
fn obey(mut sandbox: Sandbox) -> ExitCode {
    let mut exit = ExitCode::SUCCESS;
    for (number, line) in (1_u64..).zip(io::stdin().lines()) {
        let Ok(line) = line else {
            eprintln!("line {number}: standard input cannot be read as UTF-8");
            return ExitCode::FAILURE;
        };
        let done = match Command::parse(&line) {
            Ok(Some(command)) => sandbox.run(command),
            Ok(None) => Ok(()),
            Err(error) => Err(error),
        };
        if let Err(error) = done {
            eprintln!("line {number}: {error}");
            exit = ExitCode::FAILURE;
        }
    }
    exit
}
