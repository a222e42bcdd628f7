//! Countdowns, delayed actions and spawners.

use std::time::Duration;

use bevy::{ecs::entity::MapEntities, prelude::*};
use bevy_buffs::{
    actor::MissingDefinition, offline::Outcome, prelude::*, save::SaveError,
    timer::countdown_finished,
};
use serde::{Deserialize, Serialize};

use crate::game::{Game, Heal, at_any_rate, time};

const PACE: &str = r#"(
    stats: {"pace": (base: 1)},
    effects: {"rush": (duration: 2.5, modifiers: [(stat: "pace", op: Flat(1))])},
)"#;

fn spawner(period: &str) -> PeriodicSpawner {
    PeriodicSpawner::every(time(period)).unwrap()
}

fn wraps(game: &mut Game) -> Vec<u64> {
    game.take::<CountdownFinished>()
        .iter()
        .map(|e| e.count)
        .collect()
}

fn spawns(game: &mut Game) -> Vec<(u64, u64)> {
    game.take::<SpawnDue>()
        .iter()
        .map(|e| (e.count, e.skipped))
        .collect()
}

fn spawned(game: &mut Game) -> u64 {
    spawns(game).iter().map(|(count, _)| count).sum()
}

fn heals(game: &mut Game) -> Vec<u32> {
    game.take::<Heal>().iter().map(|heal| heal.amount).collect()
}

#[test]
fn a_countdown_pauses_resumes_finishes_once_and_restarts() {
    at_any_rate(PACE, |game| {
        let edit = |game: &mut Game, how: fn(&mut Countdown)| {
            how(&mut game.actor("egg").get_mut().unwrap())
        };
        game.actor("egg").insert(Countdown::once(time("4")));
        game.play("1");
        edit(game, Countdown::pause);
        game.play("1");
        game.away("1h");
        let egg = game.get::<Countdown>("egg");
        assert_eq!(
            (egg.duration(), egg.elapsed(), egg.remaining()),
            (time("4"), time("1"), time("3"))
        );
        assert_eq!((egg.progress(), egg.is_paused()), (0.25, true));
        edit(game, Countdown::resume);
        game.play("5");
        assert_eq!(
            (wraps(game), game.get::<Countdown>("egg").is_finished()),
            (vec![1], true)
        );
        edit(game, Countdown::restart);
        game.play("4");
        assert_eq!(wraps(game), [1]);
    });
}

#[test]
fn a_looping_countdown_tells_its_wraps_in_one_event() {
    let mut game = Game::new(PACE);
    game.actor("bell")
        .insert(Countdown::looping(time("0.3")).unwrap());
    game.step(time("1"));
    assert_eq!(
        (wraps(&mut game), game.get::<Countdown>("bell").remaining()),
        (vec![3], time("0.2"))
    );
}

#[test]
fn a_countdown_despawns_its_entity_after_its_observers() {
    let mut game = Game::new(PACE);
    game.world()
        .spawn(Countdown::once(time("1")).with_despawn());
    game.app
        .add_observer(|done: On<CountdownFinished>, all: Query<&Countdown>| {
            assert!(all.contains(done.entity));
        });
    game.play("1");
    assert_eq!((wraps(&mut game), game.count::<Countdown>()), (vec![1], 0));
}

#[test]
fn the_run_condition_holds_once_for_each_step_with_a_finish() {
    #[derive(Resource, Default)]
    struct Runs(u32);

    let mut game = Game::new(PACE);
    game.world().spawn(Countdown::looping(time("0.3")).unwrap());
    game.actor("bell")
        .insert(Countdown::looping(time("1")).unwrap());
    let count = |mut runs: ResMut<Runs>| runs.0 += 1;
    (game.app.init_resource::<Runs>())
        .add_systems(Update, count.run_if(countdown_finished::<SaveKey>));
    game.play("3.5");
    assert_eq!(game.world().resource::<Runs>().0, 3);
}

