//! The plugin: its settings, and the systems and resources that it adds.

use crate::ecs::{tick, tick_wall_clock};
use std::{any::TypeId, fmt, time::Duration};

use bevy::{
    asset::AssetPath,
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
    time::check_delayed_command_queues,
};

use crate::{
    actor::{ActorKind, KindEffects, LoopStopped, MissingDefinition, OnWallClock, TimeScale},
    cooldown::{CooldownReady, Cooldowns, HeldCooldownUsed, LatestReset, UsedResets},
    definition::{
        DefinitionSet, DefinitionSource, DefinitionsChanged, DefinitionsRefused, Layer, Tag,
        build_gathered, edit_sources, load_definitions, register_loaders,
    },
    ecs::{
        Absent, AlreadyAged, AwaitedSources, Backlog, Budget, EngineLimits, FollowedDefinitions,
        LeavingSources, LoggedMessages, SpawnCount, SpawnOrder, WallSpans, announce_stats,
        effect::{Unbound, reflect_effect_with_data},
        follow_installed_definitions,
        reaction::{ReactionQueue, add_event, deliver},
        rebuild_stale_actors,
    },
    effect::{Effect, EffectApplied, EffectEnded, EffectOf, EffectRefused, EffectTicked, Effects},
    engine::Limits,
    event::TimeSkipped,
    hit::HitLanded,
    inspect::Readout,
    offline::{
        CatchUp, ClockReader, CountedUntil, CountsTimeOnce, OfflineDecay, RecentAbsences, Returns,
        age_actors, release_actors,
    },
    pool::{PoolChanged, PoolEmptied, PoolFilled, Pools},
    prelude::*,
    rule::{EffectRepeated, Emitted, RandomStream, RuleFired, WorkLimitReached},
    save::{
        ActionKinds, Departures, GameMemory, KeyIndex, Restoring, StandIns, Superseded, Unclaimed,
        ValueKinds, claim_state, finish_restoring, follow_keys, give_random_streams, keep_debt,
        note_first_resources, preview_on_changes,
    },
    stat::{StatChanged, Stats},
    time::BuffSystems,
    timer::{
        Countdown, CountdownFinished, DelayedActionLateness, DelayedActionOf, DelayedActions,
        Payload, PeriodicSpawner, SpawnDue, SpawnerPaused,
    },
};

type Setup = Box<dyn Fn(&mut App) + Send + Sync>;

/// Runs effects, stats, pools, cooldowns and timers, and ages them after an absence.
///
/// It needs Bevy's `TimePlugin`, and `AssetPlugin` if it loads files. `DefaultPlugins` has both.
#[must_use]
pub struct BuffsPlugin {
    sources: Vec<DefinitionSource>,
    schedule: InternedScheduleLabel,
    limits: Limits,
    budget: Budget,
    absence_threshold: Option<Duration>,
    setups: Vec<Setup>,
}

impl Default for BuffsPlugin {
    fn default() -> Self {
        Self {
            sources: Vec::new(),
            schedule: PreUpdate.intern(),
            limits: Limits::default(),
            budget: Budget::default(),
            absence_threshold: Some(Duration::from_mins(2)),
            setups: Vec::new(),
        }
    }
}

impl BuffsPlugin {
    /// Adds a `*.buffs.ron` file, by its asset path. Files may refer to each other, and are
    /// reloaded when Bevy's file watcher sees them change.
    pub fn load(mut self, path: impl Into<AssetPath<'static>>) -> Self {
        self.sources.push(path.into().into());
        self
    }

    /// Adds definitions built in Rust, or parsed from a string.
    pub fn define(mut self, set: DefinitionSet) -> Self {
        self.sources.push(set.into());
        self
    }

    /// Sets where [`BuffSystems::Tick`] runs, such as `FixedUpdate`. The default is `PreUpdate`.
    pub fn in_schedule(mut self, schedule: impl ScheduleLabel) -> Self {
        self.schedule = schedule.intern();
        self
    }

    /// Sets how many effects one actor may have. The default is 16,384.
    pub fn max_effects(mut self, limit: usize) -> Self {
        self.limits.effects = limit;
        self
    }

    /// Sets how long the plugin may work on an absence, a skip or a frame, in each frame. What is left goes on
    /// in the next frames, with its actors not ready, and [`CatchUp`] has the progress. The result is the same.
    ///
    /// By default a step gets 250 ms at first, and 10 ms of each later frame. With `None`, each is finished at
    /// once. An ordinary step is never interrupted, however many actors it has.
    pub fn work_budget(mut self, budget: impl Into<Option<Duration>>) -> Self {
        self.budget = Budget(budget.into().map(|each| (each, each)));
        self
    }

