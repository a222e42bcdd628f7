//! `--runs`: one script over many seeds, and the spread of each number that it asks for.

use std::{collections::BTreeMap, fmt, num::NonZeroU64, time::Duration};

use indicatif::{ProgressBar, ProgressDrawTarget};
use serde::Serialize;
use serde_json::Value;

use crate::{
    command::{Command, Result},
    options::Options,
    report::{number, table},
    sandbox::{Answer, Sandbox},
};

/// A shorter wait needs no progress bar.
const LONG: Duration = Duration::from_secs(1);

#[derive(Serialize)]
pub struct Spreads {
    runs: u64,
    /// One for each line that has an answer.
    answers: Vec<AnswerSpread>,
}

#[derive(Serialize)]
struct AnswerSpread {
    command: String,
    figures: BTreeMap<String, Spread>,
}

#[derive(Serialize)]
struct Spread {
    mean: f64,
    min: f64,
    p5: f64,
    median: f64,
    p95: f64,
    max: f64,
}

/// A script that asks for nothing gets a `report` at its end. Only the first run draws charts.
pub fn repeat(options: &Options, count: NonZeroU64, script: &str) -> Result<Spreads> {
    let is_question = |line| {
        matches!(
            Command::parse(line),
            Ok(Some(Command::Show(..) | Command::Why(..) | Command::Report))
        )
    };
    let lines = Vec::from_iter(
        script
            .lines()
            .chain((!script.lines().any(is_question)).then_some("report")),
    );
    let mut samples = BTreeMap::<usize, BTreeMap<String, Vec<f64>>>::new();
    let bar = ProgressBar::with_draw_target(Some(count.get()), ProgressDrawTarget::hidden());
    for run in 0..count.get() {
        let seed = options.seed.wrapping_add(run);
        let mut sandbox = Sandbox::start(Options {
            seed,
            ..options.silent()
        })?;
        for (index, line) in lines.iter().enumerate() {
            let answer = Command::parse(line).and_then(|command| match command {
                Some(Command::Chart(_)) if run > 0 => Ok(None),
                _ => command.map_or(Ok(None), |it| sandbox.run(it)),
            });
            if let Some(answer) =
                answer.map_err(|why| format!("line {}, with seed {seed}: {why}", index + 1))?
            {
                let figures = samples.entry(index).or_default();
                figures_of(&answer)?
                    .into_iter()
                    .for_each(|(name, value)| figures.entry(name).or_default().push(value));
            }
            if bar.is_hidden() && bar.elapsed() > LONG {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
        }
        bar.inc(1);
    }
    bar.finish_and_clear();
    let answers = samples.into_iter().map(|(index, figures)| AnswerSpread {
        command: lines[index].trim().to_owned(),
        figures: figures
            .into_iter()
            .map(|(name, it)| (name, Spread::of(it, count.get() as usize)))
            .collect(),
    });
    Ok(Spreads {
        runs: count.get(),
        answers: answers.collect(),
    })
}

/// Each number of its JSON, by its path. Of list items with one id, the first counts.
fn figures_of(answer: &Answer) -> Result<BTreeMap<String, f64>> {
    fn collect(value: &Value, path: &str, figures: &mut BTreeMap<String, f64>) {
        let mut go_into =
            |name: &str, inner| collect(inner, format!("{path} {name}").trim_start(), figures);
        match value {
            Value::Object(fields) => fields.iter().for_each(|(name, inner)| go_into(name, inner)),
            Value::Array(items) => items
                .iter()
                .for_each(|item| go_into(item["id"].as_str().unwrap_or_default(), item)),
            _ => value
                .as_f64()
                .into_iter()
                .for_each(|number| _ = figures.entry(path.to_owned()).or_insert(number)),
        }
    }
    let mut figures = BTreeMap::new();
    collect(&serde_json::to_value(answer)?, "", &mut figures);
    Ok(figures)
}

impl Spread {
    /// A run that lacks the figure counts as zero.
    fn of(mut samples: Vec<f64>, runs: usize) -> Self {
        samples.resize(runs, 0.0);
        samples.sort_by(f64::total_cmp);
        let at = |percent: usize| samples[(runs * percent).div_ceil(100).saturating_sub(1)];
        Self {
            mean: samples.iter().sum::<f64>() / runs as f64,
            min: at(0),
            p5: at(5),
            median: at(50),
            p95: at(95),
            max: at(100),
        }
    }
}

impl fmt::Display for Spreads {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for AnswerSpread { command, figures } in &self.answers {
            writeln!(f, "{command}, over {} runs", self.runs)?;
            let (varying, fixed): (Vec<_>, Vec<_>) =
                figures.iter().partition(|(_, it)| it.min != it.max);
            let varying = varying.into_iter().map(|(name, it)| {
                (
                    name.clone(),
                    [it.mean, it.min, it.p5, it.median, it.p95, it.max].map(number),
                )
            });
            table(
                f,
                "varies",
                ["mean", "min", "5%", "median", "95%", "max"],
                varying,
            )?;
            let fixed = fixed.into_iter().filter(|(_, it)| it.min != 0.0);
            table(
                f,
                "the same in each",
                ["value"],
                fixed.map(|(name, it)| (name.clone(), [number(it.min)])),
            )?;
        }
        Ok(())
    }
}