#[test]
fn timers_obey_each_offline_policy() {
    use Offline::{Age, Drop, Freeze, Run};
    use Outcome::{Cycled, Dropped, Expired, Unaged};

    for (policy, wrapped, left, paid, healed, outcomes) in [
        (Age, vec![], "5", 0, vec![7], [Cycled, Cycled, Expired]),
        (Freeze, vec![], "10", 0, vec![], [Unaged; 3]),
        (Run, vec![3], "5", 3, vec![7], [Cycled, Cycled, Expired]),
        (Drop, vec![0], "0", 0, vec![], [Dropped; 3]),
    ] {
        let mut game = Game::new(PACE);
        let entity = game.id("hut");
        let bell = Countdown::looping(time("10")).unwrap().with_offline(policy);
        game.actor("hut")
            .insert((bell, spawner("10").with_offline(policy)));
        let heal = DelayedAction::new(time("10"), Heal { entity, amount: 7 });
        game.world()
            .spawn((heal.with_offline(policy), DelayedActionOf(entity)));
        game.away("35");

        assert_eq!(
            (wraps(&mut game), spawned(&mut game), heals(&mut game)),
            (wrapped, paid, healed)
        );
        assert_eq!(game.get::<Countdown>("hut").remaining(), time(left));
        assert_eq!(
            game.get::<PeriodicSpawner>("hut").is_finished(),
            policy == Drop
        );
        assert_eq!(
            game.count::<DelayedActionOf>(),
            usize::from(policy == Freeze)
        );
        let report = game.get::<AwayReport>("hut").changes;
        assert_eq!(
            Vec::from_iter(report.iter().map(|change| change.outcome)),
            outcomes
        );
    }
}

#[test]
fn a_one_shot_that_ran_out_while_away_finishes_after_the_load() {
    let mut game = Game::new(PACE);
    game.actor("crop").insert(Countdown::once(time("1h")));
    game.away("2h");
    assert_eq!(wraps(&mut game), [1]);
    game.away("2h");
    assert!(wraps(&mut game).is_empty());
}

#[test]
fn delayed_actions_fire_in_order_and_clean_up() {
    at_any_rate(PACE, |game| {
        game.delay("priest", "2", "hero", 2);
        game.delay("hero", "1", "hero", 1);
        game.delay("priest", "2", "hero", 3);
        let cancelled = game.delay("priest", "1", "hero", 99);
        game.delay("priest", "1", "ghost", 98);
        game.delay("ghost", "1", "hero", 97);
        game.world().despawn(cancelled);
        game.despawn("ghost");
        game.play("3");
        assert_eq!(
            (heals(game), wraps(game), game.count::<Countdown>()),
            (vec![1, 2, 3], vec![], 0)
        );
    });
}

#[test]
fn a_delayed_action_is_saved_with_its_payload_and_its_target() {
    let mut game = Game::new(PACE);
    game.delay("priest", "10", "hero", 30);
    game.delay("priest", "60", "hero", 40);
    game.away("20");
    let entity = game.id("hero");
    assert_eq!(game.take::<Heal>(), [Heal { entity, amount: 30 }]);
    game.away("20");
    game.play("19.9");
    assert!(heals(&mut game).is_empty());
    game.play("0.1");
    assert_eq!(heals(&mut game), [40]);
}

#[test]
fn a_restored_action_finds_a_target_that_is_spawned_later() {
    let mut game = Game::new(PACE);
    game.delay("priest", "10", "hero", 30);
    for _ in 0..2 {
        let saved = game.save();
        game.relaunch(game.now());
        game.load(&saved);
        game.id("priest");
    }
    let entity = game.id("hero");
    game.play("10");
    assert_eq!(game.take::<Heal>(), [Heal { entity, amount: 30 }]);
}

#[test]
fn an_action_of_an_unregistered_type_is_reported_and_carried() {
    let mut game = Game::new(PACE);
    game.delay("priest", "10", "priest", 30);
    let mut older = Game::custom(|app| _ = app.add_plugins(BuffsPlugin::default()));
    older.load(&game.save());
    older.id("priest");
    assert_eq!(
        older.take::<MissingDefinition>(),
        [MissingDefinition::DelayedAction("heal".into())]
    );
    game.load(&older.save());
    game.play("10");
    assert_eq!(heals(&mut game), [30]);
}

