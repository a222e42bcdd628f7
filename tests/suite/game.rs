//! A real `App` on manual time, with actors known by their keys.

use std::{collections::BTreeMap, sync::Arc, thread, time::Duration};

use bevy::{
    ecs::{
        entity::MapEntities,
        schedule::SingleThreadedExecutor,
        system::{RunSystemOnce, SystemState},
    },
    prelude::*,
    time::TimeUpdateStrategy,
};
use bevy_buffs::{
    actor::{LoopStopped, MissingDefinition},
    cooldown::CooldownStatus,
    definition::CooldownId,
    pool::PoolStatus,
    prelude::*,
    rule::{EffectRepeated, WorkLimitReached},
    time::parse_duration,
};
use serde::{Deserialize, Serialize};

pub const START: WallTime = WallTime::from_unix(Duration::from_secs(1_800_000_000));

pub fn time(text: &str) -> Duration {
    parse_duration(text).unwrap()
}

/// The payload of the tests' delayed actions.
#[derive(EntityEvent, Clone, Debug, PartialEq, MapEntities, Serialize, Deserialize, TypePath)]
#[type_path = "tests"]
pub struct Heal {
    #[entities]
    pub entity: Entity,
    pub amount: u32,
}

/// What observers have seen of one event.
#[derive(Resource)]
struct Seen<E>(Vec<E>);

/// How the test hears events. The library takes shorter paths for those that nobody observes.
#[derive(Clone, Copy)]
pub enum Listen {
    Observers,
    /// Read at the end of each frame.
    Messages,
}

type Build = Arc<dyn Fn(&mut App)>;

pub struct Game {
    pub app: App,
    pub frame: Duration,
    build: Build,
    listen: Listen,
    actors: BTreeMap<String, Entity>,
    /// What each actor is spawned with, in every launch.
    outfit: Option<Arc<dyn Fn(&mut EntityWorldMut)>>,
    /// Count and total by actor and effect, from apps that have been closed too.
    ticks: BTreeMap<(String, EffectId), (u64, f64)>,
}

/// Runs a test at several frame rates, from one frame an hour up. Actors have every pool there is.
pub fn at_any_rate(definitions: &str, test: impl Fn(&mut Game)) {
    for frame in [time("1h"), time("1") / 7, time("1") / 60] {
        println!("with frames of {frame:?}");
        let mut game = Game::new(definitions);
        if game.definitions().pools().len() > 0 {
            game = game.with_all_pools();
        }
        game.frame = frame;
        test(&mut game);
    }
}

pub fn plugin(definitions: &str) -> BuffsPlugin {
    let set = DefinitionSet::from_ron("test", definitions).unwrap();
    Definitions::check([set.clone()]).unwrap();
    // So that no test depends on the speed of the machine.
    let plugin = BuffsPlugin::default().work_budget(None).define(set);
    plugin.delayed_action::<Heal>("heal")
}

