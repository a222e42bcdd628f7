//! Everything that the widgets say, in English or through the game's [`Translation`].

use std::{fmt, time::Duration};

use bevy::{ecs::system::SystemParam, prelude::*};

use super::label::TimeLabel;
use crate::{
    cooldown::Quantity,
    definition::{
        Action, Definitions, Entry, Modifier, Op, PoolAddress, PoolId, Resets, ShortNumber, Writer,
        describe_linked_pool, describe_time,
    },
    effect::Effect,
};

/// Translates what the widgets say. Insert it at any time, and again when the language changes.
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::ui::*};
/// let french = Translation::new(|phrase| match phrase {
///     Phrase::Name(Entry::Effect(id)) if id == "potion" => Some("Élixir".into()),
///     Phrase::Left(time) => Some(format!("encore {time}")),
///     _ => None,
/// });
/// App::new().insert_resource(french);
/// ```
///
/// Where it returns `None`, a widget uses the text from the definitions, or English. An English sentence about a rule
/// still has your names in it, also for tags, links and signals. The inspector is not translated.
#[derive(Resource)]
pub struct Translation(Box<dyn Fn(Phrase) -> Option<String> + Send + Sync>);

impl Translation {
    /// A phrase for which the function gives `None` stays as the definitions have it, or in English.
    pub fn new(translate: impl Fn(Phrase) -> Option<String> + Send + Sync + 'static) -> Self {
        Self(Box::new(translate))
    }
}

impl fmt::Debug for Translation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Translation").finish_non_exhaustive()
    }
}