#[test]
fn a_payload_whose_target_is_not_mapped_is_refused() {
    #[derive(EntityEvent, Clone, MapEntities, Serialize, Deserialize, TypePath)]
    struct Careless(Entity);

    let mut game = Game::with(PACE, |plugin| plugin.delayed_action::<Careless>("careless"));
    let hero = game.id("hero");
    game.world().spawn((
        DelayedAction::new(time("1"), Careless(hero)),
        DelayedActionOf(hero),
    ));
    let error = Snapshot::capture(game.world()).unwrap_err();
    assert!(matches!(&error, SaveError::Payload { why, .. } if why.contains("#[entities]")));
}

#[test]
fn a_spawner_never_drifts() {
    at_any_rate(PACE, |game| {
        game.actor("nest").insert(spawner("0.07"));
        game.play("7");
        assert_eq!(
            (
                spawned(game),
                game.get::<PeriodicSpawner>("nest").remaining()
            ),
            (100, time("0.07"))
        );
    });
}

#[test]
fn a_burst_skips_the_rest_and_owes_none() {
    let mut game = Game::with(PACE, |plugin| plugin.absence_threshold(None));
    game.actor("nest").insert(spawner("1").with_burst(10));
    game.step(time("3600"));
    assert_eq!(spawns(&mut game), [(10, 3590)]);
    game.play("1");
    assert_eq!(spawns(&mut game), [(1, 0)]);
}

#[test]
fn a_spawner_reloaded_a_hundred_times_spawns_nothing() {
    let mut game = Game::new(PACE);
    game.actor("nest").insert(spawner("10"));
    game.play("4");
    for _ in 0..100 {
        game.away("0");
        assert_eq!(spawned(&mut game), 0);
    }
    assert_eq!(game.get::<PeriodicSpawner>("nest").remaining(), time("6"));
}

#[test]
fn a_spawner_follows_its_rate_and_stops_at_its_total() {
    at_any_rate(PACE, |game| {
        game.actor("nest")
            .insert(spawner("1").with_rate("pace").with_total(8));
        game.apply("nest", "rush");
        game.play("4");
        assert_eq!(
            (
                spawned(game),
                game.get::<PeriodicSpawner>("nest").remaining()
            ),
            (6, time("0.5"))
        );
        game.play("9");
        assert_eq!(
            (
                spawned(game),
                game.get::<PeriodicSpawner>("nest").is_finished()
            ),
            (2, true)
        );
    });
}

#[test]
fn spawns_appear_at_the_spawner() {
    #[derive(Component)]
    struct Slime;

    let mut game = Game::new(PACE);
    let slime = Spawns::new(|| (Slime, Transform::from_xyz(0.0, 1.0, 0.0)));
    game.world()
        .spawn((spawner("1"), slime, Transform::from_xyz(5.0, 0.0, 0.0)));
    game.step(time("2"));
    let world = game.world();
    let mut slimes = world.query_filtered::<&Transform, With<Slime>>();
    let places = Vec::from_iter(slimes.iter(world).map(|slime| slime.translation));
    assert_eq!(places, [Vec3::new(5.0, 1.0, 0.0); 2]);
}

#[test]
fn extreme_times_are_errors_or_saturate() {
    assert!(Countdown::looping(Duration::ZERO).is_err());
    assert!(PeriodicSpawner::every(Duration::ZERO).is_err());

    let mut game = Game::new(PACE);
    game.actor("nest")
        .insert((spawner("1ns"), Countdown::once(Duration::MAX)));
    game.apply("nest", Apply::new("rush").duration(Duration::MAX));
    game.world().spawn(Countdown::once(Duration::ZERO));
    game.play("1");
    assert_eq!(
        (wraps(&mut game), spawned(&mut game)),
        (vec![1], 1_000_000_000)
    );
    game.actor("nest").advance(Duration::MAX).unwrap();
    assert_eq!((wraps(&mut game), game.ids("nest")), (vec![1], vec![]));
}
