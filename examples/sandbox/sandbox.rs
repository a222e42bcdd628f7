//! Carrying out commands.

use std::{collections::BTreeMap, fmt, mem, time::Duration};

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_buffs::{
    definition::{CooldownId, KindId, Mistake},
    prelude::*,
};
use serde::Serialize;

use crate::{
    chart,
    command::{COMMANDS, Command, Result, Shift, Skip},
    game::{Game, Outfit},
    history::{Gap, History},
    options::{Format, Options},
    replay::{Jump, JumpKind, replay_all},
    report::Report,
    show::Shown,
    why::Why,
};

/// 2026-01-01, 00:00 UTC.
const START: WallTime = WallTime::from_unix(Duration::from_secs(1_767_225_600));

/// Ten minutes at the default rate.
const MANY_FRAMES: f64 = 36_001.0;

pub struct Sandbox {
    options: Options,
    game: Game,
    history: History,
    /// Those that have yet to be replayed. Only a chart needs that.
    jumps: Vec<Jump>,
    /// A `load` gives these back to the actors that it brings back.
    despawned: BTreeMap<SaveKey, Outfit>,
}

/// What a command has asked for.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer {
    Shown(Shown),
    Why(Why),
    Report(Report),
}

impl Sandbox {
    pub fn start(options: Options) -> Result<Self> {
        Ok(Self {
            game: Game::launch(&options, START)?,
            options,
            history: default(),
            jumps: Vec::new(),
            despawned: default(),
        })
    }

    pub fn format(&self) -> Format {
        self.options.format
    }

    pub fn warnings(&self) -> &[Mistake] {
        self.game.definitions().warnings()
    }

    pub fn run(&mut self, command: Command) -> Result<Option<Answer>> {
        let mut answer = None;
        match command {
            Command::Hit(actor, hit, dealer) => {
                let dealer = self.other(&actor, dealer);
                self.actor(actor).hit(hit.dealer(dealer))?;
            }
            Command::Apply(actor, apply, others) => {
                let [source, target] = others.map(|other| self.other(&actor, other));
                // The journal prints the refusal.
                _ = self
                    .actor(actor)
                    .apply_effect(apply.source(source).target(target));
            }
            Command::Base(actor, id, base) => {
                if let Some(mut stats) = self.actor(actor).get_mut::<Stats>() {
                    stats.set_base(id, base)?;
                }
            }
            Command::Remove(actor, id) => {
                let removed = self.actor(actor).remove_effect(id);
                self.note_refusal(removed.err());
            }
            Command::Dispel(actor, tag) => _ = self.actor(actor).dispel(tag)?,
            Command::Signal(actor, signal, other) => {
                let other = self.other(&actor, other);
                self.actor(actor).signal(signal.other(other))?;
            }
            Command::Use(actor, id, other) => self.use_cooldown(actor, id, other)?,
            Command::Gain(actor, id, amount) => _ = self.actor(actor).gain_pool(id, amount)?,
            Command::Drain(actor, id, amount) => _ = self.actor(actor).drain_pool(id, amount)?,
            Command::Link(actor, link, end) => {
                let linked = match self.other(&actor, end) {
                    Some(end) => self.actor(actor).link(link, end),
                    None => self.actor(actor).unlink(link),
                };
                self.note_refusal(linked.err());
            }
            Command::Spawn(actor, kind) => self.spawn(actor, kind)?,
            Command::Despawn(actor) => {
                self.despawned.extend(
                    self.game
                        .outfits()
                        .into_iter()
                        .filter(|(key, _)| *key == actor),
                );
                self.actor(actor.clone()).despawn();
                self.game.actors.remove(&actor);
            }
            Command::Speed(actor, scale) => _ = self.actor(actor).insert(scale),
            Command::Wall(actor) => _ = self.actor(actor).insert(OnWallClock),
            Command::Cap(actor, cap) => {
                if let Some(mut decay) = self.actor(actor).get_mut::<OfflineDecay>() {
                    decay.set_cap(cap);
                }
            }
            Command::Play(time) => self.play(time, None),
            Command::Pause(time) => {
                self.game
                    .app
                    .world_mut()
                    .resource_mut::<Time<Virtual>>()
                    .pause();
                self.play(time, Some(Gap::Pause));
                self.game
                    .app
                    .world_mut()
                    .resource_mut::<Time<Virtual>>()
                    .unpause();
            }
            Command::Skip(how, actors, time) => self.skip(how, actors, time)?,
            Command::Away(shift) => self.away(shift)?,
            Command::Suspend(shift) => self.suspend(shift)?,
            Command::Save(path) => Snapshot::capture(self.game.app.world())?.write_file(path)?,
            Command::Load(path) => {
                let save = Snapshot::read_file(path)?;
                let outfits = save
                    .keys()
                    .filter_map(|key| Some((key.clone(), self.despawned.get(key)?.clone())));
                self.game.restore(&save, &outfits.collect())?;
            }
            Command::Show(key, away) => {
                let actor = self.actor(key.clone()).id();
                answer = Some(Answer::Shown(Shown::new(
                    self.game.app.world_mut(),
                    actor,
                    &self.history.actors[&key],
                    key,
                    away,
                )?));
            }
            Command::Why(key, stat, tags) => {
                let actor = self.actor(key).id();
                answer = Some(Answer::Why(Why::new(
                    self.game.app.world(),
                    actor,
                    stat,
                    tags,
                )?));
            }
            Command::Report => {
                answer = Some(Answer::Report(Report::new(
                    &self.history,
                    self.game.definitions(),
                )))
            }
            Command::Chart(path) => {
                replay_all(
                    &mem::take(&mut self.jumps),
                    &self.options,
                    &mut self.history,
                )?;
                let svg = chart::draw(&self.history, self.game.definitions())?;
                std::fs::write(path, svg)
                    .map_err(|why| format!("{} cannot be written: {why}", path.display()))?;
            }
            Command::Help => self.options.format.say(COMMANDS),
        }
        self.frame(Duration::ZERO, None);
        Ok(answer)
    }

