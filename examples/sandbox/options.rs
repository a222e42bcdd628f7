use std::{
    ffi::OsString, fmt::Display, num::NonZeroU64, path::PathBuf, str::FromStr, time::Duration,
};

use serde::Serialize;

use crate::command::Result;

#[derive(Clone)]
pub struct Options {
    pub frame: Duration,
    pub format: Format,
    pub seed: u64,
    pub runs: Option<NonZeroU64>,
    pub files: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Table,
    /// Answers go to standard output, and all else to standard error.
    Json,
    /// For one run of many, and for a replay.
    Silent,
}

impl Options {
    pub fn parse(mut arguments: impl Iterator<Item = OsString>) -> Result<Self> {
        fn value<T: FromStr>(argument: Option<OsString>) -> Option<T> {
            argument?.to_str()?.parse().ok()
        }
        let mut options = Self {
            frame: Duration::from_secs(1) / 60,
            format: Format::Table,
            seed: 0,
            runs: None,
            files: Vec::new(),
        };
        while let Some(argument) = arguments.next() {
            match argument.to_str() {
                Some("--json") => options.format = Format::Json,
                Some("--fps") => {
                    let fps =
                        value::<f64>(arguments.next()).filter(|fps| (0.01..=1e6).contains(fps));
                    let fps = fps.ok_or("--fps takes a number from 0.01 to 1000000")?;
                    options.frame = Duration::from_secs_f64(fps.recip());
                }
                Some("--seed") => {
                    options.seed =
                        value(arguments.next()).ok_or("--seed takes a whole number, from 0")?
                }
                Some("--runs") => {
                    options.runs =
                        Some(value(arguments.next()).ok_or("--runs takes a whole number, from 1")?)
                }
                Some(flag) if flag.starts_with("--") => {
                    return Err(format!("no option {flag}").into());
                }
                _ => options.files.push(argument.into()),
            }
        }
        if options.files.is_empty() {
            return Err("name at least one definition file".into());
        }
        Ok(options)
    }

    pub fn silent(&self) -> Self {
        Self {
            format: Format::Silent,
            ..self.clone()
        }
    }
}

impl Format {
    /// Prints what a command has asked for.
    pub fn print(self, answer: &(impl Display + Serialize)) -> Result {
        match self {
            Self::Table => print!("{answer}"),
            Self::Json => println!("{}", serde_json::to_string(answer)?),
            Self::Silent => {}
        }
        Ok(())
    }

    /// Prints what has happened.
    pub fn say(self, line: impl Display) {
        match self {
            Self::Table => println!("{line}"),
            Self::Json => eprintln!("{line}"),
            Self::Silent => {}
        }
    }
}