/// Something that a widget says. The names and times inside one have been translated already.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Phrase<'a> {
    /// An entry's `name`.
    Name(Entry),
    /// An entry's `description`. It is asked for even if there is none.
    Description(Entry),
    /// A time in a few letters, already rounded: "3h59m".
    ShortTime(Duration),
    /// A time in full: "1h 30m".
    Time(Duration),
    /// A modifier, and the name of its stat: "+10 Strength".
    Modifier(Op, &'a str),
    /// An instance's ticks: "6 every 2 seconds".
    Ticks(&'a Effect),
    /// An instance's rule at this place in [`EffectDefinition::rules`](crate::definition::EffectDefinition::rules).
    Rule(&'a Effect, usize),
    /// An action of a cooldown: "Apply Burn to the target".
    Action(&'a Action),
    /// "8s left".
    Left(&'a str),
    /// "8s long".
    Long(&'a str),
    /// "Suppressed".
    Suppressed,
    /// "Queued".
    Queued,
    /// A cooldown's `if` in words: "Only if Health on the target is at most 50".
    OnlyIf(&'a str),
    /// "Cooldown 8s".
    Cooldown(&'a str),
    /// "Resets each day at 04:00 UTC".
    Resets(&'a Resets),
    /// An amount, or its formula, and the name of a pool: "Costs 20 Mana".
    Costs(&'a str, &'a str),
    /// The name of a pool, and that of the link to the actor that has it: "Gold of the owner".
    OfLink(&'a str, &'a str),
    /// "20 base".
    Base(f64),
    /// An amount and the name of a stat: "+5 from Strength".
    FromStat(f64, &'a str),
    /// "+5 from its formula".
    FromFormula(f64),
    /// "limited from 60".
    LimitedFrom(f64),
    /// "full in 8s".
    FullIn(&'a str),
    /// "While you were away (6m)".
    Away(&'a str),
    /// "Only 8h of that counted."
    OnlyCounted(&'a str),
    /// "The clock went back, so nothing has aged."
    ClockWentBack,
    /// "Nothing has changed."
    NothingChanged,
    /// A pool's values before and after: "from 20 to 100".
    WentFromTo(f64, f64),
    /// All that came into a pool, and all that went out: "gained 300, lost 220".
    GainedAndLost(f64, f64),
    /// "Catching up: 40%".
    CatchingUp(u8),
    /// What an effect paid: "gave 480".
    Gave(f64),
    /// "ended".
    Ended,
    /// "began".
    Began,
    /// "ready again".
    ReadyAgain,
    /// "ready in 8s".
    ReadyIn(&'a str),
    /// A pool's net rate: "+12.5/s", or for a slow one "+3/min" or "-45/h".
    PerSecond(f64),
    /// The name of a cooldown, and how many a button buys: "Mine x10".
    Buy(&'a str, Quantity),
    /// An amount and the name of a pool: "20 Gold".
    Price(&'a str, &'a str),
    /// "in 8s".
    In(&'a str),
    /// The orders that a queue has no room to show: "3 more".
    More(usize),
    /// "Continue".
    Continue,
}

#[derive(SystemParam)]
pub(super) struct Words<'w> {
    pub(super) definitions: Res<'w, Definitions>,
    translation: Option<Res<'w, Translation>>,
}

impl Words<'_> {
    /// Whether what was said before may now be said otherwise. `had_translation` is the caller's memory.
    pub(super) fn have_changed(&self, had_translation: &mut bool) -> bool {
        let has_translation = self.translation.is_some();
        let is_new = self.translation.as_ref().is_some_and(Res::is_changed);
        (std::mem::replace(had_translation, has_translation) != has_translation)
            || is_new
            || self.definitions.is_changed()
    }

    /// It is empty if there is nothing to say.
    pub(super) fn say(&self, phrase: Phrase) -> String {
        let translated = self.translation.as_ref().and_then(|it| it.0(phrase));
        translated
            .or_else(|| self.english(phrase))
            .unwrap_or_default()
    }

    pub(super) fn name(&self, entry: Entry) -> String {
        self.say(Phrase::Name(entry))
    }

    /// The name of a pool, which may be that of the actor at a link.
    pub(super) fn pool(&self, id: PoolId) -> String {
        let PoolAddress { link, pool } = self.definitions.address(id);
        let name = self.name(Entry::Pool(pool));
        link.map(|link| self.say(Phrase::OfLink(&name, &self.name(Entry::Link(link)))))
            .unwrap_or(name)
    }

    /// The letter that stands in for an icon.
    pub(super) fn initial(&self, entry: Entry) -> char {
        let translated = self
            .translation
            .as_ref()
            .and_then(|it| it.0(Phrase::Name(entry)));
        let name = translated
            .as_deref()
            .unwrap_or(self.definitions.texts(entry).0);
        name.chars()
            .flat_map(char::to_uppercase)
            .next()
            .unwrap_or('?')
    }

    pub(super) fn short_time(&self, time: impl Into<TimeLabel>) -> String {
        self.say(Phrase::ShortTime(time.into().into()))
    }

    /// Unlike on a tile, tenths of a second have their unit.
    pub(super) fn time_in_sentence(&self, time: impl Into<TimeLabel>) -> String {
        match time.into() {
            label @ TimeLabel::Tenths(_) => self.say(Phrase::Time(label.into())),
            label => self.short_time(label),
        }
    }

    pub(super) fn modifier(&self, modifier: Modifier) -> String {
        self.say(Phrase::Modifier(
            modifier.op,
            &self.write(|writer| writer.modified(&modifier)),
        ))
    }

    /// Writes English sentences, with the game's own names in them.
    pub(super) fn write<T>(&self, sentence: impl FnOnce(Writer) -> T) -> T {
        let translate = |entry| self.translation.as_ref()?.0(Phrase::Name(entry));
        sentence(Writer {
            translate: &translate,
            ..Writer::new(&self.definitions)
        })
    }

    fn english(&self, phrase: Phrase) -> Option<String> {
        Some(match phrase {
            Phrase::Name(entry) => self.definitions.name(entry),
            Phrase::Description(entry) => self.definitions.texts(entry).1?.into(),
            Phrase::ShortTime(time) => TimeLabel::from(time).to_string(),
            Phrase::Time(time) => describe_time(time),
            Phrase::Modifier(op, stat) => op.describe(stat),
            Phrase::Ticks(effect) => {
                self.write(|writer| effect.describe_tick_with(|kind, tags| writer.hit(kind, tags)))?
            }
            Phrase::Rule(effect, at) => {
                let rule = effect.definition()?.rules().get(at)?;
                self.write(|writer| effect.describe_rule(rule, writer))
            }
            Phrase::Action(action) => self.write(|writer| writer.sentence(action)),
            Phrase::OnlyIf(condition) => format!("Only if {condition}"),
            Phrase::Queued => "Queued".into(),
            Phrase::Left(time) => format!("{time} left"),
            Phrase::Long(time) => format!("{time} long"),
            Phrase::Suppressed => "Suppressed".into(),
            Phrase::Cooldown(time) => format!("Cooldown {time}"),
            Phrase::Resets(resets) => format!("Resets {resets}"),
            Phrase::Costs(amount, pool) => format!("Costs {amount} {pool}"),
            Phrase::Base(amount) => format!("{} base", ShortNumber(amount)),
            Phrase::FromStat(amount, stat) => format!("{:+} from {stat}", ShortNumber(amount)),
            Phrase::FromFormula(amount) => format!("{:+} from its formula", ShortNumber(amount)),
            Phrase::LimitedFrom(amount) => format!("limited from {}", ShortNumber(amount)),
            Phrase::FullIn(time) => format!("full in {time}"),
            Phrase::Away(time) => format!("While you were away ({time})"),
            Phrase::OnlyCounted(time) => format!("Only {time} of that counted."),
            Phrase::ClockWentBack => "The clock went back, so nothing has aged.".into(),
            Phrase::NothingChanged => "Nothing has changed.".into(),
            Phrase::WentFromTo(before, after) => {
                format!("from {} to {}", ShortNumber(before), ShortNumber(after))
            }
            Phrase::GainedAndLost(gained, lost) => {
                format!("gained {}, lost {}", ShortNumber(gained), ShortNumber(lost))
            }
            Phrase::CatchingUp(percent) => format!("Catching up: {percent}%"),
            Phrase::OfLink(pool, link) => describe_linked_pool(pool, link),
            Phrase::Gave(amount) => format!("gave {}", ShortNumber(amount)),
            Phrase::Ended => "ended".into(),
            Phrase::Began => "began".into(),
            Phrase::ReadyAgain => "ready again".into(),
            Phrase::ReadyIn(time) => format!("ready in {time}"),
            Phrase::PerSecond(rate) => {
                let units = [(1.0, "s"), (60.0, "min")]
                    .into_iter()
                    .find(|(seconds, _)| rate.abs() * seconds >= 0.1);
                let (seconds, unit) = units.unwrap_or((3600.0, "h"));
                format!("{:+}/{unit}", ShortNumber(rate * seconds))
            }
            Phrase::Buy(name, Quantity::Exactly(1)) => name.into(),
            Phrase::Buy(name, Quantity::Exactly(count)) => format!("{name} x{count}"),
            Phrase::Buy(name, Quantity::UpTo(count)) => format!("{name}, up to {count}"),
            Phrase::Buy(name, Quantity::Most) => format!("{name}, max"),
            Phrase::Price(amount, pool) => format!("{amount} {pool}"),
            Phrase::In(time) => format!("in {time}"),
            Phrase::More(count) => format!("{count} more"),
            Phrase::Continue => "Continue".into(),
        })
    }
}
