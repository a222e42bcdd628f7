//! What the game's systems and observers see while a restore is under way.

use bevy::prelude::*;
use bevy_buffs::prelude::*;

use crate::game::{Game, START, time};

const HERO: &str = r#"(
    stats: {"max": (base: 20)},
    effects: {
        "vigor": (duration: "10m", modifiers: [(stat: "max", op: Flat(4))], tags: ["vigor"], exclusive: (group: "health", rank: 1)),
        "snack": (duration: "10m", modifiers: [(stat: "max", op: Flat(1))], exclusive: (group: "health")),
        "feast": (duration: "10m", modifiers: [(stat: "max", op: Flat(100))]),
    },
    cooldowns: {"recover": (duration: 30)},
)"#;

#[derive(Component, Default)]
struct Vigorous;

#[derive(Resource)]
struct Log<T>(Vec<T>);

/// A game that has just been launched, `away` after a save of two vigorous actors.
fn loaded(away: &str) -> Game {
    let mut game = Game::with(HERO, |plugin| plugin.marker::<Vigorous>("vigor"));
    for name in ["hero", "squire"] {
        game.apply(name, "vigor");
        game.apply(name, "snack");
    }
    game.delay("hero", "1h", "hero", 1);
    let saved = game.save();
    game.relaunch(START + time(away));
    game.load(&saved);
    game.update();
    game
}

fn changes(game: &mut Game) -> Vec<(f64, f64, bool)> {
    let changes = game.take::<StatChanged>().into_iter();
    changes.map(|it| (it.old, it.new, it.restored)).collect()
}

#[test]
fn a_stat_never_reads_its_unrestored_value() {
    let spawns: [fn(Commands); 3] = [
        |mut commands| _ = commands.spawn((SaveKey::new("hero"), Stats::default())),
        |mut commands| _ = (commands.spawn(SaveKey::new("hero"))).insert(Stats::default()),
        |mut commands| _ = (commands.spawn(Stats::default())).insert(SaveKey::new("hero")),
    ];
    for spawn in spawns {
        let mut game = loaded("1m");
        let spawn = move |commands: Commands| spawn(commands);
        let read = |stats: Single<&Stats>, mut log: ResMut<Log<f64>>| {
            log.0.push(stats.get("max").unwrap());
        };
        (game.app.insert_resource(Log::<f64>(Vec::new())))
            .add_systems(Update, (spawn.run_if(run_once), read).chain())
            .add_systems(Last, read);
        (0..2).for_each(|_| game.update());
        assert_eq!(game.world().resource::<Log<f64>>().0, [24.0; 4]);
        assert_eq!(changes(&mut game), [(20.0, 24.0, true)]);
    }
}

#[test]
fn a_base_that_the_restore_will_replace_does_not_show() {
    let mut game = loaded("1m");
    game.spawn("hero", ());
    let mut hero = game.actor("hero");
    hero.get_mut::<Stats>()
        .unwrap()
        .set_base("max", 3.0)
        .unwrap();
    assert_eq!(game.stat("hero", "max"), 24.0);
}

#[test]
fn a_restore_over_a_live_actor_shows_in_its_stats_at_once() {
    let mut game = loaded("0");
    game.id("hero");
    let saved = game.save();
    game.actor("hero").dispel("vigor").unwrap();
    game.update();
    changes(&mut game);
    game.load(&saved);
    assert_eq!(game.stat("hero", "max"), 24.0);
    game.update();
    assert_eq!(changes(&mut game), [(21.0, 24.0, true)]);
}

#[test]
fn what_the_game_does_to_a_restored_actor_is_no_restore() {
    let mut game = loaded("1m");
    game.spawn("hero", ());
    game.command("hero", |hero| _ = hero.apply_effect("feast"));
    game.update();
    let expected = [(20.0, 24.0, true), (24.0, 124.0, false)];
    assert_eq!(changes(&mut game), expected);
}

#[test]
fn state_that_is_forgotten_after_the_spawn_leaves_no_trace() {
    let mut game = loaded("1m");
    game.spawn("hero", ());
    (game.world().resource_mut::<bevy_buffs::Unclaimed>()).forget_all();
    game.update();
    assert_eq!(
        (game.stat("hero", "max"), changes(&mut game)),
        (20.0, vec![])
    );
}

#[test]
fn an_observer_of_what_ended_while_closed_can_start_a_cooldown() {
    let mut game = loaded("1h");
    (game.app).add_observer(|end: On<EffectEnded>, mut cooldowns: CooldownsMut| {
        cooldowns.start(end.entity, "recover").unwrap();
    });
    assert_eq!(game.status("hero", "recover").remaining(), time("30"));
}

#[test]
fn a_capture_from_an_observer_in_the_middle_of_a_restore_is_whole() {
    fn capture(world: &mut World) {
        let snapshot = Snapshot::capture(world).unwrap();
        world.resource_mut::<Log<Snapshot>>().0.push(snapshot);
    }

    let mut game = loaded("20m");
    let saved = Snapshot::capture(game.world()).unwrap();
    (game.app.insert_resource(Log::<Snapshot>(Vec::new())))
        .add_observer(|_: On<Add, Effect>, mut commands: Commands| commands.queue(capture))
        .add_observer(|_: On<Add, Vigorous>, mut commands: Commands| commands.queue(capture))
        .add_observer(|_: On<Remove, Vigorous>, mut commands: Commands| commands.queue(capture));
    game.spawn("hero", ());
    game.id("squire");
    assert_eq!(game.world().resource::<Log<Snapshot>>().0, vec![saved; 8]);
}

#[test]
fn an_observer_of_a_restored_instance_sees_what_it_would_in_play() {
    let mut game = loaded("1m");
    let look =
        |add: On<Add, Effect>, all: Query<&Effect>, mut log: ResMut<Log<(EffectId, bool)>>| {
            let effect = all.get(add.entity).unwrap();
            let id = effect.definition().unwrap().id();
            log.0.push((id, effect.is_acting()));
        };
    (game
        .app
        .insert_resource(Log::<(EffectId, bool)>(Vec::new())))
    .add_observer(look);
    game.id("hero");
    game.apply("foe", "vigor");
    game.apply("foe", "snack");
    let seen = &game.world().resource::<Log<(EffectId, bool)>>().0;
    assert_eq!(
        *seen,
        [("vigor".into(), true), ("snack".into(), false)].repeat(2)
    );
}

#[test]
fn an_observer_may_despawn_the_actor_that_is_being_restored() {
    let mut game = Game::new(HERO);
    let bare = game.world().spawn(SaveKey::new("bare")).id();
    game.adopt("bare", bare);
    for name in ["hero", "bare"] {
        game.apply(name, "vigor");
        game.apply(name, "feast");
        game.delay(name, "1h", name, 1);
    }
    let saved = game.save();
    game.relaunch(START);
    game.load(&saved);
    game.app.add_observer(
        |add: On<Add, Effect>, actors: Query<&EffectOf>, mut commands: Commands| {
            let actor = actors.get(add.entity).unwrap().actor();
            commands.entity(actor).despawn();
        },
    );
    game.world().spawn(SaveKey::new("bare"));
    game.id("hero");
    assert_eq!((game.count::<Effect>(), game.count::<Countdown>()), (0, 0));
    let ends = ["vigor", "feast"].map(|id| (id, EndReason::ActorDespawned));
    assert_eq!(game.ends(), ends.repeat(2));
}
