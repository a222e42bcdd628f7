use std::{error::Error, path::Path, time::Duration};

use bevy_buffs::{
    definition::{CooldownId, KindId, Lifetime, LinkId, PoolId, StatId, Tag, Tags},
    prelude::*,
    time::parse_duration,
};

pub type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

pub const COMMANDS: &str =
    "  apply ACTOR EFFECT [SOURCE] [magnitude=M] [stacks=N] [duration=TIME] [target=OTHER]
  hit ACTOR KIND AMOUNT [DEALER] [tags=a,b]
  remove ACTOR EFFECT         end an effect
  dispel ACTOR TAG            end all effects with a tag
  use ACTOR COOLDOWN [OTHER]  use a cooldown, on a target
  signal ACTOR NAME [OTHER] [amount=N]
  gain ACTOR POOL N           add to a pool
  drain ACTOR POOL N          take from a pool
  base ACTOR STAT VALUE       give an actor a base of its own
  link ACTOR NAME OTHER       point a link at another actor
  unlink ACTOR NAME           clear a link
  spawn ACTOR KIND            make an actor of a kind
  despawn ACTOR
  speed ACTOR FACTOR          scale an actor's played time
  wall ACTOR                  put an actor on the wall clock
  cap ACTOR TIME              limit an actor's absences, or `none`
  play TIME                   run frames
  pause TIME                  run frames in a paused game
  advance ACTOR[,ACTOR] TIME  skip time on one timeline, with ticks
  age ACTOR[,ACTOR] TIME      skip it without
  away TIME                   save, quit, and come back later
  suspend TIME                move the clock between two frames
  save FILE
  load FILE
  show ACTOR                  print an actor's state
  forecast ACTOR TIME         print what show would after away TIME, and change nothing
  why ACTOR STAT [tags=a,b]   print how a stat comes to its value, for a hit with these tags
  report                      print the totals of the run so far
  chart FILE.svg              draw the run so far
  help";

