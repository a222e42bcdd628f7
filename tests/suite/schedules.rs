//! Fixed steps, pauses, and the order of the plugin's systems.

use bevy::{
    ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel},
    prelude::*,
};
use bevy_buffs::{actor::Unavailable, prelude::*};

use crate::game::{Game, START, bare_app, plugin, time};

const STEPS: &str = r#"(
    stats: {"str": (base: 1)},
    effects: {
        "two_steps": (duration: "20ms", modifiers: [(stat: "str", op: Flat(1))]),
        "drip": (duration: "160ms", tick: (every: "10ms")),
        "sip": (duration: "1m"),
        "potion": (duration: "10m"),
    },
    cooldowns: {"dash": (duration: "50ms")},
)"#;

fn fixed_game() -> Game {
    Game::custom(|app| {
        app.add_plugins(plugin(STEPS).in_schedule(FixedUpdate))
            .insert_resource(Time::<Fixed>::from_duration(time("10ms")));
    })
}

#[test]
fn a_load_is_aged_and_reaped_while_the_game_is_paused() {
    let mut game = fixed_game();
    game.apply("hero", "sip");
    game.apply("hero", "potion");
    let saved = game.save();
    game.relaunch(game.now() + time("6m"));
    game.world().resource_mut::<Time<Virtual>>().pause();
    game.load(&saved);
    game.spawn("hero", ());
    game.play("1");
    assert_eq!(
        (game.ends(), game.count::<Effect>()),
        (vec![("sip", EndReason::AgedOut)], 1)
    );
    assert_eq!(game.remaining("hero", "potion"), time("4m") - game.frame);
}

#[test]
fn a_buff_of_two_fixed_steps_acts_for_two() {
    #[derive(Resource, Default)]
    struct Strengths(Vec<f64>);

    for frame in ["4ms", "250ms"] {
        let mut game = fixed_game();
        game.frame = time(frame);
        let hero = game.id("hero");
        let drink =
            move |mut commands: Commands| _ = commands.entity(hero).apply_effect("two_steps");
        let look = |stats: Single<&Stats>, mut seen: ResMut<Strengths>| {
            seen.0.push(stats.get("str").unwrap())
        };
        let systems = (drink.run_if(run_once), look)
            .chain()
            .after(BuffSystems::Reap);
        game.app
            .init_resource::<Strengths>()
            .add_systems(FixedUpdate, systems);
        game.play("250ms");
        assert_eq!(
            game.world().resource::<Strengths>().0[..4],
            [2.0, 2.0, 1.0, 1.0]
        );
    }
}

#[test]
fn each_event_is_seen_once_with_0_1_or_16_fixed_steps_in_a_frame() {
    #[derive(Resource, Default)]
    struct Heard([[u64; 5]; 2]);

    fn listen<const READER: usize>(
        mut ticks: MessageReader<EffectTicked>,
        mut ends: MessageReader<EffectEnded>,
        mut ready: MessageReader<CooldownReady>,
        mut wraps: MessageReader<CountdownFinished>,
        mut spawns: MessageReader<SpawnDue>,
        mut heard: ResMut<Heard>,
    ) {
        let heard = &mut heard.0[READER];
        heard[0] += ticks.read().map(|tick| tick.count).sum::<u64>();
        heard[1] += ends.read().count() as u64;
        heard[2] += ready.read().count() as u64;
        heard[3] += wraps.read().map(|wrap| wrap.count).sum::<u64>();
        heard[4] += spawns.read().map(|due| due.count).sum::<u64>();
    }

    for frame in ["1ms", "10ms", "160ms"] {
        let mut game = fixed_game();
        game.frame = time(frame);
        (game
            .app
            .init_resource::<Heard>()
            .add_systems(Update, listen::<0>))
        .add_systems(FixedUpdate, listen::<1>.after(BuffSystems::Reap));
        game.apply("hero", "drip");
        game.try_use("hero", "dash").unwrap();
        let spawner = PeriodicSpawner::every(time("80ms")).unwrap();
        game.actor("hero")
            .insert((Countdown::looping(time("40ms")).unwrap(), spawner));
        game.play("320ms");
        assert_eq!(game.world().resource::<Heard>().0, [[16, 1, 1, 8, 4]; 2]);
        assert_eq!((game.ticks("hero", "drip").0, game.ends().len()), (16, 1));
    }
}

#[test]
fn ticking_marks_and_only_the_reaper_despawns() {
    #[derive(Resource, Default)]
    struct Marked(usize);

    let mut game = Game::new(STEPS);
    game.apply("hero", "two_steps");
    let look = |effect: Single<&Effect>, stats: Single<&Stats>, mut marked: ResMut<Marked>| {
        assert_eq!((effect.is_ended(), stats.get("str")), (true, Ok(1.0)));
        marked.0 += 1;
    };
    let between = look.after(BuffSystems::Tick).before(BuffSystems::Reap);
    game.app
        .init_resource::<Marked>()
        .add_systems(PreUpdate, between);
    game.play("1");
    assert_eq!(
        (game.world().resource::<Marked>().0, game.count::<Effect>()),
        (1, 0)
    );
}

#[test]
fn the_systems_have_no_ordering_ambiguity() {
    #[derive(Component, Clone)]
    struct Marked;

    let folder = tempfile::tempdir().unwrap();
    for schedule in [
        PreUpdate.intern(),
        FixedUpdate.intern(),
        Update.intern(),
        PostUpdate.intern(),
    ] {
        let mut app = bare_app(START);
        let buffs = plugin(STEPS).load("rpg.buffs.ron").inherit::<Marked>();
        // The asset plugin comes last and is left out, having ambiguities of its own.
        app.add_plugins((
            buffs.in_schedule(schedule),
            SaveFilePlugin::new(folder.path().join("save")),
        ));
        let world = app.world_mut();
        let mut schedules = world.remove_resource::<Schedules>().unwrap();
        schedules.configure_schedules(ScheduleBuildSettings {
            ambiguity_detection: LogLevel::Error,
            ..default()
        });
        for (label, schedule) in schedules.iter_mut() {
            if let Err(error) = schedule.initialize(world) {
                panic!("{label:?}: {}", error.to_string(schedule.graph(), world));
            }
        }
    }
}

#[test]
fn without_the_plugin_an_operation_names_the_fix() {
    let mut world = World::new();
    let mut hero = world.spawn((SaveKey::new("hero"), Stats::default(), Cooldowns::default()));
    assert_eq!(
        hero.apply_effect("potion"),
        Err(Unavailable::NoPlugin.into())
    );
    assert!(
        Snapshot::capture(&world)
            .unwrap_err()
            .to_string()
            .contains("add `BuffsPlugin`")
    );
}
