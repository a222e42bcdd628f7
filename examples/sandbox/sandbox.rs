use std::{collections::BTreeMap, path, sync::Once, thread, time::Duration};

use bevy::{
    asset::{AssetPath, UnapprovedPathMode},
    ecs::{schedule::SingleThreadedExecutor, system::RunSystemOnce},
    log::LogPlugin,
    prelude::*,
    time::TimeUpdateStrategy,
};
use bevy_buffs::prelude::*;

use crate::{
    Options,
    command::{Command, Result, Shift},
    events::{self, Journal},
    show::show,
};

/// 2026-01-01, 00:00 UTC.
const START: WallTime = WallTime::from_unix(Duration::from_secs(1_767_225_600));

pub struct Sandbox {
    options: Options,
    app: App,
    now: WallTime,
    actors: BTreeMap<SaveKey, Entity>,
}

impl Sandbox {
    pub fn start(options: Options) -> Result<Self> {
        Ok(Self {
            app: launch(&options, START, Journal::new(options.format))?,
            options,
            now: START,
            actors: BTreeMap::new(),
        })
    }

    pub fn run(&mut self, command: Command) -> Result {
        match command {
            Command::Apply(actor, apply, source) => {
                let source = source.map(|source| self.actor(source).id());
                // The journal prints the refusal.
                _ = self.actor(actor).apply_effect(apply.source(source));
            }
            Command::Base(actor, id, base) => {
                if let Some(mut stats) = self.actor(actor).get_mut::<Stats>() {
                    stats.set_base(id, base)?;
                }
            }
            Command::Remove(actor, id) => {
                let removed = self.actor(actor).remove_effect(id);
                self.note_refusal(removed);
            }
            Command::Dispel(actor, tag) => _ = self.actor(actor).dispel(tag)?,
            Command::Signal(actor, signal, other) => {
                let other = other.map(|other| self.actor(other).id());
                self.actor(actor).signal(signal.other(other))?;
            }
            Command::Use(actor, id, other) => {
                let other = other.map(|other| self.actor(other).id());
                let actor = self.actor(actor).id();
                let try_use = move |mut cooldowns: CooldownsMut| match other {
                    Some(other) => cooldowns.try_use_on(actor, id, other),
                    None => cooldowns.try_use(actor, id),
                };
                let used: std::result::Result<(), CooldownError> =
                    (self.app.world_mut().run_system_once(try_use)).map_err(|e| e.to_string())?;
                self.note_refusal(used);
            }
            Command::Gain(actor, id, amount) => _ = self.actor(actor).gain_pool(id, amount)?,
            Command::Drain(actor, id, amount) => _ = self.actor(actor).drain_pool(id, amount)?,
            Command::Spawn(actor, _) if self.actors.contains_key(&actor) => {
                return Err(format!("{actor} exists already: despawn it first").into());
            }
            Command::Spawn(actor, kind) => {
                let definitions = self.app.world().resource::<Definitions>();
                if definitions.kind(kind).is_none() {
                    let known = Vec::from_iter(definitions.kinds().map(|it| it.id()));
                    return Err(format!("\"{kind}\" is none of the kinds {known:?}").into());
                }
                self.spawn(actor, Some(kind));
            }
            Command::Despawn(actor) => {
                self.actor(actor.clone()).despawn();
                self.actors.remove(&actor);
            }
            Command::Speed(actor, scale) => _ = self.actor(actor).insert(scale),
            Command::Wall(actor) => _ = self.actor(actor).insert(OnWallClock),
            Command::Play(time) => self.play(time),
            Command::Pause(time) => {
                self.app.world_mut().resource_mut::<Time<Virtual>>().pause();
                self.play(time);
                self.app
                    .world_mut()
                    .resource_mut::<Time<Virtual>>()
                    .unpause();
            }
            Command::Age(actor, time) => _ = self.actor(actor).age(time)?,
            Command::Advance(actor, time) => _ = self.actor(actor).advance(time)?,
            Command::Away(shift) => self.away(shift)?,
            Command::Suspend(shift) => self.now = shift.from(self.now),
            Command::Save(path) => Snapshot::capture(self.app.world())?.write_file(path)?,
            Command::Load(path) => self.restore(&Snapshot::read_file(path)?)?,
            Command::Show(key) => {
                let actor = self.actor(key.clone()).id();
                show(self.app.world(), &key, actor, self.options.format)?;
            }
        }
        self.frame(Duration::ZERO);
        Ok(())
    }