/// A plugin whose definitions do not load, until the game is redefined.
pub fn without_definitions() -> BuffsPlugin {
    let broken = DefinitionSet::from_ron("test", r#"(stats: {"": ()})"#).unwrap();
    BuffsPlugin::default().define(broken)
}

impl Game {
    pub fn without_definitions() -> Self {
        Self::custom(|app| _ = app.add_plugins(without_definitions()))
    }

    pub fn new(definitions: &str) -> Self {
        Self::with(definitions, |plugin| plugin)
    }

    pub fn with(
        definitions: &str,
        configure: impl Fn(BuffsPlugin) -> BuffsPlugin + 'static,
    ) -> Self {
        let definitions = definitions.to_owned();
        Self::custom(move |app| _ = app.add_plugins(configure(plugin(&definitions))))
    }

    pub fn custom(build: impl Fn(&mut App) + 'static) -> Self {
        Self::listening(Listen::Observers, build)
    }

    pub fn listening(listen: Listen, build: impl Fn(&mut App) + 'static) -> Self {
        let build: Build = Arc::new(build);
        let mut game = Self {
            app: launch(&build, listen, START),
            frame: time("100ms"),
            build,
            listen,
            actors: BTreeMap::new(),
            outfit: None,
            ticks: BTreeMap::new(),
        };
        game.update();
        game
    }

    /// Spawns each actor from now on with this bundle too.
    pub fn outfitted(mut self, bundle: impl Bundle + Clone) -> Self {
        self.outfit = Some(Arc::new(move |actor| _ = actor.insert(bundle.clone())));
        self
    }

    /// Gives each actor from now on every pool.
    pub fn with_all_pools(self) -> Self {
        let pools = Pools::new(self.definitions().pools().map(|it| it.id()));
        self.outfitted(pools)
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn now(&self) -> WallTime {
        self.app.world().resource::<WallClock>().now().unwrap()
    }

    pub fn step(&mut self, length: Duration) {
        self.world().resource_mut::<WallClock>().advance(length);
        self.app
            .insert_resource(TimeUpdateStrategy::ManualDuration(length));
        self.app.update();
    }

    /// A frame in which no time passes.
    pub fn update(&mut self) {
        self.step(Duration::ZERO);
    }

    pub fn play(&mut self, text: &str) {
        self.play_for(time(text));
    }

    pub fn play_for(&mut self, mut left: Duration) {
        while !left.is_zero() {
            let length = left.min(self.frame);
            self.step(length);
            left -= length;
        }
    }

    /// Runs frames, in which no game time passes, until something outside the app has happened.
    pub fn wait_until(&mut self, what: &str, done: impl Fn(&mut Self) -> bool) {
        for _ in 0..6000 {
            self.update();
            if done(self) {
                return;
            }
            thread::sleep(Duration::from_millis(5));
        }
        panic!("never saw {what}");
    }

    /// Frames in which `Time<Virtual>` is paused, and the wall clock goes on.
    pub fn pause(&mut self, text: &str) {
        self.world().resource_mut::<Time<Virtual>>().pause();
        self.play(text);
        self.world().resource_mut::<Time<Virtual>>().unpause();
    }

    pub fn suspend(&mut self, text: &str) {
        self.world().resource_mut::<WallClock>().advance(time(text));
        self.update();
    }

    pub fn save(&self) -> String {
        Snapshot::capture(self.app.world())
            .unwrap()
            .to_ron()
            .unwrap()
    }

    pub fn load(&mut self, saved: &str) {
        let snapshot = Snapshot::from_ron(saved).unwrap();
        snapshot.restore(self.world(), Restore::Aged).unwrap();
    }

    /// Drops the app and starts an empty one, which has not run a frame yet.
    pub fn relaunch(&mut self, now: WallTime) {
        self.bank_ticks();
        self.app = launch(&self.build, self.listen, now);
        self.actors.clear();
    }

    /// Saves, and comes back in a new app. A leading `-` winds the clock back.
    pub fn away(&mut self, text: &str) {
        match text.strip_prefix('-') {
            Some(back) => self.away_until(self.now() - time(back)),
            None => self.away_until(self.now() + time(text)),
        }
    }

    pub fn away_until(&mut self, now: WallTime) {
        let saved = self.save();
        let names = Vec::from_iter(self.actors.keys().cloned());
        self.relaunch(now);
        self.load(&saved);
        for name in names {
            self.spawn(&name, ());
        }
        self.update();
    }

    /// Saves, and comes back in a game with other definitions.
    pub fn patched(&self, definitions: &str, away: &str) -> Self {
        let mut patched = Self::new(definitions);
        patched.outfit = self.outfit.clone();
        patched.relaunch(self.now() + time(away));
        patched.load(&self.save());
        self.actors
            .keys()
            .for_each(|name| _ = patched.spawn(name, ()));
        patched.update();
        patched
    }

    /// Spawns an actor, which is not ready before the next frame.
    pub fn spawn(&mut self, name: &str, extra: impl Bundle) -> Entity {
        let actor = (SaveKey::new(name), Stats::default(), Cooldowns::default());
        let mut actor = self.app.world_mut().spawn(actor);
        self.outfit.iter().for_each(|outfit| outfit(&mut actor));
        let actor = actor.insert(extra).id();
        self.adopt(name, actor);
        actor
    }

    pub fn adopt(&mut self, name: &str, actor: Entity) {
        self.actors.insert(name.into(), actor);
    }

    pub fn despawn(&mut self, name: &str) {
        self.bank_ticks();
        self.actor(name).despawn();
        self.actors.remove(name);
    }

    /// An actor exists once it is named.
    pub fn id(&mut self, name: &str) -> Entity {
        if !self.actors.contains_key(name) {
            self.spawn(name, ());
            self.update();
        }
        self.actors[name]
    }

    /// Spawns a saved actor, and runs the frames for which it waits for the others that it is tied to.
    pub fn spawn_alone(&mut self, name: &str) {
        self.spawn(name, ());
        (0..=30).for_each(|_| self.update());
    }

    pub fn link(&mut self, name: &str, link: &str, end: &str) {
        let (_, end) = (self.id(name), self.id(end));
        self.actor(name).link(link, end).unwrap();
    }

    pub fn actor(&mut self, name: &str) -> EntityWorldMut<'_> {
        let actor = self.id(name);
        self.world().entity_mut(actor)
    }

    pub fn get<C: Component + Clone>(&mut self, name: &str) -> C {
        self.actor(name).get::<C>().unwrap().clone()
    }

    /// Gives commands on an actor, as a system would.
    pub fn command(&mut self, name: &str, give: impl FnOnce(&mut EntityCommands)) {
        let actor = self.id(name);
        give(&mut self.world().commands().entity(actor));
        self.world().flush();
    }

    #[track_caller]
    pub fn apply(&mut self, name: &str, apply: impl Into<Apply>) -> Entity {
        self.actor(name).apply_effect(apply).unwrap()
    }

    #[track_caller]
    pub fn apply_all(&mut self, name: &str, ids: &[&str]) {
        for &id in ids {
            self.apply(name, id);
        }
    }

    pub fn apply_from(&mut self, name: &str, id: &str, source: &str) -> Entity {
        let source = self.id(source);
        self.apply(name, Apply::new(id).source(source))
    }

    pub fn delay(&mut self, owner: &str, delay: &str, target: &str, amount: u32) -> Entity {
        let (owner, entity) = (self.id(owner), self.id(target));
        let action = DelayedAction::new(time(delay), Heal { entity, amount });
        self.world().spawn((action, DelayedActionOf(owner))).id()
    }

    pub fn effects(&mut self, name: &str) -> Vec<Effect> {
        let list = self
            .actor(name)
            .get::<Effects>()
            .cloned()
            .unwrap_or_default();
        let effect = |instance| self.app.world().get::<Effect>(instance).unwrap().clone();
        list.iter().map(effect).collect()
    }

    pub fn ids(&mut self, name: &str) -> Vec<&'static str> {
        self.effects(name).iter().map(|e| e.id().as_str()).collect()
    }

    #[track_caller]
    pub fn effect(&mut self, name: &str, id: &str) -> Effect {
        let found = self.effects(name).into_iter().find(|e| e.id() == id);
        found.expect("the actor has the effect")
    }

    #[track_caller]
    pub fn remaining(&mut self, name: &str, id: &str) -> Duration {
        self.effect(name, id).remaining().unwrap()
    }

    #[track_caller]
    pub fn stat(&mut self, name: &str, stat: &str) -> f64 {
        self.actor(name).get::<Stats>().unwrap().get(stat).unwrap()
    }

    #[track_caller]
    pub fn pool_status(&mut self, name: &str, id: &str) -> PoolStatus {
        self.actor(name).get::<Pools>().unwrap().get(id).unwrap()
    }

    #[track_caller]
    pub fn pool(&mut self, name: &str, id: &str) -> f64 {
        self.pool_status(name, id).value()
    }

    #[track_caller]
    pub fn gain(&mut self, name: &str, id: &str, amount: f64) -> f64 {
        self.actor(name).gain_pool(id, amount).unwrap()
    }

    #[track_caller]
    pub fn drain(&mut self, name: &str, id: &str, amount: f64) -> f64 {
        self.actor(name).drain_pool(id, amount).unwrap()
    }

    /// A hit of the kind "damage".
    #[track_caller]
    pub fn strike(&mut self, victim: &str, amount: f64, dealer: &str) -> HitLanded {
        let hit = Hit::new("damage", amount)
            .dealer(self.id(dealer))
            .tags(["melee"]);
        self.actor(victim).hit(hit).unwrap()
    }

    pub fn set_base(&mut self, name: &str, stat: &str, base: f64) {
        self.command(name, |actor| _ = actor.set_base(stat, base));
    }

    /// Replaces the definitions, as a hot reload does.
    pub fn redefine(&mut self, text: &str) {
        let set = DefinitionSet::from_ron("test", text).unwrap();
        Definitions::check([set.clone()]).unwrap();
        self.world().remove_definitions("test").add_definitions(set);
        self.update();
    }

    pub fn definitions(&self) -> &Definitions {
        self.app.world().resource()
    }

    pub fn cooldowns<T: 'static>(
        &mut self,
        name: &str,
        call: impl Fn(&mut CooldownsMut, Entity) -> T + Send + Sync + 'static,
    ) -> T {
        let actor = self.id(name);
        let system = move |mut cooldowns: CooldownsMut| call(&mut cooldowns, actor);
        self.world().run_system_once::<_, T, _>(system).unwrap()
    }

    pub fn with_trials<T>(&mut self, ask: impl FnOnce(&Trials) -> T) -> T {
        ask(&SystemState::<Trials>::new(self.world())
            .get(self.world())
            .unwrap())
    }

    pub fn try_use(&mut self, name: &str, id: &str) -> Result<(), CooldownError> {
        let id = CooldownId::from(id);
        self.cooldowns(name, move |cooldowns, actor| cooldowns.try_use(actor, id))
    }

    pub fn use_on(&mut self, name: &str, id: &str, target: &str) -> Result<(), CooldownError> {
        let (id, target) = (CooldownId::from(id), self.id(target));
        self.cooldowns(name, move |cooldowns, actor| {
            cooldowns.try_use_on(actor, id, target)
        })
    }

    #[track_caller]
    pub fn signal(&mut self, name: &str, signal: impl Into<Signal>) {
        self.actor(name).signal(signal).unwrap();
    }

    #[track_caller]
    pub fn signal_about(&mut self, name: &str, id: &str, other: &str, amount: f64) {
        let other = self.id(other);
        self.signal(name, Signal::new(id).other(other).amount(amount));
    }

    pub fn emitted(&mut self) -> Vec<&'static str> {
        self.take::<Emitted>()
            .iter()
            .map(|it| it.id.as_str())
            .collect()
    }

    pub fn status(&mut self, name: &str, id: &str) -> CooldownStatus {
        let actor = self.actor(name);
        let cooldowns = actor.get::<Cooldowns>().unwrap();
        cooldowns.status(id, actor.get()).unwrap()
    }

    /// The count and the total of an effect's ticks so far.
    pub fn ticks(&mut self, name: &str, id: &str) -> (u64, f64) {
        self.bank_ticks();
        let tally = self.ticks.get(&(name.to_owned(), id.into()));
        tally.copied().unwrap_or_default()
    }

    pub fn forget_ticks(&mut self) {
        self.bank_ticks();
        self.ticks.clear();
    }

    fn bank_ticks(&mut self) {
        for tick in self.take::<EffectTicked>() {
            let owner = self.actors.iter().find(|&(_, &actor)| actor == tick.entity);
            let name = owner.map(|(name, _)| name.clone()).unwrap_or_default();
            let (count, total) = self.ticks.entry((name, tick.id)).or_default();
            (*count, *total) = (count.saturating_add(tick.count), *total + tick.amount);
        }
    }

    /// The events of one type since the last call.
    pub fn take<E: Event>(&mut self) -> Vec<E> {
        std::mem::take(&mut self.world().resource_mut::<Seen<E>>().0)
    }

    pub fn ends(&mut self) -> Vec<(&'static str, EndReason)> {
        let ends = self.take::<EffectEnded>();
        ends.iter()
            .map(|end| (end.id.as_str(), end.reason))
            .collect()
    }

    pub fn count<C: Component>(&mut self) -> usize {
        let world = self.world();
        world.query::<&C>().iter(world).count()
    }
}

