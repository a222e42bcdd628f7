//! One launch of a headless game on a manual clock, with its actors known by their keys.

use std::{collections::BTreeMap, mem, path, sync::Once, thread, time::Duration};

use bevy::{
    asset::{AssetPath, UnapprovedPathMode},
    ecs::schedule::SingleThreadedExecutor,
    log::LogPlugin,
    prelude::*,
    time::TimeUpdateStrategy,
};
use bevy_buffs::{definition::KindId, offline::CatchUp, prelude::*};
use indicatif::{ProgressBar, ProgressStyle};

use crate::{
    command::{Result, Skip},
    events::{self, Happening, Journal},
    options::Options,
};

pub struct Game {
    pub app: App,
    pub now: WallTime,
    pub actors: BTreeMap<SaveKey, Entity>,
}

/// What is the game's to give an actor, and so is in no snapshot.
#[derive(Clone, Default)]
pub struct Outfit {
    pub kind: Option<KindId>,
    speed: Option<TimeScale>,
    clock: Option<OnWallClock>,
    /// `None` for the default.
    cap: Option<Option<Duration>>,
}

pub type Outfits = Vec<(SaveKey, Outfit)>;

impl Outfit {
    pub fn of_kind(kind: KindId) -> Self {
        Self {
            kind: Some(kind),
            ..default()
        }
    }
}

impl Game {
    /// It returns when the definitions have loaded.
    pub fn launch(options: &Options, now: WallTime) -> Result<Self> {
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
        // A process has one logger. Mistakes and warnings in the definitions are printed plainly, by `main`.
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
            .insert_resource(Journal::new(options.format))
            .insert_resource(RandomSeed::new(options.seed))
            .insert_resource(Time::<Virtual>::from_max_delta(Duration::MAX));
        // Frames this small are several times faster without threads.
        for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        let mut game = Self {
            app,
            now,
            actors: BTreeMap::new(),
        };
        while !game.definitions().is_loaded() {
            game.frame(Duration::ZERO);
            let refusals = game.app.world().resource::<Messages<DefinitionsRefused>>();
            if let Some(refusal) = refusals.get_cursor().read(refusals).next() {
                return Err(format!("{:#}", refusal.error).into());
            }
            thread::sleep(Duration::from_millis(1));
        }
        game.frame(Duration::ZERO);
        Ok(game)
    }

    pub fn definitions(&self) -> &Definitions {
        self.app.world().resource()
    }

    /// A frame, and as many more of no length as its work needs.
    pub fn frame(&mut self, length: Duration) {
        self.update(length);
        let mut bar = None;
        while let Some(done) = self.app.world().resource::<CatchUp>().progress() {
            bar.get_or_insert_with(catch_up_bar)
                .set_position((done * BAR_STEPS as f32) as u64);
            self.update(Duration::ZERO);
        }
        bar.iter().for_each(ProgressBar::finish_and_clear);
    }

    pub fn skip(&mut self, how: Skip, actors: &[SaveKey], time: Duration) {
        let actors = actors.iter().map(|key| self.actors[key]);
        let mut commands = self.app.world_mut().commands();
        match how {
            Skip::Age => commands.age_together(actors, time),
            Skip::Advance => commands.advance_together(actors, time),
        }
        self.app.world_mut().flush();
        self.frame(Duration::ZERO);
    }

    fn update(&mut self, length: Duration) {
        self.now = self.now + length;
        self.app.insert_resource(WallClock::manual(self.now));
        self.app
            .insert_resource(TimeUpdateStrategy::ManualDuration(length));
        self.app.update();
    }

    /// An actor of no kind has every pool.
    pub fn spawn(&mut self, key: SaveKey, outfit: Outfit) {
        let pools = Pools::new(self.definitions().pools().map(|it| it.id()));
        let mut actor = match outfit.kind {
            Some(kind) => self
                .app
                .world_mut()
                .spawn((key.clone(), ActorKind::new(kind))),
            None => self.app.world_mut().spawn((
                key.clone(),
                Stats::default(),
                Cooldowns::default(),
                pools,
            )),
        };
        outfit.speed.into_iter().for_each(|it| _ = actor.insert(it));
        outfit.clock.into_iter().for_each(|it| _ = actor.insert(it));
        if let (Some(cap), Some(mut decay)) = (outfit.cap, actor.get_mut::<OfflineDecay>()) {
            decay.set_cap(cap);
        }
        self.actors.insert(key, actor.id());
    }

    pub fn outfits(&self) -> Outfits {
        let outfit = |actor: EntityRef| Outfit {
            kind: actor.get().map(ActorKind::id),
            speed: actor.get().cloned(),
            clock: actor.get().copied(),
            cap: actor.get().map(OfflineDecay::cap),
        };
        self.each_actor()
            .map(|(key, actor)| (key.clone(), outfit(actor)))
            .collect()
    }

    pub fn each_actor(&self) -> impl Iterator<Item = (&SaveKey, EntityRef<'_>)> {
        self.actors
            .iter()
            .map(|(key, &actor)| (key, self.app.world().entity(actor)))
    }

    /// Spawns the actors that are not there yet.
    pub fn restore(&mut self, snapshot: &Snapshot, outfits: &Outfits) -> Result {
        snapshot.restore(self.app.world_mut(), Restore::Aged)?;
        let plain = snapshot.keys().map(|key| (key.clone(), Outfit::default()));
        for (key, outfit) in outfits.iter().cloned().chain(plain) {
            if !self.actors.contains_key(&key) {
                self.spawn(key, outfit);
            }
        }
        Ok(())
    }

    /// Whether an absence is among the events that have yet to be taken.
    pub fn has_been_away(&self) -> bool {
        let happenings = &self.app.world().resource::<Journal>().happenings;
        happenings
            .iter()
            .any(|(_, it)| matches!(it, Happening::Away(applied) if !applied.is_zero()))
    }

    /// The events since the last call.
    pub fn take_happenings(&mut self) -> Vec<(SaveKey, Happening)> {
        mem::take(&mut self.app.world_mut().resource_mut::<Journal>().happenings)
    }
}

const BAR_STEPS: u64 = 1000;

fn catch_up_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("catching up {wide_bar} {percent}%, {eta} left");
    ProgressBar::new(BAR_STEPS).with_style(style.expect("the template is valid"))
}

pub fn effects_of(world: &World, actor: Entity) -> impl Iterator<Item = &Effect> {
    let instances = world.get::<Effects>(actor).into_iter().flatten();
    instances.filter_map(|&instance| world.get(instance))
}
