//! Try definitions without a game. `docs/tools.md` explains it, and `help` lists the commands.
//!
//! ```sh
//! cargo run --example sandbox -- [--fps N] [--seed N] [--runs N] [--json] FILE...
//! ```

mod chart;
mod command;
mod events;
mod game;
mod history;
mod meter;
mod options;
mod replay;
mod report;
mod runs;
mod sandbox;
mod show;
#[cfg(test)]
mod tests;
mod why;

use std::{env, io, process::ExitCode};

use command::{COMMANDS, Command, Result};
use options::Options;
use sandbox::Sandbox;

const USAGE: &str = "usage: sandbox [--fps N] [--seed N] [--runs N] [--json] FILE...";

fn main() -> ExitCode {
    if env::args_os().any(|argument| argument == "--help" || argument == "-h") {
        println!("{USAGE}\ncommands, on standard input:\n{COMMANDS}");
        return ExitCode::SUCCESS;
    }
    let options = match Options::parse(env::args_os().skip(1)) {
        Ok(options) => options,
        Err(error) => {
            eprintln!("{error}\n{USAGE}");
            return ExitCode::from(2);
        }
    };
    run(options).unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::FAILURE
    })
}

fn run(options: Options) -> Result<ExitCode> {
    let sandbox = Sandbox::start(options.clone())?;
    for warning in sandbox.warnings() {
        eprintln!("warning: {warning:#}");
    }
    let Some(count) = options.runs else {
        return Ok(obey(sandbox));
    };
    let spread = runs::repeat(&options, count, &io::read_to_string(io::stdin())?)?;
    options.format.print(&spread)?;
    Ok(ExitCode::SUCCESS)
}

/// A bad line is reported and skipped, so that a typing mistake does not end the experiment.
fn obey(mut sandbox: Sandbox) -> ExitCode {
    let mut exit = ExitCode::SUCCESS;
    for (number, line) in (1_u64..).zip(io::stdin().lines()) {
        let Ok(line) = line else {
            eprintln!("line {number}: standard input cannot be read as UTF-8");
            return ExitCode::FAILURE;
        };
        let answer = Command::parse(&line).and_then(|it| it.map_or(Ok(None), |it| sandbox.run(it)));
        let printed = answer.and_then(|it| it.map_or(Ok(()), |it| sandbox.format().print(&it)));
        if let Err(error) = printed {
            eprintln!("line {number}: {error}");
            exit = ExitCode::FAILURE;
        }
    }
    exit
}