    /// An actor exists once it is named.
    fn actor(&mut self, key: SaveKey) -> EntityWorldMut<'_> {
        if !self.actors.contains_key(&key) {
            self.spawn(key.clone(), None);
            self.frame(Duration::ZERO);
        }
        self.app.world_mut().entity_mut(self.actors[&key])
    }

    /// An actor of no kind has every pool.
    fn spawn(&mut self, key: SaveKey, kind: Option<KindId>) -> Entity {
        let world = self.app.world_mut();
        let actor = match kind {
            Some(kind) => world.spawn((key.clone(), ActorKind::new(kind))).id(),
            None => {
                let pools = Pools::new(world.resource::<Definitions>().pools().map(|it| it.id()));
                world
                    .spawn((key.clone(), Stats::default(), Cooldowns::default(), pools))
                    .id()
            }
        };
        self.actors.insert(key, actor);
        actor
    }

    fn note_refusal<T>(&self, result: std::result::Result<T, impl std::fmt::Display>) {
        if let Err(why) = result {
            (self.app.world().resource::<Journal>()).say(format_args!("refused: {why}"));
        }
    }

    fn frame(&mut self, length: Duration) {
        self.now = self.now + length;
        self.app.insert_resource(WallClock::manual(self.now));
        self.app
            .insert_resource(TimeUpdateStrategy::ManualDuration(length));
        self.app.update();
    }

    fn play(&mut self, mut time: Duration) {
        while !time.is_zero() {
            let length = time.min(self.options.frame);
            self.frame(length);
            time -= length;
        }
    }

    fn away(&mut self, shift: Shift) -> Result {
        let saved = Snapshot::capture(self.app.world())?.to_ron()?;
        let world = self.app.world();
        let journal = world.resource::<Journal>().clone();
        // An actor's kind, speed and clock are the game's to keep, so a snapshot does not have them.
        let kept = Vec::from_iter(self.actors.iter().map(|(key, &actor)| {
            (
                key.clone(),
                world.get(actor).map(ActorKind::id),
                world.get::<TimeScale>(actor).cloned(),
                world.get::<OnWallClock>(actor).is_some(),
            )
        }));

        self.app = launch(&self.options, shift.from(self.now), journal)?;
        self.now = shift.from(self.now);
        for (key, kind, speed, is_on_wall_clock) in kept {
            let actor = self.spawn(key, kind);
            if is_on_wall_clock {
                self.app.world_mut().entity_mut(actor).insert(OnWallClock);
            }
            if let Some(speed) = speed {
                self.app.world_mut().entity_mut(actor).insert(speed);
            }
        }
        self.restore(&Snapshot::from_ron(&saved)?)
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result {
        snapshot.restore(self.app.world_mut(), Restore::Aged)?;
        for key in snapshot.keys() {
            if !self.actors.contains_key(key) {
                self.spawn(key.clone(), None);
            }
        }
        Ok(())
    }
}

/// A headless app that has loaded the definitions.
fn launch(options: &Options, now: WallTime, journal: Journal) -> Result<App> {
    let mut buffs = BuffsPlugin::default();
    for file in &options.files {
        buffs = buffs.load(AssetPath::from_path_buf(path::absolute(file)?));
    }
    let assets = AssetPlugin {
        unapproved_path_mode: UnapprovedPathMode::Allow,
        watch_for_changes_override: Some(false),
        ..default()
    };
    let mut app = App::new();
    // A process has one logger. Mistakes in the definitions are printed plainly, by `main`.
    static LOGGER: Once = Once::new();
    LOGGER.call_once(|| {
        let filter = "bevy_asset=off,bevy_buffs::definition=off".into();
        app.add_plugins(LogPlugin {
            filter,
            ..default()
        });
    });
    app.add_plugins((MinimalPlugins, assets, buffs, events::plugin))
        .skip_unregistered_data()
        .insert_resource(journal)
        .insert_resource(options.seed.clone())
        .insert_resource(WallClock::manual(now))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
    let world = app.world_mut();
    world
        .resource_mut::<Time<Virtual>>()
        .set_max_delta(Duration::MAX);
    // Frames this small are several times faster without threads.
    for (_, schedule) in world.resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }

    while !app.world().resource::<Definitions>().is_loaded() {
        app.update();
        let refusals = app.world().resource::<Messages<DefinitionsRefused>>();
        if let Some(refusal) = refusals.get_cursor().read(refusals).next() {
            return Err(refusal.error.clone().into());
        }
        thread::sleep(Duration::from_millis(1));
    }
    app.update();
    Ok(app)
}