fn launch(build: &Build, listen: Listen, now: WallTime) -> App {
    let mut app = bare_app(now);
    build(&mut app);
    watch::<ActorReady>(&mut app, listen);
    watch::<AwayReport>(&mut app, listen);
    watch::<CooldownReady>(&mut app, listen);
    watch::<CountdownFinished>(&mut app, listen);
    watch::<DefinitionsChanged>(&mut app, listen);
    watch::<DefinitionsRefused>(&mut app, listen);
    watch::<EffectApplied>(&mut app, listen);
    watch::<EffectEnded>(&mut app, listen);
    watch::<EffectRefused>(&mut app, listen);
    watch::<EffectRepeated>(&mut app, listen);
    watch::<EffectTicked>(&mut app, listen);
    observe::<Heal>(&mut app);
    watch::<Emitted>(&mut app, listen);
    watch::<HeldCooldownUsed>(&mut app, listen);
    watch::<HitLanded>(&mut app, listen);
    watch::<LoopStopped>(&mut app, listen);
    watch::<MissingDefinition>(&mut app, listen);
    watch::<PoolChanged>(&mut app, listen);
    watch::<PoolEmptied>(&mut app, listen);
    watch::<PoolFilled>(&mut app, listen);
    watch::<Purchased>(&mut app, listen);
    watch::<ReturnReport>(&mut app, listen);
    watch::<RuleFired>(&mut app, listen);
    watch::<WorkLimitReached>(&mut app, listen);
    watch::<SaveFileReport>(&mut app, listen);
    watch::<SpawnDue>(&mut app, listen);
    watch::<StatChanged>(&mut app, listen);
    watch::<TimeSkipped>(&mut app, listen);
    single_threaded(&mut app);
    app
}

/// An app on manual time, without the plugin.
pub fn bare_app(now: WallTime) -> App {
    let mut app = App::new();
    app.add_plugins(MinimalPlugins)
        .insert_resource(WallClock::manual(now))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO))
        // So that a long frame does not run thousands of fixed steps.
        .insert_resource(Time::<Fixed>::from_duration(time("1d")))
        .insert_resource(Time::<Virtual>::from_max_delta(Duration::MAX));
    app
}

pub fn single_threaded(app: &mut App) {
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
}

fn watch<E: Event + Message + Clone>(app: &mut App, listen: Listen) {
    match listen {
        Listen::Observers => observe::<E>(app),
        Listen::Messages => {
            let read = |mut sent: MessageReader<E>, mut seen: ResMut<Seen<E>>| {
                seen.0.extend(sent.read().cloned());
            };
            (app.insert_resource(Seen::<E>(Vec::new())))
                .add_message::<E>()
                .add_systems(Last, read);
        }
    }
}

fn observe<E: Event + Clone>(app: &mut App) {
    app.insert_resource(Seen::<E>(Vec::new()))
        .add_observer(|event: On<E>, mut seen: ResMut<Seen<E>>| seen.0.push(event.clone()));
}
