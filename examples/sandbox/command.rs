use std::{error::Error, path::Path, time::Duration};

use bevy_buffs::{parse_duration, prelude::*};

pub type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

pub enum Command<'a> {
    Apply(SaveKey, EffectId, Option<SaveKey>),
    Remove(SaveKey, EffectId),
    Dispel(SaveKey, Tag),
    Use(SaveKey, CooldownId),
    Despawn(SaveKey),
    Speed(SaveKey, TimeScale),
    Play(Duration),
    Age(SaveKey, Duration),
    Advance(SaveKey, Duration),
    Away(Shift),
    Suspend(Shift),
    Save(&'a Path),
    Load(&'a Path),
    Show(SaveKey),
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
            ["apply", actor, id] => Self::Apply(key(actor), id.into(), None),
            ["apply", actor, id, source] => Self::Apply(key(actor), id.into(), Some(key(source))),
            ["remove", actor, id] => Self::Remove(key(actor), id.into()),
            ["dispel", actor, tag] => Self::Dispel(key(actor), tag.into()),
            ["use", actor, id] => Self::Use(key(actor), id.into()),
            ["despawn", actor] => Self::Despawn(key(actor)),
            ["speed", actor, factor] => {
                let factor = factor
                    .parse()
                    .map_err(|_| format!("{factor} is not a number"))?;
                Self::Speed(key(actor), TimeScale::new(factor))
            }
            ["play", _, ..] => Self::Play(parse_duration(rest)?),
            ["age", actor, _, ..] => Self::Age(key(actor), parse_duration(&words[2..].join(" "))?),
            ["advance", actor, _, ..] => {
                Self::Advance(key(actor), parse_duration(&words[2..].join(" "))?)
            }
            ["away", _, ..] => Self::Away(Shift::parse(rest)?),
            ["suspend", _, ..] => Self::Suspend(Shift::parse(rest)?),
            ["save", _, ..] => Self::Save(Path::new(rest)),
            ["load", _, ..] => Self::Load(Path::new(rest)),
            ["show", actor] => Self::Show(key(actor)),
            _ => return Err(format!("\"{line}\" is not a command: see --help").into()),
        }))
    }
}