    /// Sets the last resort against definitions that ask for more than anyone would wait for: how many rules,
    /// levels and ticks that cannot be summed one timeline may have in one frame, skip or absence. The default is
    /// a billion, which is minutes of work. See [`WorkLimitReached`].
    pub fn max_step_work(mut self, limit: u64) -> Self {
        self.limits.step_work = limit;
        self
    }

    /// Sets how long a gap between two frames must be to count as an absence: a suspended app, a
    /// hidden tab. The default is 2 minutes, so that a slow level load is none. A suspension that Bevy
    /// announces is one however short it is. `None` turns both off.
    pub fn absence_threshold(mut self, threshold: impl Into<Option<Duration>>) -> Self {
        self.absence_threshold = threshold.into();
        self
    }

    /// Never counts the same wall time twice for an actor, so that moving the clock on and back pays only
    /// once. The price: after a clock has been wrong by a year, its honest owner gets no time away for a
    /// year, unless the game removes [`CountedUntil`].
    ///
    /// An ordinary actor's time in play still counts. One on the wall clock stands still for that year.
    pub fn count_time_once(self) -> Self {
        self.with(|app| _ = app.insert_resource(CountsTimeOnce))
    }

    /// See [`BuffsAppExt::register_marker`].
    pub fn marker<C: Component + Default>(self, tag: impl Into<Tag>) -> Self {
        let tag = tag.into();
        self.with(move |app| _ = app.register_marker::<C>(tag))
    }

    /// See [`BuffsAppExt::register_delayed_action`].
    pub fn delayed_action<E: Payload>(self, name: &'static str) -> Self {
        self.with(move |app| _ = app.register_delayed_action::<E>(name))
    }

    /// See [`BuffsAppExt::register_inherited`].
    pub fn inherit<C: Component + Clone>(self) -> Self {
        self.with(|app| _ = app.register_inherited::<C>())
    }

    fn with(mut self, setup: impl Fn(&mut App) + Send + Sync + 'static) -> Self {
        self.setups.push(Box::new(setup));
        self
    }

    fn add_systems(&self, app: &mut App) {
        use BuffSystems::{Age, Ready, Reap, Restore, Tick, TickWallClock};

        // Bevy's delayed commands are the game's reactions, and so come at the end of the step.
        let sets = (Restore, Age, TickWallClock, Tick, Reap).chain();
        app.configure_sets(PreUpdate, sets.before(check_delayed_command_queues))
            .add_systems(
                PreUpdate,
                (
                    load_definitions,
                    claim_state,
                    follow_keys,
                    give_random_streams,
                    rebuild_stale_actors,
                )
                    .chain()
                    .in_set(Restore),
            )
            .add_systems(
                PreUpdate,
                (age_actors, finish_restoring).chain().in_set(Age),
            )
            .add_systems(
                PreStartup,
                build_gathered.in_set(Restore).before(BuffSystems::Inherit),
            )
            .add_systems(
                PostStartup,
                note_first_resources.before(BuffSystems::OpenSlot),
            )
            .add_systems(PreUpdate, tick_wall_clock.in_set(TickWallClock))
            .add_systems(self.schedule, tick.in_set(Tick))
            .add_systems(
                self.schedule,
                (deliver, announce_stats).chain().in_set(Reap),
            )
            .add_systems(
                PostUpdate,
                announce_stats
                    .in_set(BuffSystems::AnnounceStats)
                    .after(Reap),
            )
            .add_observer(follow_installed_definitions);
        preview_on_changes(app);
        if self.schedule == PreUpdate.intern() {
            // Not in `Reap`, which cannot be both before and after `Tick`.
            app.add_systems(
                PreUpdate,
                release_actors
                    .in_set(Ready)
                    .after(TickWallClock)
                    .before(Tick),
            );
        } else {
            app.configure_sets(self.schedule, (Tick, Reap).chain())
                .add_systems(PreUpdate, release_actors.in_set(Ready).in_set(Reap));
        }
    }
}