pub enum Command<'a> {
    /// With its source and its target.
    Apply(SaveKey, Apply, [Option<SaveKey>; 2]),
    Hit(SaveKey, Hit, Option<SaveKey>),
    Base(SaveKey, StatId, f64),
    Remove(SaveKey, EffectId),
    Dispel(SaveKey, Tag),
    Use(SaveKey, CooldownId, Option<SaveKey>),
    Signal(SaveKey, Signal, Option<SaveKey>),
    Gain(SaveKey, PoolId, f64),
    Drain(SaveKey, PoolId, f64),
    Link(SaveKey, LinkId, Option<SaveKey>),
    Spawn(SaveKey, KindId),
    Despawn(SaveKey),
    Speed(SaveKey, TimeScale),
    Wall(SaveKey),
    Cap(SaveKey, Option<Duration>),
    Play(Duration),
    Pause(Duration),
    Skip(Skip, Vec<SaveKey>, Duration),
    Away(Shift),
    Suspend(Shift),
    Save(&'a Path),
    Load(&'a Path),
    /// With an absence, it is a forecast.
    Show(SaveKey, Option<Duration>),
    Why(SaveKey, StatId, Tags),
    Report,
    Chart(&'a Path),
    Help,
}

#[derive(Clone, Copy)]
pub enum Skip {
    Age,
    Advance,
}

/// A move of the wall clock.
#[derive(Clone, Copy)]
pub enum Shift {
    Forward(Duration),
    Back(Duration),
}

impl Shift {
    fn parse(text: &str) -> Result<Self> {
        Ok(match text.strip_prefix('-') {
            Some(back) => Self::Back(parse_duration(back)?),
            None => Self::Forward(parse_duration(text)?),
        })
    }

    pub fn forward(self) -> Duration {
        match self {
            Self::Forward(by) => by,
            Self::Back(_) => Duration::ZERO,
        }
    }

    pub fn from(self, now: WallTime) -> WallTime {
        match self {
            Self::Forward(by) => now + by,
            Self::Back(by) => now - by,
        }
    }
}

impl<'a> Command<'a> {
    /// `None` for a line that is blank, or only a comment.
    pub fn parse(line: &'a str) -> Result<Option<Self>> {
        if line.trim_end().contains('\r') {
            return Err("the lines end in CR alone: save the script with LF or CRLF".into());
        }
        let line = line.split('#').next().unwrap_or_default();
        let line = line.trim_start_matches('\u{FEFF}').trim();
        let words = Vec::from_iter(line.split_whitespace());
        // A time or a path may have spaces in it.
        let rest = line
            .split_once(char::is_whitespace)
            .unwrap_or_default()
            .1
            .trim();
        let key = SaveKey::new;
        Ok(Some(match words[..] {
            [] => return Ok(None),
            ["apply", actor, id, ref rest @ ..] => {
                let (apply, others) = application(id, rest)?;
                Self::Apply(key(actor), apply, others.map(|other| other.map(key)))
            }
            ["hit", actor, kind, amount, ref rest @ ..] => {
                let (hit, dealer) = hit(Hit::new(kind, number(amount)?), rest)?;
                Self::Hit(key(actor), hit, dealer.map(key))
            }
            ["base", actor, id, base] => Self::Base(key(actor), id.into(), number(base)?),
            ["remove", actor, id] => Self::Remove(key(actor), id.into()),
            ["dispel", actor, tag] => Self::Dispel(key(actor), tag.into()),
            ["use", actor, id] => Self::Use(key(actor), id.into(), None),
            ["use", actor, id, other] => Self::Use(key(actor), id.into(), Some(key(other))),
            ["signal", actor, id, ref rest @ ..] => {
                let (signal, other) = signal(id, rest)?;
                Self::Signal(key(actor), signal, other.map(key))
            }
            ["gain", actor, id, amount] => Self::Gain(key(actor), id.into(), number(amount)?),
            ["drain", actor, id, amount] => Self::Drain(key(actor), id.into(), number(amount)?),
            ["link", actor, id, other] => Self::Link(key(actor), id.into(), Some(key(other))),
            ["unlink", actor, id] => Self::Link(key(actor), id.into(), None),
            ["spawn", actor, id] => Self::Spawn(key(actor), id.into()),
            ["despawn", actor] => Self::Despawn(key(actor)),
            ["speed", actor, factor] => Self::Speed(key(actor), TimeScale::new(number(factor)?)),
            ["wall", actor] => Self::Wall(key(actor)),
            ["pause", _, ..] => Self::Pause(parse_duration(rest)?),
            ["play", _, ..] => Self::Play(parse_duration(rest)?),
            ["cap", actor, "none"] => Self::Cap(key(actor), None),
            ["cap", actor, _, ..] => {
                Self::Cap(key(actor), Some(parse_duration(&words[2..].join(" "))?))
            }
            ["age", _, _, ..] => skip(Skip::Age, &words[1..])?,
            ["advance", _, _, ..] => skip(Skip::Advance, &words[1..])?,
            ["away", _, ..] => Self::Away(Shift::parse(rest)?),
            ["suspend", _, ..] => Self::Suspend(Shift::parse(rest)?),
            ["save", _, ..] => Self::Save(Path::new(rest)),
            ["load", _, ..] => Self::Load(Path::new(rest)),
            ["show", actor] => Self::Show(key(actor), None),
            ["forecast", actor, ref time @ ..] if !time.is_empty() => {
                Self::Show(key(actor), Some(Shift::parse(&time.join(" "))?.forward()))
            }
            ["why", actor, id] => Self::Why(key(actor), id.into(), Tags::NONE),
            ["why", actor, id, last] if let Some(list) = last.strip_prefix("tags=") => {
                Self::Why(key(actor), id.into(), tags(list))
            }
            ["report"] => Self::Report,
            ["chart", _, ..] => Self::Chart(Path::new(rest)),
            ["help"] => Self::Help,
            [name, ..] => {
                let usage = COMMANDS
                    .lines()
                    .find(|usage| usage.split_whitespace().next() == Some(name));
                let fix = usage
                    .and_then(|it| it.trim().split("  ").next())
                    .map_or("try `help`".into(), |it| format!("write `{it}`"));
                return Err(format!("\"{line}\" is not a command: {fix}").into());
            }
        }))
    }
}

fn number(text: &str) -> Result<f64> {
    Ok(text
        .parse()
        .map_err(|_| format!("{text} is not a number"))?)
}

/// Reads `A,B,C TIME`. A space may follow a comma.
fn skip<'a>(how: Skip, words: &[&str]) -> Result<Command<'a>> {
    let last_name = words.iter().position(|word| !word.ends_with(','));
    let (names, time) = words.split_at(last_name.map_or(words.len(), |last| last + 1));
    let names = names.iter().flat_map(|word| word.split(','));
    let actors = names.filter(|name| !name.is_empty()).map(SaveKey::new);
    Ok(Command::Skip(
        how,
        actors.collect(),
        parse_duration(&time.join(" "))?,
    ))
}

/// Reads `[SOURCE] [magnitude=M] [stacks=N] [duration=TIME] [target=OTHER]`.
fn application<'a>(id: &str, words: &[&'a str]) -> Result<(Apply, [Option<&'a str>; 2])> {
    let (mut apply, mut source, mut target) = (Apply::new(id), None, None);
    for (at, &word) in words.iter().enumerate() {
        match word.split_once('=') {
            Some(("magnitude", value)) => apply = apply.magnitude(number(value)?),
            Some(("stacks", value)) => {
                let stacks = value
                    .parse()
                    .map_err(|_| format!("{value} is not a whole number"))?;
                apply = apply.stacks(stacks);
            }
            Some(("duration", "permanent")) => apply = apply.duration(Lifetime::Permanent),
            Some(("duration", value)) => apply = apply.duration(parse_duration(value)?),
            Some(("target", other)) => target = Some(other),
            None if at == 0 => source = Some(word),
            _ => {
                return Err(format!(
                    "{word} is none of magnitude=, stacks=, duration= and target="
                )
                .into());
            }
        }
    }
    Ok((apply, [source, target]))
}

/// Reads `[DEALER] [tags=a,b]`.
fn hit<'a>(mut hit: Hit, words: &[&'a str]) -> Result<(Hit, Option<&'a str>)> {
    let mut dealer = None;
    for (at, &word) in words.iter().enumerate() {
        match word.split_once('=') {
            Some(("tags", list)) => hit.tags = tags(list),
            None if at == 0 => dealer = Some(word),
            _ => return Err(format!("{word} is not tags=a,b").into()),
        }
    }
    Ok((hit, dealer))
}

fn tags(list: &str) -> Tags {
    list.split(',').filter(|tag| !tag.is_empty()).collect()
}

/// Reads `[OTHER] [amount=N]`.
fn signal<'a>(id: &str, words: &[&'a str]) -> Result<(Signal, Option<&'a str>)> {
    let (mut signal, mut other) = (Signal::new(id), None);
    for (at, &word) in words.iter().enumerate() {
        match word.split_once('=') {
            Some(("amount", value)) => signal = signal.amount(number(value)?),
            None if at == 0 => other = Some(word),
            _ => return Err(format!("{word} is not amount=N").into()),
        }
    }
    Ok((signal, other))
}