    /// An actor exists once it is named.
    fn actor(&mut self, key: SaveKey) -> EntityWorldMut<'_> {
        if !self.game.actors.contains_key(&key) {
            self.game.spawn(key.clone(), Outfit::default());
            self.frame(Duration::ZERO, None);
        }
        self.game.app.world_mut().entity_mut(self.game.actors[&key])
    }

    /// The second actor that a line names. The first is made before it, so as to be the older.
    fn other(&mut self, actor: &SaveKey, other: Option<SaveKey>) -> Option<Entity> {
        self.actor(actor.clone());
        other.map(|other| self.actor(other).id())
    }

    fn spawn(&mut self, key: SaveKey, kind: KindId) -> Result {
        if self.game.actors.contains_key(&key) {
            return Err(format!("{key} exists already: despawn it first").into());
        }
        if self.game.definitions().kind(kind).is_none() {
            let known = Vec::from_iter(self.game.definitions().kinds().map(|it| it.id()));
            return Err(format!("\"{kind}\" is none of the kinds {known:?}").into());
        }
        self.game.spawn(key, Outfit::of_kind(kind));
        Ok(())
    }

    fn use_cooldown(&mut self, actor: SaveKey, id: CooldownId, other: Option<SaveKey>) -> Result {
        let other = self.other(&actor, other);
        let actor = self.actor(actor).id();
        let try_use = move |mut cooldowns: CooldownsMut| match other {
            Some(other) => cooldowns.try_use_on(actor, id, other).err(),
            None => cooldowns.try_use(actor, id).err(),
        };
        let refusal: Option<CooldownError> = self
            .game
            .app
            .world_mut()
            .run_system_once(try_use)
            .map_err(|it| it.to_string())?;
        self.note_refusal(refusal);
        Ok(())
    }

    fn note_refusal(&self, why: Option<impl fmt::Display>) {
        why.iter()
            .for_each(|why| self.options.format.say(format_args!("refused: {why}")));
    }

    fn frame(&mut self, length: Duration, gap: Option<Gap>) {
        self.game.frame(length);
        self.history.record(&mut self.game, length, gap, None);
    }

    fn play(&mut self, mut time: Duration, gap: Option<Gap>) {
        let frames = time.div_duration_f64(self.options.frame);
        if frames > MANY_FRAMES {
            eprintln!(
                "note: this is {frames:.0} frames; `advance`, `away` or a low `--fps` is much faster"
            );
        }
        while !time.is_zero() {
            let length = time.min(self.options.frame);
            self.frame(length, gap);
            time -= length;
        }
    }

    fn skip(&mut self, how: Skip, actors: Vec<SaveKey>, time: Duration) -> Result {
        actors.iter().for_each(|key| _ = self.actor(key.clone()));
        let kind = JumpKind::Skip(how, actors.clone());
        self.jumps
            .push(Jump::new(kind, time, &self.game, &self.history)?);
        self.game.skip(how, &actors, time);
        self.history
            .record(&mut self.game, time, Some(Gap::Skip), Some(&actors));
        Ok(())
    }

    fn away(&mut self, shift: Shift) -> Result {
        let jump = self.leave(shift)?;
        let (saved, outfits) = (
            Snapshot::capture(self.game.app.world())?.to_ron()?,
            self.game.outfits(),
        );
        self.game = Game::launch(&self.options, shift.from(self.game.now))?;
        self.game.restore(&Snapshot::from_ron(&saved)?, &outfits)?;
        self.come_back(shift, jump);
        Ok(())
    }

    fn suspend(&mut self, shift: Shift) -> Result {
        let jump = self.leave(shift)?;
        self.game.now = shift.from(self.game.now);
        self.come_back(shift, jump);
        Ok(())
    }

    fn leave(&self, shift: Shift) -> Result<Jump> {
        Jump::new(
            JumpKind::Absence,
            shift.forward(),
            &self.game,
            &self.history,
        )
    }

    fn come_back(&mut self, shift: Shift, jump: Jump) {
        self.game.frame(Duration::ZERO);
        // A short suspension is no absence.
        self.jumps.extend(self.game.has_been_away().then_some(jump));
        self.history
            .record(&mut self.game, shift.forward(), Some(Gap::Away), None);
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Shown(shown) => shown.fmt(f),
            Self::Why(why) => why.fmt(f),
            Self::Report(report) => report.fmt(f),
        }
    }
}