impl Plugin for BuffsPlugin {
    fn build(&self, app: &mut App) {
        app.insert_resource(EngineLimits(self.limits))
            .insert_resource(self.budget)
            .insert_resource(Absent { keep_debt })
            .init_resource::<Backlog>()
            .init_resource::<CatchUp>()
            .init_resource::<SpawnCount>()
            .init_resource::<AwaitedSources>()
            .init_resource::<ReactionQueue>()
            .init_resource::<LoggedMessages>()
            .init_resource::<Unbound>()
            .init_resource::<FollowedDefinitions>()
            .init_resource::<Unclaimed>()
            .init_resource::<KeyIndex>()
            .init_resource::<Restoring>()
            .init_resource::<Departures>()
            .init_resource::<Superseded>()
            .init_resource::<StandIns>()
            .init_resource::<LeavingSources>()
            .init_resource::<RecentAbsences>()
            .init_resource::<AlreadyAged>()
            .init_resource::<ActionKinds>()
            .init_resource::<ValueKinds>()
            .init_resource::<GameMemory>()
            .init_resource::<WallClock>()
            .init_resource::<Returns>()
            .init_resource::<WallSpans>()
            .init_resource::<DelayedActionLateness>()
            .insert_resource(ClockReader::new(self.absence_threshold));
        // Here, since it is in a layer below what it requires.
        if let Err(error) = app.try_register_required_components::<OnWallClock, OfflineDecay>() {
            error!("add `BuffsPlugin` before any `OnWallClock` is spawned: {error}");
        }
        add_events(app);
        register_types(app);
        register_loaders(app);
        edit_sources(app.world_mut(), |sources, _| {
            (self.sources.iter()).for_each(|source| sources.add(source.clone(), Layer::Base));
        });
        self.add_systems(app);
        self.setups.iter().for_each(|setup| setup(app));
    }

    /// For an `AssetPlugin` that was added after this one.
    fn finish(&self, app: &mut App) {
        register_loaders(app);
        build_gathered(app.world_mut());
    }
}

impl fmt::Debug for BuffsPlugin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("BuffsPlugin")
            .field("sources", &self.sources.len())
            .field("schedule", &self.schedule)
            .finish_non_exhaustive()
    }
}

fn add_events(app: &mut App) {
    add_event::<ActorReady>(app);
    add_event::<AwayReport>(app);
    add_event::<CooldownReady>(app);
    add_event::<CountdownFinished>(app);
    add_event::<DefinitionsChanged>(app);
    add_event::<DefinitionsRefused>(app);
    add_event::<EffectApplied>(app);
    add_event::<EffectEnded>(app);
    add_event::<EffectRefused>(app);
    add_event::<EffectRepeated>(app);
    add_event::<EffectTicked>(app);
    add_event::<Emitted>(app);
    add_event::<HeldCooldownUsed>(app);
    add_event::<HitLanded>(app);
    add_event::<LoopStopped>(app);
    add_event::<MissingDefinition>(app);
    add_event::<PoolChanged>(app);
    add_event::<PoolEmptied>(app);
    add_event::<PoolFilled>(app);
    add_event::<Purchased>(app);
    add_event::<ReturnReport>(app);
    add_event::<RuleFired>(app);
    add_event::<WorkLimitReached>(app);
    add_event::<SpawnDue>(app);
    add_event::<StatChanged>(app);
    add_event::<TimeSkipped>(app);
}

fn register_types(app: &mut App) {
    app.register_type::<ActorKind>()
        .register_type::<Cooldowns>()
        .register_type::<Countdown>()
        .register_type::<CountedUntil>()
        .register_type::<DelayedActionOf>()
        .register_type::<DelayedActions>()
        .register_type::<Effect>()
        .register_type::<EffectOf>()
        .register_type::<Effects>()
        .register_type::<KeepOnDespawn>()
        .register_type::<KindEffects>()
        .register_type::<LatestReset>()
        .register_type::<Links>()
        .register_type::<OfflineDecay>()
        .register_type::<OnWallClock>()
        .register_type::<PeriodicSpawner>()
        .register_type::<Pools>()
        .register_type::<RandomStream>()
        .register_type::<Readout>()
        .register_type::<SaveKey>()
        .register_type::<SpawnOrder>()
        .register_type::<Stats>()
        .register_type::<SpawnerPaused>()
        .register_type::<TimeScale>()
        .register_type::<UsedResets>();
    let mut registry = app.world().resource::<AppTypeRegistry>().write();
    if let Some(effect) = registry.get_mut(TypeId::of::<Effect>()) {
        effect.insert(reflect_effect_with_data());
    }
}
