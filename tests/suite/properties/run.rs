//! Plays a random script, and records all that a game could observe.

use std::{collections::BTreeMap, time::Duration};

use bevy::prelude::*;
use bevy_buffs::{
    prelude::*,
    rule::{RandomStream, WorkLimitReached},
};

use super::generate::{ACTORS, Act, COOLDOWNS, EFFECTS, POOLS, STATS, Script, TAGS};
use crate::game::{Game, Heal, Listen};

/// Bound to the first two tags. The third has no marker.
#[derive(Component, Default)]
struct Marked;

#[derive(Clone, Copy, Debug)]
pub enum Encoding {
    Ron,
    Json,
    Toml,
    Postcard,
}

impl Encoding {
    pub const ALL: &[Self] = &[Self::Ron, Self::Json, Self::Toml, Self::Postcard];

    fn round_trip(self, it: &Snapshot) -> Snapshot {
        match self {
            Self::Ron => Snapshot::from_ron(&it.to_ron().unwrap()).unwrap(),
            Self::Json => serde_json::from_str(&serde_json::to_string(it).unwrap()).unwrap(),
            Self::Toml => toml::from_str(&toml::to_string(it).unwrap()).unwrap(),
            Self::Postcard => postcard::from_bytes(&postcard::to_allocvec(it).unwrap()).unwrap(),
        }
    }
}

pub struct Run {
    pub game: Game,
    /// Frame lengths, used in turn.
    frames: Vec<Duration>,
    speeds: BTreeMap<&'static str, f64>,
    /// For each actor, its events that no cutting of time may change, in order or as sums.
    ends: BTreeMap<&'static str, Vec<(EffectId, EndReason)>>,
    sums: BTreeMap<(&'static str, &'static str), u64>,
}

impl Run {
    pub fn new(definitions: &DefinitionSet, frames: Vec<Duration>, listen: Listen) -> Self {
        let definitions = definitions.clone();
        let mut game = Game::listening(listen, move |app| {
            let buffs = BuffsPlugin::default()
                .work_budget(None)
                .define(definitions.clone());
            let buffs = buffs.marker::<Marked>(TAGS[0]).marker::<Marked>(TAGS[1]);
            app.add_plugins(buffs.delayed_action::<Heal>("heal"))
                .insert_resource(RandomSeed::new(1));
        })
        .with_all_pools();
        ACTORS.iter().for_each(|name| _ = game.id(name));
        Self {
            game,
            frames,
            speeds: BTreeMap::new(),
            ends: BTreeMap::new(),
            sums: BTreeMap::new(),
        }
    }

    pub fn of(definitions: &DefinitionSet, script: &Script) -> Self {
        let mut run = Self::new(definitions, vec![Duration::MAX], Listen::Observers);
        run.follow(script);
        run
    }

    pub fn follow(&mut self, script: &Script) {
        for &(name, ref act) in script {
            let game = &mut self.game;
            match *act {
                Act::Apply(apply, source) => {
                    let source = source.map(|source| game.id(source));
                    _ = game.actor(name).apply_effect(apply.source(source));
                }
                Act::Remove(id) => _ = game.actor(name).remove_effect(id).unwrap(),
                Act::Adjust(id, how) => _ = game.actor(name).adjust_effect(id, how).unwrap(),
                Act::Dispel(tag, count) => _ = game.actor(name).dispel_newest(tag, count).unwrap(),
                Act::Base(id, base) => game.command(name, |actor| _ = actor.set_base(id, base)),
                Act::Start(id) => game.cooldowns(name, move |c, it| c.start(it, id).unwrap()),
                Act::Reset(id) => game.cooldowns(name, move |c, it| c.reset(it, id).unwrap()),
                Act::Shorten(id, by) => {
                    game.cooldowns(name, move |c, it| c.shorten(it, id, by).unwrap());
                }
                Act::Use(id, target) => _ = game.use_on(name, id, target),
                Act::Signal(signal, other) => {
                    let other = game.id(other);
                    game.signal(name, signal.other(other));
                }
                Act::Gain(id, amount) => _ = game.gain(name, id, amount),
                Act::Drain(id, amount) => _ = game.drain(name, id, amount),
                Act::Set(id, value) => _ = game.actor(name).set_pool(id, value).unwrap(),
                Act::Hit(hit, dealer) => {
                    let dealer = dealer.map(|dealer| game.id(dealer));
                    _ = game.actor(name).hit(hit.dealer(dealer)).unwrap();
                }
                Act::Link(link, None) => game.actor(name).unlink(link).unwrap(),
                // One that would close a circle is refused.
                Act::Link(link, Some(end)) => {
                    let end = game.id(end);
                    _ = game.actor(name).link(link, end);
                }
                Act::Speed(factor) => {
                    game.actor(name).insert(TimeScale::new(factor));
                    self.speeds.insert(name, factor);
                }
                Act::Spawner(ref spawner) => _ = game.actor(name).insert(spawner.clone()),
                Act::Countdown(ref countdown) => _ = game.actor(name).insert(countdown.clone()),
                Act::Delay(delay, policy) => {
                    let entity = game.id(name);
                    let heal = DelayedAction::new(delay, Heal { entity, amount: 1 });
                    game.world()
                        .spawn((heal.with_offline(policy), DelayedActionOf(entity)));
                }
                Act::Play(span) => self.play(span),
                Act::Age(span) => _ = game.actor(name).age(span).unwrap(),
                Act::Advance(span) => _ = game.actor(name).advance(span).unwrap(),
            }
        }
    }

    pub fn play(&mut self, mut left: Duration) {
        while !left.is_zero() {
            self.frames.rotate_left(1);
            let length = left.min(self.frames[0]);
            self.game.step(length);
            left -= length;
        }
    }

    /// A speed scales only played time, so it must be normal before play is compared with a jump.
    pub fn at_normal_speed(mut self) -> Self {
        self.follow(&Vec::from(ACTORS.map(|name| (name, Act::Speed(1.0)))));
        self
    }

    pub fn away(&mut self, span: Duration) {
        self.away_in(span, Encoding::Ron);
    }

    pub fn away_in(&mut self, span: Duration, encoding: Encoding) {
        self.gather();
        let saved = encoding.round_trip(&Snapshot::capture(self.game.world()).unwrap());
        self.game.relaunch(self.game.now() + span);
        saved.restore(self.game.world(), Restore::Aged).unwrap();
        for name in ACTORS {
            self.game
                .spawn(name, TimeScale::new(*self.speeds.get(name).unwrap_or(&1.0)));
        }
        self.game.update();
    }

    pub fn forget_history(&mut self) {
        self.gather();
        self.ends.clear();
        self.sums.clear();
        self.game.forget_ticks();
    }

    fn gather(&mut self) {
        let game = &mut self.game;
        let names = BTreeMap::from(ACTORS.map(|name| (game.id(name), name)));
        let name = |actor| names[&actor];
        for end in game.take::<EffectEnded>() {
            self.ends
                .entry(name(end.entity))
                .or_default()
                .push((end.id, end.reason));
        }
        let mut add =
            |actor, what, count| *self.sums.entry((name(actor), what)).or_default() += count;
        game.take::<EffectApplied>()
            .iter()
            .for_each(|e| add(e.entity, e.id.as_str(), 1));
        game.take::<EffectRefused>()
            .iter()
            .for_each(|e| add(e.entity, "refused", 1));
        game.take::<CooldownReady>()
            .iter()
            .for_each(|e| add(e.entity, e.id.as_str(), e.count.into()));
        game.take::<CountdownFinished>()
            .iter()
            .for_each(|e| add(e.entity, "wraps", e.count));
        game.take::<SpawnDue>()
            .iter()
            .for_each(|e| add(e.entity, "spawns", e.count));
        game.take::<PoolEmptied>()
            .iter()
            .for_each(|e| add(e.entity, "emptied", e.count));
        game.take::<PoolFilled>()
            .iter()
            .for_each(|e| add(e.entity, "filled", e.count));
        for changed in game.take::<PoolChanged>() {
            let billionths = |amount: f64| (amount.abs() * 1e9).round() as u64;
            add(
                changed.entity,
                changed.id.as_str(),
                billionths(changed.amount),
            );
            add(changed.entity, "excess", billionths(changed.excess));
        }
        game.take::<Emitted>()
            .iter()
            .for_each(|e| add(e.entity, "emitted", e.count));
        game.take::<RuleFired>()
            .iter()
            .for_each(|e| add(e.entity, "fired", e.count));
        game.take::<HeldCooldownUsed>()
            .iter()
            .for_each(|e| add(e.entity, "held", 1));
        assert_eq!(game.take::<WorkLimitReached>(), []);
        game.take::<Heal>()
            .iter()
            .for_each(|e| add(e.entity, "heals", 1));
    }

    /// The state and the history, a line for each fact.
    pub fn outcome(&mut self) -> Vec<String> {
        self.game.update();
        self.gather();
        let mut facts = vec![format!("{:?}", self.ends), format!("{:?}", self.sums)];
        let game = &mut self.game;
        for name in ACTORS {
            for effect in game.effects(name) {
                let source = effect
                    .source()
                    .and_then(|source| game.world().get::<SaveKey>(source).cloned());
                let times = (effect.remaining(), effect.duration());
                let rest = (
                    effect.stacks(),
                    effect.magnitude(),
                    effect.is_suppressed(),
                    (
                        effect.remaining_at_rate(),
                        effect.tick_amount(),
                        effect.tick_period(),
                    ),
                    STATS.map(|stat| effect.source_stat(stat)),
                    source,
                );
                facts.push(format!("{name} {} {times:?} {rest:?}", effect.id()));
            }
            // Totals are sums of floats in different groupings, so they agree only nearly.
            let ticks = EFFECTS
                .map(|id| game.ticks(name, id))
                .map(|(n, total)| (n, (total * 1e5 + 0.123).round()));
            let stats = STATS.map(|stat| game.stat(name, stat));
            let cooldowns = COOLDOWNS.map(|id| game.status(name, id));
            facts.push(format!("{name} {ticks:?} {stats:?} {cooldowns:?}"));
            facts.push(format!(
                "{name} {:?}",
                POOLS.map(|id| game.pool_status(name, id))
            ));
            let marks = |e: &Effect| e.is_acting() && (e.has_tag(TAGS[0]) || e.has_tag(TAGS[1]));
            let marked = game.effects(name).iter().any(marks);
            let actor = game.actor(name);
            assert_eq!(actor.contains::<Marked>(), marked);
            facts.push(format!(
                "{:?} {:?} {:?}",
                actor.get::<RandomStream>(),
                actor.get::<Countdown>(),
                actor.get::<PeriodicSpawner>()
            ));
        }
        facts
    }
}
